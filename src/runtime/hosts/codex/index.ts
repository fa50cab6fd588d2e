// The description of Codex. docs/codex.md has its rules.
import path from 'node:path';
import { defineHost } from '../define-host.ts';
import { budgetSettings } from './budget-settings.ts';
import { catalog, knowsModel, MODELS } from './catalog.ts';
import { mergedValue, readConfig } from './config.ts';
import { BODY_CUT, discovery, PORTABLE_FILE_BYTES } from './discovery.ts';
import { descriptionIn } from './entries.ts';
import { agreement } from './logs.ts';
import { readManifest } from './manifest.ts';
import { outline } from './outline.ts';
import { withClientHome } from './paths.ts';
import { listPlugins } from './plugins.ts';
import { sendsNamesOnly, store } from './settings.ts';
import { duplicates, narrow, switches } from './switches.ts';
import { settingsOf } from './types.ts';

/** Such a plugin has its skills directly in its folder `skills`. */
const isInPortablePlugin = (file: string) => readManifest(path.resolve(file, '../../..'))?.isPortable === true;

export const codex = defineHost({
  ...outline,
  layers: ['user', 'project'],
  models: MODELS,
  knowsModel,
  checkedAgainst: '0.177.4',
  wording: {
    budgetRule:
      '2% of the window, or max_context_tokens up to 10,000, at 4 bytes a token. Descriptions shrink before entries go',
    whoGetsRoom:
      'Names and paths get room first, each if it still fits. If all do, descriptions share the rest equally, so the longest are cut.',
    whenOmitted:
      'That is for its name and path alone. The model is not told of it, but it loads when you write $ and its name.',
    toUnshadow: 'make it a file of its own',
  },
  readProjects: (env) => mergedValue([readConfig(env).user], ['projects']),
  serverEnvironment: withClientHome,
  ...discovery,
  duplicates,
  settings: store,
  switches,
  plugins: {
    noun: 'plugin',
    list: (inventory) => listPlugins(settingsOf(inventory)),
    updateCommand: ({ marketplace = '' }) => `codex plugin marketplace upgrade ${marketplace}`.trim(),
  },
  catalog,
  sendsNamesOnly: (inventory) => sendsNamesOnly(settingsOf(inventory)),
  descriptionIn,
  narrow,
  budgetSettings,
  uses: () => import('./uses.ts'),
  agreement,
  loading: async () => ({
    find: ({ bytes }) => bytes.length > PORTABLE_FILE_BYTES || undefined,
    judge: (isLong, { skill, path: file }) => (isLong && !skill && isInPortablePlugin(file) ? [BODY_CUT] : []),
  }),
  setupChecks: async () => (await import('./setup-checks.ts')).setupChecks,
  powers: async () => (await import('./powers.ts')).powers,
});
