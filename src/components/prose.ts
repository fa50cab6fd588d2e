import wrapAnsi from 'wrap-ansi';
import { folded, gap, type Line, plainText, type Span, span, type Tone } from './line.ts';
import { visible, widthOf } from './text.ts';

export interface Paragraph {
  text: string;
  tone?: Tone;
  /** Stands before the first line, and the others are indented by its width. */
  lead?: Span;
  /** Names that follow the text: on its line if they fit there, else in columns below it. None is ever cut. */
  items?: readonly string[];
}

/** Prose, or a line whose every character counts, as in a diff. */
export type Passage = Paragraph | Line;

export const BLANK: Paragraph = { text: '' };

// Wrapping a very long line in parts costs a break in an odd place, and spares the work on all that is not shown.
const LINE_PARTS = /[^\n]{1,2000}(?:[\n ]|$)|[^\n]{1,2000}|\n/gu;
const WHOLE_LINES = /[^\n]+\n?|\n/g;

/** Lazy, so that a caller pays only for the lines that it takes. */
export function* wrapped(passages: Iterable<Passage>, width: number): Generator<Line> {
  for (const passage of passages) {
    if (!('text' in passage)) {
      yield* folded(passage, width);
      continue;
    }
    if (passage.items) {
      yield* itemLines(passage, passage.items, width);
      continue;
    }
    const { text, tone, lead } = passage;
    const hanging = gap(lead?.width ?? 0);
    let first = lead ?? hanging;
    for (const [part] of (text || '\n').matchAll(Number.isFinite(width) ? LINE_PARTS : WHOLE_LINES)) {
      for (const row of wrapLine(visible(part.replace(/\n$/, '').replaceAll('\t', '  ')), width - hanging.width)) {
        yield [first, span(row, tone)];
        first = hanging;
      }
    }
  }
}

const ITEM_GAP = 2;

function* itemLines({ text, tone, lead }: Paragraph, items: readonly string[], width: number): Generator<Line> {
  const inline = [text, items.join(', ')].filter(Boolean).join(': ');
  const room = width - (lead?.width ?? 0);
  if (inline.length <= room && widthOf(visible(inline)) <= room)
    return yield* wrapped([{ text: inline, tone, lead }], width);
  yield* wrapped([{ text, tone, lead }], width);
  const names = items.map((item) => span(item));
  // A few long names take two columns each, so that they do not widen all.
  const usual = names.map((name) => name.width).sort((a, b) => a - b)[Math.floor(names.length * 0.85)] ?? 0;
  const column = Math.floor(width / Math.max(Math.floor(width / (usual + ITEM_GAP)), 1));
  let [row, used]: [Span[], number] = [[], 0];
  for (const name of names) {
    const start = Math.ceil(used / column) * column + ITEM_GAP;
    if (used > 0 && start + name.width > width) {
      yield* folded(row, width);
      [row, used] = [[], 0];
    }
    const padding = gap(used > 0 ? start - used : ITEM_GAP);
    row.push(padding, name);
    used += padding.width + name.width;
  }
  yield* folded(row, width);
}

function wrapLine(text: string, width: number): string[] {
  if (widthOf(text) <= width) return [text];
  const indent = ' '.repeat(Math.max(0, Math.min(text.search(/\S/), Math.floor(width / 4))));
  const room = Math.max(width - indent.length, 2);
  const breakPath = (word: string) =>
    word.length > room && /[/:]/.test(word)
      ? folded([span(word)], room)
          .map(plainText)
          .join('\n')
      : word;
  return wrapAnsi(text.replace(/\S+/g, breakPath), room, { hard: true })
    .split('\n')
    .map((row) => indent + row);
}

/** Up to `count` lines. */
export function take(lines: Iterable<Line>, count: number): Line[] {
  const taken: Line[] = [];
  for (const line of count > 0 ? lines : []) if (taken.push(line) === count) break;
  return taken;
}

/** Wrapped lines, made only as far as anyone has scrolled. */
export class LazyLines {
  readonly #made: Line[] = [];
  readonly #rest: Iterator<Line>;

  constructor(lines: Iterator<Line>) {
    this.#rest = lines;
  }

  upTo(count: number): readonly Line[] {
    while (this.#made.length < count) {
      const next = this.#rest.next();
      if (next.done) break;
      this.#made.push(next.value);
    }
    return this.#made;
  }
}
