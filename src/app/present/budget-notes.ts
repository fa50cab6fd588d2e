// A budget's settings in words, and what its figures rest on.

import { span } from '../../components/line.ts';
import type { Paragraph } from '../../components/prose.ts';
import { type CostScale, formatWindow, isEmptyPick } from '../../runtime/model/report.ts';
import type { Result } from '../../runtime/model/result.ts';
import { ok, refuse } from '../../runtime/model/result.ts';
import { formatNumber, formatOptional } from '../../runtime/model/wording.ts';
import type { BudgetSetting, BudgetSummary, HostInfo, Overview } from '../../runtime/session/data.ts';
import type { SettingValues } from '../../runtime/session/requests.ts';
import { briefTime } from './status.ts';

export const assignments = (values: SettingValues) =>
  Object.entries(values)
    .map(([key, value]) => `${key} = ${value ?? 'default'}`)
    .join(' and ');

/** Which setting would make everything fit, and what that costs. */
export function fitAdvice(fitting: BudgetSummary['fitting'], { unit }: CostScale, how: string): Paragraph[] {
  if (!fitting) return [];
  const { values, tokens, shortfall, byHand } = fitting;
  const lead = span('→ ', 'accent');
  if (Object.keys(values).length === 0) return shortfall ? [{ lead, text: shortfall }] : [];
  const gain = `${shortfall ? 'The most' : 'All'} fits with ${assignments(values)}, at ${unit === 'tokens' ? '' : '~'}${formatNumber(tokens)} tokens a request.`;
  return [{ lead, text: [gain, byHand ?? how, shortfall].filter(Boolean).join(' ') }];
}

/** Whether the rules were checked, and whether the agent's own last catalog bears the prediction out. */
function describeAgreement(host: HostInfo, { agreement }: BudgetSummary, mostDifferences: number): Paragraph[] {
  const checked = host.checkedAgainst && `Rules checked on ${host.label} ${host.checkedAgainst}.`;
  if (!agreement) return checked ? [{ text: checked, tone: 'dim' }] : [];
  const { ts, version, differences } = agreement;
  const logged =
    `${checked ?? ''} Its catalog of ${briefTime(ts)}${version && version !== host.checkedAgainst ? ` (${version})` : ''}`.trim();
  if (differences.length === 0) return [{ text: `${logged} agrees.`, tone: 'dim' }];
  const shown = differences.slice(0, mostDifferences);
  const rest =
    differences.length > shown.length ? 'skilltop budget lists more.' : 'A later change or another model may be why.';
  return [{ text: [`${logged} differs.`, ...shown, rest].join(' '), tone: 'warn' }];
}

/** The last catalog that was really sent, by the agent or by skilltop's server. */
function describeLastSent(host: HostInfo, { lastSent }: BudgetSummary): Paragraph[] {
  if (!lastSent) return [];
  const { source, ts, data } = lastSent;
  const counts = `${formatOptional(data.advertisedCount)} sent and ${formatOptional(data.omittedCount)} dropped`;
  const size = `${formatOptional(data.usedChars)}/${formatOptional(data.budgetChars)} chars`;
  const whose = source === 'agent' ? host.label : `The ${source}`;
  return [{ text: `${whose}'s last catalog (${briefTime(ts)}): ${counts}, ${size}.`, tone: 'special' }];
}

/** What the figures rest on. */
export function describeCaveats(overview: Overview, summary: BudgetSummary, mostDifferences: number): Paragraph[] {
  const { host, context, notes, catalog } = overview;
  const assumes = (context.contextWindow ?? catalog.contextWindow) === undefined && host.defaultWindow !== undefined;
  const text = [
    ...(catalog.unit === 'columns'
      ? [`${host.label} measures text in columns: one for a character, two for a wide one.`]
      : []),
    ...(summary.unchargedTokens > 0 && catalog.overflows
      ? [`The names take none of the budget, but add ~${formatNumber(summary.unchargedTokens)} tokens to each request.`]
      : []),
    ...(summary.modelNote ? [summary.modelNote] : []),
    ...(context.remembered && !isEmptyPick(context)
      ? ['skilltop remembers this window. In the app, M forgets it.']
      : []),
    ...(host.estimated ? ['The figures are estimates.'] : []),
    ...(assumes ? [`With no window set, ${host.label} assumes ${formatWindow(host.defaultWindow)}.`] : []),
    ...notes,
  ].join(' ');
  return [
    ...describeLastSent(host, summary),
    ...describeAgreement(host, summary, mostDifferences),
    ...(text ? [{ text, tone: 'dim' } as const] : []),
  ];
}

/** A typed value: a number, with `k` or `%` if wanted, `true` or `false`, or `default`. The host judges its range. */
export function parseSettingValue({ key, type }: BudgetSetting, typed: string): Result<SettingValues[string], 'usage'> {
  const text = typed.trim().toLowerCase();
  if (text === 'default') return ok(null);
  if (type === 'boolean')
    return text === 'true' || text === 'false'
      ? ok(text === 'true')
      : refuse('usage', `${key} takes true, false or default.`);
  const [, digits, scale] = /^(\d*\.?\d+)(k|%)?$/.exec(text.replace(/(?<=^[1-9][\d,]*),(?=\d{3})/g, '')) ?? [];
  if (digits === undefined) return refuse('usage', `${key} takes a number, or default.`);
  // As an exponent, which keeps 1.1% from becoming 0.011000000000000001.
  return ok(Number(digits + (scale === 'k' ? 'e3' : scale ? 'e-2' : '')));
}
