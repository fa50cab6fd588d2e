import { graphemesOf, isNarrow, widthOf } from '../../../components/text.ts';

export interface Cell {
  /** One grapheme, or nothing in the second column of a wide one. */
  text: string;
  /** SGR parameters, such as `1;36`. */
  style: string;
}

export const BLANK_CELL: Cell = { text: ' ', style: '' };

// biome-ignore lint/suspicious/noControlCharactersInRegex: it parses escape sequences
const SGR = /\x1b\[([\d;]*)m/;

const isColour = (code: number) => (code >= 30 && code <= 37) || (code >= 90 && code <= 97);

/** The attributes that each code turns off. */
const ENDED_BY: Record<number, (code: number) => boolean> = {
  0: () => true,
  22: (code) => code === 1 || code === 2,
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
export function cellsOf(line: string, colour: boolean): Cell[] {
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
