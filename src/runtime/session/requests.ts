// The changes that a front end may ask for, and how each is planned.

import path from 'node:path';
import { sharedOriginFinder } from '../catalog/origins.ts';
import { copiesOf, type Row, rowsOf, type SkillRow } from '../catalog/rows.ts';
import { rowsFor, skillsFor, withMatches } from '../catalog/targets.ts';
import { type LibraryView, readView } from '../catalog/view.ts';
import type { Direction } from '../changes/undo.ts';
import { ancestorsOf } from '../disk/files.ts';
import { revert } from '../hosts/apply.ts';
import { loadAllHosts } from '../hosts/index.ts';
import { groupBy } from '../model/collections.ts';
import { shortPath } from '../model/environment.ts';
import type { Intent, SettingValues, Switch } from '../model/intent.ts';
import type { JobOptions } from '../model/job.ts';
import { ok, type Result, refuse } from '../model/result.ts';
import { realFileOf } from '../model/skill.ts';
import type { EditRequest } from './edit.ts';
import type { ShareRequest, SwitchFilesRequest } from './grid-changes.ts';
import { knownHost } from './hosts.ts';
import type { InstallRequest, NewRequest } from './install.ts';
import type { Library } from './library.ts';
import type { PreparedChange } from './plans.ts';
import { fromPlanner, loadOtherViews, prepareIntent } from './plans.ts';
import type { UnpackRequest } from './plugins.ts';
import type { EditProfileRequest } from './profile-edits.ts';
import type { UseProfileRequest } from './profile-use.ts';
import type { RepairRequest } from './repairs.ts';
import type { AcceptRequest } from './review.ts';
import type { SyncRequest } from './sync.ts';

export type { Direction, Intent, SettingValues, Switch };

export interface RevertRequest {
  kind: 'revert';
  /** By default, undo. */
  direction?: Direction;
  /** By default, the next in line. */
  id?: string;
  /** The hosts whose changes are in line. By default, all. */
  inLine?: readonly string[];
}

/** `host` is for a copy that only another host has. */
type RemoveRequest = { kind: 'remove'; targets: readonly string[]; filter?: string; host?: string };

export type ChangeRequest =
  | { kind: 'intent'; intent: Intent }
  | NewRequest
  | InstallRequest
  /** `keys` are of the items that the job `check updates` gave. */
  | { kind: 'update'; keys: readonly string[] }
  | { kind: 'use-copy'; target: string }
  | AcceptRequest
  | SyncRequest
  | UseProfileRequest
  | EditProfileRequest
  | RemoveRequest
  | RevertRequest
  | SwitchFilesRequest
  | ShareRequest
  | UnpackRequest
  | RepairRequest
  | EditRequest;

export async function prepareRequest(
  library: Library,
  request: ChangeRequest,
  job: JobOptions,
): Promise<Result<PreparedChange>> {
  switch (request.kind) {
    case 'intent':
      return ok(prepareIntent(library, library.view, request.intent));
    case 'revert': {
      const { direction = 'undo', id, inLine } = request;
      const hosts = inLine?.map(knownHost) ?? loadAllHosts();
      return ok({ attempt: (dryRun) => revert(hosts, library.env, direction, id, dryRun) });
    }
    case 'new':
      return (await import('./install.ts')).prepareNew(library, request, job);
    case 'install':
      return (await import('./install.ts')).prepareInstall(library, request, job);
    case 'accept':
      return (await import('./review.ts')).prepareAccept(library, request);
    case 'update':
      return (await import('./update.ts')).prepareUpdate(library, request.keys);
    case 'sync':
      return (await import('./sync.ts')).prepareSync(library, request, job);
    case 'use-profile':
      return (await import('./profile-use.ts')).prepareUse(library, request, job);
    case 'edit-profile':
      return (await import('./profile-edits.ts')).prepareEdit(library, request, job);
    case 'use-copy':
      return prepareUseCopy(library, request.target, job);
    case 'remove':
      return prepareRemoval(library, request, job);
    case 'switch-files':
      return (await import('./grid-changes.ts')).prepareSwitch(library, request);
    case 'share':
      return (await import('./grid-changes.ts')).prepareShare(library, request, job);
    case 'unpack':
      return (await import('./plugins.ts')).prepareUnpack(library, request);
    case 'repair':
      return (await import('./repairs.ts')).prepareRepair(library, request, job);
    case 'edit':
      return (await import('./edit.ts')).prepareEdit(library, request);
  }
}

async function prepareUseCopy(library: Library, target: string, job: JobOptions): Promise<Result<PreparedChange>> {
  const { planUseCopy } = await import('../features/lifecycle/remove.ts');
  const { view } = library;
  const rows = skillsFor(view, [target]);
  if (!rows.ok) return rows;
  const row = rows.value[0] as SkillRow;
  // Only a shadowed copy needs others removed.
  const others = row.winner ? await loadOtherViews(library, job) : [];
  return ok(fromPlanner(library, () => planUseCopy(view, row, others)));
}

async function prepareRemoval(
  library: Library,
  request: RemoveRequest,
  job: JobOptions,
): Promise<Result<PreparedChange>> {
  const { isRemovable, planRemove, withLockEdits } = await import('../features/lifecycle/remove.ts');
  const views = [library.view, ...(await loadOtherViews(library, job))];
  const owner = views.find(({ host }) => host.id === request.host) ?? (views[0] as LibraryView);
  const rows = rowsToRemove(library, owner, request, isRemovable);
  if (!rows.ok) return rows;
  const plan = await planRemove(
    owner,
    rows.value,
    views.filter((view) => view !== owner),
    job,
  );
  const removed = new Set(plan.ok ? plan.value.moves?.map(({ path }) => path) : []);
  return ok({
    ...fromPlanner(library, () => (plan.ok ? withLockEdits(views, plan.value) : plan)),
    simulate: (view) => viewWithout(view, removed),
  });
}

/** The view once these files and folders are gone, and with them the links that lead into them. */
function viewWithout(view: LibraryView, removed: ReadonlySet<string>): LibraryView {
  const isGone = (file: string) => ancestorsOf(file).some((place) => removed.has(place));
  const skills = view.discovery.skills.filter((skill) => !isGone(skill.path) && !isGone(realFileOf(skill)));
  return readView(view, { ...view.discovery, skills });
}

/** Unlike a switch, a removal may mean an invalid or unseen copy. So an id and a filter count those too. */
function rowsToRemove(
  library: Library,
  view: LibraryView,
  { targets, filter }: RemoveRequest,
  isRemovable: (row: Row) => boolean,
): Result<Row[]> {
  for (const target of targets) {
    const refs = copiesOf(view, target).map(({ key }) => key);
    if (refs.length > 1)
      return refuse('ambiguous', `"${target}" has ${refs.length} copies. Name one: ${refs.join(', ')}`);
  }
  const named = rowsFor(view, targets);
  if (!named.ok) return named;
  return withMatches(named.value, filter, {
    noun: 'skill of yours',
    parse: (text) => library.parseFilter(text),
    list: () => rowsOf(view).filter(isRemovable),
  });
}

export interface Destinations {
  /** The roots that a skill may be added to, the usual one first. */
  roots: readonly { name: string; path: string }[];
  /** The same for a skill that is for all agents. */
  shared: Destinations['roots'];
  /** The sources that the host has skills from, and that may hold more. */
  origins: readonly { source: string; label: string; count: number }[];
  /** The host's managed sources, each with the refs that were installed from it. */
  sources: readonly { id: string; path: string; installedAs: readonly string[] }[];
}

function findCollections(view: LibraryView): Destinations['origins'] {
  const originOf = sharedOriginFinder(view);
  const origins = view.discovery.skills.flatMap((skill) => originOf(skill) ?? []);
  const collections = origins.filter(({ url, localPath, folder }) => url || (localPath && folder));
  return Array.from(
    groupBy(collections, ({ source }) => source),
    ([name, same]) => ({
      source: same[0]?.url ?? same[0]?.localPath ?? name,
      label: path.isAbsolute(name) ? shortPath(view.env, name) : name,
      count: same.length,
    }),
  ).sort((a, b) => b.count - a.count);
}

export async function findDestinations(library: Library, _: object): Promise<Destinations> {
  const { host, env } = library;
  const [{ nameOfRoot, writableRoots }, managed] = await Promise.all([
    import('../features/lifecycle/locations.ts'),
    host.managed?.(),
  ]);
  const sources = managed?.list(env) ?? [];
  const skills = sources.length > 0 && library.isScanned() ? library.view.inventory.skills : [];
  const installed = groupBy(skills, (skill) => managed?.sourceOf(env, skill));
  return {
    roots: writableRoots(host, env).map((root) => ({ name: nameOfRoot(root), path: root.path })),
    shared: Object.entries({ user: env.home, project: env.project }).flatMap(([scope, base]) =>
      base === undefined ? [] : { name: `${scope}:agents`, path: path.join(base, '.agents', 'skills') },
    ),
    origins: library.isScanned() ? findCollections(library.view) : [],
    sources: sources.map((source) => ({
      ...source,
      installedAs: installed.get(source.id)?.map(({ ref }) => ref) ?? [],
    })),
  };
}
