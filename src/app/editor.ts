import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import type { Row } from '../runtime/catalog/rows.ts';
import type { Outcome } from '../runtime/changes/commit.ts';
import type { Plan } from '../runtime/changes/plan.ts';
import { type Environment, shortPath, stateFolder } from '../runtime/environment.ts';
import { readIfPresent } from '../runtime/files.ts';
import { errorMessage, ok, type Result, refuse } from '../runtime/result.ts';
import { checkSkillPath } from '../runtime/write-target.ts';

/** These open a window and return at once, unless they are told to wait. */
const WAIT_OPTIONS: readonly (readonly [editor: RegExp, option: string])[] = [
  [/^(code(-insiders|-oss)?|codium|cursor|windsurf|subl|zed(itor)?|mate|bbedit|gedit|idea)$/, '--wait'],
  [/^[gm]vim$/, '--nofork'],
  [/^kate$/, '--block'],
];

export interface Draft {
  plan: Plan;
  /** Takes what became of the plan. The draft goes once it is saved, and otherwise the outcome says where it is. */
  close(outcome: Outcome): Outcome;
}

/** As in git, the editor's name is shell text and the file is not. */
function runEditor(file: string, line: number | undefined, output: NodeJS.WriteStream): boolean {
  const editor = process.env.VISUAL || process.env.EDITOR || 'vi';
  const goTo = line && /(^|\/)(n?vim?|nano|emacs|micro|kak)$/.test(editor) ? [`+${line}`] : [];
  const program = path.basename(editor.trim().split(/\s+-/)[0] ?? '').replace(/["']/g, '');
  const wait = WAIT_OPTIONS.flatMap(([name, option]) => (name.test(program) && !editor.includes(option) ? option : []));
  // Meanwhile ctrl+c is the editor's key. We are told of it only in the next turn of the event loop.
  const ignore = () => {};
  process.on('SIGINT', ignore);
  setImmediate(() => setImmediate(() => process.off('SIGINT', ignore)));
  const script = `trap : INT; ${editor} "$@"`;
  const stdio = ['inherit', output, 'inherit'] as const;
  return spawnSync('/bin/sh', ['-c', script, editor, ...wait, ...goTo, file], { stdio: [...stdio] }).status === 0;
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

function newDraft(env: Environment, source: string, bytes: Buffer): string {
  const drafts = path.join(stateFolder(env), 'drafts');
  fs.mkdirSync(drafts, { recursive: true, mode: 0o700 });
  const file = path.join(fs.mkdtempSync(path.join(drafts, 'edit-')), path.basename(source));
  try {
    fs.writeFileSync(file, bytes);
    return file;
  } catch (error) {
    discard(path.dirname(file));
    throw error;
  }
}

function discard(folder: string): void {
  try {
    fs.rmSync(folder, { recursive: true, force: true });
  } catch {
    // It is only a spare copy.
  }
}

/** What the editor left. Beside the draft that may be a swap file, or the text under another name. */
function readDraft(file: string): Result<{ bytes?: Buffer; isAlone: boolean }> {
  try {
    const bytes = readIfPresent(file);
    return ok({ bytes, isAlone: fs.readdirSync(path.dirname(file)).every((name) => name === path.basename(file)) });
  } catch (error) {
    return refuse('read_failed', `Nothing was changed: the draft cannot be read: ${errorMessage(error)}.`);
  }
}

/** Opens a copy in the user's editor, so that the edit is one change that can be undone. The caller frees the terminal. */
export function editDraft(
  env: Environment,
  target: Pick<Row, 'path' | 'id'> & { ref?: string; line?: number },
  output: NodeJS.WriteStream = process.stdout,
): Result<Draft> {
  const before = original(env, target);
  if (!before.ok) return before;
  const file = newDraft(env, target.path, before.value);
  const folder = path.dirname(file);

  const succeeded = runEditor(file, target.line, output);
  const kept = `Your text is in ${shortPath(env, file)}.`;
  const left = readDraft(file);
  if (!left.ok) return refuse(left.reason, `${left.message} ${kept}`);
  const { bytes: after = before.value, isAlone } = left.value;
  const isChanged = !after.equals(before.value);
  const others = isChanged || isAlone ? [] : [`The editor left other files in ${shortPath(env, folder)}.`];
  if (!isChanged && isAlone) discard(folder);
  if (!succeeded)
    return refuse(
      'editor_failed',
      ['Nothing was changed: the editor in $VISUAL or $EDITOR failed.', ...(isChanged ? [kept] : others)].join(' '),
    );

  return ok({
    plan: {
      action: 'edit',
      subject: target.id,
      refs: target.ref ? [target.ref] : [],
      notes: others,
      edits: isChanged ? [{ path: target.path, before: before.value, after, keys: [] }] : [],
    },
    close(outcome) {
      if (!isChanged) return outcome;
      if (!outcome.ok) return refuse(outcome.reason, `${outcome.message} ${kept}`);
      if (!outcome.value.done) return ok({ ...outcome.value, notes: [kept] });
      discard(folder);
      return outcome;
    },
  });
}
