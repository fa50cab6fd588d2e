// The description of Gemini CLI. docs/gemini.md has its rules.
import fs from 'node:fs';
import path from 'node:path';
import { defineHost } from '../define-host.ts';
import { catalog, knowsModel, MODELS } from './catalog.ts';
import { discovery } from './discovery.ts';
import { extensionsPath, findProjectRoots, findUserRoots, geminiPath, LABEL, LAYERS, readProjects } from './paths.ts';
import { disabledNames, duplicates, type GeminiSettings, hookSetting, store, switches } from './settings.ts';

export const gemini = defineHost({
  id: 'gemini',
  label: LABEL,
  checkedAgainst: '0.72.0',
  // Settings and skills are no sign of the agent, since skilltop may have created them.
  isSetUp: (env) =>
    ['projects.json', 'installation_id', 'tmp'].some((name) => fs.existsSync(path.join(geminiPath(env), name))),
  readProjects,
  ...discovery,
  ownFolders: (env) => [
    ...[...findProjectRoots(env), ...findUserRoots(env)].flatMap((root) => (root.source === 'gemini' ? root.path : [])),
    extensionsPath(env),
  ],
  duplicates,
  layers: LAYERS,
  settings: store,
  switches,
  plugins: {
    noun: 'extension',
    list: ({ settings }) => (settings as GeminiSettings).extensions,
    updateCommand: ({ name }) => `gemini extensions update ${name}`,
  },
  catalog,
  budgetSettings: hookSetting,
  models: MODELS,
  knowsModel,
  uses: () => import('./uses.ts'),
  setupChecks: async () => ({ rules: ({ settings }) => disabledNames(settings as GeminiSettings) }),
  powers: async () => (await import('./powers.ts')).powers,
});
