// Reads and appends to the journal, and says what has become of each change in it.
import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { appendJsonLine, digestOf, readAt, readIfPresent, withRegularFile } from '../disk/files.ts';
import { type Environment, isInside, journalFile } from '../model/environment.ts';
import type { Root } from '../model/skill.ts';
import type { FileRecord, JournalEntry, JournalLine } from './journal-format.ts';
import { type Footprint, type JournalIndex, keyBits, readIndex } from './journal-index.ts';
import { areMoved } from './moves.ts';

/** An entry that took effect. Its line is read only on request, since a search may pass over thousands. */
export interface HistoryItem {
  /** Its position in the journal, and that of the change that it is, undoes or redoes. */
  row: number;
  changeRow: number;
  type: JournalEntry['type'];
  /** No later entry undoes or redoes its change. */
  isLatest: boolean;
  /** Its change stands undone now. */
  isUndone: boolean;
}

/** Picks changes by their footprint. A change's undos and redos go with it. */
export type ChangeFilter = (footprint: Footprint) => boolean;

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
  cutOff: JournalEntry[] = [];

  constructor(env: Environment) {
    this.#file = journalFile(env);
    this.#index = readIndex(env);
    this.nextId = this.#index.nextId;
    this.#tookEffect = new Uint8Array(this.#index.count).fill(1);
    for (const { row, outcome } of this.#index.rowsNotApplied()) {
      const unsettled = outcome ? undefined : this.readEntry(row);
      if (unsettled) this.unsettled.push(unsettled);
      if (unsettled && isOnDisk(env, unsettled)) continue;
      if (unsettled) this.cutOff.push(unsettled);
      this.#tookEffect[row] = 0;
    }
  }

  readEntry(row: number): JournalEntry {
    const index = this.#index;
    const read = (descriptor: number) => readAt(descriptor, index.cell(row, 'start'), index.cell(row, 'length'));
    // The index has checked the line's format, and knows the ids of entries that had to be renamed.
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
    const verdicts: boolean[] = [];
    const latestTypes = new Map<number, JournalEntry['type']>();
    for (let row = this.#tookEffect.length - 1; row >= 0; row--) {
      const changeRow = index.cell(row, 'change');
      if (!this.#tookEffect[row] || !this.#tookEffect[changeRow]) continue;
      const footprint = index.cell(changeRow, 'footprint');
      verdicts[footprint] ??= filter(index.footprint(footprint));
      if (!verdicts[footprint]) continue;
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
  // Only an entry is synced: a lost outcome can be worked out from the files.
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

/** What the journal needs to know of a host, to tell which changes bear on it. */
export interface HostFiles {
  id: string;
  roots(env: Environment): readonly Root[];
  settingsFiles(env: Environment): readonly string[];
}

/** Whether one folder lies at or below the other, within one repository. A repository of the home folder is no project. */
function areInOneProject(home: string, first: string, second: string): boolean {
  if (first === second) return true;
  const [outer, inner] = first.length < second.length ? [first, second] : [second, first];
  if (!isInside(outer, inner)) return false;
  for (let folder = inner; !isInside(folder, home) && folder !== dirname(folder); folder = dirname(folder))
    if (fs.existsSync(join(folder, '.git'))) return isInside(folder, outer);
  return false;
}

/** Picks the changes to files that these hosts read here, and those made in this project, also from another of its folders. */
export function bearingOn(hosts: readonly HostFiles[], env: Environment): ChangeFilter {
  const settings = new Set(hosts.flatMap((host) => host.settingsFiles(env)));
  let roots: readonly Root[] | undefined;
  const isInRoot = (file: string) => {
    roots ??= hosts.flatMap((host) => host.roots(env));
    return roots.some((root) => isInside(root.path, file));
  };
  // The user's own settings may hold a rule for one other project's skill.
  const holdsHere = ({ path, onlyIn }: Footprint['files'][number]) =>
    settings.has(path) && (!onlyIn || isInside(onlyIn, path) || isInside(onlyIn, env.project ?? env.home));
  return ({ files, skillFiles, host, across, project }) => {
    if (files.some(holdsHere)) return true;
    const isMadeHere = areInOneProject(env.home, project ?? env.home, env.project ?? env.home);
    if (isMadeHere && across) return true;
    const isOurs = isMadeHere && hosts.some(({ id }) => id === host);
    // Settings of the user's that are not read here belong to another set-up, such as another workspace.
    return (isOurs && files.some(({ onlyIn }) => onlyIn)) || skillFiles.some((file) => isOurs || isInRoot(file));
  };
}
