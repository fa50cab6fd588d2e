import { readJsonIfPresent } from '../../disk/files.ts';
import { valueAt } from '../../model/json.ts';
import { defineHost } from '../define-host.ts';
import { budgetSettings } from './budget-settings.ts';
import { catalog, descriptionIn, narrow, packingOrder } from './catalog.ts';
import { discovery } from './discovery.ts';
import { agreement } from './logs.ts';
import { knowsModel, MODELS } from './models.ts';
import { outline } from './outline.ts';
import { CHECKED_VERSION, LAYERS, stateFilePath } from './paths.ts';
import { pluginSupport } from './plugin-facts.ts';
import { duplicates, settings } from './settings.ts';
import { switches } from './switches.ts';

export const claude = defineHost({
  ...outline,
  abilities: { modes: true, plugins: true },
  layers: LAYERS,
  models: MODELS,
  knowsModel,
  checkedAgainst: CHECKED_VERSION,
  wording: {
    budgetRule: '1% of the window by default, at 3 or 4 columns a token. Names stay, and descriptions go whole',
    whoGetsRoom: 'Every name is sent. Then each description that still fits, starting with any skills that you use.',
    toUnshadow: 'rename it',
  },
  readProjects: (env) => valueAt(readJsonIfPresent(stateFilePath(env)), ['projects']),
  ...discovery,
  findsNestedRoots: true,
  duplicates,
  settings,
  switches,
  plugins: pluginSupport,
  catalog,
  descriptionIn,
  narrow,
  packingOrder,
  budgetSettings,
  uses: () => import('./uses.ts'),
  setupChecks: async () => (await import('./setup-checks.ts')).setupChecks,
  powers: async () => (await import('./powers.ts')).powers,
  loading: async () => (await import('./loading.ts')).loading,
  agreement,
});
