import { Header } from '../../../components/Header.tsx';
import { span } from '../../../components/line.ts';
import { loadOf } from '../../../runtime/catalog/load.ts';
import type { LibraryView } from '../../../runtime/catalog/view.ts';
import { followsModel, unknownModelOf } from '../../../runtime/catalog/windows.ts';
import { shortPath } from '../../../runtime/environment.ts';
import { formatWindow, overflows } from '../../../runtime/model/report.ts';
import { percent } from '../../present/load.ts';
import { budgetText } from '../../present/status.ts';
import type { AppState } from '../state.ts';

/** Without a budget, the meter is the window. */
function meterOf(view: LibraryView) {
  const { host, report } = view;
  const text = `${host.estimated ? 'est. ' : ''}${budgetText(report)}`;
  if (report.budget !== null)
    return { share: report.budget && report.used / report.budget, text, overflowing: overflows(report) };
  const { share } = loadOf(view);
  return { share, text: share === undefined ? text : `${percent(share)}, ${text}`, overflowing: (share ?? 0) > 1 };
}

export function AppHeader({ state }: { state: AppState }) {
  const { host, env, dryRun, view, size } = state;
  const { context } = view ?? state;
  const report = view?.report;
  const tokens = context.contextWindow ?? report?.contextWindow;
  const unset = host.defaultWindow === undefined ? 'window unknown' : `${formatWindow(host.defaultWindow)} default`;
  const mark = state.beforePreview ? 'preview' : view && unknownModelOf(view) && 'unknown model';
  const window =
    tokens === undefined
      ? [
          span(`${unset} (`, 'warn'),
          state.beforePreview ? span('preview', 'warn') : span('m', 'accent'),
          span(')', 'warn'),
        ]
      : [span(formatWindow(tokens), 'strong'), span(' window'), span(mark ? ` (${mark})` : '', 'warn')];
  return (
    <Header
      host={[host.id, env.isThrowaway && 'demo', dryRun && 'dry run'].filter(Boolean).join(' ')}
      place={env.project === undefined ? 'no project' : shortPath(env, env.project)}
      window={followsModel(host) && !view ? [] : window}
      model={report?.model ?? context.model}
      usage={view && meterOf(view)}
      width={size.columns}
    />
  );
}
