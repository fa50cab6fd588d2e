import fs from 'node:fs';
import path from 'node:path';
import type { FolderContent } from '../changes/plan.ts';
import { isInside } from '../environment.ts';
import { readIfPresent } from '../files.ts';
import { describeBytes, LIMITS } from '../limits.ts';
import { ok, type Result, refuse } from '../result.ts';
import { SKILL_FILE } from '../skills/strays.ts';
import { formatNumber } from '../wording.ts';

const LEFT_OUT = ['.git'];

/** Every entry below a folder, by its path from there, without following a link. */
export function* entriesBelow(folder: string, below = ''): Generator<{ name: string; stats: fs.Stats }> {
  for (const entry of fs.readdirSync(path.join(folder, below)).sort()) {
    const name = path.join(below, entry);
    if (LEFT_OUT.includes(name)) continue;
    const stats = fs.lstatSync(path.join(folder, name));
    yield { name, stats };
    if (stats.isDirectory()) yield* entriesBelow(folder, name);
  }
}

function whyUncopyable(folder: string): string | undefined {
  let [count, bytes] = [0, 0];
  for (const { name, stats } of entriesBelow(folder)) {
    bytes += stats.size;
    if (++count > LIMITS.copiedFiles)
      return `it has more than the ${formatNumber(LIMITS.copiedFiles)} files that skilltop copies`;
    if (bytes > LIMITS.copiedBytes)
      return `it is larger than the ${describeBytes(LIMITS.copiedBytes)} that skilltop copies`;
    if (stats.isFile() || stats.isDirectory() || name === SKILL_FILE) continue;
    if (!stats.isSymbolicLink()) return `${name} is no regular file`;
    const link = path.join(folder, name);
    const target = fs.readlinkSync(link);
    // In its new place such a link would lead nowhere, or to a file that nobody meant.
    const leaves =
      path.isAbsolute(target) || path.normalize(path.join(path.dirname(name), target)).split(path.sep)[0] === '..';
    if (leaves || (fs.existsSync(link) && !isInside(folder, fs.realpathSync.native(link))))
      return `${name} is a link out of the folder, to ${target}`;
  }
  return undefined;
}

/** A copy of a skill's folder that stands on its own. */
export function copyOfSkill(skillFolder: string): Result<FolderContent> {
  const folder = fs.realpathSync.native(skillFolder);
  const cause = whyUncopyable(folder);
  if (cause) return refuse('not_copyable', `${skillFolder} is not copied: ${cause}.`);
  const file = path.join(folder, SKILL_FILE);
  // Some agents pass over a SKILL.md that is a link.
  const bytes = fs.lstatSync(file).isSymbolicLink() ? readIfPresent(file) : undefined;
  return ok({ copyOf: folder, without: LEFT_OUT, files: bytes && new Map([[SKILL_FILE, { bytes }]]) });
}
