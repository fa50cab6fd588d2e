import fs from 'node:fs';
import path from 'node:path';
import { errorCode } from '../result.ts';
import { ChangedMeanwhile, syncFile, syncFolder } from './replace.ts';

/** `token` is unique to the move, and names its two temporary entries where it crosses file systems. */
export interface Move {
  from: string;
  to: string;
  token: string;
}

/** Throws where it cannot tell, since what is erased depends on the answer. */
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
export const copyEntry = (from: string, to: string, filter?: (source: string) => boolean) =>
  fs.promises.cp(from, to, { recursive: true, verbatimSymlinks: true, preserveTimestamps: true, filter });

/** Moves a file, link or folder, and never onto another. */
export async function moveEntry(move: Move): Promise<void> {
  const { from, to } = move;
  fs.mkdirSync(path.dirname(to), { recursive: true });
  if (!tryRename(from, to)) await moveByCopy(move);
  for (const entry of [to, from]) syncFolder(path.dirname(entry));
}

function renameToFreeName(from: string, to: string): void {
  if (isPresent(to) || !isPresent(from)) throw new ChangedMeanwhile(to);
  fs.renameSync(from, to);
}

/** False where the system leaves the move to us. */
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
  await syncTree(arriving);
  renameInPlace(from, leaving);
  renameToFreeName(arriving, to);
  syncFolder(path.dirname(to));
  await eraseIfPossible(leaving);
}

/** A folder of a container's image cannot be renamed even in its place, so it goes entry by entry. Can be resumed. */
function renameInPlace(from: string, to: string): void {
  if (!isPresent(to) && tryRename(from, to)) return;
  const stats = fs.lstatSync(from);
  if (!isPresent(to)) fs.mkdirSync(to, { mode: stats.mode });
  if (!stats.isDirectory() || !fs.lstatSync(to).isDirectory()) throw new ChangedMeanwhile(to);
  for (const name of fs.readdirSync(from)) renameInPlace(path.join(from, name), path.join(to, name));
  fs.rmdirSync(from);
}

async function syncTree(entry: string): Promise<void> {
  const stats = await fs.promises.lstat(entry);
  if (stats.isFile()) syncFile(entry);
  if (!stats.isDirectory()) return;
  for (const name of fs.readdirSync(entry)) await syncTree(path.join(entry, name));
  syncFolder(entry);
}

const OWNER_MAY_ALL = 0o700;

/** Nothing can be erased from a read-only folder. */
async function unlockFolders(entry: string): Promise<void> {
  const stats = await fs.promises.lstat(entry);
  if (!stats.isDirectory()) return;
  if (~stats.mode & OWNER_MAY_ALL) fs.chmodSync(entry, stats.mode | OWNER_MAY_ALL);
  for (const name of fs.readdirSync(entry)) await unlockFolders(path.join(entry, name));
}

export async function eraseIfPossible(entry: string): Promise<void> {
  await unlockFolders(entry).catch(() => {});
  // It is only a spare copy, so the change holds without this.
  await fs.promises.rm(entry, { recursive: true, force: true }).catch(() => {});
}

/** Leaves a move that was cut off wholly made or not made at all. */
export async function tidyAfter(move: Move): Promise<void> {
  const { leaving, arriving } = temporariesOf(move);
  if (isPresent(leaving) && isPresent(arriving)) renameInPlace(leaving, move.from);
  for (const temporary of [leaving, arriving]) await eraseIfPossible(temporary);
}
