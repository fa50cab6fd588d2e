import fs from 'node:fs';
import path from 'node:path';
import type { FolderContent } from '../changes/plan.ts';
import { looksPrivate } from '../changes/reach.ts';
import { readIfPresent } from '../files.ts';
import { describeBytes, LIMITS } from '../limits.ts';
import { SKILL_FILE } from '../model/skill.ts';
import { ok, type Result, refuse } from '../result.ts';
import { formatNumber } from '../wording.ts';

export const isGitData = (name: string) => path.basename(name) === '.git';

/** Every entry below a folder, by its path from there. It enters no link and no `.git`. */
export function* entriesBelow(folder: string, below = ''): Generator<{ name: string; stats: fs.Stats }> {
  for (const entry of fs.readdirSync(path.join(folder, below)).sort()) {
    const name = path.join(below, entry);
    const stats = fs.lstatSync(path.join(folder, name));
    yield { name, stats };
    if (stats.isDirectory() && !isGitData(name)) yield* entriesBelow(folder, name);
  }
}

/** Why a link would not lead to the same entry in a copy. One that climbs only at its start cannot get out by another. */
function whyLinkBreaks(folder: string, name: string): string | undefined {
  const link = path.join(folder, name);
  const target = fs.readlinkSync(link);
  const steps = target.split(path.sep).filter((step) => step !== '' && step !== '.');
  const climbs = steps.lastIndexOf('..') + 1;
  const staysInside = climbs < name.split(path.sep).length && steps.slice(0, climbs).every((step) => step === '..');
  if (path.isAbsolute(target) || !staysInside) return `${name} is a link out of the folder, to ${target}`;
  if (steps.some(isGitData) || !fs.existsSync(link)) return `${name} is a link to ${target}, which the copy would lack`;
  return undefined;
}

/** A copy of a skill's folder that stands on its own. `leftOut` names further paths below it. */
export function copyOfSkill(skillFolder: string, leftOut: readonly string[] = []): Result<FolderContent> {
  const folder = fs.realpathSync.native(skillFolder);
  const uncopied = (cause: string) => refuse('not_copyable', `${skillFolder} is not copied: ${cause}.`);
  const without = [...leftOut];
  const privateFiles: string[] = [];
  let [count, total] = [0, 0];
  for (const { name, stats } of entriesBelow(folder)) {
    total += stats.size;
    if (++count > LIMITS.copiedFiles)
      return uncopied(`it has more than the ${formatNumber(LIMITS.copiedFiles)} files that skilltop copies`);
    if (total > LIMITS.copiedBytes)
      return uncopied(`it is larger than the ${describeBytes(LIMITS.copiedBytes)} that skilltop copies`);
    if (looksPrivate(path.basename(name), stats.isDirectory())) privateFiles.push(name);
    if (isGitData(name)) without.push(name);
    else if (!stats.isFile() && !stats.isDirectory() && name !== SKILL_FILE) {
      const cause = stats.isSymbolicLink() ? whyLinkBreaks(folder, name) : `${name} is no regular file`;
      if (cause) return uncopied(cause);
    }
  }
  const file = path.join(folder, SKILL_FILE);
  // Some agents pass over a SKILL.md that is a link.
  const bytes = fs.lstatSync(file).isSymbolicLink() ? readIfPresent(file) : undefined;
  return ok({ copyOf: folder, without, privateFiles, files: bytes && new Map([[SKILL_FILE, { bytes }]]) });
}
