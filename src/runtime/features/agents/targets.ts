// Picks rows of the grid, by a target or by a filter.

import { parseFilter } from '../../catalog/filter.ts';
import type { Row } from '../../catalog/rows.ts';
import { candidatesFor } from '../../catalog/targets.ts';
import type { LibraryView } from '../../catalog/view.ts';
import { findHost, HOST_NAMES, HOSTS, hostById } from '../../hosts/index.ts';
import { memoizeWeak } from '../../model/collections.ts';
import { shortPath } from '../../model/environment.ts';
import { compileFilter, DISPUTED, needsUsage, SPLIT } from '../../model/filter.ts';
import type { Host, HostOutline } from '../../model/host.ts';
import { didYouMean, nearest } from '../../model/nearest.ts';
import { ok, type Result, refuse } from '../../model/result.ts';
import { VERDICT_TERMS, type Verdict } from '../../model/row.ts';
import { isSpare } from '../lifecycle/copies.ts';
import { type Grid, type GridRow, isDisputed, isSplit } from './grid.ts';
import { disagreementOn } from './sections.ts';

const filesByCopy = memoizeWeak(
  ({ rows }: Grid) =>
    new Map<Row, GridRow>(
      rows.flatMap((row) => row.cells.flatMap((cell) => cell.rows.map((copy) => [copy, row] as const))),
    ),
);

/** For each agent, the files that a ref, id or path names among its copies. */
function candidates(grid: Grid, target: string): GridRow[][] {
  return grid.views.map((view) => [
    ...new Set(candidatesFor(view, target).flatMap((copy) => filesByCopy(grid).get(copy) ?? [])),
  ]);
}

function ambiguous({ views: [view] }: Grid, target: string, files: readonly GridRow[]) {
  const refs = files.map(({ first }) => first.key);
  const names =
    new Set(refs).size === refs.length || !view ? refs : files.map(({ first }) => shortPath(view.env, first.path));
  return refuse('ambiguous', `"${target}" has ${files.length} copies. Name one: ${names.join(', ')}`);
}

function notFound({ rows }: Grid, target: string) {
  const close = nearest(target, rows, ({ first }) => (target.includes(':') ? [first.key] : [first.id, first.name]));
  return refuse(
    'not_found',
    `No agent has a skill file "${target}".${didYouMean(close.map(({ first }) => first.key))}`,
  );
}

/** The target's file for each agent. They may each have a copy of their own, but none may have two. */
export function filesNamed(grid: Grid, target: string): Result<GridRow[], 'ambiguous' | 'not_found'> {
  const perAgent = candidates(grid, target);
  const several = perAgent.find(({ length }) => length > 1);
  if (several) return ambiguous(grid, target, several);
  const files = [...new Set(perAgent.flat())];
  return files.length > 0 ? ok(files) : notFound(grid, target);
}

/** One file: that of the agent `from` if it knows the target, else one that a receiver lacks. */
export function fileNamed(
  grid: Grid,
  target: string,
  from: Host,
  receivers: readonly LibraryView[],
): Result<GridRow, 'ambiguous' | 'not_found'> {
  const perAgent = candidates(grid, target);
  const [own = [], all] = [perAgent[grid.views.findIndex(({ host }) => host === from)], [...new Set(perAgent.flat())]];
  const isLacked = ({ cells }: GridRow) =>
    cells.some(({ view, rows }) => rows.length === 0 && receivers.includes(view));
  const files = [own.filter(isLacked), all.filter(isLacked)].find(({ length }) => length > 0) ?? all;
  const [only] = files;
  if (!only) return notFound(grid, target);
  return files.length === 1 ? ok(only) : ambiguous(grid, target, files);
}

type GridTest = (row: GridRow) => boolean;

/** Beyond the words of one agent's lists, these are taken for a cell: its verdict as JSON gives it, and earlier words. */
const CELL_TERMS: readonly (readonly [word: string, verdicts: readonly Verdict[]])[] = [
  ...VERDICT_TERMS,
  ['not-seen', ['not_seen', 'unseen']],
  ['unknown', ['unknown']],
  ['budget', ['budget']],
  ['over-budget', ['budget']],
  ['host-incompatible', ['host_incompatible']],
];

/** `codex:disabled`. The start of a word is enough. */
function verdictTest(hostId: string, value: string): Result<GridTest> {
  const start = value.replaceAll('_', '-');
  const wanted = new Set(CELL_TERMS.flatMap(([word, verdicts]) => (word.startsWith(start) ? verdicts : [])));
  if (wanted.size === 0)
    return refuse('bad_filter', `${hostId}: takes ${[...VERDICT_TERMS.keys()].join(', ')}, not-seen, unknown.`);
  return ok(({ cells }) => cells.some(({ view, verdict }) => view.host === hostById(hostId) && wanted.has(verdict)));
}

/** `only:claude,codex` keeps the files that just those agents see. The start of an id is enough. */
function readersTest(value: string): Result<GridTest> {
  const starts = value.split(',').filter(Boolean);
  const isNamedBy = ({ id, shortName = id }: HostOutline, start: string) =>
    findHost(start) ? findHost(start)?.id === id : id.startsWith(start) || shortName.startsWith(start);
  if (!starts.every((start) => HOSTS.some((host) => isNamedBy(host, start))))
    return refuse('bad_filter', `only: takes ${HOST_NAMES.join(', ')}.`);
  return ok(({ cells }) => {
    const readers = cells.flatMap(({ view, verdict }) => (verdict === 'not_seen' ? [] : view.host));
    return (
      readers.every((host) => starts.some((start) => isNamedBy(host, start))) &&
      starts.every((start) => readers.some((host) => isNamedBy(host, start)))
    );
  });
}

/** For the words that no copy could match, since they are about an agent that has none, or about several agents. */
function acrossTest(word: string, mayBeCut: boolean): GridTest | undefined {
  // A shorter start would also be that of `disabled`.
  if (word.length >= (mayBeCut ? 'disag' : 'disagree').length && 'disagreements'.startsWith(word))
    return (row) => disagreementOn(row) !== undefined;
  const isMeant = (whole: string) => whole === word || (mayBeCut && word.length > 2 && whole.startsWith(word));
  const wanted: Verdict[] = [];
  if (isMeant('not-seen')) wanted.push('not_seen');
  if (isMeant('unseen') || isMeant('broken')) wanted.push('unseen');
  if (isMeant('unknown')) wanted.push('unknown');
  return wanted.length > 0 ? ({ cells }) => cells.some(({ verdict }) => wanted.includes(verdict)) : undefined;
}

function termTest(term: string): Result<GridTest> {
  if (term.length > 'is:dis'.length && DISPUTED.startsWith(term)) return ok(isDisputed);
  if (term.length > 'is:'.length && SPLIT.startsWith(term)) return ok(isSplit);
  const [, field = '', value = ''] = /^(\w+):([^:]*)$/.exec(term) ?? [];
  if (hostById(field)) return verdictTest(field, value);
  if (field === 'only') return readersTest(value);
  const asksVerdict = field === 'is' || field === 'status';
  const across = acrossTest(asksVerdict ? value.replaceAll('_', '-') : term, asksVerdict);
  const own = copyTest(term, field);
  if (!across) return own;
  return ok(own.ok ? (row) => across(row) || own.value(row) : across);
}

/** A term of one agent's lists, which any agent's copy may meet. */
function copyTest(term: string, field: string): Result<GridTest> {
  const test = parseFilter(term, isSpare, true);
  if (!test.ok && test.reason === 'changes_unknown')
    return refuse(test.reason, `${term} works only in the lists of one agent, since each is reviewed by itself.`);
  if (!test.ok)
    return field === 'is'
      ? refuse(test.reason, `${test.message} Across agents it also takes disagreement, disputed and split.`)
      : test;
  if (needsUsage(term)) return ok((row) => test.value(mostUsedCopy(row) ?? row.first));
  return ok(({ cells }) => cells.some(({ rows }) => rows.some(test.value)));
}

/** A file is unused only if no agent has used it. Nothing where none of the agents that see it has records. */
const mostUsedCopy = ({ cells }: GridRow) =>
  cells
    .flatMap(({ rows }) => rows.filter(({ use }) => use !== undefined))
    .sort((a, b) => (b.use?.count ?? 0) - (a.use?.count ?? 0))[0];

/**
 * The usual filter, which any agent's copy may meet, with `is:disagreement`, `is:disputed`, `is:split`, `only:HOST`
 * and `HOST:VERDICT`.
 * `isUsageKnown` says that at least one agent's rows carry their usage.
 */
export function parseGridFilter(filter: string, isUsageKnown: boolean): Result<GridTest> {
  const test = compileFilter(filter, termTest);
  if (!test.ok || !needsUsage(filter)) return test;
  if (!isUsageKnown)
    return refuse('usage_unknown', 'Usage is unknown: skilltop finds no records of any of these agents.');
  return ok((row) => mostUsedCopy(row) !== undefined && test.value(row));
}

export const hasUsage = ({ views }: Grid) => views.some(({ usage }) => usage !== undefined);
