// What Codex's modules keep in the `hostData` of a skill and of a discovery, and in the `settings` of an inventory.

import type { Plugin } from '../../model/plugin.ts';
import type { Problem } from '../../model/problem.ts';
import type { Discovery, FoundSkill, Inventory } from '../../model/skill.ts';
import type { Settings, SettingsFile } from '../../settings/store.ts';
import type { BudgetKey } from './config.ts';
import type { Rule } from './rules.ts';

export interface CodexSkillData {
  /** The index of its root in `CodexDiscoveryData.roots`. */
  root: number;
  /** The path of its SKILL.md from the real root, with forward slashes. */
  file: string;
  /** If its agents/openai.yaml hides it from the model, when that file was written. */
  hiddenSince?: number;
}

/** A root as the catalog names it. */
export interface CatalogRoot {
  /** Its real path, with forward slashes. */
  path: string;
  plugin?: string;
  /** The folder of its plugin's marketplace. */
  market?: string;
}

/** A catalog from a session log. It keeps the text of Codex's bundled skills, and only digests of the rest. */
export interface LoggedCatalog {
  ts: number;
  version?: string;
  rootsDigest: number;
  entries: readonly (readonly [name: string, digest: number])[];
  /** `file` is the path of the SKILL.md from the root of the bundled skills. */
  bundled: readonly { name: string; description: string; file: string }[];
}

export type InstalledPlugin = Omit<Plugin, 'enabled' | 'setIn'>;

/** The table of each plugin that a config names, with no more than its switch. */
export type PluginTables = Readonly<Record<string, { enabled?: boolean }>>;

export interface CodexDiscoveryData {
  /** In the order in which Codex numbers their aliases. */
  roots: readonly CatalogRoot[];
  plugins: readonly InstalledPlugin[];
  hasBundledFolder: boolean;
  /** The newest catalog that Codex logged for this project. */
  logged?: LoggedCatalog;
}

/** Why Codex treats a skill as it does, and what would change that. */
export interface Explanation {
  cause: string;
  remedy: string;
}

/** What one config file says of the budget and of plugins. */
export interface ConfigLayer extends SettingsFile {
  /** The path as people write it. */
  shown: string;
  /** False in a project that is not trusted. */
  applies: boolean;
  /** What would make Codex read the file, where it does not. */
  toTrust?: string;
  /** Of the files in its layer, this is the one that skilltop writes. */
  isWriteTarget: boolean;
  values: Partial<Record<BudgetKey, number | boolean>>;
  plugins: PluginTables;
}

/** All that decides which of the discovered skills Codex sends. */
export interface CodexSettings extends CodexDiscoveryData, Settings {
  model?: string;
  window?: number;
  sendsCatalog: boolean;
  loadsBundled: boolean;
  loadsPlugins: boolean;
  hasConfigTools: boolean;
  /** The keys of the hooks that the user has trusted and left on, each as `PLUGIN:FILE:EVENT:GROUP:HOOK`. */
  trustedHooks: readonly string[];
  /** Why Codex does not start, and so offers no skill. */
  fatal?: Explanation;
  discovery: Discovery;
  /** Each as `NAME@MARKET`. */
  enabledPlugins: readonly string[];
  /** From the lowest layer to the highest. */
  configLayers: readonly ConfigLayer[];
  /** The only file from which Codex takes rules. */
  userFile: SettingsFile;
  rules: readonly Rule[];
  /** By ref, the warnings about rules that seem to switch a skill and do not. */
  ruleHints: ReadonlyMap<string, readonly Problem[]>;
}

export const skillDataOf = ({ hostData }: FoundSkill) => hostData as CodexSkillData;
export const discoveryDataOf = ({ hostData }: Discovery) => hostData as CodexDiscoveryData;
export const settingsOf = ({ settings }: Inventory) => settings as CodexSettings;
