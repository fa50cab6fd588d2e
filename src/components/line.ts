import { Chalk } from 'chalk';
import { startOf, visible, widthOf } from './text.ts';

const chalk = new Chalk({ level: 1 });

// Only the terminal's own palette, so that its theme decides, be it light or dark.
const STYLES = {
  plain: (text: string) => text,
  dim: chalk.dim,
  strong: chalk.bold,
  accent: chalk.cyan,
  title: chalk.bold.cyan,
  good: chalk.green,
  warn: chalk.yellow,
  bad: chalk.red,
  special: chalk.magenta,
  selected: chalk.cyan.inverse,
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

export const gap = (width: number) => span(' '.repeat(Math.max(width, 0)));

export const lineWidth = (line: Line) => line.reduce((sum, { width }) => sum + width, 0);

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

/** Broken at `width` columns wherever that falls, as a terminal would. For text in which every character counts. */
export function folded(line: Line, width: number): Line[] {
  if (lineWidth(line) <= width) return [line];
  const rows: Span[][] = [[]];
  let room = width;
  for (const { text, tone } of line) {
    for (let rest = text; rest !== ''; ) {
      const part = span(startOf(rest.slice(0, 16 * width), room) || (room === width ? rest.charAt(0) : ''), tone);
      rows.at(-1)?.push(part);
      rest = rest.slice(part.text.length);
      room = rest === '' ? room - part.width : width;
      if (rest !== '') rows.push([]);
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

export const joined = (lines: readonly Line[], separator: Span): Line =>
  lines.flatMap((line, index) => (index > 0 ? [separator, ...line] : line));

export const plainText = (line: Line) => line.map(({ text }) => text).join('');

export const paint = (line: Line) => line.map(({ text, tone }) => STYLES[tone](text)).join('');
