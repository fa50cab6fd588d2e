// The object through which every scan reaches the disk and the cache.
import type { Dirent, Stats } from 'node:fs';
import fs from 'node:fs';
import { type ReadStart, readStart, tryLstat, tryStat } from '../disk/files.ts';
import { memoize } from '../model/collections.ts';
import type { Environment } from '../model/environment.ts';
import { LIMITS } from '../model/limits.ts';
import { errorCode } from '../model/result.ts';
import type { Fingerprint } from '../model/skill.ts';
import { CacheTable } from './cache.ts';
import { fingerprintOf } from './fingerprint.ts';

/** `head` reads only frontmatter, which is all that a catalog needs. `full` adds findings in bodies, and provenance. */
export type ScanDepth = 'head' | 'full';

/** Hears of each path on which a scan's result depends, and what was there. */
export interface ScanObserver {
  /** A change here should show at once. The stats are those of the entry itself, even if it is a link. */
  watch(file: string, stats: Stats | undefined): void;
  /** A change here may take a few seconds to show. The stats are those of a link's target. */
  poll(file: string, stats: Stats | undefined): void;
  /** Called for each skill file that the cache could not answer for. */
  parsed(): void;
}

export type FolderEntry = Pick<Dirent, 'name' | 'isDirectory' | 'isSymbolicLink'>;

/** A host's way to the disk during discovery. It holds the cache's tables, and tells the observer what was looked at. */
export class Scanner {
  readonly env: Environment;
  readonly #tables = new Map<string, CacheTable<unknown>>();
  #shared: SharedReads | undefined;
  readonly observer: ScanObserver | undefined;

  constructor(env: Environment, observer?: ScanObserver) {
    this.env = env;
    this.observer = observer;
  }

  /** Does not follow a link. Gives nothing for an absent path, and throws for any other failure. */
  lstat(file: string): Stats | undefined {
    let stats: Stats | undefined;
    try {
      // With `throwIfNoEntry: false`, Node would also report a file in a folder's place as absent.
      stats = this.#shared ? this.#shared.lstat(file) : fs.lstatSync(file);
    } catch (error) {
      if (errorCode(error) !== 'ENOENT') throw error;
    } finally {
      this.observer?.watch(file, stats);
    }
    return stats;
  }

  /** As `lstat`, and gives nothing for any failure. */
  tryLstat(file: string): Stats | undefined {
    const stats = tryLstat(file);
    this.observer?.watch(file, stats);
    return stats;
  }

  /** Follows links, and gives nothing for any failure. The path is only polled, since watches are scarce. */
  tryStat(file: string): Stats | undefined {
    const stats = this.#shared ? this.#shared.tryStat(file) : tryStat(file);
    this.observer?.poll(file, stats);
    return stats;
  }

  /** Watches the folder. It throws where that cannot be read. */
  list(folder: string): Dirent[] {
    this.tryLstat(folder);
    return fs.readdirSync(folder, { withFileTypes: true });
  }

  /** As `list`, without a watch. */
  readFolder(folder: string): FolderEntry[] {
    return fs.readdirSync(folder, { withFileTypes: true });
  }

  /** Resolves every link in a path. It throws where that leads nowhere. */
  realPath(file: string): string {
    return fs.realpathSync.native(file);
  }

  /** The `readStart` for the file with this fingerprint. While reads are shared, it reads that file only once. */
  readStartFor(fingerprint: Fingerprint): ReadStart {
    return this.#shared?.readStartFor(fingerprint) ?? readStart;
  }

  /** Empty for a file that is absent or cannot be read. */
  readText(file: string): string {
    const stats = this.tryStat(file);
    try {
      return stats ? this.readStartFor(fingerprintOf(stats))(file, LIMITS.fileBytes).bytes.toString() : '';
    } catch {
      return '';
    }
  }

  /** Runs the scans of several hosts, so that no file is read twice. */
  async sharingReads<Found>(scan: () => Promise<Found>): Promise<Found> {
    this.#shared = new SharedReads();
    try {
      return await scan();
    } finally {
      this.#shared = undefined;
    }
  }

  /** The cache drops the table once the folder `owner` is gone. */
  table<Value>(name: string, owner?: string): CacheTable<Value> {
    if (!this.#tables.has(name)) this.#tables.set(name, new CacheTable(this.env, name, owner));
    return this.#tables.get(name) as CacheTable<Value>;
  }
}

/** About 15,000 usual skills. Past it a file is read again, which is only slower. */
const MOST_BYTES_KEPT = 128 * 1024 * 1024;

/** Keeps one host's stats and file contents for the next. Contents go by fingerprint, so a link to a file shares them. */
class SharedReads {
  readonly #files = new Map<string, ReturnType<ReadStart>>();
  #bytesKept = 0;
  readonly lstat = memoize((file) => fs.lstatSync(file));
  readonly tryStat = memoize((file) => tryStat(file));

  readStartFor(fingerprint: Fingerprint): ReadStart {
    const key = fingerprint.join();
    return (file, most) => {
      const { bytes, whole } = this.#files.get(key) ?? this.#read(key, file);
      return { bytes: bytes.subarray(0, most), whole: whole && bytes.length <= most };
    };
  }

  #read(key: string, file: string): ReturnType<ReadStart> {
    const read = readStart(file, LIMITS.fileBytes);
    this.#bytesKept += read.bytes.length;
    if (this.#bytesKept <= MOST_BYTES_KEPT) this.#files.set(key, read);
    return read;
  }
}
