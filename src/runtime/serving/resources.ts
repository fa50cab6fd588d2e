import fs from 'node:fs';
import path from 'node:path';
import { parseAddress, sourceKey } from '../catalog/address.ts';
import { indexesOfId, type LibraryView } from '../catalog/view.ts';
import { oncePer } from '../collections.ts';
import { isInside } from '../environment.ts';
import { readIfPresent, statOrNothing } from '../files.ts';
import { readSkillBody } from '../invocation/dependencies.ts';
import { mayInvoke, whyNotInvocable } from '../invocation/invocable.ts';
import type { Skill } from '../model/skill.ts';
import { errorCode, errorMessage, ok, type Result, refuse } from '../result.ts';

const SKILL_FILE = 'SKILL.md';

// One answer for every cause, so that an address cannot be used to probe for files.
const NOT_SERVED = refuse('not_found', 'No such file is served.');

const partsOf = (file: string) => file.split(/[\\/]/);
const hasDotPart = (file: string) => partsOf(file).some((part) => part.startsWith('.'));

/** The skill files that the model may not load, by inode, so that no other path to one serves it. */
const closedFiles = oncePer((view: LibraryView) => {
  const inodes = (open: boolean) =>
    view.inventory.skills
      .filter((_, index) => mayInvoke(view, index, 'model') === open)
      .map(({ fingerprint }) => fingerprint[0]);
  const open = new Set(inodes(true));
  return new Set(inodes(false).filter((inode) => !open.has(inode)));
});

/** Whether the way from a skill's folder to a file of it leads through another skill, one that is closed. */
function crossesClosedSkill(view: LibraryView, folder: string, relative: string): boolean {
  const parts = partsOf(relative).slice(0, -1);
  return parts.some((_, depth) => {
    const nested = path.join(folder, ...parts.slice(0, depth + 1), SKILL_FILE);
    return statOrNothing(nested) && closedFiles(view).has(fs.statSync(nested).ino);
  });
}

async function skillAt(view: LibraryView, id: string, key: string): Promise<Skill | undefined> {
  const skill = indexesOfId(view, id)
    .filter((index) => mayInvoke(view, index, 'model'))
    .map((index) => view.inventory.skills[index] as Skill)
    .find((copy) => sourceKey(copy) === key);
  const present = skill && (await readSkillBody(skill, () => true));
  return present?.ok && !whyNotInvocable(present.value.skill, 'model') ? skill : undefined;
}

/** Reads a `skill://` address. It invokes nothing. */
export async function readAddress(view: LibraryView, address: string): Promise<Result<Buffer>> {
  const parsed = parseAddress(address);
  const skill = parsed && (await skillAt(view, parsed.id, parsed.key));
  if (!skill || hasDotPart(parsed.file)) return NOT_SERVED;
  try {
    let file = skill.path;
    if (parsed.file !== '' && parsed.file !== SKILL_FILE) {
      // A skill that is a lone file, as a command is, shares its folder with others.
      if (path.basename(skill.path) !== SKILL_FILE) return NOT_SERVED;
      const folder = fs.realpathSync.native(path.dirname(skill.path));
      file = fs.realpathSync.native(path.join(folder, parsed.file));
      const relative = path.relative(folder, file);
      if (!isInside(folder, file) || hasDotPart(relative) || crossesClosedSkill(view, folder, relative))
        return NOT_SERVED;
    }
    const bytes = readIfPresent(file);
    return bytes ? ok(bytes) : NOT_SERVED;
  } catch (error) {
    // The system's own errors would name paths.
    return errorCode(error) ? NOT_SERVED : refuse('unreadable', `It is not served: ${errorMessage(error)}.`);
  }
}
