import type { Item } from './cursor.ts';
import { currentItem, currentRow, openPane } from './panes/index.ts';
import { type AppState, openList } from './state.ts';

/** Only a valid skill has switches, so only one can be marked. */
export function markable(state: AppState, items: readonly Item[]): string[] {
  const { canMark, rowOf } = openPane(state);
  return items.filter((item) => canMark?.(item) ?? rowOf?.(item)?.skill?.valid).map(({ key }) => key);
}

/** The refs that are marked, those in the open range included. */
export function markedRefs(state: AppState): ReadonlySet<string> {
  if (state.rangeStart === undefined || state.overlay) return state.marks;
  const items = openPane(state).items(state);
  const { index } = openList(state);
  const found = items.findIndex(({ key }) => key === state.rangeStart);
  const start = found < 0 ? index : found;
  return new Set([...state.marks, ...markable(state, items.slice(Math.min(start, index), Math.max(start, index) + 1))]);
}

/** Whether a key acts on the row under the cursor and no other. A marked row may be scrolled away or filtered out. */
export function actsOnCursorRow(state: AppState): boolean {
  const marked = markedRefs(state);
  const current = currentItem(state);
  return marked.size === 0 || (marked.size === 1 && current !== undefined && marked.has(current.key));
}

/** The skills that a key acts on: the marked ones if any, else the one under the cursor. */
export function targetSkills(state: AppState) {
  const marked = markedRefs(state);
  if (marked.size > 0) return state.view?.inventory.skills.filter(({ ref }) => marked.has(ref)) ?? [];
  const skill = currentRow(state)?.skill;
  return skill ? [skill] : [];
}
