import fs from 'node:fs';
import path from 'node:path';
import { defineHost } from '../define-host.ts';
import { catalog } from './catalog.ts';
import { discovery } from './discovery.ts';
import { duplicates } from './duplicates.ts';
import { configFolders, dataFolderOf, LABEL, LAYERS } from './places.ts';
import { settings, switches } from './settings.ts';

export const opencode = defineHost({
  id: 'opencode',
  label: LABEL,
  checkedAgainst: '1.19.5',
  // Not its config folder, which skilltop may have made.
  isSetUp: (env) => fs.existsSync(dataFolderOf(env)),
  ...discovery,
  ownFolders: (env) =>
    configFolders(env).flatMap((folder) => ['skills', 'skill'].map((name) => path.join(folder.path, name))),
  duplicates,
  layers: LAYERS,
  settings,
  switches,
  catalog,
  wording: { budgetRule: 'No budget. Every permitted skill that has a description is sent whole' },
  uses: () => import('./uses.ts'),
});
