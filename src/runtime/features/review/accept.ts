// Accepts changes, but only in the version that the user was shown.
import path from 'node:path';
import {
  type Accepted,
  cachedPluginAt,
  digestOfVersion,
  type Entry,
  planEntries,
  readAccepted,
} from '../../changes/accepted.ts';
import { replaceFile } from '../../changes/atomic.ts';
import { acceptedFolder, digestOfSnapshot, snapshotKeeper } from '../../changes/snapshots.ts';
import { readIfPresent, tryStat } from '../../disk/files.ts';
import { groupBy, isRecord } from '../../model/collections.ts';
import type { Environment } from '../../model/environment.ts';
import type { Host } from '../../model/host.ts';
import { forEachInJob, type JobOptions } from '../../model/job.ts';
import { jsonOrNothing } from '../../model/json.ts';
import type { Plan } from '../../model/plan.ts';
import { errorMessage, ok, type Result, refuse } from '../../model/result.ts';
import { counted, listed } from '../../model/wording.ts';
import type { Change } from './difference.ts';
import { underLock } from './look.ts';
import { snapshotOf } from './tracked.ts';

export const refuseAsUnseen = (changes: readonly Change[]) =>
  refuse(
    'changed_again',
    `Nothing was accepted: ${listed(changes.map(({ id }) => id))} changed after the review was shown. Review it again.`,
  );

/** Reads the files once more, and unless it is a dry run keeps their snapshots. */
export async function confirmChanges(env: Environment, changes: readonly Change[], dryRun: boolean, job: JobOptions) {
  const keep = dryRun ? digestOfSnapshot : snapshotKeeper(env);
  const stale: Change[] = [];
  try {
    await forEachInJob(job, 'Reading skills', changes, (change) => {
      const { tracked, after, path, plugin } = change;
      const isSame = tracked ? keep(snapshotOf(tracked, !dryRun)) === after : plugin || !tryStat(path);
      if (!isSame) stale.push(change);
    });
  } catch (error) {
    return refuse('write_failed', `Nothing was changed: ${errorMessage(error)}.`);
  }
  return stale.length > 0 ? refuseAsUnseen(stale) : ok(true);
}

function nameChanges(changes: readonly Change[]): string {
  const [first] = changes;
  if (first && changes.length === 1) return first.id;
  const { plugin } = first ?? {};
  const all = counted(changes.length, 'change');
  return plugin && changes.every((change) => change.plugin?.key === plugin.key) ? `${all} of ${plugin.name}` : all;
}

/** Accepting a plugin skill by skill passes through a version for each. */
const MOST_OTHER_VERSIONS = 200;

/**
 * All versions of a plugin share their entries. So while another project has another version, the one that `wanted`
 * replaces stays accepted as a whole. With a single version it does not, and a downgrade comes up for review.
 */
function keepOtherVersions(
  host: Host,
  env: Environment,
  { entries }: Accepted,
  wanted: Map<string, Entry | undefined>,
) {
  for (const [place = '', replaced] of groupBy([...wanted.keys()], cachedPluginAt)) {
    const former = entries.get(place);
    const next = wanted.has(place) ? wanted.get(place) : former;
    if (!former?.plugin || !next) continue;
    const versions = new Set(former.otherVersions);
    const hasSeveral = new Set(host.plugins?.installedFolders?.(env, former.plugin.key)).size > 1;
    if (hasSeveral && !replaced.some((each) => entries.get(each)?.unvetted))
      versions.add(
        digestOfVersion(
          place,
          Array.from(entries, ([each, { snapshot }]) => [each, snapshot]),
        ),
      );
    const otherVersions = hasSeveral ? [...versions].slice(-MOST_OTHER_VERSIONS) : undefined;
    wanted.set(place, { ...next, otherVersions });
  }
}

export function planAccept(host: Host, env: Environment, changes: readonly Change[]): Result<Plan> {
  const record = readAccepted(env);
  if (!record.ok) return record;
  const entries = new Map(changes.flatMap((change) => change.entries));
  keepOtherVersions(host, env, record.value, entries);
  const edit = planEntries(env, record.value, entries);
  const refs = changes.map(({ ref }) => ref);
  return ok({
    action: 'accept',
    subject: nameChanges(changes),
    refs,
    notes: [],
    edits: edit.keys.length > 0 ? [edit] : [],
  });
}

// A command that accepts runs apart from the one that showed the changes, so that one leaves a note of their stamps.

const shownFile = (env: Environment) => path.join(acceptedFolder(env), 'shown.json');
const MOST_SHOWN = 20_000;

function readShown(env: Environment) {
  const bytes = readIfPresent(shownFile(env));
  const json = jsonOrNothing(bytes?.toString() ?? '');
  return { bytes, stamps: new Map(Object.entries(isRecord(json) && isRecord(json.stamps) ? json.stamps : {})) };
}

const recordKeyOf = ({ entries }: Change) => entries[0]?.[0] ?? '';

/** Forgets the stamps of changes that are `settled`. Without write access it does nothing. */
export async function noteShown(env: Environment, changes: readonly Change[], settled = false): Promise<void> {
  const isNoted = (stamps: Map<string, unknown>) =>
    changes.every((change) => stamps.get(recordKeyOf(change)) === (settled ? undefined : change.stamp));
  function write(): void {
    const { bytes: before, stamps } = readShown(env);
    for (const change of changes) stamps.delete(recordKeyOf(change));
    for (const change of settled ? [] : changes) stamps.set(recordKeyOf(change), change.stamp);
    const after = Buffer.from(
      JSON.stringify({ version: 1, stamps: Object.fromEntries([...stamps].slice(-MOST_SHOWN)) }),
    );
    replaceFile({ path: shownFile(env), before, after, mode: 0o600, folderMode: 0o700 });
  }
  try {
    if (!isNoted(readShown(env).stamps)) await underLock(env, write);
  } catch {
    // Accepting would fail for the same cause, and say so.
  }
}

/** The changes that differ from what a command last showed. Where it showed none of them, the user accepts unseen. */
export function findUnshown(env: Environment, changes: readonly Change[], areAll: boolean): Change[] {
  const { stamps } = readShown(env);
  const wasShown = (change: Change) => String(stamps.get(recordKeyOf(change))).startsWith(`${change.before ?? ''}>`);
  const mustMatch = areAll && changes.some(wasShown) ? changes : changes.filter(wasShown);
  return mustMatch.filter((change) => stamps.get(recordKeyOf(change)) !== change.stamp);
}
