import { wrapped } from '../../../components/prose.ts';
import { explain } from '../../../runtime/catalog/explain.ts';
import { rowsOf } from '../../../runtime/catalog/rows.ts';
import { resolveTarget } from '../../../runtime/catalog/targets.ts';
import { applyPlan } from '../../../runtime/changes/apply.ts';
import { stillHolding } from '../../../runtime/changes/still-holding.ts';
import { ok } from '../../../runtime/result.ts';
import { editDraft } from '../../editor.ts';
import { diffLines } from '../../present/diff.ts';
import { verdictOf } from '../../present/skill.ts';
import { changeAnswer, withDiff } from '../answers.ts';
import { loadView, type Run } from '../command.ts';

export const run: Run = async ({ setting, args: [target = ''], options }) => {
  const { host, env } = setting;
  const before = await loadView(setting, 'head');
  const row = resolveTarget(before, target);
  if (!row.ok) return row;
  // With --json, stdout is the document's alone.
  const output = options.json ? process.stderr : process.stdout;
  const draft = editDraft(env, { ...row.value, ref: row.value.skill?.ref }, output);
  if (!draft.ok) return draft;
  const { plan, close } = draft.value;
  const outcome = close(await applyPlan({ host: host.id }, env, () => stillHolding(plan), options.dryRun));
  const after = await loadView(setting, 'head');
  const diff = options.dryRun ? plan.edits.flatMap((edit) => diffLines(String(edit.before), String(edit.after))) : [];
  const change = withDiff(changeAnswer(before, outcome, undefined, after), diff);
  const edited = rowsOf(after).find(({ path }) => path === row.value.path);
  if (!change.ok || !edited || options.dryRun) return change;
  return ok({
    json: () => ({ ...change.value.json(), status: edited.status }),
    lines: async (width) => [
      ...(await change.value.lines(width)),
      ...wrapped(verdictOf(edited, explain(after, edited, true)), width),
    ],
  });
};
