import type { Line } from '../../../components/line.ts';
import { lineWidth, span } from '../../../components/line.ts';
import { wrapped } from '../../../components/prose.ts';
import { wholeTable } from '../../../components/table.ts';
import { catalogText, formatWindow } from '../../../runtime/model/report.ts';
import { formatNumber } from '../../../runtime/model/wording.ts';
import type { BudgetSummary, Charge, Overview } from '../../../runtime/session/data.ts';
import { chargeColumns, lossLine } from '../../present/budget.ts';
import { describeCaveats, fitAdvice } from '../../present/budget-notes.ts';
import { budgetPicture } from '../../present/budget-picture.ts';
import { whereItLooked } from '../../present/skill.ts';
import { describeTally } from '../../present/status.ts';
import { dottedLines, settingsWarning } from '../answers.ts';
import type { Request } from '../command.ts';

/** For a pipe, which has no width. */
const PICTURE_WIDTH = 100;
const MOST_OMITTED_SHOWN = 10;

function chargeLines({ catalog }: Overview, summary: BudgetSummary, charges: readonly Charge[]): Line[] {
  const [heading = [], ...rows] = wholeTable(chargeColumns(catalog, summary), charges);
  const width = lineWidth(heading);
  return [heading, ...charges.map(({ line }, at) => (line ? lossLine(line, width) : (rows[at] ?? [])))];
}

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
  const charges = items.filter(({ isTotal }) => !isTotal).slice(0, -hidden || undefined);
  const more = hidden > 0 ? [[span(`and ${formatNumber(hidden)} more: skilltop list status:dropped`, 'dim')]] : [];
  const tokens = context.contextWindow ?? catalog.contextWindow;
  const size =
    tokens === undefined ? 'window unknown (set --model or --context-window)' : `${formatWindow(tokens)} window`;
  const title = [host.label, catalog.model, !host.ignoresWindow && size].filter(Boolean).join(', ');
  const pictureWidth = Number.isFinite(width) ? width : PICTURE_WIDTH;
  return [
    ...(charges.length > 0 ? [...chargeLines(overview, summary, charges), ...more, []] : []),
    [span(title)],
    ...(charges.length > 0 ? [...budgetPicture(overview, summary, pictureWidth, Number.POSITIVE_INFINITY), []] : []),
    ...dottedLines(describeTally(overview.tally), width),
    ...wrapped(
      [
        ...fitAdvice(summary.fitting, catalog, 'skilltop set --fit does that.'),
        ...describeCaveats(overview, summary, Number.POSITIVE_INFINITY),
      ],
      width,
    ),
    ...settingsWarning(settings, width),
  ];
}
