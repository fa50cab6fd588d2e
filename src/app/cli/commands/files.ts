// The commands that compare, edit and remove skill files.

import { BLANK, wrapped } from '../../../components/prose.ts';
import { briefPath } from '../../../runtime/model/environment.ts';
import { ok, refuse } from '../../../runtime/model/result.ts';
import { runEditor } from '../../editor.ts';
import { changeDiff, describeComparison, diffLines, diffText } from '../../present/diffs.ts';
import { findingJson, findingLines } from '../../present/findings.ts';
import { describeCause } from '../../present/verdict.ts';
import { changeAnswer, changeCommand, makeChange, withDiff } from '../changes.ts';
import type { Run } from '../command.ts';
import { scan, scanFor } from '../command.ts';

export const diff: Run = async (request) => {
  const { session, args } = request;
  await scan(request);
  const compared = await session.run({ kind: 'compare', targets: args });
  if (!compared.ok) return compared;
  const comparisons = compared.value;
  if (comparisons.length === 0)
    return refuse('one_copy', `${args[0]} has only one copy. To compare two skills, name both.`);
  return ok({
    json: () => ({
      comparisons: comparisons.map(({ left, right, likeness, diff, otherFiles, advice }) => ({
        ...{ left: left.key, right: right.key, likeness, otherFiles, spare: advice?.spare },
        diff: diff && diffText(diffLines(diff)),
      })),
    }),
    lines: () =>
      wrapped(comparisons.flatMap((comparison) => [BLANK, ...describeComparison(comparison)]).slice(1), Infinity),
  });
};

export const edit: Run = async (request) => {
  const {
    session,
    start: { env },
    args,
    options,
  } = request;
  await scan(request, { bodies: true });
  const found = session.detail(args[0] ?? '', { skipWhatIfs: true });
  if (!found.ok) return found;
  const { path, id, skill } = found.value.row;
  const draft = await session.run({ kind: 'draft', target: { path, id, ref: skill?.ref } });
  if (!draft.ok) return draft;
  // With --json, stdout is the document's alone.
  const editorSucceeded = runEditor(draft.value, undefined, options.json ? process.stderr : process.stdout);
  const made = await makeChange(request, { kind: 'edit', draft: draft.value, editorSucceeded }, { onlyIfRisky: true });
  if (!made.ok) return made;

  const change = withDiff(changeAnswer(env, made.value), changeDiff(made.value));
  const row = session.rows({ list: 'inventory' }).items.find((each) => each.path === path);
  const edited = row && session.detail(row.key, { skipWhatIfs: true });
  if (!edited?.ok || options.dryRun) return ok(change);
  const { status } = edited.value.row;
  const { newFindings } = made.value;
  if (!newFindings) return ok({ ...change, json: () => ({ ...change.json(), status }) });
  return ok({
    json: () => ({ ...change.json(), status, findings: newFindings.map(findingJson) }),
    lines: async (width) => [
      ...(await change.lines(width)),
      [],
      ...wrapped(describeCause(edited.value, 'command', { host: options.host }), width),
      ...newFindings.flatMap((finding) => [[], ...findingLines(finding, (file) => briefPath(env, file), width)]),
    ],
  });
};

export const remove: Run<{ filter: string }> = async (request) => {
  const {
    args,
    options: { filter },
  } = request;
  if (args.length === 0 && filter === undefined) return refuse('usage', 'Name the skills to remove, or give --filter.');
  const scanned = await scanFor(request, { filter });
  return scanned.ok ? changeCommand(request, { kind: 'remove', targets: args, filter }) : scanned;
};
