// The rows that someone may mean by a name or a path. Unlike the target of a change, a question may mean several.

import path from 'node:path';
import { type Row, rowsOf } from '../../catalog/rows.ts';
import type { LibraryView } from '../../catalog/view.ts';
import { readStart, resolveLinks } from '../../disk/files.ts';
import { memoizeWeak } from '../../model/collections.ts';
import { isInside } from '../../model/environment.ts';
import { pluginOf } from '../../model/plugin.ts';
import { MISNAMED_SKILL_FILE } from '../../model/skill.ts';
import { foldText } from '../../model/wording.ts';
import { decodeText } from '../../scan/content.ts';

export interface Question {
  /** As it was typed. */
  target: string;
  /** The absolute path that it names, if something is there. */
  path?: string;
}

export interface Matches {
  rows: readonly Row[];
  /** The target names a plugin or a folder, and these are its skills. */
  group?: { kind: 'plugin' | 'folder'; name: string };
}

/** Enough to hold the `name` field of any real skill. */
const HEAD_BYTES = 16_384;

/** The name as it is compared. A slash or a dollar sign before it is how agents have a skill invoked. */
export const wantedName = ({ target }: Question) => foldText(target.trim()).replace(/^[/$]|\/$/g, '');

/** The name and description that a file's author wrote, even if no agent could read them. */
export async function readLabels(file: string, mustHold = ''): Promise<{ name: string; description: string }> {
  try {
    const { bytes } = readStart(file, HEAD_BYTES);
    // Parsing is slow, and most files of a library do not even hold the word.
    if (foldText(decodeText(bytes)).includes(mustHold))
      return (await import('../../scan/diagnose.ts')).diagnoseMissing(bytes);
  } catch {
    // What cannot be read has no name but its folder's.
  }
  return { name: '', description: '' };
}

/** Several hosts may share a root, whose files are then read once. */
const nameFieldTests = memoizeWeak((_: Question) => new Map<string, boolean>());

export async function hasNameField(file: string, question: Question): Promise<boolean> {
  const [known, wanted] = [nameFieldTests(question), wantedName(question)];
  if (!known.has(file)) known.set(file, foldText((await readLabels(file, wanted)).name) === wanted);
  return known.get(file) === true;
}

const isSkillFile = (file: string) => MISNAMED_SKILL_FILE.test(path.basename(file));

/** Those with the very name come first, and among them the copy that is in effect. */
function rowsNamed(view: LibraryView, wanted: string, target: string): Row[] {
  const isOwnName = ({ id, name }: Row) => foldText(id) === wanted || foldText(name) === wanted;
  const isShortName = ({ id, path: file }: Row) =>
    foldText(id).endsWith(`:${wanted}`) ||
    (isSkillFile(file) && foldText(path.basename(path.dirname(file))) === wanted);
  const rankOf = (row: Row) =>
    [!isOwnName(row), !row.skill?.valid, row.skill?.shadowedBy !== undefined, row.id !== target].reduce(
      (rank, isWorse) => 2 * rank + Number(isWorse),
      0,
    );
  const byRef = rowsOf(view).filter(({ key }) => foldText(key) === wanted);
  const exact = byRef.filter(({ key }) => key === target);
  if (byRef.length > 0) return exact.length > 0 ? exact : byRef;
  return rowsOf(view)
    .filter((row) => isOwnName(row) || isShortName(row))
    .sort((a, b) => rankOf(a) - rankOf(b));
}

/** `resolve` is applied to every path before it is compared. */
function rowsAtPath(view: LibraryView, given: string, resolve: (file: string) => string): Matches | undefined {
  const wanted = resolve(given);
  const roots = new Set(view.host.roots(view.env).map((root) => resolve(root.path)));
  const places = rowsOf(view)
    .filter((row) => row.path !== '')
    .map((row) => {
      const folder = isSkillFile(row.path) ? resolve(path.dirname(row.path)) : undefined;
      return { row, file: resolve(row.path), folder: folder === undefined || roots.has(folder) ? undefined : folder };
    });
  const rowsIn = (some: typeof places) => some.map(({ row }) => row);

  const exact = places.filter(({ file, folder }) => file === wanted || folder === wanted);
  if (exact.length > 0) return { rows: rowsIn(exact) };
  const below = places.filter(({ file }) => isInside(wanted, file));
  if (below.length > 0) return { rows: rowsIn(below), group: { kind: 'folder', name: given } };
  const enclosing = places.filter(({ folder }) => folder !== undefined && isInside(folder, wanted));
  const innermost = Math.max(...enclosing.map(({ folder = '' }) => folder.length));
  return enclosing.length > 0
    ? { rows: rowsIn(enclosing.filter(({ folder }) => folder?.length === innermost)) }
    : undefined;
}

function rowsOfPlugin(view: LibraryView, wanted: string): Matches | undefined {
  const isWanted = (key: string) => key === wanted || key.startsWith(`${wanted}@`);
  const rows = rowsOf(view).filter(
    ({ scope, source, skill }) =>
      (pluginOf({ scope, source }) || skill?.plugin) && isWanted(foldText(skill?.plugin ?? source)),
  );
  const names = new Set(rows.map(({ skill, source }) => skill?.plugin ?? source));
  return rows.length > 0 ? { rows, group: { kind: 'plugin', name: [...names].join(', ') } } : undefined;
}

/** A name beats a path that is spelled the same. Files are read only if nothing else matches. */
export async function findMatches(view: LibraryView, question: Question): Promise<Matches | undefined> {
  const { target, path: given } = question;
  const wanted = wantedName(question);
  const isPath = given !== undefined && /^[.~]|\//.test(target);
  const named = isPath || wanted === '' ? [] : rowsNamed(view, wanted, target);
  const plugin = isPath ? undefined : rowsOfPlugin(view, wanted);
  // A plugin often has a skill of its own name, and the plugin's table shows that one too.
  const isPlugin = plugin && plugin.rows.length > named.length && named.every((row) => plugin.rows.includes(row));
  if (named.length > 0 && !isPlugin) return { rows: named };
  // The path as it is written comes first, since a link and the folder that it leads to may both be rows.
  const found = plugin ?? (given && (rowsAtPath(view, given, (file) => file) ?? rowsAtPath(view, given, resolveLinks)));
  if (found) return found;
  if (isPath || wanted === '') return undefined;
  const rows: Row[] = [];
  for (const row of rowsOf(view)) if (row.path && (await hasNameField(row.path, question))) rows.push(row);
  return rows.length > 0 ? { rows } : undefined;
}
