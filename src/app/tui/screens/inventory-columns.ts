// The Inventory's columns for a given width, and how a group's row lies across them.

import { meter } from '../../../components/charts.ts';
import type { Line } from '../../../components/line.ts';
import { clip, fit, gap, joined, lineWidth, span, spread } from '../../../components/line.ts';
import type { Column } from '../../../components/table.ts';
import { keepEnd, visible } from '../../../components/text.ts';
import { clamp } from '../../../runtime/model/collections.ts';
import type { SortColumn, Sorting } from '../../../runtime/model/row.ts';
import { countInClass, VERDICT_WORDS } from '../../../runtime/model/row.ts';
import { formatNumber } from '../../../runtime/model/wording.ts';
import type { CatalogTotals, GroupItem, OutlineItem, OutlineRow } from '../../../runtime/session/data.ts';
import { shareOf } from '../../present/group.ts';
import {
  costColumn,
  flagsColumn,
  formatTokens,
  lastUseColumn,
  usesColumn,
  verdictColumn,
} from '../../present/status.ts';

const nameColumn: Column<OutlineRow> = {
  title: 'NAME',
  cell: ({ name, shortName = name, status, skill, path }, width) => {
    const isRoot = !skill && status !== 'unseen';
    return [
      span(
        isRoot ? keepEnd(visible(name || path), width) : shortName,
        status === 'disabled' || status === 'shadowed' ? 'dim' : 'plain',
      ),
    ];
  },
};
const scopeColumn: Column<OutlineRow> = { title: 'SCOPE', width: 9, cell: ({ scope }) => [span(scope, 'dim')] };
const sourceColumn: Column<OutlineRow> = {
  title: 'SOURCE',
  width: 16,
  cell: ({ scope, source }) => [span(`${scope}:${source}`, 'dim')],
};
const noteColumn: Column<OutlineRow> = {
  title: 'DESCRIPTION',
  cell: ({ skill, description }) => [
    skill?.needsReview ? span('Needs review', 'special') : span(description.slice(0, 200).replace(/\s+/g, ' '), 'dim'),
  ],
};

const FAULTS = [
  ['broken', 'bad'],
  ['dropped', 'warn'],
  ['cut', 'warn'],
] as const;

/** "120, 2 broken, 68 cut", or "44 cut" where that holds for all. None repeats what the group's name says. */
function countsOf({ tally, count, implies }: GroupItem): Line[] {
  // A skill that is mended keeps its place among the broken ones for a while.
  const mended = countInClass(tally, 'whole') + countInClass(tally, 'cut') + countInClass(tally, 'dropped');
  if (implies === 'broken' && mended > 0) {
    const left = countInClass(tally, 'broken');
    return [...(left > 0 ? [[span(formatNumber(left), 'dim')]] : []), [span(`${formatNumber(mended)} mended`, 'good')]];
  }
  const faults = [
    ...FAULTS.map(([word, tone]) => [countInClass(tally, word), word, tone] as const),
    [tally.disabled ?? 0, VERDICT_WORDS.disabled, 'dim'] as const,
  ].filter(([some, word]) => some > 0 && !(some === count && word === implies));
  const parts = faults.map(([some, word, tone]) => [span(`${formatNumber(some)} ${word}`, tone)]);
  return faults[0]?.[0] === count ? parts : [[span(formatNumber(count), 'dim')], ...parts];
}

const COST_WIDTH = 6;
const SHARE_WIDTH = 4;
const BAR_WIDTH = 10;
const LEAST_LABEL_WIDTH = 12;
const LEAST_WIDTH_FOR_BAR = 62;

const barOf = ({ cost }: GroupItem, catalog: CatalogTotals, width: number) =>
  meter(shareOf(cost, catalog), width, 'accent', false);

/** The name and counts on the left, and the share and cost on the right. A long name gives way to the worst count. */
function groupLine(group: GroupItem, catalog: CatalogTotals, width: number, hasBar: boolean): Line {
  const { label, part, count, cost, standsFor } = group;
  const marker = span(`${part ? '   ' : ''}${standsFor > 0 ? '▸' : '▾'} `, 'accent');
  if (part) return [marker, span(`${formatNumber(count)} ${part}`, 'dim')];

  const share = shareOf(cost, catalog);
  const percent = share < 0.005 ? '<1%' : `${Math.round(100 * share)}%`;
  const right =
    cost === 0
      ? [span(' -', 'dim')]
      : [
          ...(hasBar ? [gap(1), ...fit(barOf(group, catalog, BAR_WIDTH), BAR_WIDTH)] : []),
          ...fit([span(percent, 'accent')], SHARE_WIDTH + 1, 'right'),
          ...fit([span(formatTokens(cost, catalog), 'strong')], COST_WIDTH + 1, 'right'),
        ];
  const [, name = label, kind = ''] = /^(.+)( \(\w+\))$/.exec(label) ?? [];
  const title = span(name, 'strong');
  const counts = countsOf(group);
  const rest = () => [span(kind, 'dim'), gap(1), ...joined(counts, span(', ', 'dim'))];
  const roomForName = () => width - lineWidth([marker, ...rest(), ...right]);
  const leastWidth = () => (counts.length > 2 ? title.width : Math.min(title.width, LEAST_LABEL_WIDTH));
  while (counts.length > 0 && roomForName() < leastWidth()) counts.pop();
  return spread([marker, ...clip([title], Math.max(roomForName(), leastWidth())), ...rest()], right, width);
}

/** Only the column that sorts may leave the names less than this. */
const LEAST_NAME_WIDTH = 22;
const LEAST_NOTE_WIDTH = 16;

export interface ColumnOptions {
  sorting: Sorting;
  catalog: CatalogTotals;
  hasUsage: boolean;
  /** The groups tell where each skill lies. */
  showsPlaces: boolean;
}

export function inventoryColumns(options: ColumnOptions, width: number): Column<OutlineItem>[] {
  const { sorting, catalog, hasUsage, showsPlaces } = options;
  // In the order in which they stand.
  const bySort: Record<SortColumn, Column<OutlineRow>> = {
    status: verdictColumn,
    name: nameColumn,
    cost: costColumn(catalog),
    uses: usesColumn,
    'last-use': lastUseColumn,
    scope: scopeColumn,
    source: sourceColumn,
  };
  const sorter = bySort[sorting.sort];
  const shown = new Set([flagsColumn, verdictColumn, nameColumn, sorter]);
  const roomForName = () => [...shown].reduce((room, column) => room - (column.width ?? 0) - 1, width + 1);
  const addIfRoom = (column: Column<OutlineRow>, least = LEAST_NAME_WIDTH) =>
    roomForName() - (column.width ?? 0) - 1 >= least && shown.add(column);
  addIfRoom(bySort.cost, LEAST_NAME_WIDTH / 2);
  if (hasUsage) addIfRoom(usesColumn);
  if (!showsPlaces && !shown.has(sourceColumn) && !addIfRoom(sourceColumn)) addIfRoom(scopeColumn);
  if (hasUsage) addIfRoom(lastUseColumn);

  const nameWidth = clamp(Math.floor(width / 3), 30, 44);
  const hasNote = roomForName() - nameWidth > LEAST_NOTE_WIDTH;
  const columns = [flagsColumn, ...Object.values(bySort)].filter((column) => shown.has(column));
  if (hasNote) columns.push(noteColumn);
  const groupSpan = columns.indexOf(shown.has(bySort.cost) ? bySort.cost : nameColumn) + 1;

  function groupCell(column: Column<OutlineRow>, group: GroupItem, room: number): Line {
    if (column === flagsColumn)
      return groupLine(group, catalog, room, room >= LEAST_WIDTH_FOR_BAR + (hasNote ? BAR_WIDTH : 0));
    if (group.part) return [];
    const tellsUse = (column === usesColumn || column === lastUseColumn) && group.use;
    return tellsUse ? (column as typeof usesColumn).cell(group, room) : [];
  }
  return columns.map((column) => ({
    ...column,
    width: column === nameColumn && hasNote ? nameWidth : column.width,
    tone: column === sorter && (sorting.sort !== 'status' || sorting.reverse) ? 'title' : undefined,
    groupSpan: column === flagsColumn ? groupSpan : undefined,
    cell: (item, room) => (item.isGroup ? groupCell(column, item, room) : column.cell(item, room)),
  }));
}
