import fs from 'node:fs';
import path from 'node:path';
import { ok, refuse } from '../../result.ts';
import { checkSettingsFile } from '../../write-target.ts';
import type { Host } from '../host.ts';
import { whyUnsupported } from '../switching.ts';
import { agreement } from './agreement.ts';
import { MODELS } from './budget.ts';
import { discover } from './discover.ts';
import { narrow, resolve, suppose } from './inventory.ts';
import { knowsModel } from './model.ts';
import {
  CHECKED_VERSION,
  configFolderOf,
  LABEL,
  LAYERS,
  rootsOf,
  settingsPlaces,
  stateFileOf,
  transcriptsFolderOf,
} from './places.ts';
import { select } from './select.ts';
import { budgetSettings, supposeSettings, toFit } from './tuning.ts';

export const claude: Host = {
  id: 'claude',
  label: LABEL,
  options: [{ name: 'managed', description: "Claude Code's folder of managed settings" }],
  abilities: { modes: true, plugins: true, links: true },
  ownSource: 'claude',
  layers: LAYERS,
  models: MODELS,
  knowsModel,
  checkedAgainst: CHECKED_VERSION,
  tuning: { settings: budgetSettings, toFit, suppose: supposeSettings },
  wording: {
    budgetRule: '1% of the window by default, at 3 or 4 columns a token. Names stay, and descriptions go whole',
    whenOmitted: 'It still loads by name.',
    toUnshadow: 'rename it',
  },
  // Not its settings files, which skilltop may have made.
  isSetUp: (env) => [stateFileOf(env), transcriptsFolderOf(env)].some((file) => fs.existsSync(file)),
  roots: rootsOf,
  ownFolders: (env) => [...rootsOf(env).map((root) => root.path), path.join(configFolderOf(env), 'plugins', 'cache')],
  settingsFiles: (env) => settingsPlaces(env).map((place) => place.path),
  discover,
  reader: () => import('./metadata.ts'),
  resolve,
  select,
  suppose,
  uses: () => import('./uses.ts'),
  agreement,
  preview: (inventory, intent) =>
    ok('refs' in intent && intent.action !== 'keep' ? suppose(inventory, intent) : inventory),
  async plan(env, discovery, intent) {
    const cause = whyUnsupported(claude, intent);
    const plan = cause ? refuse('unsupported', cause) : (await import('./writer.ts')).plan(env, discovery, intent);
    return plan.ok && 'refs' in intent ? ok({ ...plan.value, targets: intent.refs }) : plan;
  },
  planRestore: async (...args) => (await import('./writer.ts')).planRestore(...args),
  checkWritable: (env, file) =>
    checkSettingsFile(file, settingsPlaces(env).find(({ path }) => path === file)?.container),
  narrow,
};
