// Replaces and moves files so that a crash at any moment leaves each one wholly old or wholly new.

import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { childPath, readIfPresent } from '../disk/files.ts';
import { createLink, retryWhileInUse } from '../disk/windows.ts';
import { OWNER_WRITES, resolveWriteTarget } from '../disk/write-target.ts';
import { type PlannedEdit, sameBytes } from '../model/plan.ts';
import { errorCode } from '../model/result.ts';

/** Marks a temporary file as skilltop's, so that recovery never takes a user's backup for one. */
const TEMPORARY = '.skilltop-';

/** Someone who takes no lock, such as the host itself, wrote the file after it was read. */
export class ChangedMeanwhile extends Error {
  constructor(file: string) {
    super(`another program changed ${file}`);
  }
}

/** The folders that writing `file` would create, outermost first. */
export function findMissingFolders(file: string): string[] {
  const folder = path.dirname(file);
  return fs.existsSync(folder) ? [] : [...findMissingFolders(folder), folder];
}

/** Leaves the file wholly old or wholly new, and never replaces bytes other than `before`. */
export function replaceFile({ path: file, before, after, mode, folderMode }: Omit<PlannedEdit, 'keys'>): void {
  const ensureUnchanged = () => {
    if (!sameBytes(readIfPresent(file), before)) throw new ChangedMeanwhile(file);
  };
  if (after) {
    fs.mkdirSync(path.dirname(file), { recursive: true, mode: folderMode });
    const real = resolveWriteTarget(file);
    const temporary = `${real}${TEMPORARY}${randomUUID()}`;
    try {
      writeWithModeOf(real, temporary, after, mode);
      retryWhileInUse(() => {
        ensureUnchanged();
        fs.renameSync(temporary, real);
      });
    } catch (error) {
      fs.rmSync(temporary, { force: true });
      throw error;
    }
    syncFolder(path.dirname(real));
  } else {
    retryWhileInUse(() => {
      ensureUnchanged();
      fs.unlinkSync(file);
    });
    syncFolder(path.dirname(file));
  }
}

/** Writes and flushes a new file, with the mode and owner of `original` if that exists. */
function writeWithModeOf(original: string, file: string, bytes: Buffer, mode: number | undefined): void {
  const stats = fs.statSync(original, { throwIfNoEntry: false });
  fs.writeFileSync(file, bytes, { flag: 'wx', mode: stats?.mode ?? mode, flush: true });
  if (!stats) return;
  ifPermitted(() => fs.chownSync(file, stats.uid, stats.gid));
  ifPermitted(() => fs.chmodSync(file, stats.mode));
}

export const isUnsupported = (error: unknown) =>
  ['EPERM', 'EINVAL', 'ENOSYS', 'ENOTSUP'].includes(errorCode(error) ?? '');

/** Only root may give a file away, and some file systems have no owners or modes. */
function ifPermitted(change: () => void): void {
  try {
    change();
  } catch (error) {
    if (!isUnsupported(error)) throw error;
  }
}

function syncFolder(folder: string): void {
  try {
    const descriptor = fs.openSync(folder, 'r');
    try {
      fs.fsyncSync(descriptor);
    } finally {
      fs.closeSync(descriptor);
    }
  } catch {
    // Windows and some network file systems cannot sync a folder. The file is in place all the same.
  }
}

async function flush(entry: string, flags: string): Promise<void> {
  const descriptor = fs.openSync(entry, flags);
  try {
    await promisify(fs.fsync)(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}

/** Windows flushes only a file that is open for writing, which a read-only file must first allow. */
async function flushAsWriter(file: string): Promise<void> {
  const { mode } = fs.statSync(file);
  fs.chmodSync(file, mode | OWNER_WRITES);
  await flush(file, 'r+').finally(() => fs.chmodSync(file, mode));
}

const FLUSHES_AT_ONCE = 16;

/** Flushes that wait together share the file system's commits, which for many files is ten times as fast. */
async function syncAll(files: readonly string[], folders: Iterable<string>): Promise<void> {
  const queue = [...files, ...folders].entries();
  async function work(): Promise<void> {
    for (const [index, entry] of queue) {
      try {
        await flush(entry, 'r');
      } catch (error) {
        // As in `syncFolder`.
        if (index >= files.length) continue;
        if (errorCode(error) !== 'EPERM') throw error;
        await flushAsWriter(entry);
      }
    }
  }
  const outcomes = await Promise.allSettled(Array.from({ length: FLUSHES_AT_ONCE }, work));
  for (const outcome of outcomes) if (outcome.status === 'rejected') throw outcome.reason;
}

export function removeEmptyFolders(outermostFirst: readonly string[]): void {
  for (const folder of outermostFirst.toReversed()) {
    try {
      fs.rmdirSync(folder);
    } catch {
      // It is gone already, or someone has put something there since, so it is theirs now.
    }
  }
}

/** Removes what a writer that died in `replaceFile` left beside the file. */
export function removeTemporaries(file: string): void {
  const { dir: folder, base } = path.parse(resolveWriteTarget(file));
  for (const name of fs.existsSync(folder) ? fs.readdirSync(folder) : [])
    if (name.startsWith(base + TEMPORARY)) fs.unlinkSync(path.join(folder, name));
}

/** `token` is unique to the move, and names its two temporary entries where it crosses file systems. */
export interface Move {
  from: string;
  to: string;
  token: string;
}

/** Throws if the path cannot be checked, since a wrong answer could have something erased. */
export function isPresent(entry: string): boolean {
  try {
    return fs.lstatSync(entry, { throwIfNoEntry: false }) !== undefined;
  } catch (error) {
    if (errorCode(error) === 'ENOTDIR') return false;
    throw error;
  }
}

export const isMoved = ({ from, to }: Move) => !isPresent(from) && isPresent(to);

const temporariesOf = ({ from, to, token }: Move) => ({
  leaving: path.join(path.dirname(from), `.skilltop-${token}-leaving`),
  arriving: path.join(path.dirname(to), `.skilltop-${token}-arriving`),
});

/** Keeps modes and times, and copies a link as a link. */
export async function copyEntry(from: string, to: string, isWanted?: (source: string) => boolean): Promise<void> {
  const options = { recursive: true, verbatimSymlinks: true, preserveTimestamps: true };
  try {
    await fs.promises.cp(from, to, { ...options, filter: isWanted });
  } catch (error) {
    if (errorCode(error) !== 'EPERM') throw error;
    // Node would copy even a junction as a symbolic link, for which Windows wants special rights.
    await eraseIfPossible(to);
    function filter(source: string, copy: string): boolean {
      if (isWanted && !isWanted(source)) return false;
      if (!fs.lstatSync(source).isSymbolicLink()) return true;
      const target = fs.readlinkSync(source);
      createLink(target, copy, { leadsTo: path.resolve(path.dirname(source), target) });
      return false;
    }
    await fs.promises.cp(from, to, { ...options, filter });
  }
}

/** Moves files, links or folders, and never onto another. After a power cut, any of them may be made without the others. */
export async function moveEntries(moves: readonly Move[]): Promise<void> {
  const folders = new Set<string>();
  try {
    for (const move of moves) {
      const { from, to } = move;
      if (!folders.has(path.dirname(to))) fs.mkdirSync(path.dirname(to), { recursive: true });
      if (!tryRename(from, to)) await moveByCopy(move);
      folders.add(path.dirname(to)).add(path.dirname(from));
    }
  } finally {
    await syncAll([], folders);
  }
}

function renameToFreeName(from: string, to: string): void {
  retryWhileInUse(() => {
    if (isPresent(to) || !isPresent(from)) throw new ChangedMeanwhile(to);
    fs.renameSync(from, to);
  });
}

/** Returns false if the two paths are on different file systems. */
function tryRename(from: string, to: string): boolean {
  try {
    renameToFreeName(from, to);
    return true;
  } catch (error) {
    if (errorCode(error) === 'EXDEV') return false;
    throw error;
  }
}

/** Neither name ever holds a part of the entry, and the original goes only once its copy is on the disk. */
async function moveByCopy(move: Move): Promise<void> {
  const { from, to } = move;
  const { leaving, arriving } = temporariesOf(move);
  await copyEntry(from, arriving);
  await syncTrees([arriving]);
  renameInPlace(from, leaving);
  renameToFreeName(arriving, to);
  syncFolder(path.dirname(to));
  await eraseIfPossible(leaving);
}

/**
 * Renames within one folder. On a container's overlay file system even that can fail for a folder, whose entries are
 * then moved one by one. It can be run again after a crash.
 */
function renameInPlace(from: string, to: string): void {
  if (!isPresent(to) && tryRename(from, to)) return;
  const stats = fs.lstatSync(from);
  if (!isPresent(to)) fs.mkdirSync(to, { mode: stats.mode });
  if (!stats.isDirectory() || !fs.lstatSync(to).isDirectory()) throw new ChangedMeanwhile(to);
  for (const name of fs.readdirSync(from)) renameInPlace(path.join(from, name), path.join(to, name));
  fs.rmdirSync(from);
}

/** Flushes files, and folders with all that they hold. */
export async function syncTrees(entries: readonly string[]): Promise<void> {
  const [files, folders]: [string[], string[]] = [[], []];
  function add(entry: string, kind: fs.Stats | fs.Dirent): void {
    if (kind.isFile()) files.push(entry);
    if (!kind.isDirectory()) return;
    folders.push(entry);
    for (const inner of fs.readdirSync(entry, { withFileTypes: true })) add(childPath(entry, inner.name), inner);
  }
  for (const entry of entries) add(entry, fs.lstatSync(entry));
  return syncAll(files, folders);
}

const OWNER_RWX = 0o700;

/** Makes each folder writable, since nothing can be erased from a read-only one. */
async function unlockFolders(entry: string): Promise<void> {
  const stats = await fs.promises.lstat(entry);
  if (!stats.isDirectory()) return;
  if (~stats.mode & OWNER_RWX) fs.chmodSync(entry, stats.mode | OWNER_RWX);
  for (const name of fs.readdirSync(entry)) await unlockFolders(path.join(entry, name));
}

export async function eraseIfPossible(entry: string): Promise<void> {
  await unlockFolders(entry).catch(() => {});
  // Callers erase only spare copies, so a change is complete even if this fails.
  await fs.promises.rm(entry, { recursive: true, force: true }).catch(() => {});
}

/** Removes the temporary entries of a move that was cut off, and leaves it wholly made or not made at all. */
export async function cleanUpMove(move: Move): Promise<void> {
  const { leaving, arriving } = temporariesOf(move);
  if (isPresent(leaving) && isPresent(arriving)) renameInPlace(leaving, move.from);
  for (const temporary of [leaving, arriving]) await eraseIfPossible(temporary);
}
