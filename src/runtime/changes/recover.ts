import type { Environment } from '../environment.ts';
import { readIfPresent } from '../files.ts';
import { appendToJournal, digestOrNull, type Journal, readJournal } from './journal.ts';
import { type FileRecord, JOURNAL_VERSION, type JournalEntry } from './journal-format.ts';
import { areMoved, removeEmptySlots, tidyMoves, unmakeMoves } from './moves.ts';
import { removeEmptyFolders, removeTemporaries, replaceFile } from './replace.ts';
import { anyReversal, exactReversal } from './reversal.ts';

/** Only under the lock. What cannot be settled now is tried again by the next writer, and holds up no other change. */
export async function settledJournal(env: Environment): Promise<Journal> {
  const journal = readJournal(env);
  for (const entry of journal.unsettled) await settle(env, entry, journal).catch(() => {});
  return journal.unsettled.length > 0 ? readJournal(env) : journal;
}

/** Gives a dead writer's entry its outcome: applied if all of it was done, else rolled back. */
async function settle(env: Environment, entry: JournalEntry, { entries }: Journal): Promise<void> {
  for (const { path } of entry.files) removeTemporaries(path);
  await tidyMoves(env, entry);
  const later = entries.filter(({ id }) => Number(id) > Number(entry.id));
  const writtenLater = new Set(later.flatMap(({ files }) => files.map(({ path }) => path)));
  const written = (await writtenFiles(env, entry)).filter(({ path }) => !writtenLater.has(path));
  if (written.length === entry.files.length && areMoved(env, entry)) finish(env, entry);
  else await abandon(env, entry, written);
}

/** Files are written in order, and taken back in reverse. Their hosts or the user may have changed them since. */
async function writtenFiles(env: Environment, entry: JournalEntry): Promise<FileRecord[]> {
  const untouched = entry.files.findIndex(({ path, before, after }) => {
    const present = digestOrNull(readIfPresent(path));
    return present === before && present !== after;
  });
  const written = entry.files.slice(0, untouched < 0 ? undefined : untouched);
  for (const file of written.toReversed()) {
    if ((await anyReversal(env, entry, file)).ok) break;
    written.pop();
  }
  return entry.files.filter((file) => written.includes(file) || exactReversal(file));
}

export function finish(env: Environment, entry: JournalEntry): void {
  removeEmptySlots(env, entry);
  removeEmptyFolders(entry.obsoleteFolders ?? []);
  noteOutcome(env, entry, 'applied');
}

export async function abandon(env: Environment, entry: JournalEntry, written: readonly FileRecord[]): Promise<void> {
  await unmakeMoves(env, entry);
  for (const file of written.toReversed()) {
    const edit = await anyReversal(env, entry, file);
    if (edit.ok) replaceFile(edit.value);
  }
  removeEmptySlots(env, entry);
  removeEmptyFolders(foldersCreatedBy(entry));
  noteOutcome(env, entry, 'abandoned');
}

function noteOutcome(env: Environment, { id }: JournalEntry, type: 'applied' | 'abandoned'): void {
  try {
    appendToJournal(env, { version: JOURNAL_VERSION, type, of: id });
  } catch {
    // The next writer sees the outcome from the files.
  }
}

export const foldersCreatedBy = ({ files, moves = [] }: JournalEntry) =>
  // Sorted, each folder comes before those inside it.
  [...files, ...moves].flatMap(({ createdFolders }) => createdFolders).sort();
