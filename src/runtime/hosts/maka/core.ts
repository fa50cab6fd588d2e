export { discover } from './discover.ts';
export { resolve, suppose } from './inventory.ts';
export { selectSkillsForContext } from './select.ts';
