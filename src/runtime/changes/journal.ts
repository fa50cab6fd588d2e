// Reads and appends to the journal, and says what has become of each change in it.
import { appendJsonLine, digestOf, readAt, readIfPresent, withRegularFile } from '../disk/files.ts';
import { type Environment, isInside, journalFile } from '../model/environment.ts';
import type { ChangeFilter } from './footprint.ts';
import type { FileRecord, JournalEntry, JournalLine } from './journal-format.ts';
import { type JournalIndex, keyBits, readIndex } from './journal-index.ts';
import { areMoved } from './moves.ts';

/** An entry that took effect. Its line is read only on request, since a search may pass over thousands. */
export interface HistoryItem {
  /** Its position among the journal's entries. */
  row: number;
  /** The row of the change that it undoes or redoes. For a change, its own row. */
  changeRow: number;
  type: JournalEntry['type'];
  /** No later entry undoes or redoes its change. */
  isLatest: boolean;
  /** Its change stands undone now. */
  isUndone: boolean;
}

/** The journal as it was when it was read. */
export class Journal {
  readonly #file: string;
  readonly #index: JournalIndex;
  /** For each row, 1 if its entry took effect. */
  readonly #tookEffect: Uint8Array;
  readonly nextId: string;
  /** Entries with no outcome: their writer is at work, or died. */
  readonly unsettled: JournalEntry[] = [];
  /** The entries whose writer died halfway. Under the lock, those that have just been rolled back. */
  interrupted: JournalEntry[] = [];

  constructor(env: Environment) {
    this.#file = journalFile(env);
    this.#index = readIndex(env);
    this.nextId = this.#index.nextId;
    this.#tookEffect = new Uint8Array(this.#index.count).fill(1);
    for (const { row, outcome } of this.#index.rowsNotApplied()) {
      const unsettled = outcome ? undefined : this.readEntry(row);
      if (unsettled) this.unsettled.push(unsettled);
      if (unsettled && isOnDisk(env, unsettled)) continue;
      if (unsettled) this.interrupted.push(unsettled);
      this.#tookEffect[row] = 0;
    }
  }

  readEntry(row: number): JournalEntry {
    const index = this.#index;
    const read = (descriptor: number) => readAt(descriptor, index.cell(row, 'start'), index.cell(row, 'length'));
    // The index has checked the line's format, and has the new id of an entry whose id was given twice.
    const entry: JournalEntry = JSON.parse(withRegularFile(this.#file, read).toString().trim());
    const change = index.cell(row, 'change');
    return { ...entry, id: index.id(row), of: change === row || change < 0 ? entry.of : index.id(change) };
  }

  /** The row of the entry with this id, if it took effect. */
  findRow(id: string): number | undefined {
    const row = this.#index.findRow(id);
    return row !== undefined && this.#tookEffect[row] ? row : undefined;
  }

  /** The change itself, or its last undo or redo. */
  findLatest(changeRow: number): HistoryItem | undefined {
    let row: number | undefined = this.#tookEffect.length;
    do row = this.#index.findLast('change', changeRow, row);
    while (row !== undefined && !this.#tookEffect[row]);
    if (row === undefined) return undefined;
    const type = this.#index.type(row);
    return { row, changeRow, type, isLatest: true, isUndone: type === 'undo' };
  }

  /** The changes that took effect with their undos and redos, newest first. */
  *history(filter: ChangeFilter = () => true): Generator<HistoryItem> {
    const index = this.#index;
    const passesFilter: boolean[] = [];
    const latestTypes = new Map<number, JournalEntry['type']>();
    for (let row = this.#tookEffect.length - 1; row >= 0; row--) {
      const changeRow = index.cell(row, 'change');
      if (!this.#tookEffect[row] || !this.#tookEffect[changeRow]) continue;
      const footprint = index.cell(changeRow, 'footprint');
      passesFilter[footprint] ??= filter(index.footprint(footprint));
      if (!passesFilter[footprint]) continue;
      const type = index.type(row);
      const later = latestTypes.get(changeRow);
      if (row === changeRow) latestTypes.delete(changeRow);
      else if (!later) latestTypes.set(changeRow, type);
      yield { row, changeRow, type, isLatest: !later, isUndone: (later ?? type) === 'undo' };
    }
  }

  /** Whether an entry after this one took effect, and wrote the file. */
  isWrittenAfter({ id }: JournalEntry, file: string): boolean {
    const index = this.#index;
    const footprints = new Set<number>();
    for (let row = (index.findRow(id) ?? index.count) + 1; row < this.#tookEffect.length; row++)
      if (this.#tookEffect[row]) footprints.add(index.cell(row, 'footprint'));
    return [...footprints].some((position) => index.footprint(position).files.some(({ path }) => path === file));
  }

  /** The newest entry after `row` that still stands, and that moved or wrote the record's file or, if it has keys, one of them. */
  findOverwriter(row: number, record: FileRecord): HistoryItem | undefined {
    const keys = new Set(record.keys.map(({ path }) => String(path)));
    const overlaps = (other: FileRecord) =>
      other.path === record.path && (keys.size === 0 || other.keys.some(({ path }) => keys.has(String(path))));
    const bits = keys.size > 0 ? keyBits(record) : undefined;
    const holdsFile = (entry: string) => isInside(entry, record.path);
    const touchesFile: ChangeFilter = ({ files, skillFiles }) =>
      files.some(({ path }) => path === record.path) || skillFiles.some(holdsFile);
    for (const item of this.history(touchesFile)) {
      if (item.row <= row) break;
      if (!item.isLatest || item.isUndone || (bits && !(bits & this.#index.cell(item.row, 'keyBits')))) continue;
      const { files, moves = [] } = this.readEntry(item.row);
      if (files.some(overlaps) || moves.some(({ path }) => holdsFile(path))) return item;
    }
    return undefined;
  }
}

export const readJournal = (env: Environment) => new Journal(env);

/** Only under the lock. */
export function appendToJournal(env: Environment, line: JournalLine): void {
  // Only an entry, which has an id, is flushed: a lost outcome can be worked out from the files.
  readIndex(env, () => appendJsonLine(journalFile(env), line, 'id' in line));
}

export const digestOrNull = (bytes: Buffer | undefined) => (bytes ? digestOf(bytes) : null);

/** Whether the disk is exactly as the entry would leave it. */
function isOnDisk(env: Environment, entry: JournalEntry): boolean {
  try {
    return entry.files.every(({ path, after }) => digestOrNull(readIfPresent(path)) === after) && areMoved(env, entry);
  } catch {
    return false;
  }
}
