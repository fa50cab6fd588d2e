// The commands that add skills: new, install and sync.

import { fit, type Line, span } from '../../../components/line.ts';
import { type Column, wholeTable } from '../../../components/table.ts';
import { groupBy } from '../../../runtime/model/collections.ts';
import { ok, type Result, refuse } from '../../../runtime/model/result.ts';
import { ALL_HOSTS } from '../../../runtime/model/row.ts';
import type { InstallRequest, ListedSkill } from '../../../runtime/session/install.ts';
import type { Destinations } from '../../../runtime/session/requests.ts';
import { describeFailures } from '../../present/change.ts';
import { canAsk } from '../answers.ts';
import { changeAnswer, changeCommand, makeChange } from '../changes.ts';
import { namedHosts, type Report, type Request, type Run, scan } from '../command.ts';

/** Scans for one agent. For several, the session does. */
async function receiversOf(request: Request): Promise<InstallRequest['to']> {
  if (request.options.host === ALL_HOSTS) return ALL_HOSTS;
  if (!request.hosts) await scan(request);
  return request.hosts;
}

export const create: Run<{ root: string; description: string }> = async (request) => {
  const { session, start, args, options } = request;
  const { root, scope, description, dryRun } = options;
  const to = await receiversOf(request);
  const change = { kind: 'new', name: args[0] ?? '', root, scope, description, to } as const;
  const how = { acrossAgents: to !== undefined };
  const made = await (dryRun ? session.preview(change, how) : session.apply(change, how));
  return made.ok ? ok(changeAnswer(start.env, made.value, how)) : made;
};

const SOURCE_COLUMNS: Column<Destinations['sources'][number]>[] = [
  { title: 'SOURCE', cell: ({ id }) => [span(id)] },
  { title: 'INSTALLED', cell: ({ installedAs }) => [span(installedAs.join(', ') || 'no', 'dim')] },
];

async function listManaged(request: Request): Promise<Result<Report>> {
  await scan(request, { bodies: true });
  const { sources } = await request.session.run({ kind: 'destinations' });
  if (sources.length === 0) return refuse('usage', 'Name a source: a git URL, owner/repo, a folder or an archive.');
  return ok({ json: () => ({ sources }), lines: () => wholeTable(SOURCE_COLUMNS, sources) });
}

/** A path is shown only where it is needed, to tell namesakes apart. */
function skillLines(skills: readonly ListedSkill[], width: number): Line[] {
  const byName = groupBy(skills, ({ name }) => name);
  const labelOf = ({ name, key }: ListedSkill) =>
    byName.get(name)?.length === 1 ? name : `${name} (${key.includes('/') ? key : `./${key}`})`;
  const columns: Column<ListedSkill>[] = [
    { title: 'SKILL', cell: (skill) => [span(labelOf(skill))] },
    { title: 'DESCRIPTION', cell: ({ description = '' }) => [span(description.replace(/\s+/g, ' '), 'dim')] },
  ];
  return wholeTable(columns, skills).map((line) => (Number.isFinite(width) ? fit(line, width) : line));
}

/** Nothing was installed, so it is a failure, with the list to choose from. */
async function listSkills({ session }: Request, change: InstallRequest, cause: string): Promise<Result<Report>> {
  const { source, from, ref } = change;
  const listing = await session.run({ kind: 'source', source, from, ref, namesOnly: true });
  if (!listing.ok) return listing;
  const skills = listing.value.skills.filter(({ isInner }) => !isInner);
  const message = `${cause} Name those to install, or give --all.`;
  return ok({
    json: () => ({
      ...refuse('no_choice', message),
      commit: listing.value.commit,
      skills: skills.map(({ name, key, description, copies }) => ({ name, path: key, description, copies })),
    }),
    lines: (width) => skillLines(skills, width),
    problems: [message],
    failed: true,
  });
}

export const install: Run<{ root: string; as: string; ref: string; all: boolean }> = async (request) => {
  const { session, args, options } = request;
  const [source, ...names] = args;
  const { root, scope, as, ref, all, yes, dryRun } = options;
  if (source === undefined) return listManaged(request);
  if (all && names.length > 0) return refuse('usage', 'Give names or --all, and not both.');
  const to = await receiversOf(request);
  const isUnattended = !yes && !dryRun && !canAsk(options);
  const change = {
    kind: 'install',
    source,
    from: process.cwd(),
    names,
    all,
    ref,
    root,
    scope,
    as,
    to,
    isUnattended,
  } as const;
  try {
    const how = { onlyIfRisky: true, acrossAgents: to !== undefined, addsSkills: true };
    const answer = await changeCommand(request, change, how);
    return !answer.ok && answer.reason === 'no_choice' ? await listSkills(request, change, answer.message) : answer;
  } finally {
    await session.run({ kind: 'close source' });
  }
};

export const sync: Run = async (request) => {
  const { start, options } = request;
  const { scope, yes, dryRun } = options;
  const to = options.host === ALL_HOSTS ? ALL_HOSTS : namedHosts(request);
  const isUnattended = !yes && !dryRun && !canAsk(options);
  const how = { onlyIfRisky: true, acrossAgents: true, addsSkills: true };
  const made = await makeChange(request, { kind: 'sync', to, scope, isUnattended }, how);
  if (!made.ok) return made;
  const [answer, problems] = [changeAnswer(start.env, made.value, how), describeFailures(made.value)];
  const failed = problems.length > 0;
  if (made.value.skipped?.some(({ reason }) => reason === 'needs_yes'))
    problems.push('--dry-run shows each power and file, and --yes accepts them.');
  return ok({ ...answer, json: () => ({ ...answer.json(), ok: !failed }), problems, failed });
};
