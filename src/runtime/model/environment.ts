import path from 'node:path';

export type Variables = Readonly<Record<string, string | undefined>>;

/** All that the runtime knows of the machine. It is plain data, so it can be sent to a worker. */
export interface Environment {
  home: string;
  /** Where the agent is started. Absent when there is no project. */
  project?: string;
  platform: NodeJS.Platform;
  variables: Variables;
  /** The values of the host's own options, by option name. */
  options: Readonly<Record<string, string>>;
  /** The home is a copy that goes when the process ends. */
  isThrowaway?: boolean;
  /** Every agent counts as trusting the project, whatever its own records say. */
  trustsProject?: boolean;
  /** Names this build of skilltop. A cache that another build wrote is not read. */
  build: string;
}

/** An XDG base folder. The specification has a relative value ignored. */
export function xdgFolder(env: Environment, variable: string, belowHome: string): string {
  const value = env.variables[variable];
  return value && path.isAbsolute(value) ? value : path.join(env.home, belowHome);
}

export const cacheFolder = (env: Environment) => path.join(xdgFolder(env, 'XDG_CACHE_HOME', '.cache'), 'skilltop');

export const stateFolder = (env: Environment) =>
  path.join(xdgFolder(env, 'XDG_STATE_HOME', '.local/state'), 'skilltop');

export const journalFile = (env: Environment) => path.join(stateFolder(env), 'journal.jsonl');

/** Where Windows keeps settings for all its users. */
export const programDataFolder = ({ variables }: Environment) => variables.PROGRAMDATA || 'C:\\ProgramData';

/** A path that the user typed, with a leading `~` as the home folder. No shell on Windows does that for us. */
export const expandHome = ({ home }: Environment, typed: string) =>
  typed === '~' || typed.startsWith('~/') || typed.startsWith(`~${path.sep}`) ? home + typed.slice(1) : typed;

/** A path that is not absolute with forward slashes, or that has an empty step, `.` or `..`. */
const NEEDS_RESOLVING = /^(?!\/)|\/\.{0,2}(\/|$)|\\/;

/** Whether `file` is `folder` or lies below it. It looks only at the text, and so follows no link. */
export function isInside(folder: string, file: string): boolean {
  // `path.relative` is too slow for ten thousand skills, and most paths do not need it.
  if (!NEEDS_RESOLVING.test(folder) && !NEEDS_RESOLVING.test(file))
    return file.startsWith(folder) && (file.length === folder.length || file[folder.length] === '/');
  const relative = path.relative(folder, file);
  return relative !== '..' && !relative.startsWith(`..${path.sep}`) && !path.isAbsolute(relative);
}

/**
 * `~/` is the home folder. Any other relative path lies in the project, and without a project there is no such path.
 */
export function resolveWrittenPath({ home, project }: Environment, written: string): string | undefined {
  if (written.startsWith('~/')) return path.join(home, written.slice(2));
  if (path.isAbsolute(written)) return path.resolve(written);
  return project === undefined ? undefined : path.resolve(project, written);
}

/** A path as people write it, with `~` for the home folder. */
export const shortPath = (env: Environment, file: string) =>
  isInside(env.home, file) ? path.join('~', path.relative(env.home, file)) : file;

/** As `shortPath`, but a file in the project is shown relative to the project. */
export const briefPath = (env: Environment, file: string) =>
  env.project && env.project !== env.home && isInside(env.project, file)
    ? path.relative(env.project, file)
    : shortPath(env, file);
