import { wrapped } from '../../../components/prose.ts';
import { explain } from '../../../runtime/catalog/explain.ts';
import { rowsOf } from '../../../runtime/catalog/rows.ts';
import { resolveTarget } from '../../../runtime/catalog/targets.ts';
import { isEmptyPlan } from '../../../runtime/changes/plan.ts';
import { checkFile, newFindings } from '../../../runtime/doctor/checkup.ts';
import { briefPath } from '../../../runtime/environment.ts';
import { checkUnchanged } from '../../../runtime/hosts/apply.ts';
import { ok } from '../../../runtime/result.ts';
import { editDraft } from '../../editor.ts';
import { diffLines } from '../../present/diff.ts';
import { findingJson, findingLines } from '../../present/findings.ts';
import { verdictOf } from '../../present/skill.ts';
import { changeAnswer, withDiff } from '../answers.ts';
import { loadView, type Run } from '../command.ts';
import { applyAsked } from '../file-change.ts';

export const run: Run = async (request) => {
  const { setting, args, options } = request;
  const { env } = setting;
  const before = await loadView(setting, 'full');
  const row = resolveTarget(before, args[0] ?? '');
  if (!row.ok) return row;
  const earlier = await checkFile(before, row.value.path);
  // With --json, stdout is the document's alone.
  const output = options.json ? process.stderr : process.stdout;
  const draft = editDraft(env, { ...row.value, ref: row.value.skill?.ref }, output);
  if (!draft.ok) return draft;
  const { plan, close } = draft.value;
  const outcome = close(await applyAsked(request, () => checkUnchanged(plan), { onlyIfRisky: true }));
  const after = await loadView(setting, 'full');
  const diff = options.dryRun ? plan.edits.flatMap((edit) => diffLines(String(edit.before), String(edit.after))) : [];
  const change = withDiff(changeAnswer(before, outcome, undefined, after), diff);
  const edited = rowsOf(after).find(({ path }) => path === row.value.path);
  if (!change.ok || !edited || options.dryRun) return change;
  if (isEmptyPlan(plan))
    return ok({ ...change.value, json: () => ({ ...change.value.json(), status: edited.status }) });
  const caused = newFindings(earlier, await checkFile(after, edited.path));
  return ok({
    json: () => ({ ...change.value.json(), status: edited.status, findings: caused.map(findingJson) }),
    lines: async (width) => [
      ...(await change.value.lines(width)),
      ...wrapped(verdictOf(edited, explain(after, edited, true), 'command'), width),
      ...caused.flatMap((finding) => [[], ...findingLines(finding, (file) => briefPath(env, file), width)]),
    ],
  });
};
