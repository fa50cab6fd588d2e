import { isDeepStrictEqual } from 'node:util';
import type { Discovery, FoundSkill } from '../../../runtime/model/skill.ts';

/** A discovery in which each unchanged skill is only its index in the last one. Sending them all would stall the keys. */
export interface Delta extends Omit<Discovery, 'skills'> {
  skills: readonly (FoundSkill | number)[];
}

/** Nothing where nothing changed. */
export function deltaBetween(last: Discovery | undefined, next: Discovery): Delta | undefined {
  const indexes = new Map(last?.skills.map(({ ref }, index) => [ref, index]));
  const skills = next.skills.map((skill) => {
    const index = indexes.get(skill.ref);
    return index !== undefined && isDeepStrictEqual(last?.skills[index], skill) ? index : skill;
  });
  const delta = { ...next, skills };
  return last && isDeepStrictEqual(delta, { ...last, skills: [...last.skills.keys()] }) ? undefined : delta;
}

export const withDelta = (last: Discovery | undefined, delta: Delta): Discovery => ({
  ...delta,
  skills: delta.skills.map((skill) => (typeof skill === 'number' ? (last?.skills[skill] as FoundSkill) : skill)),
});
