import { span } from '../../components/line.ts';
import type { Paragraph } from '../../components/prose.ts';
import { fittingOf } from '../../runtime/catalog/tuning.ts';
import type { LibraryView } from '../../runtime/catalog/view.ts';
import { unknownModelOf } from '../../runtime/catalog/windows.ts';
import type { SettingValues } from '../../runtime/changes/plan.ts';
import { describeUnknownModel } from '../../runtime/model/nearest.ts';
import { formatWindow } from '../../runtime/model/report.ts';
import { isEmptyPick } from '../../runtime/picks.ts';
import { formatNumber } from '../../runtime/wording.ts';
import { briefTime } from './time.ts';

export const assignments = (values: SettingValues) =>
  Object.entries(values)
    .map(([key, value]) => `${key} = ${value ?? 'default'}`)
    .join(' and ');

/** Which setting would make everything fit, and what that costs. */
export function fitAdvice(view: LibraryView, how: string): Paragraph[] {
  const fitting = fittingOf(view);
  if (!fitting) return [];
  const { values, tokens, shortfall } = fitting;
  const lead = span('→ ', 'accent');
  if (Object.keys(values).length === 0) return shortfall ? [{ lead, text: shortfall }] : [];
  const gain = `${shortfall ? 'The most' : 'All'} fits with ${assignments(values)}, at ${formatNumber(tokens)} tokens a request.`;
  return [{ lead, text: [gain, how, shortfall].filter(Boolean).join(' ') }];
}

/** Whether the rules were checked, and whether the agent's own last catalog bears the prediction out. */
function standing(view: LibraryView, mostDifferences: number): Paragraph[] {
  const { host } = view;
  const checked = host.checkedAgainst && `Rules checked on ${host.label} ${host.checkedAgainst}.`;
  const agreement = host.agreement?.(view);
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

/** What the figures rest on. */
export function caveatsOf(view: LibraryView, mostDifferences: number): Paragraph[] {
  const { host, context, inventory } = view;
  const assumes = context.contextWindow === undefined && host.defaultWindow !== undefined;
  const unknown = unknownModelOf(view);
  const text = [
    ...(unknown ? [describeUnknownModel(unknown, host.models ?? [])] : []),
    ...(context.remembered && !isEmptyPick(context) ? ['This window was saved in the app, where M forgets it.'] : []),
    ...(host.estimated ? ['The figures are estimates.'] : []),
    ...(assumes ? [`With no window set, ${host.label} assumes ${formatWindow(host.defaultWindow)}.`] : []),
    ...(inventory.notes ?? []),
  ].join(' ');
  return [...standing(view, mostDifferences), ...(text ? [{ text, tone: 'dim' } as const] : [])];
}
