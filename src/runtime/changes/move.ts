import fs from 'node:fs';
import path from 'node:path';
import { errorCode } from '../result.ts';
import { statOrNothing } from '../skills/scanner.ts';
import { ChangedMeanwhile, syncEntry } from './replace.ts';

/** `token` is unique to the move, and names its two temporary entries where it crosses file systems. */
export interface Move {
  from: string;
  to: string;
  token: string;
}

export const isPresent = (entry: string) => statOrNothing(entry) !== undefined;

export const isMoved = ({ from, to }: Move) => !isPresent(from) && isPresent(to);

const temporariesOf = ({ from, to, token }: Move) => ({
  leaving: path.join(path.dirname(from), `.skilltop-${token}-leaving`),
  arriving: path.join(path.dirname(to), `.skilltop-${token}-arriving`),
});

const erase = (entry: string) => fs.rmSync(entry, { recursive: true, force: true });

/** Keeps modes and times, and copies a link as a link. */
export const copyEntry = (from: string, to: string, filter?: (source: string) => boolean) =>
  fs.cpSync(from, to, { recursive: true, verbatimSymlinks: true, preserveTimestamps: true, filter });

/** Moves a file, link or folder, and never onto another. */
export function moveEntry(move: Move): void {
  const { from, to } = move;
  fs.mkdirSync(path.dirname(to), { recursive: true });
  if (!tryRename(from, to)) moveByCopy(move);
  for (const entry of [to, from]) syncEntry(path.dirname(entry));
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
function moveByCopy(move: Move): void {
  const { from, to } = move;
  const { leaving, arriving } = temporariesOf(move);
  copyEntry(from, arriving);
  syncTree(arriving);
  // A folder of a container's image cannot be renamed even in its place.
  const isAside = tryRename(from, leaving);
  renameToFreeName(arriving, to);
  syncEntry(path.dirname(to));
  if (isAside) eraseIfPossible(leaving);
  else erase(from);
}

function syncTree(entry: string): void {
  const stats = fs.lstatSync(entry);
  if (stats.isDirectory()) for (const name of fs.readdirSync(entry)) syncTree(path.join(entry, name));
  if (!stats.isSymbolicLink()) syncEntry(entry);
}

function eraseIfPossible(entry: string): void {
  try {
    erase(entry);
  } catch {
    // A read-only folder inside it stays, under a hidden name. The move itself is whole.
  }
}

/** Leaves a move that was cut off wholly made or not made at all. */
export function tidyAfter(move: Move): void {
  const { leaving, arriving } = temporariesOf(move);
  if (isPresent(leaving) && isPresent(arriving)) renameToFreeName(leaving, move.from);
  for (const temporary of [leaving, arriving]) eraseIfPossible(temporary);
}
