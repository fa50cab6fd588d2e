// The uses found so far in an agent's records. They are cached, so that each run reads only what is new.

import { hash } from 'node:crypto';
import type { Stats } from 'node:fs';
import { tryLstat, tryStat } from '../../disk/files.ts';
import type { Environment } from '../../model/environment.ts';
import { type JobOptions, timeSlices } from '../../model/job.ts';
import type { Fingerprint } from '../../model/skill.ts';
import type { Bookmark, RecordFile, UsageEvent, UsedSkill } from '../../model/usage.ts';
import { CacheTable } from '../../scan/cache.ts';
import { fingerprintOf, isSettled } from '../../scan/fingerprint.ts';

/** Uses as three parallel lists of numbers, which load several times faster than an object for each use. */
export interface UseList {
  /** A digest of each event's key. */
  keys: number[];
  times: number[];
  /** Indexes into the ledger's subjects, or -1 for an event that withdraws a use. */
  subjects: number[];
}

/** The uses in one record file, and the state in which that file was last read. */
export interface FileUses {
  /** Changes whenever the file does. */
  stamp: string;
  inode: number;
  size: number;
  bookmark: Bookmark;
  uses: UseList;
}

type Stored = [subjects: UsedSkill[], files: [file: string, FileUses][]];

/** A record file that has changed since it was last read. */
interface PendingRead {
  file: RecordFile;
  stats: Stats;
  stamp: string;
  /** Absent where the file must be read from its start. */
  earlier: FileUses | undefined;
  /** About how much there is to read. */
  bytes: number;
}

/** The ledger stays valid when record files change, so it is cached under a fingerprint that never does. */
const FIXED_FINGERPRINT: Fingerprint = [0, 0, 0, 0];
/** As many hexadecimal digits as a number holds exactly. */
const KEY_DIGITS = 13;

const noUses = (): UseList => ({ keys: [], times: [], subjects: [] });

const subjectKey = ({ ref, path, name, cwd }: UsedSkill) => JSON.stringify([ref, path, name, cwd]);

const ledgerKey = ({ path, part }: RecordFile) => (part === undefined ? path : `${path}\n${part}`);

/** Holds the uses of every project. */
export class Ledger {
  readonly subjects: UsedSkill[];
  readonly files: Map<string, FileUses>;
  readonly #table: () => CacheTable<Stored>;
  #indexes: Map<string, number> | undefined;

  constructor(env: Environment, host: string) {
    this.#table = () => new CacheTable(env, `${host} uses`);
    const [subjects, files] = this.#table().get('ledger', FIXED_FINGERPRINT) ?? [[], []];
    this.subjects = subjects;
    this.files = new Map(files);
  }

  save(): void {
    const table = this.#table();
    table.readAndKeep('ledger', FIXED_FINGERPRINT, () => [this.subjects, [...this.files]]);
    table.save();
  }

  /** Adds an event to a list, unless it has no usable time. */
  append(list: UseList, event: UsageEvent): void {
    if (event.subject && !(event.ts > 0)) return;
    list.keys.push(Number.parseInt(hash('sha1', event.key).slice(0, KEY_DIGITS), 16));
    list.times.push(event.subject ? event.ts : 0);
    list.subjects.push(event.subject ? this.#indexOf(event.subject) : -1);
  }

  /** One use for each key, with the time of its first event and all that any of them says. */
  merged(lists: Iterable<UseList>): UseList {
    const all = noUses();
    const positions = new Map<number, number>();
    for (const { keys, times, subjects } of lists) {
      for (let at = 0; at < keys.length; at++) {
        const [key, time, subject] = [keys[at] as number, times[at] as number, subjects[at] as number];
        const position = positions.get(key);
        if (position !== undefined) all.subjects[position] = this.#joined(all.subjects[position] as number, subject);
        else if (subject >= 0) {
          positions.set(key, all.keys.push(key) - 1);
          all.times.push(time);
          all.subjects.push(subject);
        }
      }
    }
    if (!all.subjects.includes(-1)) return all;
    const isKept = (_: number, at: number) => all.subjects[at] !== -1;
    return { keys: all.keys.filter(isKept), times: all.times.filter(isKept), subjects: all.subjects.filter(isKept) };
  }

  /** The index of a subject that has what either of two says. A withdrawal has no subject, so the later one counts. */
  #joined(earlier: number, later: number): number {
    const [a, b] = [this.subjects[earlier], this.subjects[later]];
    if (!a || !b || a === b) return later;
    return this.#indexOf({ ref: a.ref ?? b.ref, path: a.path ?? b.path, name: a.name ?? b.name, cwd: a.cwd ?? b.cwd });
  }

  #indexOf(subject: UsedSkill): number {
    this.#indexes ??= new Map(this.subjects.map((known, index) => [subjectKey(known), index]));
    const text = subjectKey(subject);
    // A copy, since a string that was cut from a record keeps all of that record in memory.
    if (!this.#indexes.has(text)) this.#indexes.set(text, this.subjects.push(JSON.parse(JSON.stringify(subject))) - 1);
    return this.#indexes.get(text) as number;
  }
}

/** An empty stamp means that the file cannot be trusted to be unchanged. */
function stampOf({ log }: RecordFile, stats: Stats): string {
  if (!log) return fingerprintOf(stats).join();
  // A database changes without growing, so two writes in one tick of the clock can look like one.
  const fingerprints = [stats, tryLstat(log) ?? stats].map(fingerprintOf);
  return fingerprints.every((print) => isSettled(print, Date.now())) ? fingerprints.join() : '';
}

function pendingRead(file: RecordFile, stats: Stats, known: FileUses | undefined): PendingRead | undefined {
  const stamp = stampOf(file, stats);
  if (stamp && known?.stamp === stamp) return undefined;
  const earlier = known?.inode === stats.ino && (file.log || stats.size > known.size) ? known : undefined;
  return { file, stats, stamp, earlier, bytes: Math.max(stats.size - (earlier?.size ?? 0), 1) };
}

/**
 * Reads what is new in these files, and forgets the files that are gone or cannot be read. Progress is counted in bytes.
 * If the job is cancelled, the files that were finished need no second read.
 */
export async function updateLedger(ledger: Ledger, files: Iterable<RecordFile>, job: JobOptions): Promise<void> {
  const slices = timeSlices(job);
  const gone = new Set(ledger.files.keys());
  const pending: PendingRead[] = [];
  for (const file of files) {
    if (slices.isOver()) await slices.next();
    const stats = tryStat(file.path);
    if (!stats?.isFile() || stats.size === 0) continue;
    gone.delete(ledgerKey(file));
    const changed = pendingRead(file, stats, ledger.files.get(ledgerKey(file)));
    if (changed) pending.push(changed);
  }
  for (const key of gone) ledger.files.delete(key);

  const total = pending.reduce((sum, { bytes }) => sum + bytes, 0);
  let done = 0;
  let isChanged = gone.size > 0;

  async function read({ file, stats, stamp, earlier, bytes }: PendingRead): Promise<FileUses | undefined> {
    const found = noUses();
    for await (const { events, share, end } of file.read(earlier?.bookmark)) {
      for (const event of events) ledger.append(found, event);
      job.onProgress?.({ step: 'Reading records of use', done: done + Math.floor(Math.min(share, 1) * bytes), total });
      if (slices.isOver()) await slices.next();
      if (!end) continue;
      const uses = ledger.merged(earlier && !end.startedOver ? [earlier.uses, found] : [found]);
      return { stamp, inode: stats.ino, size: stats.size, bookmark: end.bookmark, uses };
    }
    return undefined;
  }

  try {
    for (const next of pending) {
      job.signal?.throwIfAborted();
      const fileUses = await read(next).catch(() => job.signal?.throwIfAborted());
      // A database that fails may only be busy, so what it gave before is kept.
      if (fileUses) ledger.files.set(ledgerKey(next.file), fileUses);
      else if (!next.earlier) ledger.files.delete(ledgerKey(next.file));
      isChanged ||= fileUses !== undefined;
      done += next.bytes;
    }
  } finally {
    if (isChanged) ledger.save();
  }
}
