// `sync`: makes this machine as the project and the user have recorded it, in one change.

import type { LibraryView } from '../catalog/view.ts';
import type { Skipped } from '../features/agents/share.ts';
import { hostsInUse } from '../features/agents/views.ts';
import { readConfigs } from '../features/config/config.ts';
import type { ConfigFile } from '../features/config/types.ts';
import { worksInProject } from '../features/lifecycle/locations.ts';
import { foretell, type Receivers } from '../features/lifecycle/placement.ts';
import { Restorer } from '../features/sources/restore.ts';
import { chooseSteps, findWanted, planSync, type SyncStep } from '../features/sources/sync.ts';
import { briefPath, type Environment, isInside, shortPath } from '../model/environment.ts';
import type { Host } from '../model/host.ts';
import type { JobOptions } from '../model/job.ts';
import { isEmptyPlan, type Plan } from '../model/plan.ts';
import { ok, type Result, refuse } from '../model/result.ts';
import { ALL_HOSTS } from '../model/row.ts';
import { findActing, findReceivers } from './install.ts';
import type { Library } from './library.ts';
import { attemptFor, type PreparedChange } from './plans.ts';
import { prepareSwitches } from './profile-use.ts';
import { agentsIn, filterOf, findProfile, readForItems } from './profiles.ts';

export interface SyncRequest {
  kind: 'sync';
  /** The hosts that get links where they need them. By default, all that are present or that skilltop.yaml names. */
  to?: readonly string[] | typeof ALL_HOSTS;
  /** Only the project's lock, or only the user's. */
  scope?: string;
  /** No one sees the plan or has agreed to it, so a skill with a power that acts by itself, or outside the project, is left out. */
  isUnattended?: boolean;
}

/** The steps that need someone to agree, each with the cause. */
async function findHeld(steps: readonly SyncStep[], receivers: Receivers, job: JobOptions) {
  const held = new Map<SyncStep, string>();
  for (const step of steps) if (step.scope === 'user') held.set(step, 'Your own lock would write outside the project.');
  const fetched = steps.filter(({ isFetched }) => isFetched);
  for (const [step, kinds] of await findActing(fetched, receivers, job))
    held.set(step, `A power acts by itself: ${kinds}.`);
  return held;
}

function findDefault(env: Environment, files: readonly ConfigFile[]): Result<string | undefined> {
  const file = files.find(({ defaultProfile }) => defaultProfile);
  if (!file?.defaultProfile) return ok(undefined);
  const { text, line } = file.defaultProfile;
  const found = findProfile(files, text);
  return found.ok ? ok(text) : refuse('invalid_config', `${briefPath(env, file.path)}, line ${line}: ${found.message}`);
}

const isProjectsChoice = (files: readonly ConfigFile[], name = '') =>
  files.some(({ scope, defaultProfile, profiles }) => scope === 'project' && (defaultProfile || profiles.has(name)));

/** One plan that installs, and then uses the default profile. */
function withSwitches(installing: Plan, used: Result<Plan>): Result<Plan> {
  if (!used.ok) return used;
  const { subject, refs, notes, edits } = used.value;
  const both = { refs: [...new Set([...installing.refs, ...refs])], notes: [...installing.notes, ...notes], edits };
  if (isEmptyPlan(installing)) return ok({ ...used.value, ...both });
  return ok({ ...installing, ...both, subject: installing.subject + (edits.length > 0 ? `, with ${subject}` : '') });
}

/** The file outside the project that a profile would write for this agent. A stranger may have chosen that profile. */
async function findOutsideWrite(library: Library, files: readonly ConfigFile[], view: LibraryView, name: string) {
  const switching = prepareSwitches(library, { files, views: [view] }, { name });
  const plan = switching.ok ? await switching.value.plan() : switching;
  return plan.ok ? plan.value.edits.find(({ path, onlyIn }) => !onlyIn || !isInside(onlyIn, path))?.path : undefined;
}

export async function prepareSync(
  library: Library,
  request: SyncRequest,
  job: JobOptions,
): Promise<Result<PreparedChange>> {
  const { env } = library;
  const configs = await readConfigs(env);
  if (!configs.ok) return configs;
  const files = configs.value;
  const profile = findDefault(env, files);
  if (!profile.ok) return profile;
  // On a new machine, the agents that the project is for may not have been run yet.
  const named = request.to === undefined ? agentsIn(env, files) : [];
  const to =
    request.to ?? (named.length > 0 ? [...new Set([...hostsInUse(env).map(({ id }) => id), ...named])] : ALL_HOSTS);
  const receivers = { ...(await findReceivers(library, { to }, job)), areSeveral: true };
  const syncing = findWanted(env, receivers, request.scope);
  if (!syncing.ok) return syncing;
  const restorer = new Restorer(env, job);
  try {
    const { steps: chosen, failures, unshared } = await chooseSteps(env, syncing.value, restorer, job);
    const held = await findHeld(request.isUnattended ? chosen : [], receivers, job);
    const steps = chosen.filter((step) => !held.has(step));
    for (const [{ name, lock }, message] of held) failures.push({ id: name, path: lock, reason: 'needs_yes', message });

    const foretold = new Map<string, LibraryView | undefined>();
    for (const view of receivers.views) foretold.set(view.host.id, await foretell(view, steps));
    const installing = planSync(env, syncing.value, steps, failures, unshared);
    const skipped: Skipped[] = failures.map((failure) => ({ ...failure, host: ALL_HOSTS }));
    const name = profile.value;
    const views: LibraryView[] = [];
    // A project's profile would switch off all that an agent uses elsewhere, so the file must name such an agent.
    const isFor = (host: Host) =>
      !isProjectsChoice(files, name) || worksInProject(host, env) || agentsIn(env, files).includes(host.id);
    for (const { host } of receivers.views) {
      if (name === undefined || (named.length > 0 && !named.includes(host.id)) || !isFor(host)) continue;
      const view = { ...(await readForItems(library, host, filterOf(files), job)), ...foretold.get(host.id) };
      const path = request.isUnattended ? await findOutsideWrite(library, files, view, name) : undefined;
      if (path === undefined) views.push(view);
      else {
        const message = `For ${host.label} it would write outside the project, to ${shortPath(env, path)}.`;
        skipped.push({ id: name, path, host: host.id, reason: 'needs_yes', message, isProfile: true });
      }
    }
    const switching =
      name !== undefined && views.length > 0 ? prepareSwitches(library, { files, views }, { name }) : undefined;
    if (switching?.ok === false) return switching;
    const used = switching?.value;
    return ok({
      attempt: attemptFor(library, receivers, async () =>
        used ? withSwitches(installing, await used.plan()) : ok(installing),
      ),
      simulate: (view) => used?.simulate(view) ?? foretold.get(view.host.id),
      extras: () => ({ isFetched: true, skipped, unmet: used?.unmet, profile: used?.profile }),
    });
  } finally {
    restorer.close();
  }
}
