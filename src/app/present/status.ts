// The columns and counts that tell of a skill's status, cost and use.

import { sparkline } from '../../components/charts.ts';
import type { Line, Tone } from '../../components/line.ts';
import { joined, span } from '../../components/line.ts';
import type { Paragraph } from '../../components/prose.ts';
import type { Column } from '../../components/table.ts';
import { FIT_WORDS, isCut } from '../../runtime/model/report.ts';
import type { Status } from '../../runtime/model/row.ts';
import { STATUS_WORDS } from '../../runtime/model/row.ts';
import type { Preference } from '../../runtime/model/skill.ts';
import type { Use } from '../../runtime/model/usage.ts';
import { WEEKS } from '../../runtime/model/usage.ts';
import { counted, formatNumber } from '../../runtime/model/wording.ts';
import type { CatalogTotals, Overview, Row } from '../../runtime/session/data.ts';

export const STATUS_TONES: Record<Status, Tone> = {
  advertised: 'good',
  budget: 'warn',
  dormant: 'accent',
  manual: 'accent',
  host_incompatible: 'special',
  disabled: 'dim',
  shadowed: 'dim',
  invalid: 'bad',
  unseen: 'special',
  blocked_path: 'bad',
  read_failed: 'bad',
};

export const statusSpan = (status: Status) => span(STATUS_WORDS[status], STATUS_TONES[status]);

export const flagsColumn: Column<Row> = {
  title: '',
  width: 2,
  cell: ({ skill }) => [span(skill?.pinned ? '★' : ' ', 'warn'), span(skill?.needsReview ? '?' : ' ', 'special')],
};

/** An entry that has lost some of its description is advertised, but that word alone would hide the loss. */
export const statusColumn: Column<Row> = {
  title: 'STATUS',
  width: 12,
  cell: ({ status, decision }) => [
    decision?.fit && isCut(decision) ? span(FIT_WORDS[decision.fit], 'warn') : statusSpan(status),
  ],
};

export const costColumn: Column<Row> = {
  title: 'COST',
  width: 6,
  align: 'right',
  cell({ decision }) {
    const cost = decision?.cost ?? decision?.needs;
    return [span(cost === undefined ? '-' : formatNumber(cost), decision?.cost ? 'plain' : 'dim')];
  },
};

/** "38 advertised · 151 over budget · 2 invalid", as one part for each status. */
export const statusCounts = ({ statusCounts: counts }: Overview): Line[] =>
  counts.map(([status, count]) => [span(`${formatNumber(count)} `), statusSpan(status)]);

export const dotted = (parts: readonly Line[]) => joined(parts, span(' · ', 'dim'));

export const budgetText = ({ used, budget, unit }: CatalogTotals) =>
  `${formatNumber(used)}${budget === null ? '' : `/${formatNumber(budget)}`} ${unit}`;

export function inAndOut(catalog: CatalogTotals): string {
  if (catalog.budget === null) return `${formatNumber(catalog.advertisedCount)} in`;
  const cut = catalog.cutCount > 0 ? ` (${formatNumber(catalog.cutCount)} cut)` : '';
  return `${formatNumber(catalog.advertisedCount)} in${cut}, ${formatNumber(catalog.omittedCount)} out`;
}

export const preferenceText = ({ enabled, pinned }: Preference) =>
  `${enabled ? 'enabled' : 'disabled'}${pinned ? ', pinned' : ''}`;

/** Local time, as `2027-01-31 09:05:00`. */
export function formatTime(ts: number): string {
  const local = new Date(ts - new Date(ts).getTimezoneOffset() * 60_000);
  return (local.toJSON() ?? '').slice(0, 19).replace('T', ' ');
}

/** The time of day for today, else the date. */
export function briefTime(ts: number): string {
  const time = formatTime(ts);
  return time.startsWith(formatTime(Date.now()).slice(0, 10)) ? time.slice(11, 16) : time.slice(5, 10);
}

const dayOf = (ts: number) => formatTime(ts).slice(0, 10);

const usageColumn = (title: string, width: number, textOf: (use: Use) => string): Column<Row> => ({
  title,
  width,
  cell: ({ skill, use }) => [span(use ? textOf(use) : skill ? '?' : '-', use?.count ? 'plain' : 'dim')],
});

export const usesColumn: Column<Row> = {
  ...usageColumn('USES', 6, ({ count }) => formatNumber(count)),
  align: 'right',
};

export const lastUseColumn = usageColumn('LAST USE', 10, ({ count, last }) => (count > 0 ? dayOf(last) : '-'));

export const weeksColumn = usageColumn(`${WEEKS} WEEKS`, WEEKS, ({ weeks }) => sparkline(weeks));

export function describeUse({ count, last, weeks }: Use): Paragraph[] {
  if (count === 0) return [{ text: 'No use is on record.' }];
  return [
    { text: `${counted(count, 'use')}, last on ${dayOf(last)}.` },
    { lead: span(`${sparkline(weeks)} `, 'accent'), text: `the last ${WEEKS} weeks`, tone: 'dim' },
  ];
}

export const useJson = ({ count, last, weeks }: Use) => ({ count, last: count > 0 ? last : null, weeks });
