// How a list is filtered, kept in order, cut into pages and marked, whatever it holds.
import { memoizeWeak } from '../model/collections.ts';
import type { Test } from '../model/filter.ts';
import type { Refusal, Result } from '../model/result.ts';
import type { Skill } from '../model/skill.ts';
import type {
  BudgetSummary,
  Charge,
  Item,
  Marked,
  Marks,
  OutlineItem,
  OutlineQuery,
  OutlineSummary,
  Page,
  Query,
  Range,
  ReviewItem,
  ReviewSummary,
  Row,
  SkillRow,
  SwitchPosition,
} from './data.ts';
import type { CheckupSummary, Finding, FindingsQuery } from './findings.ts';
import type { GridItem, GridSummary } from './grid.ts';
import type { Library } from './library.ts';
import type { ReceiptItem, ReceiptsQuery, ReceiptsSummary } from './receipts.ts';

/** Each list, with its items, what it tells of them as a whole, and how it is queried. */
interface Lists {
  /** Every copy, unseen skill and unusable root: the worst first. */
  inventory: [Row, undefined, Query];
  /** The same rows in groups, without those that are folded away. */
  outline: [OutlineItem, OutlineSummary, OutlineQuery];
  /** The copies in the host's order of precedence. */
  skills: [SkillRow, undefined, Query];
  budget: [Charge, BudgetSummary, Query];
  review: [ReviewItem, ReviewSummary, Query];
  /** These three are there once the job of the same name has run. */
  agents: [GridItem, GridSummary | undefined, Query];
  doctor: [Finding, CheckupSummary, FindingsQuery];
  receipts: [ReceiptItem, ReceiptsSummary, ReceiptsQuery];
}

export type ListName = keyof Lists;
export type QueryOf<Name extends ListName> = { list: Name } & Lists[Name][2];
export type PageOf<Name extends ListName> = Page<Lists[Name][0], Lists[Name][1]>;

/** What a query matches. Its items are the runtime's own, and only those of a page are turned into plain data. */
export interface Matches<Own extends Item, Shown extends Item, Summary> {
  items: readonly Own[];
  problem?: Refusal;
  summary: Summary;
  /** Where a new cursor starts, if not on the first item. */
  first?: number;
  toPlain(item: Own, index: number): Shown;
  /** For a list whose rows can be marked: all of them whatever the filter, and the skills that each would switch, by host. */
  marking?: {
    all: readonly Own[];
    skillsOf(item: Own): readonly (readonly Skill[])[] | undefined;
    /** The items that are groups. */
    groups?: readonly (Item & { members: readonly Own[] })[];
  };
}

export type ListSources = {
  [Name in ListName]: (library: Library, query: QueryOf<Name>) => Matches<Item, Lists[Name][0], Lists[Name][1]>;
};

/** A filter that cannot be applied matches nothing. */
export const applyFilter = <Own>(items: readonly Own[], test: Result<Test<Own>> | undefined) =>
  test?.ok === false ? { items: [], problem: test } : { items: test ? items.filter(test.value) : items };

/** What a list showed last. It holds only keys, so that it keeps no old view alive. */
interface Visit {
  number: number;
  order: readonly string[];
  shown: readonly string[];
  /** The rows that were shown when the user last made a change. */
  kept?: ReadonlySet<string>;
  writeCount: number;
}

const visitsOf = memoizeWeak((_: Library) => new Map<ListName, Visit>());

const keysOf = (items: readonly Item[]) => items.map(({ key }) => key);

/** The fresh items in the earlier order. A new item follows its neighbour. */
export function inEarlierOrder<Own extends Item>(order: readonly string[], fresh: readonly Own[]): readonly Own[] {
  if (order.length === fresh.length && fresh.every(({ key }, index) => key === order[index])) return fresh;
  const places = new Map<string, number>();
  for (const key of order) places.set(key, places.size + 1);
  const slots: Own[][] = [];
  let place = 0;
  for (const item of fresh) {
    place = places.get(item.key) ?? place;
    slots[place] ??= [];
    slots[place]?.push(item);
  }
  return slots.flat();
}

/** As `applyFilter`, but within one visit no row jumps away under the user's key. */
export function applyFilterInPlace<Own extends Item>(
  library: Library,
  { list, visit: number }: QueryOf<ListName>,
  fresh: readonly Own[],
  test: Result<Test<Own>> | undefined,
) {
  if (number === undefined) return applyFilter(fresh, test);
  const last = visitsOf(library).get(list);
  const visit = last?.number === number ? last : undefined;
  const ordered = visit ? inEarlierOrder(visit.order, fresh) : fresh;
  const { writeCount } = library;
  const kept = test && visit && (visit.writeCount === writeCount ? visit.kept : new Set(visit.shown));
  const matches =
    kept && test.ok
      ? { items: ordered.filter((item) => kept.has(item.key) || test.value(item)) }
      : applyFilter(ordered, test);
  const order = keysOf(ordered);
  visitsOf(library).set(list, { number, order, shown: test ? keysOf(matches.items) : order, kept, writeCount });
  return matches;
}

/** How many rows the items are or stand for. */
export const countRows = (items: readonly Item[]) =>
  items.reduce((count, item) => count + (item.standsFor ?? (item.isHeading ? 0 : 1)), 0);

/** Without a range, the whole list. */
export function pageOf<Shown extends Item, Summary>(
  { items, problem, summary, first = 0, toPlain }: Matches<Item, Shown, Summary>,
  range?: Range,
): Page<Shown, Summary> {
  let [start, end] = [0, items.length];
  if (range) {
    const found = range.key === undefined ? -1 : items.findIndex(({ key }) => key === range.key);
    const centre = found >= 0 ? found : Math.min(range.index ?? first, items.length - 1);
    [start, end] = [Math.max(centre - range.eachSide, 0), centre + range.eachSide + 1];
  }
  return {
    items: items.slice(start, end).map((item, offset) => toPlain(item, start + offset)),
    start,
    total: items.length,
    first,
    rowCount: countRows(items),
    rowsBefore: countRows(items.slice(0, start)),
    summary,
    problem,
  };
}

const positionOf = ({ enabled, pinned, mode, plugin }: Skill): SwitchPosition => ({
  enabled,
  pinned,
  mode,
  isInPlugin: plugin !== undefined,
});

const areAlike = (a: SwitchPosition, b: SwitchPosition) =>
  a.enabled === b.enabled && a.pinned === b.pinned && a.mode === b.mode && a.isInPlugin === b.isInPlugin;

/** Each position once, so that ten thousand marks come to a handful. */
export function switchPositions(skills: readonly Skill[]): SwitchPosition[] {
  const positions: SwitchPosition[] = [];
  for (const skill of skills) {
    const position = positionOf(skill);
    if (!positions.some((known) => areAlike(known, position))) positions.push(position);
  }
  return positions;
}

export function findMarked({ items, marking }: Matches<Item, Item, unknown>, marks: Marks): Marked {
  const wanted = new Set(marks.keys);
  const ends = marks.between?.map((key) => items.findIndex((item) => item.key === key)).filter((index) => index >= 0);
  const inRange = marks.all ? items : ends?.length ? items.slice(Math.min(...ends), Math.max(...ends) + 1) : [];
  for (const { key } of inRange) wanted.add(key);
  const groups = marking?.groups ?? [];
  // A range takes in all of a folded group, and of an open one only the rows that it reaches.
  for (const group of groups)
    if (group.standsFor && wanted.has(group.key)) for (const { key } of group.members) wanted.add(key);

  const found = (marking?.all ?? []).flatMap((item) => {
    const skills = wanted.has(item.key) && marking?.skillsOf(item);
    return skills ? { key: item.key, skills } : [];
  });
  const switches = found[0]?.skills.map((_, host) =>
    switchPositions(found.flatMap(({ skills }) => skills[host] ?? [])),
  );
  const isWhollyMarked = ({ members }: (typeof groups)[number]) =>
    members.some(({ key }) => wanted.has(key)) &&
    members.every((item) => wanted.has(item.key) || !marking?.skillsOf(item));
  return { keys: keysOf(found), switches: switches ?? [], groups: keysOf(groups.filter(isWhollyMarked)) };
}
