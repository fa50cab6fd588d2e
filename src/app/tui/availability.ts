import { blockingFault } from '../../runtime/model/skill.ts';
import { markable, markedRefs } from './marks.ts';
import { currentItem, currentRow, isLoading, openPane } from './panes/index.ts';
import type { AppState } from './state.ts';

// Each gives the reason why a key does not apply now, or nothing if it does.

export const whileScanning = (state: AppState) => (isLoading(state) ? 'The first scan is still running.' : undefined);

export const withoutItem = (state: AppState) =>
  whileScanning(state) ?? (currentItem(state) ? undefined : 'There is no row here.');

export const withoutRow = (state: AppState) =>
  withoutItem(state) ?? (currentRow(state) ? undefined : 'This row is not a skill.');

function withoutValidSkill(state: AppState): string | undefined {
  const row = currentRow(state);
  if (!row) return withoutRow(state);
  if (!row.skill) return `No switch affects ${row.name}. ${row.remedy}`;
  return row.skill.valid ? undefined : `${row.name} is invalid, so no switch affects it. Mend its file first.`;
}

export function withoutTargets(state: AppState): string | undefined {
  const fault = state.view && blockingFault(state.view.inventory);
  if (fault) return fault.remedy;
  return markedRefs(state).size > 0 ? undefined : withoutValidSkill(state);
}

export const withoutPins = (state: AppState) =>
  state.host.abilities.pins ? withoutTargets(state) : `${state.host.label} has no pins.`;

export const withoutModes = (state: AppState) =>
  state.host.abilities.modes ? withoutTargets(state) : `${state.host.label} has only on and off.`;

export const withoutMarkableRow = (state: AppState) =>
  markable(state, [currentItem(state) ?? []].flat()).length > 0 ? undefined : withoutValidSkill(state);

export const withoutMarkable = (state: AppState) =>
  whileScanning(state) ??
  (markable(state, openPane(state).items(state)).length > 0 ? undefined : 'No valid skill is shown.');
