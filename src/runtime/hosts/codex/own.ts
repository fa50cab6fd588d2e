// The shapes of what this host keeps in the `own` fields.

import type { Problem } from '../../model/problem.ts';
import type { Discovery, FoundSkill, Inventory } from '../../model/skill.ts';
import type { Settings as CommonSettings, SettingsFile } from '../../settings/store.ts';
import type { Rule } from './rules.ts';
import type { Settings } from './settings.ts';

export interface OwnSkill {
  /** Its place in `OwnDiscovery.roots`. */
  root: number;
  /** The SKILL.md below the real root, with forward slashes. */
  file: string;
  /** When the sidecar that keeps it from the model was written. */
  hiddenSince?: number;
}

export interface ListedRoot {
  /** Its real path, with forward slashes. */
  path: string;
  plugin?: string;
  /** The folder of its plugin's marketplace. */
  market?: string;
}

/** A catalog from a session log, without the text of any but Codex's own skills. */
export interface LoggedCatalog {
  ts: number;
  version?: string;
  roots: number;
  entries: readonly (readonly [name: string, digest: number])[];
  /** `file` is the SKILL.md below the root of the bundled skills. */
  bundled: readonly { name: string; description: string; file: string }[];
}

export interface OwnDiscovery {
  /** In the order that numbers their aliases. */
  roots: readonly ListedRoot[];
  hasBundledFolder: boolean;
  logged?: LoggedCatalog;
}

export interface OwnInventory extends OwnDiscovery, CommonSettings {
  notes: readonly string[];
  settings: Settings;
  /** The only file from which Codex takes rules. */
  userFile: SettingsFile;
  rules: readonly Rule[];
  /** By ref, the hints on rules that seem to switch a skill and do not. */
  ruleHints: ReadonlyMap<string, readonly Problem[]>;
}

export const ownOfSkill = ({ own }: FoundSkill) => own as OwnSkill;
export const ownOfDiscovery = ({ own }: Discovery) => own as OwnDiscovery;
export const ownOfInventory = ({ own }: Inventory) => own as OwnInventory;
