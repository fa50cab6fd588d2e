// The lists that are made from one host's view, and the detail of a row in them.

import { explain } from '../catalog/explain.ts';
import { copiesOf, type Row, rowsByStatus, rowsOf, type SkillRow, skillRows, sortRows } from '../catalog/rows.ts';
import type { LibraryView } from '../catalog/view.ts';
import { compareWindows, fittingOf, unknownModelOf } from '../catalog/windows.ts';
import { memoizeLast, memoizeWeak } from '../model/collections.ts';
import { describeUnknownModel } from '../model/nearest.ts';
import type { Overhead } from '../model/report.ts';
import { ok } from '../model/result.ts';
import type { SortColumn } from '../model/row.ts';
import type { Review } from '../model/skill.ts';
import { readForDisplay } from '../scan/content.ts';
import { compareCopies } from '../scan/fingerprint.ts';
import type * as plain from './data.ts';
import { type Library, totalsOf } from './library.ts';
import { applyFilter, applyFilterInPlace, type ListSources } from './lists.ts';

export function plainSkillRow(row: SkillRow): plain.SkillRow {
  // Spelled out, since leaving a key out with a rest pattern is slow and this runs for every row of a command.
  const { key, status, id, name, description, scope, source, path, skill, decision, winner, use } = row;
  return { key, status, id, name, description, scope, source, path, skill, decision, winner, use };
}

const plainRow = (row: Row): plain.Row => (row.skill ? plainSkillRow(row) : row);

const rowTest = (library: Library, { filter = '' }: plain.Query) =>
  filter.trim() === '' ? undefined : library.parseFilter(filter);

/** Only a valid skill has switches. */
const skillsOf = (row: Row) => (row.skill?.valid ? [[row.skill]] : undefined);

const sortedRows = memoizeWeak((view: LibraryView) =>
  memoizeLast((sort: SortColumn, reverse: boolean) =>
    sort === 'status' && !reverse ? rowsOf(view) : sortRows(rowsOf(view), sort, reverse),
  ),
);

const inventory: ListSources['inventory'] = (library, query) => {
  const { view } = library;
  const rows = sortedRows(view)(query.sorting?.sort ?? 'status', query.sorting?.reverse === true);
  return {
    ...applyFilterInPlace(library, query, rows, rowTest(library, query)),
    summary: undefined,
    toPlain: plainRow,
    marking: { all: skillRows(view), skillsOf },
  };
};

/** Where it is sorted, the most recently used of equal rows comes first. */
const skills: ListSources['skills'] = (library, { sorting, ...query }) => {
  const { view } = library;
  const { items, problem } = applyFilter(skillRows(view), rowTest(library, query));
  const sorted = sorting ? sortRows(sortRows(items, 'last-use'), sorting.sort, sorting.reverse) : items;
  return { items: sorted, problem, summary: undefined, toPlain: plainSkillRow };
};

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

const budget: ListSources['budget'] = (library, query) => {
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

interface ReviewEntry extends Omit<plain.ReviewItem, 'copy'> {
  row?: SkillRow;
}

const isDecided = ({ review, key }: ReviewEntry) => review.copies.some(({ ref, decided }) => ref === key && decided);

const copiesUnder = (view: LibraryView, { id }: Review) => copiesOf(view, id).filter(({ skill }) => skill.needsReview);

function plainReviewItem({ row, ...entry }: ReviewEntry): plain.ReviewItem {
  if (!row) return entry;
  const winner = copiesUnder(row.view, entry.review).find(({ skill }) => skill.shadowedBy === undefined);
  const likeness = winner && winner !== row ? compareCopies(winner.skill, row.skill) : undefined;
  return { ...entry, copy: { row: plainSkillRow(row), decided: isDecided(entry), likeness } };
}

const review: ListSources['review'] = (library, query) => {
  const { view, host, env } = library;
  const test = rowTest(library, query);
  const items: ReviewEntry[] = [];
  for (const review of view.inventory.reviews) {
    const rows = applyFilter(copiesUnder(view, review), test).items;
    if (test && rows.length === 0) continue;
    const groupStart = items.length;
    // With no copy to stand on, a cursor needs the first line to dismiss the id from.
    items.push({ key: `review of ${review.id}`, isHeading: rows.length > 0, review, groupStart });
    items.push(...rows.map((row) => ({ key: row.key, review, groupStart, row })));
  }
  const undecided = items.flatMap((item, index) => (item.row && !isDecided(item) ? { key: item.key, index } : []));
  return {
    items,
    problem: test?.ok === false ? test : undefined,
    summary: { undecided, settingsFiles: host.settingsFiles(env) },
    toPlain: plainReviewItem,
    marking: { all: skillRows(view), skillsOf },
  };
};

export const SKILL_LISTS = { inventory, skills, budget, review };

export interface DetailOptions {
  /** Leaves out all that takes another selection to tell. */
  skipWhatIfs?: boolean;
  withBody?: boolean;
}

export function readDetail(view: LibraryView, row: Row, { skipWhatIfs, withBody }: DetailOptions = {}): plain.Detail {
  const { otherCopies, ...explanation } = explain(view, row, skipWhatIfs);
  const isItsReview = ({ copies }: Review) => copies.some(({ ref }) => ref === row.key);
  return {
    ...explanation,
    row: plainRow(row),
    otherCopies: otherCopies.map(({ row: { key, status }, likeness }) => ({ ref: key, status, likeness })),
    review: row.skill?.needsReview ? view.inventory.reviews.find(isItsReview) : undefined,
    body: withBody && row.skill ? readForDisplay(row.skill) : undefined,
  };
}
