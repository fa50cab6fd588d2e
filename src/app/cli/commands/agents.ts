// The commands that look across agents: agents and share.

import type { Line } from '../../../components/line.ts';
import { lineWidth, span } from '../../../components/line.ts';
import { wrapped } from '../../../components/prose.ts';
import { tableOf, wholeTable } from '../../../components/table.ts';
import { toTokens } from '../../../runtime/model/report.ts';
import { ok, refuse } from '../../../runtime/model/result.ts';
import type { Verdict } from '../../../runtime/model/row.ts';
import { ALL_HOSTS } from '../../../runtime/model/row.ts';
import type { GridAgent, GridCell, GridFile, GridItem, GridSummary } from '../../../runtime/session/grid.ts';
import { chooseHost } from '../../../runtime/session/hosts.ts';
import type { Session } from '../../../runtime/session/session.ts';
import {
  describeAgent,
  describeGrid,
  filled,
  gridColumns,
  headingLine,
  headingRowsFor,
  leastWidthOf,
  legendOf,
} from '../../present/agents.ts';
import { dottedLines, settingsWarning } from '../answers.ts';
import { changeCommand, loadAgents } from '../changes.ts';
import type { Run } from '../command.ts';
import { showingProgress } from '../command.ts';
import { terminalWidth } from '../output.ts';

const SELF_EXPLAINING = new Set<Verdict>(['whole', 'shortened', 'name_only', 'budget', 'disabled', 'not_seen']);

const needsCause = ({ verdict, hasOwnCause }: GridCell) => hasOwnCause || !SELF_EXPLAINING.has(verdict);

function gridJson(session: Session, files: readonly GridFile[], { agents }: GridSummary) {
  const cellsJson = ({ key, cells }: GridFile) =>
    cells.map((cell, column) => {
      const { ref, cost } = cell;
      const cause = needsCause(cell) ? session.cellReasons(key, column)[0]?.cause : undefined;
      // A program tells a file that the agent passes over by its cause.
      const verdict = cell.verdict === 'unseen' ? 'not_seen' : cell.verdict;
      return [agents[column]?.host.id, { verdict, ref, cost, cause }];
    });
  return {
    agents: agents.map(({ host, catalog, settings }) => {
      const { unit, budget, used, advertisedCount, omittedCount, tally } = catalog;
      const tokens = toTokens(used, catalog);
      return { host: host.id, unit, budget, used, tokens, advertisedCount, omittedCount, tally, state: settings };
    }),
    skills: files.map((file) => ({
      id: file.first.id,
      path: file.key,
      disputed: file.isDisputed,
      disagreement: file.disagreement,
      cells: Object.fromEntries(cellsJson(file)),
    })),
  };
}

/** The whole table, or on a terminal where its lines would wrap, the app's narrower one. */
function tableLines(items: readonly GridItem[], summary: GridSummary): Line[] {
  const options = { hasTotals: true };
  const whole = wholeTable(gridColumns(summary, Number.POSITIVE_INFINITY, { ...options, density: 'words' }), items);
  const room = Math.max(terminalWidth(), leastWidthOf(summary));
  const narrow = whole.some((line) => lineWidth(line) > room) && tableOf(gridColumns(summary, room, options), room);
  const table = narrow ? [...narrow.heading, ...items.map((item) => narrow.row(item))] : whole;
  const rows = items.flatMap((item, at) =>
    item.isHeading ? [[], headingLine(item, summary)] : [table[headingRowsFor(true) + at] ?? []],
  );
  const legend = narrow ? filled(legendOf(summary, room), room, 0) : [];
  return [...table.slice(0, headingRowsFor(true)), ...rows, [], ...legend];
}

/** With one agent there is nothing to compare, so this says what it gets, and how another comes to have a column. */
function describeOnlyAgent(agent: GridAgent, width: number): Line[] {
  const { label } = agent.host;
  const advice =
    '"skilltop list" shows its skills. Another agent gets a column once it has been run, or with --host. "skilltop share SKILL --to AGENT" gives it a skill before that.';
  return [
    ...wrapped([{ text: `${label} is the only agent here, so there is nothing to compare.` }], width),
    ...dottedLines(describeAgent(agent), width),
    ...wrapped([{ text: advice, tone: 'dim' }], width),
  ];
}

export const agents: Run = async (request) => {
  const { session, args, options } = request;
  const filter = args.join(' ');
  await loadAgents(request, filter);
  const sorting = options.json ? ({ sort: 'name', reverse: false } as const) : undefined;
  const { items, problem, ...page } = session.rows({ list: 'agents', filter, sorting });
  if (problem) return problem;
  const summary = page.summary as GridSummary;
  const [first, second] = summary.agents;
  return ok({
    json: () => gridJson(session, items as GridFile[], summary),
    lines: (width) => [
      ...(items.length > 0 ? tableLines(items, summary) : []),
      ...(items.length === 0 && summary.fileCount > 0 ? [[span('Nothing matches the filter.')], []] : []),
      ...(first && !second ? describeOnlyAgent(first, width) : dottedLines(describeGrid(summary), width)),
      ...summary.agents.flatMap(({ settings }) => settingsWarning(settings, width)),
    ],
  });
};

export const share: Run<{ to: string[]; filter: string; copy: boolean }> = async (request) => {
  const {
    session,
    start,
    args: targets,
    options: { to = [], filter, scope, copy },
  } = request;
  if (targets.length === 0 && filter === undefined)
    return refuse('usage', 'Name the skills to share, or give --filter.');
  if (to.length === 0) return refuse('usage', '--to is empty.');
  const hosts: string[] = [];
  for (const id of to.filter((each) => each !== ALL_HOSTS)) {
    const host = chooseHost(start.env, id);
    if (!host.ok) return host;
    hosts.push(host.value.id);
  }
  await showingProgress((job) => session.run({ kind: 'agents', including: [start.host.id, ...hosts], filter }, job));
  const change = {
    kind: 'share',
    targets,
    filter,
    to: to.includes(ALL_HOSTS) ? undefined : hosts,
    scope,
    copy,
  } as const;
  return changeCommand(request, change, { acrossAgents: true });
};
