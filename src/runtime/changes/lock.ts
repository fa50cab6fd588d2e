import fs from 'node:fs';
import path from 'node:path';
import lockfile from 'proper-lockfile';
import type { Environment } from '../environment.ts';
import { journalFile } from './journal.ts';

const STALE_AFTER_MS = 8000;

/** Runs `work` while no other skilltop of this user writes. A dead writer's lock goes stale and is taken over. */
export async function withWriteLock<Value>(env: Environment, work: () => Promise<Value>): Promise<Value> {
  const file = journalFile(env);
  fs.mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
  const release = await lockfile.lock(file, {
    realpath: false,
    stale: STALE_AFTER_MS,
    retries: { retries: 200, minTimeout: 10, maxTimeout: 150, randomize: true },
    // The default throws outside any caller. Each replacement checks the file's bytes anyway.
    onCompromised: () => {},
  });
  try {
    return await work();
  } finally {
    await release().catch(() => {});
  }
}
