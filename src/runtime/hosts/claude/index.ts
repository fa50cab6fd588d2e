import fs from 'node:fs';
import path from 'node:path';
import { defineHost } from '../define-host.ts';
import { agreement } from './agreement.ts';
import { MODELS } from './budget.ts';
import { discovery } from './discovery.ts';
import { knowsModel } from './model.ts';
import {
  CHECKED_VERSION,
  configFolderOf,
  findRootFolders,
  LABEL,
  LAYERS,
  stateFileOf,
  transcriptsFolderOf,
} from './places.ts';
import { select } from './select.ts';
import { duplicates, narrow, settings } from './settings.ts';
import { switches } from './switches.ts';
import { budgetSettings } from './tuning.ts';

export const claude = defineHost({
  id: 'claude',
  label: LABEL,
  options: [{ name: 'managed', description: "Claude Code's folder of managed settings" }],
  abilities: { modes: true, plugins: true },
  layers: LAYERS,
  models: MODELS,
  knowsModel,
  checkedAgainst: CHECKED_VERSION,
  wording: {
    budgetRule: '1% of the window by default, at 3 or 4 columns a token. Names stay, and descriptions go whole',
    toUnshadow: 'rename it',
  },
  // Not its settings files, which skilltop may have made.
  isSetUp: (env) => [stateFileOf(env), transcriptsFolderOf(env)].some((file) => fs.existsSync(file)),
  ...discovery,
  ownFolders: (env) => [
    ...findRootFolders(env).map((root) => root.path),
    path.join(configFolderOf(env), 'plugins', 'cache'),
  ],
  duplicates,
  settings,
  switches,
  catalog: select,
  narrow,
  budgetSettings,
  uses: () => import('./uses.ts'),
  agreement,
});
