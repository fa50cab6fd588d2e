// Figures as bars.
import type { Line, Tone } from './line.ts';
import { span } from './line.ts';

/** A bar `share` full, with the rest of its `width` as a track. Anything above zero shows. */
export function meter(share: number, width: number, tone: Tone, track = true): Line {
  const halves = share > 0 ? Math.max(1, Math.floor(Math.min(share, 1) * width * 2)) : 0;
  const bar = '━'.repeat(Math.floor(halves / 2)) + (halves % 2 === 1 && width > 0 ? '╸' : '');
  return [span(bar, tone), span(track ? '─'.repeat(Math.max(width - bar.length, 0)) : '', 'dim')];
}

/** A solid bar for the share `has` of `width`, and a dashed one from there to `wants`. Anything above zero shows. */
export function shortfallBar(has: number, wants: number, width: number): Line {
  const cellsFor = (share: number) => (share > 0 ? Math.min(Math.max(Math.round(share * width), 1), width) : 0);
  const solid = cellsFor(has);
  const dashed = wants > has ? Math.min(Math.max(cellsFor(wants) - solid, 1), width - solid) : 0;
  return [span('━'.repeat(solid), 'accent'), span('╌'.repeat(dashed), 'warn')];
}

const BARS = '▁▂▃▄▅▆▇█';

/** A bar for each value, scaled to the highest. Only zero gets the lowest bar. */
export function sparkline(values: readonly number[]): string {
  const highest = Math.max(...values, 1);
  return values.map((value) => BARS[Math.ceil((value / highest) * (BARS.length - 1))]).join('');
}
