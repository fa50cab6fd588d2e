/**
 * A recipe for a file's earlier bytes: ranges to copy from its later bytes, and the replaced bytes between them
 * (one character each). A line diff would not do, since it stores lines that only moved or were indented anew,
 * and with them any secret that they hold.
 */
export type Piece = string | [start: number, length: number];

const LINES = /[^\n]+\n?|\n/g;
const WORDS = /[\w\x80-\xFF]+|[^\w\x80-\xFF]/g;

function firstOffsets(text: string, parts: RegExp): Map<string, number> {
  const offsets = new Map<string, number>();
  for (const { 0: part, index } of text.matchAll(parts)) if (!offsets.has(part)) offsets.set(part, index);
  return offsets;
}

export function piecesToRebuild(earlier: Buffer, later: Buffer): Piece[] {
  const source = later.toString('latin1');
  const lines = firstOffsets(source, LINES);
  let words: Map<string, number> | undefined;
  const pieces: Piece[] = [];
  let cursor = 0;

  /** Copies from where the last copy ended if it can, which keeps unchanged stretches in one piece. */
  function copy(part: string, elsewhere: () => number | undefined): boolean {
    const start = source.startsWith(part, cursor) ? cursor : elsewhere();
    if (start === undefined) return false;
    const last = pieces.at(-1);
    if (Array.isArray(last) && last[0] + last[1] === start) last[1] += part.length;
    else pieces.push([start, part.length]);
    cursor = start + part.length;
    return true;
  }

  for (const line of earlier.toString('latin1').match(LINES) ?? []) {
    if (copy(line, () => lines.get(line))) continue;
    words ??= firstOffsets(source, WORDS);
    for (const word of line.match(WORDS) ?? []) {
      if (copy(word, () => (/^[\w\x80-\xFF]/.test(word) ? words?.get(word) : undefined))) continue;
      if (typeof pieces.at(-1) === 'string') pieces[pieces.length - 1] += word;
      else pieces.push(word);
    }
  }
  return pieces;
}

export const rebuild = (pieces: readonly Piece[], later: Buffer): Buffer =>
  Buffer.concat(
    pieces.map((piece) =>
      typeof piece === 'string' ? Buffer.from(piece, 'latin1') : later.subarray(piece[0], piece[0] + piece[1]),
    ),
  );
