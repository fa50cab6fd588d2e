import { editJson } from '../../changes/json-edit.ts';
import type { PlannedEdit } from '../../changes/plan.ts';
import { checkedEdit } from '../../changes/settings-edit.ts';
import type { Environment } from '../../environment.ts';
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
  const before = bytes?.toString() ?? '';
  if (!parseJsonc(before).ok)
    return refuse('not_editable', `${shown} is JSON only once its {env:...} is filled in. Edit it by hand.`);
  const text = editJson(before, changes);
  const keys = changes.map(({ last, ...key }) => key);
  const edit = checkedEdit(shown, { path, before: bytes, after: Buffer.from(text), keys });
  if (!edit.ok) return edit;
  const read = parseDocument(text, env.variables);
  if (!read.ok) return refuse(read.reason, `${shown} cannot be edited: ${read.message}.`);
  return ok({ edit: edit.value, document: read.value });
}
