import fs from 'node:fs';
import path from 'node:path';
import type { Host } from '../host.ts';
import { discover } from './discover.ts';
import { resolve, suppose } from './inventory.ts';
import { knowsModel, MODELS } from './models.ts';
import { folderOf, LABEL, LAYERS, settingsPlaces } from './places.ts';
import { rootsOf, whyIgnored } from './roots.ts';
import { select } from './select.ts';

export const gemini: Host = {
  id: 'gemini',
  label: LABEL,
  options: [],
  abilities: { links: true },
  ownSource: 'gemini',
  layers: LAYERS,
  keepsSwitchesInProject: true,
  models: MODELS,
  knowsModel,
  checkedAgainst: '0.72.0',
  wording: {
    budgetRule: 'No budget. Every enabled skill is sent whole',
    whenOmitted: 'It still loads by name.',
    toUnshadow: 'give it a name of its own',
  },
  // Not its settings or skills, which skilltop may have made.
  isSetUp: (env) =>
    ['projects.json', 'installation_id', 'tmp'].some((name) => fs.existsSync(path.join(folderOf(env), name))),
  roots: rootsOf,
  whyIgnored,
  settingsFiles: (env) =>
    [...LAYERS, 'system'].flatMap((layer) =>
      settingsPlaces(env).flatMap((file) => (file.layer === layer ? file.path : [])),
    ),
  discover,
  reader: () => import('./metadata.ts'),
  resolve,
  select,
  suppose,
  uses: () => import('./uses.ts'),
  writer: () => import('./writer.ts'),
};
