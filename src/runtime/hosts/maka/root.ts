import fs, { type Dirent } from 'node:fs';
import { type Environment, isInside, shortPath } from '../../environment.ts';
import type { Diagnostic } from '../../model/skill.ts';
import type { Scanner } from '../../skills/scanner.ts';
import { refuseIfCrowded, unreadableRoot, unusableRoot } from '../../skills/unseen.ts';
import type { MakaRoot } from './places.ts';

/** The entries of a root, or why Maka does not read it. An absent root is normal, and has none. */
export function openRoot(env: Environment, scanner: Scanner, root: MakaRoot): Dirent[] | Diagnostic {
  const { container } = root;
  const blocked = (cause: string, remedy: string) => unusableRoot(root, 'blocked_path', cause, remedy);
  const inside = shortPath(env, container);
  try {
    const stats = scanner.lstat(root.path);
    if (!stats) return [];
    if (stats.isSymbolicLink()) {
      const remedy = `Make it a real folder and link to it from elsewhere. Maka does follow a link in a folder above it that stays inside ${inside}.`;
      return blocked(`it is a link to ${fs.readlinkSync(root.path)}`, remedy);
    }
    if (!stats.isDirectory()) return blocked('it is not a folder', 'Replace it with a folder.');
    const real = fs.realpathSync.native(root.path);
    if (!isInside(fs.realpathSync.native(container), real)) {
      return blocked(`a link above it leads to ${real}`, `Keep the real folder inside ${inside}.`);
    }
    const entries = scanner.list(root.path);
    refuseIfCrowded(entries.length);
    return entries;
  } catch (error) {
    return unreadableRoot(root, error);
  }
}
