import path from 'node:path';
import { SKILL_FILE } from '../model/skill.ts';
import type { CheckedFile } from './types.ts';

/** The path of a file that was surely meant to be a SKILL.md. */
export function misnamedPathOf({ sightings, examination }: CheckedFile): string | undefined {
  const misnamed = sightings.find(({ remarks }) => remarks.some(({ code }) => code === 'wrong_file_name'))?.path;
  const isCaseOnly = misnamed && path.basename(misnamed).toLowerCase() === SKILL_FILE.toLowerCase();
  return examination && (isCaseOnly || examination.isLabelled) ? misnamed : undefined;
}
