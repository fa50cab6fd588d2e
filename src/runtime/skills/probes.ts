import type { Stats } from 'node:fs';
import { fingerprintOf, isSettled, sameFingerprint } from './fingerprint.ts';
import { statOrNothing } from './scanner.ts';
import type { Fingerprint } from './types.ts';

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

  record(path: string, stats: Stats | undefined): void {
    if (this.#byPath.has(path)) return;
    const fingerprint = stats && fingerprintOf(stats);
    const kind = stats ? (stats.isDirectory() ? 'folder' : 'file') : 'absent';
    this.#byPath.set(path, { path, kind, fingerprint, settled: !fingerprint || isSettled(fingerprint, Date.now()) });
  }

  paths(kind?: Probe['kind']): string[] {
    return [...this.#byPath.values()].filter((probe) => !kind || probe.kind === kind).map(({ path }) => path);
  }

  /** Those of `paths` that an earlier scan found otherwise, or not at all. */
  differingFrom(earlier: Probes, paths: readonly string[]): string[] {
    return paths.filter((path) => !alike(this.#byPath.get(path)?.fingerprint, earlier.#byPath.get(path)?.fingerprint));
  }

  anyChanged(paths: Iterable<string> = this.#byPath.keys()): boolean {
    for (const path of paths) {
      const probe = this.#byPath.get(path);
      if (!probe) continue;
      const stats = statOrNothing(path);
      if (!probe.settled || !alike(probe.fingerprint, stats && fingerprintOf(stats))) return true;
    }
    return false;
  }
}

const alike = (a: Fingerprint | undefined, b: Fingerprint | undefined) => (a && b ? sameFingerprint(a, b) : a === b);
