import { readStart } from '../files.ts';
import { describeBytes, LIMITS } from '../limits.ts';
import { errorMessage } from '../result.ts';
import { textOf } from './encoding.ts';
import { bodyOf } from './frontmatter.ts';
import type { FoundSkill } from './types.ts';

/** What to show of a skill's file: its body, or all of it where the fault is in the frontmatter. Never cached. */
export function readForDisplay({ path, valid, bodiless }: FoundSkill): string {
  if (bodiless) return '';
  try {
    const { bytes, whole } = readStart(path, LIMITS.displayBytes);
    const text = valid ? bodyOf(textOf(bytes)) : textOf(bytes).replaceAll('\r\n', '\n');
    return whole ? text : `${text}\n(Only the first ${describeBytes(LIMITS.displayBytes)} are shown.)`;
  } catch (error) {
    return `(It cannot be read: ${errorMessage(error)}.)`;
  }
}
