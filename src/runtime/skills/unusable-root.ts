import { LIMITS } from '../limits.ts';
import { errorMessage } from '../result.ts';
import { formatNumber } from '../wording.ts';
import type { Diagnostic, Root } from './types.ts';

export const unusableRoot = (
  { path, scope, source }: Root,
  reason: Diagnostic['reason'],
  cause: string,
  remedy: string,
): Diagnostic => ({ path, scope, source, reason, message: `No skill in this root is read: ${cause}.`, remedy });

export class CrowdedRoot extends Error {}

/** Call it on a listing, before any entry is looked at. */
export function refuseIfCrowded(entries: number): void {
  if (entries > LIMITS.foldersPerRoot)
    throw new CrowdedRoot(`it has more than the ${formatNumber(LIMITS.foldersPerRoot)} entries that skilltop lists`);
}

export const unreadableRoot = (root: Root, error: unknown) =>
  unusableRoot(
    root,
    'read_failed',
    errorMessage(error),
    error instanceof CrowdedRoot
      ? 'The agent may read further, so its catalog may differ. Move some entries out.'
      : 'Check that each part of its path is a folder that you may read.',
  );
