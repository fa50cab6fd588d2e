import fs, { type Stats } from 'node:fs';
import path from 'node:path';
import { LIMITS } from '../limits.ts';
import type { CacheTable } from './cache.ts';
import { fingerprintOf } from './fingerprint.ts';
import { inside, type Listing, listerOf } from './listing.ts';
import type { Scanner } from './scanner.ts';
import {
  belowSearch,
  brokenLink,
  looseFile,
  notAFile,
  SKILL_FILE,
  type Stray,
  unreadable,
  wrongFileName,
} from './strays.ts';
import type { Fingerprint } from './types.ts';

export interface WalkRules {
  /** The label of the host, for messages. */
  host: string;
  skipsDotFolders?: boolean;
}

export interface SkillFile {
  /** Its folder below the root, with forward slashes. */
  key: string;
  path: string;
  realPath: string | undefined;
  fingerprint: Fingerprint;
  /** The key of the skill whose folder it lies in. */
  parent: string | undefined;
}

export interface Walk {
  /** Depth first and by name, a folder's own file before those below it. */
  files: SkillFile[];
  strays: Stray[];
  /** The folder at which the limit on folders ended the search. */
  stoppedAt?: string;
}

interface Folder {
  key: string;
  path: string;
  real: string;
  depth: number;
  /** The key of the skill whose assets these are. */
  owner: string | undefined;
}

const ROOT_KEY = '.';

const nameOf = (folder: Folder) => path.basename(folder.path);

/** Finds every SKILL.md below a root, following links. It throws if the root itself cannot be read. */
export function walk(scanner: Scanner, listings: CacheTable<Listing>, root: string, rules: WalkRules): Walk {
  const { host, skipsDotFolders } = rules;
  const found: Walk = { files: [], strays: [] };
  const route = new Set<string>();
  const linksFollowedIn = new Set<string>();
  const list = listerOf(scanner, listings);
  let folders = 0;

  function visit(folder: Folder): void {
    const { key, real, depth, owner } = folder;
    const listing = list(real, key, depth === 0);
    if (listing.below && route.has(real)) return;
    const holdsSkill = listing.skill && depth > 0;
    if (listing.skill) takeSkillFile(folder);
    if (!holdsSkill && owner === undefined) takeGroup(folder, listing);
    if (listing.below) descend(folder, listing.below, new Set(listing.links), holdsSkill ? key : owner);
  }

  /** A folder outside any skill is where new skills appear, so it is worth a watch. */
  function takeGroup(folder: Folder, { misnamed = [] }: Listing): void {
    scanner.peek(folder.real);
    for (const name of misnamed) {
      const file = inside(folder.path, name);
      found.strays.push(folder.depth === 0 ? looseFile(host, name, file) : wrongFileName(host, nameOf(folder), file));
    }
  }

  function takeSkillFile(folder: Folder): void {
    const file = inside(folder.path, SKILL_FILE);
    let real = folder.real === folder.path ? file : inside(folder.real, SKILL_FILE);
    let stats: Stats | undefined = scanner.stat(real);
    if (stats?.isSymbolicLink()) {
      if (!scanner.glance(real)) return void found.strays.push(brokenLink(nameOf(folder), file));
      real = fs.realpathSync.native(real);
      stats = scanner.stat(real);
    }
    if (!stats?.isFile()) return void found.strays.push(notAFile(nameOf(folder), file));
    const realPath = real === file ? undefined : real;
    found.files.push({
      key: folder.key,
      path: file,
      realPath,
      fingerprint: fingerprintOf(stats),
      parent: folder.owner,
    });
  }

  function descend(
    from: Folder,
    names: readonly string[],
    links: ReadonlySet<string>,
    owner: string | undefined,
  ): void {
    if (folders + names.length > LIMITS.foldersPerRoot) stopAt(from.path);
    // Folders that link to each other would otherwise be walked in every possible order.
    const followsLinks = !linksFollowedIn.has(from.real);
    if (links.size > 0) linksFollowedIn.add(from.real);
    route.add(from.real);
    for (const name of names) {
      const place = inside(from.path, name);
      if (++folders > LIMITS.foldersPerRoot) stopAt(place);
      if (found.stoppedAt) break;
      const key = from.depth === 0 ? name : `${from.key}/${name}`;
      const real = from.real === from.path ? place : inside(from.real, name);
      const folder = { key, path: place, real, depth: from.depth + 1, owner };
      try {
        if (skipsDotFolders && name.startsWith('.')) passOver(folder);
        else if (!links.has(name)) enter(folder);
        else if (followsLinks) follow(folder);
      } catch (error) {
        found.strays.push(unreadable(host, name, place, error));
      }
    }
    route.delete(from.real);
  }

  function stopAt(place: string): void {
    found.stoppedAt ??= place;
  }

  function passOver(folder: Folder): void {
    if (folder.owner === undefined && scanner.glance(inside(folder.real, SKILL_FILE)))
      found.strays.push(dotFolder(host, folder));
  }

  function follow(link: Folder): void {
    const target = scanner.glance(link.real);
    if (target?.isDirectory()) enter({ ...link, real: fs.realpathSync.native(link.real) });
    else if (!target && link.owner === undefined) found.strays.push(brokenLink(nameOf(link), link.path));
  }

  function enter(folder: Folder): void {
    if (folder.depth > LIMITS.folderDepth) found.strays.push(belowSearch(host, nameOf(folder), folder.path));
    else visit(folder);
  }

  visit({ key: ROOT_KEY, path: root, real: fs.realpathSync.native(root), depth: 0, owner: undefined });
  return found;
}

const dotFolder = (host: string, folder: Folder): Stray => ({
  id: nameOf(folder),
  path: inside(folder.path, SKILL_FILE),
  reason: 'hidden_folder',
  message: `In this root, ${host} passes over a folder whose name starts with a dot.`,
  remedy: 'Rename the folder.',
});
