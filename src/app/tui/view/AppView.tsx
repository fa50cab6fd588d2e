// The whole screen, drawn from the app's state. It reads that state and never changes it, but for the text field.

import { Box } from 'ink';
import { Footer } from '../../../components/Footer.tsx';
import { Header } from '../../../components/Header.tsx';
import { Lines } from '../../../components/Lines.tsx';
import type { Line } from '../../../components/line.ts';
import { gap, span } from '../../../components/line.ts';
import { Prompt } from '../../../components/Prompt.tsx';
import { Tabs } from '../../../components/Tabs.tsx';
import { shortPath } from '../../../runtime/model/environment.ts';
import { ceilingOf, formatWindow } from '../../../runtime/model/report.ts';
import { counted, excerpt, formatNumber } from '../../../runtime/model/wording.ts';
import type { Overview } from '../../../runtime/session/data.ts';
import { percent } from '../../present/budget.ts';
import { dotted, tokensText } from '../../present/status.ts';
import type { App } from '../app.ts';
import { describeReach } from '../headline.ts';
import { describeJob } from '../jobs.ts';
import { footerHints } from '../keymap.ts';
import { CHROME_ROWS, layoutOf, tabsOf } from '../layout.ts';
import type { Screen } from '../screen.ts';
import { Body } from './Body.tsx';

const LEAST_COLUMNS = 20;

export function AppView({ app }: { app: App }) {
  const { columns, rows } = app.size;
  const layout = layoutOf(app);
  const fits = columns >= LEAST_COLUMNS && rows > CHROME_ROWS + 1;
  return (
    <Box flexDirection="column" width={columns} height={rows}>
      {!fits && <Lines lines={[[span('Too small')]]} width={columns} />}
      <Box flexDirection="column" display={fits ? 'flex' : 'none'}>
        <AppHeader app={app} />
        <Tabs tabs={tabsOf(app)} width={columns} />
        <Lines lines={layout.banner} width={columns} />
        <Body app={app} layout={layout} />
        <StatusLine app={app} notice={layout.notice} />
        <Footer {...footerHints(app)} width={columns} />
      </Box>
    </Box>
  );
}

/** Without a budget, the meter is the window. */
function meterOf({ catalog, load: { share } }: Overview) {
  const text = tokensText(catalog);
  const ceiling = ceilingOf(catalog);
  if (ceiling !== null) return { share: ceiling && catalog.used / ceiling, text, overflowing: catalog.overflows };
  return { share, text: share === undefined ? text : `${percent(share)}, ${text}`, overflowing: (share ?? 0) > 1 };
}

/** A narrow header has no room for it. */
const LEAST_COLUMNS_FOR_PROFILE = 60;

function profileOf(overview: Overview | undefined, width: number): Line {
  const { active, isFaulty } = (width >= LEAST_COLUMNS_FOR_PROFILE && overview?.profile) || {};
  if (isFaulty) return [gap(2), span('bad skilltop.yaml', 'bad')];
  if (!active) return [];
  const name = excerpt(active.name, Math.floor(width / 6));
  return [gap(2), span(name, 'special'), span(active.drift > 0 ? ' (drifted)' : '', 'warn')];
}

function AppHeader({ app }: { app: App }) {
  const { host, env, dryRun, overview, library, size } = app;
  const { context } = overview ?? library;
  const catalog = overview?.catalog;
  const tokens = context.contextWindow ?? catalog?.contextWindow;
  const unset = host.defaultWindow === undefined ? 'window unknown' : `${formatWindow(host.defaultWindow)} default`;
  const mark = library.beforePreview ? 'preview' : overview?.unknownModel && 'unknown model';
  const window =
    tokens === undefined
      ? [
          span(`${unset} (`, 'warn'),
          library.beforePreview ? span('preview', 'warn') : span('m', 'accent'),
          span(')', 'warn'),
        ]
      : [span(formatWindow(tokens), 'strong'), span(' window'), span(mark ? ` (${mark})` : '', 'warn')];
  return (
    <Header
      host={[host.label, env.isThrowaway && 'demo', dryRun && 'dry run'].filter(Boolean).join(' ')}
      place={env.project === undefined ? 'no project' : shortPath(env, env.project)}
      profile={profileOf(overview, size.columns)}
      window={host.ignoresWindow || (host.followsModel && !overview) ? [] : window}
      model={catalog?.model ?? context.model}
      usage={overview && meterOf(overview)}
      width={size.columns}
    />
  );
}

/** The text field while typing, else the last notice, a running job, the filter and marks, or how much the model sees. */
function StatusLine({ app, notice }: { app: App; notice: readonly Line[] }) {
  const { screen, job } = app;
  const width = app.size.columns;
  const working = job?.isShown ? describeJob(job) : undefined;
  if (!screen.typing) {
    const usual = working ? [span(working, 'accent')] : summary(app, width - 2);
    return <Lines lines={notice.length > 0 ? notice : [[gap(1), ...usual]]} width={width} />;
  }
  return (
    <Prompt
      key={screen.typing.edition}
      label={labelOf(screen)}
      value={screen.filter}
      onChange={(filter) => screen.setFilter(filter)}
      note={app.notice ?? { text: working ?? typingNote(screen), tone: 'dim' }}
      width={width}
    />
  );
}

const labelOf = ({ field }: Screen) => field?.label() ?? '/';

function typingNote(screen: Screen): string {
  const { filter, typingHint, field, list } = screen;
  if (filter === '') return typingHint;
  if (screen.describeMatches) return screen.describeMatches();
  return field && !field.countsMatches ? '' : counted(list.position.of, 'match', 'matches');
}

function summary(app: App, width: number): Line {
  const { screen, overview, library } = app;
  const { filter, marks } = screen;
  const range = marks?.hasOpenRange ? ', and moving extends the range until v' : '';
  const parts: Line[] = [
    ...(filter ? [[span(labelOf(screen) + filter, 'title'), span(`  ${typingNote(screen)}`, 'dim')]] : []),
    ...(marks?.isActive ? [[span(`${formatNumber(marks.keys.size)} marked${range}`, 'special')]] : []),
  ];
  if (parts.length > 0 || !overview) return dotted(parts);
  if (overview.usage === 'unread' && library.usageShare > 0)
    return [
      span(`Reading the records of ${app.host.label}: ${Math.min(Math.floor(library.usageShare * 100), 99)}%`, 'dim'),
    ];
  if (app.dialog) return [];
  const showsCatalog = screen === app.panes.inventory || screen === app.panes.budget;
  return screen.summary?.() ?? (showsCatalog ? describeReach(overview.tally, width) : []);
}
