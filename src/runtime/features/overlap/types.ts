import type { Fingerprint } from '../../model/skill.ts';

/** A skill that may be compared with others. */
export interface Candidate {
  /** That of its folder, in lower case and without a plugin's prefix. */
  name: string;
  /** That prefix, as in `slack` of slack:configure. */
  prefix?: string;
  description: string;
  realPath: string;
  fingerprint: Fingerprint;
}

/**
 * Why two texts are taken to do one job: their skills' names tie them, one's body was copied from the other's, or their
 * words are close. Those that are only near must each be the other's nearest.
 */
export type Strength = 'named' | 'copied' | 'close' | 'near';

/** To another text. One without a strength is only a neighbour. */
export type Link = readonly [text: number, percent: number, strength?: Strength, sharedWords?: readonly string[]];

/** All that comparing a list of skills finds. It is plain data, so that it can be cached. */
export interface Links {
  /** For each skill, the number of its text, which equal skills share. */
  textOf: readonly number[];
  /** For each text, its links, the best first. */
  links: readonly (readonly Link[])[];
}

/** Two skills that do one job. */
export interface Pair<Skill> {
  /** The backup, or else the one that has less claim to stay. */
  spare: Skill;
  kept: Skill;
  kind: 'equal' | 'backup' | 'similar';
  percent: number;
  sharedWords: readonly string[];
}
