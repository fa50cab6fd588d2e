import { DEFAULT_WINDOW } from '../../catalog/compact.ts';
import { existsWithoutSignature } from '../../settings/store.ts';
import { defineHost } from '../define-host.ts';
import { firstWins } from '../strategies.ts';
import { discovery } from './discovery.ts';
import { LABEL, stateFileOf } from './places.ts';
import { select } from './select.ts';
import { settings, switches } from './settings.ts';

export const mevedel = defineHost({
  id: 'mevedel',
  label: LABEL,
  estimated: true,
  isSetUp: (env) => existsWithoutSignature(stateFileOf(env)),
  ...discovery,
  // Across roots nothing is shadowed: each copy gets a prefix instead.
  duplicates: firstWins({
    by: ({ scope, source, id }) => `${scope}:${source}:${id}`,
    warn: (_skill, { ref }) => ({ field: 'id', message: `${ref} has the same name and comes first in this root.` }),
  }),
  settings,
  switches,
  catalog: select,
  defaultWindow: DEFAULT_WINDOW,
  wording: {
    budgetRule: '2% of the window at 4 characters a token, unclamped. Descriptions shrink before entries go',
    whenOmitted: 'That is for its name alone. It still loads by name, and ListSkills finds it.',
  },
});
