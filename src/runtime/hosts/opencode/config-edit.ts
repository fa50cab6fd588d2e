import { isUtf8 } from 'node:buffer';
import { applyEdits, modify, visit } from 'jsonc-parser';
import type { PlannedEdit } from '../../changes/plan.ts';
import type { Environment } from '../../environment.ts';
import { describeBytes, LIMITS } from '../../limits.ts';
import { ok, type Result, refuse } from '../../result.ts';
import type { Source } from './config.ts';
import type { RuleChange } from './rule-changes.ts';
import { parseDocument, parseJsonc, type Settings } from './settings.ts';

function editJson(original: string, changes: readonly RuleChange[]): string {
  // Formatting would lay out the user's own lines anew, so only a new file gets it.
  const options = original === '' ? { formattingOptions: { insertSpaces: true, tabSize: 2 } } : {};
  const set = (text: string, path: readonly string[], value: unknown) =>
    applyEdits(text, modify(text, [...path], value, options));
  return changes.reduce(
    (text, { path, after, last }) => set(last ? set(text, path, undefined) : text, path, after),
    original || '{}\n',
  );
}

function commentsIn(text: string): number {
  let count = 0;
  visit(text, { onComment: () => void count++ });
  return count;
}

/** The edit of a config file, and what OpenCode reads from its new bytes. */
export function editOf(
  env: Environment,
  { path = '', shown, bytes }: Source,
  changes: readonly RuleChange[],
): Result<{ edit: PlannedEdit; document: Settings }> {
  if (bytes && !isUtf8(bytes))
    return refuse('not_utf8', `${shown} is not UTF-8, so an edit would damage it. Save it as UTF-8.`);
  const before = bytes?.toString() ?? '';
  if (!parseJsonc(before).ok)
    return refuse('not_editable', `${shown} is JSON only once its {env:...} is filled in. Edit it by hand.`);
  const text = editJson(before, changes);
  if (commentsIn(text) < commentsIn(before))
    return refuse('not_editable', `The edit would remove a comment beside the rule in ${shown}. Edit it by hand.`);
  const after = Buffer.from(text);
  if (after.length > LIMITS.fileBytes)
    return refuse('too_large', `${shown} would pass the limit of ${describeBytes(LIMITS.fileBytes)}.`);
  const read = parseDocument(text, env.variables);
  if (!read.ok) return refuse(read.reason, `${shown} cannot be edited: ${read.message}.`);
  const keys = changes.map(({ last, ...key }) => key);
  return ok({ edit: { path, before: bytes, after, keys }, document: read.value });
}
