// The description of OpenCode. docs/opencode.md has its rules.
import fs from 'node:fs';
import path from 'node:path';
import { defineHost } from '../define-host.ts';
import { catalog, duplicates } from './catalog.ts';
import { discovery } from './discovery.ts';
import { dataPath, findConfigFolders, LABEL, LAYERS } from './paths.ts';
import { namedRules, type OpenCodeSettings, store } from './settings.ts';
import { switches } from './switches.ts';

export const opencode = defineHost({
  id: 'opencode',
  label: LABEL,
  checkedAgainst: '1.19.5',
  // Its config folder is no sign of the agent, since skilltop may have created it.
  isSetUp: (env) => fs.existsSync(dataPath(env)),
  ...discovery,
  ownFolders: (env) =>
    findConfigFolders(env).flatMap((folder) => ['skills', 'skill'].map((name) => path.join(folder.path, name))),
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
