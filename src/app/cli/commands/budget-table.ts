import type { Line } from '../../../components/line.ts';
import { span } from '../../../components/line.ts';
import { wrapped } from '../../../components/prose.ts';
import { wholeTable } from '../../../components/table.ts';
import { catalogText, formatWindow } from '../../../runtime/model/report.ts';
import { formatNumber } from '../../../runtime/model/wording.ts';
import type { Overview } from '../../../runtime/session/data.ts';
import { chargeColumns, windowsTable } from '../../present/budget.ts';
import { describeCaveats, fitAdvice } from '../../present/budget-notes.ts';
import { whereItLooked } from '../../present/skill.ts';
import { budgetText, describeTally } from '../../present/status.ts';
import { dottedLines, settingsWarning } from '../answers.ts';
import type { Request } from '../command.ts';

const BAR_WIDTH = 10;
const MOST_OMITTED_SHOWN = 10;

export function budgetLines(
  { session, start: { env } }: Request,
  overview: Overview,
  width: number,
  catalogOnly: boolean,
): Iterable<Line> {
  const { host, catalog, context, settings } = overview;
  if (catalogOnly) return wrapped([{ text: catalogText(session.selection().report) }], Number.POSITIVE_INFINITY);
  if (overview.rowCount === 0)
    return [...wrapped(whereItLooked(env, overview), width), ...settingsWarning(settings, width)];
  // On a terminal, a long tail of what is left out would scroll the catalog away.
  const hidden = Number.isFinite(width) ? Math.max(catalog.omittedCount - MOST_OMITTED_SHOWN, 0) : 0;
  const { items, summary } = session.rows({ list: 'budget' });
  const charges = items.slice(0, -hidden || undefined);
  const more = hidden > 0 ? [[span(`and ${formatNumber(hidden)} more: skilltop list status:dropped`, 'dim')]] : [];
  const tokens = context.contextWindow ?? catalog.contextWindow;
  const size =
    tokens === undefined ? 'window unknown (set --model or --context-window)' : `${formatWindow(tokens)} window`;
  const window = [catalog.model, size].filter(Boolean).join(', ');
  return [
    ...(charges.length > 0 ? [...wholeTable(chargeColumns(catalog, summary, BAR_WIDTH), charges), ...more, []] : []),
    ...windowsTable(overview, summary, width),
    [],
    [span(`${host.label}, ${window}: `), span(budgetText(catalog), 'strong')],
    ...dottedLines(describeTally(overview.tally), width),
    ...wrapped(
      [
        ...fitAdvice(summary.fitting, 'skilltop set --fit does that.'),
        ...describeCaveats(overview, summary, Number.POSITIVE_INFINITY),
      ],
      width,
    ),
    ...settingsWarning(settings, width),
  ];
}
