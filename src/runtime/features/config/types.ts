/** A value of skilltop.yaml, with the line that a message about it names. */
export interface Written {
  text: string;
  line: number;
}

/** What a skilltop.yaml says. A key that it lacks is empty here. */
export interface Config {
  agents: readonly { id: string; model?: string; contextWindow?: number; line: number }[];
  require: readonly Written[];
  maxTokens?: { value: number; line: number };
  profiles: ReadonlyMap<string, readonly Written[]>;
  /** It may name a profile of the other file. */
  defaultProfile?: Written;
  /** Codes of findings, and globs of paths from the file's folder, for `pathGlobTest`. */
  doctor: { ignore: readonly string[]; exclude: readonly string[] };
}

export interface ConfigFile extends Config {
  scope: 'project' | 'user';
  path: string;
}
