import { toAscii } from '../../../components/ascii.ts';
import { hasSureWidth, isNarrow } from '../../../components/text.ts';
import type { Capabilities } from '../../capabilities.ts';
import { BLANK_CELL, type Cell, cellsOf } from './cells.ts';
import { type Scroll, scrollBetween } from './scroll.ts';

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
