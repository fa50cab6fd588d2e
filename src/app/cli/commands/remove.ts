import { otherViews } from '../../../runtime/agents/views.ts';
import { parseFilter } from '../../../runtime/catalog/filter.ts';
import { copiesOf, type Row, rowsOf } from '../../../runtime/catalog/rows.ts';
import type { LibraryView } from '../../../runtime/catalog/view.ts';
import { isSpare } from '../../../runtime/lifecycle/copies.ts';
import { isRemovable, planRemove } from '../../../runtime/lifecycle/remove.ts';
import { ok, type Result, refuse } from '../../../runtime/result.ts';
import type { Run } from '../command.ts';
import { applyAsked, fileChangeAnswer } from '../file-change.ts';
import { EMPTY_FILTER, rowsFor } from '../targets.ts';
import { loadViewFor } from '../with-usage.ts';

/** Unlike a switch, a removal may mean an invalid or unseen copy. So an id and a filter count those too. */
function rowsToRemove(view: LibraryView, targets: readonly string[], filter?: string): Result<Row[]> {
  for (const target of targets) {
    const refs = copiesOf(view, target).map(({ key }) => key);
    if (refs.length > 1)
      return refuse('ambiguous', `"${target}" has ${refs.length} copies. Name one: ${refs.join(', ')}`);
  }
  const named = rowsFor(view, targets);
  if (!named.ok || filter === undefined) return named;
  if (filter.trim() === '') return EMPTY_FILTER;
  const test = parseFilter(filter, isSpare, view.usage !== undefined);
  if (!test.ok) return test;
  const matches = rowsOf(view).filter((row) => isRemovable(row) && test.value(row));
  if (matches.length === 0) return refuse('not_found', `No skill of yours matches "${filter}".`);
  return ok([...new Set([...named.value, ...matches])]);
}

export const run: Run<{ filter: string }> = async (request) => {
  const { setting, args, options } = request;
  if (args.length === 0 && options.filter === undefined)
    return refuse('usage', 'Name the skills to remove, or give --filter.');
  const loaded = await loadViewFor(setting, options.filter);
  if (!loaded.ok) return loaded;
  const view = loaded.value;
  const rows = rowsToRemove(view, args, options.filter);
  if (!rows.ok) return rows;
  const plan = await planRemove(view, rows.value, await otherViews(setting));
  return fileChangeAnswer(view, await applyAsked(request, () => plan));
};
