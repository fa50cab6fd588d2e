import type { Discovery, FoundSkill } from '../../model/skill.ts';

export interface DiscoveryOwn {
  /** Whether the agent was found, in whose folder the built-in skills lie. */
  isInstalled: boolean;
}

export const ownOfDiscovery = ({ own }: Discovery) => own as DiscoveryOwn;

/** The length of a built-in skill's description and location, whose text skilltop does not hold. */
export const unshownLengthOf = ({ own }: FoundSkill) => own as number;

/** The code of the hint on a file in UTF-16 or UTF-32. */
export const WIDE_ENCODING = 'wide_encoding';
