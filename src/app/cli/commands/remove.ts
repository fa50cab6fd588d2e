import { otherViews } from '../../../runtime/agents/views.ts';
import { planRemove } from '../../../runtime/lifecycle/remove.ts';
import { refuse } from '../../../runtime/result.ts';
import { loadView, type Run } from '../command.ts';
import { applyAsked, fileChangeAnswer } from '../file-change.ts';
import { rowsFor } from '../targets.ts';
import { withUsageFor } from '../with-usage.ts';

export const run: Run<{ filter: string }> = async (request) => {
  const { setting, args, options } = request;
  if (args.length === 0 && options.filter === undefined)
    return refuse('usage', 'Name the skills to remove, or give --filter.');
  const loaded = await withUsageFor(await loadView(setting, 'head'), options.filter);
  if (!loaded.ok) return loaded;
  const view = loaded.value;
  const rows = rowsFor(view, args, options.filter);
  if (!rows.ok) return rows;
  const plan = await planRemove(view, rows.value, await otherViews(setting));
  return fileChangeAnswer(view, await applyAsked(request, () => plan));
};
