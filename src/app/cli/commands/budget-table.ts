import { type Line, span } from '../../../components/line.ts';
import { wrapped } from '../../../components/prose.ts';
import { wholeTable } from '../../../components/table.ts';
import { rowsOf } from '../../../runtime/catalog/rows.ts';
import type { LibraryView } from '../../../runtime/catalog/view.ts';
import { catalogText, cutCount, formatWindow } from '../../../runtime/model/report.ts';
import { counted, formatNumber } from '../../../runtime/wording.ts';
import { chargeColumns, chargesOf, windowsTable } from '../../present/budget.ts';
import { caveatsOf, fitAdvice } from '../../present/budget-notes.ts';
import { whereItLooked } from '../../present/skill.ts';
import { budgetText, statusCounts } from '../../present/status.ts';
import { dottedLines, settingsWarning } from '../answers.ts';

const BAR_WIDTH = 10;
const MOST_OMITTED_SHOWN = 10;

export function budgetLines(view: LibraryView, width: number, catalogOnly: boolean): Iterable<Line> {
  const { host, report, context } = view;
  if (catalogOnly) return wrapped([{ text: catalogText(report) }], Number.POSITIVE_INFINITY);
  if (rowsOf(view).length === 0) return [...wrapped(whereItLooked(view), width), ...settingsWarning(view, width)];
  // On a terminal, a long tail of what is left out would scroll the catalog away.
  const hidden = Number.isFinite(width) ? Math.max(report.omittedCount - MOST_OMITTED_SHOWN, 0) : 0;
  const charges = chargesOf(view).slice(0, -hidden || undefined);
  const more = hidden > 0 ? [[span(`and ${formatNumber(hidden)} more: skilltop list status:budget`, 'dim')]] : [];
  const tokens = context.contextWindow ?? report.contextWindow;
  const size =
    tokens === undefined ? 'window unknown (set --model or --context-window)' : `${formatWindow(tokens)} window`;
  const window = [report.model, size].filter(Boolean).join(', ');
  const cuts = cutCount(report) > 0 ? [[span(`${counted(cutCount(report), 'description')} cut`, 'warn')]] : [];
  return [
    ...(charges.length > 0 ? [...wholeTable(chargeColumns(view, BAR_WIDTH), charges), ...more, []] : []),
    ...windowsTable(view, width),
    [],
    [span(`${host.label}, ${window}: `), span(budgetText(report), 'strong')],
    ...dottedLines([...statusCounts(view), ...cuts], width),
    ...wrapped(
      [...fitAdvice(view, 'skilltop set --fit does that.'), ...caveatsOf(view, Number.POSITIVE_INFINITY)],
      width,
    ),
    ...settingsWarning(view, width),
  ];
}
