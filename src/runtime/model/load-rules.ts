// What a host says of a skill that it lists: whether it can be called, and whether the model then gets the body as written.
import type { Environment } from './environment.ts';
import type { Problem, SourceRange } from './problem.ts';
import type { Inventory, Metadata, Skill } from './skill.ts';

export interface SkillText {
  bytes: Buffer;
  text: string;
  bodyStart: number;
  /** The name of its file. */
  fileName: string;
  rangeAt(offset: number, length: number): SourceRange;
  /** Makes a test of whether an offset of the body lies in Markdown code. */
  detectCode(): Promise<(offset: number) => boolean>;
}

/** Where a skill stands with one agent. One that is not installed counts as if it were, and were on. */
export interface Placing {
  env: Environment;
  path: string;
  metadata: Metadata;
  /** Absent where the user's settings do not count, as in a repository that is checked by its path. */
  inventory?: Inventory;
  /** Absent where it is not installed. */
  skill?: Skill;
  /** The folder of the plugin that it comes with. */
  plugin?: string;
}

export interface LoadRules<Found = unknown> {
  /** The variables for the skill's folder that it replaces in a body. */
  folderVariables?: readonly string[];
  /** Its verdicts depend on `Placing.inventory`. */
  readsSettings?: boolean;
  /** What `judge` needs of the text, as JSON, if anything. It may depend on nothing else, since the result is cached. */
  find?(text: SkillText): Found | undefined | Promise<Found | undefined>;
  /** Leaves out what an installed skill has among its hints already. */
  judge?(found: Found | undefined, placing: Placing): Problem[];
}
