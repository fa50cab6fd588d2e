// Reads uses from logs of JSON lines, in constant memory however large a log or a line is.

import fs from 'node:fs';
import { crc32 } from 'node:zlib';
import { childPath } from '../disk/files.ts';
import { jsonOrNothing } from '../model/json.ts';
import { LIMITS } from '../model/limits.ts';
import type { Batch, RecordFile, UsageEvent } from '../model/usage.ts';

export interface LogFormat {
  /** Only a line with one of these is parsed. */
  keywords: readonly string[];
  eventsIn(record: unknown): readonly UsageEvent[];
}

const CHUNK_BYTES = 1024 * 1024;
const CHECKSUM_BYTES = 1024;
const LINE_FEED = 0x0a;
const KEPT_STRING_BYTES = 2048;
const LONGEST_ABRIDGED_LINE = 4 * 1024 * 1024;
const [QUOTE, BACKSLASH, LETTER_U] = Buffer.from('"\\u');

/** Every file of JSON lines in or below a folder. */
export function* findLogFiles(folder: string, format: LogFormat, depth = 0): Generator<RecordFile> {
  for (const entry of depth < LIMITS.folderDepth ? listFolder(folder) : []) {
    const path = childPath(folder, entry.name);
    if (entry.name.endsWith('.jsonl')) yield logFile(path, format);
    // A link is followed only at the top, so none can lead in a circle.
    else if (entry.isDirectory() || (depth === 0 && entry.isSymbolicLink()))
      yield* findLogFiles(path, format, depth + 1);
  }
}

/** A folder that cannot be read has no entries. */
export function listFolder(folder: string): fs.Dirent[] {
  try {
    return fs.readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}

export const logFile = (path: string, format: LogFormat): RecordFile => ({
  path,
  async *read(from) {
    const descriptor = fs.openSync(path, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK);
    try {
      const start = from && checksumAt(descriptor, from.offset) === from.checksum ? from.offset : 0;
      const offset = yield* readLines(descriptor, start, format);
      const bookmark = { offset, checksum: checksumAt(descriptor, offset) };
      yield { events: [], share: 1, end: { bookmark, startedOver: start === 0 } };
    } finally {
      fs.closeSync(descriptor);
    }
  },
});

let chunk: Buffer | undefined;

/** All reads share one buffer, so the bytes are valid only until the next read or `yield`. */
function readBytes(descriptor: number, start: number, end: number): Buffer {
  chunk ??= Buffer.allocUnsafe(CHUNK_BYTES);
  return chunk.subarray(0, fs.readSync(descriptor, chunk, 0, Math.min(end - start, CHUNK_BYTES), start));
}

/** Covers the start of a file and the bytes before `offset`, which is enough to notice that a log was replaced. */
const checksumAt = (descriptor: number, offset: number) =>
  [Math.min(CHECKSUM_BYTES, offset), offset]
    .map((end) => crc32(readBytes(descriptor, Math.max(end - CHECKSUM_BYTES, 0), end)))
    .join();

/** Returns where the last whole line ends. An unfinished line after it is read too, and again once it is finished. */
function* readLines(descriptor: number, start: number, { keywords, eventsIn }: LogFormat): Generator<Batch, number> {
  const { size } = fs.fstatSync(descriptor);
  const batchAt = (offset: number, lines: readonly string[] = []): Batch => ({
    events: lines.flatMap((line) => eventsIn(jsonOrNothing(line))),
    share: (offset - start) / Math.max(size - start, 1),
  });

  /** Reads a line that is longer than a chunk. Returns where it ends, or nothing if it is unfinished. */
  function* readLongLine(first: number): Generator<Batch, number | undefined> {
    const overlap = Math.max(...keywords.map(({ length }) => length));
    let [end, hasKeyword, isWhole] = [first, false, false];
    for (let at = first; !isWhole && end < size; at = end - overlap) {
      const bytes = readBytes(descriptor, at, size);
      if (at + bytes.length <= end) break;
      const feed = bytes.indexOf(LINE_FEED);
      isWhole = feed >= 0;
      const part = isWhole ? bytes.subarray(0, feed + 1) : bytes;
      hasKeyword ||= keywords.some((keyword) => part.includes(keyword));
      end = at + part.length;
      yield batchAt(hasKeyword ? first : end);
    }
    if (hasKeyword) {
      const abridger = new Abridger();
      for (let at = first; at < end; at += CHUNK_BYTES) {
        abridger.add(readBytes(descriptor, at, end));
        yield batchAt(at);
      }
      yield batchAt(end, [abridger.text]);
    }
    return isWhole ? end : undefined;
  }

  for (let offset = start; ; ) {
    const bytes = readBytes(descriptor, offset, Math.max(size, offset));
    const wholeBytes = bytes.lastIndexOf(LINE_FEED) + 1;
    const isLast = bytes.length < CHUNK_BYTES;
    if (isLast || wholeBytes > 0) {
      offset += wholeBytes;
      yield batchAt(offset, linesWithKeyword(isLast ? bytes : bytes.subarray(0, wholeBytes), keywords));
      if (isLast) return offset;
    } else {
      const end = yield* readLongLine(offset);
      if (end === undefined) return offset;
      offset = end;
    }
  }
}

function linesWithKeyword(bytes: Buffer, keywords: readonly string[]): string[] {
  const ends = new Map<number, number>();
  for (const keyword of keywords) {
    for (let at = bytes.indexOf(keyword); at >= 0; ) {
      const feed = bytes.indexOf(LINE_FEED, at);
      const end = feed < 0 ? bytes.length : feed;
      ends.set(bytes.lastIndexOf(LINE_FEED, at) + 1, end);
      at = bytes.indexOf(keyword, end);
    }
  }
  return [...ends].sort(([a], [b]) => a - b).map(([start, end]) => bytes.toString('utf8', start, end));
}

/**
 * Shortens JSON of any length, piece by piece, by dropping the ends of its long strings. The names and paths that usage
 * needs stand at the start of a string.
 */
export class Abridger {
  readonly #kept = Buffer.allocUnsafe(LONGEST_ABRIDGED_LINE);
  #length = 0;
  #inString = false;
  #afterBackslash = false;
  #stringStart = 0;
  /** How many bytes of an escape are still to come. An escape is kept whole or not at all. */
  #escapeBytesLeft = 0;

  add(bytes: Buffer): void {
    for (let at = 0; at < bytes.length && this.#length < LONGEST_ABRIDGED_LINE; at++) {
      const byte = bytes[at] as number;
      const isEscaped = this.#afterBackslash;
      this.#afterBackslash = byte === BACKSLASH && !isEscaped;
      if (byte === QUOTE && !isEscaped) {
        this.#inString = !this.#inString;
        this.#stringStart = this.#length;
      } else if (this.#inString && this.#escapeBytesLeft === 0 && this.#length - this.#stringStart > KEPT_STRING_BYTES)
        continue;
      this.#kept[this.#length++] = byte;
      if (this.#afterBackslash) this.#escapeBytesLeft = 1;
      else this.#escapeBytesLeft = isEscaped && byte === LETTER_U ? 4 : Math.max(this.#escapeBytesLeft - 1, 0);
    }
  }

  /** Empty for JSON that is too long even so. */
  get text(): string {
    return this.#length < LONGEST_ABRIDGED_LINE ? this.#kept.toString('utf8', 0, this.#length) : '';
  }
}
