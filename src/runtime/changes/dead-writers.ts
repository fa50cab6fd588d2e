import type { Environment } from '../environment.ts';
import { readJournal } from './journal.ts';
import { withWriteLock } from './lock.ts';
import { describeCutOff, settledJournal } from './recover.ts';

/** For a command that would look before it writes, and must not see the half of a dead writer's change. Says what it rolled back. */
export async function settleDeadWriters(env: Environment): Promise<string[]> {
  try {
    if (readJournal(env).unsettled.length === 0) return [];
    return describeCutOff(await withWriteLock(env, () => settledJournal(env)));
  } catch {
    // The change itself meets the same cause, and tells of it.
    return [];
  }
}
