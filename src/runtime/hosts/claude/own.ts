import type { Discovery, FoundSkill, Inventory, Metadata } from '../../model/skill.ts';
import type { Merged } from './merge.ts';
import type { Layers } from './settings-file.ts';

// What this host keeps in the `own` fields of a skill, a discovery and an inventory.

/** What the listing takes from one file. */
export interface Wording {
  /** What follows the label, before the cap. Absent where that is the description. */
  text?: string;
  /** Of the text under the default cap. */
  width: number;
  /** The `name` field. */
  alias?: string;
  /** As the client reads these fields, which is stricter than `Traits`. */
  hidden?: 'manual' | 'dormant';
  /** It has neither `description` nor `when_to_use`. */
  undescribed?: true;
}

export interface Reading extends Metadata {
  wording: Wording;
}

/** Of a bundled skill's text. `breaks` are the offsets of its line feeds, which have no width. */
export interface TextSize {
  length: number;
  width: number;
  breaks?: readonly number[];
}

export interface SkillOwn extends Wording {
  /** The key in `enabledPlugins` that takes it away with its plugin, though it has a switch of its own. */
  partOf?: string;
  /** Only for a bundled skill. */
  size?: TextSize;
}

export interface LoggedEntry {
  name: string;
  digest: number;
  /** Absent for a bare name. */
  size?: TextSize;
  /** The cap has cut it. */
  capped?: true;
}

export interface LoggedListing {
  ts: number;
  version?: string;
  cwd?: string;
  entries: readonly LoggedEntry[];
}

export type Usage = readonly [id: string, count: number, lastUsedAt: number];

export interface DiscoveryOwn {
  usage: readonly Usage[];
  /** The newest listing logged for this project. */
  logged?: LoggedListing;
  notes: readonly string[];
}

export interface InventoryOwn {
  discovery: Discovery;
  layers: Layers;
  settings: Merged;
  now: number;
  /** Indexes of the skills, in the listing's order. */
  order: readonly number[];
  /** The same, in the order in which they get their descriptions. */
  ranking: readonly number[];
  /** By index. Absent where the id stands alone. */
  aliases: readonly (string | undefined)[];
}

export const ownOfSkill = ({ own }: FoundSkill) => own as SkillOwn;
export const ownOfDiscovery = ({ own }: Discovery) => own as DiscoveryOwn;
export const ownOfInventory = ({ own }: Inventory) => own as InventoryOwn;

export const pluginOf = (skill: FoundSkill) => skill.plugin ?? ownOfSkill(skill).partOf;
