// The tables that tell where a budget goes, for its command and its pane.

import { meter } from '../../components/charts.ts';
import type { Line } from '../../components/line.ts';
import { fit, gap, joined, lineWidth, span } from '../../components/line.ts';
import type { Paragraph } from '../../components/prose.ts';
import { wrapped } from '../../components/prose.ts';
import type { Column } from '../../components/table.ts';
import { formatWindow, isCut, UNIT_WORDS } from '../../runtime/model/report.ts';
import { formatNumber, formatOptional } from '../../runtime/model/wording.ts';
import type { BudgetSummary, CatalogTotals, Charge, HostInfo, Overview } from '../../runtime/session/data.ts';
import type { EventReceipt } from '../../runtime/session/receipts.ts';
import { briefTime, verdictSpan } from './status.ts';

const fitColumn: Column<Charge> = {
  title: 'FIT',
  width: 9,
  cell({ row }) {
    const fit = row?.decision?.fit;
    return fit ? [verdictSpan(fit === 'full' ? 'whole' : fit)] : [];
  },
};

/** Where entries are cut, a narrow list gives the bar's room to saying which. */
export function chargeColumns(catalog: CatalogTotals, summary: BudgetSummary, barWidth: number): Column<Charge>[] {
  const toneOf = ({ total, row }: Charge) =>
    total === undefined || (row?.decision && isCut(row.decision)) ? 'warn' : row ? 'good' : 'dim';
  const bar: Column<Charge> = {
    title: '',
    width: barWidth,
    cell: (charge) => meter(charge.cost / Math.max(summary.highestSent, 1), barWidth, toneOf(charge), false),
  };
  const hasCuts = catalog.cutCount > 0;
  return [
    { title: '#', width: 3, align: 'right', cell: ({ row }) => [span(String(row?.decision?.rank ?? ''), 'dim')] },
    {
      title: 'ENTRY',
      cell: ({ name, row }) => [span(row?.skill?.pinned ? '★ ' : '', 'warn'), span(name, row ? 'plain' : 'dim')],
    },
    ...(hasCuts ? [fitColumn] : []),
    ...(hasCuts && barWidth <= 5 ? [] : [bar]),
    {
      title: 'COST',
      width: Math.max(formatNumber(summary.highestCost).length, 5),
      align: 'right',
      cell: ({ cost }) => [span(formatNumber(cost))],
    },
    {
      title: 'TOTAL',
      width: barWidth > 5 ? 11 : Math.max(formatNumber(catalog.used).length, 6),
      align: 'right',
      cell: ({ total }) => [
        total === undefined
          ? barWidth > 5
            ? verdictSpan('budget')
            : span('out', 'warn')
          : span(formatNumber(total), 'dim'),
      ],
    },
  ];
}

interface WindowColumn {
  cells: readonly string[];
  look: keyof typeof LOOKS;
}

const LOOKS = { present: 'title', other: 'plain', real: 'special' } as const;

const sentColumn = (host: HostInfo, { source, ts, data }: EventReceipt): WindowColumn => {
  const cells = [
    `${source === 'agent' ? host.label : source} sent ${briefTime(ts)}`,
    `${formatOptional(data.usedChars)} of ${formatOptional(data.budgetChars)}`,
    `${formatOptional(data.advertisedCount)} / ${formatOptional(data.omittedCount)}`,
  ];
  return { cells, look: 'real' };
};

/** The same library under other windows and as it was last really sent. The other windows give way first. */
export function windowsTable(overview: Overview, summary: BudgetSummary, width: number): Line[] {
  if (overview.catalog.budget === null) return [...wrapped(describeLoad(overview, summary), width)];
  const { windows: groups, lastSent } = summary;
  const hasCuts = groups.some(({ catalog }) => catalog.cutCount > 0);
  const labels = ['WINDOW', 'BUDGET', 'IN / OUT', ...(hasCuts ? ['TEXT CUT'] : [])];
  const columns = groups.map(({ sizes, catalog }): WindowColumn => {
    const cells = [
      sizes.map(formatWindow).join(' = '),
      `${formatNumber(catalog.budget ?? 0)}${sizes.length > 1 ? (groups.length > 1 ? ' clamped' : ' fixed') : ''}`,
      `${formatNumber(catalog.advertisedCount)} / ${formatNumber(catalog.omittedCount)}`,
      formatNumber(catalog.cutCount),
    ];
    return {
      cells,
      look: sizes.includes(overview.load.window) ? 'present' : 'other',
    };
  });
  if (lastSent) columns.push(sentColumn(overview.host, lastSent));
  const draw = () =>
    labels.map((label, at) => {
      const cells = columns.map(({ cells, look }) =>
        fit(
          [span(at === 0 && look === 'present' ? `[${cells[at]}]` : ` ${cells[at] ?? ''}`, LOOKS[look])],
          Math.max(...cells.map(({ length }) => length)) + 2,
        ),
      );
      return joined([fit([span(label, 'dim')], 8), ...cells], gap(width >= 100 ? 3 : 1));
    });
  while (columns.length > 1 && lineWidth(draw()[0] ?? []) > width) {
    // The widest window shows the most, so it goes last. With none left, -1 is the catalog that was really sent.
    const others = columns.flatMap(({ look }, at) => (look === 'other' ? [at] : []));
    columns.splice(others.at(-2) ?? others[0] ?? -1, 1);
  }
  return draw();
}

export const percent = (share: number) =>
  share > 0 && share < 0.001 ? 'under 0.1%' : `${formatNumber(Number((100 * share).toFixed(share < 0.1 ? 1 : 0)))}%`;

const STAND_IN_WINDOWS = [200_000, 1_000_000];

/** What a catalog without a budget costs, and how much of that its heaviest skills do. */
function describeLoad({ host, catalog, load: { tokens, window } }: Overview, { heaviest }: BudgetSummary): Paragraph[] {
  const shares = (window ? [window] : STAND_IN_WINDOWS).map(
    (size) => `${percent(tokens / size)} of ${window ? 'the' : 'a'} ${formatWindow(size)} window`,
  );
  const heavy = heaviest
    ? ` The ${heaviest.count} heaviest skills make up ${percent(heaviest.cost / catalog.used)} of it.`
    : '';
  const cost = `${formatNumber(catalog.used)} ${UNIT_WORDS[catalog.unit]}, about ${formatNumber(tokens)} tokens`;
  return [
    {
      text: `Every request carries ${cost}: ${shares.join(', or ')}.`,
      tone: window && tokens > window ? 'bad' : 'strong',
    },
    { text: `${host.label} has no budget, so nothing is cut.${heavy}` },
  ];
}
