import fs from 'node:fs';
import type { ReadStart } from '../files.ts';
import { type Fingerprint, type Metadata, NONE, plainMetadata } from '../model/skill.ts';
import type { CacheTable } from './cache.ts';
import { fingerprintOf } from './fingerprint.ts';
import type { Scanner } from './scanner.ts';

export interface Reader<Reading = Metadata> {
  readMetadata(file: string, read: ReadStart): Reading;
}

/** A host's readings of the files in one root. Its reader loads on the first miss, so a warm scan loads no YAML parser. */
export class MetadataCache<Reading extends Metadata = Metadata> {
  readonly #scanner: Scanner;
  readonly #table: CacheTable<Packed<Reading>>;
  readonly #loadReader: () => Promise<Reader<Reading>>;
  #reader: Reader<Reading> | undefined;

  constructor(scanner: Scanner, name: string, loadReader: () => Promise<Reader<Reading>>) {
    this.#scanner = scanner;
    this.#table = scanner.table(name);
    this.#loadReader = loadReader;
  }

  /** Apart from `read`, so that a hit costs no promise. */
  known(key: string, fingerprint: Fingerprint): Reading | undefined {
    const packed = this.#table.get(key, fingerprint);
    return packed && unpack(packed);
  }

  async read(key: string, fingerprint: Fingerprint, file: string): Promise<Reading> {
    this.#reader ??= await this.#loadReader();
    const { readMetadata } = this.#reader;
    this.#scanner.observer?.parsed();
    const read = this.#scanner.readerOf(fingerprint);
    return unpack(this.#table.fill(key, fingerprint, () => pack(readMetadata(file, read))));
  }

  async ofFile(file: string): Promise<Reading> {
    const fingerprint = fingerprintOf(fs.statSync(file));
    return this.known(file, fingerprint) ?? this.read(file, fingerprint, file);
  }

  save(): Promise<void> {
    return this.#table.save();
  }
}

/** A reading without what most skills have in common. Ten thousand of them then parse in half the time. */
export type Packed<Reading extends Metadata> = readonly [name: string, description: string, rest?: Partial<Reading>];

export function pack<Reading extends Metadata>(reading: Reading): Packed<Reading> {
  const { name, description } = reading;
  const base: Record<string, unknown> = { ...plainMetadata(name, description) };
  const rest = Object.entries(reading).filter(([key, value]) =>
    base[key] === NONE ? value.length > 0 : value !== base[key],
  );
  return rest.length > 0 ? [name, description, Object.fromEntries(rest) as Partial<Reading>] : [name, description];
}

export const unpack = <Reading extends Metadata>(packed: Packed<Reading>) =>
  Object.assign(plainMetadata(packed[0], packed[1]), packed[2]) as Reading;
