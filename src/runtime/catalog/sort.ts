import { type SortColumn, STATUS_WORDS } from '../model/row.ts';
import { foldText } from '../model/wording.ts';
import type { Row } from './rows.ts';

const STATUSES = Object.keys(STATUS_WORDS);

const highestFirst = (value: number | undefined) => (value === undefined ? undefined : -value);

const KEYS: Record<SortColumn, (row: Row) => string | number | undefined> = {
  status: ({ status }) => STATUSES.indexOf(status),
  name: ({ name, id }) => foldText(name || id).normalize('NFD'),
  scope: ({ scope }) => scope,
  source: ({ source }) => source,
  cost: ({ decision }) => highestFirst(decision?.cost ?? decision?.needs),
  uses: ({ use }) => highestFirst(use?.count),
  'last-use': ({ use }) => highestFirst(use?.last),
};

/** Words go from A to Z, and the highest or latest comes first. Either way, ties keep their order and blanks go last. */
export function sortRows<Sorted extends Row>(rows: readonly Sorted[], column: SortColumn, reverse = false): Sorted[] {
  const after = reverse ? -1 : 1;
  return rows
    .map((row) => ({ row, key: KEYS[column](row) }))
    .sort(({ key: a }, { key: b }) => {
      if (a === b) return 0;
      if (a === undefined || b === undefined) return a === undefined ? 1 : -1;
      return a > b ? after : -after;
    })
    .map(({ row }) => row);
}
