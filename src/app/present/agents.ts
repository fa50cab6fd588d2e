import { clip, type Line, span, type Tone } from '../../components/line.ts';
import type { Paragraph } from '../../components/prose.ts';
import { type Cell, type Grid, type GridRow, isDisputed } from '../../runtime/agents/grid.ts';
import { explain } from '../../runtime/catalog/explain.ts';
import { copiesOf } from '../../runtime/catalog/rows.ts';
import { oncePer } from '../../runtime/collections.ts';
import { briefPath } from '../../runtime/environment.ts';
import type { SkillSelectionReport } from '../../runtime/model/report.ts';
import { VERDICT_WORDS, type Verdict } from '../../runtime/model/row.ts';
import { blockingFault } from '../../runtime/model/skill.ts';
import { counted, formatNumber } from '../../runtime/wording.ts';
import { STATUS_TONES } from './status.ts';

const VERDICT_TONES: Record<Verdict, Tone> = {
  ...STATUS_TONES,
  whole: 'good',
  shortened: 'warn',
  name_only: 'warn',
  disabled: 'plain',
  shadowed: 'plain',
  unknown: 'bad',
  not_seen: 'dim',
};

export const verdictSpan = (verdict: Verdict) => span(VERDICT_WORDS[verdict], VERDICT_TONES[verdict]);

const SHORT_UNITS = { chars: 'ch', tokens: 'tok', columns: 'col' } as const;

/** In at most 8 columns, and in the agent's own unit: "17.8k ch". */
export function briefCost({ used, unit }: SkillSelectionReport): string {
  const [scale, suffix] = used >= 999_500 ? [1e6, 'm'] : used >= 1000 ? [1e3, 'k'] : [1, ''];
  const texts = [1, 0].map((digits) => `${Number((used / scale).toFixed(digits))}${suffix} ${SHORT_UNITS[unit]}`);
  return texts.find(({ length }) => length <= 8) ?? (texts[1] as string);
}

/** Why the agent has this verdict on the file, and what would change it. */
export function reasonsOf(
  { first }: GridRow,
  { view, verdict, rows: [row], stray }: Cell,
): { cause: string; remedy?: string } {
  const fault = verdict === 'unknown' && blockingFault(view.inventory);
  if (fault) return { cause: fault.message, remedy: fault.remedy };
  if (row) return explain(view, row, true);
  if (stray) return { cause: stray.message, remedy: stray.remedy };
  const own = copiesOf(view, first.id).find(({ skill }) => !skill.bodiless);
  const namesake = own ? ` It has another file of that name, ${own.key}.` : '';
  return { cause: `It does not look where this file is.${namesake}` };
}

const namesakesIn = oncePer(({ rows }: Grid) => {
  const [seen, repeated] = [new Set<string>(), new Set<string>()];
  for (const { first } of rows) (seen.has(first.id) ? repeated : seen).add(first.id);
  return repeated;
});

/** The id, and where several files have it, the root that tells them apart. The id gives way first. */
export function fileLabel(grid: Grid, { first }: GridRow, tone: Tone = 'plain', width = Infinity): Line {
  const root = span(namesakesIn(grid).has(first.id) ? ` ${first.scope}:${first.source}` : '', 'dim');
  return [...clip([span(first.id, tone)], Math.max(width - root.width, Math.floor(width / 2))), root];
}

export const fileTitle = ({ key, first, cells }: GridRow): Paragraph => ({
  lead: span(`${first.id}  `, 'title'),
  text: briefPath((cells[0] as Cell).view.env, key),
  tone: 'dim',
});

const disputedCount = oncePer(({ rows }: Grid) => rows.filter(isDisputed).length);

export const gridSummary = (grid: Grid) =>
  grid.views.length > 1
    ? `${counted(grid.rows.length, 'skill file')}, and the agents disagree on ${formatNumber(disputedCount(grid))}`
    : `${counted(grid.rows.length, 'skill file')}. Another agent gets a column once it has been run`;
