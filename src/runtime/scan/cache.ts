// The cache on disk. Each table is one file: a checksum, a line that names the folder which the table is about
// (its owner), and its entries as lines of JSON.
import fs from 'node:fs';
import path from 'node:path';
import { crc32 } from 'node:zlib';
import { overwriteCacheFile, readAt, readStart, tryLstat, withRegularFile } from '../disk/files.ts';
import { cacheFolder, type Environment } from '../model/environment.ts';
import { forEachInJob, type JobOptions } from '../model/job.ts';
import { asciiJson } from '../model/json.ts';
import type { Fingerprint } from '../model/skill.ts';
import { isSettled, sameFingerprint } from './fingerprint.ts';

type Entry<Value> = readonly [key: string, fingerprint: Fingerprint, value: Value];

const CHECKSUM_BYTES = 4;
/** Enough for the line with the owner's path. */
const HEADER_BYTES = 8192;
/** A line is parsed when it is first needed, so that a job never waits for a whole large table. */
const ENTRIES_IN_LINE = 500;
const TABLE_NAME = /^[0-9a-f]{6,8}$/;
/** The file whose modification time says when old tables were last dropped. */
const LAST_PRUNED = 'last-pruned';

const DAY_MS = 24 * 60 * 60 * 1000;
/** A table's modification time is its last use, to within this long. */
const RENEW_AFTER_MS = 7 * DAY_MS;
const DROP_AFTER_MS = 60 * DAY_MS;

/** Values derived from files, each kept while its file's fingerprint stays the same. */
export class CacheTable<Value> {
  readonly #file: string;
  readonly #owner: string;
  readonly #checksumSeed: number;
  readonly #mayWrite: boolean;
  /** In the order in which the last scan used them. */
  #stored: Entry<Value>[] = [];
  /** The lines that are not yet in `#stored`. */
  #unparsed: Buffer | undefined;
  /** The index in `#stored` of the entry that is likely to be asked for next. */
  #next = 0;
  #indexes: Map<string, number> | undefined;
  #used: Entry<Value>[] = [];
  #hasNewEntries = false;

  /** The table is dropped once the folder `owner` is gone. By default that is the project, if `name` holds its path. */
  constructor(env: Environment, name: string, owner = env.project && name.includes(env.project) ? env.project : '') {
    this.#file = path.join(cacheFolder(env), crc32(name).toString(16).padStart(8, '0'));
    this.#owner = owner;
    // Seeding the checksum makes another build's table, or another table's file, look damaged.
    this.#checksumSeed = crc32(`${env.build}\n${name}`);
    // A write that came as a throwaway home is being removed would bring that folder back.
    this.#mayWrite = !env.isThrowaway;
    this.#unparsed = this.#read();
  }

  get(key: string, fingerprint: Fingerprint): Value | undefined {
    const entry = this.#find(key);
    if (!entry || !sameFingerprint(entry[1], fingerprint)) return undefined;
    this.#used.push(entry);
    return entry[2];
  }

  /** As `get`, for a value that itself says which files it was derived from. */
  getWith(key: string, fingerprintFor: (value: Value) => Fingerprint | undefined): Value | undefined {
    const entry = this.#find(key);
    const fingerprint = entry && fingerprintFor(entry[2]);
    if (!fingerprint || !sameFingerprint(entry[1], fingerprint)) return undefined;
    this.#used.push(entry);
    return entry[2];
  }

  /**
   * Calls `read` and caches its value, unless the file has only just changed. The fingerprint was taken first, so an edit
   * in between costs a reread and never a stale value.
   */
  readAndKeep(key: string, fingerprint: Fingerprint, read: () => Value, startedAt = Date.now()): Value {
    const settled = isSettled(fingerprint, startedAt);
    const value = read();
    if (settled) {
      this.#used.push([key, fingerprint, value]);
      this.#hasNewEntries = true;
    }
    return value;
  }

  /** The cached value, or else what `read` gives. */
  getOrRead(key: string, fingerprint: Fingerprint, read: () => Value): Value {
    const known = this.get(key, fingerprint);
    return known === undefined ? this.readAndKeep(key, fingerprint, read) : known;
  }

  /** Ends a scan: keeps the entries that it used, and forgets the rest. */
  save(): void {
    this.#write(this.#endScan()?.map((line) => asciiJson(line)));
  }

  /** As `save`, in slices. After a scan of only some files, `keepsUnused` spares the entries of the others. */
  async saveInJob(job: JobOptions, keepsUnused = false): Promise<void> {
    if (keepsUnused && !this.#hasNewEntries) return;
    if (keepsUnused) {
      while (this.#parseLine());
      this.#used = [...new Map([...this.#stored, ...this.#used].map((entry) => [entry[0], entry])).values()];
    }
    const [lines, encoded] = [this.#endScan(), [] as string[]];
    await forEachInJob(job, 'Saving the cache', lines ?? [], (line) => encoded.push(asciiJson(line)));
    this.#write(lines && encoded);
  }

  /** Gives the entries of each line, if the file has to be written. */
  #endScan(): Entry<Value>[][] | undefined {
    const used = this.#used;
    const changed = this.#hasNewEntries || this.#unparsed !== undefined || used.length !== this.#stored.length;
    this.#used = [];
    this.#next = 0;
    this.#hasNewEntries = false;
    if (!changed) return undefined;
    this.#stored = used;
    this.#unparsed = undefined;
    this.#indexes = undefined;
    if (!this.#mayWrite) return undefined;
    return Array.from({ length: Math.ceil(used.length / ENTRIES_IN_LINE) }, (_, line) =>
      used.slice(line * ENTRIES_IN_LINE, (line + 1) * ENTRIES_IN_LINE),
    );
  }

  #write(lines: readonly string[] | undefined): void {
    if (!lines) return;
    const bytes = Buffer.from(
      `${' '.repeat(CHECKSUM_BYTES)}${[asciiJson(this.#owner), ...lines].join('\n')}\n`,
      'latin1',
    );
    bytes.writeUInt32BE(crc32(bytes.subarray(CHECKSUM_BYTES), this.#checksumSeed));
    try {
      overwriteCacheFile(this.#file, bytes);
      // A warm run writes nothing, so it never pays for this.
      pruneDaily(path.dirname(this.#file));
    } catch {
      // Without a cache skilltop is only slower.
    }
  }

  /** A scan of an unchanged library asks for the same keys in the same order, and then no index is built. */
  #find(key: string): Entry<Value> | undefined {
    if (this.#next === this.#stored.length) this.#parseLine();
    if (this.#stored[this.#next]?.[0] !== key) {
      while (this.#parseLine());
      this.#indexes ??= new Map(this.#stored.map(([stored], index) => [stored, index]));
      const index = this.#indexes.get(key);
      if (index === undefined) return undefined;
      this.#next = index;
    }
    return this.#stored[this.#next++];
  }

  /** False if none is left. */
  #parseLine(): boolean {
    const lines = this.#unparsed;
    if (!lines) return false;
    this.#stored.push(...JSON.parse(lines.toString('latin1', 0, lines.indexOf('\n'))));
    this.#unparsed = afterFirstLine(lines);
    return true;
  }

  #read(): Buffer | undefined {
    try {
      const bytes = withRegularFile(this.#file, (descriptor, size, modified) => {
        if (Date.now() - modified > RENEW_AFTER_MS) markAsUsed(descriptor);
        return readAt(descriptor, 0, size);
      });
      const payload = bytes.subarray(CHECKSUM_BYTES);
      return bytes.readUInt32BE() === crc32(payload, this.#checksumSeed) ? afterFirstLine(payload) : undefined;
    } catch {
      return undefined;
    }
  }
}

/** What `compute` gives, kept in a table of this name for as long as `input`, which is all that it depends on, stays the same. */
export function cachedForInput<Value>(env: Environment, name: string, input: string, compute: () => Value): Value {
  const table = new CacheTable<Value>(env, name);
  const value = table.getOrRead('', [crc32(input), input.length, 0, 0], compute);
  table.save();
  return value;
}

function afterFirstLine(lines: Buffer): Buffer | undefined {
  const start = lines.indexOf('\n') + 1;
  return start < lines.length ? lines.subarray(start) : undefined;
}

function markAsUsed(descriptor: number): void {
  try {
    fs.futimesSync(descriptor, new Date(), new Date());
  } catch {
    // A cache that cannot be written can still be read.
  }
}

/** At most once a day, drops each table that is long unused or whose owner is gone. */
function pruneDaily(folder: string): void {
  const now = Date.now();
  const marker = path.join(folder, LAST_PRUNED);
  if (Math.abs(now - (tryLstat(marker)?.mtimeMs ?? 0)) < DAY_MS) return;
  overwriteCacheFile(marker, '\n');
  for (const name of fs.readdirSync(folder).filter((each) => TABLE_NAME.test(each))) {
    const file = path.join(folder, name);
    const stats = tryLstat(file);
    if (stats?.isFile() && (now - stats.mtimeMs > DROP_AFTER_MS || isOwnerGone(file))) fs.rmSync(file, { force: true });
  }
}

function isOwnerGone(table: string): boolean {
  try {
    const [line = ''] = readStart(table, HEADER_BYTES).bytes.toString('latin1', CHECKSUM_BYTES).split('\n', 1);
    const owner: unknown = JSON.parse(line);
    return typeof owner === 'string' && owner !== '' && !fs.existsSync(owner);
  } catch {
    // The table is damaged or being written, so only its age can have it dropped.
    return false;
  }
}
