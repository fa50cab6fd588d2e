// The commands that look across agents: agents and share.

import { span } from '../../../components/line.ts';
import { wrapped } from '../../../components/prose.ts';
import type { Column } from '../../../components/table.ts';
import { wholeTable } from '../../../components/table.ts';
import { ok, refuse } from '../../../runtime/model/result.ts';
import type { Verdict } from '../../../runtime/model/row.ts';
import { ALL_HOSTS } from '../../../runtime/model/row.ts';
import type { GridCell, GridFile, GridSummary } from '../../../runtime/session/grid.ts';
import { chooseHost } from '../../../runtime/session/hosts.ts';
import type { Session } from '../../../runtime/session/session.ts';
import { briefCost, describeGrid, fileLabel } from '../../present/agents.ts';
import { verdictSpan } from '../../present/status.ts';
import { settingsWarning } from '../answers.ts';
import { changeCommand, loadAgents } from '../changes.ts';
import type { Run } from '../command.ts';
import { showingProgress } from '../command.ts';

const columnsFor = ({ agents }: GridSummary): Column<GridFile>[] => [
  { title: 'SKILL', subtitle: 'catalog cost', cell: (file) => fileLabel(file) },
  ...agents.map(
    ({ host, catalog }, column): Column<GridFile> => ({
      title: host.id,
      subtitle: briefCost(catalog),
      cell: ({ cells }) => [verdictSpan((cells[column] as GridCell).verdict)],
    }),
  ),
];

const SELF_EXPLAINING = new Set<Verdict>(['whole', 'shortened', 'name_only', 'budget', 'disabled', 'not_seen']);

const needsCause = ({ verdict, hasOwnCause }: GridCell) => hasOwnCause || !SELF_EXPLAINING.has(verdict);

function gridJson(session: Session, files: readonly GridFile[], { agents }: GridSummary) {
  const cellsJson = ({ key, cells }: GridFile) =>
    cells.map((cell, column) => {
      const { verdict, ref, cost } = cell;
      const cause = needsCause(cell) ? session.cellReasons(key, column)[0]?.cause : undefined;
      return [agents[column]?.host.id, { verdict, ref, cost, cause }];
    });
  return {
    agents: agents.map(({ host, catalog: { unit, budget, used, advertisedCount, omittedCount }, settings }) => ({
      host: host.id,
      ...{ unit, budget, used, advertisedCount, omittedCount },
      state: settings,
    })),
    skills: files.map((file) => ({
      id: file.first.id,
      path: file.key,
      disputed: file.isDisputed,
      cells: Object.fromEntries(cellsJson(file)),
    })),
  };
}

export const agents: Run = async (request) => {
  const { session, args } = request;
  const filter = args.join(' ');
  await loadAgents(request, filter);
  const { items: files, problem, ...page } = session.rows({ list: 'agents', filter });
  if (problem) return problem;
  const summary = page.summary as GridSummary;
  return ok({
    json: () => gridJson(session, files, summary),
    lines: (width) => [
      ...(files.length > 0 ? [...wholeTable(columnsFor(summary), files), []] : []),
      ...(files.length === 0 && summary.fileCount > 0 ? [[span('Nothing matches the filter.')], []] : []),
      ...wrapped([{ text: `${describeGrid(summary)}.` }], width),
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
