// A row of numbers for each entry of the journal, so that a change or an undo reads only the entries that it needs.
// The index is derived from the journal alone. It is kept in the cache, and rebuilt whenever it does not match.
// That takes about a second for 100,000 entries.
import fs from 'node:fs';
import path from 'node:path';
import { crc32 } from 'node:zlib';
import { overwriteCacheFile, readAt, readWhole, withRegularFile } from '../disk/files.ts';
import { isRecord } from '../model/collections.ts';
import { cacheFolder, type Environment, journalFile } from '../model/environment.ts';
import { jsonOrNothing } from '../model/json.ts';
import { errorCode } from '../model/result.ts';
import { fingerprintOf } from '../scan/fingerprint.ts';
import { type Footprint, footprintOf } from './footprint.ts';
import { type FileRecord, type JournalEntry, journalLine } from './journal-format.ts';

const COLUMNS = {
  /** The offset and length of the entry's line in the journal, in bytes. */
  start: 0,
  length: 1,
  /** The id if it is a plain number, or else -1 minus its position in `otherIds`. */
  id: 2,
  /** A position in `TYPES`, and one in `OUTCOMES`. */
  type: 3,
  outcome: 4,
  /** The row of the change that the entry is, undoes or redoes. It is -1 if the journal has no such change. */
  change: 5,
  /** A position in `footprints`. */
  footprint: 6,
  /** See `keyBits`. */
  keyBits: 7,
} as const;
const WIDTH = Object.keys(COLUMNS).length;

const TYPES = ['change', 'undo', 'redo'] as const;
const OUTCOMES = [undefined, 'applied', 'abandoned'] as const;

const BLOCK_BYTES = 1 << 20;
/** A shorter journal is quick to read whole, so its index is not kept on disk. */
const LONG_JOURNAL_BYTES = 32 * 1024;
const NEWLINE = 10;

const isPlainId = (id: string) => /^[1-9]\d{0,8}$/.test(id);

/**
 * A 32-bit Bloom filter of a record's keys, or of its path if it has none. Records with no bit in common share no key.
 */
export function keyBits({ path: file, keys }: FileRecord): number {
  const names = keys.length > 0 ? keys.map((key) => `${file} ${key.path}`) : [file];
  return names.reduce((bits, name) => bits | (1 << (crc32(name) % 32)), 0);
}

/** All that is stored of an index, apart from its rows. */
const emptyHeader = () => ({
  /** How much of the journal is indexed, and the checksum of those bytes. */
  bytes: 0,
  checksum: 0,
  /** The journal's inode, size and times when it was last read. */
  fingerprint: '',
  count: 0,
  highestId: 0,
  otherIds: [] as string[],
  /** As JSON. Most entries share theirs with many others. */
  footprints: [] as string[],
});

export class JournalIndex {
  readonly #header: ReturnType<typeof emptyHeader>;
  #cells: Int32Array;
  /** Only an index that is built from nothing has this. A stored one has few lines to add, and searches its rows. */
  #rowsById: Map<string, number> | undefined;
  #footprintPositions: Map<string, number> | undefined;

  constructor(header = emptyHeader(), cells = new Int32Array()) {
    this.#header = header;
    this.#cells = cells;
    if (header.count === 0) this.#rowsById = new Map();
  }

  get count(): number {
    return this.#header.count;
  }

  get nextId(): string {
    return String(this.#header.highestId + 1);
  }

  cell(row: number, column: keyof typeof COLUMNS): number {
    return this.#cells[row * WIDTH + COLUMNS[column]] ?? -1;
  }

  id(row: number): string {
    const id = this.cell(row, 'id');
    return this.#header.otherIds[-1 - id] ?? String(id);
  }

  type(row: number): JournalEntry['type'] {
    return TYPES[this.cell(row, 'type')] ?? 'change';
  }

  /** The entries that were abandoned or have no outcome. */
  rowsNotApplied(): { row: number; outcome: (typeof OUTCOMES)[number] }[] {
    const [cells, count, applied] = [this.#cells, this.count, OUTCOMES.indexOf('applied')];
    const rows = [];
    for (let row = 0; row < count; row++) if (cells[row * WIDTH + COLUMNS.outcome] !== applied) rows.push(row);
    return rows.map((row) => ({ row, outcome: OUTCOMES[this.cell(row, 'outcome')] }));
  }

  footprint(position: number): Footprint {
    return JSON.parse(this.#header.footprints[position] ?? '');
  }

  /** The last row before `end` that has this value in the column. */
  findLast(column: keyof typeof COLUMNS, value: number, end = this.count): number | undefined {
    const [cells, offset] = [this.#cells, COLUMNS[column]];
    for (let row = end - 1; row >= 0; row--) if (cells[row * WIDTH + offset] === value) return row;
    return undefined;
  }

  findRow(id: string): number | undefined {
    if (this.#rowsById) return this.#rowsById.get(id);
    if (isPlainId(id)) return Number(id) > this.#header.highestId ? undefined : this.findLast('id', Number(id));
    const position = this.#header.otherIds.lastIndexOf(id);
    return position < 0 ? undefined : this.findLast('id', -1 - position);
  }

  /** Whether the journal still starts with the indexed bytes. */
  matches(descriptor: number): boolean {
    const { bytes, checksum, fingerprint } = this.#header;
    if (bytes >= LONG_JOURNAL_BYTES && fingerprint === readFingerprint(descriptor)) return true;
    let found = 0;
    for (let start = 0; start < bytes; start += BLOCK_BYTES)
      found = crc32(readAt(descriptor, start, Math.min(BLOCK_BYTES, bytes - start)), found);
    return found === checksum;
  }

  /** Indexes what has been appended. Returns whether the stored index is now worth replacing. */
  extend(descriptor: number): boolean {
    const header = this.#header;
    const fingerprint = readFingerprint(descriptor);
    for (let wanted = BLOCK_BYTES, isEnd = false; !isEnd; ) {
      const block = readAt(descriptor, header.bytes, wanted);
      isEnd = block.length < wanted;
      const used = this.#addLines(block, isEnd);
      if (used > 0) header.checksum = crc32(block.subarray(0, used), header.checksum);
      else wanted *= 2;
      header.bytes += used;
    }
    const hasChanged = header.fingerprint !== fingerprint;
    header.fingerprint = fingerprint;
    return hasChanged && header.bytes >= LONG_JOURNAL_BYTES;
  }

  /** Returns how many bytes it used. A last line that is not valid yet may still be being written. */
  #addLines(block: Buffer, isEnd: boolean): number {
    let start = 0;
    while (start < block.length) {
      const newline = block.indexOf(NEWLINE, start);
      if (newline < 0 && !isEnd) break;
      const end = newline < 0 ? block.length : newline + 1;
      const json = jsonOrNothing(block.toString('utf8', start, end));
      if (isRecord(json)) this.#addLine(json, this.#header.bytes + start, end - start);
      else if (newline < 0) break;
      start = end;
    }
    return start;
  }

  #addLine(json: Record<string, unknown>, start: number, length: number): void {
    const line = journalLine.safeParse(json).data;
    const known = line && this.findRow('id' in line ? line.id : line.of);
    if (line && 'id' in line) {
      // Version 0.2 could give two changes one id. It stays with the later one, which an undo of that time meant.
      if (known !== undefined) this.#setId(known, `${line.id}.${this.count}`);
      this.#addEntry(line, start, length);
    } else if (line && known !== undefined) this.#set(known, 'outcome', OUTCOMES.indexOf(line.type));
    // A later version's entry is not understood and a damaged one is lost, but their ids are taken.
    const ids = [json.id, json.of].map((id) => Math.trunc(Number(id)) || 0);
    this.#header.highestId = Math.max(this.#header.highestId, ...ids);
  }

  #addEntry(entry: JournalEntry, start: number, length: number): void {
    const reverted = entry.type === 'change' || entry.of === undefined ? undefined : this.findRow(entry.of);
    const revertedChange = reverted !== undefined && this.type(reverted) === 'change' ? reverted : -1;
    const row = this.#header.count++;
    if (this.#cells.length < this.count * WIDTH) {
      const cells = new Int32Array(Math.ceil(this.count * 1.25) * WIDTH);
      cells.set(this.#cells);
      this.#cells = cells;
    }
    this.#set(row, 'start', start);
    this.#set(row, 'length', length);
    this.#setId(row, entry.id);
    this.#set(row, 'type', TYPES.indexOf(entry.type));
    this.#set(row, 'change', entry.type === 'change' ? row : revertedChange);
    this.#set(row, 'footprint', this.#positionOf(JSON.stringify(footprintOf(entry))));
    this.#set(
      row,
      'keyBits',
      entry.files.reduce((bits, file) => bits | keyBits(file), 0),
    );
  }

  #set(row: number, column: keyof typeof COLUMNS, value: number): void {
    this.#cells[row * WIDTH + COLUMNS[column]] = value;
  }

  #setId(row: number, id: string): void {
    this.#set(row, 'id', isPlainId(id) ? Number(id) : -this.#header.otherIds.push(id));
    this.#rowsById?.set(id, row);
  }

  #positionOf(footprint: string): number {
    const { footprints } = this.#header;
    this.#footprintPositions ??= new Map(footprints.map((known, position) => [known, position]));
    const position = this.#footprintPositions.get(footprint) ?? footprints.push(footprint) - 1;
    this.#footprintPositions.set(footprint, position);
    return position;
  }

  /** The rows, a line of JSON, and a checksum of both that differs from build to build. */
  toBytes(build: string): Buffer {
    const rows = Buffer.from(this.#cells.buffer, this.#cells.byteOffset, this.count * WIDTH * 4);
    const bytes = Buffer.concat([rows, Buffer.from(`\n${JSON.stringify(this.#header)}`), Buffer.alloc(4)]);
    bytes.writeUInt32BE(crc32(bytes.subarray(0, -4), crc32(build)), bytes.length - 4);
    return bytes;
  }

  static fromBytes(bytes: Buffer, build: string): JournalIndex | undefined {
    const content = bytes.subarray(0, -4);
    if (bytes.readUInt32BE(content.length) !== crc32(content, crc32(build))) return undefined;
    const rowsEnd = content.lastIndexOf(NEWLINE);
    const cells = new Int32Array(rowsEnd / 4);
    content.copy(Buffer.from(cells.buffer));
    return new JournalIndex(JSON.parse(content.toString('utf8', rowsEnd)), cells);
  }
}

const readFingerprint = (descriptor: number) => fingerprintOf(fs.fstatSync(descriptor)).join(' ');

const indexFile = (env: Environment) => path.join(cacheFolder(env), `journal-${crc32(journalFile(env)).toString(16)}`);

function readStoredIndex(env: Environment): JournalIndex | undefined {
  try {
    return JournalIndex.fromBytes(readWhole(indexFile(env)), env.build);
  } catch {
    return undefined;
  }
}

function storeIndex(env: Environment, index: JournalIndex): void {
  if (env.isThrowaway) return;
  try {
    overwriteCacheFile(indexFile(env), index.toBytes(env.build));
  } catch {
    // Without it skilltop is only slower.
  }
}

let lastIndex: JournalIndex | undefined;

/** The index of the journal as it is now. `append` may add to the journal, which then need not be checked again. */
export function readIndex(env: Environment, append?: () => void): JournalIndex {
  function update(descriptor: number): JournalIndex {
    const known = lastIndex?.matches(descriptor) ? lastIndex : undefined;
    const stored = known ? undefined : readStoredIndex(env);
    const index = known ?? (stored?.matches(descriptor) ? stored : new JournalIndex());
    // An index that fails halfway is not used again.
    lastIndex = undefined;
    append?.();
    if (index.extend(descriptor)) storeIndex(env, index);
    lastIndex = index;
    return index;
  }
  if (append && !fs.existsSync(journalFile(env))) {
    append();
    return readIndex(env);
  }
  try {
    return withRegularFile(journalFile(env), update);
  } catch (error) {
    if (!append && errorCode(error) === 'ENOENT') return new JournalIndex();
    throw error;
  }
}
