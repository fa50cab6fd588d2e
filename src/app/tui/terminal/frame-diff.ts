// Works out the fewest bytes that bring the screen from one frame to the next.

import { graphemesOf, hasSureWidth, isNarrow, toAscii, widthOf } from '../../../components/text.ts';
import type { Capabilities } from '../../process.ts';

interface Cell {
  /** One grapheme, or nothing in the second column of a wide one. */
  text: string;
  /** SGR parameters, such as `1;36`. */
  style: string;
}

const BLANK_CELL: Cell = { text: ' ', style: '' };

// biome-ignore lint/suspicious/noControlCharactersInRegex: it parses escape sequences
const SGR = /\x1b\[([\d;]*)m/;

const isColour = (code: number) => (code >= 30 && code <= 37) || (code >= 90 && code <= 97);

/** The attributes that each code turns off. */
const ENDED_BY: Record<number, (code: number) => boolean> = {
  0: () => true,
  22: (code) => code === 1 || code === 2,
  23: (code) => code === 3,
  27: (code) => code === 7,
  39: isColour,
};

function restyled(active: readonly number[], code: number): number[] {
  const ended = ENDED_BY[code];
  if (ended) return active.filter((other) => !ended(other));
  return [...active.filter((other) => other !== code && !(isColour(code) && isColour(other))), code].sort(
    (a, b) => a - b,
  );
}

/** One line of Ink's output, column by column. */
function cellsOf(line: string, colour: boolean): Cell[] {
  const cells: Cell[] = [];
  let active: number[] = [];
  line.split(SGR).forEach((part, index) => {
    if (index % 2 === 1) {
      active = part.split(';').map(Number).reduce(restyled, active);
      return;
    }
    const style = active.filter((code) => colour || !isColour(code)).join(';');
    const narrow = isNarrow(part);
    for (const text of narrow ? part : graphemesOf(part)) {
      const width = narrow ? 1 : widthOf(text);
      // Only inverse shows on a space.
      if (width > 0) cells.push(text === ' ' && !active.includes(7) ? BLANK_CELL : { text, style });
      for (let extra = 1; extra < width; extra++) cells.push({ text: '', style });
    }
  });
  while (cells.at(-1) === BLANK_CELL) cells.pop();
  return cells;
}

/** Rows `first` to `last`, whose content moves up by `by` rows, or down if that is negative. */
interface Scroll {
  first: number;
  last: number;
  by: number;
}

const SHIFTS = [1, -1, 2, -2, 3, -3];
const FEWEST_ROWS_WORTH_IT = 4;

/** A list scrolls while the detail beside it changes, so only what is left of the divider is compared. */
const listPart = (line: string) => line.split('│', 1)[0];

/** The scroll that brings the most rows of one frame to their place in the next, if there is one. */
function scrollBetween(before: readonly string[], after: readonly string[]): Scroll | undefined {
  const [was, is] = [before.map(listPart), after.map(listPart)];
  const changed = [...is.keys()].filter((row) => is[row] !== was[row]);
  for (const by of SHIFTS) {
    const moved = changed.filter((row) => is[row] === was[row + by]);
    if (moved.length < Math.max(FEWEST_ROWS_WORTH_IT, changed.length / 2)) continue;
    const [first, last] = [moved[0] as number, moved.at(-1) as number];
    return { first: first + Math.min(by, 0), last: last + Math.max(by, 0), by };
  }
  return undefined;
}

const CSI = '\x1b[';
/** Writing a few unchanged cells again is shorter than moving over them. */
const LONGEST_GAP_REWRITTEN = 4;

interface DrawnRow {
  line: string;
  cells: readonly Cell[];
}

const BLANK_ROW: DrawnRow = { line: '', cells: [] };

/** Turns each whole frame into the few bytes that get the screen there from the last one. It never clears the screen. */
export class FrameDiff {
  readonly #capabilities: Capabilities;
  #rows: DrawnRow[] = [];
  #style = '';

  constructor(capabilities: Capabilities) {
    this.#capabilities = capabilities;
  }

  /** For when the screen's content is no longer known, as after a resize. */
  forget(): void {
    this.#rows = [];
  }

  bytesFor(frame: string): string {
    const { colour, unicode } = this.#capabilities;
    const lines = frame.split('\n');
    const drawnLines = this.#rows.map(({ line }) => line);
    const scroll = drawnLines.length === lines.length && scrollBetween(drawnLines, lines);
    let bytes = scroll ? this.#scroll(scroll) : '';
    this.#rows = lines.map((line, row) => {
      const drawn = this.#rows[row];
      if (drawn?.line === line) return drawn;
      const cells = cellsOf(unicode ? line : toAscii(line), colour);
      const comparable = drawn !== undefined && [drawn.cells, cells].every((some) => some.every(isPlain));
      bytes += comparable ? this.#patch(row, drawn.cells, cells) : this.#repaint(row, cells);
      return { line, cells };
    });
    return bytes + this.#styled('');
  }

  /** Deletes lines at one end and inserts as many at the other. Unlike a scroll region, that leaves no mode set. */
  #scroll({ first, last, by }: Scroll): string {
    const count = Math.abs(by);
    const [from, to] = by > 0 ? [first, last - count + 1] : [last - count + 1, first];
    this.#rows.splice(from, count);
    this.#rows.splice(to, 0, ...Array.from({ length: count }, () => BLANK_ROW));
    return `${CSI}${from + 1}H${CSI}${count}M${CSI}${to + 1}H${CSI}${count}L`;
  }

  #patch(row: number, old: readonly Cell[], cells: readonly Cell[]): string {
    let bytes = '';
    let column = Number.NEGATIVE_INFINITY;
    const goTo = (target: number) => {
      if (target - column > LONGEST_GAP_REWRITTEN) bytes += `${CSI}${row + 1};${target + 1}H`;
      else for (const cell of cells.slice(column, target)) bytes += this.#written(cell);
    };
    cells.forEach((cell, at) => {
      const was = old[at] ?? BLANK_CELL;
      if (cell.text === was.text && cell.style === was.style) return;
      goTo(at);
      bytes += this.#written(cell);
      column = at + 1;
    });
    if (old.length <= cells.length) return bytes;
    goTo(cells.length);
    return `${bytes}${this.#styled('')}${CSI}K`;
  }

  /** Terminals disagree on the width of emoji, so the cursor is placed anew after each. The columns then stay aligned. */
  #repaint(row: number, cells: readonly Cell[]): string {
    let bytes = `${CSI}${row + 1}H${this.#styled('')}${CSI}K`;
    let unsure = false;
    cells.forEach((cell, at) => {
      if (cell.text === '') return;
      bytes += (unsure ? `${CSI}${at + 1}G` : '') + this.#written(cell);
      unsure = !isPlain(cell) && !hasSureWidth(cell.text);
    });
    return bytes;
  }

  #written(cell: Cell): string {
    const anyStyleWillDo = cell === BLANK_CELL && !/\b7\b/.test(this.#style);
    return anyStyleWillDo ? ' ' : this.#styled(cell.style) + cell.text;
  }

  #styled(style: string): string {
    if (style === this.#style) return '';
    const reset = this.#style === '' || style === '' ? '' : '0;';
    this.#style = style;
    return `${CSI}${reset}${style}m`;
  }
}

const isPlain = ({ text }: Cell) => text.length === 1 && (text < '\x7f' || isNarrow(text));
