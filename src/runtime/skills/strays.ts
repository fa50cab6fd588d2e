import fs from 'node:fs';
import path from 'node:path';
import { LIMITS } from '../limits.ts';
import { errorMessage } from '../result.ts';
import type { Metadata, Root, Unseen } from './types.ts';

/** Something in a root that its owner probably takes for a skill, and that the host passes over without a word. */
export interface Stray extends Pick<Unseen, 'id' | 'path' | 'reason' | 'message' | 'remedy'> {
  /** Any Markdown file may lie in a root. It counts only if it describes itself as a skill does. */
  onlyIfLabelled?: boolean;
}

export const SKILL_FILE = 'SKILL.md';
export const NEAR_MISS = /^skills?\.(md|markdown)(\.(md|txt))?$/i;

export const unreadable = (host: string, id: string, file: string, error: unknown): Stray => ({
  id,
  path: file,
  reason: 'unreadable',
  message: `${host} cannot read it: ${errorMessage(error)}.`,
  remedy: 'Check its owner and permissions.',
});

export const looseFile = (host: string, id: string, file: string): Stray => ({
  id,
  path: file,
  reason: 'no_folder',
  message: `This file lies directly in the root, and ${host} reads only FOLDER/${SKILL_FILE}.`,
  remedy: `Move it into a folder of its own, as ${SKILL_FILE}.`,
  onlyIfLabelled: id !== SKILL_FILE,
});

export const wrongFileName = (host: string, id: string, file: string): Stray => ({
  id,
  path: file,
  reason: 'wrong_file_name',
  message: `Its file is called ${path.basename(file)}, and ${host} looks for exactly ${SKILL_FILE}.`,
  remedy: `Rename it to ${SKILL_FILE}.`,
});

export const notAFile = (id: string, file: string): Stray => ({
  id,
  path: file,
  reason: 'not_a_file',
  message: `${SKILL_FILE} is not a regular file.`,
  remedy: 'Replace it with one.',
});

export const brokenLink = (id: string, link: string): Stray => ({
  id,
  path: link,
  reason: 'broken_link',
  message: `It is a link to ${fs.readlinkSync(link)}, which leads nowhere.`,
  remedy: 'Remove it, or put the real folder here.',
});

/** Gives each stray the name and description that its file has, where they can be made out. */
export async function labelled(
  strays: readonly Stray[],
  { scope, source }: Root,
  read: (file: string) => Promise<Metadata>,
): Promise<Unseen[]> {
  const unseen: Unseen[] = [];
  for (const { onlyIfLabelled, ...stray } of strays) {
    const labels = await read(stray.path).catch(() => undefined);
    if (onlyIfLabelled && !labels?.description) continue;
    unseen.push({ ...stray, scope, source, name: labels?.name || stray.id, description: labels?.description ?? '' });
  }
  return unseen;
}

export const belowSearch = (host: string, id: string, folder: string): Stray => ({
  id,
  path: folder,
  reason: 'too_deep',
  message: `It lies below the ${LIMITS.folderDepth} levels that skilltop searches. ${host} has no such limit, and may find skills here.`,
  remedy: 'Move it nearer to the root.',
});
