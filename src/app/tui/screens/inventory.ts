// Pane 1: every copy in every root, with its verdict.

import { span } from '../../../components/line.ts';
import type { Paragraph } from '../../../components/prose.ts';
import { BLANK } from '../../../components/prose.ts';
import type { Column } from '../../../components/table.ts';
import { keepEnd, visible } from '../../../components/text.ts';
import { clamp } from '../../../runtime/model/collections.ts';
import type { CostScale } from '../../../runtime/model/report.ts';
import type { SortColumn, Sorting } from '../../../runtime/model/row.ts';
import { SORT_COLUMNS, USAGE_COLUMNS } from '../../../runtime/model/row.ts';
import { formatNumber } from '../../../runtime/model/wording.ts';
import type { Range, Row } from '../../../runtime/session/data.ts';
import { describeRow, section, whereItLooked } from '../../present/skill.ts';
import { costColumn, flagsColumn, lastUseColumn, usesColumn, verdictColumn } from '../../present/status.ts';
import { ZOOM } from '../actions/common.ts';
import { USE_COPY } from '../actions/switches.ts';
import { headline } from '../headline.ts';
import type { Command } from '../screen.ts';
import { READ } from './reader.ts';
import { SKILL_KEYS, SkillPane } from './skill-pane.ts';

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

const bySort = (scale: CostScale): Record<SortColumn, Column<Row>> => ({
  status: verdictColumn,
  name: nameColumn,
  scope: scopeColumn,
  source: sourceColumn,
  cost: costColumn(scale),
  uses: usesColumn,
  'last-use': lastUseColumn,
});

const LEAST_NAME_WIDTH = 16;
const LEAST_NOTE_WIDTH = 12;

function columnsFor({ sort, reverse }: Sorting, hasUsage: boolean, scale: CostScale, width: number): Column<Row>[] {
  const sorters = bySort(scale);
  const marked = (column: Column<Row>): Column<Row> =>
    column === sorters[sort] && (sort !== 'status' || reverse) ? { ...column, tone: 'title' } : column;
  // In the order in which they get room. The one that sorts comes first.
  const wanted = [
    sorters[sort],
    scopeColumn,
    ...(hasUsage ? [usesColumn] : []),
    sorters.cost,
    sourceColumn,
    ...(hasUsage ? [lastUseColumn] : []),
  ];
  const shown = new Set([flagsColumn, verdictColumn, nameColumn]);
  const roomLeft = () => [...shown].reduce((room, column) => room - (column.width ?? LEAST_NAME_WIDTH) - 1, width + 1);
  for (const column of wanted) {
    const freed =
      column === sourceColumn && sort !== 'scope' && shown.has(scopeColumn) ? (scopeColumn.width ?? 0) + 1 : 0;
    if (shown.has(column) || (column.width ?? 0) + 1 > roomLeft() + freed) continue;
    if (freed > 0) shown.delete(scopeColumn);
    if (column !== scopeColumn || !shown.has(sourceColumn)) shown.add(column);
  }
  const columns = [flagsColumn, ...Object.values(sorters)].filter((column) => shown.has(column)).map(marked);
  const nameWidth = clamp(Math.floor(width / 4), 26, 40);
  if (roomLeft() + LEAST_NAME_WIDTH - nameWidth < LEAST_NOTE_WIDTH) return columns;
  return [...columns.map((column) => (column.width ? column : { ...column, width: nameWidth })), noteColumn];
}

export const SORT_KEYS: Command<InventoryPane>[] = [
  {
    keys: ['s'],
    label: 'Sort by the next column',
    run(pane) {
      const columns = SORT_COLUMNS.filter((column) => pane.hasUsage || !USAGE_COLUMNS.has(column));
      pane.sortBy({
        sort: columns[(columns.indexOf(pane.sorting.sort) + 1) % columns.length] ?? 'status',
        reverse: false,
      });
    },
  },
  {
    keys: ['S'],
    label: 'Reverse the order',
    run: (pane) => pane.sortBy({ ...pane.sorting, reverse: !pane.sorting.reverse }),
  },
];

export class InventoryPane extends SkillPane<Row, undefined> {
  readonly title = 'Inventory';
  readonly keys: readonly Command[] = [...SKILL_KEYS, ...SORT_KEYS, USE_COPY, READ, ZOOM];
  override readonly keepsRowsInPlace = true;
  sorting: Sorting = { sort: 'status', reverse: false };

  get hasUsage(): boolean {
    return this.app.overview?.usage === 'known';
  }

  query() {
    return { list: 'inventory', filter: this.filter, sorting: this.sorting, visit: this.visit } as const;
  }

  protected loadPage(range: Range) {
    return this.app.overview && this.app.session.rows(this.query(), range);
  }

  sortBy(sorting: Sorting): void {
    this.sorting = sorting;
    this.reloadFromTop();
    this.app.tell(`Sorted by ${sorting.sort.replace('-', ' ')}${sorting.reverse ? ', in reverse' : ''}.`);
  }

  /** Opens the pane on this skill. */
  show(ref: string | undefined): void {
    this.app.showPane(this);
    this.filter = '';
    this.list.goTo(ref);
  }

  override rowOf(row: Row): Row {
    return row;
  }

  override badge() {
    const { overview } = this.app;
    return overview && ({ text: formatNumber(overview.rowCount), tone: 'dim' } as const);
  }

  override banner(width: number) {
    return headline(this.app, width);
  }

  columns(width: number): Column<Row>[] {
    return columnsFor(this.sorting, this.hasUsage, this.app.overview?.catalog ?? { unit: 'tokens' }, width);
  }

  override async loadDetail(row: Row): Promise<Paragraph[]> {
    const detail = await this.detailOf(row, true);
    if (!detail) return [];
    const body = section(row.skill?.valid ? 'Body' : 'File', detail.body ? [{ text: detail.body }] : []);
    return [...describeRow(this.app.library.start, detail, 'app'), ...body];
  }

  override empty(): Paragraph[] {
    const { env, overview } = this.app;
    const hint: Paragraph = { text: 'A new skill appears here as soon as it is saved.', tone: 'dim' };
    return overview ? [...whereItLooked(env, overview), BLANK, hint] : [];
  }
}
