// The list of what is charged to the budget, with a line wherever the room runs out, and the sums of its picture.

import { demandOf, LOSSES, type SkillShare } from '../catalog/demand.ts';
import { placeOf } from '../catalog/groups.ts';
import { type Row, skillRows } from '../catalog/rows.ts';
import type { LibraryView } from '../catalog/view.ts';
import { compareWindows, fittingOf, unknownModelOf } from '../catalog/windows.ts';
import { groupBy, memoizeWeak } from '../model/collections.ts';
import { describeUnknownModel } from '../model/nearest.ts';
import { ceilingOf, type Decision, tokensSent, toTokens } from '../model/report.ts';
import { ok } from '../model/result.ts';
import { tallyOf, verdictOf } from '../model/row.ts';
import type * as plain from './data.ts';
import { applyFilter, type ListSources } from './lists.ts';
import { plainRow, rowTest, skillsOf } from './skill-lists.ts';

type Charge = plain.Charge<Row>;

const entryOf = ({ row, cost, needs }: SkillShare): Charge => ({ key: row.key, name: row.name, cost, needs, row });

function overheadOf(view: LibraryView): Charge[] {
  const { overhead: parts } = view.report;
  const fixed = (label: string, cost: number): Charge => ({ key: label, name: `(${label})`, cost, needs: cost });
  const between = parts.reduce((rest, { cost }) => rest - cost, demandOf(view).overhead.cost);
  return [
    ...parts.filter(({ cost }) => cost > 0).map((overhead) => ({ ...fixed(overhead.label, overhead.cost), overhead })),
    ...(between > 0 ? [fixed('separators', between)] : []),
  ];
}

function wholeCatalog(view: LibraryView): Charge {
  const { groups, overhead } = demandOf(view);
  const needs = groups.reduce((sum, { needs }) => sum + needs, overhead.needs);
  return { key: 'catalog', name: '(whole catalog)', cost: view.report.used, needs, isTotal: true };
}

/** The total, all that the budget leaves whole, and then each kind of loss below its line. */
const chargesOf = memoizeWeak((view: LibraryView): Charge[] => {
  const byLoss = groupBy(demandOf(view).skills, ({ loss }) => loss);
  if (byLoss.size === 0) return [];
  const whole = overheadOf(view).concat(byLoss.get(undefined)?.map(entryOf) ?? []);
  if (ceilingOf(view.report) === null) whole.sort((a, b) => b.cost - a.cost);
  const lost = LOSSES.map((loss): Charge[] => {
    const shares = byLoss.get(loss) ?? [];
    if (!shares[0]) return [];
    const { cause, remedy } = shares[0].row.decision;
    const line = { loss, count: shares.length, cause, remedy };
    return [{ key: `line of ${loss}`, name: '', cost: 0, needs: 0, line }, ...shares.map(entryOf)];
  });
  return [wholeCatalog(view)].concat(whole, ...lost);
});

const windowGroupsOf = (view: LibraryView): plain.WindowGroup[] =>
  compareWindows(view).map(({ windows, budgets, report: { decisions } }) => {
    const verdicts = view.inventory.skills.map((skill, at) => ({
      verdict: verdictOf(skill, decisions[at] as Decision),
    }));
    return { sizes: windows, budgets, tally: tallyOf(verdicts) };
  });

const HEAVIEST_COUNT = 10;

const summarizeBudget = memoizeWeak((view: LibraryView): plain.BudgetSummary => {
  const { skills, groups, overhead } = demandOf(view);
  const charges = chargesOf(view);
  const unknownModel = unknownModelOf(view);
  const hasBudget = ceilingOf(view.report) !== null;
  const lineIndex = charges.findIndex(({ line }) => line);
  const heaviestCost = skills.slice(0, HEAVIEST_COUNT).reduce((sum, { cost }) => sum + cost, 0);
  return {
    groups,
    overhead,
    needs: charges[0]?.needs ?? 0,
    highestNeed: charges.reduce((highest, { needs, isTotal }) => (isTotal ? highest : Math.max(highest, needs)), 0),
    firstLine: charges[lineIndex] && { key: charges[lineIndex].key, index: lineIndex },
    windows: hasBudget && !view.host.ignoresWindow ? windowGroupsOf(view) : [],
    untoldCount: view.report.decisions.filter(({ rank, entry }) => rank && entry === undefined).length,
    unchargedTokens: tokensSent(view.report) - toTokens(view.report.used, view.report),
    heaviest: !hasBudget && skills.length > HEAVIEST_COUNT ? { count: HEAVIEST_COUNT, cost: heaviestCost } : undefined,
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
    toPlain: ({ row, ...charge }: Charge) =>
      row ? { ...charge, row: plainRow(row), group: placeOf(view, row).label } : charge,
    marking: { all: skillRows(view), skillsOf },
  };
};
