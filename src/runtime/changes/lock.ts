// biome-ignore lint/style/noRestrictedImports: signals reach this very process, whatever environment it works on
import process from 'node:process';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Environment } from '../environment.ts';
import { type Holder, tryLock } from '../lock.ts';
import { journalFile } from './journal-file.ts';

const PATIENCE_MS = 30_000;
const LONGEST_PAUSE_MS = 150;
const ENDING_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

export class StillLocked extends Error {
  readonly holder: Holder;

  constructor(holder: Holder) {
    super(`another skilltop, process ${holder.pid} on ${holder.machine}, is still writing`);
    this.holder = holder;
  }
}

/** Runs `work` to its end while no other skilltop of this user writes. */
export async function withWriteLock<Value>(env: Environment, work: () => Promise<Value>): Promise<Value> {
  const release = await waitForLock(journalFile(env));
  const resumeSignals = holdSignals();
  try {
    return await work();
  } finally {
    release();
    resumeSignals();
  }
}

async function waitForLock(file: string): Promise<() => void> {
  const deadline = performance.now() + PATIENCE_MS;
  for (let pause = 10; ; pause = Math.min(2 * pause, LONGEST_PAUSE_MS)) {
    const attempt = tryLock(file);
    if ('release' in attempt) return attempt.release;
    if (performance.now() > deadline) throw new StillLocked(attempt.heldBy);
    await sleep((pause * (1 + Math.random())) / 2);
  }
}

/**
 * Keeps a first ctrl+c or hangup from cutting a change in half. The app, which listens for them, gets the signal
 * afterwards. A command is about to end anyway, and must first say what it has done.
 */
function holdSignals(): () => void {
  let held: NodeJS.Signals | undefined;
  const stopHolding = () => {
    for (const signal of ENDING_SIGNALS) process.off(signal, hold);
  };
  function hold(signal: NodeJS.Signals): void {
    held = signal;
    stopHolding();
  }
  for (const signal of ENDING_SIGNALS) process.on(signal, hold);
  return () => {
    stopHolding();
    if (held && process.listenerCount(held) > 0) process.kill(process.pid, held);
  };
}
