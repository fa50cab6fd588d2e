import { Header } from '../../../components/Header.tsx';
import { span } from '../../../components/line.ts';
import { overflows } from '../../../runtime/catalog/report.ts';
import { formatWindow } from '../../../runtime/catalog/windows.ts';
import { shortPath } from '../../../runtime/environment.ts';
import { usageText } from '../../present/status.ts';
import type { AppState } from '../state.ts';

export function AppHeader({ state }: { state: AppState }) {
  const { host, env, dryRun, view, size } = state;
  const { context } = view ?? state;
  const report = view?.report;
  const tokens = context.contextWindow ?? report?.contextWindow;
  const unset = host.defaultWindow === undefined ? 'window unknown' : `${formatWindow(host.defaultWindow)} default`;
  const window =
    tokens === undefined
      ? [span(`${unset} (`, 'warn'), span('m', 'accent'), span(')', 'warn')]
      : [span(formatWindow(tokens), 'strong'), span(' window')];
  return (
    <Header
      host={[host.id, env.isThrowaway && 'demo', dryRun && 'dry run'].filter(Boolean).join(' ')}
      place={env.project === undefined ? 'no project' : shortPath(env, env.project)}
      window={host.models && !view ? [] : window}
      model={report?.model ?? context.model}
      usage={
        report && {
          share: report.budget ? report.used / report.budget : 0,
          text: `${host.estimated ? 'est. ' : ''}${usageText(report)}`,
          overflowing: overflows(report),
        }
      }
      width={size.columns}
    />
  );
}
