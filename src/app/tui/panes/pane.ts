import type { Line, Tone } from '../../../components/line.ts';
import type { Paragraph, Passage } from '../../../components/prose.ts';
import type { Column } from '../../../components/table.ts';
import { parseFilter } from '../../../runtime/catalog/filter.ts';
import type { Row } from '../../../runtime/catalog/rows.ts';
import { isSpare } from '../../../runtime/lifecycle/copies.ts';
import type { Item } from '../cursor.ts';
import type { AppState } from '../state.ts';

/** A list with a detail. It says what to show and knows nothing of keys, scrolling or drawing. */
export interface Pane<Shown extends Item = Item> {
  title: string;
  /** For long rows: the width of screen from which the detail goes beside them. */
  sideBySideFrom?: number;
  headingRows?: number;
  /** The cursor is on a cell, which its columns highlight. */
  hasCells?: boolean;
  /** It needs more than the open agent's first scan. */
  isLoading?(state: AppState): boolean;
  /** In place of the count of each status. */
  summary?(state: AppState): Line;
  /** For a list whose text is no filter. */
  field?: { label(state: AppState): string; longest?: number };
  /** What may be typed, shown while nothing is. */
  typingHint?: string;
  badge?(state: AppState): { text: string; tone: Tone } | undefined;
  banner?(state: AppState, width: number): Line[];
  /** After the filter. Called often, so the same state must give the same array. */
  items(state: AppState): readonly Shown[];
  /** The skill that keys act on when the cursor is on this item. */
  rowOf?(item: Shown): Row | undefined;
  /** By default, a valid skill can be marked. */
  canMark?(item: Shown): boolean;
  columns(state: AppState, width: number): Column<Shown>[];
  /** For an item that spans all columns. */
  wholeLine?(item: Shown): Line | undefined;
  detail?(state: AppState, item: Shown, width: number): readonly Passage[];
  /** Shown when there are no items and no filter. */
  empty(state: AppState): Paragraph[];
  /** Why the filter cannot be understood. */
  filterProblem?(filter: string, state: AppState): string | undefined;
}

/** A filter that is not understood matches nothing. */
export function matchingRows<Shown>(
  items: readonly Shown[],
  filter: string,
  rowOf: (item: Shown) => Row | undefined,
): readonly Shown[] {
  if (filter.trim() === '') return items;
  const test = parseFilter(
    filter,
    isSpare,
    items.some((item) => rowOf(item)?.use),
  );
  return items.filter((item) => {
    const row = rowOf(item);
    return test.ok && row !== undefined && test.value(row);
  });
}

export const ROW_FILTER_HINT = 'words  !word  status:budget  scope:user  is:pinned';

export function rowFilterProblem(filter: string, { usage }: AppState): string | undefined {
  const test = parseFilter(filter, isSpare, usage !== undefined);
  return test.ok ? undefined : test.message;
}
