import fs from 'node:fs';
import { crc32 } from 'node:zlib';
import { jsonOrNothing } from '../json-lines.ts';
import { LIMITS } from '../limits.ts';
import { childPath } from '../skills/walk.ts';
import { Abridger } from './abridger.ts';
import type { Batch, RecordFile, Sighting } from './types.ts';

export interface LogFormat {
  /** Only a line with one of these is parsed. */
  marks: readonly string[];
  sightingsIn(record: unknown): readonly Sighting[];
}

const CHUNK_BYTES = 1024 * 1024;
const SEAL_BYTES = 1024;
const LINE_FEED = 0x0a;

/** Every file of JSON lines in or below a folder. */
export function* logsBelow(folder: string, format: LogFormat, depth = 0): Generator<RecordFile> {
  for (const entry of depth < LIMITS.folderDepth ? entriesOf(folder) : []) {
    const path = childPath(folder, entry.name);
    if (entry.name.endsWith('.jsonl')) yield logFile(path, format);
    // A link is followed only at the top, so none can lead in a circle.
    else if (entry.isDirectory() || (depth === 0 && entry.isSymbolicLink())) yield* logsBelow(path, format, depth + 1);
  }
}

export function entriesOf(folder: string): fs.Dirent[] {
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
      const start = from && sealAt(descriptor, from.offset) === from.seal ? from.offset : 0;
      const offset = yield* readLines(descriptor, start, format);
      const bookmark = { offset, seal: sealAt(descriptor, offset) };
      yield { sightings: [], share: 1, end: { bookmark, startedOver: start === 0 } };
    } finally {
      fs.closeSync(descriptor);
    }
  },
});

let chunk: Buffer | undefined;

/** All readings share one buffer, so the bytes hold only until the next `yield`. */
function bytesAt(descriptor: number, start: number, end: number): Buffer {
  chunk ??= Buffer.allocUnsafe(CHUNK_BYTES);
  return chunk.subarray(0, fs.readSync(descriptor, chunk, 0, Math.min(end - start, CHUNK_BYTES), start));
}

const sealAt = (descriptor: number, offset: number) =>
  [Math.min(SEAL_BYTES, offset), offset]
    .map((end) => crc32(bytesAt(descriptor, Math.max(end - SEAL_BYTES, 0), end)))
    .join();

/** Returns where the last whole line ends. What follows is read too, and again once it has its end. */
function* readLines(descriptor: number, start: number, { marks, sightingsIn }: LogFormat): Generator<Batch, number> {
  const { size } = fs.fstatSync(descriptor);
  const batchAt = (offset: number, lines: readonly string[] = []): Batch => ({
    sightings: lines.flatMap((line) => sightingsIn(jsonOrNothing(line))),
    share: (offset - start) / Math.max(size - start, 1),
  });

  /** Returns where the line ends, if it does. */
  function* readLongLine(first: number): Generator<Batch, number | undefined> {
    const overlap = Math.max(...marks.map(({ length }) => length));
    let [end, isMarked, isWhole] = [first, false, false];
    for (let at = first; !isWhole && end < size; at = end - overlap) {
      const bytes = bytesAt(descriptor, at, size);
      if (at + bytes.length <= end) break;
      const feed = bytes.indexOf(LINE_FEED);
      isWhole = feed >= 0;
      const part = isWhole ? bytes.subarray(0, feed + 1) : bytes;
      isMarked ||= marks.some((mark) => part.includes(mark));
      end = at + part.length;
      yield batchAt(isMarked ? first : end);
    }
    if (isMarked) {
      const abridger = new Abridger();
      for (let at = first; at < end; at += CHUNK_BYTES) {
        abridger.add(bytesAt(descriptor, at, end));
        yield batchAt(at);
      }
      yield batchAt(end, [abridger.text]);
    }
    return isWhole ? end : undefined;
  }

  for (let offset = start; ; ) {
    const bytes = bytesAt(descriptor, offset, Math.max(size, offset));
    const wholeBytes = bytes.lastIndexOf(LINE_FEED) + 1;
    const isLast = bytes.length < CHUNK_BYTES;
    if (isLast || wholeBytes > 0) {
      offset += wholeBytes;
      yield batchAt(offset, markedLines(isLast ? bytes : bytes.subarray(0, wholeBytes), marks));
      if (isLast) return offset;
    } else {
      const end = yield* readLongLine(offset);
      if (end === undefined) return offset;
      offset = end;
    }
  }
}

function markedLines(bytes: Buffer, marks: readonly string[]): string[] {
  const ends = new Map<number, number>();
  for (const mark of marks) {
    for (let at = bytes.indexOf(mark); at >= 0; ) {
      const feed = bytes.indexOf(LINE_FEED, at);
      const end = feed < 0 ? bytes.length : feed;
      ends.set(bytes.lastIndexOf(LINE_FEED, at) + 1, end);
      at = bytes.indexOf(mark, end);
    }
  }
  return [...ends].sort(([a], [b]) => a - b).map(([start, end]) => bytes.toString('utf8', start, end));
}
