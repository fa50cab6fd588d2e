import { parseFilter } from '../catalog/filter.ts';
import { compileFilter } from '../catalog/terms.ts';
import { hostById } from '../hosts/index.ts';
import { ok, type Result, refuse } from '../result.ts';
import { type GridRow, isDisputed, isSplit, VERDICT_WORDS } from './grid.ts';

type GridTest = (row: GridRow) => boolean;

export const DISPUTED = 'is:disputed';
export const SPLIT = 'is:split';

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
  const test = parseFilter(term);
  return test.ok ? ok(({ cells }) => cells.some(({ rows }) => rows.some(test.value))) : test;
}

/** The usual filter, which any agent's copy may meet, with `is:disputed`, `is:split` and `HOST:VERDICT`. */
export const parseGridFilter = (filter: string) => compileFilter(filter, termTest);
