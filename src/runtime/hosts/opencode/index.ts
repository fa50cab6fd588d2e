import fs from 'node:fs';
import type { Host } from '../host.ts';
import { discover } from './discover.ts';
import { resolve, suppose } from './inventory.ts';
import { configPlaces, dataFolderOf, LABEL, LAYERS } from './places.ts';
import { shownRoots } from './roots.ts';
import { select } from './select.ts';

export const opencode: Host = {
  id: 'opencode',
  label: LABEL,
  options: [],
  abilities: { links: true },
  ownSource: 'opencode',
  layers: LAYERS,
  keepsSwitchesInProject: true,
  checkedAgainst: '1.19.5',
  wording: {
    budgetRule: 'No budget. Every permitted skill that has a description is sent whole',
    whenOmitted: 'It still loads by name.',
    toUnshadow: 'give it a name of its own',
  },
  // Not its config folder, which skilltop may have made.
  isSetUp: (env) => fs.existsSync(dataFolderOf(env)),
  roots: shownRoots,
  settingsFiles: (env) => configPlaces(env).flatMap(({ path }) => path ?? []),
  discover,
  reader: () => import('./metadata.ts'),
  resolve,
  select,
  suppose,
  uses: () => import('./uses.ts'),
  writer: () => import('./writer.ts'),
};
