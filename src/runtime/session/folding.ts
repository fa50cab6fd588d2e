// How groups of rows are folded into one list, which of them start folded, and what a group says of its members.

import { type RowGroup, shortNameOf } from '../catalog/groups.ts';
import type { Row } from '../catalog/rows.ts';
import type { LibraryView } from '../catalog/view.ts';
import { effectBetween, viewAfter } from '../catalog/what-if.ts';
import { groupBy, memoizeWeak } from '../model/collections.ts';
import { overflows } from '../model/report.ts';
import { isInClass, tallyOf, VERDICTS } from '../model/row.ts';
import type { Skill } from '../model/skill.ts';
import type * as plain from './data.ts';
import { switchPositions } from './lists.ts';

export interface Group extends RowGroup {
  /** All that it counts and that its keys act on, also those which are listed among the broken. */
  members: readonly Row[];
  /** Those listed below it, and after them a long run of disabled ones, which folds on its own. */
  rows: readonly Row[];
  disabled: readonly Row[];
  /** It is nothing but such a run. */
  isDisabled?: boolean;
  isPluginOn?: boolean;
}

/** The row of a group, or of a part of one. */
export interface Header extends plain.GroupHeader {
  members: readonly Row[];
}

/** From this many, disabled skills start folded. */
export const LONG_RUN = 8;
/** With room for fewer lines, a group is folded and not shown in part. */
const LEAST_PART = 3;

const runKey = ({ key }: Group) => `${key} disabled`;

const kindsIn = ({ rows }: Group) => [...groupBy(rows, ({ verdict }) => verdict).values()];

const severityOf = ({ verdict }: Row) => VERDICTS.indexOf(verdict);

/**
 * Gives a fold to each group that has none yet, so that the first screen has every fault and every group's own row. What
 * room is left goes to the groups with the worst rows, and the first that does not fit shows its start. So do
 * faults that would fill more than the whole screen.
 */
function foldToFit(groups: readonly Group[], folds: Record<string, plain.Fold>, height: number): void {
  const fresh = groups.filter(({ key }) => folds[key] === undefined);
  const lengthOf = ({ rows, disabled }: Group) => rows.length + Math.sign(disabled.length);
  const linesOf = (group: Group, fold = folds[group.key] ?? 'folded') =>
    fold === 'folded' ? 0 : fold === 'open' ? lengthOf(group) : fold + 1;
  let used = groups.reduce((sum, group) => sum + linesOf(group), 0);

  const worstOf = ({ rows }: Group) => severityOf(rows[0] as Row);
  for (const group of fresh.sort((a, b) => worstOf(a) - worstOf(b))) {
    const room = height - groups.length - used;
    // The cursor needs a skill to start on.
    const mustShow = used === 0;
    // The last group has nothing to push out of view, unless it has faults of several kinds.
    const isLast = group === groups.at(-1) && (group.implies !== 'broken' || kindsIn(group).length === 1);
    const part = (least: number) => (isLast ? 'open' : Math.max(room - 1, least));
    let fold: plain.Fold = 'folded';
    if (group.rows.every(({ verdict }) => isInClass(verdict, 'broken')))
      fold = lengthOf(group) < height ? 'open' : part(Math.ceil(height / 2));
    else if (group.isDisabled && !mustShow) fold = 'folded';
    else if (lengthOf(group) <= room) fold = 'open';
    else if (mustShow || room >= LEAST_PART) fold = part(1);
    folds[group.key] = fold;
    used += linesOf(group);
  }
}

/** A part of a group is its start. Among faults each kind takes its turn, so that many of one hide no other. */
function shownRows(group: Group, fold: plain.Fold | undefined): readonly Row[] {
  const { rows, implies } = group;
  if (typeof fold !== 'number') return fold === 'folded' ? [] : rows;
  if (implies !== 'broken') return rows.slice(0, fold);
  const turns = kindsIn(group).flatMap((kind) => kind.slice(0, fold).map((row, turn) => ({ row, turn })));
  const picked = new Set(
    turns
      .sort((a, b) => a.turn - b.turn)
      .map(({ row }) => row)
      .slice(0, fold),
  );
  return rows.filter((row) => picked.has(row));
}

/** Unfolds whatever hides a row. */
function reveal(groups: readonly Group[], folds: Record<string, plain.Fold>, key: string): void {
  const isIt = (row: Row) => row.key === key;
  for (const group of groups) {
    const isInRun = group.disabled.some(isIt);
    if (isInRun) folds[runKey(group)] = 'open';
    if (isInRun || (group.rows.some(isIt) && !shownRows(group, folds[group.key]).some(isIt))) folds[group.key] = 'open';
  }
}

interface FlattenOptions extends Pick<plain.OutlineQuery, 'folds' | 'height' | 'reveal'> {
  /** Then every group starts open. */
  isFiltered: boolean;
  /** Otherwise a new cursor starts at the top. */
  startsAtWorst: boolean;
}

export function flatten(groups: readonly Group[], options: FlattenOptions) {
  const folds = { ...options.folds };
  if (options.isFiltered) for (const { key } of groups) folds[key] ??= 'open';
  else foldToFit(groups, folds, options.height ?? Number.POSITIVE_INFINITY);
  if (options.reveal !== undefined) reveal(groups, folds, options.reveal);

  const items: (Header | Row)[] = [];
  const headers: Header[] = [];
  const starts: number[] = [];
  function add(header: Omit<Header, 'standsFor'>, hiddenCount: number, rows: readonly Row[] = []): void {
    headers.push({ ...header, standsFor: hiddenCount });
    starts.push(items.push(headers.at(-1) as Header) - 1);
    for (const row of rows) items.push(row);
  }

  for (const group of groups) {
    const { key, label, plugin, implies, isPluginOn, members, rows, disabled } = group;
    const shown = shownRows(group, folds[key]);
    const listedCount = rows.length + disabled.length;
    const header = { key, label, plugin, implies, isPluginOn, members, listedCount };
    add(header, shown.length === 0 ? listedCount : 0, shown);
    if (shown.length === 0) continue;
    if (shown.length < rows.length) {
      const isShown = new Set(shown);
      const rest = rows.filter((row) => !isShown.has(row)).concat(disabled);
      add(
        { key: `${key} more`, label, plugin, parent: key, part: 'more', members: rest, listedCount: rest.length },
        rest.length,
      );
    } else if (disabled.length > 0) {
      const run = { key: runKey(group), label, plugin, parent: key, members: disabled, listedCount: disabled.length };
      const isOpen = folds[run.key] === 'open';
      add({ ...run, part: 'disabled' }, isOpen ? 0 : disabled.length, isOpen ? disabled : []);
    }
  }
  for (const group of groups) if (group.disabled.length > 0) folds[runKey(group)] ??= 'folded';

  const open = starts.filter((_, at) => headers[at]?.standsFor === 0).map((start) => start + 1);
  const severityAt = (index: number) => severityOf(items[index] as Row);
  const first = options.startsAtWorst
    ? open.sort((a, b) => severityAt(a) - severityAt(b))[0]
    : open.find((index) => index === 1);
  return {
    items,
    headers,
    first,
    summary: { folds, isAnyOpen: open.length > 0 },
    headerAbove: (index: number) => headers[starts.findLastIndex((start) => start < index)] as Header,
  };
}

const switchableIn = (rows: readonly Row[]) =>
  rows.map(({ skill }) => skill).filter((skill) => skill?.valid) as Skill[];

export const totalsOfRows = memoizeWeak((rows: readonly Row[]): plain.GroupTotals => {
  let [cost, count, last] = [0, 0, 0];
  for (const { decision, use } of rows) {
    cost += decision?.cost ?? 0;
    count += use?.count ?? 0;
    if (use?.count) last = Math.max(last, use.last);
  }
  return {
    count: rows.length,
    tally: tallyOf(rows),
    cost,
    use: rows.some(({ use }) => use) ? { count, last } : undefined,
    switches: switchPositions(switchableIn(rows)),
  };
});

const COSTLIEST_COUNT = 10;
/** Some hosts take too long to work out a switch of more skills than this, which each need a rule of their own. */
const MOST_IN_WHAT_IF = 500;

/** Who would gain if the group were disabled. Where everything fits already, no one would. */
function gainsWithout(view: LibraryView, { members }: Header): plain.GroupDetail['gains'] {
  const skills = switchableIn(members).filter(({ enabled }) => enabled);
  const wholePlugins = skills.some((skill) => skill.plugin !== undefined);
  const isTooMany = skills.filter(({ plugin }) => plugin === undefined).length > MOST_IN_WHAT_IF;
  if (!overflows(view.report) || skills.length === 0 || isTooMany) return undefined;
  const after = viewAfter(view, { action: 'disable', refs: skills.map(({ ref }) => ref), wholePlugins });
  const { entered, grew } = effectBetween(view, after);
  return { entered, grew };
}

export function describeGroup(view: LibraryView, header: Header, skipWhatIfs?: boolean): plain.GroupDetail {
  const { members } = header;
  const costOf = ({ decision }: Row) => decision?.cost ?? 0;
  return {
    costliest: members
      .filter(costOf)
      .sort((a, b) => costOf(b) - costOf(a))
      .slice(0, COSTLIEST_COUNT)
      .map((row) => ({ name: shortNameOf(row, header), cost: costOf(row) })),
    needs: members.reduce((sum, { decision }) => sum + (decision?.needs ?? 0), 0),
    entryCount: members.filter(({ status }) => status === 'advertised' || status === 'budget').length,
    usedCount: members.filter(({ use }) => use?.count).length,
    gains: skipWhatIfs ? undefined : gainsWithout(view, header),
  };
}
