import fs, { type Stats } from 'node:fs';
import path from 'node:path';
import type { Environment } from '../../environment.ts';
import { resolveStartFolder, statOrNothing } from '../../files.ts';
import { fingerprintOf } from '../../skills/fingerprint.ts';
import type { Scanner } from '../../skills/scanner.ts';
import { listPaths } from './folder.ts';
import { readListing } from './logged-listing.ts';
import type { LoggedListing } from './own.ts';
import { transcriptsFolderOf } from './places.ts';

const MOST_FOLDERS = 8;
const MOST_FILES = 8;
/** The client cuts a longer folder name there, and adds a digest. */
const LONGEST_FOLDER_NAME = 200;
/** A transcript no larger than this may not have its listing yet. */
const STARTING_BYTES = 64 * 1024;

interface Item {
  path: string;
  stats: Stats;
}

const newestFirst = (paths: readonly string[]): Item[] =>
  paths
    .flatMap((path) => {
      const stats = statOrNothing(path, fs.statSync);
      return stats ? [{ path, stats }] : [];
    })
    .sort((a, b) => b.stats.mtimeMs - a.stats.mtimeMs);

/**
 * The newest initial listing of this project, and of any. It opens a few transcripts however many there are.
 * Only a new session in this project calls for a new scan: a folder does not change as its files grow.
 */
export function readNewestListings(env: Environment, scanner: Scanner) {
  const top = transcriptsFolderOf(env);
  const start = resolveStartFolder(env);
  const recent = scanner.table<string[]>(`claude sessions ${top} ${start}`);
  const listings = scanner.table<LoggedListing | null>(`claude listings ${top} ${start}`);

  function sessionsIn({ path: folder, stats }: Item): string[] {
    const fingerprint = fingerprintOf(stats);
    const read = () =>
      newestFirst(listPaths(folder).filter((file) => file.endsWith('.jsonl')))
        .slice(0, MOST_FILES)
        .map(({ path }) => path);
    return recent.through(folder, fingerprint, read);
  }

  function listingIn({ path: file, stats }: Item): LoggedListing | null {
    const fingerprint = fingerprintOf(stats);
    const known = listings.get(file, fingerprint);
    if (known !== undefined) return known;
    return listings.fill(file, fingerprint, () => (stats.isFile() && readListing(file, stats.size)) || null);
  }

  function newestAmong(folders: readonly Item[], cwd: string | undefined, known?: LoggedListing) {
    let newest = known;
    for (const file of newestFirst(folders.flatMap(sessionsIn)).slice(0, MOST_FILES)) {
      // No record is newer than its file.
      if (newest && file.stats.mtimeMs < newest.ts) break;
      const listing = listingIn(file);
      if (!listing && cwd && file.stats.size <= STARTING_BYTES) scanner.tryStat(file.path);
      // Two projects can share a folder name.
      const belongs = listing && (!cwd || (listing.cwd ?? cwd) === cwd);
      if (belongs && listing.ts > (newest?.ts ?? 0)) newest = listing;
    }
    return newest;
  }

  const name = start.replace(/[^A-Za-z0-9]/g, '-');
  const ownFolder = path.join(top, name.slice(0, LONGEST_FOLDER_NAME));
  const isOwn = ({ path }: Item) =>
    name.length > LONGEST_FOLDER_NAME ? path.startsWith(ownFolder) : path === ownFolder;
  const folders = newestFirst(listPaths(top));
  const own = folders.filter(isOwn);
  scanner.tryStat(own[0]?.path ?? ownFolder);
  const here = newestAmong(own, start);
  const anywhere = newestAmong(folders.filter((folder) => !isOwn(folder)).slice(0, MOST_FOLDERS), undefined, here);
  recent.save();
  listings.save();
  return { here, anywhere };
}
