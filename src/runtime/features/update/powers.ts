// The powers that a skill would gain. The audit reads folders, so each version is laid out in the cache for a moment.

import fs from 'node:fs';
import path from 'node:path';
import type { LibraryView } from '../../catalog/view.ts';
import { looksPrivate } from '../../changes/reach.ts';
import { cacheFolder } from '../../model/environment.ts';
import { type Power, powerKey } from '../../model/power.ts';
import { auditFolder } from '../audit/audit.ts';
import type { Tree } from './merge.ts';

async function auditTree(view: LibraryView, tree: Tree): Promise<Power[]> {
  fs.mkdirSync(cacheFolder(view.env), { recursive: true, mode: 0o700 });
  const folder = fs.mkdtempSync(path.join(cacheFolder(view.env), 'audit-'));
  try {
    // The audit reads no private file. Links come last, so that nothing is written through one.
    const entries = [...tree].filter(([name]) => !looksPrivate(path.basename(name)));
    for (const [name, { kind, bytes }] of entries) {
      fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
      if (kind !== 'link') fs.writeFileSync(path.join(folder, name), bytes, { mode: kind === 'file' ? 0o600 : 0o700 });
    }
    for (const [name, { kind, bytes }] of entries) if (kind === 'link') fs.symlinkSync(bytes, path.join(folder, name));
    return (await auditFolder(folder, [view])).powers;
  } finally {
    fs.rmSync(folder, { recursive: true, force: true });
  }
}

export async function findNewPowers(view: LibraryView, before: Tree, after: Tree): Promise<Power[]> {
  const powers = await auditTree(view, after);
  const known = new Set(powers.length > 0 ? (await auditTree(view, before)).map(powerKey) : []);
  return powers.filter((power) => !known.has(powerKey(power)));
}
