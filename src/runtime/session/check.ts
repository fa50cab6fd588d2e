// Holds a project against its skilltop.yaml, on a snapshot of what a teammate would get.

import fs from 'node:fs';
import path from 'node:path';
import { skillRows } from '../catalog/rows.ts';
import { type LibraryView, readView } from '../catalog/view.ts';
import { loadOf } from '../catalog/windows.ts';
import { resolveLinks, tryLstat } from '../disk/files.ts';
import { scanHosts } from '../features/agents/views.ts';
import { checkRequired, checkSettings, checkTokens, isProjectSkill } from '../features/check/requirements.ts';
import { ConfinedScanner, hostsInProject, Snapshot, USUAL_CLONE } from '../features/check/snapshot.ts';
import { type Checkout, findBase, type ProjectTree, readCommit, readWorkTree } from '../features/check/trees.ts';
import { CONFIG_NAME, findProjectRoot, readProjectConfig } from '../features/config/config.ts';
import type { ConfigFile } from '../features/config/types.ts';
import { loadDefaultHosts } from '../hosts/index.ts';
import type { CheckedAgent, CheckFailure, CheckReport } from '../model/check.ts';
import { isInside } from '../model/environment.ts';
import type { Host } from '../model/host.ts';
import type { JobOptions } from '../model/job.ts';
import type { CatalogContext } from '../model/report.ts';
import { ok, type Result, refuse } from '../model/result.ts';
import type { HostId } from '../model/row.ts';
import { type Discovery, SKILL_FILE } from '../model/skill.ts';
import type { ScanDepth } from '../scan/scanner.ts';
import { findingsFor } from './doctor.ts';
import { hostInfo, knownHost, resolveStart, type WindowPick } from './hosts.ts';
import { Library } from './library.ts';

export interface CheckRequest {
  /** A branch, tag or commit to compare with. */
  base?: string;
  /** In place of the agents that the file lists. */
  hosts?: readonly string[];
  /** In place of the file's models and windows. */
  window?: WindowPick;
  /** Where the snapshots lie while it runs. */
  temporaryFolder: string;
}

/** The agents with a folder or settings of their own in the project. Without any, the default ones that read a shared one. */
function findAgents({ env, top }: Snapshot): Host[] {
  const isThere = (place: string) => isInside(top, place) && tryLstat(place) !== undefined;
  const signsOf = (host: Host) =>
    host.roots(env).flatMap((root) => host.signs.map((sign) => path.join(root.path, '../..', sign)));
  const withOwn = hostsInProject().filter((host) => [...host.settingsFiles(env), ...signsOf(host)].some(isThere));
  return withOwn.length > 0
    ? withOwn
    : loadDefaultHosts().filter((host) => host.roots(env).some((root) => isThere(root.path)));
}

interface Agent {
  host: Host;
  context: CatalogContext;
}

async function loadViews(snapshot: Snapshot, agents: readonly Agent[], depth: ScanDepth): Promise<LibraryView[]> {
  const { env, top } = snapshot;
  const found = await scanHosts(
    agents.map(({ host }) => host),
    env,
    depth,
    new ConfinedScanner(env),
  );
  return agents.map(({ host, context }, index) => {
    const moved: CatalogContext = { ...context, relocation: { from: top, to: USUAL_CLONE } };
    return readView({ host, env, context: moved }, found[index] as Discovery);
  });
}

/** A dead link is only a warning in a person's library. In a project, it is a skill that no teammate gets. */
async function checkWithDoctor(library: Library, views: readonly LibraryView[], job: JobOptions) {
  return (await findingsFor(library, views, job)).flatMap((finding): CheckFailure[] => {
    const { code, severity, message, effects, line } = finding;
    const isDeadLink = code === 'broken_link' && effects.some(({ status }) => status === 'unseen');
    if ((severity !== 'error' && !isDeadLink) || finding.isSettings) return [];
    const harmed = effects.filter((effect) => effect.severity === 'error');
    const hosts = harmed.length > 0 ? harmed : effects;
    return hosts.map(({ host }) => ({
      code,
      host: host as HostId,
      id: finding.skill,
      message,
      path: finding.path,
      line,
    }));
  });
}

const describeAgent = (view: LibraryView): CheckedAgent => ({
  host: view.host.id,
  label: view.host.label,
  tokens: loadOf(view).tokens,
  skillCount: skillRows(view).filter((row) => row.status === 'advertised' && isProjectSkill(row)).length,
});

/** A fault in skilltop.yaml is a failure, so that it is annotated like any other. A refusal is about the request. */
export async function runCheck(library: Library, request: CheckRequest, job: JobOptions): Promise<Result<CheckReport>> {
  const found = findProjectRoot(library.env);
  if (!found)
    return refuse('no_project', 'There is no project in the home folder. Start in one, or name it with --project.');
  const { root, repository: top = root } = found;
  const checkout = { env: library.env, top, signal: job.signal };
  // git works while the file is parsed.
  const [tree, base, config] = await Promise.all([
    readWorkTree(checkout),
    request.base === undefined ? undefined : findBase(checkout, request.base),
    readProjectConfig(library.env),
  ]);
  if (base?.ok === false) return base;
  if (!config.ok) {
    const { reason: code, message, line } = config;
    const file = fromTop(top, config.path as string);
    return ok({ ok: false, file, failures: [{ code, host: 'all', message, path: file, line }], agents: [], notes: [] });
  }
  const scratch = resolveLinks(fs.mkdtempSync(path.join(request.temporaryFolder, 'skilltop-check-')));
  try {
    return await checkProject({ checkout, root, scratch, tree, base: base?.value, config: config.value }, request, job);
  } finally {
    fs.rmSync(scratch, { recursive: true, force: true });
  }
}

const fromTop = (top: string, file: string) => path.relative(top, file).replaceAll(path.sep, '/');

interface Project {
  checkout: Checkout;
  root: string;
  tree: ProjectTree;
  base: { commit: string; note?: string } | undefined;
  scratch: string;
  config: ConfigFile | undefined;
}

/** Each agent with the window of its model. One whose model is unknown to it is a failure instead. */
async function resolveAgents(
  { env }: Snapshot,
  hosts: readonly Host[],
  config: ConfigFile | undefined,
  window?: WindowPick,
) {
  const [agents, failures, notes] = [[] as Agent[], [] as CheckFailure[], [] as string[]];
  for (const host of hosts) {
    const given = config?.agents.find(({ id }) => id === host.id);
    const model = window?.model ?? given?.model;
    const contextWindow = window ? window.contextWindow : given?.contextWindow;
    const resolved = await resolveStart(env, { host: host.id, model, contextWindow });
    if (resolved.ok) {
      agents.push({ host, context: resolved.value.start.context });
      if (resolved.value.warning) notes.push(resolved.value.warning);
    } else {
      const message = `${resolved.message} Or give its window as context-window.`;
      failures.push({ code: 'invalid_config', host: host.id, message, path: config?.path, line: given?.line });
    }
  }
  return { agents, failures, notes };
}

async function findFailures(
  { checkout: { top } }: Project,
  snapshot: Snapshot,
  { views, earlier }: { views: readonly LibraryView[]; earlier?: readonly LibraryView[] },
  config: ConfigFile | undefined,
  job: JobOptions,
): Promise<CheckFailure[]> {
  const [first] = views;
  if (!first)
    return (config?.require ?? []).map(({ text: id, line }) => {
      const message = `${id} is required, and there is no agent to get it.`;
      return { code: 'required_missing', host: 'all', id, message, path: config?.path, line };
    });
  const library = new Library({ host: hostInfo(first.host), env: first.env, context: first.context });
  const inAnyProject = [...views.flatMap(checkSettings), ...(await checkWithDoctor(library, views, job))];
  if (!config) return inAnyProject;

  for (const { text } of config.require) await library.prepareFilter(text);
  const findIgnored = ({ host, env }: LibraryView, id: string) =>
    host
      .roots(env)
      .map((each) => path.join(each.path, id))
      .filter((place) => isInside(snapshot.top, place) && !tryLstat(place))
      .map((place) => fromTop(snapshot.top, place))
      .find((place) => tryLstat(path.join(top, place, SKILL_FILE)));
  return [
    ...checkRequired({
      views,
      earlier,
      config,
      findIgnored,
      parseFilter: (filter) => library.parseFilter(filter, false),
    }),
    ...views.flatMap((view) => checkTokens(view, config)),
    ...inAnyProject,
  ];
}

const howToStart = (hosts: readonly Host[]) =>
  `There is no ${CONFIG_NAME}, so no skill is required. To start one in the project's root, write the lines "agents: [${hosts.map(({ shortName }) => shortName).join(', ') || 'claude'}]" and "require: [ID, ...]".`;

async function checkProject(project: Project, request: CheckRequest, job: JobOptions): Promise<Result<CheckReport>> {
  const { checkout, root, scratch, tree, base } = project;
  const { env, top } = checkout;
  const listed = request.hosts ?? project.config?.agents.map(({ id }) => id) ?? [];
  const snapshotOf = (files: ProjectTree, name: string) =>
    new Snapshot(files, path.join(scratch, name), fromTop(top, root), env).fill(listed);
  const now = await snapshotOf(tree, 'work');
  const then = base && (await snapshotOf(await readCommit(checkout, base.commit), 'base'));

  const file = project.config && fromTop(top, project.config.path);
  const config = project.config && { ...project.config, path: path.join(now.top, file as string) };
  const hosts =
    listed.length > 0 ? listed.map(knownHost) : [...new Set([...findAgents(now), ...(then ? findAgents(then) : [])])];
  const { agents, failures, notes } = await resolveAgents(now, hosts, config, request.window);
  if (base?.note) notes.push(base.note);
  if (hosts.length === 0) notes.push('No agent has a folder in this project.');
  if (!config) notes.push(howToStart(hosts));

  const views = await loadViews(now, agents, 'full');
  const earlier = then && (await loadViews(then, agents, 'head'));
  const found = failures.concat(await findFailures(project, now, { views, earlier }, config, job));
  const report: CheckReport = {
    ok: found.length === 0,
    file,
    failures: found.map((each) => ({
      ...each,
      message: now.clean(each.message),
      path: each.path && now.pathOf(each.path),
    })),
    agents: views.map(describeAgent),
    notes,
  };
  if (!base || !then || !earlier) return ok(report);

  const { compareVerdicts, findNewPowers } = await import('../features/check/difference.ts');
  const compared = views.map((view, index) => compareVerdicts(earlier[index] as LibraryView, view, now));
  return ok({
    ...report,
    agents: report.agents.map((agent, index) => ({
      ...agent,
      tokensBefore: loadOf(earlier[index] as LibraryView).tokens,
      shortenedFurther: compared[index]?.shortenedFurther,
    })),
    base: base.commit,
    changes: compared.flatMap(({ changes }) => changes),
    newPowers: await findNewPowers({ snapshot: then, views: earlier }, { snapshot: now, views }, job),
  });
}
