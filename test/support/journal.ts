import { readJournal } from '../../src/runtime/changes/journal.ts';

/** The entries that took effect, oldest first. */
export function journalEntries(env) {
  const journal = readJournal(env);
  return Array.from(journal.history(), ({ row }) => journal.readEntry(row)).reverse();
}
