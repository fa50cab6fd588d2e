import { hasUsage, parseGridFilter } from '../../../runtime/agents/filter.ts';
import type { Grid, GridRow } from '../../../runtime/agents/grid.ts';
import { intentsFor, type Switching } from '../../../runtime/agents/intents.ts';
import { planEverywhere } from '../../../runtime/agents/switch.ts';
import { filesNamed } from '../../../runtime/agents/targets.ts';
import { ALL_HOSTS } from '../../../runtime/model/row.ts';
import { ok, type Result, refuse } from '../../../runtime/result.ts';
import { sharedChangeAnswer } from '../answers.ts';
import type { Answer, Request } from '../command.ts';
import { applyAsked } from '../file-change.ts';
import { loadGridFor } from '../grid.ts';
import { EMPTY_FILTER } from '../targets.ts';

function filesFor(grid: Grid, targets: readonly string[], filter: string | undefined): Result<GridRow[]> {
  const files: GridRow[] = [];
  for (const target of targets) {
    const named = filesNamed(grid, target);
    if (!named.ok) return named;
    files.push(...named.value);
  }
  if (filter === undefined) return ok([...new Set(files)]);
  if (filter.trim() === '') return EMPTY_FILTER;
  const test = parseGridFilter(filter, hasUsage(grid));
  if (!test.ok) return test;
  const matches = grid.rows.filter((row) => row.first.skill.valid && test.value(row));
  return matches.length > 0
    ? ok([...new Set(files.concat(matches))])
    : refuse('not_found', `No valid skill matches "${filter}".`);
}

/** A switch under `--host all`. */
export async function switchEverywhere(
  request: Request<{ filter: string }>,
  switching: Switching,
): Promise<Result<Answer>> {
  const { setting, args, options } = request;
  const grid = await loadGridFor(request, options.filter);
  const files = filesFor(grid, args, options.filter);
  if (!files.ok) return files;
  const plan = () => planEverywhere(files.value, switching);
  const outcome = await applyAsked(request, plan, { origin: { host: ALL_HOSTS, across: true }, onlyIfRisky: true });
  const intents = intentsFor(files.value, switching);
  return sharedChangeAnswer(
    setting.env,
    grid.views.map((before) => ({ before, intent: intents.find(({ view }) => view === before)?.intent })),
    outcome,
  );
}
