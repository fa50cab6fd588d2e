// The one walker. It finds the files that a host takes for skills, by that host's rules, and notes all that it skips.

import fs from 'node:fs';
import path from 'node:path';
import { childPath } from '../disk/files.ts';
import { shortPath } from '../model/environment.ts';
import { LIMITS } from '../model/limits.ts';
import { type FoundFile, SKILL_FILE, type UnseenProblem } from '../model/skill.ts';
import type { CacheTable } from './cache.ts';
import { fingerprintOf } from './fingerprint.ts';
import {
  type Folder,
  keyBelow,
  Lister,
  type Listing,
  type ListingRules,
  linksIn,
  openSubfolder,
  openTopFolder,
} from './listing.ts';
import type { Scanner } from './scanner.ts';
import { isPackagesOrHistory, type SkippedFile, type SkippedFolder, type StrayEntry, UNSEEN } from './unseen.ts';

/**
 * How a host searches a root; "it" is the host. Without any rule, it takes every SKILL.md at any depth and through any
 * link.
 */
export interface WalkRules extends ListingRules {
  /** How many levels of folders it enters. With 1, it reads exactly FOLDER/SKILL.md. */
  depth?: number;
  /** With `folders`, it follows a link to a folder, but not a SKILL.md that is a link. `files` is the reverse. */
  links?: 'follow' | 'folders' | 'files' | 'skip';
  /** With `any`, it also takes skill.md and SKILL.MD. */
  fileNameCase?: 'exact' | 'any';
  dotFolders?: 'enter' | 'skip';
  /** The names of other folders that it does not enter. */
  skippedNames?: readonly string[];
  /** Whether a SKILL.md in the root itself is the first skill, the last, or by default no skill. */
  rootFile?: 'first' | 'last' | 'skip';
  /**
   * With `skip`, a folder that has a SKILL.md, valid or not, is one skill and is not searched further. That goes for the
   * root too, so `rootFile` plays no part.
   */
  insideSkills?: 'enter' | 'skip';
  /** `deepest-first` is depth first, but a skill comes after those inside it. */
  order?: 'depth-first' | 'deepest-first' | 'breadth-first';
  /** It enters a folder only by the first path that leads there. */
  eachFolderOnce?: boolean;
  /** It stops after so many folders, the root included, or so many entries of any kind. */
  limits?: { folders: number; entries: number };
  maxFileBytes?: number;
  /** With `skip`, it takes no file that has a second hard link. */
  hardLinks?: 'skip';
  /** Any reason of its own not to enter a folder. */
  whySkipped?(folder: Folder): UnseenProblem | undefined;
  /** Any reason of its own not to take a file. With `insideSkills`, a folder whose SKILL.md it skips is no skill. */
  whyFileSkipped?(folder: Folder, name: string): UnseenProblem | undefined;
}

export const followsFolderLinks = ({ links }: WalkRules = {}) => links !== 'skip' && links !== 'files';

export interface WalkedFile extends FoundFile {
  folder: Folder;
  /** Only the rule `pages` takes it, so it need not have been meant as a skill. */
  isPage?: true;
}

/** One walk from one folder. */
interface Walk {
  rules: WalkRules;
  files: WalkedFile[];
  list(folder: Folder): Listing;
  /** The folders that wait their turn in a breadth-first walk. */
  queue: Folder[];
  /** With `eachFolderOnce`, the key under which each real path was entered. */
  keysByRealPath: Map<string, string>;
  /** The real paths of the folders whose links have been followed. */
  linksFollowedIn: Set<string>;
  folders: number;
  entries: number;
}

/** What to call a file that yields no skill: its folder's name for a SKILL.md, and otherwise its own. */
export function idOfFile({ path: file, folder }: Pick<WalkedFile, 'path' | 'folder'>): string {
  const { base, name } = path.parse(file);
  return base === SKILL_FILE ? folder.name : name;
}

/** The nearest folder above this one that is a skill. */
export function enclosingSkill({ parent }: Folder): Folder | undefined {
  if (!parent?.parent) return undefined;
  return parent.listing?.skillAt ? parent : enclosingSkill(parent);
}

/** In a skill's assets or among packages, nothing was meant to be found, so nothing there counts as unseen. */
const isAmongAssets = ({ parent }: Folder): boolean =>
  parent?.parent !== undefined &&
  (parent.listing?.skillAt !== undefined || isPackagesOrHistory(parent) || isAmongAssets(parent));

function isLoop({ real, parent }: Folder): boolean {
  for (let above = parent; above; above = above.parent) if (above.real === real) return true;
  return false;
}

/** Walks one root. Most roots take one walk, and a plugin may take one for each folder that it names. */
export class Walker {
  readonly skippedFiles: SkippedFile[] = [];
  /** Files and empty folders that may have been meant as skills. */
  readonly strays: StrayEntry[] = [];
  readonly skippedFolders: SkippedFolder[] = [];
  /** The real paths of the folders in which it looked for skill folders. */
  readonly searched = new Set<string>();
  /** The host's own limit that ended the walk early. */
  hostLimit: { most: number; of: 'folders' | 'entries' } | undefined;
  /** The folder at which skilltop's limit ended it. */
  stoppedAt: string | undefined;
  readonly #host: string;
  readonly #root: string;
  readonly #scanner: Scanner;
  readonly #listings: CacheTable<Listing>;

  /** `host` is the label for messages. */
  constructor(host: string, root: string, scanner: Scanner, listings: CacheTable<Listing>) {
    this.#host = host;
    this.#root = root;
    this.#scanner = scanner;
    this.#listings = listings;
  }

  /** The skill files below a folder, in the host's order. It throws if that folder itself cannot be read. */
  walk(from: string, rules: WalkRules): WalkedFile[] {
    const top = openTopFolder(this.#scanner, from, path.basename(from));
    const lister = new Lister(this.#scanner, this.#listings, rules);
    const walk: Walk = {
      rules,
      files: [],
      list: (folder) => lister.list(folder, from === this.#root ? folder.key : folder.path),
      queue: [],
      keysByRealPath: new Map([[top.real, top.key]]),
      linksFollowedIn: new Set(),
      folders: 1,
      entries: 0,
    };
    this.#enter(walk, top);
    for (const folder of walk.queue) {
      try {
        this.#enter(walk, folder);
      } catch (error) {
        this.#skipFile(folder.name, folder.path, UNSEEN.unreadable(this.#host, error));
      }
    }
    if (rules.rootFile === 'last' && top.listing?.skillAt) this.#take(walk, top, top.key, SKILL_FILE);
    return walk.files;
  }

  /**
   * Takes one file that a manifest names. Returns undefined if it is absent, and an empty list if the host skips it.
   */
  takeFile(file: string, key: string, rules: WalkRules): WalkedFile[] | undefined {
    const files: WalkedFile[] = [];
    const folder = openTopFolder(this.#scanner, path.dirname(file), key);
    return this.#take({ rules, files }, folder, key, path.basename(file)) ? files : undefined;
  }

  #enter(walk: Walk, folder: Folder): void {
    const { depth, limits, rootFile = 'skip', extension, ignoreFiles } = walk.rules;
    const endsAtSkills = walk.rules.insideSkills === 'skip';
    const isTop = folder.depth === 0;
    // Without ignore files to look for, a skill's folder needs no listing.
    if (endsAtSkills && !isTop && !ignoreFiles && this.#take(walk, folder, folder.key, SKILL_FILE))
      return void this.#skipInside(folder);
    // A host that looks one level deep opens FOLDER/SKILL.md without listing the folder, and that saves half the work
    // here too.
    if (depth === 1 && !limits && !isTop && this.#take(walk, folder, folder.key, SKILL_FILE)) return;
    if (folder.depth === depth && this.searched.has(folder.real)) return;
    const listing = walk.list(folder);
    if (listing.folders && folder.isBehindLink && isLoop(folder)) return;
    if (limits) {
      const isPastLimit = walk.entries + (listing.skillAt ?? 0) > limits.entries;
      walk.entries += listing.size;
      if (walk.entries > limits.entries) this.hostLimit = { most: limits.entries, of: 'entries' };
      if (isPastLimit) return void this.#skipFolder(folder, UNSEEN.entryLimit(this.#host, limits.entries), true);
    }
    folder.listing = listing;
    const firstOwnFile = walk.files.length;

    if (listing.skillAt && endsAtSkills) {
      const taken = walk.files.length;
      this.#take(walk, folder, folder.key, SKILL_FILE);
      if (walk.files.length === taken) folder.listing = { ...listing, skillAt: undefined };
      else if (!isTop) return void this.#skipInside(folder);
    } else if (listing.skillAt && (!isTop || rootFile === 'first')) this.#take(walk, folder, folder.key, SKILL_FILE);
    else if (listing.skillAt && rootFile === 'skip') this.#skipMisnamed(folder, SKILL_FILE);

    const links = linksIn(listing);
    const mayHoldSkillFolders = isTop || !(listing.skillAt || isAmongAssets(folder));
    if (mayHoldSkillFolders) {
      // New skills appear in such a folder, so it is worth a watch.
      this.#scanner.tryLstat(folder.real);
      this.searched.add(folder.real);
      if (listing.size === 0) this.strays.push({ folder });
      for (const name of listing.strays ?? []) this.strays.push({ folder, name });
    }
    const takesAnyCase = walk.rules.fileNameCase === 'any';
    for (const name of mayHoldSkillFolders || extension || takesAnyCase ? (listing.files ?? []) : []) {
      if (links.has(name) && this.#scanner.tryStat(childPath(folder.real, name))?.isDirectory() !== false) continue;
      if (extension) this.#take(walk, folder, keyBelow(folder, name), name);
      else if (takesAnyCase && /^skill\.md$/i.test(name)) {
        const isAlone = !listing.skillAt && listing.files?.length === 1;
        this.#take(walk, folder, isAlone ? folder.key : keyBelow(folder, name), name);
      } else if (mayHoldSkillFolders) this.#skipMisnamed(folder, name);
    }
    if (!listing.folders && !listing.pages) return;
    const own = walk.rules.order === 'deepest-first' ? walk.files.splice(firstOwnFile) : undefined;
    this.#descend(walk, folder, listing, links);
    if (own) walk.files.push(...own);
  }

  #descend(walk: Walk, parent: Folder, { folders = [], pages }: Listing, links: ReadonlySet<string>): void {
    // Pages and folders take their turns by name.
    const names = pages ? [...new Set([...folders, ...pages])].sort(walk.rules.compareNames) : folders;
    const pageNames = pages && new Set(pages);
    // Folders that link to each other would otherwise be walked in every possible order.
    const hasFollowedLinks = links.size > 0 && walk.linksFollowedIn.has(parent.real);
    if (links.size > 0) walk.linksFollowedIn.add(parent.real);
    for (const name of names) {
      if (this.stoppedAt) return;
      const isLink = links.has(name);
      try {
        if (pageNames?.has(name) && !(isLink && this.#scanner.tryStat(childPath(parent.real, name))?.isDirectory())) {
          this.#takePage(walk, parent, name);
          continue;
        }
        if (isLink && (hasFollowedLinks || !this.#leadsToFolder(walk, parent, name))) continue;
        const folder = openSubfolder(this.#scanner, parent, name, isLink);
        if (!this.#admit(walk, folder)) continue;
        if (walk.rules.order === 'breadth-first') walk.queue.push(folder);
        else this.#enter(walk, folder);
      } catch (error) {
        this.#skipFile(name, childPath(parent.path, name), UNSEEN.unreadable(this.#host, error));
      }
    }
  }

  #takePage(walk: Walk, folder: Folder, name: string): void {
    const isHidden = walk.rules.insideSkills === 'skip' && folder.listing?.skillAt;
    const problem = isHidden ? UNSEEN.rootIsSkill(this.#host) : walk.rules.whyFileSkipped?.(folder, name);
    if (problem) return void this.#skipFile(path.parse(name).name, childPath(folder.path, name), problem, true);
    const files: WalkedFile[] = [];
    this.#take({ rules: walk.rules, files }, folder, keyBelow(folder, name), name);
    for (const file of files) walk.files.push({ ...file, isPage: true });
  }

  #leadsToFolder({ rules }: Walk, parent: Folder, name: string): boolean {
    const target = this.#scanner.tryStat(childPath(parent.real, name));
    const link = childPath(parent.path, name);
    const isInReach = parent.depth < (rules.depth ?? Infinity) || rules.extension;
    if (!target && isInReach && this.searched.has(parent.real)) this.#skipFile(name, link, UNSEEN.brokenLink(link));
    return target?.isDirectory() === true;
  }

  /** Whether the host enters the folder. If so it is counted, and if not, the reason is noted. */
  #admit(walk: Walk, folder: Folder): boolean {
    const { limits, eachFolderOnce, extension } = walk.rules;
    const problem = this.#whySkipped(walk, folder);
    if (problem) {
      if (!extension) this.#skipFolder(folder, problem, false);
    } else if (limits && walk.folders === limits.folders) {
      this.hostLimit ??= { most: limits.folders, of: 'folders' };
      this.#skipFolder(folder, UNSEEN.folderLimit(this.#host, limits.folders), true);
    } else if (folder.depth > LIMITS.folderDepth) {
      this.#skipFile(folder.name, folder.path, UNSEEN.pastSearchDepth(this.#host));
    } else if (walk.folders > LIMITS.foldersPerRoot) {
      this.stoppedAt = folder.path;
    } else {
      walk.folders++;
      if (eachFolderOnce) walk.keysByRealPath.set(folder.real, folder.key);
      return true;
    }
    return false;
  }

  #whySkipped({ rules, keysByRealPath }: Walk, folder: Folder): UnseenProblem | undefined {
    const { depth = Infinity, dotFolders, skippedNames, eachFolderOnce, whySkipped } = rules;
    const { name, real } = folder;
    const firstKey = eachFolderOnce ? keysByRealPath.get(real) : undefined;
    if (firstKey !== undefined) return UNSEEN.sameFolder(this.#host, firstKey);
    if (folder.depth > depth)
      return UNSEEN.tooDeep(this.#host, shortPath(this.#scanner.env, this.#root), depth, followsFolderLinks(rules));
    if (folder.isLink && !followsFolderLinks(rules)) return UNSEEN.linkedFolder(this.#host, folder.path);
    if ((dotFolders === 'skip' && name.startsWith('.')) || skippedNames?.includes(name))
      return UNSEEN.hiddenFolder(this.#host, name);
    if (rules.insideSkills === 'skip' && folder.parent?.listing?.skillAt) return UNSEEN.rootIsSkill(this.#host);
    return whySkipped?.(folder);
  }

  /** Takes the file, or notes why the host does not. False where the folder has no such entry. */
  #take({ rules, files }: Pick<Walk, 'rules' | 'files'>, folder: Folder, key: string, name: string): boolean {
    const { links = 'follow', maxFileBytes = Infinity } = rules;
    const file = childPath(folder.path, name);
    let real = folder.real === folder.path ? file : childPath(folder.real, name);
    let stats = this.#scanner.lstat(real);
    if (!stats) return false;
    let problem = rules.whyFileSkipped?.(folder, name);
    if (stats.isSymbolicLink()) {
      if (!this.#scanner.tryStat(real)) problem = UNSEEN.brokenLink(file);
      else if (links !== 'follow' && links !== 'files')
        problem = UNSEEN.linkedFile(this.#host, file, links === 'folders');
      else {
        real = fs.realpathSync.native(real);
        stats = this.#scanner.lstat(real) ?? stats;
      }
    }
    if (!stats.isFile()) problem ??= UNSEEN.notAFile(name);
    else if (stats.size > maxFileBytes) problem = UNSEEN.tooLarge(this.#host, maxFileBytes);
    else if (rules.hardLinks === 'skip' && stats.nlink > 1) problem ??= UNSEEN.hardLink(this.#host);
    if (problem) this.#skipFile(idOfFile({ path: file, folder }), file, problem);
    else {
      const realPath = real === file ? undefined : real;
      files.push({ key, path: file, realPath, fingerprint: fingerprintOf(stats), folder });
    }
    return true;
  }

  #skipMisnamed(folder: Folder, name: string): void {
    const file = childPath(folder.path, name);
    if (folder.depth > 0) this.#skipFile(folder.name, file, UNSEEN.wrongFileName(this.#host, name));
    else this.#skipFile(name, file, UNSEEN.looseFile(this.#host), name !== SKILL_FILE);
  }

  #skipFile(id: string, file: string, problem: UnseenProblem, needsDescription = false): void {
    this.skippedFiles.push({ id, path: file, problem, needsDescription });
  }

  #skipInside(folder: Folder): void {
    const problem = UNSEEN.insideSkill(this.#host, folder.name);
    this.skippedFolders.push({ folder, problem, isOneOfMany: true, isSkill: true });
  }

  #skipFolder(folder: Folder, problem: UnseenProblem, isOneOfMany: boolean): void {
    if (!isAmongAssets(folder) && this.skippedFolders.length < LIMITS.foldersPerRoot)
      this.skippedFolders.push({ folder, problem, isOneOfMany });
  }
}

/** The order of a host that sorts whole paths, in which `a-b/` comes before `a/`. */
export const asPaths = (a: string, b: string) => (`${a}/` < `${b}/` ? -1 : 1);
