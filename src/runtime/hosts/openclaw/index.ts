// The description of OpenClaw. docs/openclaw.md has its rules.
import type { Host } from '../../model/host.ts';
import { UNLIMITED } from '../../model/report.ts';
import { descriptionInXml } from '../catalogs.ts';
import { defineHost } from '../define-host.ts';
import { budgetSettings } from './budget-settings.ts';
import { catalog, DEFAULT_WINDOW, WHEN_OMITTED } from './catalog.ts';
import { withClientProfile } from './config.ts';
import { discovery, duplicates } from './discovery.ts';
import { compareWithStored, type StoredCatalog } from './logs.ts';
import { outline } from './outline.ts';
import { settingsOf, store } from './settings.ts';
import { namedRules, switches } from './switches.ts';

export const openclaw: Host = defineHost({
  ...outline,
  checkedAgainst: '2026.9.6',
  hasOwnWorkspace: true,
  serverEnvironment: withClientProfile,
  ...discovery,
  duplicates,
  settings: store,
  switches,
  catalog,
  budgetSettings,
  defaultWindow: DEFAULT_WINDOW,
  wording: {
    budgetRule: 'At most 18,000 characters and 150 skills, unless its settings say otherwise',
    whoGetsRoom: 'Descriptions are cut first, and then skills go from the end of the alphabet.',
    whenOmitted: WHEN_OMITTED,
  },
  descriptionIn: descriptionInXml,
  agreement({ inventory }) {
    const stored = inventory.hostData as StoredCatalog | undefined;
    return (
      stored &&
      compareWithStored(stored, { inventory, report: openclaw.select(inventory, { contextWindow: UNLIMITED }) })
    );
  },
  uses: () => import('./uses.ts'),
  powers: async () => (await import('./powers.ts')).powers,
  setupChecks: async () => ({ rules: (inventory) => namedRules(settingsOf(inventory), inventory.skills) }),
});
