import fs from 'node:fs';
import type { ReadStart } from '../files.ts';
import type { CacheTable } from './cache.ts';
import { fingerprintOf } from './fingerprint.ts';
import { type Packed, pack, unpack } from './packed.ts';
import type { Scanner } from './scanner.ts';
import type { Fingerprint, Metadata } from './types.ts';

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
