import fs from 'node:fs';
import { oncePerText } from '../collections.ts';
import { type ReadStart, readStart, statOrNothing } from '../files.ts';
import { LIMITS } from '../limits.ts';
import type { Fingerprint } from './types.ts';

/** About 15,000 usual skills. Past it a file is read again, which is only slower. */
const MOST_BYTES_KEPT = 128 * 1024 * 1024;

/** Keeps for the next host what one has looked at, and the files that it has read under whatever path or link. */
export class SharedReads {
  readonly #files = new Map<string, ReturnType<ReadStart>>();
  #bytesKept = 0;
  readonly lstat = oncePerText((file) => fs.lstatSync(file));
  readonly glance = oncePerText((file) => statOrNothing(file, fs.statSync));

  readerOf(fingerprint: Fingerprint): ReadStart {
    const key = fingerprint.join();
    return (file, most) => {
      const { bytes, whole } = this.#files.get(key) ?? this.#read(key, file);
      return { bytes: bytes.subarray(0, most), whole: whole && bytes.length <= most };
    };
  }

  #read(key: string, file: string): ReturnType<ReadStart> {
    const read = readStart(file, LIMITS.fileBytes);
    this.#bytesKept += read.bytes.length;
    if (this.#bytesKept <= MOST_BYTES_KEPT) this.#files.set(key, read);
    return read;
  }
}
