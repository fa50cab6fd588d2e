import type { Stats } from 'node:fs';
import type { Fingerprint } from './types.ts';

export const fingerprintOf = (stats: Stats): Fingerprint => [stats.ino, stats.size, stats.mtimeMs, stats.ctimeMs];

export const sameFingerprint = (a: Fingerprint, b: Fingerprint) =>
  a[3] === b[3] && a[0] === b[0] && a[1] === b[1] && a[2] === b[2];

const FINE_CLOCK_TICK_MS = 20;
const COARSE_CLOCK_TICK_MS = 2000;

/** A second edit within one tick of the file system's clock could leave the fingerprint as it is. */
export function isSettled([, , , changed]: Fingerprint, now: number): boolean {
  return Math.abs(now - changed) > (changed % 1000 === 0 ? COARSE_CLOCK_TICK_MS : FINE_CLOCK_TICK_MS);
}
