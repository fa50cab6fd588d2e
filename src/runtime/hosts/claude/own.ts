import type { Discovery, FoundSkill, Inventory, Metadata } from '../../model/skill.ts';
import type { Settings } from '../../settings/store.ts';
import type { Session } from './session.ts';
import type { Layers, ListingVariables } from './settings-file.ts';

// What this host keeps in the `own` fields of a skill, a discovery and an inventory.

/** What the listing takes from one file. */
export interface Wording {
  /** What follows the label, before the cap. Absent where that is the description. */
  text?: string;
  /** Where in the text `when_to_use` is joined on, if it is. */
  joinedAt?: number;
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
  isWorkflow?: true;
  /** Only for a bundled skill. */
  size?: TextSize;
  isProtected?: boolean;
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
  /** Whether the session ran on a claude.ai login, if its transcript says. */
  isSubscriber?: boolean;
  entries: readonly LoggedEntry[];
}

export type Usage = readonly [id: string, count: number, lastUsedAt: number];

export interface PluginFacts {
  key: string;
  /** The keys of the plugins without which it does not load. */
  needs: readonly string[];
  /** Why the client loads nothing of it. */
  fault?: string;
  /** The agent that it asks each session to run as. */
  mainAgent?: string;
  isOffByDefault: boolean;
}

/** What the listing takes from an agent's file. */
export interface AgentFields {
  name?: string;
  isDescribed: boolean;
  model?: string;
  hasSkillTool: boolean;
}

export interface AgentDefinition extends Pick<AgentFields, 'model' | 'hasSkillTool'> {
  /** What the `agent` setting may call it, its full name first. */
  names: readonly string[];
  scope: string;
  plugin?: string;
  /** Its path as people write it. */
  shown?: string;
}

export interface Account {
  isPro: boolean;
  /** Workflows are off unless a setting switches them on. */
  mustAskForWorkflows: boolean;
}

export interface DiscoveryOwn {
  usage: readonly Usage[];
  /** From the client's state file. */
  variables: ListingVariables;
  plugins: readonly PluginFacts[];
  /** Those that the settings or a plugin name as the session's agent. */
  agents: readonly AgentDefinition[];
  account: Account;
  /** The newest listing logged for this project. */
  logged?: LoggedListing;
}

export interface InventoryOwn extends Settings {
  discovery: Discovery;
  layers: Layers;
  settings: Session;
  now: number;
  /** Indexes of the skills, in the listing's order. */
  order: readonly number[];
  /** The same, in the order in which they get their descriptions. */
  ranking: readonly number[];
  /** By index, the ref of the copy that wins. */
  shadowedBy: readonly (string | undefined)[];
  /** By index. Absent where the id stands alone. */
  aliases: readonly (string | undefined)[];
}

export const ownOfSkill = ({ own }: FoundSkill) => own as SkillOwn;
export const ownOfDiscovery = ({ own }: Discovery) => own as DiscoveryOwn;
export const ownOfInventory = ({ own }: Inventory) => own as InventoryOwn;

export const pluginOf = (skill: FoundSkill) => skill.plugin ?? ownOfSkill(skill).partOf;
