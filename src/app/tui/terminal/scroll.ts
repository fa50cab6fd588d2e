/** Rows `first` to `last`, whose content moves up by `by` rows, or down if that is negative. */
export interface Scroll {
  first: number;
  last: number;
  by: number;
}

const SHIFTS = [1, -1, 2, -2, 3, -3];
const FEWEST_ROWS_WORTH_IT = 4;

/** A list scrolls while the detail beside it changes, so only what is left of the divider is compared. */
const listPart = (line: string) => line.split('│', 1)[0];

/** The scroll that brings the most rows of one frame to their place in the next, if there is one. */
export function scrollBetween(before: readonly string[], after: readonly string[]): Scroll | undefined {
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
