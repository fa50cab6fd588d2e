// Which files the server may give out: a skill's own, and nothing outside the skills that the model may load.

import { isUtf8 } from 'node:buffer';
import fs from 'node:fs';
import path from 'node:path';
import { parseAddress, sourceKey } from '../../catalog/compact.ts';
import { indexesOfId, type LibraryView } from '../../catalog/view.ts';
import { looksPrivate } from '../../changes/reach.ts';
import { readIfPresent, tryStat } from '../../disk/files.ts';
import { memoizeWeak } from '../../model/collections.ts';
import { isInside } from '../../model/environment.ts';
import { errorCode, errorMessage, ok, type Result, refuse } from '../../model/result.ts';
import { SKILL_FILE, type Skill } from '../../model/skill.ts';
import { readSkillBody } from '../invocation/dependencies.ts';
import { mayInvoke, whyNotInvocable } from '../invocation/invocable.ts';

export interface ServedFile {
  name: string;
  bytes: Buffer;
  isText: boolean;
}

// One answer for every cause, so that an address cannot be used to probe for files.
export const NOT_SERVED = refuse('not_found', 'No such file is served.');

/** A skill that is a lone file, as a command is, shares its folder with others. */
export const isLoneFile = (skill: Skill) => path.basename(skill.path) !== SKILL_FILE;

/** The skill files that the model may not load. They go by inode, so that a second path to one does not serve it. */
const unloadableInodes = memoizeWeak((view: LibraryView) => {
  const inodes = (loadable: boolean) =>
    view.inventory.skills
      .filter((_, index) => mayInvoke(view, index, 'model') === loadable)
      .map(({ fingerprint }) => fingerprint[0]);
  const loadable = new Set(inodes(true));
  return new Set(inodes(false).filter((inode) => !loadable.has(inode)));
});

function isUnloadable(view: LibraryView, file: string): boolean {
  const inodes = unloadableInodes(view);
  const stats = inodes.size > 0 && /\.md$/i.test(file) ? tryStat(file) : undefined;
  return stats !== undefined && inodes.has(stats.ino);
}

/** Whether an entry of a skill's folder is hidden, is named like a secret, or is a skill that the model may not load. */
export function isWithheld(view: LibraryView, entry: string, isFolder: boolean): boolean {
  const name = path.basename(entry);
  if (name.startsWith('.') || looksPrivate(name, isFolder)) return true;
  return isUnloadable(view, isFolder ? path.join(entry, SKILL_FILE) : entry);
}

function crossesWithheld(view: LibraryView, folder: string, relative: string): boolean {
  const parts = relative.split(/[\\/]/);
  return parts.some(
    (part, depth) =>
      // `path.join` would take a `..` away.
      part.startsWith('.') ||
      isWithheld(view, path.join(folder, ...parts.slice(0, depth + 1)), depth < parts.length - 1),
  );
}

/** Whether a name in a skill's folder may be served, both as it is written and where its links really lead. */
export function mayServe(view: LibraryView, folder: string, name: string): boolean {
  if (crossesWithheld(view, folder, name)) return false;
  try {
    const realFolder = fs.realpathSync.native(folder);
    const file = fs.realpathSync.native(path.join(realFolder, name));
    return isInside(realFolder, file) && !crossesWithheld(view, realFolder, path.relative(realFolder, file));
  } catch {
    // A path that cannot be resolved may still be opened, and could lead anywhere.
    return false;
  }
}

export function readServedFile(file: string, name: string): Result<ServedFile> {
  try {
    const bytes = readIfPresent(file);
    return bytes ? ok({ name, bytes, isText: isUtf8(bytes) && !bytes.includes(0) }) : NOT_SERVED;
  } catch (error) {
    // The system's own errors would name paths.
    return errorCode(error) ? NOT_SERVED : refuse('unreadable', `It is not served: ${errorMessage(error)}.`);
  }
}

async function findLoadableSkill(view: LibraryView, id: string, key: string): Promise<Skill | undefined> {
  const skill = indexesOfId(view, id)
    .filter((index) => mayInvoke(view, index, 'model'))
    .map((index) => view.inventory.skills[index] as Skill)
    .find((copy) => sourceKey(copy) === key);
  const current = skill && (await readSkillBody(skill, () => true));
  return current?.ok && !whyNotInvocable(current.value.skill, 'model') ? skill : undefined;
}

/** Reads an address of the catalog, `skill://NAME@KEY`, or a file below it. It invokes nothing. */
export async function readAddress(view: LibraryView, address: string): Promise<Result<ServedFile>> {
  const parsed = parseAddress(address);
  const skill = parsed && (await findLoadableSkill(view, parsed.id, parsed.key));
  if (!skill) return NOT_SERVED;
  if (parsed.file === '' || parsed.file === SKILL_FILE) return readServedFile(skill.path, SKILL_FILE);
  const folder = path.dirname(skill.path);
  if (isLoneFile(skill) || !mayServe(view, folder, parsed.file)) return NOT_SERVED;
  return readServedFile(path.join(folder, parsed.file), parsed.file);
}
