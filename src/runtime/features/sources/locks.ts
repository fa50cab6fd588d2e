// Records origins in the lock files of the `skills` installer, and hashes a skill's folder as that tool does.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { ancestorsOf, tryLstat } from '../../disk/files.ts';
import { findOwningProject } from '../../disk/write-target.ts';
import { loadAllHosts } from '../../hosts/index.ts';
import { type Environment, isInside } from '../../model/environment.ts';
import { valueAt } from '../../model/json.ts';
import { type Origin, withoutCredentials } from '../../model/origin.ts';
import type { PlannedEdit } from '../../model/plan.ts';
import { ok, type Result } from '../../model/result.ts';
import { SKILL_FILE } from '../../model/skill.ts';
import { asRecord } from '../../settings/json.ts';
import {
  entryFinder,
  isProjectLock,
  lockFileOf,
  originOfEntry,
  planEntries,
  readLock,
} from '../../settings/skill-lock.ts';

const UNHASHED_FOLDER = /(^|\/)(\.git|node_modules)\//;

/** The installer's hash of a folder's regular files, each by its path from there with forward slashes. */
export function hashFiles(files: Iterable<readonly [name: string, bytes: Uint8Array]>): string {
  const hashed = [...files].filter(([name]) => !UNHASHED_FOLDER.test(name));
  const hash = createHash('sha256');
  for (const [name, bytes] of hashed.sort(([a], [b]) => a.localeCompare(b))) hash.update(name).update(bytes);
  return hash.digest('hex');
}

function* readFiles(folder: string, below = ''): Generator<[string, Buffer]> {
  for (const entry of fs.readdirSync(path.join(folder, below), { withFileTypes: true })) {
    const name = below + entry.name;
    if (entry.isFile()) yield [name, fs.readFileSync(path.join(folder, name))];
    else if (entry.isDirectory() && !UNHASHED_FOLDER.test(`${name}/`)) yield* readFiles(folder, `${name}/`);
  }
}

export const hashFolder = (folder: string) => hashFiles(readFiles(folder));

/** The lock for a skill that lies in this folder or root: that of the project which owns it, or else the user's. */
export const lockFileFor = (env: Environment, folder: string) => lockFileOf(env, findOwningProject(env, folder));

/** The top of the repository that holds a folder, or else the folder. */
export const checkoutOf = (folder: string) =>
  ancestorsOf(folder).find((each) => tryLstat(path.join(each, '.git'))) ?? folder;

type Place = Pick<Origin, 'url' | 'localPath'>;

/** The folder of a source that lies on this machine, whether it is copied as it is or fetched with git. */
function localFolderOf({ url = '', localPath }: Place): string | undefined {
  try {
    return localPath ?? (path.isAbsolute(url) ? url : fileURLToPath(url));
  } catch {
    return undefined;
  }
}

/** A project's lock is shared, and a folder beyond its checkout is not. On another machine, that path means nothing or something else. */
export function isUnshared(lockFile: string, source: Place): boolean {
  const folder = localFolderOf(source);
  return folder !== undefined && isProjectLock(lockFile) && !isInside(checkoutOf(path.dirname(lockFile)), folder);
}

/** Every folder in which some agent looks for skills. */
export const rootsOfAllHosts = (env: Environment) => [
  ...new Set(loadAllHosts().flatMap((host) => host.roots(env).map((root) => root.path))),
];

/** What a lock records. `hash` is that of the folder in the source, not of the installed copy. */
export interface LockRecord extends Pick<Origin, 'url' | 'localPath' | 'folder' | 'ref' | 'commit'> {
  hash: string;
  /** The folder's git tree id, which the installer expects in the user's lock for a source on GitHub. */
  tree?: string;
}

export const hasHash = (record: LockRecord | undefined, { hash }: Origin) =>
  hash !== undefined && (hash === record?.hash || hash === record?.tree);

const ON_GITHUB = /^https:\/\/github\.com\/([\w.-]+\/[\w.-]+?)(?:\.git)?\/?$/i;

function sourceKeys(file: string, record: LockRecord) {
  const { url = '', localPath } = record;
  const [isProject, folder] = [isProjectLock(file), localFolderOf(record)];
  // A teammate has the project somewhere else, so its lock holds no absolute path.
  if (isProject && folder !== undefined) {
    const relative = path.relative(path.dirname(file), folder).split(path.sep).join('/') || '.';
    const source = /^\.\.?(\/|$)/.test(relative) ? relative : `./${relative}`;
    return { source, sourceType: localPath === undefined ? 'git' : 'local' };
  }
  if (localPath !== undefined) return { source: localPath, sourceType: 'local', sourceUrl: localPath };
  // The installer takes a bare path for a folder, whatever the entry's type.
  const sourceUrl = path.isAbsolute(url)
    ? `file:///${url.replaceAll(path.sep, '/').replace(/^\//, '')}`
    : withoutCredentials(url);
  const shorthand = ON_GITHUB.exec(sourceUrl)?.[1];
  if (!shorthand) return { source: sourceUrl, sourceType: 'git', sourceUrl };
  return { source: shorthand, sourceType: 'github', sourceUrl: isProject ? undefined : sourceUrl };
}

/** With its keys in the installer's order. Those of the `old` entry that are not known here stay. */
function entryOf(file: string, record: LockRecord, old: Record<string, unknown>, keepsSource: boolean) {
  const { source, sourceType, sourceUrl } = keepsSource ? old : sourceKeys(file, record);
  const { ref, commit, folder, hash, tree } = record;
  const skillPath = folder === undefined ? undefined : path.posix.join(folder, SKILL_FILE);
  if (isProjectLock(file)) return { ...old, source, sourceUrl, ref, sourceType, skillPath, computedHash: hash, commit };
  const skillFolderHash = (sourceType === 'github' && tree) || hash;
  const entry = { ...old, source, sourceType, sourceUrl, ref, skillPath, skillFolderHash };
  const now = new Date().toISOString();
  const isSame = keepsSource && JSON.stringify({ ...entry, commit }) === JSON.stringify(old);
  return { ...entry, installedAt: old.installedAt ?? now, updatedAt: isSame ? old.updatedAt : now, commit };
}

/**
 * The edit, if any is needed, that records each skill by its name, or drops the entry of one that has no record. It reads
 * the lock afresh, and refuses one that cannot be parsed.
 */
export function planLockEdit(
  env: Environment,
  file: string,
  records: ReadonlyMap<string, LockRecord | undefined>,
): Result<PlannedEdit[]> {
  const lock = readLock(env, file);
  if (!lock.ok) return lock;
  const { entries } = lock.value;
  const findEntry = entryFinder(lock.value);
  const wanted = new Map<string, unknown>();
  for (const [given, record] of records) {
    const name = findEntry(given) ?? given;
    const was = originOfEntry(lock.value, name);
    const keepsSource = !was.fault && was.url === record?.url && was.localPath === record?.localPath;
    const entry = record && entryOf(file, record, asRecord(valueAt(entries, [name])), keepsSource);
    // Through JSON, which drops the keys that have no value.
    wanted.set(name, entry && JSON.parse(JSON.stringify(entry)));
  }
  const edit = planEntries(lock.value, wanted);
  return edit.ok ? ok(edit.value ? [edit.value] : []) : edit;
}
