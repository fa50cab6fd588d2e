const BARS = '▁▂▃▄▅▆▇█';

/** A bar for each value, scaled to the highest. Only zero gets the lowest bar. */
export function sparkline(values: readonly number[]): string {
  const highest = Math.max(...values, 1);
  return values.map((value) => BARS[Math.ceil((value / highest) * (BARS.length - 1))]).join('');
}
