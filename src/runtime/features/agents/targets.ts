import type { Row } from '../../catalog/rows.ts';
import { candidatesFor } from '../../catalog/targets.ts';
import { memoizeWeak } from '../../model/collections.ts';
import { shortPath } from '../../model/environment.ts';
import { didYouMean, nearest } from '../../model/nearest.ts';
import { ok, type Result, refuse } from '../../model/result.ts';
import type { Grid, GridRow } from './grid.ts';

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

/** One file: that of the agent in column `from` if it knows the target, else one that the agent in `to` lacks. */
export function fileNamed(
  grid: Grid,
  target: string,
  from: number,
  to: number,
): Result<GridRow, 'ambiguous' | 'not_found'> {
  const perAgent = candidates(grid, target);
  const all = [...new Set(perAgent.flat())];
  const isLacked = ({ cells }: GridRow) => cells[to]?.verdict === 'not_seen';
  const files = [(perAgent[from] ?? []).filter(isLacked), all.filter(isLacked)].find(({ length }) => length > 0) ?? all;
  const [only] = files;
  if (!only) return notFound(grid, target);
  return files.length === 1 ? ok(only) : ambiguous(grid, target, files);
}
