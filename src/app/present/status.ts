// The columns and counts that tell of a skill's verdict, cost and use.

import { sparkline } from '../../components/charts.ts';
import type { Line, Tone } from '../../components/line.ts';
import { joined, span } from '../../components/line.ts';
import type { Paragraph } from '../../components/prose.ts';
import type { Column } from '../../components/table.ts';
import type { CostScale } from '../../runtime/model/report.ts';
import { ceilingOf, toTokens } from '../../runtime/model/report.ts';
import type { Tally, Verdict, VerdictClass } from '../../runtime/model/row.ts';
import { countInClass, VERDICT_WORDS, VERDICTS } from '../../runtime/model/row.ts';
import type { Preference } from '../../runtime/model/skill.ts';
import type { Use } from '../../runtime/model/usage.ts';
import { WEEKS } from '../../runtime/model/usage.ts';
import { counted, formatNumber } from '../../runtime/model/wording.ts';
import type { CatalogTotals, Row } from '../../runtime/session/data.ts';

export const VERDICT_TONES: Record<Verdict, Tone> = {
  invalid: 'bad',
  misread: 'bad',
  unseen: 'bad',
  blocked_path: 'bad',
  read_failed: 'bad',
  budget: 'warn',
  name_only: 'warn',
  shortened: 'warn',
  whole: 'good',
  dormant: 'accent',
  manual: 'accent',
  host_incompatible: 'special',
  shadowed: 'dim',
  disabled: 'dim',
  unknown: 'bad',
  not_seen: 'dim',
};

export const verdictSpan = (verdict: Verdict) => span(VERDICT_WORDS[verdict], VERDICT_TONES[verdict]);

const powerMark = (powers: Row['powers']) =>
  powers?.actsByItself ? span('!', 'warn') : span(powers ? '$' : ' ', 'dim');

export const flagsColumn: Column<Row> = {
  title: '',
  width: 2,
  cell: ({ skill, powers }) => [
    span(skill?.pinned ? '★' : ' ', 'warn'),
    skill?.needsReview ? span('?', 'special') : powerMark(powers),
  ],
};

export const verdictColumn: Column<Row> = {
  title: 'VERDICT',
  width: 12,
  cell: ({ verdict }) => [verdictSpan(verdict)],
};

/** Few agents count in tokens. For the others, a tilde marks the figure as an estimate. */
const estimateMark = ({ unit }: CostScale) => (unit === 'tokens' ? '' : '~');

/** `104`, `6.1k`, `120k` or `1.2m`. */
function briefNumber(value: number): string {
  const [size, suffix] = value >= 999_500 ? [value / 1e6, 'm'] : value >= 1000 ? [value / 1e3, 'k'] : [value, ''];
  return `${Number(size.toFixed(size < 100 ? 1 : 0))}${suffix}`;
}

/** A cost in the agent's own unit, as tokens in at most 6 columns: `~6.1k`. */
export const formatTokens = (cost: number, scale: CostScale) =>
  cost === 0 ? '0' : estimateMark(scale) + briefNumber(toTokens(cost, scale));

/** "~1 token" or "~6.1k tokens". */
export const countTokens = (cost: number, scale: CostScale) =>
  `${formatTokens(cost, scale)} ${toTokens(cost, scale) === 1 ? 'token' : 'tokens'}`;

/** What a dropped skill would cost is dim. */
export const costColumn = (scale: CostScale): Column<Row> => ({
  title: 'TOKENS',
  width: 6,
  align: 'right',
  cell({ decision }) {
    const cost = decision?.cost ?? decision?.needs;
    return [span(cost === undefined ? '-' : formatTokens(cost, scale), decision?.cost ? 'plain' : 'dim')];
  },
});

const CLASS_TONES: Record<VerdictClass, Tone> = { whole: 'good', cut: 'warn', dropped: 'warn', broken: 'bad' };

const countPart = (count: number, word: string, tone: Tone): Line[] =>
  count > 0 ? [[span(`${formatNumber(count)} `, tone === 'dim' ? tone : 'strong'), span(word, tone)]] : [];

/** "1 misread", "295 name only": a part for each of these verdicts that some row has. */
export const describeVerdicts = (tally: Tally, verdicts: readonly Verdict[] = VERDICTS): Line[] =>
  verdicts.flatMap((verdict) => countPart(tally[verdict] ?? 0, VERDICT_WORDS[verdict], VERDICT_TONES[verdict]));

/** "70 whole", "295 cut", "2 broken", and last the skills that are held back on purpose, as in "1 disabled". */
export const describeTally = (tally: Tally): Line[] => [
  ...(Object.entries(CLASS_TONES) as [VerdictClass, Tone][]).flatMap(([name, tone]) =>
    countPart(countInClass(tally, name), name, tone),
  ),
  ...describeVerdicts(tally, ['disabled', 'manual', 'dormant', 'host_incompatible', 'shadowed']),
];

export const dotted = (parts: readonly Line[]) => joined(parts, span(' · ', 'dim'));

/** "~6.1k of 10k tokens". */
export function tokensText(catalog: CatalogTotals): string {
  const ceiling = ceilingOf(catalog);
  return `${formatTokens(catalog.used, catalog)}${ceiling === null ? '' : ` of ${briefNumber(toTokens(ceiling, catalog))}`} tokens`;
}

/** The same in the agent's exact unit. */
export const budgetText = ({ used, budget, unit }: CatalogTotals) =>
  `${formatNumber(used)}${budget === null ? '' : `/${formatNumber(budget)}`} ${unit}`;

/** What the budget does to the catalog: "70 whole, 295 cut". */
export const describeFit = ({ tally }: CatalogTotals) =>
  (['whole', 'cut', 'dropped'] as const)
    .filter((name) => name === 'whole' || countInClass(tally, name) > 0)
    .map((name) => `${formatNumber(countInClass(tally, name))} ${name}`)
    .join(', ');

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

/** For a skill, or for a group with the sum of its skills' uses. */
const usageColumn = <Used extends Omit<Use, 'weeks'>>(
  title: string,
  width: number,
  textOf: (use: Used) => string,
): Column<{ skill?: unknown; use?: Used }> => ({
  title,
  width,
  cell: ({ skill, use }) => [span(use ? textOf(use) : skill ? '?' : '-', use?.count ? 'plain' : 'dim')],
});

export const usesColumn = {
  ...usageColumn('USES', 6, ({ count }) => formatNumber(count)),
  align: 'right',
} as const;

export const lastUseColumn = usageColumn('LAST USE', 10, ({ count, last }) => (count > 0 ? dayOf(last) : '-'));

export const weeksColumn = usageColumn<Use>(`${WEEKS} WEEKS`, WEEKS, ({ weeks }) => sparkline(weeks));

export function describeUse({ count, last, weeks }: Use): Paragraph[] {
  if (count === 0) return [{ text: 'No use is on record.' }];
  return [
    { text: `${counted(count, 'use')}, last on ${dayOf(last)}.` },
    { lead: span(`${sparkline(weeks)} `, 'accent'), text: `the last ${WEEKS} weeks`, tone: 'dim' },
  ];
}

export const useJson = ({ count, last, weeks }: Use) => ({ count, last: count > 0 ? last : null, weeks });
