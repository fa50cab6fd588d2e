// What looks like a skill and is passed over: the reasons, with one code for each in every host, and the search for
// such skills in the folders that the walker did not enter.
import fs from 'node:fs';
import path from 'node:path';
import { ancestorsOf, childPath, readIfPresent, resolveLinks } from '../disk/files.ts';
import { LIMITS } from '../model/limits.ts';
import type { Severity } from '../model/problem.ts';
import { errorMessage } from '../model/result.ts';
import { type Metadata, type Root, SKILL_FILE, type Unseen, type UnseenProblem } from '../model/skill.ts';
import { formatNumber } from '../model/wording.ts';
import { findDamage } from './damage.ts';
import type { FileTable, MetadataTable } from './file-table.ts';
import {
  ARCHIVE,
  CONFLICTED_COPY,
  type Folder,
  type Lister,
  linksIn,
  NEAR_SKILL_FILE,
  openSubfolder,
} from './listing.ts';
import type { Scanner } from './scanner.ts';
import type { Stray } from './strays.ts';

/** By default a warning: the file is sound, and only this host's rules keep it out. */
export const unseenProblem = (
  code: string,
  message: string,
  remedy: string,
  severity: Severity = 'warning',
): UnseenProblem => ({ code, severity, message, remedy });

const MAKE_ROOM =
  'Move skills to another root, or large folders out of this one. Disabling a skill makes no room here.';
const MOVE_UP = 'Move it nearer to the root.';

/** The reasons that hosts share. `host` is a label. Those about links read the link's target from the disk. */
export const UNSEEN = {
  unreadable: (host: string, error: unknown) =>
    unseenProblem(
      'unreadable',
      `${host} cannot read it: ${errorMessage(error)}.`,
      'Check its owner and permissions.',
      'error',
    ),
  notAFile: (name: string) =>
    unseenProblem('not_a_file', `${name} is not a regular file.`, 'Replace it with one.', 'error'),
  tooLarge: (host: string, bytes: number) =>
    unseenProblem(
      'too_large',
      `${host} skips a file of more than ${formatNumber(bytes)} bytes.`,
      'Move most of it into files beside it.',
      'error',
    ),
  wrongFileName: (host: string, name: string) =>
    unseenProblem(
      'wrong_file_name',
      `Its file is called ${name.trim() === name ? name : `"${name}"`}${CONFLICTED_COPY.test(name) ? ' after a sync conflict' : ''}, and ${host} looks for exactly ${SKILL_FILE}.`,
      `Rename it to ${SKILL_FILE}.`,
      'error',
    ),
  looseFile: (host: string, place = 'lies directly in the root') =>
    unseenProblem(
      'no_folder',
      `This file ${place}, and ${host} reads only FOLDER/${SKILL_FILE}.`,
      `Move it into a folder of its own, as ${SKILL_FILE}.`,
    ),
  brokenLink: (link: string) =>
    unseenProblem(
      'broken_link',
      `It is a link to ${fs.readlinkSync(link)}, which leads nowhere.`,
      'Remove it, or put the real folder here.',
    ),
  linkedFile: (host: string, link: string, followsFolders: boolean) =>
    unseenProblem(
      'symlinked_file',
      `${path.basename(link)} is a link to ${fs.readlinkSync(link)}, and ${host} does not follow it.`,
      followsFolders
        ? "Link the skill's whole folder instead."
        : 'Put the real file here, and link to it from the other place.',
    ),
  linkedFolder: (host: string, link: string) =>
    unseenProblem(
      'symlinked_folder',
      `${path.basename(link)} is a link to ${fs.readlinkSync(link)}, and ${host} does not follow links in this root.`,
      "Put the skill's real folder in this root, and link to it from the other place.",
    ),
  hardLink: (host: string) =>
    unseenProblem(
      'hard_link',
      `Its file has a second hard link, and ${host} skips such a file.`,
      'Replace it with a copy of itself.',
    ),
  hiddenFolder: (host: string, name: string) =>
    unseenProblem(
      'hidden_folder',
      `In this root, ${host} passes over a folder ${name.startsWith('.') ? `whose name starts with a dot, such as ${name}` : `called ${name}`}.`,
      'Rename that folder.',
    ),
  insideSkill: (host: string, outer: string) =>
    unseenProblem(
      'inside_skill',
      `It lies inside the skill ${outer}, and ${host} does not search a folder that has a ${SKILL_FILE}.`,
      'If it is meant as a skill of its own, move it out of that one.',
    ),
  rootIsSkill: (host: string) =>
    unseenProblem(
      'inside_skill',
      `A ${SKILL_FILE} lies directly in this root, so ${host} takes the whole root for one skill and searches no further.`,
      `Move that ${SKILL_FILE} into a folder of its own.`,
    ),
  sameFolder: (host: string, firstKey: string) =>
    unseenProblem(
      'same_folder',
      `It is the same folder as ${firstKey} in this root, and ${host} goes there only once.`,
      'Nothing is lost: it is one file under two names.',
      'note',
    ),
  tooDeep: (host: string, root: string, depth: number, followsLinks: boolean) =>
    depth === 1
      ? unseenProblem(
          'too_deep',
          `${host} looks only one folder deep, for FOLDER/${SKILL_FILE}.`,
          `Move its folder directly into ${root}${followsLinks ? ', or link to it from there' : ''}.`,
        )
      : unseenProblem('too_deep', `It lies below the ${depth} levels of folders that ${host} searches.`, MOVE_UP),
  pastSearchDepth: (host: string) =>
    unseenProblem(
      'too_deep',
      `It lies below the ${LIMITS.folderDepth} levels that skilltop searches. ${host} has no such limit, and may find skills here.`,
      MOVE_UP,
    ),
  folderLimit: (host: string, most: number) =>
    unseenProblem(
      'folder_limit',
      `${host} searches only the first ${formatNumber(most)} folders of a root, and this one comes later.`,
      MAKE_ROOM,
    ),
  entryLimit: (host: string, most: number) =>
    unseenProblem(
      'entry_limit',
      `${host} stops after ${formatNumber(most)} files and folders in a root, and this one comes later.`,
      MAKE_ROOM,
    ),
};

export interface SkippedFile {
  id: string;
  path: string;
  problem: UnseenProblem;
  /** It may be any Markdown page, so it counts only if it has a description, as a skill does. */
  needsDescription?: boolean;
}

export interface SkippedFolder {
  folder: Folder;
  problem: UnseenProblem;
  /** There may be thousands like it, such as those past the host's limit on a root's size. Only a full scan looks there. */
  isOneOfMany: boolean;
  /** The host takes its SKILL.md, and skips only what lies below. */
  isSkill?: true;
}

/** A file that the listing calls a stray, or without a name, a folder that is empty. */
export interface StrayEntry {
  folder: Folder;
  name?: string;
}

const EMPTY_SUBMODULE = unseenProblem(
  'empty_submodule',
  'It is a git submodule that was never checked out, so its folder is empty.',
  'Run git submodule update --init.',
);

const linkToFile = (host: string) =>
  unseenProblem(
    'symlinked_file',
    `It is a link to a ${SKILL_FILE}, and ${host} looks for a folder here.`,
    "Link the skill's whole folder instead.",
  );

function isSubmodule(scanner: Scanner, { real }: Folder): boolean {
  const top = ancestorsOf(path.dirname(real)).find((folder) => scanner.tryStat(childPath(folder, '.gitmodules')));
  if (!top) return false;
  const paths = readIfPresent(childPath(top, '.gitmodules'))
    ?.toString()
    .matchAll(/^\s*path\s*=\s*"?(.+?)"?\s*$/gm);
  return [...(paths ?? [])].some(([, below = '']) => path.resolve(top, below) === real);
}

/** A file's name without what an archiver, an editor or a desktop has added to it. */
const stemOf = (name: string) =>
  name
    .replace(/^\.(.+)\.icloud$/, '$1')
    .replace(ARCHIVE, '')
    .replace(/( - shortcut)?\.lnk$| alias$|(\.skill)?(\.(md[xc]?|markdown|txt|rtf|cloudf?))+$/i, '');

/** The strays that were meant as skills, each with its cause. */
export async function readStrays(
  scanner: Scanner,
  host: string,
  strays: readonly StrayEntry[],
  { scope, source }: Root,
  table: FileTable<Stray | null>,
): Promise<Unseen[]> {
  async function explain({ folder, name }: StrayEntry): Promise<Unseen | undefined> {
    const own = { scope, source, id: folder.name, name: folder.name, description: '' };
    if (name === undefined)
      return isSubmodule(scanner, folder) ? { ...own, path: folder.path, ...EMPTY_SUBMODULE } : undefined;
    const file = childPath(folder.path, name);
    const stray = await table.readIfPresent(file);
    if (!stray) return undefined;
    const stem = stemOf(name);
    const holdsSkill = (below?: string) => below && scanner.tryStat(path.join(folder.real, below, SKILL_FILE));
    // An archive or a shortcut that lies beside the skill itself takes nothing from the model.
    if (stray.problem && (holdsSkill(stem) || holdsSkill(stray.name))) return undefined;
    const isFoldersFile =
      folder.depth > 0 &&
      (NEAR_SKILL_FILE.test(name) || CONFLICTED_COPY.test(name) || [stem, stray.name].includes(folder.name));
    const problem =
      stray.problem ??
      (path.basename(resolveLinks(file)) === SKILL_FILE && folder.depth === 0 ? linkToFile(host) : undefined) ??
      (isFoldersFile
        ? UNSEEN.wrongFileName(host, name)
        : UNSEEN.looseFile(host, folder.depth > 0 ? 'has no folder of its own' : undefined));
    const id = isFoldersFile ? folder.name : stem;
    return { ...own, id, name: stray.name || id, description: stray.description ?? '', path: file, ...problem };
  }
  const unseen: Unseen[] = [];
  for (const entry of strays) {
    // What cannot be read shows no sign of being a skill.
    const found = await explain(entry).catch(() => undefined);
    if (found) unseen.push(found);
  }
  return unseen;
}

const PACKAGES_AND_HISTORY = new Set(['.git', '.venv', 'node_modules']);

/** A skill below such a folder was not put there to be found. */
export const isPackagesOrHistory = ({ name }: Folder) => PACKAGES_AND_HISTORY.has(name);

/** Inside a skill, a SKILL.md in such a folder is a sample or a leftover. */
const ASSET_FOLDER =
  /^[._]|^(node_modules|assets|scripts|references?|resources|docs?|(example|sample|template|fixture|test|eval)s?)$/i;

const topLevelFolder = (folder: Folder): Folder => (folder.parent?.parent ? topLevelFolder(folder.parent) : folder);

/**
 * The skill files at or below skipped folders, each with its folder's problem. It goes breadth first, and never into a
 * skill, which may have thousands of assets. It also leaves out the real paths in `searched`, and adds its own.
 */
export function searchSkippedFolders(
  scanner: Scanner,
  lister: Lister,
  skipped: readonly SkippedFolder[],
  searched: Set<string>,
): SkippedFile[] {
  const found: SkippedFile[] = [];
  /** How many folders have been opened below each entry of the root. */
  const opened = new Map<Folder, number>();

  function lookIn(folder: Folder, { folder: start, problem, isSkill }: SkippedFolder): Folder[] {
    const isTaken = isSkill && folder === start;
    const add = (name: string) =>
      found.push({
        id: folder.name,
        path: childPath(folder.path, name),
        problem,
        needsDescription: name !== SKILL_FILE,
      });
    if (!isTaken && scanner.tryStat(childPath(folder.real, SKILL_FILE))) {
      add(SKILL_FILE);
      if (folder.depth > 0) return [];
    }
    if (isPackagesOrHistory(folder) || searched.has(folder.real)) return [];
    searched.add(folder.real);
    const listing = lister.list(folder, folder.path);
    if (!isSkill) for (const name of listing.files ?? []) add(name);
    if (folder.depth - start.depth + 1 === LIMITS.unseenDepth) return [];
    const [entry, links] = [topLevelFolder(start), linksIn(listing)];
    const before = opened.get(entry) ?? 0;
    const folders = listing.folders?.filter((name) => !(isSkill && ASSET_FOLDER.test(name)));
    const names = folders?.slice(0, LIMITS.unseenFolders - before) ?? [];
    opened.set(entry, before + names.length);
    return names
      .filter((name) => !links.has(name) || scanner.tryStat(childPath(folder.real, name))?.isDirectory())
      .map((name) => openSubfolder(scanner, folder, name, links.has(name)));
  }

  for (const start of skipped) {
    const queue = [start.folder];
    for (const folder of queue) {
      try {
        queue.push(...lookIn(folder, start));
      } catch {
        // The host does not come here, so a folder that cannot be read is no fault.
      }
    }
  }
  return found;
}

/** Some hosts take a description from the body. Any README has a body, so that is no sign of a skill. */
const hasOwnDescription = ({ issues, hints }: Metadata) =>
  !hints.some(({ code }) => code === 'description_from_body') || issues.some(({ field }) => field === 'frontmatter');

/** Gives each skipped file the name and description that it has, where they can be made out. */
export async function readUnseen(
  skipped: readonly SkippedFile[],
  { scope, source }: Root,
  table: MetadataTable,
): Promise<Unseen[]> {
  const unseen: Unseen[] = [];
  for (const { id, path, problem, needsDescription } of skipped) {
    const metadata = await table.readFile(path).catch(() => undefined);
    const damage = metadata && (findDamage(metadata) as UnseenProblem | undefined);
    const { name = '', description = '' } = metadata && !damage && hasOwnDescription(metadata) ? metadata : {};
    // A new name would not mend a file that holds something else.
    const cause = damage && problem.code === 'wrong_file_name' ? { ...problem, ...damage } : problem;
    if (description || !needsDescription)
      unseen.push({ id, path, ...cause, scope, source, name: name || id, description });
  }
  return unseen;
}
