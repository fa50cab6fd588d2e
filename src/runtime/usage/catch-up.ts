import fs, { type Stats } from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import { statOrNothing } from '../files.ts';
import { fingerprintOf, isSettled } from '../skills/fingerprint.ts';
import { type Ledger, noUses, type Page } from './ledger.ts';
import type { RecordFile } from './types.ts';

export interface Pace {
  /** Called while there is something to read. */
  progress?(doneBytes: number, totalBytes: number): void;
  /** Ends the read with the signal's reason. The files that were finished need no second read. */
  signal?: AbortSignal;
}

interface Job {
  file: RecordFile;
  stats: Stats;
  stamp: string;
  /** Absent where the file must be read from its start. */
  earlier: Page | undefined;
  bytes: number;
}

const TURN_MS = 15;

const pageNameOf = ({ path, part }: RecordFile) => (part === undefined ? path : `${path}\n${part}`);

function stampOf({ log }: RecordFile, stats: Stats): string {
  if (!log) return fingerprintOf(stats).join();
  // A database changes without growing, so two writes in one tick of the clock can look like one.
  const fingerprints = [stats, statOrNothing(log) ?? stats].map(fingerprintOf);
  return fingerprints.every((print) => isSettled(print, Date.now())) ? fingerprints.join() : '';
}

function jobFor(file: RecordFile, stats: Stats, page: Page | undefined): Job | undefined {
  const stamp = stampOf(file, stats);
  if (stamp && page?.stamp === stamp) return undefined;
  const earlier = page?.inode === stats.ino && (file.log || stats.size > page.size) ? page : undefined;
  return { file, stats, stamp, earlier, bytes: Math.max(stats.size - (earlier?.size ?? 0), 1) };
}

/** Reads what is new in these files, and forgets the files that are gone or cannot be read. */
export async function catchUp(ledger: Ledger, files: Iterable<RecordFile>, { progress, signal }: Pace): Promise<void> {
  let turnEnds = performance.now() + TURN_MS;
  async function giveWay() {
    await setImmediate();
    signal?.throwIfAborted();
    turnEnds = performance.now() + TURN_MS;
  }

  const gone = new Set(ledger.pages.keys());
  const jobs: Job[] = [];
  for (const file of files) {
    if (performance.now() > turnEnds) await giveWay();
    const stats = statOrNothing(file.path, fs.statSync);
    if (!stats?.isFile() || stats.size === 0) continue;
    gone.delete(pageNameOf(file));
    const job = jobFor(file, stats, ledger.pages.get(pageNameOf(file)));
    if (job) jobs.push(job);
  }
  for (const path of gone) ledger.pages.delete(path);

  const total = jobs.reduce((sum, { bytes }) => sum + bytes, 0);
  let done = 0;
  let isChanged = gone.size > 0;

  async function read({ file, stats, stamp, earlier, bytes }: Job): Promise<Page | undefined> {
    const changes = noUses();
    for await (const { sightings, share, end } of file.read(earlier?.bookmark)) {
      for (const sighting of sightings) ledger.note(changes, sighting);
      progress?.(done + Math.floor(Math.min(share, 1) * bytes), total);
      if (performance.now() > turnEnds) await giveWay();
      if (!end) continue;
      const uses = ledger.merged(earlier && !end.startedOver ? [earlier.uses, changes] : [changes]);
      return { stamp, inode: stats.ino, size: stats.size, bookmark: end.bookmark, uses };
    }
    return undefined;
  }

  try {
    for (const job of jobs) {
      signal?.throwIfAborted();
      const page = await read(job).catch(() => signal?.throwIfAborted());
      // A database may only be busy, so what it gave before stands.
      if (page) ledger.pages.set(pageNameOf(job.file), page);
      else if (!job.earlier) ledger.pages.delete(pageNameOf(job.file));
      isChanged ||= page !== undefined;
      done += job.bytes;
    }
  } finally {
    if (isChanged) await ledger.save();
  }
}
