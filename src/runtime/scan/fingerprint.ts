// Tells whether a file has changed, and whether two copies of a skill are the same.
import type { Stats } from 'node:fs';
import { readFileDigest } from '../disk/files.ts';
import { memoizeWeak } from '../model/collections.ts';
import type { Fingerprint, FoundSkill } from '../model/skill.ts';

export const fingerprintOf = (stats: Stats): Fingerprint => [stats.ino, stats.size, stats.mtimeMs, stats.ctimeMs];

export const sameFingerprint = (a: Fingerprint, b: Fingerprint) =>
  a[3] === b[3] && a[0] === b[0] && a[1] === b[1] && a[2] === b[2];

const FINE_CLOCK_TICK_MS = 20;
const COARSE_CLOCK_TICK_MS = 2000;

/**
 * Whether the file's last change is old enough to cache by. A second edit within one tick of the file system's clock
 * could leave the fingerprint as it is. A time in whole seconds is the sign of a coarse clock.
 */
export function isSettled([, , , changed]: Fingerprint, now: number): boolean {
  return Math.abs(now - changed) > (changed % 1000 === 0 ? COARSE_CLOCK_TICK_MS : FINE_CLOCK_TICK_MS);
}

export type Likeness = 'same file' | 'identical' | 'differs';

// A digest is remembered by the fingerprint's identity, so it is forgotten when a new scan makes a new fingerprint.
const digestMemo = memoizeWeak((_: Fingerprint): { digest?: string } => ({}));

function readDigest({ fingerprint, path }: FoundSkill): string | undefined {
  const known = digestMemo(fingerprint);
  known.digest ??= readFileDigest(path);
  return known.digest;
}

/** Reads both files, where their sizes are the same. */
export function compareCopies(a: FoundSkill, b: FoundSkill): Likeness {
  if (a.bodiless || b.bodiless) return 'differs';
  if (sameFingerprint(a.fingerprint, b.fingerprint)) return 'same file';
  const digest = a.fingerprint[1] === b.fingerprint[1] && readDigest(a);
  return digest && digest === readDigest(b) ? 'identical' : 'differs';
}
