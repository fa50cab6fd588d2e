import { defineHost } from '../define-host.ts';
import { extensionsAsPlugins } from '../extensions.ts';
import { LAYERS } from '../trusted-layers.ts';
import { catalog, knowsModel, MODELS } from './catalog.ts';
import { discovery } from './discovery.ts';
import { outline } from './outline.ts';
import { readProjects } from './paths.ts';
import { disabledNames, duplicates, type GeminiSettings, hookSetting, store, switches } from './settings.ts';

export const gemini = defineHost({
  ...outline,
  checkedAgainst: '0.72.0',
  readProjects,
  ...discovery,
  duplicates,
  layers: LAYERS,
  settings: store,
  switches,
  plugins: extensionsAsPlugins('gemini'),
  catalog,
  budgetSettings: hookSetting,
  models: MODELS,
  knowsModel,
  uses: () => import('./uses.ts'),
  setupChecks: async () => ({ rules: ({ settings }) => disabledNames(settings as GeminiSettings) }),
  powers: async () => (await import('./powers.ts')).powers,
});
