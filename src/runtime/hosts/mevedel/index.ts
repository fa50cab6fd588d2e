import { DEFAULT_WINDOW } from '../../catalog/compact.ts';
import type { Host } from '../host.ts';
import { isHostsOwn } from '../signature.ts';
import { discover } from './discover.ts';
import { resolve, suppose } from './inventory.ts';
import { LABEL, rootsOf, stateFileOf } from './places.ts';
import { select } from './select.ts';

export const mevedel: Host = {
  id: 'mevedel',
  label: LABEL,
  options: [],
  abilities: { links: true },
  ownSource: 'mevedel',
  defaultWindow: DEFAULT_WINDOW,
  estimated: true,
  wording: {
    budgetRule: '2% of the window at 4 characters a token, unclamped. Descriptions shrink before entries go',
    whenOmitted: 'That is for its name alone. It still loads by name, and ListSkills finds it.',
    toUnshadow: 'give it a name of its own',
  },
  isSetUp: (env) => isHostsOwn(stateFileOf(env)),
  roots: rootsOf,
  settingsFiles: (env) => [stateFileOf(env)],
  discover,
  reader: () => import('./metadata.ts'),
  resolve,
  select,
  suppose,
  writer: () => import('./writer.ts'),
};
