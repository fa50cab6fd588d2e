import type { Finding, Spot } from './types.ts';

/** Places offsets in `text`. It is quick for offsets that lie near the one before. */
export function spotsIn(text: string): (offset: number, length: number) => Spot {
  let [line, start] = [1, 0];
  return (offset, length) => {
    for (; offset < start; line--) start = start < 2 ? 0 : text.lastIndexOf('\n', start - 2) + 1;
    for (let end = text.indexOf('\n', start); end >= 0 && end < offset; end = text.indexOf('\n', start)) {
      start = end + 1;
      line++;
    }
    return { line, column: offset - start + 1, length };
  };
}

const LONGEST_EXCERPT = 200;
const LEAD_IN = 60;

/** Without a column, the fault is all of the line. */
export function excerptOf(line: string, spot: Partial<Spot>): Pick<Finding, 'column' | 'excerpt'> {
  const whole = line.replace(/\r$/, '');
  const at = spot.column === undefined ? Math.max(whole.search(/[^ \t]/), 0) : spot.column - 1;
  const from = whole.length > LONGEST_EXCERPT ? Math.max(at - LEAD_IN, 0) : 0;
  const text = whole.slice(from, from + LONGEST_EXCERPT);
  const length = Math.max(Math.min(spot.length ?? text.length, text.length - at + from), 0);
  return { column: at + 1, excerpt: { text, start: at - from, length } };
}
