import fs from 'node:fs';
import path from 'node:path';
import { crc32 } from 'node:zlib';
import { asciiJson } from '../ascii-json.ts';
import { cacheFolder, type Environment } from '../environment.ts';
import { readWhole } from '../files.ts';
import type { Fingerprint } from '../model/skill.ts';
import { isSettled, sameFingerprint } from './fingerprint.ts';

type Entry<Value> = readonly [key: string, fingerprint: Fingerprint, value: Value];

const CHECKSUM_BYTES = 4;
/** As `w`, but that a FIFO in the file's place fails. */
const WITHOUT_WAITING = fs.constants.O_WRONLY | fs.constants.O_CREAT | fs.constants.O_TRUNC | fs.constants.O_NONBLOCK;

/** Values derived from files, each kept while its file's fingerprint stays. One table is one file on disk. */
export class CacheTable<Value> {
  readonly #file: string;
  readonly #buildSeed: number;
  readonly #isKept: boolean;
  #stored: Map<string, Entry<Value>>;
  #used: Entry<Value>[] = [];
  #grown = false;

  constructor(env: Environment, name: string) {
    this.#file = path.join(cacheFolder(env), crc32(name).toString(16));
    // Seeding the checksum makes another build's table, or another table's file, look damaged.
    this.#buildSeed = crc32(`${env.build}\n${name}`);
    // A write that came as a throwaway home is being removed would bring that folder back.
    this.#isKept = !env.isThrowaway;
    this.#stored = indexed(this.#read());
  }

  get(key: string, fingerprint: Fingerprint): Value | undefined {
    const entry = this.#stored.get(key);
    if (!entry || !sameFingerprint(entry[1], fingerprint)) return undefined;
    this.#used.push(entry);
    return entry[2];
  }

  /** `read` runs after the fingerprint was taken, so an edit in between costs a reread and never a stale value. */
  fill(key: string, fingerprint: Fingerprint, read: () => Value): Value {
    const settled = isSettled(fingerprint, Date.now());
    const value = read();
    if (settled) {
      this.#used.push([key, fingerprint, value]);
      this.#grown = true;
    }
    return value;
  }

  through(key: string, fingerprint: Fingerprint, read: () => Value): Value {
    return this.get(key, fingerprint) ?? this.fill(key, fingerprint, read);
  }

  /** Ends a scan: keeps what it used and forgets the rest. */
  async save(): Promise<void> {
    const used = this.#used;
    const changed = this.#grown || used.length !== this.#stored.size;
    this.#used = [];
    this.#grown = false;
    if (!changed) return;
    this.#stored = indexed(used);
    if (!this.#isKept) return;
    const payload = Buffer.from(asciiJson(used), 'latin1');
    const checksum = Buffer.alloc(CHECKSUM_BYTES);
    checksum.writeUInt32BE(crc32(payload, this.#buildSeed));
    try {
      await fs.promises.mkdir(path.dirname(this.#file), { recursive: true, mode: 0o700 });
      // Not atomic: the checksum turns a torn or raced write into a miss.
      await fs.promises.writeFile(this.#file, [checksum, payload], { mode: 0o600, flag: WITHOUT_WAITING });
    } catch {
      // Without a cache skilltop is only slower.
    }
  }

  #read(): Entry<Value>[] {
    try {
      const bytes = readWhole(this.#file);
      const payload = bytes.subarray(CHECKSUM_BYTES);
      return bytes.readUInt32BE() === crc32(payload, this.#buildSeed) ? JSON.parse(payload.toString('latin1')) : [];
    } catch {
      return [];
    }
  }
}

function indexed<Value>(entries: readonly Entry<Value>[]): Map<string, Entry<Value>> {
  const byKey = new Map<string, Entry<Value>>();
  for (const entry of entries) byKey.set(entry[0], entry);
  return byKey;
}
