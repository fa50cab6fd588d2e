import fs, { type Dirent, type Stats } from 'node:fs';
import type { Environment } from '../environment.ts';
import { type ReadStart, readStart, statOrNothing } from '../files.ts';
import { errorCode } from '../result.ts';
import { CacheTable } from './cache.ts';
import { SharedReads } from './shared-reads.ts';
import type { Fingerprint } from './types.ts';

/** `head` reads only frontmatter, which is all that a catalog needs. `full` adds findings in bodies, and provenance. */
export type ScanDepth = 'head' | 'full';

export interface ScanObserver {
  /** A path on which the scan's result depends, and what was there. */
  probed(file: string, stats: Stats | undefined): void;
  /** As `probed`, for a path that is not worth a watch. The stats are those of a link's target. */
  glanced(file: string, stats: Stats | undefined): void;
  /** Called for each file that the cache could not answer for. */
  parsed(): void;
}

/** A host's way to the disk during discovery. It caches what the host derives and tells a watcher what was looked at. */
export class Scanner {
  readonly #env: Environment;
  readonly #tables = new Map<string, CacheTable<unknown>>();
  #shared: SharedReads | undefined;
  readonly observer: ScanObserver | undefined;

  constructor(env: Environment, observer?: ScanObserver) {
    this.#env = env;
    this.observer = observer;
  }

  /** Does not follow a link. Gives nothing for an absent path, and throws for any other failure. */
  stat(file: string): Stats | undefined {
    let stats: Stats | undefined;
    try {
      // With `throwIfNoEntry: false`, Node would also report a file in a folder's place as absent.
      stats = this.#shared ? this.#shared.lstat(file) : fs.lstatSync(file);
    } catch (error) {
      if (errorCode(error) !== 'ENOENT') throw error;
    } finally {
      this.observer?.probed(file, stats);
    }
    return stats;
  }

  /** As `stat`, for paths that are often absent or whose failure says nothing. */
  peek(file: string): Stats | undefined {
    const stats = statOrNothing(file);
    this.observer?.probed(file, stats);
    return stats;
  }

  /** Follows links and spends no watch: a change here shows at the next sweep. */
  glance(file: string): Stats | undefined {
    const stats = this.#shared ? this.#shared.glance(file) : statOrNothing(file, fs.statSync);
    this.observer?.glanced(file, stats);
    return stats;
  }

  list(folder: string): Dirent[] {
    this.peek(folder);
    return fs.readdirSync(folder, { withFileTypes: true });
  }

  /** How to read the skill file that has this fingerprint. */
  readerOf(fingerprint: Fingerprint): ReadStart {
    return this.#shared?.readerOf(fingerprint) ?? readStart;
  }

  /** Runs the scans of several hosts, which then look at no file twice. */
  async together<Found>(scan: () => Promise<Found>): Promise<Found> {
    this.#shared = new SharedReads();
    try {
      return await scan();
    } finally {
      this.#shared = undefined;
    }
  }

  table<Value>(name: string): CacheTable<Value> {
    if (!this.#tables.has(name)) this.#tables.set(name, new CacheTable(this.#env, name));
    return this.#tables.get(name) as CacheTable<Value>;
  }
}
