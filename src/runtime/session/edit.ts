// An edit is made on a draft, a copy of the skill's file, so that saving it is one change that can be undone.
// The front end runs the editor between `openDraft` and `prepareEdit`.

import fs from 'node:fs';
import path from 'node:path';
import { readIfPresent } from '../disk/files.ts';
import { checkSkillPath } from '../disk/write-target.ts';
import { checkFile, newFindings } from '../features/doctor/checkup.ts';
import type { Finding } from '../features/doctor/types.ts';
import { checkUnchanged } from '../hosts/apply.ts';
import { memoizeWeak } from '../model/collections.ts';
import { type Environment, shortPath, stateFolder } from '../model/environment.ts';
import type { Plan } from '../model/plan.ts';
import { errorMessage, ok, type Result, refuse } from '../model/result.ts';
import { plainFinding } from './findings.ts';
import type { Library } from './library.ts';
import type { PreparedChange } from './plans.ts';
import { fromPlanner } from './plans.ts';

export interface EditTarget {
  path: string;
  id: string;
  ref?: string;
}

export interface EditRequest {
  kind: 'edit';
  /** The file that `openDraft` gave. */
  draft: string;
  editorSucceeded: boolean;
}

interface Draft {
  target: EditTarget;
  before: Buffer;
  findings: readonly Finding[];
}

const draftsOf = memoizeWeak((_: Library) => new Map<string, Draft>());

function readOriginal(env: Environment, { path: file, id }: EditTarget): Result<Buffer> {
  try {
    const bytes = file ? readIfPresent(file) : undefined;
    if (!bytes) return refuse('no_file', `${id} has no file to edit.`);
    const writable = checkSkillPath(env, file);
    return writable.ok ? ok(bytes) : writable;
  } catch (error) {
    return refuse('read_failed', `${shortPath(env, file)} cannot be edited: ${errorMessage(error)}.`);
  }
}

export function writeDraft(env: Environment, source: string, bytes: Buffer): string {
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

export function discard(folder: string): void {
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

/** Gives the file to open in the editor. */
export async function openDraft(library: Library, { target }: { target: EditTarget }): Promise<Result<string>> {
  const before = readOriginal(library.env, target);
  if (!before.ok) return before;
  const findings = await checkFile(library.view, target.path);
  const file = writeDraft(library.env, target.path, before.value);
  draftsOf(library).set(file, { target, before: before.value, findings });
  return ok(file);
}

/** The draft goes once it is saved. Otherwise the outcome says where it is. */
export async function prepareEdit(library: Library, request: EditRequest): Promise<Result<PreparedChange>> {
  const { env } = library;
  const draft = draftsOf(library).get(request.draft);
  if (!draft) return refuse('not_found', 'There is no such draft.');
  draftsOf(library).delete(request.draft);
  const { target, before } = draft;
  const folder = path.dirname(request.draft);

  const draftNote = `Your text is in ${shortPath(env, request.draft)}.`;
  const left = readDraft(request.draft);
  if (!left.ok) return refuse(left.reason, `${left.message} ${draftNote}`);
  const { bytes: after = before, isAlone } = left.value;
  const isChanged = !after.equals(before);
  const notes = isChanged || isAlone ? [] : [`The editor left other files in ${shortPath(env, folder)}.`];
  if (!isChanged && isAlone) discard(folder);
  if (!request.editorSucceeded) {
    const failure = 'Nothing was changed: the editor in $VISUAL or $EDITOR failed.';
    return refuse('editor_failed', [failure, ...(isChanged ? [draftNote] : notes)].join(' '));
  }

  const edits = isChanged ? [{ path: target.path, before, after, keys: [] }] : [];
  const plan: Plan = { action: 'edit', subject: target.id, refs: target.ref ? [target.ref] : [], notes, edits };
  const { attempt } = fromPlanner(library, () => checkUnchanged(plan));
  if (!isChanged) return ok({ attempt });
  return ok({
    replaces: [target.path],
    async attempt(dryRun) {
      const outcome = await attempt(dryRun);
      if (!outcome.ok) return refuse(outcome.reason, `${outcome.message} ${draftNote}`);
      if (!outcome.value.done) return ok({ ...outcome.value, notes: [draftNote] });
      discard(folder);
      return outcome;
    },
    async extras(isDone) {
      if (isDone) {
        const found = newFindings(draft.findings, await checkFile(library.view, target.path));
        return { newFindings: found.map((finding, index) => plainFinding({ key: String(index), finding })) };
      }
      const { unifiedDiff } = await import('./diff.ts');
      return { draftNote, diffs: [{ lines: unifiedDiff(String(before), String(after)) }] };
    },
  });
}
