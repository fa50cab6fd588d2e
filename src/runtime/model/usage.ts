import type { Environment } from './environment.ts';
import type { Discovery, FoundSkill } from './skill.ts';

export const WEEKS = 12;

export interface Use {
  count: number;
  /** The time of the last use, in milliseconds since the epoch. */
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
export interface UsedSkill {
  ref?: string;
  /** The SKILL.md file. */
  path?: string;
  name?: string;
  /** Where the agent was working. */
  cwd?: string;
}

/** One record of a use. All events with the same key are a single use, in whichever files they lie. */
export type UsageEvent =
  | { key: string; ts: number; subject: UsedSkill }
  /** Withdraws an earlier event of the same file, as when a call turns out to have failed. */
  | { key: string; subject?: undefined };

/** How far a file has been read. The checksum tells whether what was read is still the same. */
export interface Bookmark {
  offset: number;
  checksum: string;
}

/** The result of a few milliseconds of reading. */
export interface Batch {
  events: readonly UsageEvent[];
  /** How much of this reading is done, from 0 to 1. */
  share: number;
  /** Only in the last batch. */
  end?: { bookmark: Bookmark; startedOver: boolean };
}

/** A log or database in which an agent records what it did. */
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

/** What a host's `uses.ts` exports. */
export interface UseReader {
  /** The files need not exist. */
  recordFiles(env: Environment): Iterable<RecordFile>;
  tallies?(discovery: Discovery): readonly Tally[];
  /** What the records call a skill, if not by its id. */
  nameOf?(skill: FoundSkill): string;
  /** A second name, which counts only if no skill has it as its first. */
  aliasOf?(skill: FoundSkill): string | undefined;
  /** For a file whose path changes with each update of its plugin: keys that stay the same, the most exact first. */
  lastingKeysOf?(file: string): readonly string[];
}
