import { Chalk } from 'chalk';
import { graphemesOf, startOf, visible, widthOf } from './text.ts';

const chalk = new Chalk({ level: 1 });

// Only the terminal's own palette, so that its theme decides, be it light or dark.
const STYLES = {
  plain: (text: string) => text,
  dim: chalk.dim,
  strong: chalk.bold,
  emphasis: chalk.italic,
  accent: chalk.cyan,
  title: chalk.bold.cyan,
  good: chalk.green,
  warn: chalk.yellow,
  bad: chalk.red,
  special: chalk.magenta,
  selected: chalk.cyan.inverse,
  added: chalk.green.inverse,
  removed: chalk.red.inverse,
  found: chalk.yellow.inverse,
};

export type Tone = keyof typeof STYLES;

/** Only `span` makes one, so no text reaches a terminal without passing through `visible`. */
class Span {
  readonly text: string;
  readonly tone: Tone;
  // A private member keeps a look-alike object from passing as a Span.
  #width: number | undefined;

  constructor(text: string, tone: Tone) {
    this.text = visible(text);
    this.tone = tone;
  }

  get width(): number {
    this.#width ??= widthOf(this.text);
    return this.#width;
  }
}

export type { Span };
export type Line = readonly Span[];

export const span = (text: string, tone: Tone = 'plain') => new Span(text, tone);

/** A table pads every cell, so gaps are shared. */
const gaps: Span[] = [];

export function gap(width: number): Span {
  const columns = Math.max(width, 0);
  gaps[columns] ??= span(' '.repeat(columns));
  return gaps[columns];
}

export const lineWidth = (line: Line) => line.reduce((sum, { width }) => sum + width, 0);

/** Which of the parts of a line, set side by side, has this column. Outside them all it is -1. */
export function partAt(parts: readonly Line[], column: number): number {
  let end = 0;
  const holdsColumn = (part: Line) => {
    end += lineWidth(part);
    return column < end;
  };
  return column < 0 ? -1 : parts.findIndex(holdsColumn);
}

/** At most `width` columns, with an ellipsis where something is cut. */
export function clip(line: Line, width: number): Line {
  if (lineWidth(line) <= width) return line;
  const kept: Span[] = [];
  let room = width - 1;
  for (const part of room < 0 ? [] : line) {
    if (part.width > room) return [...kept, span(`${startOf(part.text, room)}…`, part.tone)];
    kept.push(part);
    room -= part.width;
  }
  return kept;
}

/** More than a row can hold, and no half of a character. To measure all of a long text takes more than linear time. */
const enoughFor = (text: string, width: number) => text.slice(0, 16 * width + 256).replace(/[\uD800-\uDBFF]$/, '');

/** A row ends after its last space, else its last slash or colon, unless that would leave most of it empty. */
function upToBreak(row: string): string {
  const ends = [' ', '/', ':'].map((mark) => row.lastIndexOf(mark) + 1);
  return row.slice(
    0,
    ends.find((end) => end > row.length / 3),
  );
}

/** Broken into rows of at most `width` columns. For text in which every character counts, so no space is lost. */
export function folded(line: Line, width: number): Line[] {
  if (width === Number.POSITIVE_INFINITY) return [line];
  const columns = Math.max(width, 1);
  let row: Span[] = [];
  const rows = [row];
  for (const { text, tone } of line) {
    for (let rest = text; rest !== ''; ) {
      const next = enoughFor(rest, columns);
      let part = startOf(next, columns - lineWidth(row));
      if (part.length < rest.length) part = upToBreak(part);
      // A character that is wider than a row gets one to itself.
      if (part === '' && row.length === 0) [part = ''] = graphemesOf(next);
      if (part !== '') row.push(span(part, tone));
      rest = rest.slice(part.length);
      if (rest === '') break;
      row = [];
      rows.push(row);
    }
  }
  return rows;
}

/** Exactly `width` columns. */
export function fit(line: Line, width: number, align: 'left' | 'right' = 'left'): Line {
  const clipped = clip(line, width);
  const padding = gap(width - lineWidth(clipped));
  return align === 'left' ? [...clipped, padding] : [padding, ...clipped];
}

/** One line at each end of `width` columns. The left one gives way. */
export const spread = (left: Line, right: Line, width: number): Line => [
  ...fit(left, Math.max(width - lineWidth(right), 0)),
  ...right,
];

export function joined(lines: readonly Line[], separator: Span): Line {
  const whole: Span[] = [];
  lines.forEach((line, index) => {
    if (index > 0) whole.push(separator);
    for (let at = 0; at < line.length; at++) whole.push(line[at] as Span);
  });
  return whole;
}

export const plainText = (line: Line) => line.map(({ text }) => text).join('');

export const paint = (line: Line) => line.map(({ text, tone }) => STYLES[tone](text)).join('');
