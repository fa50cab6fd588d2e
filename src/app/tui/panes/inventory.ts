import { BLANK } from '../../../components/prose.ts';
import { explain } from '../../../runtime/catalog/explain.ts';
import type { Row } from '../../../runtime/catalog/rows.ts';
import { rememberLast } from '../../../runtime/collections.ts';
import { readForDisplay } from '../../../runtime/skills/content.ts';
import { formatNumber } from '../../../runtime/wording.ts';
import { describeRow, section, whereItLooked } from '../../present/skill.ts';
import { inventoryColumns } from './inventory-columns.ts';
import { matchingRows, type Pane, ROW_FILTER_HINT, rowFilterProblem } from './pane.ts';

const shownRows = rememberLast((rows: readonly Row[], filter: string, kept: ReadonlySet<string> | undefined) => {
  const matching = matchingRows(rows, filter, (row) => row);
  if (!kept) return matching;
  const matches = new Set(matching);
  return rows.filter((row) => matches.has(row) || kept.has(row.key));
});

export const inventoryPane: Pane<Row> = {
  title: 'Inventory',
  badge: ({ view, rows }) => view && { text: formatNumber(rows.length), tone: 'dim' },
  items: ({ rows, lists, kept }) => shownRows(rows, lists.inventory.filter, kept),
  rowOf: (row) => row,
  filterProblem: rowFilterProblem,
  typingHint: ROW_FILTER_HINT,

  columns: inventoryColumns,

  detail({ view, hurried }, row) {
    if (!view) return [];
    const body = row.skill ? readForDisplay(row.skill) : '';
    return [
      ...describeRow(view, row, explain(view, row, hurried)),
      ...section(row.skill?.valid ? 'Body' : 'File', body ? [{ text: body }] : []),
    ];
  },

  empty: ({ view }) =>
    view
      ? [...whereItLooked(view), BLANK, { text: 'A new skill appears here as soon as it is saved.', tone: 'dim' }]
      : [],
};
