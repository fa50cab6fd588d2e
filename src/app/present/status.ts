import { joined, type Line, span, type Tone } from '../../components/line.ts';
import type { Column } from '../../components/table.ts';
import { type Row, rowsByStatus } from '../../runtime/catalog/rows.ts';
import type { LibraryView } from '../../runtime/catalog/view.ts';
import { cutCount, FIT_WORDS, isCut, type SkillSelectionReport } from '../../runtime/model/report.ts';
import { STATUS_WORDS, type Status } from '../../runtime/model/row.ts';
import type { Preference } from '../../runtime/model/skill.ts';
import { formatNumber } from '../../runtime/wording.ts';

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
export const statusCounts = (view: LibraryView): Line[] =>
  [...rowsByStatus(view)].map(([status, rows]) => [span(`${formatNumber(rows.length)} `), statusSpan(status)]);

export const dotted = (parts: readonly Line[]) => joined(parts, span(' · ', 'dim'));

export const budgetText = ({ used, budget, unit }: SkillSelectionReport) =>
  `${formatNumber(used)}${budget === null ? '' : `/${formatNumber(budget)}`} ${unit}`;

export function inAndOut(report: SkillSelectionReport): string {
  if (report.budget === null) return `${formatNumber(report.advertisedCount)} in`;
  const cut = cutCount(report) > 0 ? ` (${formatNumber(cutCount(report))} cut)` : '';
  return `${formatNumber(report.advertisedCount)} in${cut}, ${formatNumber(report.omittedCount)} out`;
}

export const preferenceText = ({ enabled, pinned }: Preference) =>
  `${enabled ? 'enabled' : 'disabled'}${pinned ? ', pinned' : ''}`;
