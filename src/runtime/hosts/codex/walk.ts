import fs from 'node:fs';
import path from 'node:path';
import { isInside } from '../../environment.ts';
import { LIMITS } from '../../limits.ts';
import { type Fingerprint, SKILL_FILE, type UnseenProblem } from '../../model/skill.ts';
import type { CacheTable } from '../../skills/cache.ts';
import { fingerprintOf } from '../../skills/fingerprint.ts';
import type { Scanner } from '../../skills/scanner.ts';
import { brokenLink, looseFile, notAFile, type SkippedFile, unreadable, wrongFileName } from '../../skills/unseen.ts';
import { childPath, type Lister, type Listing, listerOf } from '../../skills/walk.ts';
import { MANIFEST_FOLDERS, prefixIn } from './manifest.ts';
import { BYPASSES, linkedFile, SEARCH_LIMITS, sameFolderAs } from './passed-over.ts';
import { LABEL } from './places.ts';
import type { Plugin } from './plugins.ts';

export interface SkillFile {
  /** Its folder below the root, with forward slashes. */
  key: string;
  path: string;
  real: string;
  fingerprint: Fingerprint;
  /** The key of the skill whose folder it lies in. */
  parent: string | undefined;
  /** The name of the plugin that it really lies in. */
  prefix: string | undefined;
  maySidecarExist: boolean;
}

export interface Walk {
  realRoot: string;
  files: SkillFile[];
  strays: SkippedFile[];
  /** The limit that ended the search early. */
  limit?: 'folders' | 'entries';
}

interface Search {
  scanner: Scanner;
  listings: CacheTable<Listing>;
  prefixAt(realFolder: string): string | undefined;
  onBadManifest(file: string, cause: string): void;
  /** Codex follows no link among its bundled skills. */
  followsLinks: boolean;
  /** The installed plugin that the root belongs to. Its name goes before all its skills, wherever they really lie. */
  plugin?: Plugin;
  /** With these it also looks where Codex does not, for the skills that it misses there. */
  listingsBeyond?: CacheTable<Listing>;
}

interface Folder extends Pick<SkillFile, 'key' | 'path' | 'real' | 'parent' | 'prefix'> {
  depth: number;
  /** Why Codex does not come here. */
  bypass?: UnseenProblem;
}

export const ROOT_KEY = '.';

/** `.system` is a root of its own, and the rest never hold a skill that was meant to be found. */
const NOT_WORTH_A_LOOK = new Set(['.system', '.git', '.venv', ...MANIFEST_FOLDERS]);

/** Finds every SKILL.md below a root as Codex does, level by level. It throws if the root itself cannot be read. */
export function walk(root: string, search: Search): Walk {
  const { scanner, plugin, followsLinks, listingsBeyond } = search;
  const prefixAt = plugin ? () => plugin.name : search.prefixAt;
  const realRoot = fs.realpathSync.native(root);
  const found: Walk = { realRoot, files: [], strays: [] };
  const top = { key: ROOT_KEY, path: root, real: realRoot, depth: 0, parent: undefined };
  const queue: Folder[] = [{ ...top, prefix: prefixAt(realRoot), bypass: plugin?.rejection }];
  const beyond: Folder[] = [];
  const keysByRealPath = new Map([[realRoot, ROOT_KEY]]);
  let entries = 0;

  function visit(folder: Folder, list: Lister): void {
    const { key, real, depth } = folder;
    const listing = list(real, key, depth === 0);
    if (folder.bypass?.code === 'same_folder' && !listing.skill) return;
    if (!folder.bypass) {
      if (entries + (listing.skill ?? 0) > SEARCH_LIMITS.entries) folder.bypass = BYPASSES.entries;
      entries += listing.size;
      if (entries > SEARCH_LIMITS.entries) found.limit = 'entries';
    }
    if (!plugin && listing.below?.some((name) => MANIFEST_FOLDERS.includes(name)))
      folder.prefix = prefixIn(real, scanner, search.onBadManifest) ?? folder.prefix;
    const holdsSkill = listing.skill !== undefined && depth > 0;
    if (listing.skill) takeSkillFile(folder, listing);
    if (!holdsSkill && folder.parent === undefined && !folder.bypass) takeGroup(folder, listing);
    // Past Codex's reach, the assets of skills are not searched.
    if (!folder.bypass || (!holdsSkill && folder.parent === undefined && !(folder.bypass?.code === 'same_folder')))
      descend(folder, listing, holdsSkill ? key : folder.parent);
  }

  /** A folder outside any skill is where new skills appear, so it is worth a watch. */
  function takeGroup(folder: Folder, { misnamed = [] }: Listing): void {
    scanner.tryLstat(folder.real);
    for (const name of misnamed) {
      const file = childPath(folder.path, name);
      found.strays.push(folder.depth === 0 ? looseFile(LABEL, name, file) : wrongFileName(LABEL, nameOf(folder), file));
    }
  }

  function takeSkillFile(folder: Folder, { below }: Listing): void {
    const { key, parent, prefix } = folder;
    const bypass = folder.bypass ?? (plugin?.isPortable && folder.depth === 0 ? BYPASSES.notDirect : undefined);
    const file = childPath(folder.path, SKILL_FILE);
    const real = folder.real === folder.path ? file : childPath(folder.real, SKILL_FILE);
    const stats = scanner.lstat(real);
    if (bypass) {
      found.strays.push({ id: nameOf(folder), path: file, ...bypass });
    } else if (stats?.isSymbolicLink()) {
      found.strays.push((scanner.tryStat(real) ? linkedFile : brokenLink)(nameOf(folder), file));
    } else if (stats?.isFile()) {
      const maySidecarExist = below?.includes('agents') ?? false;
      found.files.push({ key, path: file, real, fingerprint: fingerprintOf(stats), parent, prefix, maySidecarExist });
    } else found.strays.push(notAFile(nameOf(folder), file));
  }

  function descend(from: Folder, { below = [], links }: Listing, parent: string | undefined): void {
    const linked = links && new Set(links);
    for (const name of below) {
      if (NOT_WORTH_A_LOOK.has(name)) continue;
      const place = childPath(from.path, name);
      const folder: Folder = {
        key: from.depth === 0 ? name : `${from.key}/${name}`,
        path: place,
        real: from.real === from.path ? place : childPath(from.real, name),
        depth: from.depth + 1,
        parent,
        prefix: from.prefix,
        bypass: from.bypass ?? (name.startsWith('.') ? BYPASSES.hidden : undefined),
      };
      if (!linked?.has(name) || follow(folder)) enqueue(folder);
    }
  }

  /** Moves a link to where it leads. False if that is no folder. */
  function follow(link: Folder): boolean {
    const target = scanner.tryStat(link.real);
    if (!target && link.parent === undefined) found.strays.push(brokenLink(nameOf(link), link.path));
    if (!target?.isDirectory()) return false;
    link.real = fs.realpathSync.native(link.real);
    link.prefix = prefixAt(path.dirname(link.real));
    if (!followsLinks) link.bypass ??= BYPASSES.bundledLink;
    if (plugin?.isPortable && !isInside(fs.realpathSync.native(plugin.folder), link.real))
      link.bypass ??= BYPASSES.outsidePlugin;
    return true;
  }

  function enqueue(folder: Folder): void {
    if (plugin?.isPortable && folder.depth > 1) folder.bypass ??= BYPASSES.notDirect;
    if (folder.depth > SEARCH_LIMITS.depth) folder.bypass ??= BYPASSES.depth;
    if (!folder.bypass && !keysByRealPath.has(folder.real) && queue.length === SEARCH_LIMITS.folders) {
      found.limit ??= 'folders';
      folder.bypass = BYPASSES.folders;
    }
    if (folder.bypass || keysByRealPath.has(folder.real)) beyond.push(folder);
    else {
      keysByRealPath.set(folder.real, folder.key);
      queue.push(folder);
    }
  }

  function attempt(folder: Folder, list: Lister): void {
    try {
      visit(folder, list);
    } catch (error) {
      if (folder.depth === 0) throw error;
      if (!folder.bypass) found.strays.push(unreadable(LABEL, nameOf(folder), folder.path, error));
    }
  }

  const list = listerOf(scanner, search.listings);
  for (const folder of queue) attempt(folder, list);
  if (!listingsBeyond) return found;
  const listBeyond = listerOf(scanner, listingsBeyond);
  for (const [index, folder] of beyond.entries()) {
    if (index === LIMITS.foldersPerRoot) break;
    const first = keysByRealPath.get(folder.real);
    if (first === undefined) keysByRealPath.set(folder.real, folder.key);
    else folder.bypass = sameFolderAs(first);
    if (folder.depth <= LIMITS.folderDepth) attempt(folder, listBeyond);
  }
  return found;
}

const nameOf = (folder: Folder) => path.basename(folder.path);
