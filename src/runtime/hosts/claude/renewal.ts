import fs from 'node:fs';
import path from 'node:path';
import type { FoundSkill } from '../../model/skill.ts';
import { BUNDLED_IDS, RESERVED_IDS } from './bundled.ts';
import { type LoggedListing, ownOfSkill, type TextSize } from './own.ts';

/** The sizes of the bundled skills that a logged listing has whole, where no other skill can have stood in. */
export function renewedSizes(listing: LoggedListing | undefined, skills: readonly FoundSkill[]): Map<string, TextSize> {
  const sizes = new Map<string, TextSize>();
  if (!listing) return sizes;
  const { cwd, entries } = listing;
  const replaces = (id: string) => (skill: FoundSkill) =>
    skill.id === id && !ownOfSkill(skill).hidden && !(skill.scope === 'project' && RESERVED_IDS.has(id));
  const wasReplacedThere = (id: string) =>
    cwd !== undefined &&
    !RESERVED_IDS.has(id) &&
    [`skills/${id}`, `commands/${id}.md`].some((file) => fs.existsSync(path.join(cwd, '.claude', file)));

  // Bundled skills come last and in a fixed order. One that is out of place was the user's, though it may be gone now.
  let next = BUNDLED_IDS.length;
  for (const { name, size, capped } of entries.toReversed()) {
    const place = BUNDLED_IDS.indexOf(name);
    if (place < 0 || place >= next) continue;
    next = place;
    if (size && !capped && !skills.some(replaces(name)) && !wasReplacedThere(name)) sizes.set(name, size);
  }
  return sizes;
}
