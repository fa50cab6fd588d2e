import type { Switch } from '../../../runtime/changes/plan.ts';
import { ALL_HOSTS } from '../../../runtime/model/row.ts';
import { refuse } from '../../../runtime/result.ts';
import type { Run } from '../command.ts';
import { intentAnswer } from '../file-change.ts';
import { skillsFor } from '../targets.ts';
import { loadViewFor } from '../with-usage.ts';

/** Each switch is a command of its name. */
export const run: Run<{ filter: string; plugin: boolean }> = async (request) => {
  const { name, setting, args, options } = request;
  if (args.length === 0 && options.filter === undefined)
    return refuse('usage', `Name the skills to ${name}, or give --filter.`);
  const switching = { action: name as Switch, layer: options.scope, wholePlugins: options.plugin };
  if (options.host === ALL_HOSTS) return (await import('./switch-all.ts')).switchEverywhere(request, switching);
  const loaded = await loadViewFor(setting, options.filter);
  if (!loaded.ok) return loaded;
  const view = loaded.value;
  const rows = skillsFor(view, args, options.filter);
  if (!rows.ok) return rows;
  const intent = { ...switching, refs: rows.value.map(({ key }) => key) };
  return intentAnswer(request, view, intent);
};
