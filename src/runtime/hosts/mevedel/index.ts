// The description of niwa, an agent for Emacs. It follows commit 1f972fcd of FrauH0lle/niwa.el.

import { defineHost } from '../define-host.ts';
import { firstWins } from '../strategies.ts';
import { catalog, DEFAULT_WINDOW, purposeIn } from './catalog.ts';
import { discovery } from './discovery.ts';
import { FORMER_FOLDER, LABEL, OWN_FOLDER, outline } from './outline.ts';
import { settings, switches } from './settings.ts';

export const mevedel = defineHost({
  ...outline,
  ...discovery,
  ownSource: LABEL,
  signs: [OWN_FOLDER, FORMER_FOLDER],
  estimated: true,
  // Across roots nothing is shadowed: each copy gets a prefix instead.
  duplicates: firstWins({
    by: ({ scope, source, id }) => `${scope}:${source}:${id}`,
    warn: (_skill, { ref }) => ({ field: 'id', message: `${ref} has the same name and comes first in this root.` }),
  }),
  settings,
  switches,
  catalog,
  descriptionIn: purposeIn,
  sendsSummaries: true,
  defaultWindow: DEFAULT_WINDOW,
  wording: {
    budgetRule: '2% of the window at 4 characters a token, unclamped. Descriptions shrink before entries go',
    whoGetsRoom: 'Names get room first, each if it still fits. If all do, descriptions follow in order until it ends.',
    whenOmitted: 'That is for its name alone. It still loads by name, and ListSkills finds it.',
  },
  loading: async () => ({ folderVariables: ['CLAUDE_SKILL_DIR', 'NIWA_SKILL_DIR'] }),
  powers: async () => (await import('./powers.ts')).powers,
});
