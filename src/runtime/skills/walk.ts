import type { Stats } from 'node:fs';
import fs from 'node:fs';
import path from 'node:path';
import { LIMITS } from '../limits.ts';
import { type Fingerprint, NEAR_MISS, SKILL_FILE } from '../model/skill.ts';
import type { CacheTable } from './cache.ts';
import { fingerprintOf } from './fingerprint.ts';
import type { Scanner } from './scanner.ts';
import {
  belowSearch,
  brokenLink,
  looseFile,
  notAFile,
  refuseIfCrowded,
  type SkippedFile,
  unreadable,
  wrongFileName,
} from './unseen.ts';

/** The few entries of a folder that matter to the search. It is cached, so a folder of assets is read only once. */
export interface Listing {
  /** How many entries it has, of any kind. */
  size: number;
  /** Where anything called SKILL.md stands among them, from 1. */
  skill?: number;
  /** Folders, and links that may lead to one, in the order of their names. */
  below?: string[];
  /** Those of `below` that are links. */
  links?: string[];
  /** Files that were probably meant to be a SKILL.md. */
  misnamed?: string[];
}

// path.join would normalise, which shows at ten thousand folders.
export const childPath = (folder: string, name: string) => folder + path.sep + name;

/** Lists each folder of one walk once, however many links lead to it. It throws the cause of a failure. */
export function listerOf(scanner: Scanner, table: CacheTable<Listing>) {
  const listed = new Map<string, Listing>();
  return (folder: string, key: string, isRoot: boolean): Listing => {
    let listing = listed.get(folder);
    if (!listing) {
      const fingerprint = fingerprintOf(scanner.tryStat(folder) ?? fs.statSync(folder));
      listing = table.through(key, fingerprint, () => readListing(folder, isRoot));
      listed.set(folder, listing);
    }
    return listing;
  };
}

export type Lister = ReturnType<typeof listerOf>;

function readListing(folder: string, isRoot: boolean): Listing {
  const entries = fs.readdirSync(folder, { withFileTypes: true });
  if (isRoot) refuseIfCrowded(entries.length);
  const listing: Listing = { size: entries.length };
  const add = (kind: 'below' | 'links' | 'misnamed', name: string) => {
    listing[kind] ??= [];
    listing[kind].push(name);
  };
  for (const entry of entries) {
    const { name } = entry;
    if (name === SKILL_FILE) listing.skill = entries.filter((other) => other.name <= SKILL_FILE).length;
    else if (entry.isDirectory()) add('below', name);
    else if (isRoot ? /\.md$/i.test(name) : NEAR_MISS.test(name)) add('misnamed', name);
    else if (entry.isSymbolicLink()) {
      add('below', name);
      add('links', name);
    }
  }
  listing.below?.sort();
  return listing;
}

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
  strays: SkippedFile[];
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
    scanner.tryLstat(folder.real);
    for (const name of misnamed) {
      const file = childPath(folder.path, name);
      found.strays.push(folder.depth === 0 ? looseFile(host, name, file) : wrongFileName(host, nameOf(folder), file));
    }
  }

  function takeSkillFile(folder: Folder): void {
    const file = childPath(folder.path, SKILL_FILE);
    let real = folder.real === folder.path ? file : childPath(folder.real, SKILL_FILE);
    let stats: Stats | undefined = scanner.lstat(real);
    if (stats?.isSymbolicLink()) {
      if (!scanner.tryStat(real)) return void found.strays.push(brokenLink(nameOf(folder), file));
      real = fs.realpathSync.native(real);
      stats = scanner.lstat(real);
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
      const place = childPath(from.path, name);
      if (++folders > LIMITS.foldersPerRoot) stopAt(place);
      if (found.stoppedAt) break;
      const key = from.depth === 0 ? name : `${from.key}/${name}`;
      const real = from.real === from.path ? place : childPath(from.real, name);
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
    if (folder.owner === undefined && scanner.tryStat(childPath(folder.real, SKILL_FILE)))
      found.strays.push(dotFolder(host, folder));
  }

  function follow(link: Folder): void {
    const target = scanner.tryStat(link.real);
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

const dotFolder = (host: string, folder: Folder): SkippedFile => ({
  id: nameOf(folder),
  path: childPath(folder.path, SKILL_FILE),
  code: 'hidden_folder',
  severity: 'warning',
  message: `In this root, ${host} passes over a folder whose name starts with a dot.`,
  remedy: 'Rename the folder.',
});
