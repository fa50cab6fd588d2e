// The list of what is charged to the budget.

import { type Row, rowsByStatus, skillRows } from '../catalog/rows.ts';
import type { LibraryView } from '../catalog/view.ts';
import { compareWindows, fittingOf, unknownModelOf } from '../catalog/windows.ts';
import { memoizeWeak } from '../model/collections.ts';
import { describeUnknownModel } from '../model/nearest.ts';
import type { Overhead } from '../model/report.ts';
import { ok } from '../model/result.ts';
import type * as plain from './data.ts';
import { totalsOf } from './library.ts';
import { applyFilter, type ListSources } from './lists.ts';
import { plainRow, rowTest, skillsOf } from './skill-lists.ts';

type Charge = plain.Charge<Row>;

/** The catalog with a running total, and then what is left out. In the host's order, or with no budget, by weight. */
const chargesOf = memoizeWeak((view: LibraryView): Charge[] => {
  const entries = (status: 'advertised' | 'budget') =>
    (rowsByStatus(view).get(status) ?? []).map(
      (row): Charge => ({ key: row.key, name: row.name, cost: row.decision?.cost ?? row.decision?.needs ?? 0, row }),
    );
  const fixed = (position: Overhead['position']) =>
    view.report.overhead
      .filter((overhead) => overhead.position === position)
      .map((overhead): Charge => ({ key: overhead.label, name: `(${overhead.label})`, cost: overhead.cost, overhead }));
  const sent = [...fixed('before'), ...entries('advertised'), ...fixed('after')];
  if (view.report.budget === null) sent.sort((a, b) => b.cost - a.cost);
  let total = 0;
  for (const charge of sent) {
    total += charge.cost;
    charge.total = total;
  }
  const between = view.report.used - total;
  if (between > 0) sent.push({ key: 'separators', name: '(separators)', cost: between, total: view.report.used });
  return sent.concat(entries('budget'));
});

const HEAVIEST_COUNT = 10;

const summarizeBudget = memoizeWeak((view: LibraryView): plain.BudgetSummary => {
  const charges = chargesOf(view);
  const highestOf = (some: readonly Charge[]) => some.reduce((highest, { cost }) => Math.max(highest, cost), 0);
  const unknownModel = unknownModelOf(view);
  const hasBudget = view.report.budget !== null;
  // Without a budget the charges are already sorted by weight.
  const heaviest = hasBudget ? [] : charges.filter(({ row }) => row).slice(0, HEAVIEST_COUNT);
  return {
    highestSent: highestOf(charges.filter(({ total, row, overhead }) => total !== undefined && (row ?? overhead))),
    highestCost: highestOf(charges),
    windows: hasBudget
      ? compareWindows(view).map(({ windows, report }) => ({ sizes: windows, catalog: totalsOf(report) }))
      : [],
    heaviest:
      !hasBudget && view.report.advertisedCount > HEAVIEST_COUNT
        ? { count: HEAVIEST_COUNT, cost: heaviest.reduce((sum, { cost }) => sum + cost, 0) }
        : undefined,
    modelNote: unknownModel && describeUnknownModel(unknownModel, view.host.models ?? []),
    fitting: fittingOf(view),
    agreement: view.host.agreement?.(view),
  };
});

export const budget: ListSources['budget'] = (library, query) => {
  const { view } = library;
  const test = rowTest(library, query);
  const chargeTest = test?.ok ? ok(({ row }: Charge) => row !== undefined && test.value(row)) : test;
  return {
    ...applyFilter(chargesOf(view), chargeTest),
    summary: { ...summarizeBudget(view), lastSent: library.lastCatalogSent },
    toPlain: (charge: Charge) => ({ ...charge, row: charge.row && plainRow(charge.row) }),
    marking: { all: skillRows(view), skillsOf },
  };
};
