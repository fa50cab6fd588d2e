import fs, { type Dirent } from 'node:fs';
import path from 'node:path';
import { NEAR_MISS, SKILL_FILE } from '../../model/skill.ts';
import type { Scanner } from '../../skills/scanner.ts';
import { brokenLink, looseFile, notAFile, type SkippedFile, unreadable, wrongFileName } from '../../skills/unseen.ts';

const DEEPEST_LEVEL = 6;
// A link may lead anywhere, so little is searched behind one.
const DEEPEST_LEVEL_BEHIND_LINK = 2;
const MOST_FOLDERS_SEARCHED = 2000;
const NEVER_SEARCHED = new Set(['node_modules', '.git']);

/** The strays at or below an entry of a root that is not a skill. `followed` gathers the folders that links led to. */
export function straysIn(scanner: Scanner, root: string, entry: Dirent, followed: Set<string>): SkippedFile[] {
  const id = entry.name;
  if (NEVER_SEARCHED.has(id)) return [];
  const place = path.join(root, id);
  try {
    if (entry.isDirectory()) return inFolder(scanner, id, place);
    if (/\.md$/i.test(id)) return [looseFile('Maka', id, place)];
    return entry.isSymbolicLink() ? behindLink(scanner, id, place, followed) : [];
  } catch (error) {
    return [unreadable('Maka', id, place, error)];
  }
}

function behindLink(scanner: Scanner, id: string, link: string, followed: Set<string>): SkippedFile[] {
  const target = fs.readlinkSync(link);
  if (!fs.existsSync(link)) return [brokenLink(id, link)];
  if (!fs.statSync(link).isDirectory()) return [];
  const real = fs.realpathSync.native(link);
  const files = followed.has(real)
    ? [path.join(link, SKILL_FILE)].filter(fs.existsSync)
    : skillFilesBelow(scanner, link, DEEPEST_LEVEL_BEHIND_LINK);
  followed.add(real);
  return files.map((file) => ({
    id: path.basename(path.dirname(file)),
    path: file,
    code: 'symlinked_folder',
    severity: 'warning',
    message: `${id} is a link to ${target}, and Maka does not follow links in a root.`,
    remedy: "Put the skill's real folder in this root, and link to it from the other place.",
  }));
}

function inFolder(scanner: Scanner, id: string, folder: string): SkippedFile[] {
  return skillFilesBelow(scanner, folder, DEEPEST_LEVEL).map((file): SkippedFile => {
    const stray = (code: string, message: string, remedy: string) =>
      ({ id, path: file, code, severity: 'warning', message, remedy }) as const;
    if (path.dirname(file) !== folder) {
      const message = `It lies below ${id}/, and Maka looks only one folder deep.`;
      return {
        ...stray('too_deep', message, 'Move its folder up into the root.'),
        id: path.basename(path.dirname(file)),
      };
    }
    if (path.basename(file) !== SKILL_FILE) return wrongFileName('Maka', id, file);
    if (fs.lstatSync(file).isSymbolicLink()) {
      const message = `${SKILL_FILE} is a link to ${fs.readlinkSync(file)}, and Maka does not follow it.`;
      return stray('symlinked_file', message, 'Put the real file here, and link to it from the other place.');
    }
    return notAFile(id, file);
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
