import { SORT_COLUMNS, USAGE_COLUMNS } from '../../../runtime/model/row.ts';
import { FIRST_ROW } from '../cursor.ts';
import { type AppState, withList, withNotice } from '../state.ts';
import { withRowsSorted } from './navigate.ts';

function sortedBy(state: AppState, sorting: AppState['sorting']): AppState {
  const notice = `Sorted by ${sorting.sort.replace('-', ' ')}${sorting.reverse ? ', in reverse' : ''}.`;
  return withNotice(withList(withRowsSorted({ ...state, sorting }), FIRST_ROW), notice);
}

export function sortByNext(state: AppState): AppState {
  const columns = SORT_COLUMNS.filter((column) => state.usage || !USAGE_COLUMNS.has(column));
  const sort = columns[(columns.indexOf(state.sorting.sort) + 1) % columns.length] ?? 'status';
  return sortedBy(state, { sort, reverse: false });
}

export const reverseOrder = (state: AppState) => sortedBy(state, { ...state.sorting, reverse: !state.sorting.reverse });
