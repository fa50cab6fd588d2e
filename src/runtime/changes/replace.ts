import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { readIfPresent, sameBytes } from '../files.ts';
import { errorCode } from '../result.ts';
import { resolveWriteTarget } from '../write-target.ts';
import type { PlannedEdit } from './plan.ts';

/** In a temporary file's name. A library's name could not be told from a user's backup. */
const TEMPORARY = '.skilltop-';

/** Someone who takes no lock, such as the host itself, wrote the file after it was read. */
export class ChangedMeanwhile extends Error {
  constructor(file: string) {
    super(`another program changed ${file}`);
  }
}

/** The folders that writing `file` would create, outermost first. */
export function missingFolders(file: string): string[] {
  const folder = path.dirname(file);
  return fs.existsSync(folder) ? [] : [...missingFolders(folder), folder];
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
      writeLike(real, temporary, after, mode);
      ensureUnchanged();
      fs.renameSync(temporary, real);
    } catch (error) {
      fs.rmSync(temporary, { force: true });
      throw error;
    }
  } else {
    ensureUnchanged();
    fs.unlinkSync(file);
  }
  syncFolder(path.dirname(file));
}

/** With the mode and owner of `model`, if there is one. */
function writeLike(model: string, file: string, bytes: Buffer, mode: number | undefined): void {
  const stats = fs.statSync(model, { throwIfNoEntry: false });
  fs.writeFileSync(file, bytes, { flag: 'wx', mode: stats?.mode ?? mode, flush: true });
  if (!stats) return;
  whereAllowed(() => fs.chownSync(file, stats.uid, stats.gid));
  whereAllowed(() => fs.chmodSync(file, stats.mode));
}

/** Only root may give a file away, and some file systems have no owners or modes. */
function whereAllowed(change: () => void): void {
  try {
    change();
  } catch (error) {
    if (!['EPERM', 'EINVAL', 'ENOSYS', 'ENOTSUP'].includes(errorCode(error) ?? '')) throw error;
  }
}

export function syncFile(file: string): void {
  const descriptor = fs.openSync(file, 'r');
  try {
    fs.fsyncSync(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}

export function syncFolder(folder: string): void {
  try {
    syncFile(folder);
  } catch {
    // Windows and some network file systems cannot sync a folder. The file is in place all the same.
  }
}

/** Leaves each folder that holds anything. */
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
