import { span } from '../../components/line.ts';
import type { Paragraph } from '../../components/prose.ts';
import { sparkline } from '../../components/sparkline.ts';
import type { Column } from '../../components/table.ts';
import type { Row } from '../../runtime/catalog/rows.ts';
import type { Host } from '../../runtime/hosts/host.ts';
import { type Use, WEEKS } from '../../runtime/model/usage.ts';
import { counted, formatNumber } from '../../runtime/wording.ts';
import { formatTime } from './time.ts';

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

export const whyUnknown = ({ label, uses }: Host) =>
  `Usage is unknown: ${uses ? `skilltop finds no records of ${label} that it can read` : `${label} keeps no record of it`}.`;
