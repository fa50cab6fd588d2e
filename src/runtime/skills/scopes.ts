import type { FoundSkill } from './types.ts';

const BUNDLED = 'is bundled with its agent';
const ADMINISTERED = "is an administrator's";

/** A host gives one of these scopes to a root that is not the user's. Any other scope is. */
const KEEPERS = new Map([
  ['plugin', 'belongs to a plugin'],
  ['extension', 'belongs to an extension'],
  ['bundled', BUNDLED],
  ['system', BUNDLED],
  ['managed', ADMINISTERED],
  ['admin', ADMINISTERED],
]);

/** What makes it someone else's to change, to complete "It ...". */
export const keeperOf = ({ scope, plugin }: Pick<FoundSkill, 'scope' | 'plugin'>) =>
  KEEPERS.get(plugin === undefined ? scope : 'plugin');

export const isBundled = (skill: FoundSkill) => keeperOf(skill) === BUNDLED;
