// The three-way merge of two versions of a skill's folder against the version that both started from.

import type { Environment } from '../../model/environment.ts';
import { SKILL_FILE } from '../../model/skill.ts';
import {
  hasSoundFrontmatter,
  isText,
  mergeBodies,
  mergeText,
  plainText,
  type Segment,
  type Side,
  styleFor,
  textFor,
} from './text-merge.ts';

/** The bytes of a link are its target. */
export interface Entry {
  bytes: Buffer;
  kind: 'file' | 'executable' | 'link';
}

/** By the path from the folder, with forward slashes. As in git, a folder has no entry. */
export type Tree = ReadonlyMap<string, Entry>;

export type ConflictCause =
  'both_changed' | 'both_added' | 'deleted_by_you' | 'deleted_upstream' | 'no_base' | 'frontmatter' | 'file_and_folder';

export interface Conflict {
  file: string;
  cause: ConflictCause;
  /** What the file is if each side wins. Absent where it then is gone. */
  sides: Partial<Record<Side, Entry>>;
  /** Only for a text that both sides have. */
  text?: { segments: readonly Segment[]; encode(text: string): Buffer };
}

export interface Merge {
  /** All that is not in conflict. */
  merged: Map<string, Entry>;
  conflicts: Conflict[];
}

/** How a conflict is settled: for one side, or with the bytes that the user wrote. */
export type Choice = Side | Buffer;

export const sameEntry = (a: Entry | undefined, b: Entry | undefined) =>
  a && b ? a.kind === b.kind && a.bytes.equals(b.bytes) : a === b;

export const sameTree = (a: Tree, b: Tree) =>
  a.size === b.size && [...a].every(([name, entry]) => sameEntry(entry, b.get(name)));

const isTextFile = ({ kind, bytes }: Entry) => kind !== 'link' && isText(bytes);

/** Line endings, a byte order mark and an execute bit are nothing that a deletion could lose. */
export const sameContent = (a: Entry, b: Entry) =>
  isTextFile(a) && isTextFile(b) ? plainText(a.bytes) === plainText(b.bytes) : a.bytes.equals(b.bytes);

/** As in git, a file that is gone was renamed if a new one has half of its lines. */
const LEAST_LIKENESS = 0.5;

/** The share of the larger set that is in both. */
export function overlap(a: readonly string[], b: readonly string[]): number {
  const [left, right] = [new Set(a.filter(Boolean)), new Set(b.filter(Boolean))];
  return [...left].filter((item) => right.has(item)).length / Math.max(left.size, right.size, 1);
}

function likeness(a: Entry, b: Entry): number {
  if (sameContent(a, b)) return 1;
  if (!isTextFile(a) || !isTextFile(b)) return 0;
  return overlap(plainText(a.bytes).split('\n'), plainText(b.bytes).split('\n'));
}

/** Where one side has renamed a file that the other has changed, gives it the new name in the other two trees. */
function followRenames(base: Map<string, Entry>, renamer: Tree, other: Map<string, Entry>): void {
  for (const [name, was] of [...base]) {
    const changed = other.get(name);
    if (name === SKILL_FILE || renamer.has(name) || !changed || sameEntry(changed, was)) continue;
    const [best] = [...renamer]
      .filter(([added]) => !base.has(added) && !other.has(added))
      .map(([added, entry]) => ({ added, score: likeness(was, entry) }))
      .sort((a, b) => b.score - a.score);
    if (!best || best.score < LEAST_LIKENESS) continue;
    base.set(best.added, was).delete(name);
    other.set(best.added, changed).delete(name);
  }
}

interface Merging {
  env: Environment;
  /** An agent has refused the frontmatter that a merge by lines gave. */
  isRefused: boolean;
}

function mergeFile(
  { env, isRefused }: Merging,
  file: string,
  base: Entry | undefined,
  mine: Entry,
  theirs: Entry,
): Entry | Conflict {
  const cause = base ? 'both_changed' : 'both_added';
  const whole: Conflict = { file, cause, sides: { mine, theirs } };
  if ([base, mine, theirs].some((entry) => entry?.kind === 'link')) return whole;
  const kind = mine.kind === (base?.kind ?? 'file') ? theirs.kind : mine.kind;
  if (mine.bytes.equals(theirs.bytes) || base?.bytes.equals(theirs.bytes)) return { kind, bytes: mine.bytes };
  if (base?.bytes.equals(mine.bytes)) return { kind, bytes: theirs.bytes };
  if (![base ?? mine, mine, theirs].every(isTextFile)) return whole;

  const [was, own, offered] = [base && plainText(base.bytes), plainText(mine.bytes), plainText(theirs.bytes)];
  const byLine = mergeText(env, was, own, offered);
  const isBroken = (side: Side) => !hasSoundFrontmatter(textFor(byLine, side));
  const breaksFrontmatter =
    file === SKILL_FILE &&
    (isRefused || ((isBroken('mine') || isBroken('theirs')) && [own, offered].every(hasSoundFrontmatter)));
  const segments = breaksFrontmatter ? mergeBodies(env, was, own, offered) : byLine;
  const encode = styleFor(base?.bytes, mine.bytes, theirs.bytes);
  const entryFor = (side: Side) => ({ kind, bytes: encode(textFor(segments, side)) });
  if (segments.every((segment) => typeof segment === 'string')) return entryFor('mine');
  const sides = { mine: entryFor('mine'), theirs: entryFor('theirs') };
  return { file, cause: breaksFrontmatter ? 'frontmatter' : cause, sides, text: { segments, encode } };
}

function mergeEntry(
  how: Merging,
  file: string,
  base?: Entry,
  mine?: Entry,
  theirs?: Entry,
): Entry | Conflict | undefined {
  if (sameEntry(base, theirs) || sameEntry(mine, theirs)) return mine;
  if (sameEntry(base, mine)) return theirs;
  if (mine && theirs) return mergeFile(how, file, base, mine, theirs);
  if (sameContent(base as Entry, (mine ?? theirs) as Entry)) return undefined;
  return { file, cause: mine ? 'deleted_upstream' : 'deleted_by_you', sides: { mine, theirs } };
}

const foldersAbove = (file: string) => [...file.matchAll(/\//g)].map(({ index }) => file.slice(0, index));

/** Where one side has a file and the other a folder, all of both is in conflict, under the name that they share. */
function findClashes(names: ReadonlySet<string>): Set<string> {
  return new Set([...names].flatMap((name) => foldersAbove(name).filter((folder) => names.has(folder))));
}

/** With no base, nothing tells an edit from an upstream change. So only the user's own files are in no conflict. */
export function mergeTrees(
  env: Environment,
  base: Tree | undefined,
  mine: Tree,
  theirs: Tree,
  isRefused = false,
): Merge {
  const [was, own, offered] = [new Map(base), new Map(mine), new Map(theirs)];
  followRenames(was, offered, own);
  followRenames(was, own, offered);
  const results = new Map<string, Entry | Conflict>();
  for (const file of [...new Set([...own.keys(), ...offered.keys()])].sort()) {
    const result = mergeEntry({ env, isRefused }, file, was.get(file), own.get(file), offered.get(file));
    if (!base && !own.has(file)) results.set(file, { file, cause: 'no_base', sides: { theirs: offered.get(file) } });
    else if (result) results.set(file, !base && 'cause' in result ? { ...result, cause: 'no_base' } : result);
  }
  const clashes = findClashes(new Set(results.keys()));
  const [merged, conflicts] = [new Map<string, Entry>(), [] as Conflict[]];
  for (const [file, result] of results) {
    if ([file, ...foldersAbove(file)].some((name) => clashes.has(name)))
      conflicts.push({ file, cause: 'file_and_folder', sides: { mine: own.get(file), theirs: offered.get(file) } });
    else if ('cause' in result) conflicts.push(result);
    else merged.set(file, result);
  }
  return { merged, conflicts };
}

/** The folder once each conflict is settled. */
export function settle({ merged, conflicts }: Merge, choiceFor: (conflict: Conflict) => Choice): Tree {
  const tree = new Map(merged);
  for (const conflict of conflicts) {
    const [{ sides }, choice] = [conflict, choiceFor(conflict)];
    const entry = typeof choice === 'string' ? sides[choice] : sides.mine && { ...sides.mine, bytes: choice };
    if (entry) tree.set(conflict.file, entry);
  }
  return tree;
}
