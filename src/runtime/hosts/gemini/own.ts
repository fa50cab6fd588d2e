import type { Discovery, FoundSkill, Inventory } from '../../model/skill.ts';
import type { Settings } from './settings.ts';

export interface DiscoveryOwn {
  /** Whether the agent was found, in whose folder the built-in skills lie. */
  isInstalled: boolean;
  notes: readonly string[];
}

export interface InventoryOwn extends DiscoveryOwn {
  settings: Settings;
  /** Indexes of the skills, in the catalog's order. */
  order: readonly number[];
}

export const ownOfDiscovery = ({ own }: Discovery) => own as DiscoveryOwn;

export const ownOfInventory = ({ own }: Inventory) => own as InventoryOwn;

/** The length of a built-in skill's description and location, whose text skilltop does not hold. */
export const unshownLengthOf = ({ own }: FoundSkill) => own as number;

/** The code of the hint on a file in UTF-16 or UTF-32. */
export const WIDE_ENCODING = 'wide_encoding';
