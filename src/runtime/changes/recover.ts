import type { Environment } from '../environment.ts';
import { readIfPresent } from '../files.ts';
import { rebuild } from './byte-ranges.ts';
import { appendToJournal, digestOrNull, isOnDisk, isWhole } from './journal.ts';
import { type FileRecord, JOURNAL_VERSION, type JournalEntry } from './journal-format.ts';
import { invertKeys } from './keys.ts';
import { tidyMoves, unmakeMoves } from './moves.ts';
import type { PlannedEdit } from './plan.ts';
import { removeEmptyFolders, removeTemporaries, replaceFile } from './replace.ts';

/** Gives a dead writer's entry its outcome: applied if all of it was done, else rolled back. */
export async function settle(env: Environment, entry: JournalEntry): Promise<void> {
  for (const { path, before, after } of entry.files) removeTemporaries(path, entry.ts, [before, after]);
  await tidyMoves(env, entry);
  if (isWhole(env, entry)) noteOutcome(env, entry, 'applied');
  else await abandon(env, entry, entry.files.filter(isOnDisk));
}

export async function abandon(env: Environment, entry: JournalEntry, written: readonly FileRecord[]): Promise<void> {
  await unmakeMoves(env, entry);
  for (const file of written) {
    const edit = exactReversal(file);
    if (edit) replaceFile(edit);
  }
  removeEmptyFolders(foldersCreatedBy(entry));
  noteOutcome(env, entry, 'abandoned');
}

export function noteOutcome(env: Environment, { id }: JournalEntry, type: 'applied' | 'abandoned'): void {
  try {
    appendToJournal(env, { version: JOURNAL_VERSION, type, of: id });
  } catch {
    // The next writer sees the outcome from the files.
  }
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
