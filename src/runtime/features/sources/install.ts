// Plans the installing of any number of a source's skills as one change, with their entries in the lock file.
import path from 'node:path';
import type { LibraryView } from '../../catalog/view.ts';
import { isPresent } from '../../changes/atomic.ts';
import { readWhole } from '../../disk/files.ts';
import { groupBy } from '../../model/collections.ts';
import { type Environment, isInside, shortPath } from '../../model/environment.ts';
import { forEachInJob, type JobOptions } from '../../model/job.ts';
import { gitOrigin, type Origin } from '../../model/origin.ts';
import type { Plan } from '../../model/plan.ts';
import { ok, type Refusal, type Result, refuse } from '../../model/result.ts';
import { SKILL_FILE } from '../../model/skill.ts';
import { counted, foldText, listed } from '../../model/wording.ts';
import { folderNameOf, originOfEntry, readLock } from '../../settings/skill-lock.ts';
import { checkFolderName, checkReadable } from '../lifecycle/add.ts';
import {
  type Arrival,
  checkFree,
  describeNamesakes,
  movesFor,
  type Placement,
  type Receivers,
  refOf,
} from '../lifecycle/placement.ts';
import { hasHash, isUnshared, type LockRecord, lockFileFor, planLockEdit, rootsOfAllHosts } from './locks.ts';
import { describeLeftOut, type LoadedSkill, type Offer } from './offer.ts';

export interface Installing {
  env: Environment;
  offer: Offer;
  receivers: Receivers;
  placement: Placement;
  /** The user named each skill, so if one cannot be installed, none is. Otherwise it is skipped. */
  areNamed: boolean;
}

interface SkippedSkill extends Pick<Refusal, 'reason' | 'message'> {
  id: string;
  /** In the source. */
  path: string;
  /** Absent where no agent gets it. */
  host?: string;
}

export interface Chosen {
  arrivals: (Arrival & LoadedSkill)[];
  skipped: SkippedSkill[];
}

/** Tells what a lock says of a name, where a skill on this machine still relies on that entry. */
function lockedReader({ env, placement }: Installing) {
  const file = lockFileFor(env, placement.places[0].root);
  const lock = readLock(env, file);
  if (!lock.ok) return lock;
  const names = new Map(Object.keys(lock.value.entries).map((name) => [folderNameOf(name), name]));
  const all = names.size > 0 ? rootsOfAllHosts(env) : [];
  const roots = all.filter((root) => lockFileFor(env, root) === file);
  return ok((name: string) => {
    const key = names.get(folderNameOf(name));
    const isInUse = key !== undefined && roots.some((root) => isPresent(path.join(root, name)));
    return isInUse ? originOfEntry(lock.value, key) : undefined;
  });
}

/**
 * A lock has one entry for a name, whichever root holds it. A second copy with other files would take that entry's origin,
 * and an update would mistake the difference for the user's edits.
 */
function checkSameAsLocked(locked: Origin, { name, record }: LoadedSkill): Result<unknown> {
  const isSameSource = record?.url !== undefined && locked.source === gitOrigin('lock', { url: record.url }).source;
  const isSameVersion = !locked.hash || hasHash(record, locked);
  if (record?.url ? isSameSource && isSameVersion : !locked.url || hasHash(record, locked)) return ok(undefined);
  const message = isSameSource
    ? `Another version of ${name} is installed from ${locked.source}, and a lock holds only one. An update may bring it to this one.`
    : `Another skill named ${name} is installed from ${locked.source}, and a lock holds only one.`;
  return refuse('exists', message, { kind: 'install-as' });
}

/** Decides which skills go where. This is the slow part, and is done once for a change. */
export async function chooseArrivals(
  installing: Installing,
  skills: readonly LoadedSkill[],
  job: JobOptions,
): Promise<Result<Chosen>> {
  const { env, offer, receivers, placement, areNamed } = installing;
  const locked = lockedReader(installing);
  if (!locked.ok) return locked;
  const chosen: Chosen = { arrivals: [], skipped: [] };
  const taken = new Map<string, LoadedSkill>();
  const roots = offer.isFetched ? [] : rootsOfAllHosts(env);

  const place = async (skill: LoadedSkill): Promise<Result<unknown>> => {
    const { name, key, content, record } = skill;
    const named = checkFolderName(name);
    if (!named.ok) return named;
    const rival = taken.get(foldText(name));
    if (rival)
      return refuse('duplicate', `${key} has the name of ${rival.key}, and other files.`, { kind: 'install-as' });
    const folder = offer.isFetched ? key : skill.unpack();
    const label = offer.isFetched ? path.join(key, SKILL_FILE) : shortPath(env, path.join(folder, SKILL_FILE));
    const bytes = content.files?.get(SKILL_FILE)?.bytes ?? readWhole(path.join(folder, SKILL_FILE));
    const file = path.join(placement.places[0].root, name, SKILL_FILE);
    const unreadable = new Map<LibraryView, Refusal>();
    const readers = placement.places.flatMap((each) => each.readers);
    for (const view of readers) {
      const readable = await checkReadable(view.host, file, label, bytes);
      if (!readable.ok) unreadable.set(view, readable);
    }
    if (unreadable.size === readers.length) return [...unreadable.values()][0] as Refusal;
    const places = placement.places.filter(
      (each, at) => at === 0 || each.readers.some((view) => !unreadable.has(view)),
    );
    const free = checkFree(receivers.views[0] as LibraryView, name, places);
    if (!free.ok) return free;
    // A copy of an installed skill has no upstream of its own.
    const isCopy = !offer.isFetched && roots.some((root) => folder.startsWith(root) && isInside(root, folder));
    const earlier = locked.value(name);
    const same = earlier && !isCopy ? checkSameAsLocked(earlier, skill) : undefined;
    if (same && !same.ok) return same;
    taken.set(foldText(name), skill);
    chosen.arrivals.push({ ...skill, places, record: earlier || isCopy ? undefined : record });
    for (const [{ host }, { reason, message }] of unreadable)
      chosen.skipped.push({ id: name, path: key, host: host.id, reason, message });
    return ok(undefined);
  };

  const refusals: Refusal[] = [];
  await forEachInJob(job, 'Planning', skills, async (skill) => {
    const placed = await place(skill);
    if (placed.ok) return;
    refusals.push(placed);
    chosen.skipped.push({ id: skill.name, path: skill.key, reason: placed.reason, message: placed.message });
  });
  const isFailure = areNamed || (chosen.arrivals.length === 0 && refusals.every(({ reason }) => reason !== 'exists'));
  return (isFailure && refusals[0]) || ok(chosen);
}

/** A sentence for each reason, however many skills it holds for. */
function describeSkipped(skipped: readonly SkippedSkill[]): string[] {
  return Array.from(groupBy(skipped, ({ reason, host }) => `${reason} ${host}`).values(), (group) => {
    const { host, message } = group[0] as SkippedSkill;
    const ids = listed(
      group.map(({ id }) => id),
      8,
    );
    if (host && group.length === 1) return message;
    return `${host ? 'Not every agent gets' : 'Skipped'} ${ids}. ${group.length > 1 ? 'For example: ' : ''}${message}`;
  });
}

/** The installer looks a skill up in its source by the name in its file. */
const lockKeyOf = ({ name, declaredName }: Arrival) =>
  declaredName !== undefined && folderNameOf(declaredName) === name ? declaredName : name;

/** It reads the lock afresh. */
export function planInstall(
  { env, offer, receivers, placement }: Installing,
  { arrivals, skipped }: Chosen,
): Result<Plan> {
  const records = new Map<string, LockRecord>();
  for (const arrival of arrivals) if (arrival.record) records.set(lockKeyOf(arrival), arrival.record);
  const lockFile = lockFileFor(env, placement.places[0].root);
  const edits = planLockEdit(env, lockFile, records);
  if (!edits.ok) return edits;
  const isOnlyHere = [...records.values()].some((record) => isUnshared(lockFile, record));
  return ok({
    action: 'install',
    subject: arrivals.length === 1 ? (arrivals[0] as Arrival).name : counted(arrivals.length, 'skill'),
    refs: arrivals.map(refOf),
    notes: [
      ...(offer.commit && arrivals.length > 0 ? [`From ${offer.label} at ${offer.commit.slice(0, 7)}.`] : []),
      ...(isOnlyHere
        ? [
            `The lock names ${offer.label}, which others who get this project may lack. For them, commit the copy, or install from a URL.`,
          ]
        : []),
      ...placement.notes,
      ...describeNamesakes(receivers, arrivals),
      ...describeSkipped(skipped),
      ...describeLeftOut(arrivals),
      ...offer.notes,
    ],
    edits: edits.value,
    moves: arrivals.flatMap(movesFor),
  });
}
