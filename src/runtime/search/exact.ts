import { exactKey } from './folding.ts';

/** From the weakest exact match to the strongest. */
const FIELDS = ['name', 'id', 'ref'] as const;

/** Gives a function that lifts each kind of exact match clear of all below it, so that scores fall as ranks do. */
export function createExactLift(skills: readonly Record<(typeof FIELDS)[number], string>[]) {
  const keysByField = FIELDS.map((field) => skills.map((skill) => exactKey(skill[field])));
  return (scores: Float64Array, query: string): void => {
    const key = exactKey(query);
    if (key === '') return;
    for (const keys of keysByField.filter((keys) => keys.includes(key))) {
      const lift = 1 + scores.reduce((highest, score) => Math.max(highest, score), 0);
      for (let index = keys.indexOf(key); index >= 0; index = keys.indexOf(key, index + 1)) {
        scores[index] = (scores[index] ?? 0) + lift;
      }
    }
  };
}
