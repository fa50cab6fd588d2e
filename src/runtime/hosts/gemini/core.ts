export { discover } from './discover.ts';
export { resolve, suppose } from './inventory.ts';
export { rootsOf, whyIgnored } from './roots.ts';
export { select } from './select.ts';
