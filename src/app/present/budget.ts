import { fit, gap, joined, type Line, lineWidth, span } from '../../components/line.ts';
import { meter } from '../../components/meter.ts';
import { wrapped } from '../../components/prose.ts';
import type { Column } from '../../components/table.ts';
import { type Row, rowsByStatus } from '../../runtime/catalog/rows.ts';
import type { LibraryView } from '../../runtime/catalog/view.ts';
import { compareWindows, windowInEffect } from '../../runtime/catalog/windows.ts';
import { oncePer } from '../../runtime/collections.ts';
import { cutCount, FIT_WORDS, formatWindow, isCut, type Overhead } from '../../runtime/model/report.ts';
import type { EventReceipt } from '../../runtime/receipts/events.ts';
import { figure, formatNumber } from '../../runtime/wording.ts';
import { describeLoad } from './load.ts';
import { statusSpan } from './status.ts';
import { briefTime } from './time.ts';

/** One thing that is charged to the budget, or that would be if it fitted. */
export interface Charge {
  key: string;
  name: string;
  cost: number;
  /** Absent for what is left out. */
  total?: number;
  row?: Row;
  overhead?: Overhead;
}

/** The catalog with a running total, and then what is left out. In the host's order, or with no budget, by weight. */
export const chargesOf = oncePer((view: LibraryView): Charge[] => {
  const skills = (status: 'advertised' | 'budget') =>
    (rowsByStatus(view).get(status) ?? []).map(
      (row): Charge => ({ key: row.key, name: row.name, cost: row.decision?.cost ?? row.decision?.needs ?? 0, row }),
    );
  const fixed = (position: Overhead['position']) =>
    view.report.overhead
      .filter((overhead) => overhead.position === position)
      .map((overhead): Charge => ({ key: overhead.label, name: `(${overhead.label})`, cost: overhead.cost, overhead }));
  const sent = [...fixed('before'), ...skills('advertised'), ...fixed('after')];
  if (view.report.budget === null) sent.sort((a, b) => b.cost - a.cost);
  let total = 0;
  for (const charge of sent) {
    total += charge.cost;
    charge.total = total;
  }
  const between = view.report.used - total;
  if (between > 0) sent.push({ key: 'separators', name: '(separators)', cost: between, total: view.report.used });
  return sent.concat(skills('budget'));
});

const highestCost = oncePer((view: LibraryView) =>
  chargesOf(view).reduce(
    (highest, { cost, total, row, overhead }) =>
      total !== undefined && (row ?? overhead) ? Math.max(highest, cost) : highest,
    1,
  ),
);

const costWidth = oncePer((view: LibraryView) =>
  Math.max(formatNumber(chargesOf(view).reduce((highest, { cost }) => Math.max(highest, cost), 0)).length, 5),
);

const fitColumn: Column<Charge> = {
  title: 'FIT',
  width: 9,
  cell({ row }) {
    const fit = row?.decision?.fit;
    return fit ? [span(FIT_WORDS[fit], fit === 'full' ? 'dim' : 'warn')] : [];
  },
};

/** Where entries are cut, a narrow list gives the bar's room to saying which. */
export function chargeColumns(view: LibraryView, barWidth: number): Column<Charge>[] {
  const toneOf = ({ total, row }: Charge) =>
    total === undefined || (row?.decision && isCut(row.decision)) ? 'warn' : row ? 'good' : 'dim';
  const bar: Column<Charge> = {
    title: '',
    width: barWidth,
    cell: (charge) => meter(charge.cost / highestCost(view), barWidth, toneOf(charge), false),
  };
  const hasCuts = cutCount(view.report) > 0;
  return [
    { title: '#', width: 3, align: 'right', cell: ({ row }) => [span(String(row?.decision?.rank ?? ''), 'dim')] },
    {
      title: 'ENTRY',
      cell: ({ name, row }) => [span(row?.skill?.pinned ? '★ ' : '', 'warn'), span(name, row ? 'plain' : 'dim')],
    },
    ...(hasCuts ? [fitColumn] : []),
    ...(hasCuts && barWidth <= 5 ? [] : [bar]),
    { title: 'COST', width: costWidth(view), align: 'right', cell: ({ cost }) => [span(formatNumber(cost))] },
    {
      title: 'TOTAL',
      width: barWidth > 5 ? 11 : Math.max(formatNumber(view.report.used).length, 6),
      align: 'right',
      cell: ({ total }) => [
        total === undefined
          ? barWidth > 5
            ? statusSpan('budget')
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

const builtColumn = ({ host }: LibraryView, { source, ts, data }: EventReceipt): WindowColumn => {
  const cells = [
    `${source === 'agent' ? host.label : source} sent ${briefTime(ts)}`,
    `${figure(data.usedChars)} of ${figure(data.budgetChars)}`,
    `${figure(data.advertisedCount)} / ${figure(data.omittedCount)}`,
  ];
  return { cells, look: 'real' };
};

/** The same library under other windows and as it was last really sent. The other windows give way first. */
export function windowsTable(view: LibraryView, width: number, built?: EventReceipt): Line[] {
  if (view.report.budget === null) return [...wrapped(describeLoad(view), width)];
  const groups = compareWindows(view);
  const hasCuts = groups.some(({ report }) => cutCount(report) > 0);
  const labels = ['WINDOW', 'BUDGET', 'IN / OUT', ...(hasCuts ? ['TEXT CUT'] : [])];
  const columns = groups.map(({ windows, report }): WindowColumn => {
    const cells = [
      windows.map(formatWindow).join(' = '),
      `${formatNumber(report.budget ?? 0)}${windows.length > 1 ? (groups.length > 1 ? ' clamped' : ' fixed') : ''}`,
      `${formatNumber(report.advertisedCount)} / ${formatNumber(report.omittedCount)}`,
      formatNumber(cutCount(report)),
    ];
    return {
      cells,
      look: windows.includes(windowInEffect(view)) ? 'present' : 'other',
    };
  });
  if (built) columns.push(builtColumn(view, built));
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
    // The widest window shows the most, so it goes last. With none left, -1 is the real build.
    const others = columns.flatMap(({ look }, at) => (look === 'other' ? [at] : []));
    columns.splice(others.at(-2) ?? others[0] ?? -1, 1);
  }
  return draw();
}
