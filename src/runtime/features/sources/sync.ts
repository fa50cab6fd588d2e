// Plans `sync`: which skills of the project's and the user's lock are missing, and where their copies and links go.
import path from 'node:path';
import { lockFilesOf } from '../../catalog/origins.ts';
import { isPresent } from '../../changes/atomic.ts';
import { tryLstat, tryStat } from '../../disk/files.ts';
import { loadAllHosts } from '../../hosts/index.ts';
import { type Environment, isInside, shortPath } from '../../model/environment.ts';
import { forEachInJob, type JobOptions } from '../../model/job.ts';
import type { Origin } from '../../model/origin.ts';
import type { Plan } from '../../model/plan.ts';
import { ok, type Refusal, type Result, refuse } from '../../model/result.ts';
import { describeOwner, SKILL_FILE } from '../../model/skill.ts';
import { counted, listed } from '../../model/wording.ts';
import { folderNamesOf, isProjectLock, lockFileOf, originOfEntry, readLock } from '../../settings/skill-lock.ts';
import { checkReadable } from '../lifecycle/add.ts';
import { describeOwnWorkspace, worksInProject } from '../lifecycle/locations.ts';
import { type Arrival, choosePlaces, movesFor, type Placement, type Receivers, refOf } from '../lifecycle/placement.ts';
import { checkoutOf, isUnshared, lockFileFor } from './locks.ts';
import { describeLeftOut } from './offer.ts';
import type { Restorer } from './restore.ts';

/** A skill that a lock names. */
interface Locked {
  name: string;
  origin: Origin;
  /** The file that names it. */
  lock: string;
  placement: Placement;
  scope: 'project' | 'user';
  /** Its copy is in `.agents/skills` already, so at most links are missing. */
  isThere: boolean;
}

export interface Syncing {
  /** The lock files that exist. */
  files: string[];
  /** How many skills they name. */
  count: number;
  /** Those that may lack something. */
  wanted: Locked[];
  /** Why the project's lock is of no use to these agents. */
  whyPassedOver?: string;
}

export interface SyncStep extends Arrival, Omit<Locked, 'origin'> {
  /** Gives a folder that holds its files now. */
  unpack(): string;
  isFetched: boolean;
  leftOut: readonly string[];
}

/** An entry that is not installed. */
export interface SyncFailure extends Pick<Refusal, 'reason' | 'message'> {
  id: string;
  /** Its lock file. */
  path: string;
}

/** The nearest lock, from the project up to the top of its repository. */
function findProjectLock(env: Environment): string | undefined {
  if (env.project === undefined) return undefined;
  const top = checkoutOf(env.project);
  return lockFilesOf(env).find((file) => isProjectLock(file) && isInside(top, file) && tryLstat(file));
}

/** Reads the locks, of one scope or both. It refuses if one cannot be parsed. */
export function findWanted(env: Environment, receivers: Receivers, only?: string): Result<Syncing> {
  if (only !== undefined && only !== 'project' && only !== 'user')
    return refuse('usage', `There is a lock for project and for user, but none for "${only}".`);
  const syncing: Syncing = { files: [], count: 0, wanted: [] };
  for (const scope of only ? ([only] as const) : (['project', 'user'] as const)) {
    const file = scope === 'project' ? findProjectLock(env) : lockFileOf(env, undefined);
    if (file === undefined || !tryLstat(file)) continue;
    const place = scope === 'project' ? { ...env, project: path.dirname(file) } : env;
    const views = receivers.views
      .filter(({ host }) => scope === 'user' || worksInProject(host, place))
      .map((view) => ({ ...view, env: place }));
    if (views.length === 0) {
      syncing.whyPassedOver = receivers.views.map(({ host }) => describeOwnWorkspace(host)).join(' ');
      continue;
    }
    const lock = readLock(env, file);
    if (!lock.ok) return lock;
    const placement = choosePlaces({ views, areSeveral: true }, { scope });
    if (!placement.ok) return placement;
    const shared = placement.value.places[0].root;
    const own = loadAllHosts()
      .flatMap((host) => host.roots(place))
      .filter((root) => !describeOwner(root));
    const roots = [...new Set([shared, ...own.map((root) => root.path)])].filter(
      (root) => lockFileFor(place, root) === file,
    );
    syncing.files.push(file);
    for (const key of Object.keys(lock.value.entries)) {
      const names = folderNamesOf(key);
      const folders = roots.flatMap((root) => names.map((name) => path.join(root, name)));
      const copy = folders.find((folder) => tryStat(path.join(folder, SKILL_FILE)));
      syncing.count++;
      // A project's skills are for all its agents. The user may have meant one of their own for only some.
      if (copy && (scope === 'user' || path.dirname(copy) !== shared)) continue;
      const [name, origin] = [path.basename(copy ?? names[0]), originOfEntry(lock.value, key)];
      syncing.wanted.push({ name, origin, lock: file, scope, placement: placement.value, isThere: copy !== undefined });
    }
  }
  return ok(syncing);
}

/** Fetches what is missing, and decides what each agent needs. It overwrites nothing. */
export async function chooseSteps(env: Environment, { wanted }: Syncing, restorer: Restorer, job: JobOptions) {
  await restorer.restore(wanted.flatMap(({ origin, isThere }) => (isThere ? [] : origin)));
  const steps: SyncStep[] = [];
  const failures: SyncFailure[] = [];
  const unshared: string[] = [];
  const taken = new Set<string>();
  await forEachInJob(job, 'Planning', wanted, async ({ origin, ...locked }) => {
    const { name, placement, isThere } = locked;
    const [main, ...others] = placement.places;
    const copy = path.join(main.root, name);
    const fail = ({ reason, message }: Refusal) => void failures.push({ id: name, path: locked.lock, reason, message });
    const skill =
      restorer.results.get(origin) ?? ok({ unpack: () => copy, content: {}, isFetched: false, leftOut: [] });
    if (!skill.ok) return isUnshared(locked.lock, origin) ? void unshared.push(name) : fail(skill);
    if (taken.has(copy)) return fail(refuse('duplicate', 'An earlier entry has the same folder.'));
    if (!isThere && isPresent(copy))
      return fail(refuse('exists', `${shortPath(env, copy)} has no ${SKILL_FILE}, and skilltop overwrites nothing.`));
    taken.add(copy);
    const places = isThere ? [] : [main];
    // A link that was committed without its target is in place already.
    for (const place of others.filter(
      ({ root, linksTo }) => (linksTo || !isThere) && !isPresent(path.join(root, name)),
    )) {
      const file = path.join(skill.value.unpack(), SKILL_FILE);
      const checks = await Promise.all(place.readers.map(({ host }) => checkReadable(host, file, name)));
      if (checks.some((check) => check.ok)) places.push(place);
    }
    if (places.length > 0) steps.push({ ...skill.value, ...locked, places });
  });
  return { steps, failures, unshared };
}

/** It leaves the locks as they are. `unshared` are the skills from a folder that only their installer has. */
export function planSync(
  env: Environment,
  { files, count, whyPassedOver }: Syncing,
  steps: readonly SyncStep[],
  failures: readonly SyncFailure[],
  unshared: readonly string[],
): Plan {
  const locks = listed(files.map((file) => shortPath(env, file)));
  const linked = steps.flatMap(({ name, isThere }) => (isThere ? name : []));
  const isDone = steps.length + failures.length + unshared.length === 0;
  return {
    action: 'install',
    subject: `${steps.length === 1 ? steps[0]?.name : counted(steps.length, 'skill')} from the lock`,
    refs: steps.map(refOf),
    notes: [
      ...(whyPassedOver ? [whyPassedOver] : []),
      ...(isDone && files.length === 0 && !whyPassedOver
        ? ['There is no lock file. Installing a skill from a source makes one.']
        : []),
      ...(isDone && files.length > 0 ? [`Nothing is missing of the ${counted(count, 'skill')} in ${locks}.`] : []),
      ...(unshared.length > 0
        ? [
            `Passed over: ${listed(unshared, 8)}. The source is a folder outside the project, and this machine lacks those files. Whoever has them can commit the copy.`,
          ]
        : []),
      ...(linked.length > 0 ? [`Only links were missing for ${listed(linked, 8)}.`] : []),
      ...new Set(steps.flatMap(({ placement }) => placement.notes)),
      ...describeLeftOut(steps),
    ],
    edits: [],
    moves: steps.flatMap(movesFor),
  };
}
