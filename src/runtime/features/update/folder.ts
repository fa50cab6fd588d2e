// Reads an installed skill's folder as a tree, and plans the writes that make it another.

import fs from 'node:fs';
import path from 'node:path';
import { readLinkTarget, readWhole, tryLstat } from '../../disk/files.ts';
import { describeBytes, LIMITS } from '../../model/limits.ts';
import type { FileContent, PlannedEdit, PlannedMove } from '../../model/plan.ts';
import { type Entry, sameEntry, type Tree } from './merge.ts';
import { isText } from './text-merge.ts';

const OWNER_RUNS = 0o100;

/** Tools fill these, and they may be huge. They are read only where the source has them too. */
const TOOL_FOLDERS = new Set(['node_modules', '__pycache__', '.venv']);

/** Follows no link. Throws for a folder that cannot be read whole. */
export function readFolder(folder: string, isWanted: (toolFolder: string) => boolean): Tree {
  const tree = new Map<string, Entry>();
  let total = 0;
  function visit(below: string): void {
    for (const child of fs.readdirSync(path.join(folder, below))) {
      const name = below + child;
      const file = path.join(folder, name);
      const stats = fs.lstatSync(file);
      if (child === '.git') continue;
      total += stats.size;
      if (total > LIMITS.copiedBytes) throw new Error(`it is larger than ${describeBytes(LIMITS.copiedBytes)}`);
      if (stats.isSymbolicLink()) tree.set(name, { kind: 'link', bytes: readLinkTarget(file) });
      else if (stats.isFile())
        tree.set(name, { kind: stats.mode & OWNER_RUNS ? 'executable' : 'file', bytes: readWhole(file) });
      else if (stats.isDirectory() && (!TOOL_FOLDERS.has(child) || isWanted(`${name}/`))) visit(`${name}/`);
    }
  }
  visit('');
  return tree;
}

/** The outermost folder above a file, or else the file, for which the test holds. */
function outermost(name: string, test: (folder: string) => boolean): string {
  const steps = name.split('/');
  return steps.map((_, at) => steps.slice(0, at + 1).join('/')).find((each) => each === name || test(each)) ?? name;
}

/** A file keeps its other permissions, and whoever may read it may run it. */
function contentOf({ kind, bytes }: Entry, earlier?: fs.Stats): FileContent {
  const plain = earlier?.isFile() ? earlier.mode & 0o666 : 0o644;
  return { bytes, mode: kind === 'executable' ? plain | ((plain & 0o444) >> 2) : plain };
}

/** A text is edited where it is. All else goes through the trash, from which an undo brings it back with its mode. */
export function planRewrite(folder: string, before: Tree, after: Tree): { edits: PlannedEdit[]; moves: PlannedMove[] } {
  const at = (name: string) => path.join(folder, name);
  const isEmptied = (below: string): boolean =>
    ![...after.keys()].some((name) => name.startsWith(`${below}/`)) &&
    fs.readdirSync(at(below)).every((child) => before.has(`${below}/${child}`) || isEmptiedFolder(`${below}/${child}`));
  const isEmptiedFolder = (name: string) => fs.lstatSync(at(name)).isDirectory() && isEmptied(name);

  const edits: PlannedEdit[] = [];
  const trashed = new Set(
    [...before.keys()].filter((name) => !after.has(name)).map((name) => outermost(name, isEmptied)),
  );
  const newFolders = new Map<string, { files: Map<string, FileContent>; links: Map<string, string> }>();
  const created: PlannedMove[] = [];
  for (const [name, entry] of after) {
    const was = before.get(name);
    if (sameEntry(was, entry)) continue;
    if (was?.kind === entry.kind && was.kind !== 'link' && isText(was.bytes) && isText(entry.bytes)) {
      edits.push({ path: at(name), before: was.bytes, after: entry.bytes, keys: [] });
      continue;
    }
    if (was) trashed.add(name);
    const top = outermost(name, (above) => !tryLstat(at(above))?.isDirectory());
    const linkTo = entry.kind === 'link' && String(entry.bytes);
    if (top === name) {
      const content = linkTo ? { linkTo } : contentOf(entry, tryLstat(at(name)));
      created.push({ kind: 'create', path: at(name), content });
      continue;
    }
    const content = newFolders.get(top) ?? { files: new Map(), links: new Map() };
    newFolders.set(top, content);
    if (linkTo) content.links.set(path.posix.relative(top, name), linkTo);
    else content.files.set(path.posix.relative(top, name), contentOf(entry));
  }
  const moves: PlannedMove[] = [
    ...Array.from(trashed, (name) => ({ kind: 'trash', path: at(name) }) as const),
    ...Array.from(newFolders, ([name, content]) => ({ kind: 'create', path: at(name), content }) as const),
    ...created,
  ];
  return { edits, moves };
}
