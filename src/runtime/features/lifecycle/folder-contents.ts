// What lies in and around a skill's folder: its files, the links that lead into it, and what version control holds of it.

import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { looksPrivate } from '../../changes/reach.ts';
import { ancestorsOf, readFileDigest, readIfPresent, resolveLinks, tryLstat } from '../../disk/files.ts';
import { groupBy, memoize } from '../../model/collections.ts';
import { type Environment, isInside } from '../../model/environment.ts';
import { describeBytes, LIMITS } from '../../model/limits.ts';
import type { FolderContent } from '../../model/plan.ts';
import { ok, type Result, refuse } from '../../model/result.ts';
import { SKILL_FILE } from '../../model/skill.ts';
import { formatNumber } from '../../model/wording.ts';
import { resolveParent } from './locations.ts';

export const MOST_FILES_COMPARED = 2000;
const PERMISSIONS = 0o777;
const OTHER_VERSION_CONTROL = ['.hg', '.svn', '.jj', '.sl'];

const isGitData = (name: string) => path.basename(name) === '.git';

/** Every entry below a folder, by its path from there. It enters no link and no `.git`. */
function* walkFolder(folder: string, below = ''): Generator<{ name: string; stats: fs.Stats }> {
  for (const entry of fs.readdirSync(path.join(folder, below)).sort()) {
    const name = path.join(below, entry);
    const stats = fs.lstatSync(path.join(folder, name));
    yield { name, stats };
    if (stats.isDirectory() && !isGitData(name)) yield* walkFolder(folder, name);
  }
}

/** Why a link would lead elsewhere in a copy. A `..` is allowed only at its start, since after a link it could climb out. */
function whyLinkBreaks(folder: string, name: string): string | undefined {
  const link = path.join(folder, name);
  const target = fs.readlinkSync(link);
  const steps = target.split(path.sep).filter((step) => step !== '' && step !== '.');
  const climbs = steps.lastIndexOf('..') + 1;
  const staysInside = climbs < name.split(path.sep).length && steps.slice(0, climbs).every((step) => step === '..');
  if (path.isAbsolute(target) || !staysInside) return `${name} is a link out of the folder, to ${target}`;
  if (steps.some(isGitData) || !fs.existsSync(link)) return `${name} is a link to ${target}, which the copy would lack`;
  return undefined;
}

/** The content of a copy that needs nothing outside itself. `leftOut` names paths in the folder that it goes without. */
export function planFolderCopy(skillFolder: string, leftOut: readonly string[] = []): Result<FolderContent> {
  const folder = fs.realpathSync.native(skillFolder);
  const refuseCopy = (cause: string) => refuse('not_copyable', `${skillFolder} is not copied: ${cause}.`);
  const without = [...leftOut];
  const privateFiles: string[] = [];
  let [count, total] = [0, 0];
  for (const { name, stats } of walkFolder(folder)) {
    total += stats.size;
    if (++count > LIMITS.copiedFiles)
      return refuseCopy(`it has more than the ${formatNumber(LIMITS.copiedFiles)} files that skilltop copies`);
    if (total > LIMITS.copiedBytes)
      return refuseCopy(`it is larger than the ${describeBytes(LIMITS.copiedBytes)} that skilltop copies`);
    if (looksPrivate(path.basename(name), stats.isDirectory())) privateFiles.push(name);
    if (isGitData(name)) without.push(name);
    else if (!stats.isFile() && !stats.isDirectory() && name !== SKILL_FILE) {
      const cause = stats.isSymbolicLink() ? whyLinkBreaks(folder, name) : `${name} is no regular file`;
      if (cause) return refuseCopy(cause);
    }
  }
  const file = path.join(folder, SKILL_FILE);
  // Some agents pass over a SKILL.md that is a link.
  const bytes = fs.lstatSync(file).isSymbolicLink() ? readIfPresent(file) : undefined;
  return ok({ copyOf: folder, without, privateFiles, files: bytes && new Map([[SKILL_FILE, { bytes }]]) });
}

export interface FileDifference {
  name: string;
  /** Absent where both folders have it. */
  only?: 'left' | 'right';
}

/** Gives text that is equal for equal entries. A file that cannot be read equals only itself. */
function readSignature(folder: string, name: string, stats: fs.Stats): string {
  const entry = path.join(folder, name);
  if (name === SKILL_FILE) return `mode ${fs.statSync(entry).mode & PERMISSIONS}`;
  if (stats.isDirectory()) return isGitData(name) ? `history ${entry}` : 'folder';
  if (!stats.isSymbolicLink()) return `file ${stats.mode & PERMISSIONS} ${readFileDigest(entry) ?? entry}`;
  // The same relative link leads to different places from different folders, unless it stays inside.
  const target = path.resolve(path.dirname(entry), fs.readlinkSync(entry));
  return isInside(folder, target) ? `link ${fs.readlinkSync(entry)}` : `link out ${resolveLinks(target)}`;
}

/** A way to read the signature of each entry in a skill's folder, by name, or nothing where there are too many. */
function readEntries(skillFile: string): Map<string, () => string> | undefined {
  const entries = new Map<string, () => string>();
  // A command file has no folder of its own.
  if (path.basename(skillFile) !== SKILL_FILE) return entries;
  const folder = resolveLinks(path.dirname(skillFile));
  for (const { name, stats } of walkFolder(folder)) {
    if (entries.size > MOST_FILES_COMPARED) return undefined;
    // Only an empty folder needs an entry, since any other shows in the paths of its files.
    entries.delete(path.dirname(name));
    entries.set(name, () => readSignature(folder, name, stats));
  }
  return entries;
}

/**
 * How the folders of two skill files differ in files, permissions and links, apart from the text of SKILL.md.
 * Gives nothing where there are too many files to compare, and throws where a folder cannot be read.
 */
export function compareFolders(leftFile: string, rightFile: string): FileDifference[] | undefined {
  const [left, right] = [readEntries(leftFile), readEntries(rightFile)];
  if (!left || !right) return undefined;
  return [...new Set([...left.keys(), ...right.keys()])].flatMap((name): FileDifference[] => {
    const [a, b] = [left.get(name), right.get(name)];
    if (a && b) return a() === b() ? [] : [{ name }];
    return name === SKILL_FILE ? [] : [{ name, only: a ? 'left' : 'right' }];
  });
}

const LARGEST_TEXT_BYTES = 1 << 20;

/** The files of a skill that are small enough to be its instructions or scripts. */
export function findTextFiles(skillFile: string): string[] {
  if (path.basename(skillFile) !== SKILL_FILE) return [skillFile];
  const folder = path.dirname(skillFile);
  return [...walkFolder(folder)].flatMap(({ name, stats }) =>
    name === SKILL_FILE || (stats.isFile() && stats.size <= LARGEST_TEXT_BYTES) ? path.join(folder, name) : [],
  );
}

/** Every link below these roots, with the real places that it leads to. It follows only links to a skill's folder. */
export function findLinks(roots: Iterable<string>): { link: string; target: string }[] {
  const links: { link: string; target: string }[] = [];
  const folders = new Set(Array.from(roots, resolveLinks));
  for (const folder of folders) {
    try {
      for (const entry of fs.readdirSync(folder, { withFileTypes: true })) {
        if (entry.isFile() || entry.name === '.git' || entry.name === 'node_modules') continue;
        const link = path.join(folder, entry.name);
        if (entry.isDirectory()) folders.add(link);
        if (!entry.isSymbolicLink()) continue;
        const [next, last] = [resolveParent(path.resolve(folder, fs.readlinkSync(link))), resolveLinks(link)];
        for (const target of new Set([next, last])) links.push({ link, target });
        if (fs.existsSync(path.join(last, SKILL_FILE))) folders.add(last);
      }
    } catch {
      // No agent reads a folder that is absent or unreadable either.
    }
  }
  return links;
}

export interface Tracked {
  repository: string;
  /** Paths below the entry, where an empty one is the entry itself. Absent where they cannot be told. */
  files?: readonly string[];
}

/** Gives a function that tells what version control holds of a real file or folder, or nothing if it holds none of it. */
export function trackedFilesReader({ variables }: Environment): (entry: string) => Tracked | undefined {
  const readFolder = memoize((folder) => {
    const has = (top: string, name: string) => fs.existsSync(path.join(top, name));
    // In a linked worktree or a submodule, .git is a file.
    const isGit = (top: string) => has(top, '.git/HEAD') || tryLstat(path.join(top, '.git'))?.isFile();
    const repository = ancestorsOf(folder).find(
      (top) => isGit(top) || OTHER_VERSION_CONTROL.some((name) => has(top, name)),
    );
    if (repository === undefined) return undefined;
    if (!isGit(repository)) return { repository };
    // A repository's own settings could otherwise have git start a program or fetch.
    const { status, stdout } = spawnSync('git', ['-C', folder, '-c', 'core.fsmonitor=false', 'ls-files', '-z'], {
      // Windows looks for a program in the working directory first, and a project could bring a git.exe.
      cwd: '/',
      env: { PATH: variables.PATH, HOME: variables.HOME, GIT_NO_LAZY_FETCH: '1' },
      encoding: 'utf8',
      maxBuffer: 2 ** 28,
      timeout: 10_000,
    });
    if (status !== 0) return { repository };
    return { repository, byEntry: groupBy(stdout.split('\0'), (file) => file.split('/')[0]) };
  });
  return (entry) => {
    const read = readFolder(path.dirname(entry));
    if (!read?.byEntry) return read;
    const name = path.basename(entry);
    const files = read.byEntry.get(name)?.map((file) => file.slice(name.length + 1));
    return files && { repository: read.repository, files };
  };
}
