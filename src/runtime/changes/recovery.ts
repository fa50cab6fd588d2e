// Ends a change, by finishing it or rolling it back. To settle is to do that for a writer that died halfway.

import { readEnd, readIfPresent } from '../disk/files.ts';
import { withLock } from '../disk/lock.ts';
import { checkProjectIsThere } from '../disk/write-target.ts';
import { type Environment, journalFile } from '../model/environment.ts';
import { describePlanned, writesBytes } from '../model/plan.ts';
import { removeEmptyFolders, removeTemporaries, replaceFile } from './atomic.ts';
import { appendToJournal, digestOrNull, type Journal, readJournal } from './journal.ts';
import { type FileRecord, JOURNAL_VERSION, type JournalEntry } from './journal-format.ts';
import { areMoved, cleanUpMoves, removeEmptySlots, rollBackMoves } from './moves.ts';
import { environmentOf, type FindOwner, planExactReversal, planFileReversal } from './reversal.ts';

/** Enough of the journal's end to hold a line with an outcome. */
const OUTCOME_BYTES = 100;

/**
 * For a command that looks at the files before it writes, and must not see half of a dead writer's change.
 * Returns a sentence for each change that it rolled back.
 */
export async function settleDeadWriters(env: Environment, findOwner: FindOwner): Promise<string[]> {
  try {
    // A writer's last act is to append its outcome.
    const isLastSettled = /"(applied|abandoned)","of":"\d+"}\n$/.test(
      readEnd(journalFile(env), OUTCOME_BYTES).toString(),
    );
    if (isLastSettled || readJournal(env).unsettled.length === 0) return [];
    return describeInterrupted(await withLock(journalFile(env), () => settleJournal(env, findOwner)));
  } catch {
    // There is no journal, or the change itself will meet the same error and report it.
    return [];
  }
}

/** Only under the lock. What cannot be settled now is tried again by the next writer, and holds up no other change. */
export async function settleJournal(env: Environment, findOwner: FindOwner): Promise<Journal> {
  const journal = readJournal(env);
  if (journal.unsettled.length === 0) return journal;
  for (const entry of journal.unsettled) await settle(env, findOwner, entry, journal).catch(() => {});
  const settled = readJournal(env);
  const remains = (id: string) =>
    settled.findRow(id) !== undefined || settled.unsettled.some((entry) => entry.id === id);
  settled.interrupted = journal.unsettled.filter(({ id }) => !remains(id));
  return settled;
}

export const describeInterrupted = ({ interrupted }: Journal) =>
  interrupted.map((entry) => {
    const what = `${entry.type === 'change' ? 'The change' : `The ${entry.type} of`} "${describePlanned(entry)}"`;
    return `${what} was cut off before its end, and none of it stands.`;
  });

/** Gives a dead writer's entry its outcome: applied if all of it was done, else rolled back. */
async function settle(env: Environment, findOwner: FindOwner, entry: JournalEntry, journal: Journal): Promise<void> {
  const paths = [...entry.files, ...(entry.moves ?? [])].map(({ path }) => path);
  if (!checkProjectIsThere(environmentOf(env, entry), paths).ok) return;
  for (const { path } of entry.files) removeTemporaries(path);
  await cleanUpMoves(env, entry);
  const written = (await findWrittenFiles(env, findOwner, entry)).filter(
    ({ path }) => !journal.isWrittenAfter(entry, path),
  );
  if (written.length === entry.files.length && areMoved(env, entry)) finish(env, entry);
  else await abandon(env, findOwner, entry, written);
}

/**
 * The files that the dead writer got to. It wrote them in order, so none after the first untouched one counts. A file
 * that someone has edited since counts if it, or a later one, still holds something to take back.
 */
async function findWrittenFiles(env: Environment, findOwner: FindOwner, entry: JournalEntry): Promise<FileRecord[]> {
  const untouched = entry.files.findIndex(({ path, before, after }) => {
    const present = digestOrNull(readIfPresent(path));
    return present === before && present !== after;
  });
  const written = entry.files.slice(0, untouched < 0 ? undefined : untouched);
  for (const file of written.toReversed()) {
    const reversal = await planFileReversal(env, findOwner, entry, file);
    if (reversal.ok && writesBytes(reversal.value.edit)) break;
    written.pop();
  }
  return entry.files.filter((file) => written.includes(file) || planExactReversal(file));
}

/** Records a change as applied. */
export function finish(env: Environment, entry: JournalEntry): void {
  removeEmptySlots(env, entry);
  removeEmptyFolders(entry.obsoleteFolders ?? []);
  recordOutcome(env, entry, 'applied');
}

/** Rolls back the moves and the `written` files, and records the change as abandoned. */
export async function abandon(
  env: Environment,
  findOwner: FindOwner,
  entry: JournalEntry,
  written: readonly FileRecord[],
): Promise<void> {
  await rollBackMoves(env, entry);
  for (const file of written.toReversed()) {
    const reversal = file.before === file.after ? undefined : await planFileReversal(env, findOwner, entry, file);
    if (reversal?.ok && writesBytes(reversal.value.edit)) replaceFile(reversal.value.edit);
  }
  removeEmptySlots(env, entry);
  removeEmptyFolders(foldersCreatedBy(entry));
  recordOutcome(env, entry, 'abandoned');
}

function recordOutcome(env: Environment, { id }: JournalEntry, type: 'applied' | 'abandoned'): void {
  try {
    appendToJournal(env, { version: JOURNAL_VERSION, type, of: id });
  } catch {
    // The next writer sees the outcome from the files.
  }
}

export const foldersCreatedBy = ({ files, moves = [] }: JournalEntry) =>
  // Sorted, each folder comes before those inside it.
  [...files, ...moves].flatMap(({ createdFolders }) => createdFolders).sort();
