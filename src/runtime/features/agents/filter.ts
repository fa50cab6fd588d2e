import { parseFilter } from '../../catalog/filter.ts';
import { hostById } from '../../hosts/index.ts';
import { compileFilter, DISPUTED, needsUsage, SPLIT } from '../../model/filter.ts';
import { ok, type Result, refuse } from '../../model/result.ts';
import { VERDICT_WORDS } from '../../model/row.ts';
import { isSpare } from '../lifecycle/copies.ts';
import { type Grid, type GridRow, isDisputed, isSplit } from './grid.ts';

type GridTest = (row: GridRow) => boolean;

/** `codex:disabled`. The start of any word of a verdict is enough. */
function verdictTest(hostId: string, value: string): Result<GridTest> {
  const spellings = Object.entries(VERDICT_WORDS).map(([verdict, word]) => [verdict, word.replace(' ', '-')]);
  const wanted = new Set(
    spellings.filter((all) => all.some((one) => one.startsWith(value))).map(([verdict]) => verdict),
  );
  if (wanted.size === 0)
    return refuse('bad_filter', `${hostId}: takes ${spellings.map(([, word]) => word).join(', ')}.`);
  return ok(({ cells }) => cells.some(({ view, verdict }) => view.host.id === hostId && wanted.has(verdict)));
}

function termTest(term: string): Result<GridTest> {
  if (term.length > 'is:dis'.length && DISPUTED.startsWith(term)) return ok(isDisputed);
  if (term.length > 'is:'.length && SPLIT.startsWith(term)) return ok(isSplit);
  const [, field = '', value = ''] = /^(\w+):([^:]*)$/.exec(term) ?? [];
  if (hostById(field)) return verdictTest(field, value);
  const test = parseFilter(term, isSpare, true);
  if (!test.ok)
    return field === 'is'
      ? refuse(test.reason, `${test.message} Across agents it also takes disputed and split.`)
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
 * The usual filter, which any agent's copy may meet, with `is:disputed`, `is:split` and `HOST:VERDICT`.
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
