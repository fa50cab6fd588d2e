import fs from 'node:fs';
import path from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { digestOfFile } from '../digest.ts';
import { readIfPresent, sameBytes } from '../files.ts';
import { landingOf } from './landing.ts';
import type { PlannedEdit } from './plan.ts';

const TEMPORARY_WITHIN_MS = 30_000;

/** Someone who takes no lock, such as the host itself, wrote the file after it was read. */
export class ChangedMeanwhile extends Error {}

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
    writeFileAtomic.sync(file, '', {
      mode: before ? undefined : mode,
      fsync: false,
      // The library ignores a short write, as on a full disk, so the content goes in here. It is also the last
      // moment before the rename.
      tmpfileCreated(temporary) {
        fs.writeFileSync(temporary, after, { flush: true });
        ensureUnchanged();
      },
    });
  } else {
    ensureUnchanged();
    fs.unlinkSync(file);
  }
  syncEntry(path.dirname(file));
}

export function syncEntry(entry: string): void {
  try {
    const descriptor = fs.openSync(entry, 'r');
    try {
      fs.fsyncSync(descriptor);
    } finally {
      fs.closeSync(descriptor);
    }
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

/** Removes what a writer that died in `replaceFile` left beside the file: it dates from `since`, and empty or a known text. */
export function removeTemporaries(file: string, since: number, digests: readonly (string | null)[]): void {
  const real = landingOf(file);
  const folder = path.dirname(real);
  for (const name of fs.existsSync(folder) ? fs.readdirSync(folder) : []) {
    const entry = path.join(folder, name);
    const stats = entry.replace(/\.\d+$/, '') === real && entry !== real ? fs.lstatSync(entry) : undefined;
    if (!stats?.isFile() || Math.abs(stats.mtimeMs - since) > TEMPORARY_WITHIN_MS) continue;
    if (stats.size === 0 || digests.includes(digestOfFile(entry) ?? '')) fs.unlinkSync(entry);
  }
}
