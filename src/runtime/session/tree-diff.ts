// The differences between two versions of a skill's folder.
import path from 'node:path';
import { looksPrivate } from '../changes/reach.ts';
import type { Entry, Tree } from '../features/update/merge.ts';
import { isText } from '../features/update/text-merge.ts';
import { unifiedDiff } from './diff.ts';

export interface ChangeDiff {
  notes: string[];
  files: { name: string; notes: string[]; lines: (readonly string[])[] }[];
}

function diffFile(name: string, before: Entry | undefined, after: Entry | undefined) {
  const notes = before && after ? [] : [after ? 'new' : 'removed'];
  if (after && after.kind !== (before?.kind ?? 'file'))
    notes.push(after.kind === 'file' ? 'now a plain file' : after.kind);
  const sides = [before, after].map((entry) => entry?.bytes ?? Buffer.alloc(0));
  if (!sides.every(isText) || looksPrivate(path.basename(name)))
    return { name, notes: [...notes, 'not shown'], lines: [] };
  return { name, notes, lines: unifiedDiff(String(sides[0]), String(sides[1])).map((line) => [line]) };
}

export const diffTrees = (before: Tree, after: Tree, names: readonly string[]): ChangeDiff => ({
  notes: [],
  files: names.map((name) => diffFile(name, before.get(name), after.get(name))),
});
