import fs from 'node:fs';
import path from 'node:path';
import { defineHost } from '../define-host.ts';
import { firstWins } from '../strategies.ts';
import { catalog } from './catalog.ts';
import { discovery } from './discovery.ts';
import { knowsModel, MODELS } from './models.ts';
import { extensionsFolderOf, folderOf, LABEL, LAYERS, projectRoots, userRoots } from './places.ts';
import { settings, switches } from './settings.ts';

export const gemini = defineHost({
  id: 'gemini',
  label: LABEL,
  checkedAgainst: '0.72.0',
  // Not its settings or skills, which skilltop may have made.
  isSetUp: (env) =>
    ['projects.json', 'installation_id', 'tmp'].some((name) => fs.existsSync(path.join(folderOf(env), name))),
  ...discovery,
  ownFolders: (env) => [
    ...[...projectRoots(env), ...userRoots(env)].flatMap((root) => (root.source === 'gemini' ? root.path : [])),
    extensionsFolderOf(env),
  ],
  duplicates: firstWins({
    by: 'name',
    warn: (skill, { ref, scope, source }) =>
      scope === skill.scope && source === skill.source
        ? {
            field: 'name',
            message: `${ref} has the same name in the same root, and which of them ${LABEL} keeps is unpredictable.`,
          }
        : undefined,
  }),
  layers: LAYERS,
  settings,
  switches,
  catalog,
  models: MODELS,
  knowsModel,
  uses: () => import('./uses.ts'),
});
