// Reads and edits the two lock files of the `skills` installer, in its format, so that both tools can work on one machine.
import path from 'node:path';
import { readIfPresent } from '../disk/files.ts';
import { checkSettingsFile } from '../disk/write-target.ts';
import { isRecord } from '../model/collections.ts';
import { type Environment, shortPath } from '../model/environment.ts';
import { valueAt } from '../model/json.ts';
import { gitOrigin, type Origin, withoutCredentials } from '../model/origin.ts';
import type { KeyChange, PlannedEdit } from '../model/plan.ts';
import { errorMessage, ok, type Result, refuse } from '../model/result.ts';
import { asRecord, asText, decodeWithoutBom, parseStrictJson } from './json.ts';
import { applyKeys, changesValue, pendingKeys } from './keys.ts';

const PROJECT_LOCK = 'skills-lock.json';
const USER_LOCK = '.skill-lock.json';

export const isLockFile = (file: string) => [PROJECT_LOCK, USER_LOCK].includes(path.basename(file));
export const isProjectLock = (file: string) => path.basename(file) === PROJECT_LOCK;

/** The lock of a project's skills, or without a project, of the user's. */
export function lockFileOf({ home, variables }: Environment, project: string | undefined): string {
  if (project !== undefined) return path.join(project, PROJECT_LOCK);
  const state = variables.XDG_STATE_HOME;
  return path.join(
    state && path.isAbsolute(state) ? path.join(state, 'skills') : path.join(home, '.agents'),
    USER_LOCK,
  );
}

/** The folder in which the installer puts a skill of this name. It is one plain step of a path, whatever the name holds. */
export const folderNameOf = (name: string) =>
  name
    .toLowerCase()
    .replace(/[^a-z0-9._]+/g, '-')
    .replace(/^[.-]+|[.-]+$/g, '')
    .slice(0, 255) || 'unnamed-skill';

const isAscii = (name: string) => /^[ -~]*$/.test(name);

/**
 * The folders in which an entry's skill may lie, the likeliest first. skilltop keeps a name with letters beyond ASCII, of
 * which the installer would leave little or nothing.
 */
export function folderNamesOf(name: string): [string, ...string[]] {
  const plain = folderNameOf(name);
  if (name === plain || !/^[\p{L}\p{N}][\p{L}\p{M}\p{N} ._-]{0,80}$/u.test(name)) return [plain];
  return isAscii(name) ? [plain, name] : [name, plain];
}

/** Gives the name of the entry, if there is one, for a skill's name or that of its folder. */
export function entryFinder({ entries }: SkillLock): (name: string) => string | undefined {
  const byFolder = new Map(Object.keys(entries).map((name) => [folderNameOf(name), name]));
  return (name) => {
    if (Object.hasOwn(entries, name)) return name;
    return (
      byFolder.get(name) ?? (/[^a-z\d-]/.test(name) && isAscii(name) ? byFolder.get(folderNameOf(name)) : undefined)
    );
  };
}

export interface SkillLock {
  file: string;
  bytes: Buffer | undefined;
  document: Record<string, unknown>;
  /** By the skill's name. */
  entries: Record<string, unknown>;
}

/** An absent file is an empty lock. */
export function readLock(env: Environment, file: string): Result<SkillLock, 'invalid_lock'> {
  const unusable = (cause: string) =>
    refuse('invalid_lock', `${shortPath(env, file)} cannot be used: ${cause}.`, 'Mend it, or move it away.');
  let bytes: Buffer | undefined;
  try {
    bytes = readIfPresent(file);
  } catch (error) {
    return unusable(errorMessage(error));
  }
  if (!bytes) return ok({ file, bytes, document: {}, entries: {} });
  const text = decodeWithoutBom(bytes);
  const parsed = parseStrictJson(text.startsWith('{') ? Buffer.from(text) : bytes);
  if (!parsed.ok) return unusable(parsed.message);
  const document = parsed.value;
  if (!isRecord(document) || !isRecord(document.skills)) return unusable('it has no "skills" object');
  return ok({ file, bytes, document, entries: document.skills });
}

const GIT_TYPES = ['git', 'github', 'gitlab'];

export function originOfEntry({ file, entries }: SkillLock, name: string): Origin {
  const entry = asRecord(valueAt(entries, [name]));
  const [type, source = ''] = [asText(entry.sourceType), asText(entry.source)];
  const [lock, hash] = [{ file, name }, entry.computedHash ?? entry.skillFolderHash];
  const folder = asText(entry.skillPath)?.replace(/(^|[/\\])skill\.md$/i, '');
  if (type === 'local' && source) {
    const localPath = path.resolve(path.dirname(file), source);
    const checked = gitOrigin('lock', { url: localPath, folder, hash });
    return { ...checked, url: undefined, localPath: checked.url && localPath, lock };
  }
  if (!source || (type && !GIT_TYPES.includes(type))) {
    const fault = source ? 'it comes from neither git nor a folder' : 'its entry names no source';
    return { via: 'lock', source: withoutCredentials(source) || 'an unknown source', fault, lock };
  }
  const isShorthand = type === 'github' && /^[\w.-]+\/[\w.-]+$/.test(source);
  // A stranger's lock can guess a relative path, so one counts only where the entry also says which files it means.
  const isRelative = /^\.\.?(\/|$)/.test(source) && Boolean(entry.commit ?? hash);
  const named = isRelative ? path.resolve(path.dirname(file), source) : source;
  const url =
    asText(entry.sourceUrl) ?? (isShorthand ? `https://github.com/${source.replace(/\.git$/, '')}.git` : named);
  return { ...gitOrigin('lock', { url, folder, ref: entry.ref, commit: entry.commit, hash }), lock };
}

/** A change's keys are journalled and printed, so they hold no credential that another tool left in an entry. */
const redacted = (entry: unknown): unknown =>
  entry === undefined
    ? entry
    : JSON.parse(JSON.stringify(entry), (_, value) => (typeof value === 'string' ? withoutCredentials(value) : value));

/** As the installer prints it, but with the file's own indent and line ends. A byte order mark goes, as it cannot read one. */
function printLock({ file, bytes, document }: SkillLock, entries: Record<string, unknown>): Buffer {
  const isProject = isProjectLock(file);
  // It takes a lock of an earlier version for an empty one.
  const version = Math.max(Number(document.version) || 0, isProject ? 1 : 3);
  const skills = isProject ? Object.fromEntries(Object.entries(entries).sort(([a], [b]) => (a < b ? -1 : 1))) : entries;
  const whole = bytes || isProject ? { ...document, version, skills } : { version, skills, dismissed: {} };
  const old = bytes?.toString() ?? '';
  const end = (bytes ? old.endsWith('\n') : isProject) ? '\n' : '';
  const text = JSON.stringify(whole, null, /^[ \t]+(?=")/m.exec(old)?.[0] ?? 2) + end;
  return Buffer.from(old.includes('\r\n') ? text.replaceAll('\n', '\r\n') : text);
}

/** Sets each named entry, or drops it if it has no value. Nothing if the lock is so already. */
export function planEntries(lock: SkillLock, wanted: ReadonlyMap<string, unknown>): Result<PlannedEdit | undefined> {
  const { file, bytes, entries } = lock;
  const changes = Array.from(wanted, ([name, after]) => ({ path: [name], before: valueAt(entries, [name]), after }));
  const changed = changes.filter(changesValue);
  if (changed.length === 0) return ok(undefined);
  const onlyIn = isProjectLock(file) ? path.dirname(file) : undefined;
  const writable = checkSettingsFile(file, onlyIn);
  if (!writable.ok) return writable;
  const keys = changed.map((key) => ({
    path: ['skills', ...key.path],
    before: redacted(key.before),
    after: redacted(key.after),
  }));
  return ok({ path: file, before: bytes, after: printLock(lock, applyKeys(entries, changed)), keys, onlyIn });
}

/** What an undo needs, to put entries back in a lock that has gained or lost others since. */
export const lockOwner = {
  checkWritable: (_env: Environment, file: string) =>
    checkSettingsFile(file, isProjectLock(file) ? path.dirname(file) : undefined),

  async planRestore(env: Environment, file: string, keys: readonly KeyChange[]): Promise<Result<PlannedEdit>> {
    const lock = readLock(env, file);
    if (!lock.ok) return lock;
    const { document, bytes } = lock.value;
    const back = keys.map(({ path, before, after }) => ({ path, before: after, after: before }));
    const pending = pendingKeys(back, (key) => redacted(valueAt(document, key)));
    if (!pending.ok) return pending;
    const edit = planEntries(lock.value, new Map(pending.value.map(({ path, after }) => [path[1] ?? '', after])));
    return edit.ok ? ok(edit.value ?? { path: file, before: bytes, after: bytes, keys: [] }) : edit;
  },
};
