import fs from 'node:fs';
import path from 'node:path';
import type { Environment } from '../../environment.ts';
import { realOrSame } from '../../files.ts';
import { builtInSkill, type FoundSkill, SKILL_FILE } from '../../model/skill.ts';

const DESCRIPTION_LENGTHS = { 'antigravity-support': 273, 'skill-creator': 230 };
const PACKAGE = 'node_modules/@google/gemini-cli/bundle/builtin';

/** An entry holds its skill's path, so its cost depends on where the `gemini` on the PATH is installed. */
export function builtInFolderOf({ variables }: Environment): string | undefined {
  for (const folder of variables.PATH?.split(path.delimiter) ?? []) {
    const command = path.resolve(folder, 'gemini');
    if (!fs.existsSync(command)) continue;
    const places = [path.join(realOrSame(command), '..', 'builtin'), path.resolve(folder, PACKAGE)];
    return places.find((place) => fs.existsSync(place));
  }
  return undefined;
}

export const builtInSkills = (folder = `/usr/local/lib/${PACKAGE}`): FoundSkill[] =>
  Object.entries(DESCRIPTION_LENGTHS).map(([name, length], index) =>
    builtInSkill('gemini', name, index, length + path.join(folder, name, SKILL_FILE).length),
  );
