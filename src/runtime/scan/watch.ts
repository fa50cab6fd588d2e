// Two ways to notice that the disk has changed: comparing it with what a scan saw, and file system watches.

import type { Stats } from 'node:fs';
import type { FSWatcher } from 'chokidar';
import { tryLstat, tryStat } from '../disk/files.ts';
import type { Fingerprint } from '../model/skill.ts';
import { fingerprintOf, isSettled, sameFingerprint } from './fingerprint.ts';

interface PathState {
  path: string;
  kind: 'absent' | 'folder' | 'file';
  fingerprint: Fingerprint | undefined;
  /** If not, it may have changed again without its fingerprint showing it. */
  settled: boolean;
}

/** What a scan found at each path that it looked at. While none has changed, a rescan would find the same. */
export class Snapshot {
  readonly #watched = new Map<string, PathState>();
  readonly #polled: PathState[] = [];

  record(path: string, stats: Stats | undefined): void {
    if (!this.#watched.has(path)) this.#watched.set(path, stateOf(path, stats));
  }

  /** A path that is only polled. `paths` leaves it out. */
  recordPolled(path: string, stats: Stats | undefined): void {
    this.#polled.push(stateOf(path, stats));
  }

  paths(kind?: PathState['kind']): string[] {
    return [...this.#watched.values()].filter((state) => !kind || state.kind === kind).map(({ path }) => path);
  }

  /** Those of `paths` that an earlier scan found otherwise, or not at all. */
  differingFrom(earlier: Snapshot, paths: readonly string[]): string[] {
    return paths.filter(
      (path) => !isSameOrBothAbsent(this.#watched.get(path)?.fingerprint, earlier.#watched.get(path)?.fingerprint),
    );
  }

  /** Looks at the disk again: at these paths, or by default at all that the scan looked at. */
  anyChanged(paths?: Iterable<string>): boolean {
    for (const path of paths ?? this.#watched.keys()) {
      const state = this.#watched.get(path);
      if (state && hasChanged(state, tryLstat(path))) return true;
    }
    return !paths && this.#polled.some((state) => hasChanged(state, tryStat(state.path)));
  }
}

function stateOf(path: string, stats: Stats | undefined): PathState {
  const fingerprint = stats && fingerprintOf(stats);
  const kind = stats ? (stats.isDirectory() ? 'folder' : 'file') : 'absent';
  return { path, kind, fingerprint, settled: !fingerprint || isSettled(fingerprint, Date.now()) };
}

const hasChanged = ({ settled, fingerprint }: PathState, stats: Stats | undefined) =>
  !settled || !isSameOrBothAbsent(fingerprint, stats && fingerprintOf(stats));

const isSameOrBothAbsent = (a: Fingerprint | undefined, b: Fingerprint | undefined) =>
  a && b ? sameFingerprint(a, b) : a === b;

/** Watches exactly the paths given, and nothing inside them: a skill's assets cost no watch. */
export class PathWatcher {
  #watcher: FSWatcher | undefined;
  #paths: ReadonlySet<string> = new Set();
  readonly #chokidar: typeof import('chokidar');
  readonly #onEvent: () => void;
  /** The system ran out of watches, or the like. */
  failed = false;

  /** `onEvent` hears that something may have changed. chokidar loads only here, since most runs never watch. */
  static async start(onEvent: () => void): Promise<PathWatcher> {
    return new PathWatcher(await import('chokidar'), onEvent);
  }

  private constructor(chokidar: typeof import('chokidar'), onEvent: () => void) {
    this.#chokidar = chokidar;
    this.#onEvent = onEvent;
  }

  /** Whenever the paths differ, all watches start afresh, since a watch does not survive its folder being replaced. */
  watch(paths: readonly string[]): void {
    if (paths.length === this.#paths.size && paths.every((path) => this.#paths.has(path))) return;
    const wanted = new Set(paths);
    this.#paths = wanted;
    const previous = this.#watcher;
    this.#watcher = this.#chokidar
      .watch([...wanted], {
        ignoreInitial: true,
        depth: 0,
        followSymlinks: false,
        ignored: (path) => !wanted.has(path),
      })
      .on('raw', this.#onEvent)
      .on('all', this.#onEvent)
      .on('ready', this.#onEvent)
      .on('error', () => {
        this.failed = true;
      });
    void previous?.close();
  }

  async close(): Promise<void> {
    await this.#watcher?.close();
  }
}
