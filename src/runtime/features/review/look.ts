import { setTimeout as sleep } from 'node:timers/promises';
import type { LibraryView } from '../../catalog/view.ts';
import {
  type Accepted,
  amendAccepted,
  cachedPluginAt,
  digestOfVersion,
  type Entry,
  readAccepted,
} from '../../changes/accepted.ts';
import { digestOfSnapshot, listSubject, snapshotKeeper } from '../../changes/snapshots.ts';
import { tryLock } from '../../disk/lock.ts';
import { type Environment, isInside, journalFile, shortPath, stateFolder } from '../../model/environment.ts';
import { forEachInJob, type JobOptions } from '../../model/job.ts';
import { groupByPlugin } from '../../model/plugin.ts';
import { actsByItself, type Power } from '../../model/power.ts';
import { errorCode, errorMessage, ok, type Result } from '../../model/result.ts';
import { CacheTable } from '../../scan/cache.ts';
import { auditView } from '../audit/audit.ts';
import { fingerprintAll } from '../audit/subject.ts';
import { type Change, describeChange, describeDeparture } from './difference.ts';
import { findDeparted, findTracked, snapshotOf, type Tracked } from './tracked.ts';

export interface Look {
  /** Those with a new power come first, and those of one plugin stand together. */
  changes: Change[];
  /** Why what was seen for the first time could not be recorded. */
  whyUnrecorded?: string;
}

/** The files of a library at one moment. It can be compared again after the record has changed. */
export interface Survey {
  view: LibraryView;
  digests: ReadonlyMap<Tracked, string>;
  /** The ids of those that have too many files for all to be compared. */
  partlyCompared: string[];
}

/** Tells whether a skill lies where no one has looked yet, and gives what to add to `looked` after this look. */
function findFirstLook({ host, env }: LibraryView, { looked }: Accepted) {
  const folders = [...host.roots(env, true).map((root) => root.path), ...(host.ownFolders?.(env) ?? [])];
  const [agent, agentHere] = [host.id, `${host.id} in ${env.project ?? env.home}`];
  const fresh = [...folders, agent, agentHere].filter((name) => !looked.has(name));
  function isFirst({ path: file, skill }: Tracked): boolean {
    if (fresh.length === 0) return false;
    const around = folders.filter((folder) => isInside(folder, file));
    if (around.length > 0) return !around.some((folder) => looked.has(folder));
    // Settings or a marketplace name this folder, which may have been added since.
    return !looked.has(skill?.scope === 'project' ? agentHere : agent);
  }
  return { fresh, isFirst };
}

/** A digest is cached until one of its files changes. `keep` stores the snapshot of what will be recorded. */
async function survey(
  view: LibraryView,
  isUnrecorded: (each: Tracked) => boolean,
  keep: ((each: Tracked) => string | undefined) | undefined,
  job: JobOptions,
): Promise<Survey> {
  const { host, env } = view;
  const table = new CacheTable<{ digest: string; watched: string[]; isPartial?: boolean }>(
    env,
    `review ${host.id} ${env.project}`,
  );
  const digests = new Map<Tracked, string>();
  const partlyCompared: string[] = [];
  await forEachInJob(job, 'Comparing skills', await findTracked(view, job), (each) => {
    const { subject, place, inRecords = '' } = each;
    const read = () => keep?.(each) ?? digestOfSnapshot(snapshotOf(each, false));
    // What a plugin's own files are depends on its skills, so those are listed afresh, and are part of the key.
    const key = place + inRecords + (subject.isLeftOut ? listSubject(subject).names : '');
    const known =
      keep && isUnrecorded(each) ? undefined : table.getWith(key, ({ watched }) => fingerprintAll(subject, watched));
    if (known?.isPartial) partlyCompared.push(each.id);
    if (known) return digests.set(each, known.digest);
    const startedAt = Date.now();
    const { names, folders, isPartial } = listSubject(subject);
    if (isPartial) partlyCompared.push(each.id);
    const watched = folders.concat(names);
    const [fingerprint, digest] = [fingerprintAll(subject, watched), read()];
    // A file that came while the folder was listed may be missing from the list.
    if (fingerprint[3] < startedAt)
      table.readAndKeep(key, fingerprint, () => ({ digest, watched, isPartial }), startedAt);
    return digests.set(each, digest);
  });
  await table.saveInJob(job);
  return { view, digests, partlyCompared };
}

/** For as long as their survey lasts. */
const powersOf = new WeakMap<Tracked, Power[]>();

/** Most looks find nothing to queueOrRecord, and then need no audit. */
async function readPowers(view: LibraryView, tracked: readonly Tracked[], job: JobOptions): Promise<void> {
  const unread = tracked.filter((each) => !powersOf.has(each));
  if (unread.length === 0) return;
  const { skills, plugins } = await auditView(
    view,
    job,
    new Set(unread.map(({ skill, plugin }) => skill?.ref ?? plugin?.key)),
  );
  for (const each of unread)
    powersOf.set(each, (each.skill ? skills.get(each.ref) : plugins.get(each.plugin?.key ?? ''))?.powers ?? []);
}

/** The plugins that are here in an accepted version, though the record's entries are those of another project's. */
function findOtherVersions({ entries }: Accepted, digests: Survey['digests']): Set<string | undefined> {
  const found = new Set<string | undefined>();
  for (const { place, entry } of digests.keys()) {
    const accepted = entry.plugin && entries.get(place)?.otherVersions;
    const present = accepted && Array.from(digests, ([each, digest]) => [each.place, digest] as const);
    if (present && accepted.includes(digestOfVersion(place, present))) found.add(place);
  }
  return found;
}

const LOCK_TRIES = 40;
const LOCK_PAUSE_MS = 50;

/** A look does not wait long for a writer, since the next look can record the same. */
export async function underLock(env: Environment, work: () => void): Promise<void> {
  for (let tries = 0; tries < LOCK_TRIES; tries++) {
    const lock = tryLock(journalFile(env));
    if ('heldBy' in lock) await sleep(LOCK_PAUSE_MS * (0.5 + Math.random()));
    else
      try {
        return work();
      } finally {
        lock.release();
      }
  }
  throw new Error('another skilltop is writing');
}

interface LookOptions extends JobOptions {
  mayWrite: boolean;
  /** Spares reading the files again, where only the record has changed. */
  earlier?: Survey;
  /** Spares parsing the record again, unless it has changed. */
  record?: Accepted;
}

export async function look(
  given: LibraryView,
  options: LookOptions,
): Promise<Result<Look & { survey: Survey; record: Accepted }>> {
  const { env } = given;
  const read = readAccepted(env, options.record);
  if (!read.ok) return read;
  const { entries } = read.value;
  const entryAt = (place: string | undefined) => {
    const entry = entries.get(place ?? '');
    return entry?.removed ? undefined : entry;
  };
  const { fresh, isFirst } = findFirstLook(given, read.value);
  const isUnrecorded = (each: Tracked) => !entryAt(each.place) && !entryAt(each.link) && isFirst(each);

  let failure: unknown;
  const keeper = snapshotKeeper(env);
  function keep(each: Tracked): string | undefined {
    try {
      return !failure && isUnrecorded(each) ? keeper(snapshotOf(each)) : undefined;
    } catch (error) {
      failure = error;
      return undefined;
    }
  }
  const surveyed = options.earlier ?? (await survey(given, isUnrecorded, options.mayWrite ? keep : undefined, options));
  const { view, digests } = surveyed;

  const changes: Change[] = [];
  const additions = new Map<string, Entry>();
  async function queueOrRecord(each: Tracked, digest: string, formerPlace: string, former?: Entry): Promise<void> {
    const powers = powersOf.get(each) ?? [];
    const acting = powers.filter(actsByItself);
    const isUnchanged = former?.snapshot === digest && formerPlace === each.place;
    const isSilent = (isUnchanged || isUnrecorded(each)) && acting.every(({ agents }) => agents.length === 0);
    if (!isSilent)
      changes.push(
        await describeChange(view, each, digest, powers, isUnchanged ? undefined : former?.snapshot, formerPlace),
      );
    else if (!former)
      additions.set(each.place, { ...each.entry, snapshot: digest, unvetted: acting.length > 0 || undefined });
  }
  const otherVersions = findOtherVersions(read.value, digests);
  const isInOtherVersion = (place = '') => otherVersions.size > 0 && otherVersions.has(cachedPluginAt(place));
  const unaccepted: Parameters<typeof queueOrRecord>[] = [];
  await forEachInJob(options, 'Comparing skills', [...digests], ([each, digest]) => {
    const here = entryAt(each.link ?? each.place);
    // A link may have led elsewhere, and a folder may have taken the place of a link or given way to one.
    const formerPlace = here ? (here.to ?? each.link ?? each.place) : each.place;
    const former = entryAt(formerPlace);
    if (each.link && !here) additions.set(each.link, { id: each.id, to: each.place });
    const isKnown = (former?.snapshot === digest && formerPlace === each.place) || isInOtherVersion(each.place);
    if (!isKnown || former?.unvetted) unaccepted.push([each, digest, formerPlace, former]);
  });
  await readPowers(
    view,
    unaccepted.map(([each]) => each),
    options,
  );
  await forEachInJob(options, 'Comparing skills', unaccepted, (each) => queueOrRecord(...each));
  for (const departed of findDeparted(view, read.value, [...digests.keys()]))
    if (!isInOtherVersion(departed.places[0])) changes.push(describeDeparture(env, departed));

  function addToRecord({ looked, entries: latest }: Accepted): void {
    for (const name of fresh) looked.add(name);
    for (const [place, entry] of additions)
      if (!latest.has(place) || (entry.to && latest.get(place)?.removed)) latest.set(place, entry);
  }
  if (options.mayWrite && !options.earlier && !failure && fresh.length + additions.size > 0)
    failure = await underLock(env, () => amendAccepted(env, addToRecord)).catch((error) => error);
  const whyUnrecorded = failure
    ? `This look could not be recorded in ${shortPath(env, stateFolder(env))} (${errorCode(failure) ?? errorMessage(failure)}), so later changes to skills that are seen for the first time will not show.`
    : undefined;
  return ok({ changes: inOrder(changes), whyUnrecorded, survey: surveyed, record: read.value });
}

const KINDS = ['edited', 'added', 'removed'];

const rankOf = ({ newPowers, kind }: Change) =>
  (newPowers.some(actsByItself) ? 0 : newPowers.length > 0 ? 1 : 2) * KINDS.length + KINDS.indexOf(kind);

/** A plugin stands where its gravest change does. */
const inOrder = (changes: Change[]) => groupByPlugin(changes.sort((a, b) => rankOf(a) - rankOf(b))).flat();
