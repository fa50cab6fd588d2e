import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import lockfile, { type LockOptions } from 'proper-lockfile';
import type { Environment } from '../environment.ts';
import { errorCode } from '../result.ts';
import { journalFile } from './journal-file.ts';

const STALE_AFTER_MS = 8000;
const RENEWED_EVERY_MS = 2000;
const PATIENCE_MS = 30_000;
const LONGEST_PAUSE_MS = 150;

type Release = () => void;

/** Runs `work` while no other skilltop of this user writes. A dead writer's lock goes stale and is taken over. */
export async function withWriteLock<Value>(env: Environment, work: () => Promise<Value>): Promise<Value> {
  const file = journalFile(env);
  fs.mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
  return holding(await waitForLock(file), work);
}

async function holding<Value>(release: Release, work: () => Promise<Value>): Promise<Value> {
  try {
    return await work();
  } finally {
    try {
      release();
    } catch {
      // The lock goes stale.
    }
  }
}

/** Synchronous, or a hangup could come while the library does not count the lock as its own, and leave it behind. */
const tryLock = (file: string, options: LockOptions) =>
  // By default a lost lock throws outside any caller. Each replacement checks the file's bytes anyway.
  lockfile.lockSync(file, { realpath: false, onCompromised: () => {}, ...options });

/** The library would also wait out an error that lasts, such as a full disk. */
async function waitForLock(file: string): Promise<Release> {
  const deadline = performance.now() + PATIENCE_MS;
  for (let pause = 10; ; pause = Math.min(2 * pause, LONGEST_PAUSE_MS)) {
    try {
      await removeIfStale(file);
      return tryLock(file, { stale: Number.POSITIVE_INFINITY, update: RENEWED_EVERY_MS });
    } catch (error) {
      if (errorCode(error) !== 'ELOCKED' || performance.now() > deadline) throw error;
    }
    await sleep((pause * (1 + Math.random())) / 2);
  }
}

/** One waiter at a time. Left to the library, a second one that saw the stale lock would remove the first one's new lock. */
async function removeIfStale(file: string): Promise<void> {
  const lock = `${file}.lock`;
  const isStale = () => {
    const stats = fs.statSync(lock, { throwIfNoEntry: false });
    // A time far ahead dates from before the clock was set back.
    return stats !== undefined && Math.abs(Date.now() - stats.mtimeMs) > STALE_AFTER_MS;
  };
  if (!isStale()) return;
  await holding(tryLock(`${file}.takeover`, { stale: STALE_AFTER_MS }), async () => {
    if (isStale()) fs.rmdirSync(lock);
  });
}
