import type { JournalEntry } from './journal-format.ts';

/** A change, with what has become of it. */
export interface Change {
  entry: JournalEntry;
  /** The change itself, or its last undo or redo. Reverting this one undoes or redoes the change. */
  latest: JournalEntry;
}

export const isUndone = ({ latest }: Change) => latest.type === 'undo';

/** By id, the most recently made, undone or redone last. */
export function changesOf(entries: readonly JournalEntry[]): Map<string, Change> {
  const changes = new Map<string, Change>();
  for (const latest of entries) {
    const entry = latest.type === 'change' ? latest : changes.get(latest.of ?? '')?.entry;
    if (!entry) continue;
    changes.delete(entry.id);
    changes.set(entry.id, { entry, latest });
  }
  return changes;
}

export const touching = (entries: readonly JournalEntry[], files: readonly string[]) =>
  entries.filter((entry) => entry.files.some(({ path }) => files.includes(path)));

export const nextToUndo = (entries: readonly JournalEntry[]) =>
  [...changesOf(entries).values()].findLast((change) => !isUndone(change));

/** As in an editor, a new change ends the run of undos that can be redone without naming them. */
export function nextToRedo(entries: readonly JournalEntry[]): Change | undefined {
  const since = new Set(entries.slice(entries.findLastIndex(({ type }) => type === 'change') + 1));
  return [...changesOf(entries).values()].findLast((change) => isUndone(change) && since.has(change.latest));
}
