import path from 'node:path';
import type { Environment } from '../../environment.ts';
import { statOrNothing } from '../../skills/scanner.ts';
import type { Host } from '../host.ts';
import { agreement } from './agreement.ts';
import { readConfigFile, SIGNATURE } from './config-file.ts';
import { resolve, suppose } from './inventory.ts';
import { readConfig } from './layers.ts';
import { MODELS } from './models.ts';
import { codexHomeOf, LABEL, userConfigOf } from './places.ts';
import { rootsOf } from './roots.ts';
import { select } from './select.ts';
import { tuning } from './tuning.ts';

const WRITTEN_BY_CODEX = ['installation_id', 'auth.json', 'sessions', 'skills/.system'];

function isSetUp(env: Environment): boolean {
  if (WRITTEN_BY_CODEX.some((name) => statOrNothing(path.join(codexHomeOf(env), name)))) return true;
  return readConfigFile(userConfigOf(env)).bytes?.includes(SIGNATURE) === false;
}

function settingsFiles(env: Environment): string[] {
  const { user, layers } = readConfig(env);
  return [user, ...layers.toReversed().filter((layer) => layer !== user)].map((layer) => layer.path);
}

export const codex: Host = {
  id: 'codex',
  label: LABEL,
  options: [{ name: 'admin', description: "Codex's machine-wide folder (default: /etc/codex)" }],
  abilities: { links: true },
  ownSource: 'codex',
  layers: ['user', 'project'],
  models: MODELS,
  checkedAgainst: '0.177.4',
  tuning,
  wording: {
    budgetRule:
      '2% of the window, or max_context_tokens up to 10,000, at 4 bytes a token. Descriptions shrink before entries go',
    whenOmitted:
      'That is for its name and path alone. The model is not told of it, but it loads when you write $ and its name.',
    toUnshadow: 'make it a file of its own',
  },
  isSetUp,
  roots: rootsOf,
  settingsFiles,
  discover: async (env, scanner, depth) => (await import('./discover.ts')).discover(env, scanner, depth),
  reader: () => import('./metadata.ts'),
  resolve,
  select,
  suppose,
  agreement,
  writer: () => import('./writer.ts'),
};
