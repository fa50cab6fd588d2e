import path from 'node:path';
import type { Row } from '../catalog/rows.ts';
import type { LibraryView } from '../catalog/view.ts';
import { oncePer } from '../collections.ts';
import { isInside } from '../environment.ts';
import { statOrNothing } from '../files.ts';
import { NEAR_MISS, SKILL_FILE } from '../model/skill.ts';

const innermostFirst = oncePer(({ host, env }: LibraryView) =>
  host
    .roots(env)
    .map((root) => root.path)
    .sort((a, b) => b.length - a.length),
);

/** The path of the root in which a row was found. */
export const rootAround = (view: LibraryView, row: Row) =>
  innermostFirst(view).find((root) => isInside(root, row.path));

/** The folder that is the skill's own. A command file has none, nor has a file that lies directly in a root. */
export function ownFolderOf(view: LibraryView, row: Row): string | undefined {
  const [folder, name] = [path.dirname(row.path), path.basename(row.path)];
  const root = rootAround(view, row);
  if (folder === root) return undefined;
  if (name === SKILL_FILE) return folder;
  const isMisnamed = NEAR_MISS.test(name) && /[\\/]skills?$/.test(root ?? '');
  return isMisnamed && !statOrNothing(path.join(folder, SKILL_FILE)) ? folder : undefined;
}
