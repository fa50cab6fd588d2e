import type { Environment } from '../environment.ts';
import type { Discovery, FoundSkill } from '../model/skill.ts';

export const WEEKS = 12;

export interface Use {
  count: number;
  /** In milliseconds. */
  last: number;
  /** Uses in each of the last `WEEKS` spans of seven days, oldest first. */
  weeks: readonly number[];
  /** The uses without those that were recorded in other projects. Absent where none was. */
  here?: { count: number; last: number };
}

/** By ref. A ref that is absent was never used. It is plain data, so a worker can send it. */
export type Usage = Readonly<Record<string, Use>>;

export const NEVER_USED: Use = { count: 0, last: 0, weeks: new Array(WEEKS).fill(0) };

/** What a record says of the skill that was used. Nothing else of a record is kept. */
export interface Subject {
  ref?: string;
  /** The SKILL.md file. */
  path?: string;
  name?: string;
  /** Where the agent was working. */
  cwd?: string;
}

/** All sightings with one key are one use, in whichever files they lie. */
export type Sighting =
  | { key: string; ts: number; subject: Subject }
  /** Takes back what the same file said earlier. */
  | { key: string; subject?: undefined };

/** How far a file has been read. The seal tells whether what lies before that is still the same. */
export interface Bookmark {
  offset: number;
  seal: string;
}

/** A few milliseconds of reading. */
export interface Batch {
  sightings: readonly Sighting[];
  /** How much of this reading is done, from 0 to 1. */
  share: number;
  /** Only in the last batch. */
  end?: { bookmark: Bookmark; startedOver: boolean };
}

export interface RecordFile {
  path: string;
  /** Tells apart several readings of one file, such as two tables of a database. */
  part?: string;
  /** A database's write-ahead log. A file that has none changes only by growing. */
  log?: string;
  /** Goes on from the bookmark, or starts over where that does not hold. Throws if the file cannot be read. */
  read(from: Bookmark | undefined): AsyncIterable<Batch>;
}

/** A count that the agent keeps by name, for all projects together. */
type Tally = readonly [name: string, count: number, last: number];

/** A host's `uses.ts`. */
export interface UseReader {
  /** They need not exist. */
  recordFiles(env: Environment): Iterable<RecordFile>;
  tallies?(discovery: Discovery): readonly Tally[];
  /** What the records call a skill, if not by its id. */
  nameOf?(skill: FoundSkill): string;
  /** A second name, which yields to any skill's first. */
  aliasOf?(skill: FoundSkill): string | undefined;
  /** For a file whose path changes with each update: what stays the same, the most exact first. */
  lastingKeysOf?(file: string): readonly string[];
}
