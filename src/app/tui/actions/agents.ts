// The keys of the Agents pane.

import { VERDICT_WORDS } from '../../../runtime/model/row.ts';
import type { Command } from '../screen.ts';
import { withoutItem } from '../screen.ts';
import type { AgentsPane } from '../screens/agents.ts';
import { toggleAction, whyBlocked } from './switches.ts';

function withoutSwitch(pane: AgentsPane): string | undefined {
  const { cell, agent } = pane;
  if (!cell || !agent) return withoutItem(pane);
  if (pane.targetSwitches('here').length > 0) return whyBlocked(agent.settings);
  return cell.verdict === 'not_seen'
    ? `${agent.host.label} does not see it, so it has no switch. s shares it.`
    : `It is ${VERDICT_WORDS[cell.verdict]} for ${agent.host.label}, so no switch affects it.`;
}

export const AGENT_KEYS: Command<AgentsPane>[] = [
  {
    keys: ['space'],
    label: "Enable or disable for the cursor's agent",
    hint: (pane) => toggleAction(pane.targetSwitches('here')),
    unavailable: withoutSwitch,
    writes: true,
    run: (pane) => pane.toggle('here'),
  },
  {
    keys: ['s'],
    label: "Share it, or the marked skills, with the cursor's agent",
    hint: () => 'share',
    unavailable: (pane) =>
      withoutItem(pane) ??
      (pane.marks.isActive || !pane.cell?.ref ? undefined : `${pane.agent?.host.label} sees it already.`),
    run: (pane) => pane.share('here'),
  },
  {
    keys: ['S'],
    label: 'Share it, or the marked skills, with all agents',
    hint: ({ marks }) => (marks.isActive ? 'share with all' : undefined),
    unavailable: withoutItem,
    run: (pane) => pane.share('everywhere'),
  },
  {
    keys: ['A'],
    label: 'Enable or disable for all agents, as one change',
    hint: (pane) => `${toggleAction(pane.targetSwitches('everywhere'))} for all`,
    unavailable: (pane) =>
      withoutItem(pane) ??
      (pane.targetSwitches('everywhere').length > 0 ? undefined : 'No agent can load it, so no switch affects it.'),
    writes: true,
    run: (pane) => pane.toggle('everywhere'),
  },
  {
    keys: ['d'],
    label: 'Show only the disagreements, or all again',
    hint: (pane) =>
      pane.isNarrowed ? 'show all' : pane.page?.summary?.disagreementCount ? 'disagreements' : undefined,
    run: (pane) => pane.narrow(),
  },
  { keys: [']'], label: 'Next section', hint: () => 'next section', run: (pane) => pane.moveSection(1) },
  { keys: ['['], label: 'Previous section', run: (pane) => pane.moveSection(-1) },
  {
    keys: ['l', 'right'],
    label: 'Next agent',
    hint: () => 'next agent',
    needs: 'rows',
    run: (pane) => pane.moveColumn(1),
  },
  { keys: ['h', 'left'], label: 'Previous agent', needs: 'rows', run: (pane) => pane.moveColumn(-1) },
];
