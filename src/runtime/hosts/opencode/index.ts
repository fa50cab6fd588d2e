import fs from 'node:fs';
import type { Host } from '../host.ts';
import { readConfig } from './config.ts';
import { resolve, suppose } from './inventory.ts';
import { configPlaces, dataFolderOf, LABEL, LAYERS } from './places.ts';
import { rootsOf } from './roots.ts';
import { select } from './select.ts';

export const opencode: Host = {
  id: 'opencode',
  label: LABEL,
  options: [],
  abilities: { links: true },
  ownSource: 'opencode',
  layers: LAYERS,
  checkedAgainst: '1.19.5',
  wording: {
    budgetRule: 'No budget. Every permitted skill that has a description is sent whole',
    whenOmitted: 'It still loads by name.',
    toUnshadow: 'give it a name of its own',
  },
  // Not its config folder, which skilltop may have made.
  isSetUp: (env) => fs.existsSync(dataFolderOf(env)),
  roots: (env) =>
    rootsOf(env, readConfig(env)).flatMap(({ isUsual, ...root }) => (isUsual || fs.existsSync(root.path) ? root : [])),
  settingsFiles: (env) => configPlaces(env).flatMap(({ path }) => path ?? []),
  discover: async (env, scanner, depth) => (await import('./discover.ts')).discover(env, scanner, depth),
  reader: () => import('./metadata.ts'),
  resolve,
  select,
  suppose,
  writer: () => import('./writer.ts'),
};
