// The grid's cells and labels, for its command and its pane.

import type { Line, Tone } from '../../components/line.ts';
import { clip, span } from '../../components/line.ts';
import { counted, formatNumber } from '../../runtime/model/wording.ts';
import type { CatalogTotals } from '../../runtime/session/data.ts';
import type { GridFile, GridSummary } from '../../runtime/session/grid.ts';

const SHORT_UNITS = { chars: 'ch', tokens: 'tok', columns: 'col' } as const;

/** In at most 8 columns, and in the agent's own unit: "17.8k ch". */
export function briefCost({ used, unit }: CatalogTotals): string {
  const [scale, suffix] = used >= 999_500 ? [1e6, 'm'] : used >= 1000 ? [1e3, 'k'] : [1, ''];
  const texts = [1, 0].map((digits) => `${Number((used / scale).toFixed(digits))}${suffix} ${SHORT_UNITS[unit]}`);
  return texts.find(({ length }) => length <= 8) ?? (texts[1] as string);
}

/** The id, and where several files have it, the root that tells them apart. The id gives way first. */
export function fileLabel({ first, hasNamesake }: GridFile, tone: Tone = 'plain', width = Infinity): Line {
  const root = span(hasNamesake ? ` ${first.scope}:${first.source}` : '', 'dim');
  return [...clip([span(first.id, tone)], Math.max(width - root.width, Math.floor(width / 2))), root];
}

export const describeGrid = ({ agents, fileCount, disputedCount }: GridSummary) =>
  agents.length > 1
    ? `${counted(fileCount, 'skill file')}, and the agents disagree on ${formatNumber(disputedCount)}`
    : `${counted(fileCount, 'skill file')}. Another agent gets a column once it has been run`;
