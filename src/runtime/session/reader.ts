// Reads a skill for a person: the files of its folder, and the text of one of them. It goes by a path alone, so the
// skill need not be valid, seen by any agent, or installed.

import fs from 'node:fs';
import path from 'node:path';
import { readAt, tryLstat, tryStat, withRegularFile } from '../disk/files.ts';
import { describeBytes, formatSize, LIMITS } from '../model/limits.ts';
import { errorCode, errorMessage, ok, type Result, refuse } from '../model/result.ts';
import { formatNumber } from '../model/wording.ts';
import { decodeText, detectEncoding, isBinary, MARKDOWN_FILE } from '../scan/content.ts';
import { lineAt, splitFrontmatter } from '../scan/frontmatter.ts';
import { findWayOut, readNames, type SkillFolder, TOOL_FOLDER } from '../scan/skill-files.ts';
import type { Item } from './data.ts';

export { findSkillFolder, type SkillFolder } from '../scan/skill-files.ts';

export interface FileListing {
  /** Paths from the skill's folder. One that ends in a slash is a folder whose files are not listed with these. */
  names: readonly string[];
  /** Why there are no more. */
  problem?: string;
}

/** Past this many files, a folder is one row that can be opened. */
const MOST_FILES_UNFOLDED = 500;

function tryReadNames(folder: string, below: string, most: number): string[] {
  try {
    const names = readNames(folder, below, most);
    return names.length > most ? [] : names;
  } catch {
    // The folder stays a row, and opening that tells why it cannot be read.
    return [];
  }
}

/** The skill's other files, or those in its folder `below`, which ends in a slash. It follows no link to find them. */
export function listFiles(skill: SkillFolder, below = ''): FileListing {
  if (skill.isLone) return { names: [] };
  try {
    const own = readNames(skill.folder, below, LIMITS.listedFiles);
    const names = new Set(own.slice(0, LIMITS.listedFiles).sort());
    let room = MOST_FILES_UNFOLDED - names.size;
    // A set's loop reaches what is added meanwhile, so the nearest folders are unfolded first.
    for (const name of names) {
      if (room <= 0) break;
      const inside = name.endsWith('/') && !TOOL_FOLDER.test(name) ? tryReadNames(skill.folder, name, room) : [];
      if (inside.length > 0) names.delete(name);
      for (const inner of inside) names.add(inner);
      room -= inside.length;
    }
    names.delete(skill.main);
    const isCut = own.length > LIMITS.listedFiles;
    return {
      names: [...names].sort(),
      problem: isCut ? `Only ${formatNumber(LIMITS.listedFiles)} files of this folder are listed.` : undefined,
    };
  } catch (error) {
    return { names: [], problem: `The folder cannot be listed: ${errorMessage(error)}.` };
  }
}

/** Its key is its name in a listing. */
export interface FileEntry extends Item {
  isFolder: boolean;
  size?: number;
  isExecutable: boolean;
  linkTo?: string;
  /** Why it is not opened, as far as that shows without reading it. */
  refusal?: string;
}

function whyUnread(skill: SkillFolder, name: string, stats: fs.Stats | undefined): string | undefined {
  const outside = findWayOut(skill, name);
  if (outside) return `${name} is a link out of the skill's folder, to ${outside}, so it is not opened.`;
  if (!stats && tryLstat(path.join(skill.folder, name))) return `${name} is a link that leads nowhere, or in a loop.`;
  if (!stats || stats.isDirectory()) return undefined;
  if (!stats.isFile()) return `${name} is a pipe, a socket or a device, so it is not opened.`;
  return stats.size > LIMITS.readerBytes
    ? `${name} is too large to show: it has ${formatSize(stats.size)}, and the limit is ${describeBytes(LIMITS.readerBytes)}.`
    : undefined;
}

export function readEntry(skill: SkillFolder, name: string): FileEntry {
  const file = path.join(skill.folder, name);
  const stats = tryStat(file);
  return {
    key: name,
    isFolder: stats?.isDirectory() === true,
    size: stats?.isFile() ? stats.size : undefined,
    isExecutable: stats?.isFile() === true && (stats.mode & 0o111) !== 0,
    linkTo: tryLstat(file)?.isSymbolicLink() ? fs.readlinkSync(file) : undefined,
    refusal: whyUnread(skill, name, stats),
  };
}

/** Text that differs whenever the file, or what lies beside it, may have changed. */
export const readVersion = ({ folder }: SkillFolder, name: string) =>
  [folder, path.join(folder, name)]
    .map(tryStat)
    .map((stats) => `${stats?.ino} ${stats?.size} ${stats?.ctimeMs}`)
    .join();

export interface FileText {
  size: number;
  /** Absent for plain UTF-8. */
  encoding?: string;
  isMarkdown: boolean;
  /** As it is written, with the lines of dashes around it. Where those do not close, all of the file. */
  frontmatter?: string;
  body: string;
}

function splitText(bytes: Buffer, name: string, isMarkdown: boolean): Result<FileText> {
  const decoded = decodeText(bytes);
  if (isBinary(decoded, isMarkdown))
    return refuse('binary', `${name} is not shown: it is binary, and not UTF-8 or UTF-16 text.`);
  const text = decoded.replace(/^\uFEFF/, '').replaceAll('\r\n', '\n');
  if (lineAt(text, text.length - 1) > LIMITS.readerLines)
    return refuse('too_large', `${name} is too long to show: the limit is ${formatNumber(LIMITS.readerLines)} lines.`);
  const split = isMarkdown ? splitFrontmatter(text) : undefined;
  const bodyStart = split?.kind === 'block' ? split.bodyStart : split?.kind === 'unclosed' ? text.length : 0;
  const utf8 = decoded.startsWith('\uFEFF') ? 'UTF-8 with a byte order mark' : undefined;
  return ok({
    size: bytes.length,
    encoding: detectEncoding(bytes) === 'utf-8' ? utf8 : 'UTF-16',
    isMarkdown,
    frontmatter: text.slice(0, bodyStart) || undefined,
    body: text.slice(bodyStart),
  });
}

export function readText(skill: SkillFolder, name: string): Result<FileText> {
  const file = path.join(skill.folder, name);
  const refusal = whyUnread(skill, name, tryStat(file));
  if (refusal) return refuse('not_opened', refusal);
  try {
    const bytes = withRegularFile(file, (descriptor, size) =>
      readAt(descriptor, 0, Math.min(size, LIMITS.readerBytes)),
    );
    return splitText(bytes, name, name === skill.main || MARKDOWN_FILE.test(name));
  } catch (error) {
    const cause = errorCode(error) === 'ENOENT' ? 'it is not there' : errorMessage(error);
    return refuse('read_failed', `${name} cannot be read: ${cause}.`);
  }
}
