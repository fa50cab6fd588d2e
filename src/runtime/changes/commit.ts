import type { Environment } from '../environment.ts';
import { readIfPresent } from '../files.ts';
import { errorCode, errorMessage, ok, type Result, refuse } from '../result.ts';
import { piecesToRebuild, rebuild } from './byte-ranges.ts';
import { appendToJournal, digestOrNull, isOnDisk, type Journal, readJournal } from './journal.ts';
import { type FileRecord, JOURNAL_VERSION, type JournalEntry } from './journal-format.ts';
import { invertKeys } from './keys.ts';
import { withWriteLock } from './lock.ts';
import type { Plan, PlannedEdit } from './plan.ts';
import { ChangedMeanwhile, missingFolders, removeEmptyFolders, replaceFile } from './replace.ts';

/** A plan, with what the journal records of its origin. */
export interface Step extends Plan, Pick<JournalEntry, 'type' | 'of' | 'host' | 'project' | 'options'> {
  /** Removed afterwards if they are empty. */
  obsoleteFolders?: readonly string[];
}

/** A step that was applied has the id of its journal entry. A dry run's has none. */
export type Outcome = Result<Step & { id?: string }>;

type Planner = (journal: () => Journal) => Promise<Result<Step>>;

const MOST_ATTEMPTS = 5;

/** The one write path: plan, lock, plan again from what is there now, journal, replace. */
export async function commit(env: Environment, planStep: Planner, dryRun: boolean): Promise<Outcome> {
  try {
    // A refusal or a dry run ends here, before so much as a lock is written.
    const preview = await planStep(() => readJournal(env));
    if (!preview.ok || dryRun) return preview;
    return await withWriteLock(env, async () => {
      for (let attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
        const journal = readJournal(env);
        for (const entry of journal.unsettled) settle(env, entry);
        const step = await planStep(() => journal);
        if (!step.ok) return step;
        if (write(env, step.value, journal.nextId)) return ok({ ...step.value, id: journal.nextId });
      }
      return refuse('busy', 'Nothing was changed: another program keeps rewriting the file.');
    });
  } catch (error) {
    if (errorCode(error) === 'ELOCKED')
      return refuse('busy', 'Nothing was changed: another skilltop is still writing.');
    return refuse('write_failed', `Nothing was changed: ${errorMessage(error)}.`);
  }
}

/** False if a file changed under the plan, in which case nothing is left written. */
function write(env: Environment, step: Step, id: string): boolean {
  const { type, of, host, project, options, action, subject, refs, edits } = step;
  const origin = { host, project, options, action, subject, refs: [...refs] };
  const entry: JournalEntry = {
    version: JOURNAL_VERSION,
    type,
    id,
    of,
    ts: Date.now(),
    ...origin,
    files: edits.map(recordOf),
  };
  appendToJournal(env, entry);
  let replaced = 0;
  try {
    for (const edit of edits) {
      replaceFile(edit);
      replaced++;
    }
  } catch (error) {
    abandon(env, entry, entry.files.slice(0, replaced));
    if (error instanceof ChangedMeanwhile) return false;
    throw error;
  }
  removeEmptyFolders(step.obsoleteFolders ?? []);
  try {
    appendToJournal(env, { version: JOURNAL_VERSION, type: 'applied', of: id });
  } catch {
    // The change is made, and the next writer will see that from the files.
  }
  return true;
}

const recordOf = ({ path, before, after, keys, mode, folderMode }: PlannedEdit): FileRecord => ({
  path,
  before: digestOrNull(before),
  after: digestOrNull(after),
  keys: keys.map((key) => ({ ...key, path: [...key.path] })),
  pieces: before ? piecesToRebuild(before, after ?? Buffer.alloc(0)) : [],
  createdFolders: missingFolders(path),
  mode,
  folderMode,
});

/** Gives a dead writer's entry its outcome: applied if all its files were replaced, else rolled back. */
function settle(env: Environment, entry: JournalEntry): void {
  if (entry.files.every(isOnDisk)) appendToJournal(env, { version: JOURNAL_VERSION, type: 'applied', of: entry.id });
  else abandon(env, entry, entry.files.filter(isOnDisk));
}

function abandon(env: Environment, entry: JournalEntry, written: readonly FileRecord[]): void {
  for (const file of written) {
    const edit = exactReversal(file);
    if (edit) replaceFile(edit);
  }
  for (const file of entry.files.toReversed()) removeEmptyFolders(file.createdFolders);
  appendToJournal(env, { version: JOURNAL_VERSION, type: 'abandoned', of: entry.id });
}

/** The edit that brings back a file's earlier bytes, if the file is still as the record left it. */
export function exactReversal(file: FileRecord): PlannedEdit | undefined {
  const present = readIfPresent(file.path);
  if (digestOrNull(present) !== file.after) return undefined;
  const earlier = file.before === null ? undefined : rebuild(file.pieces, present ?? Buffer.alloc(0));
  if (digestOrNull(earlier) !== file.before) return undefined;
  const { path, mode, folderMode } = file;
  return { path, before: present, after: earlier, keys: invertKeys(file.keys), mode, folderMode };
}
