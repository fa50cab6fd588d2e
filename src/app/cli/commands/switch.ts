import { applyIntent } from '../../../runtime/changes/apply.ts';
import type { Switch } from '../../../runtime/changes/plan.ts';
import { refuse } from '../../../runtime/result.ts';
import { changeAnswer } from '../answers.ts';
import { loadView, type Run } from '../command.ts';
import { rowsFor } from '../targets.ts';

/** Each switch is a command of its name. */
export const run: Run<{ filter: string; plugin: boolean }> = async ({ name, setting, args, options }) => {
  if (args.length === 0 && options.filter === undefined)
    return refuse('usage', `Name the skills to ${name}, or give --filter.`);
  const view = await loadView(setting, 'head');
  const rows = rowsFor(view, args, options.filter);
  if (!rows.ok) return rows;
  const unseen = rows.value.find((row) => !row.skill);
  if (unseen) return refuse('unseen', `No switch affects ${unseen.id}. ${unseen.message} ${unseen.remedy}`);
  const refs = rows.value.map(({ key }) => key);
  const intent = { action: name as Switch, refs, layer: options.scope, wholePlugins: options.plugin };
  return changeAnswer(view, await applyIntent(view.host, view.env, view.discovery, intent, options.dryRun), intent);
};
