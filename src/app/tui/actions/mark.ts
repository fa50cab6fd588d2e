import { markable, markedRefs } from '../marks.ts';
import { openPane } from '../panes/index.ts';
import { type AppState, openList } from '../state.ts';

/** Marks them all, or if they all are marked, unmarks them. */
function toggled(state: AppState, refs: readonly string[]): AppState {
  const marks = new Set(markedRefs(state));
  const allMarked = refs.every((ref) => marks.has(ref));
  for (const ref of refs) allMarked ? marks.delete(ref) : marks.add(ref);
  return { ...state, marks, rangeStart: undefined };
}

export const markRow = (state: AppState) => toggled(state, [openList(state).key ?? '']);

export const markShown = (state: AppState) => toggled(state, markable(state, openPane(state).items(state)));

export const markRange = (state: AppState): AppState =>
  state.rangeStart === undefined
    ? { ...state, rangeStart: openList(state).key }
    : { ...state, marks: markedRefs(state), rangeStart: undefined };
