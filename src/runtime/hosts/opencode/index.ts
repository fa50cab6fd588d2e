import { defineHost } from '../define-host.ts';
import { catalog, duplicates } from './catalog.ts';
import { discovery } from './discovery.ts';
import { outline } from './outline.ts';
import { LAYERS } from './paths.ts';
import { namedRules, type OpenCodeSettings, store } from './settings.ts';
import { switches } from './switches.ts';

export const opencode = defineHost({
  ...outline,
  checkedAgainst: '1.19.5',
  ...discovery,
  duplicates,
  layers: LAYERS,
  settings: store,
  switches,
  catalog,
  wording: { budgetRule: 'No budget. Every permitted skill that has a description is sent whole' },
  uses: () => import('./uses.ts'),
  setupChecks: async () => ({ rules: ({ settings }) => namedRules(settings as OpenCodeSettings) }),
  powers: async () => (await import('./powers.ts')).powers,
});
