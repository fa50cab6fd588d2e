import { parseFilter } from '../../../runtime/catalog/filter.ts';
import { skillRows } from '../../../runtime/catalog/rows.ts';
import { resolveTarget } from '../../../runtime/catalog/targets.ts';
import type { LibraryView } from '../../../runtime/catalog/view.ts';
import { applyIntent } from '../../../runtime/changes/apply.ts';
import type { Switch } from '../../../runtime/changes/plan.ts';
import { ok, type Result, refuse } from '../../../runtime/result.ts';
import { changeAnswer } from '../answers.ts';
import { loadView, type Run } from '../command.ts';

function refsFor(view: LibraryView, targets: readonly string[], filter: string | undefined): Result<string[]> {
  const refs: string[] = [];
  for (const target of targets) {
    const row = resolveTarget(view, target);
    if (!row.ok) return row;
    if (!row.value.skill)
      return refuse('unseen', `No switch affects ${target}. ${row.value.message} ${row.value.remedy}`);
    refs.push(row.value.key);
  }
  if (filter === undefined) return ok(refs);
  const test = parseFilter(filter);
  if (!test.ok) return test;
  const matches = skillRows(view).filter((row) => row.skill.valid && test.value(row));
  if (matches.length === 0) return refuse('not_found', `No valid skill matches "${filter}".`);
  return ok(refs.concat(matches.map(({ key }) => key)));
}

/** Each switch is a command of its name. */
export const run: Run<{ filter: string; plugin: boolean }> = async ({ name, setting, args, options }) => {
  // An empty filter, as from an unset shell variable, would match every skill.
  if (options.filter?.trim() === '') return refuse('usage', '--filter is empty.');
  if (args.length === 0 && options.filter === undefined)
    return refuse('usage', `Name the skills to ${name}, or give --filter.`);
  const view = await loadView(setting, 'head');
  const refs = refsFor(view, args, options.filter);
  if (!refs.ok) return refs;
  const intent = { action: name as Switch, refs: refs.value, layer: options.scope, wholePlugins: options.plugin };
  return changeAnswer(view, await applyIntent(view.host, view.env, view.discovery, intent, options.dryRun), intent);
};
