import { type Line, span } from '../../../components/line.ts';
import { wrapped } from '../../../components/prose.ts';
import { wholeTable } from '../../../components/table.ts';
import { catalogText, cutCount } from '../../../runtime/catalog/report.ts';
import { rowsOf } from '../../../runtime/catalog/rows.ts';
import type { LibraryView } from '../../../runtime/catalog/view.ts';
import { formatWindow } from '../../../runtime/catalog/windows.ts';
import { counted } from '../../../runtime/wording.ts';
import { caveatsOf, chargeColumns, chargesOf, windowsTable } from '../../present/budget.ts';
import { whereItLooked } from '../../present/skill.ts';
import { dotted, statusCounts, usageText } from '../../present/status.ts';
import { settingsWarning } from '../answers.ts';

const BAR_WIDTH = 10;

export function budgetLines(view: LibraryView, width: number, catalogOnly: boolean): Iterable<Line> {
  const { host, report, context } = view;
  if (catalogOnly) return wrapped([{ text: catalogText(report) }], Number.POSITIVE_INFINITY);
  if (rowsOf(view).length === 0) return [...wrapped(whereItLooked(view), width), ...settingsWarning(view, width)];
  const charges = chargesOf(view);
  const window =
    context.contextWindow === undefined
      ? 'window unknown (set --model or --context-window)'
      : `${formatWindow(context.contextWindow)} window`;
  const cuts = cutCount(report) > 0 ? [[span(`${counted(cutCount(report), 'description')} cut`, 'warn')]] : [];
  return [
    ...(charges.length > 0 ? [...wholeTable(chargeColumns(view, BAR_WIDTH), charges), []] : []),
    ...windowsTable(view, width),
    [],
    [span(`${host.label}, ${window}: `), span(usageText(report), 'strong')],
    dotted([...statusCounts(view), ...cuts]),
    ...wrapped(
      caveatsOf(view).map((text) => ({ text, tone: 'dim' })),
      width,
    ),
    ...settingsWarning(view, width),
  ];
}
