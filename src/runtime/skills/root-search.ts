import type { Problem } from '../model/problem.ts';
import type { Diagnostic, Root } from '../model/skill.ts';
import type { CacheTable } from './cache.ts';
import type { Scanner } from './scanner.ts';
import { unreadableRoot, unusableRoot } from './unseen.ts';
import type { Listing } from './walk.ts';

export function mayExist(scanner: Scanner, root: Root): boolean {
  try {
    return scanner.lstat(root.path) !== undefined;
  } catch {
    // The walk meets the same failure, and reports it.
    return true;
  }
}

/** Runs a host's walk over cached listings, or says why the root cannot be walked. */
export async function searchRoot<Walk>(
  scanner: Scanner,
  host: string,
  root: Root,
  walk: (listings: CacheTable<Listing>) => Walk,
): Promise<Walk | Diagnostic> {
  const target = scanner.tryStat(root.path);
  if (target && !target.isDirectory())
    return unusableRoot(root, 'blocked_path', 'it is not a folder', 'Replace it with a folder.');
  if (!target && scanner.tryLstat(root.path)?.isSymbolicLink())
    return unusableRoot(root, 'blocked_path', 'it is a link that leads nowhere', 'Point it at a folder, or remove it.');
  const listings = scanner.table<Listing>(`${host} folders ${root.path}`);
  try {
    return walk(listings);
  } catch (error) {
    return unreadableRoot(root, error);
  } finally {
    await listings.save();
  }
}

export const nestedIn = (host: string, parentRef: string): Problem => ({
  code: 'nested_skill',
  severity: 'note',
  message: `It lies inside the skill ${parentRef}, and ${host} counts it as a skill of its own.`,
});
