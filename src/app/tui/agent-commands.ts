import { VERDICT_WORDS } from '../../runtime/model/row.ts';
import { blockingFault } from '../../runtime/model/skill.ts';
import {
  currentCell,
  moveColumn,
  narrowToDisputed,
  nextNarrowing,
  shareCell,
  skillsInCells,
  switchCell,
  switchEverywhere,
} from './actions/agents.ts';
import { toggleAction } from './actions/change.ts';
import { withoutItem } from './availability.ts';
import { type Command, pure } from './command.ts';
import type { AppState } from './state.ts';

function withoutSwitch(state: AppState): string | undefined {
  const cell = currentCell(state);
  if (!cell) return withoutItem(state);
  const { label } = cell.view.host;
  if (skillsInCells(state, 'here').length > 0) return blockingFault(cell.view.inventory)?.remedy;
  return cell.verdict === 'not_seen'
    ? `${label} does not see it, so it has no switch. s shares it.`
    : `It is ${VERDICT_WORDS[cell.verdict]} for ${label}, so no switch affects it.`;
}

export const IN_AGENTS: Command[] = [
  {
    keys: ['space'],
    label: "Enable or disable for the cursor's agent",
    scopes: ['agents'],
    hint: (state) => toggleAction(skillsInCells(state, 'here')),
    unavailable: withoutSwitch,
    writes: true,
    run: switchCell,
  },
  {
    keys: ['s'],
    label: 'Share it with an agent that does not see it',
    scopes: ['agents'],
    hint: () => 'share',
    unavailable(state) {
      const cell = currentCell(state);
      return (
        withoutItem(state) ?? (cell?.verdict === 'not_seen' ? undefined : `${cell?.view.host.label} sees it already.`)
      );
    },
    run: shareCell,
  },
  {
    keys: ['A'],
    label: 'Enable or disable for all agents, as one change',
    scopes: ['agents'],
    hint: (state) => `${toggleAction(skillsInCells(state, 'everywhere'))} for all`,
    unavailable: (state) =>
      withoutItem(state) ??
      (skillsInCells(state, 'everywhere').length > 0 ? undefined : 'No agent can load it, so no switch affects it.'),
    writes: true,
    run: switchEverywhere,
  },
  {
    keys: ['d'],
    label: 'Keep the disputed skills, then the split ones, then all',
    scopes: ['agents'],
    hint: (state) => nextNarrowing(state)?.replace('is:', '') ?? 'show all',
    run: pure(narrowToDisputed),
  },
  { keys: ['l', 'right'], label: 'Next agent', scopes: ['agents'], hint: () => 'next', run: pure(moveColumn(1)) },
  { keys: ['h', 'left'], label: 'Previous agent', scopes: ['agents'], run: pure(moveColumn(-1)) },
];
