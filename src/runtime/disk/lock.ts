// A lock between processes that a running holder never loses, however long it is paused. Lock libraries for Node go by a
// lock's age, which a slow disk or ctrl+z defeats. This one asks the system whether the holder still exists.
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
// biome-ignore lint/style/noRestrictedImports: a lock is held by this very process, whatever environment it works on
import { hostname } from 'node:os';
import path from 'node:path';
// biome-ignore lint/style/noRestrictedImports: as above
import process from 'node:process';
import { setTimeout as sleep } from 'node:timers/promises';
import { errorCode } from '../model/result.ts';

/** A process that holds a lock, or asks for it. Outside Linux, only `pid` and `machine` are known. */
export interface Holder {
  pid: number;
  machine: string;
  boot: string;
  /** Containers on one machine count their processes apart. */
  pidNamespace: string;
  /** Tells it from a later process with the same id. */
  startedAt: string;
  /** Its entry in the lock's folder. */
  claim: string;
}

export type LockAttempt = { release(): void } | { heldBy: Holder };

const ownClaims = new Set<string>();

/**
 * Takes the lock on a file if it is free. Each process puts a claim into the folder `FILE.lock`, and has the lock if no
 * other living process has a claim there. Two that ask at the same moment may both be refused, but never both admitted.
 */
export function tryLock(file: string): LockAttempt {
  const folder = `${file}.lock`;
  const self = describeSelf();
  const earlier = findRival(folder, self);
  if (earlier) return { heldBy: earlier };

  const fields = [self.pid, self.machine, self.boot, self.pidNamespace, self.startedAt, randomUUID().slice(0, 8)];
  const claim = path.join(folder, fields.map(encodeURIComponent).join(','));
  function release(): void {
    ownClaims.delete(claim);
    removeIfEmpty(claim);
    removeIfEmpty(folder);
  }
  try {
    // If the last holder removes the folder just now, Node makes it again.
    fs.mkdirSync(claim, { recursive: true, mode: 0o700 });
    ownClaims.add(claim);
    const rival = findRival(folder, self, claim);
    if (!rival) return { release };
    release();
    return { heldBy: rival };
  } catch (error) {
    release();
    throw error;
  }
}

type Identity = Omit<Holder, 'claim'>;

/** Removes the claims of dead processes on the way. Each has a name of its own, so that can never hit a new one. */
function findRival(folder: string, self: Identity, ownClaim?: string): Holder | undefined {
  for (const name of listClaims(folder)) {
    const [pid, machine = '', boot = '', pidNamespace = '', startedAt = ''] = name.split(',').map(decodeURIComponent);
    const holder = { pid: Number(pid), machine, boot, pidNamespace, startedAt, claim: path.join(folder, name) };
    if (holder.claim === ownClaim) continue;
    if (mayBeAlive(holder, self)) return holder;
    removeIfEmpty(holder.claim);
  }
  return undefined;
}

function listClaims(folder: string): string[] {
  try {
    return fs.readdirSync(folder).filter((name) => /^[1-9]\d*,/.test(name));
  } catch (error) {
    if (errorCode(error) === 'ENOENT') return [];
    throw error;
  }
}

/** A process on another machine or in another container cannot be looked at, so it counts as alive. */
function mayBeAlive(holder: Holder, self: Identity): boolean {
  if (holder.machine !== self.machine) return true;
  if (holder.boot !== self.boot) return false;
  if (holder.pidNamespace !== self.pidNamespace) return true;
  if (holder.pid === self.pid) return ownClaims.has(holder.claim);
  try {
    process.kill(holder.pid, 0);
  } catch (error) {
    if (errorCode(error) === 'ESRCH') return false;
  }
  const { state, startedAt } = readProcessStatus(holder.pid);
  return startedAt === '' || (startedAt === holder.startedAt && state !== 'Z');
}

const describeSelf = (): Identity => ({
  pid: process.pid,
  machine: hostname().slice(0, 64),
  boot: readProc(() => fs.readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').trim()),
  pidNamespace: readProc(() => fs.readlinkSync('/proc/self/ns/pid').replace(/\D/g, '')),
  startedAt: readProcessStatus(process.pid).startedAt,
});

/** Fields 3 and 22 of proc_pid_stat(5). They are counted from after the command's name, which may hold spaces. */
function readProcessStatus(pid: number): { state?: string; startedAt: string } {
  const text = readProc(() => fs.readFileSync(`/proc/${pid}/stat`, 'utf8'));
  const fields = text.slice(text.lastIndexOf(')') + 2).split(' ');
  return { state: fields[0], startedAt: fields[19] ?? '' };
}

/** Empty on a system without /proc. */
function readProc(read: () => string): string {
  try {
    return read();
  } catch {
    return '';
  }
}

function removeIfEmpty(folder: string): void {
  try {
    fs.rmdirSync(folder);
  } catch {
    // Another process has removed it or has a claim in it. A claim that stays behind counts only while its process lives.
  }
}

const LONGEST_WAIT_MS = 30_000;
const LONGEST_PAUSE_MS = 150;
const ENDING_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

export class StillLocked extends Error {
  readonly holder: Holder;

  constructor(holder: Holder) {
    super(`another skilltop, process ${holder.pid} on ${holder.machine}, is still writing`);
    this.holder = holder;
  }
}

let holdExit = holdSignals;

/**
 * Replaces the way in which an exit is put off while the lock is held, for a worker, which gets no signals. `hold` is
 * called once the lock is taken, and returns the function that allows an exit again.
 */
export function holdExitWith(hold: () => () => void): void {
  holdExit = hold;
}

/** Runs `work` to its end while holding the lock on `file`, for which it waits. */
export async function withLock<Value>(file: string, work: () => Promise<Value>): Promise<Value> {
  const release = await waitForLock(file);
  let allowExit: (() => void) | undefined;
  try {
    allowExit = holdExit();
    return await work();
  } finally {
    release();
    allowExit?.();
  }
}

async function waitForLock(file: string): Promise<() => void> {
  const deadline = performance.now() + LONGEST_WAIT_MS;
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
    const signal = held;
    if (!signal || process.listenerCount(signal) === 0) return;
    // Windows has no signals to send, and would end the process without calling a listener.
    if (process.platform === 'win32') setImmediate(() => process.emit(signal, signal)).unref();
    else process.kill(process.pid, signal);
  };
}
