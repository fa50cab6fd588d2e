import { digestOf } from '../digest.ts';
import type { Environment } from '../environment.ts';
import { readIfPresent } from '../files.ts';
import { appendJsonLine, readJsonLines } from '../json-lines.ts';
import { journalFile } from './journal-file.ts';
import { type JournalEntry, type JournalLine, journalLine } from './journal-format.ts';
import { areMoved } from './moves.ts';

export interface Journal {
  /** What took effect, oldest first. */
  entries: JournalEntry[];
  /** Entries with no outcome: their writer is at work, or died. */
  unsettled: JournalEntry[];
  nextId: string;
}

export function readJournal(env: Environment): Journal {
  const written = new Map<string, JournalEntry>();
  const outcomes = new Map<string, string>();
  let lastId = 0;
  for (const json of readJsonLines(journalFile(env))) {
    // A later version's entry is not understood and a damaged one is lost, but their ids are taken.
    lastId = Math.max(lastId, Number(json.id) || 0, Number(json.of) || 0);
    const line = journalLine.safeParse(json).data;
    if (line && 'id' in line) written.set(line.id, line);
    else if (line) outcomes.set(line.of, line.type);
  }
  const all = [...written.values()];
  return {
    entries: all.filter((entry) =>
      outcomes.has(entry.id) ? outcomes.get(entry.id) === 'applied' : isWhole(env, entry),
    ),
    unsettled: all.filter(({ id }) => !outcomes.has(id)),
    nextId: String(lastId + 1),
  };
}

export const digestOrNull = (bytes: Buffer | undefined) => (bytes ? digestOf(bytes) : null);

/** Whether the disk is exactly as the entry would leave it. */
function isWhole(env: Environment, entry: JournalEntry): boolean {
  try {
    return entry.files.every(({ path, after }) => digestOrNull(readIfPresent(path)) === after) && areMoved(env, entry);
  } catch {
    return false;
  }
}

/** Only under the lock. */
export function appendToJournal(env: Environment, line: JournalLine): void {
  // Only an entry is synced: a lost outcome can be worked out from the files.
  appendJsonLine(journalFile(env), line, 'id' in line);
}
