// The record of what the user has accepted of each skill. docs/files.md describes the format.
import fs from 'node:fs';
import path from 'node:path';
import { readIfPresent, resolveLinks } from '../disk/files.ts';
import { isRecord } from '../model/collections.ts';
import { type Environment, isInside, shortPath } from '../model/environment.ts';
import { isOptionalText, jsonOrNothing } from '../model/json.ts';
import { describeBytes, LIMITS } from '../model/limits.ts';
import { ACCEPTED_OWNER, type KeyChange, type PlannedEdit } from '../model/plan.ts';
import { errorCode, errorMessage, ok, type Result, refuse } from '../model/result.ts';
import { changesValue, invertKeys, pendingKeys } from '../settings/keys.ts';
import { removeTemporaries, replaceFile } from './atomic.ts';
import { acceptedFolder, collectSnapshots, shortDigest } from './snapshots.ts';

/** Every later version of skilltop must read what an earlier one wrote. */
const VERSION = 1;

/** Its key is a place: the real path of a skill's folder, of a lone file, or of a link to one. */
export interface Entry {
  id?: string;
  /** The digest of the accepted snapshot. */
  snapshot?: string;
  /** The name of the skill's own file in its folder. A lone file has none, nor has a plugin that is no skill. */
  main?: string;
  /** For a link, the place that it leads to. */
  to?: string;
  /** For a plugin's folder. */
  plugin?: { host: string; key: string };
  /** For a plugin that projects have in several versions, the digests of the others that were accepted. */
  otherVersions?: string[];
  /** It was recorded unseen, so it is still queued once a power of it acts by itself. */
  unvetted?: true;
  /** skilltop removed it. The rest is kept for an undo. */
  removed?: true;
}

export interface Accepted {
  /** The folders that have been looked at, whether they existed or not, and the agents and projects likewise. */
  looked: Set<string>;
  entries: Map<string, Entry>;
  /** As it was read. */
  bytes: Buffer | undefined;
}

const recordFile = (env: Environment) => path.join(acceptedFolder(env), 'record.json');

/** A link keeps its own name, but the folders above it are resolved. */
export const placeOf = (entry: string, resolve = resolveLinks) =>
  path.join(resolve(path.dirname(entry)), path.basename(entry));

const isEntry = (entry: unknown) =>
  isRecord(entry) &&
  isOptionalText(entry.id) &&
  isOptionalText(entry.main) &&
  isOptionalText(entry.to) &&
  (entry.snapshot === undefined || (typeof entry.snapshot === 'string' && /^\w+$/.test(entry.snapshot))) &&
  (entry.otherVersions === undefined || Array.isArray(entry.otherVersions)) &&
  (entry.plugin === undefined || (isRecord(entry.plugin) && typeof entry.plugin.key === 'string'));

/** Gives `known` itself while the file still has its bytes. */
export function readAccepted(env: Environment, known?: Accepted): Result<Accepted> {
  const fault = (reason: string, cause: string, remedy = 'Restore it, or move it away to start afresh.') =>
    refuse(reason, `Changed skills cannot be told: ${shortPath(env, recordFile(env))} ${cause}. ${remedy}`);
  let bytes: Buffer | undefined;
  try {
    bytes = readIfPresent(recordFile(env));
  } catch (error) {
    if (errorCode(error) !== 'ENOTDIR') return fault('read_failed', `cannot be read (${errorMessage(error)})`);
  }
  if (!bytes) return ok({ looked: new Set(), entries: new Map(), bytes });
  if (known?.bytes?.equals(bytes)) return ok(known);
  const json = jsonOrNothing(bytes.toString());
  const { version, looked, entries } = isRecord(json) ? json : ({} as Record<string, unknown>);
  if (typeof version === 'number' && version > VERSION)
    return fault('newer_version', 'was written by a newer skilltop', 'Upgrade this one.');
  const pairs = isRecord(entries) ? Object.entries(entries) : undefined;
  const isSound = version === VERSION && Array.isArray(looked) && looked.every((each) => typeof each === 'string');
  if (!isSound || !pairs?.every(([, entry]) => isEntry(entry))) return fault('damaged', 'is damaged');
  return ok({ looked: new Set(looked), entries: new Map(pairs as [string, Entry][]), bytes });
}

/** One line for each entry, so that the journal needs only the lines that a change replaced. */
function editFor(env: Environment, { looked, entries, bytes }: Accepted, keys: readonly KeyChange[]): PlannedEdit {
  const lines = Array.from(entries, ([place, entry]) => `${JSON.stringify(place)}:${JSON.stringify(entry)}`);
  const after = Buffer.from(
    `{"version":${VERSION},\n"looked":${JSON.stringify([...looked])},\n"entries":{\n${lines.join(',\n')}\n}}\n`,
  );
  if (after.length > LIMITS.fileBytes)
    throw new Error(`the record of accepted skills would be larger than ${describeBytes(LIMITS.fileBytes)}`);
  return { path: recordFile(env), before: bytes, after, keys, host: ACCEPTED_OWNER, mode: 0o600, folderMode: 0o700 };
}

/** The journalled edit that gives these places these entries, or none. Its keys are the entries that change. */
export function planEntries(env: Environment, record: Accepted, wanted: Iterable<[string, unknown]>): PlannedEdit {
  const keys = Array.from(new Map(wanted), ([place, entry]) => ({
    path: ['entries', place],
    before: record.entries.get(place),
    // As it will be read back, without undefined fields.
    after: entry && JSON.parse(JSON.stringify(entry)),
  })).filter(changesValue);
  const entries = new Map(record.entries);
  for (const { path, after } of keys) after ? entries.set(path[1] as string, after) : entries.delete(path[1] as string);
  return editFor(env, { ...record, entries }, keys);
}

/** What an undo needs, once the record has been written again since the change. */
export const acceptedOwner = {
  checkWritable: (env: Environment) => readAccepted(env),
  async planRestore(env: Environment, _: string, keys: readonly KeyChange[]): Promise<Result<PlannedEdit>> {
    const record = readAccepted(env);
    if (!record.ok) return record;
    const pending = pendingKeys(invertKeys(keys), ([, place = '']) => record.value.entries.get(place));
    if (!pending.ok) return refuse('conflict', 'a later version of that skill has been accepted');
    const wanted = pending.value.map(({ path: [, place = ''], after }): [string, unknown] => [place, after]);
    return ok(planEntries(env, record.value, wanted));
  },
};

/** Past this many entries, those of folders that are gone are dropped. Before that, a disk may just be unplugged. */
const MOST_ENTRIES = 50_000;

/** Writes the record without a journal entry, unless it cannot be read. Only under the lock. */
export function amendAccepted(env: Environment, amend: (record: Accepted) => void, read = readAccepted(env)): void {
  if (!read.ok) return;
  const { entries, bytes } = read.value;
  amend(read.value);
  if (entries.size > MOST_ENTRIES)
    for (const [place, { removed }] of entries)
      if (removed || !fs.existsSync(path.dirname(place.split('*')[0] as string))) entries.delete(place);
  const edit = editFor(env, read.value, []);
  if (edit.after && bytes?.equals(edit.after)) return;
  replaceFile(edit);
  removeTemporaries(edit.path);
  collectSnapshots(env, () => new Set(Array.from(entries.values(), ({ snapshot }) => snapshot)));
}

const CACHED_VERSION = /([\\/]plugins[\\/]cache(?:[\\/][^\\/]+){2}[\\/])[^\\/]+/;

/** An agent keeps each version of a plugin in a folder of its own. They all share the entries of `NAME/*`. */
export const withoutVersion = (place: string) => place.replace(CACHED_VERSION, '$1*');

/** The `NAME/*` that a place lies in, if it belongs to a cached plugin. */
export const cachedPluginAt = (place: string) => /^.*?[\\/]\*(?=[\\/]|$)/.exec(place)?.[0];

/** One digest for a whole version of a plugin, from the snapshot of each place. Places outside it do not count. */
export const digestOfVersion = (plugin: string, snapshots: readonly (readonly [string, string | undefined])[]) =>
  shortDigest(
    [...new Set(snapshots.flatMap(([place, digest]) => (digest && isInside(plugin, place) ? place + digest : [])))]
      .sort()
      .join('\n'),
  );
