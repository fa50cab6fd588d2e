export { agreement } from './agreement.ts';
export { discover } from './discover.ts';
export { resolve, suppose } from './inventory.ts';
export { settingsFiles } from './layers.ts';
export { rootsOf } from './roots.ts';
export { select } from './select.ts';
export { budgetSettings, supposeSettings, toFit } from './tuning.ts';
