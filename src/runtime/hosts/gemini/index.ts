import fs from 'node:fs';
import path from 'node:path';
import type { Host } from '../host.ts';
import { extensionsOf } from './extensions.ts';
import { resolve, suppose } from './inventory.ts';
import { MODELS } from './models.ts';
import { folderOf, LABEL, LAYERS, projectRoots, settingsPlaces, userRoots } from './places.ts';
import { select } from './select.ts';
import { readSettings } from './settings.ts';

export const gemini: Host = {
  id: 'gemini',
  label: LABEL,
  options: [],
  abilities: { links: true },
  ownSource: 'gemini',
  layers: LAYERS,
  models: MODELS,
  checkedAgainst: '0.72.0',
  wording: {
    budgetRule: 'No budget. Every enabled skill is sent whole',
    whenOmitted: 'It still loads by name.',
    toUnshadow: 'give it a name of its own',
  },
  // Not its settings or skills, which skilltop may have made.
  isSetUp: (env) =>
    ['projects.json', 'installation_id', 'tmp'].some((name) => fs.existsSync(path.join(folderOf(env), name))),
  roots: (env) => [
    ...projectRoots(env),
    ...userRoots(env),
    ...extensionsOf(env, readSettings(env)).map(({ root }) => root),
  ],
  settingsFiles: (env) => settingsPlaces(env).map((place) => place.path),
  discover: async (env, scanner, depth) => (await import('./discover.ts')).discover(env, scanner, depth),
  reader: () => import('./metadata.ts'),
  resolve,
  select,
  suppose,
  writer: () => import('./writer.ts'),
};
