import fs from 'node:fs';
import type { CacheTable } from './cache.ts';
import { fingerprintOf } from './fingerprint.ts';
import type { Scanner } from './scanner.ts';
import type { Fingerprint, Metadata } from './types.ts';

interface Reader {
  readMetadata(file: string): Metadata;
}

/** A host's readings of the files in one root. Its reader loads on the first miss, so a warm scan loads no YAML parser. */
export class MetadataCache {
  readonly #scanner: Scanner;
  readonly #table: CacheTable<Metadata>;
  readonly #loadReader: () => Promise<Reader>;
  #reader: Reader | undefined;

  constructor(scanner: Scanner, name: string, loadReader: () => Promise<Reader>) {
    this.#scanner = scanner;
    this.#table = scanner.table(name);
    this.#loadReader = loadReader;
  }

  /** Apart from `read`, so that a hit costs no promise. */
  known(key: string, fingerprint: Fingerprint): Metadata | undefined {
    return this.#table.get(key, fingerprint);
  }

  async read(key: string, fingerprint: Fingerprint, file: string): Promise<Metadata> {
    this.#reader ??= await this.#loadReader();
    const { readMetadata } = this.#reader;
    this.#scanner.observer?.parsed();
    return this.#table.fill(key, fingerprint, () => readMetadata(file));
  }

  async ofFile(file: string): Promise<Metadata> {
    const fingerprint = fingerprintOf(fs.statSync(file));
    return this.known(file, fingerprint) ?? this.read(file, fingerprint, file);
  }

  save(): Promise<void> {
    return this.#table.save();
  }
}
