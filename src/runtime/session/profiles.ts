// Profiles: which there are, which one the settings agree with, and what each would do.

import { scanDepthFor } from '../catalog/filter.ts';
import { skillRows } from '../catalog/rows.ts';
import { pluginsOf } from '../catalog/targets.ts';
import type { LibraryView } from '../catalog/view.ts';
import { effectBetween } from '../catalog/what-if.ts';
import { layerFor } from '../features/agents/switch.ts';
import { hostsInUse } from '../features/agents/views.ts';
import { readConfigs } from '../features/config/config.ts';
import type { ConfigFile, Written } from '../features/config/types.ts';
import { type FilterParser, findMembers, isUsers, type Members } from '../features/profiles/members.ts';
import { distanceTo, findRoute, type Goal, goalOf, type Route, type Unmet } from '../features/profiles/switches.ts';
import type { Effect } from '../model/effect.ts';
import { briefPath, type Environment } from '../model/environment.ts';
import { needsPowers, needsUsage } from '../model/filter.ts';
import type { Host } from '../model/host.ts';
import type { JobOptions } from '../model/job.ts';
import { didYouMean, nearest } from '../model/nearest.ts';
import { ok, type Result, refuse } from '../model/result.ts';
import { ALL_HOSTS, type Verdict } from '../model/row.ts';
import { blockingFault, describeOwner } from '../model/skill.ts';
import { listed } from '../model/wording.ts';
import type { ActiveProfile, CatalogTotals, Overview } from './data.ts';
import { knownHost } from './hosts.ts';
import { type Library, totalsOf } from './library.ts';

interface Profile {
  name: string;
  file: ConfigFile;
  items: readonly Written[];
}

/** The project's come first, and win a name. */
export const profilesIn = (files: readonly ConfigFile[]): Profile[] =>
  files.flatMap((file, at) =>
    [...file.profiles].flatMap(([name, items]) =>
      files.slice(0, at).some(({ profiles }) => profiles.has(name)) ? [] : { name, file, items },
    ),
  );

export function findProfile(files: readonly ConfigFile[], name: string): Result<Profile> {
  const all = profilesIn(files);
  const found = all.find((profile) => profile.name === name);
  if (found) return ok(found);
  const names = all.map((profile) => profile.name);
  const others = names.length > 0 ? ` There ${names.length > 1 ? 'are' : 'is'} ${listed(names, 8)}.` : '';
  return refuse(
    'not_found',
    `There is no profile "${name}".${didYouMean(nearest(name, names, (each) => [each])) || others}`,
  );
}

/** The agents that the nearest file names: those of them that are present, or where none is, all of them. */
export function agentsIn(env: Environment, files: readonly ConfigFile[]): string[] {
  const named = files.find(({ agents }) => agents.length > 0)?.agents.map(({ id }) => id) ?? [];
  const present = named.length > 0 ? hostsInUse(env).filter(({ id }) => named.includes(id)) : [];
  return present.length > 0 ? present.map(({ id }) => id) : named;
}

/** Whom a request is for: these agents, all that are present, or those that the file names. By default, the session's own. */
export interface ForAgents {
  to?: readonly string[] | typeof ALL_HOSTS | 'named';
}

export const parserOf =
  (library: Library): FilterParser =>
  (filter, { usage }) =>
    library.parseFilter(filter, usage !== undefined);

/** All items as one filter, which tells what must be read before they can be resolved. */
export const filterOf = (files: readonly ConfigFile[], more: readonly string[] = []) =>
  files
    .flatMap(({ require, profiles }) => [require, ...profiles.values()].flat())
    .map(({ text }) => text)
    .concat(more)
    .filter((text) => /\b(is|power):/i.test(text))
    .join(' ');

/** The view of a scanned host, with the usage and the powers that such a filter needs. */
export async function readForItems(
  library: Library,
  host: Host,
  filter: string,
  job: JobOptions,
): Promise<LibraryView> {
  const view = () => library.agentViews?.find((each) => each.host === host) ?? library.view;
  await library.prepareFilter(filter);
  if (needsUsage(filter) && !library.hasReadUsage(host)) await library.readUsage(host, job);
  if (needsPowers(filter) && !view().powers) await library.readPowers(host, job);
  return view();
}

/** Reads the files, and the library of each agent as deeply as their items need. */
export async function openProfiles(library: Library, { to }: ForAgents, job: JobOptions, more?: readonly string[]) {
  const files = await readConfigs(library.env);
  if (!files.ok) return files;
  const filter = filterOf(files.value, more);
  await library.prepareFilter(filter);
  const named = to === 'named' ? agentsIn(library.env, files.value) : (to ?? []);
  if (named === ALL_HOSTS || named.some((id) => id !== library.host.id)) {
    const { loadGrid, currentGrid } = await import('./grid.ts');
    await loadGrid(library, { including: named === ALL_HOSTS ? [] : named, filter }, job);
    library.setAgents(named === ALL_HOSTS ? library.agents : named.map(knownHost));
    return ok({ files: files.value, views: currentGrid(library).views });
  }
  if (!library.isScanned()) await library.scan([library.host], scanDepthFor(filter), job);
  return ok({ files: files.value, views: [await readForItems(library, library.host, filter, job)] });
}

/** The members of a profile, with the skills that either file requires. */
function membersOf(
  library: Library,
  view: LibraryView,
  files: readonly ConfigFile[],
  profile: Profile,
): Result<Members> {
  // Each required item stands alone, so none takes another out.
  const required = files.flatMap((file) => file.require.map((item) => ({ file, items: [item] })));
  let all: Members | undefined;
  for (const { file, items } of [profile, ...required]) {
    const texts = items.map(({ text }) => text);
    const found = findMembers(view, texts, parserOf(library));
    if (!found.ok) {
      const place = `${briefPath(view.env, file.path)}, line ${items[found.line ?? 0]?.line}`;
      return refuse('invalid_config', `${place}: ${found.message}`);
    }
    if (!all) all = found.value;
    else {
      for (const [ref, mode] of found.value.skills) all.skills.set(ref, mode);
      for (const key of found.value.plugins) all.plugins.add(key);
      all.missing.push(...found.value.missing);
      all.broken.push(...found.value.broken);
    }
  }
  return ok(all as Members);
}

/** However few skills are off, settings that differ from a profile in so few switches have drifted from it. */
const SMALL_DRIFT = 3;

/** The profile that the settings agree with, or else the nearest, if they are nearer to it than to having everything on. */
export function findActive(
  library: Library,
  view: LibraryView,
  files: readonly ConfigFile[],
  among = profilesIn(files),
): ActiveProfile | undefined {
  let best: { name: string; goal: Goal; distance: number } | undefined;
  for (const profile of among) {
    library.answerWaiting();
    const members = membersOf(library, view, files, profile);
    const goal = members.ok ? goalOf(view, members.value) : undefined;
    const distance = goal ? distanceTo(goal) : Number.POSITIVE_INFINITY;
    if (goal && (!best || distance < best.distance)) best = { name: profile.name, goal, distance };
  }
  const ownSkills = view.inventory.skills.filter((skill) => skill.valid && !describeOwner(skill));
  const offCount = [...ownSkills, ...pluginsOf(view)].filter(({ enabled }) => !enabled).length;
  if (!best || best.distance > Math.max(offCount, SMALL_DRIFT)) return undefined;
  // What no switch can bring about is no drift.
  const route = best.distance > 0 ? findRoute(best.goal) : undefined;
  return { name: best.name, drift: route?.ok ? route.value.switchCount : best.distance };
}

export async function findProfileState(library: Library): Promise<Overview['profile']> {
  const opened = await openProfiles(library, {}, {});
  if (!opened.ok) return { isFaulty: true };
  const { files } = opened.value;
  return profilesIn(files).length > 0 ? { active: findActive(library, library.view, files) } : undefined;
}

export const viewWith = (view: LibraryView, { after: inventory }: Route): LibraryView =>
  inventory === view.inventory ? view : { ...view, inventory, report: view.host.select(inventory, view.context, view) };

/** A profile, and what using it would do for one agent. */
export interface ProfileItem {
  key: string;
  name: string;
  scope: ConfigFile['scope'];
  path: string;
  isDefault: boolean;
  items: readonly string[];
  /** `active` where using it would switch nothing. */
  state?: 'active' | 'drifted';
  /** Why it cannot be used. */
  refusal?: Unmet;
  switchCount: number;
  missing: readonly string[];
  unmet: readonly Unmet[];
  catalog: CatalogTotals;
}

/** What the model would get, apart from the skills that no profile switches, which are only counted. */
export interface ProfilePreview {
  effect: Effect;
  listed: readonly { label: string; verdict: Verdict }[];
  fixedCount: number;
}

export function tryProfile(
  library: Library,
  view: LibraryView,
  files: readonly ConfigFile[],
  profile: Profile,
  layer?: string,
) {
  const members = membersOf(library, view, files, profile);
  if (!members.ok) return members;
  const fault = blockingFault(view.inventory);
  if (fault) return refuse(fault.reason, fault.message, fault.remedy);
  const route = findRoute(goalOf(view, members.value), layerFor(view, layer));
  return route.ok ? ok({ ...route.value, view, missing: [...new Set(members.value.missing)] }) : route;
}

export async function listProfiles(library: Library, request: ForAgents, job: JobOptions) {
  const opened = await openProfiles(library, request, job);
  if (!opened.ok) return opened;
  const { files, views } = opened.value;
  const defaultName = files.find(({ defaultProfile }) => defaultProfile)?.defaultProfile?.text;
  const agents = views.map((view) => {
    const active = findActive(library, view, files);
    const profiles = profilesIn(files).map((profile): ProfileItem => {
      library.answerWaiting();
      const { name, file } = profile;
      const tried = tryProfile(library, view, files, profile);
      const { switchCount = 0, missing = [], unmet = [] } = tried.ok ? tried.value : {};
      return {
        ...{ key: name, name, scope: file.scope, path: file.path, isDefault: name === defaultName },
        ...{ items: profile.items.map(({ text }) => text), switchCount, missing, unmet },
        state: !tried.ok ? undefined : switchCount === 0 ? 'active' : active?.name === name ? 'drifted' : undefined,
        refusal: tried.ok ? undefined : { message: tried.message, remedy: tried.remedy },
        catalog: totalsOf(tried.ok ? viewWith(view, tried.value) : view),
      };
    });
    return { host: view.host.id, label: view.host.label, profiles };
  });
  return ok(agents);
}

export async function previewProfile(
  library: Library,
  { name }: { name: string },
): Promise<ProfilePreview | undefined> {
  const files = await readConfigs(library.env);
  const profile = files.ok ? findProfile(files.value, name) : files;
  const { view } = library;
  const tried = files.ok && profile.ok ? tryProfile(library, view, files.value, profile.value) : undefined;
  if (!tried?.ok) return undefined;
  const after = viewWith(view, tried.value);
  const sent = skillRows(after).filter(({ status }) => status === 'advertised' || status === 'budget');
  const own = sent.filter(({ skill }) => isUsers(skill));
  return {
    effect: effectBetween(view, after),
    listed: own.map(({ id, verdict }) => ({ label: id, verdict })),
    fixedCount: sent.length - own.length,
  };
}
