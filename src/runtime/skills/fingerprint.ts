// Tells whether a file has changed, and whether two copies of a skill are the same.
import type { Stats } from 'node:fs';
import { oncePer } from '../collections.ts';
import { digestOfFile } from '../digest.ts';
import type { Fingerprint, FoundSkill } from '../model/skill.ts';

export const fingerprintOf = (stats: Stats): Fingerprint => [stats.ino, stats.size, stats.mtimeMs, stats.ctimeMs];

export const sameFingerprint = (a: Fingerprint, b: Fingerprint) =>
  a[3] === b[3] && a[0] === b[0] && a[1] === b[1] && a[2] === b[2];

const FINE_CLOCK_TICK_MS = 20;
const COARSE_CLOCK_TICK_MS = 2000;

/** A second edit within one tick of the file system's clock could leave the fingerprint as it is. */
export function isSettled([, , , changed]: Fingerprint, now: number): boolean {
  return Math.abs(now - changed) > (changed % 1000 === 0 ? COARSE_CLOCK_TICK_MS : FINE_CLOCK_TICK_MS);
}

export type Likeness = 'same file' | 'identical' | 'differs';

// A fingerprint belongs to one copy, and is replaced when its file changes.
const digestsOf = oncePer((_: Fingerprint): { digest?: string } => ({}));

function digestOfSkill({ fingerprint, path }: FoundSkill): string | undefined {
  const known = digestsOf(fingerprint);
  known.digest ??= digestOfFile(path);
  return known.digest;
}

export function compareCopies(a: FoundSkill, b: FoundSkill): Likeness {
  if (a.bodiless || b.bodiless) return 'differs';
  if (sameFingerprint(a.fingerprint, b.fingerprint)) return 'same file';
  const digest = a.fingerprint[1] === b.fingerprint[1] && digestOfSkill(a);
  return digest && digest === digestOfSkill(b) ? 'identical' : 'differs';
}
