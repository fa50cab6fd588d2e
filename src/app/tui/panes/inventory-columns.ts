import { span } from '../../../components/line.ts';
import type { Column } from '../../../components/table.ts';
import { keepEnd, visible } from '../../../components/text.ts';
import type { Row } from '../../../runtime/catalog/rows.ts';
import { clamp } from '../../../runtime/collections.ts';
import type { SortColumn } from '../../../runtime/model/row.ts';
import { costColumn, flagsColumn, statusColumn } from '../../present/status.ts';
import { lastUseColumn, usesColumn } from '../../present/usage.ts';
import type { AppState } from '../state.ts';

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

const BY_SORT: Record<SortColumn, Column<Row>> = {
  status: statusColumn,
  name: nameColumn,
  scope: scopeColumn,
  source: sourceColumn,
  cost: costColumn,
  uses: usesColumn,
  'last-use': lastUseColumn,
};

const IN_ORDER = [flagsColumn, ...Object.values(BY_SORT)];
const LEAST_NAME_WIDTH = 16;
const LEAST_NOTE_WIDTH = 12;

export function inventoryColumns({ usage, sorting }: AppState, width: number): Column<Row>[] {
  const { sort, reverse } = sorting;
  const marked = (column: Column<Row>): Column<Row> =>
    column === BY_SORT[sort] && (sort !== 'status' || reverse) ? { ...column, tone: 'title' } : column;
  // In the order in which they get room. The one that sorts comes first.
  const wanted = [
    BY_SORT[sort],
    scopeColumn,
    ...(usage ? [usesColumn] : []),
    costColumn,
    sourceColumn,
    ...(usage ? [lastUseColumn] : []),
  ];
  const shown = new Set([flagsColumn, statusColumn, nameColumn]);
  const roomLeft = () => [...shown].reduce((room, column) => room - (column.width ?? LEAST_NAME_WIDTH) - 1, width + 1);
  for (const column of wanted) {
    const freed =
      column === sourceColumn && sort !== 'scope' && shown.has(scopeColumn) ? (scopeColumn.width ?? 0) + 1 : 0;
    if (shown.has(column) || (column.width ?? 0) + 1 > roomLeft() + freed) continue;
    if (freed > 0) shown.delete(scopeColumn);
    if (column !== scopeColumn || !shown.has(sourceColumn)) shown.add(column);
  }
  const columns = IN_ORDER.filter((column) => shown.has(column)).map(marked);
  const nameWidth = clamp(Math.floor(width / 4), 26, 40);
  if (roomLeft() + LEAST_NAME_WIDTH - nameWidth < LEAST_NOTE_WIDTH) return columns;
  return [...columns.map((column) => (column.width ? column : { ...column, width: nameWidth })), noteColumn];
}
