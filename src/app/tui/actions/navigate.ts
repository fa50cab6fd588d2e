import { type Row, rowsOf } from '../../../runtime/catalog/rows.ts';
import { sortRows } from '../../../runtime/catalog/sort.ts';
import { rememberLast } from '../../../runtime/collections.ts';
import type { Sorting } from '../../../runtime/model/row.ts';
import { FIRST_ROW, moved } from '../cursor.ts';
import { detailFrom } from '../detail.ts';
import { layoutOf } from '../layout.ts';
import { markedRefs } from '../marks.ts';
import { openPane } from '../panes/index.ts';
import { reviewPane } from '../panes/review.ts';
import { type AppState, EMPTY_LIST, NO_MARKS, type OverlayId, openList, type PaneId, withList } from '../state.ts';

const MOST_ROWS_UNHURRIED = 1500;

export const isLarge = ({ rows }: AppState) => rows.length > MOST_ROWS_UNHURRIED;

export const rested = (state: AppState): AppState => ({ ...state, hurried: false, repeating: false, racing: false });

export const scrollDetail =
  (by: number) =>
  (state: AppState): AppState => {
    const { detail } = layoutOf(state);
    return detail ? { ...state, detailTop: detailFrom(state, detail, state.detailTop + by).top } : state;
  };

/** While the detail fills the screen, the keys that move scroll it instead. */
export const move =
  (by: number) =>
  (state: AppState): AppState =>
    layoutOf(state).list
      ? withList(
          { ...state, racing: state.repeating, hurried: state.repeating || isLarge(state) },
          moved(openList(state), openPane(state).items(state), by),
        )
      : scrollDetail(by)(state);

export const movePages =
  (pages: number) =>
  (state: AppState): AppState => {
    const by = Math.sign(pages) * Math.max(Math.floor(Math.abs(pages) * layoutOf(state).listRows), 1);
    return withList(move(by)(state), { top: openList(state).top + (layoutOf(state).list ? by : 0) });
  };

const sorted = rememberLast((rows: readonly Row[], { sort, reverse }: Sorting) =>
  sort === 'status' && !reverse ? rows : sortRows(rows, sort, reverse),
);

export const withRowsSorted = (state: AppState): AppState =>
  state.view ? { ...state, rows: sorted(rowsOf(state.view), state.sorting), kept: undefined } : state;

/** Puts the Review's cursor on the first undecided copy at or after `from`, going round. */
export function toUndecided(state: AppState, from = 0): AppState {
  const items = reviewPane.items(state);
  const next = [...items.slice(from), ...items.slice(0, from)].find(({ copy }) => copy?.decided === false);
  return next ? withList(state, { key: next.key, index: items.indexOf(next) }, 'review') : state;
}

export const showPane =
  (pane: PaneId) =>
  (state: AppState): AppState => {
    const shown = withRowsSorted({ ...state, ...NO_MARKS, pane, overlay: undefined, zoomed: false, detailTop: 0 });
    if (pane === 'review') return toUndecided(shown);
    if (pane === 'receipts') return withList(shown, FIRST_ROW);
    return shown;
  };

/** An open range ends here, since the overlay has a cursor of its own. */
export const openOverlay = (state: AppState, overlay: OverlayId): AppState =>
  withList({ ...state, marks: markedRefs(state), rangeStart: undefined, overlay }, EMPTY_LIST);

export const closeOverlay = (state: AppState): AppState => ({ ...state, overlay: undefined, typing: undefined });

export const startTyping = (state: AppState): AppState => ({
  ...state,
  marks: markedRefs(state),
  rangeStart: undefined,
  zoomed: false,
  typing: { edition: (state.typing?.edition ?? 0) + 1 },
});

/** A new filter starts at its first match. */
export const setFilter = (filter: string) => (state: AppState) =>
  withList(withRowsSorted(state), { ...FIRST_ROW, filter });

/** The cursor stays on the row that the filter helped to find. */
export const clearFilter = (state: AppState): AppState => withList({ ...state, typing: undefined }, { filter: '' });

/** Takes back one layer of whatever is open, if anything is. */
export function back(state: AppState): AppState | undefined {
  const { filter } = openList(state);
  if (state.overlay) return filter && !openPane(state).field ? clearFilter(state) : closeOverlay(state);
  if (state.zoomed) return { ...state, zoomed: false };
  if (state.marks.size > 0 || state.rangeStart !== undefined) return { ...state, ...NO_MARKS };
  return filter ? clearFilter(state) : undefined;
}
