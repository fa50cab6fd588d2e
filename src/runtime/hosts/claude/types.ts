// The data that Claude Code's host keeps about a skill, a discovery and the settings.

import type { Plugin } from '../../model/plugin.ts';
import type { Decision } from '../../model/report.ts';
import type { Discovery, FoundSkill, Metadata } from '../../model/skill.ts';
import type { Settings } from '../../settings/store.ts';
import type { HostInventory } from '../description.ts';
import type { Layers, ListingVariables } from './settings-file.ts';
import type { Setup } from './setup.ts';

/** The parts of a skill file that decide its entry in the listing. */
export interface ListingFields {
  /** The text after the name, before the length cap. Absent where that is just the description. */
  text?: string;
  /** The offset in `text` at which `when_to_use` is appended, if it is. */
  joinedAt?: number;
  /** The width of the text in columns, under the default cap. */
  width: number;
  /** The `name` field, which the listing shows in brackets after the id. */
  alias?: string;
  /** Kept out of the listing by `disable-model-invocation` (manual) or by `paths` (dormant). */
  hidden?: 'manual' | 'dormant';
  /** It has neither `description` nor `when_to_use`. */
  undescribed?: true;
}

export interface ClaudeMetadata extends Metadata {
  listing: ListingFields;
}

/**
 * The size of a description whose words skilltop does not keep. `breaks` are the offsets of its line feeds, which have
 * no width.
 */
export interface TextSize {
  length: number;
  width: number;
  breaks?: readonly number[];
}

/** What a skill carries in its `hostData` field. */
export interface ClaudeSkillData extends ListingFields {
  /** The plugin that it comes and goes with, although it also has a switch of its own. */
  partOf?: string;
  isWorkflow?: true;
  /** Only for a bundled skill. */
  size?: TextSize;
  /** The budget never takes its description. */
  isProtected?: boolean;
}

export interface LoggedEntry {
  name: string;
  /** The CRC-32 of the whole line. */
  digest: number;
  /** Absent for a bare name. */
  size?: TextSize;
  /** The length cap has cut its description. */
  capped?: true;
}

/** A listing that the client really sent, as its transcript has it. */
export interface LoggedListing {
  ts: number;
  version?: string;
  cwd?: string;
  /** Whether the session ran on a claude.ai login, if its transcript says. */
  isSubscriber?: boolean;
  entries: readonly LoggedEntry[];
}

/** The client's own count of a skill's uses. */
export type Usage = readonly [id: string, count: number, lastUsedAt: number];

/** A plugin, with what decides, together with the switches, whether it loads. */
export interface PluginFacts extends Pick<Plugin, 'key' | 'name' | 'marketplace' | 'version' | 'path'> {
  /** The keys of the plugins without which it does not load. */
  needs: readonly string[];
  /** Why the client loads nothing of it. */
  fault?: string;
  /** The agent that it asks each session to run as. */
  mainAgent?: string;
  isOffByDefault: boolean;
  isUntrusted?: boolean;
}

/** What the listing takes from an agent's file. */
export interface AgentFields {
  name?: string;
  isDescribed: boolean;
  model?: string;
  hasSkillTool: boolean;
}

/** An agent that a session can run as. */
export interface AgentDefinition extends Pick<AgentFields, 'model' | 'hasSkillTool'> {
  /** What the `agent` setting may call it, its full name first. */
  names: readonly string[];
  scope: string;
  plugin?: string;
  /** The path of its file, shortened for display. */
  shown?: string;
}

export interface Account {
  isPro: boolean;
  /** Workflows are off unless a setting switches them on. */
  mustAskForWorkflows: boolean;
}

/** What a discovery carries in its `hostData` field. */
export interface ClaudeDiscoveryData {
  usage: readonly Usage[];
  /** The environment variables that the client's state file sets. */
  variables: ListingVariables;
  plugins: readonly PluginFacts[];
  /** Those that the settings or a plugin name as the session's agent. */
  agents: readonly AgentDefinition[];
  account: Account;
  /** The newest listing logged for this project. */
  logged?: LoggedListing;
}

/** The settings as they were read, and all that follows from them for the skills that were found. */
export interface ClaudeSettings extends Settings {
  discovery: Discovery;
  layers: Layers;
  setup: Setup;
  /** When the settings were read. Previews keep it, so that they rank by usage alike. */
  now: number;
  /** Indexes of the skills, in the listing's order. */
  order: readonly number[];
  /** The same indexes, in the order in which the budget grants descriptions. */
  ranking: readonly number[];
  /** By index, the ref of the copy that wins. */
  shadowedBy: readonly (string | undefined)[];
  /** By index, the alias that the listing shows after the id, if any. */
  aliases: readonly (string | undefined)[];
}

export type ClaudeInventory = HostInventory<ClaudeSettings>;

/** Why a skill is not listed, and what the user can do about that. */
export type CauseAndRemedy = Pick<Decision, 'cause' | 'remedy'>;

/** A parsed JSON object. */
export type Fields = Record<string, unknown>;

export const skillData = ({ hostData }: FoundSkill) => hostData as ClaudeSkillData;
export const discoveryData = ({ hostData }: Discovery) => hostData as ClaudeDiscoveryData;

/** The plugin whose switch can take this skill away. */
export const owningPlugin = (skill: FoundSkill) => skill.plugin ?? skillData(skill).partOf;
