// Serves the files of a skill by their `skill://` address, and nothing outside the skills that the model may load.

import fs from 'node:fs';
import path from 'node:path';
import { parseAddress, sourceKey } from '../../catalog/compact.ts';
import { indexesOfId, type LibraryView } from '../../catalog/view.ts';
import { readIfPresent, tryLstat } from '../../disk/files.ts';
import { memoizeWeak } from '../../model/collections.ts';
import { isInside } from '../../model/environment.ts';
import { errorCode, errorMessage, ok, type Result, refuse } from '../../model/result.ts';
import { SKILL_FILE, type Skill } from '../../model/skill.ts';
import { readSkillBody } from '../invocation/dependencies.ts';
import { mayInvoke, whyNotInvocable } from '../invocation/invocable.ts';

// One answer for every cause, so that an address cannot be used to probe for files.
const NOT_SERVED = refuse('not_found', 'No such file is served.');

const partsOf = (file: string) => file.split(/[\\/]/);

const hasDotPart = (file: string) => partsOf(file).some((part) => part.startsWith('.'));

/** The skill files that the model may not load. They go by inode, so that a second path to one does not serve it. */
const unloadableInodes = memoizeWeak((view: LibraryView) => {
  const inodes = (loadable: boolean) =>
    view.inventory.skills
      .filter((_, index) => mayInvoke(view, index, 'model') === loadable)
      .map(({ fingerprint }) => fingerprint[0]);
  const loadable = new Set(inodes(true));
  return new Set(inodes(false).filter((inode) => !loadable.has(inode)));
});

/** Whether a file of a skill's folder lies in a nested skill that the model may not load. */
function crossesUnloadableSkill(view: LibraryView, folder: string, relative: string): boolean {
  const parts = partsOf(relative).slice(0, -1);
  return parts.some((_, depth) => {
    const nested = path.join(folder, ...parts.slice(0, depth + 1), SKILL_FILE);
    return tryLstat(nested) && unloadableInodes(view).has(fs.statSync(nested).ino);
  });
}

async function findLoadableSkill(view: LibraryView, id: string, key: string): Promise<Skill | undefined> {
  const skill = indexesOfId(view, id)
    .filter((index) => mayInvoke(view, index, 'model'))
    .map((index) => view.inventory.skills[index] as Skill)
    .find((copy) => sourceKey(copy) === key);
  const current = skill && (await readSkillBody(skill, () => true));
  return current?.ok && !whyNotInvocable(current.value.skill, 'model') ? skill : undefined;
}

/** Reads a `skill://` address. It invokes nothing. */
export async function readAddress(view: LibraryView, address: string): Promise<Result<Buffer>> {
  const parsed = parseAddress(address);
  const skill = parsed && (await findLoadableSkill(view, parsed.id, parsed.key));
  if (!skill || hasDotPart(parsed.file)) return NOT_SERVED;
  try {
    let file = skill.path;
    if (parsed.file !== '' && parsed.file !== SKILL_FILE) {
      // A skill that is a lone file, as a command is, shares its folder with others.
      if (path.basename(skill.path) !== SKILL_FILE) return NOT_SERVED;
      const folder = fs.realpathSync.native(path.dirname(skill.path));
      file = fs.realpathSync.native(path.join(folder, parsed.file));
      const relative = path.relative(folder, file);
      if (!isInside(folder, file) || hasDotPart(relative) || crossesUnloadableSkill(view, folder, relative))
        return NOT_SERVED;
    }
    const bytes = readIfPresent(file);
    return bytes ? ok(bytes) : NOT_SERVED;
  } catch (error) {
    // The system's own errors would name paths.
    return errorCode(error) ? NOT_SERVED : refuse('unreadable', `It is not served: ${errorMessage(error)}.`);
  }
}
