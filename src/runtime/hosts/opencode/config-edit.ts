import { isUtf8 } from 'node:buffer';
import { editJson } from '../../changes/json-edit.ts';
import type { PlannedEdit } from '../../changes/plan.ts';
import type { Environment } from '../../environment.ts';
import { describeBytes, LIMITS } from '../../limits.ts';
import { ok, type Result, refuse } from '../../result.ts';
import type { Source } from './config.ts';
import type { RuleChange } from './rule-changes.ts';
import { parseDocument, parseJsonc, type Settings } from './settings.ts';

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
  const after = Buffer.from(text);
  if (after.length > LIMITS.fileBytes)
    return refuse('too_large', `${shown} would pass the limit of ${describeBytes(LIMITS.fileBytes)}.`);
  const read = parseDocument(text, env.variables);
  if (!read.ok) return refuse(read.reason, `${shown} cannot be edited: ${read.message}.`);
  const keys = changes.map(({ last, ...key }) => key);
  return ok({ edit: { path, before: bytes, after, keys }, document: read.value });
}
