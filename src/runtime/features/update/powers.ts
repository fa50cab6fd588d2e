// The powers that a skill would have after an update, and which of them are new.

import type { LibraryView } from '../../catalog/view.ts';
import { type Audit, newSince, type Power } from '../../model/power.ts';
import { auditPlanned } from '../audit/audit.ts';
import { filesBehind } from './installers.ts';
import type { Tree } from './merge.ts';

export type UpdateAudit = Omit<Audit, 'powers'> & { powers: (Power & { isNew: boolean })[] };

function auditTree(view: LibraryView, folder: string, tree: Tree): Promise<Audit> {
  const entries = [...tree].flatMap(([name, entry]) =>
    entry.kind === 'link' ? filesBehind(tree, name) : [[name, entry] as const],
  );
  const files = new Map(
    entries.map(([name, { kind, bytes }]) => [name, { bytes, mode: kind === 'executable' ? 0o755 : 0 }]),
  );
  return auditPlanned(folder, { files }, [view]);
}

/** The new powers come first. */
export async function auditUpdate(view: LibraryView, folder: string, before: Tree, after: Tree): Promise<UpdateAudit> {
  const audit = await auditTree(view, folder, after);
  const isNew = newSince(audit.powers.length > 0 ? (await auditTree(view, folder, before)).powers : []);
  const powers = audit.powers.map((power) => ({ ...power, isNew: isNew(power) }));
  return { ...audit, powers: powers.sort((a, b) => Number(b.isNew) - Number(a.isNew)) };
}
