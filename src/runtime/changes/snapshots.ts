// A snapshot: the files of one skill at one moment, with the text that a later diff needs. Each is stored under its digest.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { childPath, readStart, readWhole, resolveLinks, tryLstat, tryStat } from '../disk/files.ts';
import { type Environment, stateFolder } from '../model/environment.ts';
import { describeBytes, LIMITS } from '../model/limits.ts';
import { errorCode } from '../model/result.ts';
import { hideSecrets } from '../model/secrets.ts';
import { decodeText } from '../scan/content.ts';
import { listSkillFiles, type SkillFolder, TOOL_FOLDER } from '../scan/skill-files.ts';
import { looksPrivate } from './reach.ts';

export interface FileState {
  /** Of its content. For what is not read, its size and time stand in. */
  digest: string;
  isExecutable?: true;
  linkTo?: string;
  /** Without its secrets. */
  text?: string;
  /** The digest of the secrets that the text lacks. */
  secrets?: string;
  /** Why there is no text, in words that follow "it". */
  whyNoText?: string;
}

/** By each file's path from the skill's folder. */
export type Snapshot = ReadonlyMap<string, FileState>;

export interface Subject extends SkillFolder {
  isLeftOut?(name: string): boolean;
}

export const acceptedFolder = (env: Environment) => path.join(stateFolder(env), 'accepted');
const snapshotsFolder = (env: Environment) => path.join(acceptedFolder(env), 'snapshots');

export const shortDigest = (data: string | Buffer) => createHash('sha256').update(data).digest('hex').slice(0, 32);

export const identityOf = (file: FileState | undefined) =>
  file && JSON.stringify([file.digest, file.isExecutable, file.linkTo]);

export const digestOfSnapshot = (snapshot: Snapshot) =>
  shortDigest(JSON.stringify([...snapshot.keys()].sort().map((name) => [name, identityOf(snapshot.get(name))])));

export const differingNames = (one: Snapshot, other: Snapshot) =>
  [...new Set([...one.keys(), ...other.keys()])].filter(
    (name) => identityOf(one.get(name)) !== identityOf(other.get(name)),
  );

/** What a file manager, or an agent that tends its cache of plugins, leaves in a folder. */
const LITTER = /(^|\/)\.DS_Store$|^\.(in_use\/?|orphaned_at)$/;

/** The names of all that a snapshot covers, and of the folders that were listed. It opens no file. */
export function listSubject(subject: Subject): { names: string[]; folders: string[]; isPartial?: boolean } {
  const { files, folders, unread, isPartial } = listSkillFiles(
    subject,
    (name) => LITTER.test(name) || subject.isLeftOut?.(name) === true,
  );
  const others = unread.flatMap(({ file }) => (TOOL_FOLDER.test(file) ? [] : file));
  return { names: files.map(({ name }) => name).concat(others), folders, isPartial };
}

const hasPrivateName = (name: string) =>
  name.split('/').some((part, at, parts) => looksPrivate(part, at < parts.length - 1));

export const stateOfText = (text: string): FileState => ({ digest: shortDigest(text), text: hideSecrets(text).text });

/** With its text, unless that may not be kept or shown. */
export function stateOfBytes(name: string, bytes: Buffer, isMain: boolean): FileState {
  const digest = shortDigest(bytes);
  if (hasPrivateName(name)) return { digest, whyNoText: 'looks private' };
  if (bytes.length > LIMITS.displayBytes)
    return { digest, whyNoText: `is larger than ${describeBytes(LIMITS.displayBytes)}` };
  const whole = decodeText(bytes);
  // A stray zero byte must not hide the instructions.
  if (!isMain && whole.includes('\0')) return { digest, whyNoText: 'is binary' };
  const { text, hidden } = hideSecrets(whole, name);
  return { digest, text, secrets: hidden.length > 0 ? shortDigest(hidden.join('\n')) : undefined };
}

/** Reads the files. Without `withText` it is quicker, and has the same digest. */
export function takeSnapshot(subject: Subject, withText = true): Map<string, FileState> {
  let [roomToRead, roomForText] = [LIMITS.comparedBytes, LIMITS.keptTextBytes];

  function readContent(name: string, file: string, isLink: boolean): FileState {
    const stats = tryStat(file);
    if (!stats || (isLink && !stats.isFile())) return { digest: '', whyNoText: 'is a link that is not followed' };
    const unread = (whyNoText: string) => ({ digest: `${stats.size} ${stats.mtimeMs}`, whyNoText });
    if (stats.isDirectory()) return unread('is a folder whose files are not all compared');
    if (stats.size > Math.min(LIMITS.fileBytes, roomToRead)) return unread('is too large to read');
    let bytes: Buffer;
    try {
      bytes = readStart(file, LIMITS.fileBytes).bytes;
    } catch (error) {
      return unread(`cannot be read (${errorCode(error) ?? 'it is no regular file'})`);
    }
    roomToRead -= bytes.length;
    if (!withText) return { digest: shortDigest(bytes) };
    const without = (whyNoText: string) => ({ digest: shortDigest(bytes), whyNoText });
    if (isLink && (hasPrivateName(name) || looksPrivate(path.basename(resolveLinks(file)))))
      return without('looks private');
    // A link can lead to any file of the user's.
    if (isLink && name !== subject.main) return without('is a link');
    const state = stateOfBytes(name, bytes, name === subject.main);
    if (state.text === undefined) return state;
    if (bytes.length > roomForText) return without(`comes after ${describeBytes(LIMITS.keptTextBytes)} of other text`);
    roomForText -= bytes.length;
    return state;
  }

  return new Map(
    listSubject(subject).names.map((name) => {
      const file = childPath(subject.folder, name);
      const entry = tryLstat(file);
      const linkTo = entry?.isSymbolicLink() ? fs.readlinkSync(file) : undefined;
      const stats = linkTo === undefined ? entry : tryStat(file);
      const isExecutable = stats?.isFile() && stats.mode & 0o111 ? (true as const) : undefined;
      return [name, { ...readContent(name, file, linkTo !== undefined), isExecutable, linkTo }];
    }),
  );
}

/** Nothing for one that is missing or damaged. */
export function readSnapshot(env: Environment, digest: string): Snapshot | undefined {
  try {
    const json = gunzipSync(readWhole(childPath(snapshotsFolder(env), digest)));
    const snapshot: Snapshot = new Map(JSON.parse(json.toString()));
    return digestOfSnapshot(snapshot) === digest ? snapshot : undefined;
  } catch {
    return undefined;
  }
}

function listStored(env: Environment) {
  const folder = snapshotsFolder(env);
  return (fs.existsSync(folder) ? fs.readdirSync(folder) : []).flatMap((name) => {
    const stats = tryLstat(childPath(folder, name));
    return stats?.isFile() ? { name, file: childPath(folder, name), size: stats.size, used: stats.mtimeMs } : [];
  });
}

/**
 * Gives a function that stores a snapshot and returns its digest. Once the store is full, it leaves the texts out.
 * Equal names mean equal content, and a torn file fails its checksum, so writers need no lock. Thousands at once
 * are not flushed, since to lose one costs only its diff.
 */
export function snapshotKeeper(env: Environment, flush = false): (snapshot: Snapshot) => string {
  let room: number | undefined;
  const pack = (files: [string, FileState][]) => gzipSync(JSON.stringify(files), { level: 1 });
  const withoutText = ([name, state]: [string, FileState]): [string, FileState] => [
    name,
    { ...state, text: undefined, whyNoText: state.whyNoText ?? 'was not kept, for lack of room' },
  ];
  return (snapshot) => {
    if (room === undefined) {
      fs.mkdirSync(snapshotsFolder(env), { recursive: true, mode: 0o700 });
      room = listStored(env).reduce((left, { size }) => left - size, LIMITS.snapshotBytes as number);
    }
    const digest = digestOfSnapshot(snapshot);
    const file = childPath(snapshotsFolder(env), digest);
    if (fs.existsSync(file) && readSnapshot(env, digest)) {
      fs.utimesSync(file, new Date(), new Date());
      return digest;
    }
    const whole = pack([...snapshot]);
    const bytes = whole.length <= room ? whole : pack([...snapshot].map(withoutText));
    room -= bytes.length;
    fs.writeFileSync(file, bytes, { mode: 0o600, flush });
    return digest;
  };
}

const DAY_MS = 24 * 60 * 60 * 1000;
/** So long, an undo still finds the text of the version that it goes back to. */
const KEEP_UNUSED_MS = 30 * DAY_MS;

/** At most once a day, notes which snapshots are in use and removes those that have long not been. Only under the lock. */
export function collectSnapshots(env: Environment, findInUse: () => ReadonlySet<string | undefined>): void {
  const [marker, now] = [path.join(acceptedFolder(env), 'last-collected'), new Date()];
  const last = tryLstat(marker)?.mtimeMs;
  if (last !== undefined && Math.abs(+now - last) < DAY_MS) return;
  fs.writeFileSync(marker, '\n', { mode: 0o600, flush: true });
  // A new store has nothing old, and may have thousands of files.
  if (last === undefined) return;
  const inUse = findInUse();
  for (const { name, file, used } of listStored(env)) {
    if (!inUse.has(name) && +now - used > KEEP_UNUSED_MS) fs.rmSync(file, { force: true });
    else if (inUse.has(name) && +now - used > DAY_MS) fs.utimesSync(file, now, now);
  }
}
