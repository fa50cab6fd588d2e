import fs, { type Dirent } from 'node:fs';
import { type Environment, isInside, shortPath } from '../../environment.ts';
import { LIMITS } from '../../limits.ts';
import { errorMessage } from '../../result.ts';
import type { Scanner } from '../../skills/scanner.ts';
import type { Diagnostic } from '../../skills/types.ts';
import { formatNumber } from '../../wording.ts';
import type { MakaRoot } from './places.ts';

/** The entries of a root, or why Maka does not read it. An absent root is normal, and has none. */
export function openRoot(env: Environment, scanner: Scanner, root: MakaRoot): Dirent[] | Diagnostic {
  const { container, ...place } = root;
  const unusable = (reason: Diagnostic['reason'], cause: string, remedy: string): Diagnostic => ({
    ...place,
    reason,
    message: `No skill in this root is read: ${cause}.`,
    remedy,
  });
  const inside = shortPath(env, container);
  try {
    const stats = scanner.stat(root.path);
    if (!stats) return [];
    if (stats.isSymbolicLink()) {
      const remedy = `Make it a real folder and link to it from elsewhere. Maka does follow a link in a folder above it that stays inside ${inside}.`;
      return unusable('blocked_path', `it is a link to ${fs.readlinkSync(root.path)}`, remedy);
    }
    if (!stats.isDirectory()) return unusable('blocked_path', 'it is not a folder', 'Replace it with a folder.');
    const real = fs.realpathSync.native(root.path);
    if (!isInside(fs.realpathSync.native(container), real)) {
      return unusable('blocked_path', `a link above it leads to ${real}`, `Keep the real folder inside ${inside}.`);
    }
    const entries = scanner.list(root.path);
    if (entries.length <= LIMITS.foldersPerRoot) return entries;
    const cause = `it has more than the ${formatNumber(LIMITS.foldersPerRoot)} entries that skilltop lists`;
    return unusable('read_failed', cause, 'Maka has no such limit, so its catalog may differ. Move some entries out.');
  } catch (error) {
    return unusable(
      'read_failed',
      errorMessage(error),
      'Check that each part of its path is a folder that you may read.',
    );
  }
}
