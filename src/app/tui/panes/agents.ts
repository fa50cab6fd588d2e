import { span } from '../../../components/line.ts';
import { BLANK, type Paragraph } from '../../../components/prose.ts';
import type { Column } from '../../../components/table.ts';
import { hasUsage, parseGridFilter } from '../../../runtime/agents/filter.ts';
import type { Cell, Grid, GridRow } from '../../../runtime/agents/grid.ts';
import { oncePer, rememberLast } from '../../../runtime/collections.ts';
import { needsUsage } from '../../../runtime/model/filter.ts';
import { VERDICT_WORDS } from '../../../runtime/model/row.ts';
import { briefCost, fileLabel, fileTitle, gridSummary, reasonsOf, verdictSpan } from '../../present/agents.ts';
import { gridFor, otherAgents } from '../grid.ts';
import type { AppState } from '../state.ts';
import type { Pane } from './pane.ts';

const NO_ROWS: readonly GridRow[] = [];

const shownRows = rememberLast((grid: Grid | undefined, filter: string, kept: AppState['kept']) => {
  const test = grid && parseGridFilter(filter, hasUsage(grid));
  return grid && test?.ok ? grid.rows.filter((row) => kept?.has(row.key) || test.value(row)) : NO_ROWS;
});

/** Until every agent's records are read, a skill that only the last of them uses would pass for unused. */
const awaitsUsage = (state: AppState) =>
  needsUsage(state.lists.agents.filter) &&
  (state.usageRead < 1 || otherAgents(state).some(({ id }) => !(id in state.othersUsage)));

const LEAST_CELL_WIDTH = 8;
const LEAST_NAME_WIDTH = 14;
const WIDEST_NAME = 44;

const cellWidths = oncePer(({ views, rows }: Grid) =>
  views.map((_, column) =>
    rows.reduce(
      (widest, { cells }) => Math.max(widest, VERDICT_WORDS[(cells[column] as Cell).verdict].length),
      LEAST_CELL_WIDTH,
    ),
  ),
);

const roomFor = (columns: readonly Column<GridRow>[]) => columns.reduce((sum, { width = 0 }) => sum + width + 1, 0);

/** On a narrow screen, those furthest from the cursor give way. */
function fitting(columns: readonly Column<GridRow>[], current: number, room: number): Column<GridRow>[] {
  let [start, end] = [0, columns.length];
  while (end - start > 1 && roomFor(columns.slice(start, end)) > room) {
    if (current - start > end - 1 - current) start++;
    else end--;
  }
  return columns.slice(start, end);
}

function explained(row: GridRow, cell: Cell, isCurrent: boolean, labelWidth: number): Paragraph {
  const { cause, remedy } = reasonsOf(row, cell);
  const toShare = cell.verdict === 'not_seen' ? 'Press s to share it.' : undefined;
  return {
    lead: span(`${isCurrent ? '→' : ' '} ${cell.view.host.label.padEnd(labelWidth)}  `, isCurrent ? 'title' : 'dim'),
    text: isCurrent ? [cause, remedy, toShare].filter(Boolean).join(' ') : cause,
  };
}

export const agentsPane: Pane<GridRow> = {
  title: 'Agents',
  sideBySideFrom: 160,
  headingRows: 2,
  hasCells: true,
  isLoading: (state) => gridFor(state) === undefined,
  items: (state) => (awaitsUsage(state) ? NO_ROWS : shownRows(gridFor(state), state.lists.agents.filter, state.kept)),
  canMark: ({ first }) => first.skill.valid,
  typingHint: 'words  is:disputed  is:split  codex:disabled  !gemini:whole',
  filterProblem(filter, state) {
    if (awaitsUsage(state)) return "Reading the agents' records of use";
    const grid = gridFor(state);
    const test = parseGridFilter(filter, grid !== undefined && hasUsage(grid));
    return test.ok ? undefined : test.message;
  },
  summary(state) {
    const grid = gridFor(state);
    return grid ? [span(gridSummary(grid))] : [];
  },

  columns(state, width) {
    const grid = gridFor(state);
    if (!grid) return [];
    const isCurrent = ({ key }: GridRow) => key === state.lists.agents.key;
    const all = grid.views.map(
      ({ host, report }, column): Column<GridRow> => ({
        title: host.id,
        subtitle: briefCost(report),
        tone: column === state.column ? 'title' : 'dim',
        width: cellWidths(grid)[column],
        cell(row, room) {
          const verdict = verdictSpan((row.cells[column] as Cell).verdict);
          return isCurrent(row) && column === state.column ? [span(verdict.text.padEnd(room), 'selected')] : [verdict];
        },
      }),
    );
    const shown = fitting(all, state.column, width - LEAST_NAME_WIDTH);
    const names: Column<GridRow> = {
      title: 'SKILL',
      subtitle: 'catalog cost',
      width: Math.min(Math.max(width - roomFor(shown), 1), WIDEST_NAME),
      cell: (row, room) => fileLabel(grid, row, isCurrent(row) ? 'title' : 'plain', room),
    };
    return [names, ...shown];
  },

  detail({ column }, row) {
    const labelWidth = Math.max(...row.cells.map(({ view }) => view.host.label.length));
    const current = row.cells[column];
    // The cell under the cursor comes first, since a small screen has no room for all.
    const cells = row.cells.toSorted((a, b) => Number(b === current) - Number(a === current));
    return [
      fileTitle(row),
      ...cells.map((cell) => explained(row, cell, cell === current, labelWidth)),
      BLANK,
      { text: row.first.description, tone: 'dim' },
    ];
  },

  empty: () => [
    { text: 'No agent finds a skill file.', tone: 'strong' },
    BLANK,
    { text: 'Press 1 to see where this agent looks, or H to pick another.' },
  ],
};
