import { oncePer } from '../collections.ts';

/**
 * A recipe for a file's earlier bytes: ranges to copy from its later bytes, and the replaced bytes between them
 * (one character each). A line diff would not do, since it stores lines that only moved or were indented anew,
 * and with them any secret that they hold.
 */
export type Piece = string | [start: number, length: number];

const LINES = /[^\n]+\n?|\n/g;
/** Strings and comments go whole, or the punctuation of a secret on a changed line would be stored. */
const PHRASES = /"[^"\\\n]*(?:\\.[^"\\\n]*)*"|'[^'\n]*'|#.*|[\w\x80-\xFF]+|[^\w\x80-\xFF]/g;
const WORDS = /[\w\x80-\xFF]+|[^\w\x80-\xFF]/g;

/** A part that the later text lacks is tried again in the next smaller parts. */
const GRAINS = [LINES, PHRASES, WORDS];

function firstOffsets(text: string, parts: RegExp): Map<string, number> {
  const offsets = new Map<string, number>();
  for (const { 0: part, index } of text.matchAll(parts)) if (!offsets.has(part)) offsets.set(part, index);
  return offsets;
}

export function piecesToRebuild(earlier: Buffer, later: Buffer): Piece[] {
  const source = later.toString('latin1');
  const offsetsOf = oncePer((grain: RegExp) => firstOffsets(source, grain));
  const pieces: Piece[] = [];
  let cursor = 0;

  /** Copies from where the last copy ended if it can, which keeps unchanged stretches in one piece. */
  function copy(part: string, grain: RegExp): boolean {
    const elsewhere = () => (/^[^\w\x80-\xFF]$/.test(part) ? undefined : offsetsOf(grain).get(part));
    const start = source.startsWith(part, cursor) ? cursor : elsewhere();
    if (start === undefined) return false;
    const last = pieces.at(-1);
    if (Array.isArray(last) && last[0] + last[1] === start) last[1] += part.length;
    else pieces.push([start, part.length]);
    cursor = start + part.length;
    return true;
  }

  function add(text: string, level: number): void {
    const grain = GRAINS[level];
    if (grain) {
      for (const part of text.match(grain) ?? []) if (!copy(part, grain)) add(part, level + 1);
    } else if (typeof pieces.at(-1) === 'string') pieces[pieces.length - 1] += text;
    else pieces.push(text);
  }

  add(earlier.toString('latin1'), 0);
  return pieces;
}

export const rebuild = (pieces: readonly Piece[], later: Buffer): Buffer =>
  Buffer.concat(
    pieces.map((piece) =>
      typeof piece === 'string' ? Buffer.from(piece, 'latin1') : later.subarray(piece[0], piece[0] + piece[1]),
    ),
  );
