import type { Environment } from '../environment.ts';
import { readIfPresent } from '../files.ts';
import { errorCode, errorMessage, ok, type Result, refuse } from '../result.ts';
import { piecesToRebuild, rebuild } from './byte-ranges.ts';
import { appendToJournal, digestOrNull, isOnDisk, isWhole, type Journal, readJournal } from './journal.ts';
import { type FileRecord, JOURNAL_VERSION, type JournalEntry } from './journal-format.ts';
import { invertKeys } from './keys.ts';
import { checkSkillPath } from './landing.ts';
import { withWriteLock } from './lock.ts';
import { checkMoves, makeMoves, prepareMoves, tidyMoves, unmakeMoves } from './moves.ts';
import { isEmptyPlan, type Plan, type PlannedEdit } from './plan.ts';
import { ChangedMeanwhile, missingFolders, removeEmptyFolders, replaceFile } from './replace.ts';

/** A plan, with what the journal records of its origin. */
export interface Step extends Plan, Pick<JournalEntry, 'type' | 'of' | 'host' | 'across' | 'project' | 'options'> {
  /** Removed afterwards if they are empty. */
  obsoleteFolders?: readonly string[];
}

/** A dry run is not `done`. A step that is, and changed anything, has the id of its journal entry. */
export type Outcome = Result<Step & { done: boolean; id?: string }>;

type Planner = (journal: () => Journal) => Promise<Result<Step>>;

const MOST_ATTEMPTS = 5;

/** The one write path: plan, lock, plan again from what is there now, journal, replace. */
export async function commit(env: Environment, planStep: Planner, dryRun: boolean): Promise<Outcome> {
  try {
    // A refusal or a dry run ends here, before so much as a lock is written.
    const preview = checked(env, await planStep(() => readJournal(env)));
    if (!preview.ok) return preview;
    if (dryRun) return ok({ ...preview.value, done: false });
    return await withWriteLock(env, async () => {
      for (let attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
        const journal = readJournal(env);
        for (const entry of journal.unsettled) settle(env, entry);
        const step = checked(env, await planStep(() => journal));
        if (!step.ok) return step;
        if (isEmptyPlan(step.value)) return ok({ ...step.value, done: true });
        if (write(env, step.value, journal.nextId)) return ok({ ...step.value, done: true, id: journal.nextId });
      }
      return refuse('busy', 'Nothing was changed: another program keeps rewriting the file.');
    });
  } catch (error) {
    if (errorCode(error) === 'ELOCKED')
      return refuse('busy', 'Nothing was changed: another skilltop is still writing.');
    return refuse('write_failed', `Nothing was changed: ${errorMessage(error)}.`);
  }
}

/** A host vouches for its settings files. Every other path is checked here, whoever planned it. */
function checked(env: Environment, planned: Result<Step>): Result<Step> {
  if (!planned.ok) return planned;
  const { project, edits, moves = [] } = planned.value;
  const origin = { ...env, project };
  const checks = edits.filter(({ keys }) => keys.length === 0).map(({ path }) => checkSkillPath(origin, path));
  return [...checks, checkMoves(origin, moves)].find((check) => !check.ok) ?? planned;
}

/** False if a file changed under the plan, in which case nothing is left written. */
function write(env: Environment, step: Step, id: string): boolean {
  const { type, of, host, across, project, options, action, subject, refs, edits, moves } = step;
  const origin = { host, across, project, options, action, subject, refs: [...refs] };
  const entry: JournalEntry = {
    version: JOURNAL_VERSION,
    type,
    id,
    of,
    ts: Date.now(),
    ...origin,
    files: edits.map(recordOf),
    moves: moves && prepareMoves(env, id, moves),
  };
  appendToJournal(env, entry);
  let replaced = 0;
  try {
    for (const edit of edits) {
      replaceFile(edit);
      replaced++;
    }
    makeMoves(env, entry);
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

const recordOf = ({ path, host, before, after, keys, mode, folderMode }: PlannedEdit): FileRecord => ({
  path,
  host,
  before: digestOrNull(before),
  after: digestOrNull(after),
  keys: keys.map((key) => ({ ...key, path: [...key.path] })),
  pieces: before ? piecesToRebuild(before, after ?? Buffer.alloc(0)) : [],
  createdFolders: missingFolders(path),
  mode,
  folderMode,
});

/** Gives a dead writer's entry its outcome: applied if all of it was done, else rolled back. */
function settle(env: Environment, entry: JournalEntry): void {
  tidyMoves(env, entry);
  if (isWhole(env, entry)) appendToJournal(env, { version: JOURNAL_VERSION, type: 'applied', of: entry.id });
  else abandon(env, entry, entry.files.filter(isOnDisk));
}

function abandon(env: Environment, entry: JournalEntry, written: readonly FileRecord[]): void {
  unmakeMoves(env, entry);
  for (const file of written) {
    const edit = exactReversal(file);
    if (edit) replaceFile(edit);
  }
  removeEmptyFolders(foldersCreatedBy(entry));
  appendToJournal(env, { version: JOURNAL_VERSION, type: 'abandoned', of: entry.id });
}

export const foldersCreatedBy = ({ files, moves = [] }: JournalEntry) =>
  // Sorted, each folder comes before those inside it.
  [...files, ...moves].flatMap(({ createdFolders }) => createdFolders).sort();

/** The edit that brings back a file's earlier bytes, if the file is still as the record left it. */
export function exactReversal(file: FileRecord): PlannedEdit | undefined {
  const present = readIfPresent(file.path);
  if (digestOrNull(present) !== file.after) return undefined;
  const earlier = file.before === null ? undefined : rebuild(file.pieces, present ?? Buffer.alloc(0));
  if (digestOrNull(earlier) !== file.before) return undefined;
  const { path, mode, folderMode } = file;
  return { path, before: present, after: earlier, keys: invertKeys(file.keys), mode, folderMode };
}
