// The inventory as a list: flat for commands, and for the app as a tree of groups that is flattened to its visible rows.

import { GROUPINGS, type RowGroup, shortNameOf } from '../catalog/groups.ts';
import { type Row, rowsByPlugin, rowsOf, skillRows, sortRows } from '../catalog/rows.ts';
import type { LibraryView } from '../catalog/view.ts';
import { memoizeLast, memoizeWeak } from '../model/collections.ts';
import { isInClass, type SortColumn, type Sorting, type Verdict } from '../model/row.ts';
import { foldText } from '../model/wording.ts';
import type * as plain from './data.ts';
import { flatten, type Group, LONG_RUN, totalsOfRows } from './folding.ts';
import type { Library } from './library.ts';
import { applyFilterInPlace, inEarlierOrder, type ListSources } from './lists.ts';
import { plainRow, plainRowWithoutOrigin, rowTest, skillsOf } from './skill-lists.ts';

const WORST_FIRST: Sorting = { sort: 'status', reverse: false };

const sortedRows = memoizeWeak((view: LibraryView) =>
  memoizeLast((sort: SortColumn, reverse: boolean) =>
    sort === 'status' && !reverse ? rowsOf(view) : sortRows(rowsOf(view), sort, reverse),
  ),
);

function matchingRows(library: Library, query: plain.Query & { list: 'inventory' | 'outline' }) {
  const { sort, reverse } = query.sorting ?? WORST_FIRST;
  return applyFilterInPlace(library, query, sortedRows(library.view)(sort, reverse === true), rowTest(library, query));
}

export const inventory: ListSources['inventory'] = (library, query) => ({
  ...matchingRows(library, query),
  summary: undefined,
  toPlain: query.skipOrigins ? plainRowWithoutOrigin : plainRow,
  marking: { all: skillRows(library.view), skillsOf },
});

/** What keeps each row in its group, and each group in its place, when a change gives them another verdict or cost. */
interface Visit {
  signature: string;
  verdicts: Map<string, Verdict>;
  order?: readonly string[];
}

const visits = new WeakMap<Library, Visit>();

function visitOf(library: Library, { visit, filter, grouping }: plain.OutlineQuery): Visit {
  const signature = `${visit} ${grouping} ${filter}`;
  const last = visits.get(library);
  if (visit !== undefined && last?.signature === signature) return last;
  const fresh = { signature, verdicts: new Map() };
  visits.set(library, fresh);
  return fresh;
}

/** Listed apart from their places, the faults are in view however many groups there are. */
const BROKEN: RowGroup = { key: 'broken', label: 'Broken', rank: -1, implies: 'broken' };

const GROUP_ORDERS: Record<SortColumn, (group: Group) => string | number> = {
  status: ({ rank }) => rank,
  name: ({ label }) => foldText(label),
  scope: ({ key }) => key,
  source: ({ key }) => key.slice(key.indexOf(':', 'group '.length) + 1),
  cost: ({ members }) => -totalsOfRows(members).cost,
  uses: ({ members }) => -(totalsOfRows(members).use?.count ?? 0),
  'last-use': ({ members }) => -(totalsOfRows(members).use?.last ?? 0),
};

/** Of groups that are otherwise equal, the costliest comes first. */
function sortGroups(groups: readonly Group[], { sort, reverse }: Sorting): Group[] {
  const compare = (order: (group: Group) => string | number, a: Group, b: Group) =>
    Number(order(a) > order(b)) - Number(order(a) < order(b));
  const sorted = groups.toSorted((a, b) => compare(GROUP_ORDERS[sort], a, b) || compare(GROUP_ORDERS.cost, a, b));
  return reverse ? sorted.reverse() : sorted;
}

const pluginSwitches = memoizeWeak(
  ({ host, inventory }: LibraryView) =>
    new Map(host.plugins?.list(inventory).map(({ key, enabled }) => [key, enabled])),
);

/** Nothing for a group of which a filter shows only a part, since its keys act on that part. */
function isPluginOn(view: LibraryView, { plugin, members }: Group, isFiltered: boolean): boolean | undefined {
  if (plugin === undefined || (isFiltered && members.length !== rowsByPlugin(view).get(plugin)?.length))
    return undefined;
  return pluginSwitches(view).get(plugin);
}

function buildGroups(library: Library, query: plain.OutlineQuery, rows: readonly Row[]): readonly Group[] | undefined {
  const { groupOf, liftsFaults } = GROUPINGS[query.grouping];
  if (!groupOf) return undefined;
  const { view } = library;
  const sorting = query.sorting ?? WORST_FIRST;
  const isWorstFirst = sorting.sort === 'status' && !sorting.reverse;
  const visit = visitOf(library, query);
  const groups = new Map<RowGroup, Group & Record<'members' | 'rows' | 'disabled', Row[]>>();
  function groupFor(kind: RowGroup) {
    let group = groups.get(kind);
    if (!group) {
      group = { ...kind, key: `group ${kind.key}`, members: [], rows: [], disabled: [] };
      groups.set(kind, group);
    }
    return group;
  }

  const isFiltered = Boolean(query.filter?.trim());
  const foldsDisabled = isWorstFirst && !isFiltered;
  for (const row of rows) {
    const earlier = visit.verdicts.get(row.key);
    if (!earlier) visit.verdicts.set(row.key, row.verdict);
    const verdict = earlier ?? row.verdict;
    let group = groupFor(groupOf(view, row, verdict));
    group.members.push(row);
    if (liftsFaults && isWorstFirst && isInClass(verdict, 'broken')) {
      group = groupFor(BROKEN);
      group.members.push(row);
    }
    (foldsDisabled && verdict === 'disabled' ? group.disabled : group.rows).push(row);
  }
  for (const group of groups.values()) {
    group.isPluginOn = isPluginOn(view, group, isFiltered);
    const isLongRun = group.disabled.length >= LONG_RUN;
    if (isLongRun && group.rows.length > 0) continue;
    group.isDisabled = isLongRun;
    group.rows = group.rows.concat(group.disabled);
    group.disabled = [];
  }

  const sorted = sortGroups(
    [...groups.values()].filter((group) => group.rows.length > 0),
    sorting,
  );
  const ordered = visit.order ? inEarlierOrder(visit.order, sorted) : sorted;
  visit.order = ordered.map(({ key }) => key);
  return ordered;
}

/** Folding changes none of this, so it costs no pass of the filter. */
const treeFinder = memoizeWeak((_: LibraryView) =>
  memoizeLast((library: Library, _version: number, query: string) => {
    const parsed: plain.OutlineQuery = JSON.parse(query);
    const { items: rows, problem } = { problem: undefined, ...matchingRows(library, { ...parsed, list: 'outline' }) };
    return { rows, problem, groups: buildGroups(library, parsed, rows) };
  }),
);

export const outline: ListSources['outline'] = (library, query) => {
  const { view, version } = library;
  const { filter = '', sorting = WORST_FIRST, visit, grouping } = query;
  const tree = treeFinder(view)(library, version, JSON.stringify({ filter, sorting, visit, grouping }));
  const marking = { all: skillRows(view), skillsOf };
  if (!tree.groups) {
    const summary = { folds: {}, isAnyOpen: false };
    return { items: tree.rows, problem: tree.problem, summary, toPlain: plainRow, marking };
  }

  const isFiltered = filter.trim() !== '';
  const startsAtWorst = !isFiltered && sorting.sort === 'status' && !sorting.reverse;
  const { items, headers, headerAbove, ...flat } = flatten(tree.groups, { ...query, isFiltered, startsAtWorst });
  return {
    ...flat,
    items,
    problem: tree.problem,
    marking: { ...marking, groups: headers },
    toPlain(item: (typeof items)[number], index: number): plain.OutlineItem {
      if ('members' in item) {
        const { members, ...header } = item;
        return { ...header, ...totalsOfRows(members), isGroup: true };
      }
      const header = headerAbove(index);
      return { ...plainRow(item), parent: header.parent ?? header.key, shortName: shortNameOf(item, header) };
    },
  };
};
