// A long text in several tones, laid out in rows. The rows point into one string, so a search finds a phrase wherever
// the rows break it, and only the rows that are drawn are ever cut into pieces.

import type { Tone } from './line.ts';
import { graphemesOf, isNarrow, spelledOut, startOf, widthOf } from './text.ts';

/** Plain data, so that it can cross to another thread. `match` numbers the match of a search that it is part of. */
export interface Piece {
  text: string;
  tone?: Tone;
  match?: number;
}

/** A part of the sheet's string. */
export interface Extent {
  from: number;
  to: number;
}

/** Text that was written and has no rows yet, with its place in the sheet's string. */
export interface Written {
  text: string;
  from: number;
}

interface SheetRow {
  /** The line of the file that it comes from. */
  line: number;
  /** A piece here is decoration, such as a bullet, which no search finds. */
  parts: readonly (Piece | Extent)[];
}

const TAB_WIDTH = 4;

/** A joiner after a letter or emoji, the selector of an emoji's style, and the tags of a region's flag. */
const NEEDED = String.raw`(?<=(?![ -~])[\p{L}\p{Mc}\p{Mn}\p{Emoji}])[\u200C\u200D]|(?<=\p{Emoji})[\uFE0E\uFE0F]|(?<=\u{1F3F4}[\u{E0061}-\u{E007A}]{0,5})[\u{E0061}-\u{E007A}\u{E007F}]`;

/** For `split`. Beyond what `visible` spells out, it finds all that has no glyph and that no script needs where it stands. */
const HIDDEN_RUN = new RegExp(
  String.raw`((?:(?=[\p{Cc}\p{Cs}\p{DI}\u2028\u2029\uFFF9-\uFFFB])(?!${NEEDED})[^]){1,1000})`,
  'u',
);

/** The index of the first item that passes a test which all later items pass too. */
export function firstIndex<Item>(items: readonly Item[], test: (item: Item) => boolean): number {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (test(items[middle] as Item)) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** Letters of any script, with no mark or emoji that would join two of them into one grapheme. */
const SEPARATE_CHARACTERS = /^[\p{L}\p{N}\p{P}\p{Zs} -~]*$/u;
const characterWidths = new Map<string, number>();

/** As `startOf`, which is slow for text that is not Latin, since it looks for graphemes. */
function fittingStart(text: string, width: number): string {
  const start = text.slice(0, width + 2);
  if (isNarrow(start) || !SEPARATE_CHARACTERS.test(start)) return startOf(text, width);
  let [length, room] = [0, width];
  for (const character of start) {
    if (!characterWidths.has(character)) characterWidths.set(character, Math.max(widthOf(character), 1));
    room -= characterWidths.get(character) ?? 1;
    if (room < 0) break;
    length += character.length;
  }
  return start.slice(0, length);
}

/** The rows of a text. Prose breaks between words. Code breaks anywhere, and loses no space. */
export function* breakRows({ text, from }: Written, width: number, isProse: boolean): Generator<Extent> {
  let at = 0;
  do {
    // To measure all that is left would take quadratic time.
    const next = text.slice(at, at + 8 * width + 32).replace(/[\uD800-\uDBFF]$/, '');
    let row = fittingStart(next, width);
    // A character that is wider than a row gets one to itself.
    if (row === '') [row = ''] = graphemesOf(next);
    const space = isProse && row !== next ? next.lastIndexOf(' ', row.length) : -1;
    if (space > 0 && row.slice(0, space).trim() !== '') row = row.slice(0, space);
    yield { from: from + at, to: from + at + row.length };
    at += row.length;
    while (isProse && text[at] === ' ') at++;
  } while (at < text.length);
}

export class Sheet {
  readonly rows: SheetRow[] = [];
  /** The line of the file that the next rows come from. */
  line = 0;
  readonly #width: number;
  readonly #margins: { first?: Piece; rest: Piece }[] = [];
  /** Where each change of tone is. */
  readonly #tones: { from: number; tone: Tone }[] = [];
  #closed = '';
  #open = '';

  constructor(width: number) {
    this.#width = width;
  }

  /** The columns that are left inside the margins. */
  get room(): number {
    return Math.max(
      this.#margins.reduce((room, { rest }) => room - rest.text.length, this.#width),
      2,
    );
  }

  /** Adds to the text of the next rows. Whatever would be invisible is spelled out, and stands out. */
  write(text: string, tone: Tone = 'plain'): this {
    text.split(HIDDEN_RUN).forEach((part, index) => {
      const isHidden = index % 2 === 1;
      const wanted = isHidden ? 'bad' : tone;
      if (part !== '' && this.#tones.at(-1)?.tone !== wanted)
        this.#tones.push({ from: this.#closed.length + this.#open.length, tone: wanted });
      this.#open += isHidden ? spelledOut(part) : part;
    });
    return this;
  }

  /** Ends what was written, for a caller that lays it out itself. */
  take(): Written {
    const written = { text: this.#open, from: this.#closed.length };
    this.#closed += `${this.#open}\n`;
    this.#open = '';
    return written;
  }

  /** Ends what was written, and gives it rows. */
  flow(isProse = true): void {
    for (const extent of breakRows(this.take(), this.room, isProse)) this.addRow([extent]);
  }

  addRow(parts: SheetRow['parts'] = []): void {
    const margins = this.#margins.map(({ first, rest }) => first ?? rest);
    for (const margin of this.#margins) margin.first = undefined;
    this.rows.push({ line: this.line, parts: [...margins, ...parts] });
  }

  /** The rows that `fill` adds start with `first`, and then with `rest`, which is as wide. */
  indent(first: Piece, fill: () => void, rest: Piece = { text: ' '.repeat(first.text.length) }): void {
    const margin = { first: first as Piece | undefined, rest };
    this.#margins.push(margin);
    fill();
    if (margin.first) this.addRow();
    this.#margins.pop();
  }

  /** Each place that has these words, in any letter case. */
  search(words: string): Extent[] {
    const pattern = words
      .trim()
      .replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')
      .replace(/ +/g, '\\s+');
    if (pattern === '') return [];
    return Array.from(this.#closed.matchAll(new RegExp(pattern, 'giu')), ({ index, 0: { length } }) => ({
      from: index,
      to: index + length,
    }));
  }

  /** The index of the row in which an extent starts. */
  rowOf({ from, to }: Extent): number {
    return this.rows.findIndex(({ parts }) => parts.some((part) => 'from' in part && part.from < to && from < part.to));
  }

  /** Where the text of the rows from this one on starts. */
  offsetOf(row: number): number {
    const hasText = ({ parts }: SheetRow, index: number) => index >= row && parts.some((part) => 'from' in part);
    return this.rows.find(hasText)?.parts.find((part) => 'from' in part)?.from ?? this.#closed.length;
  }

  piecesOf({ parts }: SheetRow, matches: readonly Extent[]): Piece[] {
    return parts.flatMap((part) => ('text' in part ? part : [...this.#cut(part, matches)]));
  }

  *#cut({ from, to }: Extent, matches: readonly Extent[]): Generator<Piece> {
    for (let at = from; at < to; ) {
      const nextTone = firstIndex(this.#tones, (tone) => tone.from > at);
      const number = firstIndex(matches, (match) => match.to > at);
      const match = matches[number] ?? { from: to, to };
      const isMatch = match.from <= at;
      const end = Math.min(to, this.#tones[nextTone]?.from ?? to, isMatch ? match.to : match.from);
      const piece = { text: this.#closed.slice(at, end), tone: this.#tones[nextTone - 1]?.tone };
      yield isMatch ? { ...piece, match: number } : piece;
      at = end;
    }
  }
}

export function expandTabs(line: string): string {
  const parts = line.split('\t');
  const last = parts.pop();
  return parts.map((part) => part + ' '.repeat(TAB_WIDTH - (widthOf(part) % TAB_WIDTH))).join('') + last;
}
