import { span } from '../../../components/line.ts';
import { wrapped } from '../../../components/prose.ts';
import { type Column, wholeTable } from '../../../components/table.ts';
import { hasUsage, parseGridFilter } from '../../../runtime/agents/filter.ts';
import { type Cell, type Grid, type GridRow, isDisputed } from '../../../runtime/agents/grid.ts';
import type { Verdict } from '../../../runtime/model/row.ts';
import { ok } from '../../../runtime/result.ts';
import { briefCost, fileLabel, gridSummary, reasonsOf, verdictSpan } from '../../present/agents.ts';
import { settingsWarning } from '../answers.ts';
import type { Run } from '../command.ts';
import { loadGridFor } from '../grid.ts';

const columnsFor = (grid: Grid): Column<GridRow>[] => [
  { title: 'SKILL', subtitle: 'catalog cost', cell: (row) => fileLabel(grid, row) },
  ...grid.views.map(
    ({ host, report }, column): Column<GridRow> => ({
      title: host.id,
      subtitle: briefCost(report),
      cell: ({ cells }) => [verdictSpan((cells[column] as Cell).verdict)],
    }),
  ),
];

const SELF_EXPLAINING = new Set<Verdict>(['whole', 'shortened', 'name_only', 'budget', 'disabled', 'not_seen']);

function cellJson(row: GridRow, cell: Cell) {
  const [copy] = cell.rows;
  const { verdict } = cell;
  const isPlain = !(copy?.decision.cause ?? cell.stray) && SELF_EXPLAINING.has(verdict);
  return {
    verdict,
    ref: copy?.key,
    cost: copy?.decision.cost,
    cause: isPlain ? undefined : reasonsOf(row, cell).cause,
  };
}

export const run: Run = async (request) => {
  const grid = await loadGridFor(request, request.args.join(' '));
  const filter = parseGridFilter(request.args.join(' '), hasUsage(grid));
  if (!filter.ok) return filter;
  const rows = grid.rows.filter(filter.value);
  return ok({
    json: () => ({
      agents: grid.views.map(({ host, report: { unit, budget, used, advertisedCount, omittedCount }, inventory }) => ({
        host: host.id,
        ...{ unit, budget, used, advertisedCount, omittedCount },
        state: inventory.state,
      })),
      skills: rows.map((row) => ({
        id: row.first.id,
        path: row.key,
        disputed: isDisputed(row),
        cells: Object.fromEntries(row.cells.map((cell) => [cell.view.host.id, cellJson(row, cell)])),
      })),
    }),
    lines: (width) => [
      ...(rows.length > 0 ? [...wholeTable(columnsFor(grid), rows), []] : []),
      ...(rows.length === 0 && grid.rows.length > 0 ? [[span('Nothing matches the filter.')], []] : []),
      ...wrapped([{ text: `${gridSummary(grid)}.` }], width),
      ...grid.views.flatMap((view) => settingsWarning(view, width)),
    ],
  });
};
