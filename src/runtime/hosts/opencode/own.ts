import type { Discovery, FoundSkill, Inventory } from '../../model/skill.ts';
import type { AgentFile, Config } from './config.ts';
import type { Contest } from './duplicates.ts';
import type { Settings } from './settings.ts';

export interface AgentReading {
  fields: Settings;
  fault?: string;
}

export interface DiscoveryOwn {
  notes: readonly string[];
  agentFiles: readonly AgentFile[];
  /** The configured model as it was then, with the window that OpenCode's list of models gives it. */
  listed?: { model: string; contextWindow: number };
}

export interface InventoryOwn {
  config: Config;
  contextWindow?: number;
  contests: ReadonlyMap<string, Contest>;
  /** Indexes of the skills, in the catalog's order. */
  order: readonly number[];
}

export const ownOfDiscovery = ({ own }: Discovery) => own as DiscoveryOwn;

export const ownOfInventory = ({ own }: Inventory) => own as InventoryOwn;

export const NO_DESCRIPTION = 'missing_description';

/** An empty description counts as one. */
export const isDescribed = ({ description, issues }: FoundSkill) =>
  description !== '' || !issues.some(({ code }) => code === NO_DESCRIPTION);
