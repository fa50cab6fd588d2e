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
  /** The entries whose writer died halfway. Under the lock, those that have just been rolled back. */
  cutOff: JournalEntry[];
  nextId: string;
}

export function readJournal(env: Environment): Journal {
  const written = new Map<string, { entry: JournalEntry; outcome?: string }>();
  const all: { entry: JournalEntry; outcome?: string }[] = [];
  let lastId = 0;
  for (const json of readJsonLines(journalFile(env))) {
    // A later version's entry is not understood and a damaged one is lost, but their ids are taken.
    lastId = Math.max(lastId, Math.trunc(Number(json.id)) || 0, Math.trunc(Number(json.of)) || 0);
    const line = journalLine.safeParse(json).data;
    if (!line) continue;
    const known = written.get('id' in line ? line.id : line.of);
    if ('id' in line) {
      // Version 0.2 could give two changes one id. It stays with the later one, which an undo of that time meant.
      if (known) known.entry = { ...known.entry, id: `${line.id}.${all.length}` };
      const record = { entry: line };
      written.set(line.id, record);
      if (known) written.set(known.entry.id, known);
      all.push(record);
    } else if (known) known.outcome = line.type;
  }
  const unsettled = all.flatMap(({ entry, outcome }) => (outcome ? [] : entry));
  const cutOff = unsettled.filter((entry) => !isWhole(env, entry));
  return {
    entries: all.flatMap(({ entry, outcome }) => (outcome === 'abandoned' || cutOff.includes(entry) ? [] : entry)),
    unsettled,
    cutOff,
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
