// What each skill gets of a budget and what it would need, in the order in which the budget runs out.

import { groupBy, memoizeWeak } from '../model/collections.ts';
import { ceilingOf, type Decision, overflows } from '../model/report.ts';
import { placeOf, type RowGroup } from './groups.ts';
import { type SkillRow, skillRows } from './rows.ts';
import type { LibraryView } from './view.ts';

/** What a budget can take from an entry, from the least to the most. Each is a verdict too. */
export const LOSSES = ['shortened', 'name_only', 'budget'] as const;

export type Loss = (typeof LOSSES)[number];

/** Costs are in the host's unit. */
export interface Share {
  cost: number;
  /** What it would cost if there were room for everything. */
  needs: number;
}

export interface SkillShare extends Share {
  row: SkillRow;
  /** Absent if more room would give it nothing, as when the user chose to list only its name. */
  loss?: Loss;
}

export interface GroupShare extends Share {
  label: string;
  count: number;
  /** How many of its entries are dropped or lose text. */
  losers: number;
}

interface Demand {
  /** The eligible skills, by loss, and then in the order in which the host gives out room. With no budget, by weight. */
  skills: readonly SkillShare[];
  /** The largest cost first. */
  groups: readonly GroupShare[];
  /** All that is charged and is no skill's entry. */
  overhead: Share;
}

const sumOf = <Item>(items: readonly Item[], valueFor: (item: Item) => number) =>
  items.reduce((sum, item) => sum + valueFor(item), 0);

function shareOf(row: SkillRow, unlimited: Decision): SkillShare {
  const { reason, fit, cost = 0 } = row.decision;
  const loss = reason === 'budget' ? reason : fit === 'full' || fit === unlimited.fit ? undefined : fit;
  return { row, cost, needs: loss ? Math.max(unlimited.cost ?? unlimited.needs ?? 0, cost) : cost, loss };
}

function indexesByRank(decisions: readonly Decision[]): number[] {
  const [ranked, rest]: [number[], number[]] = [[], []];
  decisions.forEach(({ rank }, index) => {
    if (rank) ranked[rank - 1] = index;
    else rest.push(index);
  });
  return ranked.concat(rest);
}

/** Neighbours mostly lie in one place, so it is looked up only where that changes. */
function byPlace(view: LibraryView, shares: readonly SkillShare[]) {
  let last: { row: SkillRow; place: RowGroup } | undefined;
  return groupBy(shares, ({ row }) => {
    if (row.source !== last?.row.source || row.scope !== last.row.scope) last = { row, place: placeOf(view, row) };
    return last.place;
  });
}

/**
 * Most hosts skip an entry that does not fit and go on, so their own order has no point at which the room ends.
 * Sorting by loss first gives the list such a point for each kind of loss.
 */
export const demandOf = memoizeWeak((view: LibraryView): Demand => {
  const { host, inventory, context, report } = view;
  const unlimited = overflows(report) ? host.select(inventory, { ...context, isUnlimited: true }, view) : report;
  const rows = skillRows(view);
  const order = host.packingOrder?.(inventory) ?? indexesByRank(unlimited.decisions);

  const eligible: SkillShare[] = [];
  for (const index of order) {
    const row = rows[index] as SkillRow;
    if (row.status === 'advertised' || row.status === 'budget')
      eligible.push(shareOf(row, unlimited.decisions[index] as Decision));
  }
  if (ceilingOf(report) === null) eligible.sort((a, b) => b.cost - a.cost);
  const byLoss = groupBy(eligible, ({ loss }) => loss);

  const groups = Array.from(
    byPlace(view, eligible),
    ([{ label }, shares]): GroupShare => ({
      label,
      count: shares.length,
      losers: sumOf(shares, ({ loss }) => (loss ? 1 : 0)),
      cost: sumOf(shares, ({ cost }) => cost),
      needs: sumOf(shares, ({ needs }) => needs),
    }),
  );
  return {
    skills: (byLoss.get(undefined) ?? []).concat(...LOSSES.map((loss) => byLoss.get(loss) ?? [])),
    groups: groups.sort((a, b) => b.cost - a.cost || b.needs - a.needs),
    overhead: {
      cost: report.used - sumOf(groups, ({ cost }) => cost),
      needs: unlimited.used - sumOf(unlimited.decisions, ({ cost }) => cost ?? 0),
    },
  };
});
