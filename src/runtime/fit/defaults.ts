import fs from 'node:fs';
import path from 'node:path';
import { isBundled, type Skill } from '../model/skill.ts';
import type { Usage } from '../usage/types.ts';

export const RECENT_DAYS = 30;
const DAY_MS = 24 * 60 * 60 * 1000;

export type Merit = 'pinned' | 'used' | 'added';

/** When its folder, or the link to that, was made. A save may replace the file, but leaves the folder. 0 if unknown. */
function addedAt(skill: Skill): number {
  try {
    // An agent unpacks its own anew when it is updated.
    return isBundled(skill) ? 0 : fs.lstatSync(path.dirname(skill.path)).birthtimeMs;
  } catch {
    return 0;
  }
}

/** The skills that are pinned, or were used or added of late, by ref and with the first of these that holds. */
export function defaultTargets(
  skills: readonly Skill[],
  uses: Usage,
  now: number,
  skipNew = false,
): Map<string, Merit> {
  const since = now - RECENT_DAYS * DAY_MS;
  const targets = new Map<string, Merit>();
  for (const skill of skills) {
    if (skill.pinned) targets.set(skill.ref, 'pinned');
    else if ((uses[skill.ref]?.last ?? 0) >= since) targets.set(skill.ref, 'used');
    else if (!skipNew && addedAt(skill) >= since) targets.set(skill.ref, 'added');
  }
  return targets;
}
