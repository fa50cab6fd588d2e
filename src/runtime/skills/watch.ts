// Two ways to notice that the disk has changed: comparing it with what a scan saw, and file system watches.

import type { Stats } from 'node:fs';
import fs from 'node:fs';
import type { FSWatcher } from 'chokidar';
import { statOrNothing } from '../files.ts';
import type { Fingerprint } from '../model/skill.ts';
import { fingerprintOf, isSettled, sameFingerprint } from './fingerprint.ts';

interface Probe {
  path: string;
  kind: 'absent' | 'folder' | 'file';
  fingerprint: Fingerprint | undefined;
  /** If not, it may have changed again without its fingerprint showing it. */
  settled: boolean;
}

/** What a scan found at each path that it looked at. While none has changed, a rescan would find the same. */
export class Probes {
  readonly #byPath = new Map<string, Probe>();
  readonly #glances: Probe[] = [];

  record(path: string, stats: Stats | undefined): void {
    if (!this.#byPath.has(path)) this.#byPath.set(path, probeOf(path, stats));
  }

  /** It is not among `paths`, so nothing watches it. */
  recordGlance(path: string, stats: Stats | undefined): void {
    this.#glances.push(probeOf(path, stats));
  }

  paths(kind?: Probe['kind']): string[] {
    return [...this.#byPath.values()].filter((probe) => !kind || probe.kind === kind).map(({ path }) => path);
  }

  /** Those of `paths` that an earlier scan found otherwise, or not at all. */
  differingFrom(earlier: Probes, paths: readonly string[]): string[] {
    return paths.filter((path) => !alike(this.#byPath.get(path)?.fingerprint, earlier.#byPath.get(path)?.fingerprint));
  }

  /** Without `paths`, among all that the scan looked at. */
  anyChanged(paths?: Iterable<string>): boolean {
    for (const path of paths ?? this.#byPath.keys()) {
      const probe = this.#byPath.get(path);
      if (probe && hasChanged(probe, statOrNothing(path))) return true;
    }
    return !paths && this.#glances.some((probe) => hasChanged(probe, statOrNothing(probe.path, fs.statSync)));
  }
}

function probeOf(path: string, stats: Stats | undefined): Probe {
  const fingerprint = stats && fingerprintOf(stats);
  const kind = stats ? (stats.isDirectory() ? 'folder' : 'file') : 'absent';
  return { path, kind, fingerprint, settled: !fingerprint || isSettled(fingerprint, Date.now()) };
}

const hasChanged = ({ settled, fingerprint }: Probe, stats: Stats | undefined) =>
  !settled || !alike(fingerprint, stats && fingerprintOf(stats));

const alike = (a: Fingerprint | undefined, b: Fingerprint | undefined) => (a && b ? sameFingerprint(a, b) : a === b);

/** Watches exactly the paths given, and nothing inside them: a skill's assets cost no watch. */
export class PathWatcher {
  #watcher: FSWatcher | undefined;
  #paths: ReadonlySet<string> = new Set();
  readonly #chokidar: typeof import('chokidar');
  readonly #onCue: () => void;
  /** The system ran out of watches, or the like. */
  failed = false;

  /** `onCue` hears that something may have changed. chokidar loads only here, since most runs never watch. */
  static async start(onCue: () => void): Promise<PathWatcher> {
    return new PathWatcher(await import('chokidar'), onCue);
  }

  private constructor(chokidar: typeof import('chokidar'), onCue: () => void) {
    this.#chokidar = chokidar;
    this.#onCue = onCue;
  }

  /** Starts afresh each time, since a watch does not survive its folder being replaced. */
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
      .on('raw', this.#onCue)
      .on('all', this.#onCue)
      .on('ready', this.#onCue)
      .on('error', () => {
        this.failed = true;
      });
    void previous?.close();
  }

  async close(): Promise<void> {
    await this.#watcher?.close();
  }
}
