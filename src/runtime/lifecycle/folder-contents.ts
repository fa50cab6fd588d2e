// What lies in and around a skill's folder: its files, the links that lead into it, and what version control holds of it.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { groupBy, oncePerText } from '../collections.ts';
import { digestOfFile } from '../digest.ts';
import { type Environment, isInside } from '../environment.ts';
import { realOrSame, statOrNothing } from '../files.ts';
import { ancestorsOf } from '../hosts/start-folder.ts';
import { SKILL_FILE } from '../model/skill.ts';
import { entriesBelow, isGitData } from './copy.ts';
import { placeOf } from './routes.ts';

export const MOST_FILES_COMPARED = 2000;
const PERMISSIONS = 0o777;

export interface FileDifference {
  name: string;
  /** Absent where both folders have it. */
  only?: 'left' | 'right';
}

/** Gives text that is equal for equal entries. A file that cannot be read equals only itself. */
function signatureOf(folder: string, name: string, stats: fs.Stats): string {
  const entry = path.join(folder, name);
  if (name === SKILL_FILE) return `mode ${fs.statSync(entry).mode & PERMISSIONS}`;
  if (stats.isDirectory()) return isGitData(name) ? `history ${entry}` : 'folder';
  if (!stats.isSymbolicLink()) return `file ${stats.mode & PERMISSIONS} ${digestOfFile(entry) ?? entry}`;
  // The same relative link leads to different places from different folders, unless it stays inside.
  const target = path.resolve(path.dirname(entry), fs.readlinkSync(entry));
  return isInside(folder, target) ? `link ${fs.readlinkSync(entry)}` : `link out ${realOrSame(target)}`;
}

/** By name, the entries of a skill's folder. A command file has no folder, and so none. Nothing where there are too many. */
function readEntries(skillFile: string): Map<string, () => string> | undefined {
  const entries = new Map<string, () => string>();
  if (path.basename(skillFile) !== SKILL_FILE) return entries;
  const folder = realOrSame(path.dirname(skillFile));
  for (const { name, stats } of entriesBelow(folder)) {
    if (entries.size > MOST_FILES_COMPARED) return undefined;
    // A folder that holds something is told by its entries.
    entries.delete(path.dirname(name));
    entries.set(name, () => signatureOf(folder, name, stats));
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

/** Every link below these roots, with the real places that it leads to. It follows only links to a skill's folder. */
export function findLinks(roots: Iterable<string>): { link: string; target: string }[] {
  const links: { link: string; target: string }[] = [];
  const folders = new Set(Array.from(roots, realOrSame));
  for (const folder of folders) {
    try {
      for (const entry of fs.readdirSync(folder, { withFileTypes: true })) {
        if (entry.isFile() || entry.name === '.git' || entry.name === 'node_modules') continue;
        const link = path.join(folder, entry.name);
        if (entry.isDirectory()) folders.add(link);
        if (!entry.isSymbolicLink()) continue;
        const [next, last] = [placeOf(path.resolve(folder, fs.readlinkSync(link))), realOrSame(link)];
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

const OTHER_VERSION_CONTROL = ['.hg', '.svn', '.jj', '.sl'];

/** Gives a function that tells what version control holds of a real file or folder, or nothing if it holds none of it. */
export function trackedFilesReader({ variables }: Environment): (entry: string) => Tracked | undefined {
  const readFolder = oncePerText((folder) => {
    const has = (top: string, name: string) => fs.existsSync(path.join(top, name));
    // In a linked worktree or a submodule, .git is a file.
    const isGit = (top: string) => has(top, '.git/HEAD') || statOrNothing(path.join(top, '.git'))?.isFile();
    const repository = ancestorsOf(folder).find(
      (top) => isGit(top) || OTHER_VERSION_CONTROL.some((name) => has(top, name)),
    );
    if (repository === undefined) return undefined;
    if (!isGit(repository)) return { repository };
    // A repository's own settings could otherwise have git start a program or fetch.
    const { status, stdout } = spawnSync('git', ['-C', folder, '-c', 'core.fsmonitor=false', 'ls-files', '-z'], {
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
