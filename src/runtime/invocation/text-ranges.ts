export interface Range {
  start: number;
  end: number;
}

export interface Replacement extends Range {
  text: string;
}

export const rangeOf = ({ index, 0: matched }: RegExpExecArray): Range => ({
  start: index,
  end: index + matched.length,
});

/** A test of whether an offset lies in any of the ranges, which are in order and do not overlap. */
export const within = (ranges: readonly Range[]) => (offset: number) => {
  let [low, high] = [0, ranges.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((ranges[middle] as Range).end <= offset) low = middle + 1;
    else high = middle;
  }
  return (ranges[low]?.start ?? Number.POSITIVE_INFINITY) <= offset;
};

/** All at once, so that no text that goes in is ever read as a marker. Of two that overlap, the first holds. */
export function replaced(text: string, replacements: readonly Replacement[]): string {
  let result = '';
  let position = 0;
  for (const { start, end, text: inserted } of replacements.toSorted((a, b) => a.start - b.start)) {
    if (start < position || start >= text.length) continue;
    result += text.slice(position, start) + inserted;
    position = end;
  }
  return result + text.slice(position);
}

/** The first `count` code points. */
export function firstCodePoints(text: string, count: number): string {
  return text.length <= count ? text : [...text.slice(0, 2 * count)].slice(0, count).join('');
}
