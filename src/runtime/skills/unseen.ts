import fs from 'node:fs';
import path from 'node:path';
import { LIMITS } from '../limits.ts';
import {
  type Diagnostic,
  type Metadata,
  type Root,
  SKILL_FILE,
  type Unseen,
  type UnseenProblem,
} from '../model/skill.ts';
import { errorMessage } from '../result.ts';
import { formatNumber } from '../wording.ts';

/** Something in a root that its owner probably takes for a skill, and that the host passes over without a word. */
export interface SkippedFile extends UnseenProblem {
  id: string;
  path: string;
  /** Any Markdown file may lie in a root. It counts only if it describes itself as a skill does. */
  onlyIfLabelled?: boolean;
}

export const unreadable = (host: string, id: string, file: string, error: unknown): SkippedFile => ({
  id,
  path: file,
  code: 'unreadable',
  severity: 'error',
  message: `${host} cannot read it: ${errorMessage(error)}.`,
  remedy: 'Check its owner and permissions.',
});

export const looseFile = (host: string, id: string, file: string): SkippedFile => ({
  id,
  path: file,
  code: 'no_folder',
  severity: 'warning',
  message: `This file lies directly in the root, and ${host} reads only FOLDER/${SKILL_FILE}.`,
  remedy: `Move it into a folder of its own, as ${SKILL_FILE}.`,
  onlyIfLabelled: id !== SKILL_FILE,
});

export const wrongFileName = (host: string, id: string, file: string): SkippedFile => ({
  id,
  path: file,
  code: 'wrong_file_name',
  severity: 'error',
  message: `Its file is called ${path.basename(file)}, and ${host} looks for exactly ${SKILL_FILE}.`,
  remedy: `Rename it to ${SKILL_FILE}.`,
});

export const notAFile = (id: string, file: string): SkippedFile => ({
  id,
  path: file,
  code: 'not_a_file',
  severity: 'error',
  message: `${SKILL_FILE} is not a regular file.`,
  remedy: 'Replace it with one.',
});

export const brokenLink = (id: string, link: string): SkippedFile => ({
  id,
  path: link,
  code: 'broken_link',
  severity: 'warning',
  message: `It is a link to ${fs.readlinkSync(link)}, which leads nowhere.`,
  remedy: 'Remove it, or put the real folder here.',
});

/** Gives each stray the name and description that its file has, where they can be made out. */
export async function labelled(
  strays: readonly SkippedFile[],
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

export const belowSearch = (host: string, id: string, folder: string): SkippedFile => ({
  id,
  path: folder,
  code: 'too_deep',
  severity: 'warning',
  message: `It lies below the ${LIMITS.folderDepth} levels that skilltop searches. ${host} has no such limit, and may find skills here.`,
  remedy: 'Move it nearer to the root.',
});

export const unusableRoot = (
  { path, scope, source }: Root,
  code: Diagnostic['code'],
  cause: string,
  remedy: string,
): Diagnostic => ({
  path,
  scope,
  source,
  code,
  severity: 'error',
  message: `No skill in this root is read: ${cause}.`,
  remedy,
});

export class CrowdedRoot extends Error {}

/** Call it on a listing, before any entry is looked at. */
export function refuseIfCrowded(entries: number): void {
  if (entries > LIMITS.foldersPerRoot)
    throw new CrowdedRoot(`it has more than the ${formatNumber(LIMITS.foldersPerRoot)} entries that skilltop lists`);
}

export const unreadableRoot = (root: Root, error: unknown) =>
  unusableRoot(
    root,
    'read_failed',
    errorMessage(error),
    error instanceof CrowdedRoot
      ? 'The agent may read further, so its catalog may differ. Move some entries out.'
      : 'Check that each part of its path is a folder that you may read.',
  );
