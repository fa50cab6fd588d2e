// Tables of what was read from files. The code that reads loads on the first miss, so a warm scan loads no parser.
import fs from 'node:fs';
import type { ReadStart } from '../disk/files.ts';
import { type Fingerprint, type Metadata, NONE, plainMetadata } from '../model/skill.ts';
import type { CacheTable } from './cache.ts';
import { withTrueCause } from './damage.ts';
import { fingerprintOf } from './fingerprint.ts';
import type { Scanner } from './scanner.ts';

type ParseFile<Value> = (file: string, read: ReadStart) => Value;

/** One value for each file, kept in the cache while the file stays as it is. */
export class FileTable<Value> {
  readonly #scanner: Scanner;
  readonly #table: CacheTable<Value>;
  readonly #load: () => Promise<ParseFile<Value>>;
  #parse: ParseFile<Value> | undefined;

  /** The cache drops the table once the folder `owner` is gone. */
  constructor(scanner: Scanner, name: string, load: () => Promise<ParseFile<Value>>, owner?: string) {
    this.#scanner = scanner;
    this.#table = scanner.table(name, owner);
    this.#load = load;
  }

  /** The cached value. Try it before `read`, since creating ten thousand promises takes time. */
  get(key: string, fingerprint: Fingerprint): Value | undefined {
    return this.#table.get(key, fingerprint);
  }

  async read(key: string, fingerprint: Fingerprint, file: string): Promise<Value> {
    this.#parse ??= await this.#load();
    const [parse, read] = [this.#parse, this.#scanner.readStartFor(fingerprint)];
    return this.#table.readAndKeep(key, fingerprint, () => parse(file, read));
  }

  /** The value of a file that the scan has not looked at yet. It throws where the file is missing. */
  async readFile(file: string): Promise<Value> {
    const fingerprint = fingerprintOf(this.#scanner.tryStat(file) ?? fs.statSync(file));
    const known = this.get(file, fingerprint);
    return known === undefined ? this.read(file, fingerprint, file) : known;
  }

  /** As `readFile`, and nothing where no regular file is there. */
  async readIfPresent(file: string): Promise<Value | undefined> {
    return this.#scanner.tryStat(file)?.isFile() ? this.readFile(file) : undefined;
  }

  save(): void {
    this.#table.save();
  }
}

/** A host's way of reading a skill file. `Reading` may add what else that host takes from the file. */
export interface Reader<Reading = Metadata> {
  readMetadata: ParseFile<Reading>;
}

/**
 * A reading as the cache stores it, without the fields that have their default. That halves the time to load a table.
 */
type Packed<Reading> = readonly [name: string, description: string, rest?: Partial<Reading>];

const DEFAULTS: Record<string, unknown> = { ...plainMetadata('', '') };

function pack<Reading extends Metadata>(reading: Reading): Packed<Reading> {
  let rest: Partial<Reading> | undefined;
  for (const key in reading) {
    const value = reading[key];
    const isDefault = DEFAULTS[key] === NONE ? (value as unknown[]).length === 0 : value === DEFAULTS[key];
    if (isDefault || key === 'name' || key === 'description') continue;
    rest ??= {};
    rest[key] = value;
  }
  return rest ? [reading.name, reading.description, rest] : [reading.name, reading.description];
}

const unpack = <Reading extends Metadata>(packed: Packed<Reading>) =>
  Object.assign(plainMetadata(packed[0], packed[1]), packed[2]) as Reading;

/** A file table of a host's readings of skill files. */
export class MetadataTable<Reading extends Metadata = Metadata> {
  readonly #table: FileTable<Packed<Reading>>;

  constructor(scanner: Scanner, name: string, loadReader: () => Promise<Reader<Reading>>, owner?: string) {
    const load = async (): Promise<ParseFile<Packed<Reading>>> => {
      const { readMetadata } = await loadReader();
      return (file, read) => {
        scanner.observer?.parsed();
        return pack(withTrueCause(readMetadata(file, read), file, read));
      };
    };
    this.#table = new FileTable(scanner, name, load, owner);
  }

  get(key: string, fingerprint: Fingerprint): Reading | undefined {
    const packed = this.#table.get(key, fingerprint);
    return packed && unpack(packed);
  }

  async read(key: string, fingerprint: Fingerprint, file: string): Promise<Reading> {
    return unpack(await this.#table.read(key, fingerprint, file));
  }

  async readFile(file: string): Promise<Reading> {
    return unpack(await this.#table.readFile(file));
  }

  save(): void {
    this.#table.save();
  }
}
