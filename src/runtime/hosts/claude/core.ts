export { agreement } from './agreement.ts';
export { discover } from './discover.ts';
export { resolve, suppose } from './inventory.ts';
export { select } from './select.ts';
export { budgetSettings, supposeSettings, toFit } from './tuning.ts';
