// Lists the files of a skill or a plugin within limits. It goes by a path alone, so the skill need not be installed.
import fs from 'node:fs';
import path from 'node:path';
import { childPath, resolveLinks, tryLstat, tryStat } from '../disk/files.ts';
import { isInside } from '../model/environment.ts';
import { LIMITS } from '../model/limits.ts';
import type { Unread } from '../model/power.ts';
import { errorCode } from '../model/result.ts';
import { type Fingerprint, SKILL_FILE } from '../model/skill.ts';
import { formatNumber } from '../model/wording.ts';
import { fingerprintOf } from './fingerprint.ts';

export interface SkillFolder {
  folder: string;
  /** The name of the skill's own file in it. */
  main: string;
  /** It is one file in a folder that it shares with other skills, as a command is. */
  isLone: boolean;
}

/** Any other Markdown file is a lone skill. */
export const isOwnFileName = (name: string) => /^skills?\.md/i.test(name);

/** `place` is a skill's folder, or its file. */
export function findSkillFolder(place: string): SkillFolder {
  const isOwnFile = isOwnFileName(path.basename(place));
  if (!isOwnFile && tryStat(place)?.isDirectory()) return { folder: place, main: SKILL_FILE, isLone: false };
  return { folder: path.dirname(place), main: path.basename(place), isLone: !isOwnFile };
}

/** Where a name really leads, if that is out of the folder. A skill whose own file is a link has two folders. */
export function findWayOut({ folder, main }: SkillFolder, name: string): string | undefined {
  const [real, realMain] = [resolveLinks(path.join(folder, name)), resolveLinks(path.join(folder, main))];
  const folders = [folder, resolveLinks(folder), ...(path.basename(realMain) === main ? [path.dirname(realMain)] : [])];
  return real === realMain || folders.some((own) => isInside(own, real)) ? undefined : real;
}

/** A folder that a tool fills, and no author. */
export const TOOL_FOLDER = /(^|\/)(\.git|\.venv|node_modules|__pycache__)\/$/;

/** A folder's own size grows with its entries. Up to this size, listing them all in one call is much the quickest. */
const SMALL_FOLDER_BYTES = 16 * 1024;

/** A folder's name ends in a slash. It stops one past `most`, so that a vast folder costs no more than a small one. */
export function readNames(folder: string, below: string, most: number): string[] {
  const place = childPath(folder, below);
  const nameOf = (entry: fs.Dirent) => below + entry.name + (entry.isDirectory() ? '/' : '');
  if (fs.statSync(place).size <= SMALL_FOLDER_BYTES)
    return fs
      .readdirSync(place, { withFileTypes: true })
      .slice(0, most + 1)
      .map(nameOf);
  const directory = fs.opendirSync(place, { bufferSize: 256 });
  try {
    const names: string[] = [];
    for (let entry = directory.readSync(); entry && names.length <= most; entry = directory.readSync())
      names.push(nameOf(entry));
    return names;
  } finally {
    directory.closeSync();
  }
}

export interface SkillFile {
  /** Its path from the folder, with forward slashes. */
  name: string;
  /** For a link, that of the file which it leads to. */
  fingerprint: Fingerprint;
  isExecutable: boolean;
  isLink?: boolean;
}

export interface SkillFiles {
  /** Regular files, and links to one inside the folder. The skill's own comes first, and then the nearest. */
  files: SkillFile[];
  /** Those that were listed, each with a final slash. The skill's own is the empty name. */
  folders: string[];
  /** All else: links out or to a folder, pipes, the folders of tools, and what lies past the limit. */
  unread: Unread[];
  /** There are more entries than the limit. */
  isPartial?: boolean;
}

function whyNotFollowed(skill: SkillFolder, link: string, target: fs.Stats | undefined): string | undefined {
  if (!target) return 'it is a link that leads nowhere, or in a loop';
  const outside = findWayOut(skill, link);
  if (outside) return `it is a link out of the folder, to ${outside}`;
  return target.isDirectory() ? 'it is a link to a folder' : undefined;
}

/** Lists at most `LIMITS.auditedFiles` entries, and opens no file. `isLeftOut` is asked of each name. */
export function listSkillFiles(skill: SkillFolder, isLeftOut?: (name: string) => boolean): SkillFiles {
  const { folder, main, isLone } = skill;
  const listing: SkillFiles = { files: [], folders: isLone ? [] : [''], unread: [] };
  const skip = (name: string, reason: string) => listing.unread.push({ file: name || '.', reason });

  function add(name: string): void {
    const file = childPath(folder, name);
    const entry = tryLstat(file);
    const isLink = entry?.isSymbolicLink();
    const stats = isLink ? tryStat(file) : entry;
    const fault = isLink && whyNotFollowed(skill, name, stats);
    if (fault) skip(name, fault);
    else if (stats?.isFile())
      listing.files.push({ name, fingerprint: fingerprintOf(stats), isExecutable: (stats.mode & 0o111) !== 0, isLink });
    else if (stats && !stats.isDirectory()) skip(name, 'it is a pipe, a socket or a device');
  }

  add(main);
  let room: number = LIMITS.auditedFiles;
  const { folders } = listing;
  // The loop reaches what is added meanwhile, so the nearest folders come first.
  for (const below of folders) {
    let names: string[];
    try {
      names = readNames(folder, below, room);
    } catch (error) {
      skip(below, `it cannot be listed (${errorCode(error)})`);
      continue;
    }
    // A vast folder gets half of the room, so that it cannot crowd out the folders beside it.
    if (names.length > room) {
      names.length = room >> 1;
      listing.isPartial = true;
      skip(below, `only ${formatNumber(LIMITS.auditedFiles)} files of a skill are looked at, and it has more`);
    }
    room -= names.length;
    for (const name of names.sort()) {
      if (name === main || isLeftOut?.(name)) continue;
      if (!name.endsWith('/')) add(name);
      else if (TOOL_FOLDER.test(name)) skip(name, 'it is the folder of a tool');
      else folders.push(name);
    }
  }
  return listing;
}
