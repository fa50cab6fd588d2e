import { span } from '../../../components/line.ts';
import { BLANK } from '../../../components/prose.ts';
import type { Column } from '../../../components/table.ts';
import { keepEnd, visible } from '../../../components/text.ts';
import { explain } from '../../../runtime/catalog/explain.ts';
import type { Row } from '../../../runtime/catalog/rows.ts';
import { rememberLast } from '../../../runtime/collections.ts';
import { readForDisplay } from '../../../runtime/skills/body.ts';
import { formatNumber } from '../../../runtime/wording.ts';
import { describeRow, section, whereItLooked } from '../../present/skill.ts';
import { costColumn, flagsColumn, statusColumn } from '../../present/status.ts';
import { matchingRows, type Pane, ROW_FILTER_HINT, rowFilterProblem } from './pane.ts';

const nameColumn: Column<Row> = {
  title: 'NAME',
  cell: ({ name, status, skill, path }, width) => {
    const isRoot = !skill && status !== 'unseen';
    return [
      span(
        isRoot ? keepEnd(visible(name || path), width) : name,
        status === 'disabled' || status === 'shadowed' ? 'dim' : 'plain',
      ),
    ];
  },
};
const scopeColumn: Column<Row> = { title: 'SCOPE', width: 9, cell: ({ scope }) => [span(scope, 'dim')] };
const sourceColumn: Column<Row> = {
  title: 'SOURCE',
  width: 16,
  cell: ({ scope, source }) => [span(`${scope}:${source}`, 'dim')],
};
const noteColumn: Column<Row> = {
  title: 'NOTE',
  cell: ({ skill, description }) => [
    skill?.needsReview ? span('Needs review', 'special') : span(description.slice(0, 200).replace(/\s+/g, ' '), 'dim'),
  ],
};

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

  columns(_state, width) {
    const start = [flagsColumn, statusColumn];
    if (width < 42) return [...start, nameColumn];
    if (width < 55) return [...start, nameColumn, scopeColumn];
    if (width < 66) return [...start, nameColumn, scopeColumn, costColumn];
    if (width < 82) return [...start, nameColumn, sourceColumn, costColumn];
    return [
      ...start,
      { ...nameColumn, width: Math.min(width - 53, Math.max(Math.floor(width / 4), 26), 40) },
      sourceColumn,
      costColumn,
      noteColumn,
    ];
  },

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
