import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import type { Row } from '../runtime/catalog/rows.ts';
import type { Outcome } from '../runtime/changes/commit.ts';
import { checkSkillPath } from '../runtime/changes/landing.ts';
import type { Plan } from '../runtime/changes/plan.ts';
import { type Environment, shortPath, stateFolder } from '../runtime/environment.ts';
import { readIfPresent } from '../runtime/files.ts';
import { errorMessage, ok, type Result, refuse } from '../runtime/result.ts';

/** No person edits this fast, so the editor has handed the file to a window of its own. */
const HASTY_MS = 1500;

export interface Draft {
  plan: Plan;
  /** Takes what became of the plan. The draft goes once it is saved, and otherwise the outcome says where it is. */
  close(outcome: Outcome): Outcome;
}

/** As in git, the editor's name is shell text and the file is not. */
function runEditor(file: string, line: number | undefined): boolean {
  const editor = process.env.VISUAL || process.env.EDITOR || 'vi';
  const goTo = line && /(^|\/)(n?vim?|nano|emacs|micro|kak)$/.test(editor) ? [`+${line}`] : [];
  return spawnSync('/bin/sh', ['-c', `${editor} "$@"`, editor, ...goTo, file], { stdio: 'inherit' }).status === 0;
}

function original(env: Environment, { path: file, id }: Pick<Row, 'path' | 'id'>): Result<Buffer> {
  try {
    const bytes = file ? readIfPresent(file) : undefined;
    if (!bytes) return refuse('no_file', `${id} has no file to edit.`);
    const writable = checkSkillPath(env, file);
    return writable.ok ? ok(bytes) : writable;
  } catch (error) {
    return refuse('read_failed', `${shortPath(env, file)} cannot be edited: ${errorMessage(error)}.`);
  }
}

/** Opens a copy in the user's editor, so that the edit is one change that can be undone. The caller frees the terminal. */
export function editDraft(
  env: Environment,
  target: Pick<Row, 'path' | 'id'> & { ref?: string; line?: number },
): Result<Draft> {
  const before = original(env, target);
  if (!before.ok) return before;
  const drafts = path.join(stateFolder(env), 'drafts');
  fs.mkdirSync(drafts, { recursive: true, mode: 0o700 });
  const folder = fs.mkdtempSync(path.join(drafts, `${target.id.replace(/[^\w-]+/g, '-').slice(0, 64)}-`));
  const file = path.join(folder, path.basename(target.path));
  fs.writeFileSync(file, before.value);

  const startedAt = Date.now();
  const succeeded = runEditor(file, target.line);
  const after = readIfPresent(file) ?? before.value;
  const isChanged = !after.equals(before.value);
  const mayBeOpen = succeeded && !isChanged && Date.now() - startedAt < HASTY_MS;
  const discard = () => fs.rmSync(folder, { recursive: true, force: true });
  const kept = `Your text is in ${shortPath(env, file)}.`;
  if (!isChanged && !mayBeOpen) discard();
  if (!succeeded)
    return refuse(
      'editor_failed',
      `Nothing was changed: the editor in $VISUAL or $EDITOR failed.${isChanged ? ` ${kept}` : ''}`,
    );

  const hint = `If the editor is still open, it shows the copy ${shortPath(env, file)}. Make it wait, as in EDITOR="code --wait".`;
  return ok({
    plan: {
      action: 'edit',
      subject: target.id,
      refs: target.ref ? [target.ref] : [],
      notes: mayBeOpen ? [hint] : [],
      edits: isChanged ? [{ path: target.path, before: before.value, after, keys: [] }] : [],
    },
    close(outcome) {
      if (!isChanged) return outcome;
      if (!outcome.ok) return refuse(outcome.reason, `${outcome.message} ${kept}`);
      if (!outcome.value.done) return ok({ ...outcome.value, notes: [kept] });
      discard();
      return outcome;
    },
  });
}
