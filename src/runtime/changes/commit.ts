// The one write path: plan, take the lock, plan again from what is there now, journal, and replace.
// The entry and the skill files that it replaces are synced before any file is touched, and the outcome is appended
// last, so that a crash at any step can be settled. If a file changed under the plan, the change is planned again. If one
// of several files cannot be written, the others are put back. A change that alters nothing is not journalled.
import { dirname } from 'node:path';
import { StillLocked, withLock } from '../disk/lock.ts';
import { checkProjectIsThere, checkSkillPath } from '../disk/write-target.ts';
import { type Environment, journalFile, shortPath } from '../model/environment.ts';
import { withoutCredentials } from '../model/origin.ts';
import { isEmptyPlan, type Plan, type PlannedEdit, touchesSkills, writesBytes } from '../model/plan.ts';
import { errorMessage, ok, type Result, refuse } from '../model/result.ts';
import { isLockFile } from '../settings/skill-lock.ts';
import { ChangedMeanwhile, findMissingFolders, replaceFile } from './atomic.ts';
import { appendToJournal, digestOrNull, type Journal, readJournal } from './journal.ts';
import { type FileRecord, JOURNAL_VERSION, type JournalEntry } from './journal-format.ts';
import { checkMoves, keepEarlierFile, makeMoves, prepareMoves } from './moves.ts';
import { findWarnings } from './reach.ts';
import { abandon, describeInterrupted, finish, settleJournal } from './recovery.ts';
import { type FindOwner, piecesToRebuild } from './reversal.ts';

/** A plan, with what the journal records of its origin. */
export interface PlannedChange
  extends Plan,
    Pick<JournalEntry, 'type' | 'of' | 'host' | 'across' | 'project' | 'options' | 'obsoleteFolders'> {
  /** Surprising effects on files, which the write path adds. A change that has any is shown before it is made. */
  warnings?: readonly string[];
}

/** `done` is false for a dry run. `id` names the journal entry, and is absent if there was nothing to change. */
export type CommitResult = Result<PlannedChange & { done: boolean; id?: string }>;

type Planner = (journal: () => Journal) => Promise<Result<PlannedChange>>;

/** A write failed, and so did taking back the ones before it. */
class RollbackFailed extends Error {}

const MOST_ATTEMPTS = 5;

/** `planChange` runs again under the lock, so it must read what it changes afresh. */
export async function commit(
  env: Environment,
  findOwner: FindOwner,
  planChange: Planner,
  dryRun: boolean,
): Promise<CommitResult> {
  try {
    // A refusal or a dry run ends here, before so much as a lock is written.
    const preview = checkChange(env, await planChange(() => readJournal(env)));
    if (dryRun) return preview.ok ? ok({ ...preview.value, done: false }) : preview;
    // A refusal may be due to half of a dead writer's change, which is settled under the lock.
    if (!preview.ok && readJournal(env).unsettled.length === 0) return preview;
    return await withLock(journalFile(env), async () => {
      const rolledBack: string[] = [];
      for (let attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
        const journal = await settleJournal(env, findOwner);
        const change = checkChange(env, await planChange(() => journal));
        if (!change.ok) return change;
        rolledBack.push(...describeInterrupted(journal));
        const done = { ...change.value, notes: [...rolledBack, ...change.value.notes], done: true };
        // An undo that finds nothing left to do is still recorded, so that the next one goes further back.
        if (done.type === 'change' && isEmptyPlan(done)) return ok(done);
        if (await writeChange(env, findOwner, done, journal.nextId)) return ok({ ...done, id: journal.nextId });
      }
      return refuse('busy', 'Nothing was changed: another program keeps rewriting the file.');
    });
  } catch (error) {
    if (error instanceof RollbackFailed)
      return refuse(
        'cut_short',
        `The change was cut short: ${error.message}. The next change first takes back what was made of it.`,
      );
    if (error instanceof StillLocked)
      return refuse(
        'busy',
        `Nothing was changed: ${error.message}. Let it finish, or resume it if it is paused. If it no longer runs, remove ${shortPath(env, dirname(error.holder.claim))}.`,
      );
    return refuse('write_failed', `Nothing was changed: ${errorMessage(error)}.`);
  }
}

/** A host checks its own settings files as it plans. Every other path is checked here, whoever planned it. */
function checkChange(env: Environment, planned: Result<PlannedChange>): Result<PlannedChange> {
  if (!planned.ok) return planned;
  const change = planned.value;
  const { project, edits, moves = [] } = change;
  const origin = { ...env, project };
  const checks = edits.filter(({ keys }) => keys.length === 0).map(({ path }) => checkSkillPath(origin, path));
  const paths = [...edits, ...moves].map(({ path }) => path);
  const refusal = [checkProjectIsThere(origin, paths), ...checks, checkMoves(origin, moves)].find((check) => !check.ok);
  return refusal ?? ok({ ...change, warnings: findWarnings(origin, change) });
}

/** False if a file changed under the plan, in which case nothing is left written. */
async function writeChange(
  env: Environment,
  findOwner: FindOwner,
  change: PlannedChange,
  id: string,
): Promise<boolean> {
  const { type, of, host, across, project, options, action, subject, refs, edits, moves, obsoleteFolders } = change;
  const acceptOwnChange = touchesSkills(change) && (await import('./own-changes.ts')).watchOwnChange(env, change);
  const entry: JournalEntry = {
    version: JOURNAL_VERSION,
    type,
    id,
    of,
    ts: Date.now(),
    ...{ host, across, project, options, action, subject },
    refs: [...refs],
    files: edits.map((edit) => ({ ...recordOf(edit), kept: keepEarlierFile(env, id, edit) })),
    moves: moves && (await prepareMoves(env, id, moves)),
    obsoleteFolders,
  };
  appendToJournal(env, entry);
  let replaced = 0;
  try {
    for (const edit of edits) {
      if (writesBytes(edit)) replaceFile(edit);
      replaced++;
    }
    await makeMoves(env, entry);
  } catch (error) {
    await abandon(env, findOwner, entry, entry.files.slice(0, replaced)).catch(() => {
      throw new RollbackFailed(errorMessage(error));
    });
    if (error instanceof ChangedMeanwhile) return false;
    throw error;
  }
  if (acceptOwnChange) acceptOwnChange();
  finish(env, entry);
  return true;
}

/** Another tool may have left a credential in a lock's URL. The journal does not keep it, so an undo goes by keys. */
const storable = (file: string, bytes: Buffer) =>
  isLockFile(file) ? Buffer.from(withoutCredentials(bytes.toString())) : bytes;

const recordOf = ({ before, after, keys, ...edit }: PlannedEdit): FileRecord => ({
  ...edit,
  before: digestOrNull(before),
  after: digestOrNull(after),
  keys: keys.map((key) => ({ ...key, path: [...key.path] })),
  pieces: before ? piecesToRebuild(storable(edit.path, before), after ?? Buffer.alloc(0)) : [],
  createdFolders: after ? findMissingFolders(edit.path) : [],
});
