// Figures as bars.
import type { Line, Tone } from './line.ts';
import { span } from './line.ts';

/** A bar `share` full, with the rest of its `width` as a track. Anything above zero shows. */
export function meter(share: number, width: number, tone: Tone, track = true): Line {
  const halves = share > 0 ? Math.max(1, Math.floor(Math.min(share, 1) * width * 2)) : 0;
  const bar = '━'.repeat(Math.floor(halves / 2)) + (halves % 2 === 1 && width > 0 ? '╸' : '');
  return [span(bar, tone), span(track ? '─'.repeat(Math.max(width - bar.length, 0)) : '', 'dim')];
}

const BARS = '▁▂▃▄▅▆▇█';

/** A bar for each value, scaled to the highest. Only zero gets the lowest bar. */
export function sparkline(values: readonly number[]): string {
  const highest = Math.max(...values, 1);
  return values.map((value) => BARS[Math.ceil((value / highest) * (BARS.length - 1))]).join('');
}
