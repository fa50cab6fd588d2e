// The description of Qwen Code. docs/qwen.md has its rules. It logs no catalog, so there is none to compare with.
import { defineHost } from '../define-host.ts';
import { extensionsAsPlugins } from '../extensions.ts';
import { LAYERS } from '../trusted-layers.ts';
import { catalog, descriptionIn, wording } from './catalog.ts';
import { discovery } from './discovery.ts';
import { outline } from './outline.ts';
import { hookSetting, type QwenSettings, store } from './settings.ts';
import { disabledNames, duplicates, switches } from './switches.ts';

export const qwen = defineHost({
  ...outline,
  checkedAgainst: '0.24.4',
  ...discovery,
  duplicates,
  layers: LAYERS,
  settings: store,
  switches,
  plugins: extensionsAsPlugins('qwen'),
  catalog,
  descriptionIn,
  wording,
  budgetSettings: hookSetting,
  uses: () => import('./uses.ts'),
  setupChecks: async () => ({ rules: ({ settings }) => disabledNames(settings as QwenSettings) }),
  powers: async () => (await import('./powers.ts')).powers,
});
