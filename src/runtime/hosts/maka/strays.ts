import fs, { type Dirent } from 'node:fs';
import path from 'node:path';
import { errorMessage } from '../../result.ts';
import type { Scanner } from '../../skills/scanner.ts';
import type { Unseen } from '../../skills/types.ts';

/** Something in a root that its owner probably takes for a skill, and that Maka passes over without a word. */
export interface Stray extends Pick<Unseen, 'id' | 'path' | 'reason' | 'message' | 'remedy'> {
  /** Any Markdown file may lie in a root. It counts only if it describes itself as a skill does. */
  onlyIfLabelled?: boolean;
}

const SKILL_FILE = 'SKILL.md';
const NEAR_MISS = /^skills?\.(md|markdown)(\.(md|txt))?$/i;
const DEEPEST_LEVEL = 6;
// A link may lead anywhere, so little is searched behind one.
const DEEPEST_LEVEL_BEHIND_LINK = 2;
const MOST_FOLDERS_SEARCHED = 2000;
const NEVER_SEARCHED = new Set(['node_modules', '.git']);

export const unreadable = (id: string, file: string, error: unknown): Stray => ({
  id,
  path: file,
  reason: 'unreadable',
  message: `Maka cannot read it: ${errorMessage(error)}.`,
  remedy: 'Check its owner and permissions.',
});

/** The strays at or below an entry of a root that is not a skill. */
export function straysIn(scanner: Scanner, root: string, entry: Dirent): Stray[] {
  const id = entry.name;
  if (NEVER_SEARCHED.has(id)) return [];
  const place = path.join(root, id);
  try {
    if (entry.isDirectory()) return inFolder(scanner, id, place);
    if (/\.md$/i.test(id)) return [looseFile(id, place)];
    return entry.isSymbolicLink() ? behindLink(scanner, id, place) : [];
  } catch (error) {
    return [unreadable(id, place, error)];
  }
}

const looseFile = (id: string, file: string): Stray => ({
  id,
  path: file,
  reason: 'no_folder',
  message: 'This file lies directly in the root, and Maka reads only FOLDER/SKILL.md.',
  remedy: `Move it into a folder of its own, as ${SKILL_FILE}.`,
  onlyIfLabelled: id !== SKILL_FILE,
});

function behindLink(scanner: Scanner, id: string, link: string): Stray[] {
  const target = fs.readlinkSync(link);
  if (!fs.existsSync(link)) {
    const message = `It is a link to ${target}, which leads nowhere.`;
    return [{ id, path: link, reason: 'broken_link', message, remedy: 'Remove it, or put the real folder here.' }];
  }
  if (!fs.statSync(link).isDirectory()) return [];
  return skillFilesBelow(scanner, link, DEEPEST_LEVEL_BEHIND_LINK).map((file) => ({
    id: path.basename(path.dirname(file)),
    path: file,
    reason: 'symlinked_folder',
    message: `${id} is a link to ${target}, and Maka does not follow links in a root.`,
    remedy: "Put the skill's real folder in this root, and link to it from the other place.",
  }));
}

function inFolder(scanner: Scanner, id: string, folder: string): Stray[] {
  return skillFilesBelow(scanner, folder, DEEPEST_LEVEL).map((file): Stray => {
    const stray = (reason: string, message: string, remedy: string) => ({ id, path: file, reason, message, remedy });
    if (path.dirname(file) !== folder) {
      const message = `It lies below ${id}/, and Maka looks only one folder deep.`;
      return {
        ...stray('too_deep', message, 'Move its folder up into the root.'),
        id: path.basename(path.dirname(file)),
      };
    }
    if (path.basename(file) !== SKILL_FILE) {
      const message = `Its file is called ${path.basename(file)}, and Maka looks for exactly ${SKILL_FILE}.`;
      return stray('wrong_file_name', message, `Rename it to ${SKILL_FILE}.`);
    }
    if (fs.lstatSync(file).isSymbolicLink()) {
      const message = `${SKILL_FILE} is a link to ${fs.readlinkSync(file)}, and Maka does not follow it.`;
      return stray('symlinked_file', message, 'Put the real file here, and link to it from the other place.');
    }
    return stray('not_a_file', `${SKILL_FILE} is not a regular file.`, 'Replace it with one.');
  });
}

/** Breadth first, and never inside a folder that holds a skill: that may have thousands of assets. */
function skillFilesBelow(scanner: Scanner, top: string, deepest: number): string[] {
  const files: string[] = [];
  const queue = [{ folder: top, level: 1 }];
  for (const { folder, level } of queue) {
    let entries: Dirent[];
    try {
      entries = scanner.list(folder);
    } catch (error) {
      if (folder === top) throw error;
      continue;
    }
    const skillFile =
      entries.find(({ name }) => name === SKILL_FILE) ?? entries.find(({ name }) => NEAR_MISS.test(name));
    if (skillFile) files.push(path.join(folder, skillFile.name));
    if (skillFile || level === deepest) continue;
    for (const entry of entries) {
      const searched = entry.isDirectory() && !NEVER_SEARCHED.has(entry.name);
      if (searched && queue.length < MOST_FOLDERS_SEARCHED)
        queue.push({ folder: path.join(folder, entry.name), level: level + 1 });
    }
  }
  return files;
}
