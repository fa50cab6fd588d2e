import type { Environment } from '../environment.ts';
import { readIfPresent } from '../files.ts';
import { checkProjectIsThere } from '../write-target.ts';
import { appendToJournal, digestOrNull, type Journal, readJournal } from './journal.ts';
import { type FileRecord, JOURNAL_VERSION, type JournalEntry } from './journal-format.ts';
import { areMoved, removeEmptySlots, tidyMoves, unmakeMoves } from './moves.ts';
import { describePlanned, writesBytes } from './plan.ts';
import { removeEmptyFolders, removeTemporaries, replaceFile } from './replace.ts';
import { exactReversal, originOf, planFileReversal } from './reversal.ts';

/** Only under the lock. What cannot be settled now is tried again by the next writer, and holds up no other change. */
export async function settledJournal(env: Environment): Promise<Journal> {
  const journal = readJournal(env);
  if (journal.unsettled.length === 0) return journal;
  for (const entry of journal.unsettled) await settle(env, entry, journal).catch(() => {});
  const settled = readJournal(env);
  const standing = new Set([...settled.entries, ...settled.unsettled].map(({ id }) => id));
  return { ...settled, cutOff: journal.unsettled.filter(({ id }) => !standing.has(id)) };
}

export const describeCutOff = ({ cutOff }: Journal) =>
  cutOff.map((entry) => {
    const what = `${entry.type === 'change' ? 'The change' : `The ${entry.type} of`} "${describePlanned(entry)}"`;
    return `${what} was cut off before its end, and none of it stands.`;
  });

/** Gives a dead writer's entry its outcome: applied if all of it was done, else rolled back. */
async function settle(env: Environment, entry: JournalEntry, { entries }: Journal): Promise<void> {
  const paths = [...entry.files, ...(entry.moves ?? [])].map(({ path }) => path);
  if (!checkProjectIsThere(originOf(env, entry), paths).ok) return;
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
    const reversal = await planFileReversal(env, entry, file);
    if (reversal.ok && writesBytes(reversal.value.edit)) break;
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
    const reversal = file.before === file.after ? undefined : await planFileReversal(env, entry, file);
    if (reversal?.ok && writesBytes(reversal.value.edit)) replaceFile(reversal.value.edit);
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
