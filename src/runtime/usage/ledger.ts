import { hash } from 'node:crypto';
import type { Environment } from '../environment.ts';
import type { Fingerprint } from '../model/skill.ts';
import { CacheTable } from '../skills/cache.ts';
import type { Bookmark, Sighting, Subject } from './types.ts';

/** Three lists of numbers, which load several times faster than an object for each use. */
export interface Uses {
  /** Digests. */
  keys: number[];
  times: number[];
  /** Indexes into the ledger's subjects. */
  subjects: number[];
}

/** What is known of one record file. */
export interface Page {
  /** Changes whenever the file does. */
  stamp: string;
  inode: number;
  size: number;
  bookmark: Bookmark;
  uses: Uses;
}

type Stored = [subjects: Subject[], pages: [file: string, Page][]];

/** A page outlives a change of its file, so the cache holds the ledger under a fingerprint that never changes. */
const TIMELESS: Fingerprint = [0, 0, 0, 0];
/** As many as a number holds exactly. */
const KEY_DIGITS = 13;

const textOf = ({ ref, path, name, cwd }: Subject) => JSON.stringify([ref, path, name, cwd]);

/** The uses found so far in an agent's records, whichever project they belong to. */
export class Ledger {
  readonly subjects: Subject[];
  readonly pages: Map<string, Page>;
  readonly #table: () => CacheTable<Stored>;
  #indexes: Map<string, number> | undefined;

  constructor(env: Environment, host: string) {
    this.#table = () => new CacheTable(env, `${host} uses`);
    const [subjects, pages] = this.#table().get('ledger', TIMELESS) ?? [[], []];
    this.subjects = subjects;
    this.pages = new Map(pages);
  }

  async save(): Promise<void> {
    const table = this.#table();
    table.fill('ledger', TIMELESS, () => [this.subjects, [...this.pages]]);
    await table.save();
  }

  /** Adds a sighting to the list of a file's changes. One that takes a use back has no subject. */
  note(changes: Uses, sighting: Sighting): void {
    if (sighting.subject && !(sighting.ts > 0)) return;
    changes.keys.push(Number.parseInt(hash('sha1', sighting.key).slice(0, KEY_DIGITS), 16));
    changes.times.push(sighting.subject ? sighting.ts : 0);
    changes.subjects.push(sighting.subject ? this.#indexOf(sighting.subject) : -1);
  }

  /** One use for each key, with the time of its first sighting and all that any of them says. */
  merged(lists: Iterable<Uses>): Uses {
    const all = noUses();
    const places = new Map<number, number>();
    for (const { keys, times, subjects } of lists) {
      for (let at = 0; at < keys.length; at++) {
        const [key, time, subject] = [keys[at] as number, times[at] as number, subjects[at] as number];
        const place = places.get(key);
        if (place !== undefined) all.subjects[place] = this.#joined(all.subjects[place] as number, subject);
        else if (subject >= 0) {
          places.set(key, all.keys.push(key) - 1);
          all.times.push(time);
          all.subjects.push(subject);
        }
      }
    }
    if (!all.subjects.includes(-1)) return all;
    const stands = (_: number, at: number) => all.subjects[at] !== -1;
    return { keys: all.keys.filter(stands), times: all.times.filter(stands), subjects: all.subjects.filter(stands) };
  }

  #joined(earlier: number, later: number): number {
    const [a, b] = [this.subjects[earlier], this.subjects[later]];
    if (!a || !b || a === b) return later;
    return this.#indexOf({ ref: a.ref ?? b.ref, path: a.path ?? b.path, name: a.name ?? b.name, cwd: a.cwd ?? b.cwd });
  }

  #indexOf(subject: Subject): number {
    this.#indexes ??= new Map(this.subjects.map((known, index) => [textOf(known), index]));
    const text = textOf(subject);
    // A copy, since a string that was cut from a record keeps all of that record in memory.
    if (!this.#indexes.has(text)) this.#indexes.set(text, this.subjects.push(JSON.parse(JSON.stringify(subject))) - 1);
    return this.#indexes.get(text) as number;
  }
}

export const noUses = (): Uses => ({ keys: [], times: [], subjects: [] });
