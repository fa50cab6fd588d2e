// The list of what a budget is spent on, for its command and its pane: the columns, and the line where the room ends.

import { shortfallBar } from '../../components/charts.ts';
import type { Line } from '../../components/line.ts';
import { span } from '../../components/line.ts';
import type { Paragraph } from '../../components/prose.ts';
import type { Column } from '../../components/table.ts';
import { startOf, widthOf } from '../../components/text.ts';
import { formatNumber } from '../../runtime/model/wording.ts';
import type { BudgetSummary, CatalogTotals, Charge, HostInfo, LossLine, Share } from '../../runtime/session/data.ts';
import { formatTokens, verdictSpan } from './status.ts';

export const percent = (share: number) =>
  share > 0 && share < 0.001 ? 'under 0.1%' : `${formatNumber(Number((100 * share).toFixed(share < 0.1 ? 1 : 0)))}%`;

/** What it gets and, where the budget takes anything, what it would need. */
export function tokenColumns(catalog: CatalogTotals, hasLosses: boolean): Column<Share>[] {
  const column = (title: string, cell: Column<Share>['cell']): Column<Share> => ({
    title,
    width: 6,
    align: 'right',
    cell,
  });
  const gets = ({ cost }: Share) => [span(formatTokens(cost, catalog))];
  const needs = ({ cost, needs }: Share) => [span(formatTokens(needs, catalog), needs > cost ? 'warn' : 'dim')];
  return hasLosses ? [column('GETS', gets), column('NEEDS', needs)] : [column('TOKENS', gets)];
}

/** What it gets in the agent's own unit, unless that is tokens. */
export function exactColumns({ unit, used }: CatalogTotals): Column<Share>[] {
  const width = Math.max(formatNumber(used).length, unit.length) + 1;
  const cell = ({ cost }: Share) => [span(formatNumber(cost), 'dim')];
  return unit === 'tokens' ? [] : [{ title: unit.toUpperCase(), width, align: 'right', cell }];
}

/** A plugin's skills all start alike, so their prefix gives way before their own name does. */
function fitName(name: string, width: number): string {
  const own = name.slice(name.indexOf(':'));
  if (width <= 0 || widthOf(name) <= width || !name.includes(':')) return name;
  return `${startOf(name, Math.max(width - widthOf(own) - 1, 0))}…${own}`;
}

const entryColumn: Column<Charge> = {
  title: 'ENTRY',
  cell({ name, row, isTotal }, width) {
    const pin = span(row?.skill?.pinned ? '★ ' : '', 'warn');
    return [pin, span(fitName(name, width - pin.width), isTotal ? 'strong' : row ? 'plain' : 'dim')];
  },
};

const verdictColumn: Column<Charge> = {
  title: 'VERDICT',
  width: 9,
  cell: ({ row }) => (row ? [verdictSpan(row.verdict)] : []),
};

/** The entry's place in the catalog as it is sent, which is not the order of this list. */
const rankColumn: Column<Charge> = {
  title: 'POSITION',
  width: 8,
  align: 'right',
  cell: ({ row }) => [span(String(row?.decision?.rank ?? ''), 'dim')],
};

const groupColumn: Column<Charge> = { title: 'GROUP', width: 22, cell: ({ group = '' }) => [span(group, 'dim')] };

/** The more room there is, the more they tell. A command's table, which has no width, gets the exact figures. */
export function chargeColumns(catalog: CatalogTotals, summary: BudgetSummary, width?: number): Column<Charge>[] {
  const { highestNeed, firstLine } = summary;
  const tokens = tokenColumns(catalog, firstLine !== undefined);
  if (width === undefined) return [entryColumn, verdictColumn, ...tokens, ...exactColumns(catalog), rankColumn];
  const bar: Column<Charge> = {
    title: '',
    width: Math.floor(width / 7),
    cell: ({ cost, needs, isTotal }, room) =>
      isTotal ? [] : shortfallBar(cost / highestNeed, needs / highestNeed, room),
  };
  if (width < 36) return [entryColumn, ...tokens.slice(0, 1)];
  if (width < 66) return [entryColumn, verdictColumn, ...(firstLine ? [] : [bar]), ...tokens];
  if (width < 110) return [entryColumn, verdictColumn, bar, ...tokens];
  return [entryColumn, groupColumn, verdictColumn, bar, ...tokens, ...exactColumns(catalog), rankColumn];
}

const LOSS_PHRASES: Record<LossLine['loss'], readonly [one: string, many: string]> = {
  shortened: ['loses part of its description', 'lose part of their description'],
  name_only: ['loses its description', 'lose their description'],
  budget: ['is dropped', 'are dropped'],
};

const describeLoss = ({ loss, count }: LossLine) =>
  `${formatNumber(count)} below ${LOSS_PHRASES[loss][count === 1 ? 0 : 1]}`;

export function lossLine(line: LossLine, width: number): Line {
  const text = `── ${describeLoss(line)} `;
  return [span(text.padEnd(width, '─'), 'warn')];
}

/** Why the line falls where it does. Where a setting and not the room is the cause, the host says so. */
export const explainLine = ({ wording }: HostInfo, line: LossLine): Paragraph[] => [
  { text: describeLoss(line), tone: 'title' },
  { text: line.cause ?? wording.whoGetsRoom ?? `${wording.budgetRule}.` },
  ...(line.remedy ? [{ lead: span('→ ', 'accent'), text: line.remedy }] : []),
];
