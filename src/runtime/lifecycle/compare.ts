import fs from 'node:fs';
import path from 'node:path';
import { copiesOf, type SkillRow } from '../catalog/rows.ts';
import type { LibraryView } from '../catalog/view.ts';
import { digestOfFile } from '../digest.ts';
import { readIfPresent, realOrSame } from '../files.ts';
import { errorMessage, ok, type Result, refuse } from '../result.ts';
import { encodingOf, textOf } from '../skills/encoding.ts';
import { type Likeness, likeness } from '../skills/likeness.ts';
import { SKILL_FILE } from '../skills/strays.ts';
import { entriesBelow, isGitData } from './copy.ts';

export const MOST_FILES_COMPARED = 2000;
const OWNER_RUNS = 0o100;

export interface Comparison {
  left: SkillRow;
  right: SkillRow;
  /** Of the two SKILL.md files. */
  likeness: Likeness;
  texts?: readonly [left: string, right: string];
  encodings?: readonly [left: string, right: string];
  /** The files beside them that differ, or that only one has. Absent where there are too many to compare. */
  otherFiles?: readonly { name: string; only?: 'left' | 'right' }[];
}

/** By name, what tells each file beside a skill from another. */
function filesBeside({ path: file }: SkillRow): Map<string, () => string | undefined> | undefined {
  const files = new Map<string, () => string | undefined>();
  const folder = path.dirname(file);
  for (const { name, stats } of path.basename(file) === SKILL_FILE ? entriesBelow(folder) : []) {
    if (files.size > MOST_FILES_COMPARED) return undefined;
    const entry = path.join(folder, name);
    if (isGitData(name)) continue;
    if (stats.isSymbolicLink()) files.set(name, () => fs.readlinkSync(entry));
    else if (!stats.isDirectory())
      files.set(name, () => `${stats.mode & OWNER_RUNS} ${digestOfFile(entry) ?? [stats.size, stats.mtimeMs]}`);
  }
  files.delete(SKILL_FILE);
  return files;
}

function otherFilesOf(left: SkillRow, right: SkillRow): Comparison['otherFiles'] {
  const [ours, theirs] = [filesBeside(left), filesBeside(right)];
  if (!ours || !theirs) return undefined;
  return [...new Set([...ours.keys(), ...theirs.keys()])].flatMap((name) => {
    const [a, b] = [ours.get(name), theirs.get(name)];
    if (a && b) return a() === b() ? [] : { name };
    return { name, only: a ? ('left' as const) : ('right' as const) };
  });
}

function compareFiles(left: SkillRow, right: SkillRow): Comparison {
  const alike = likeness(left.skill, right.skill);
  if (left.skill.bodiless || right.skill.bodiless) return { left, right, likeness: alike, otherFiles: [] };
  const comparison = { left, right, likeness: alike, otherFiles: otherFilesOf(left, right) };
  if (alike !== 'differs') return comparison;
  const read = ({ path: file }: SkillRow) => readIfPresent(file) ?? Buffer.alloc(0);
  const [ours, theirs] = [read(left), read(right)];
  return { ...comparison, texts: [textOf(ours), textOf(theirs)], encodings: [encodingOf(ours), encodingOf(theirs)] };
}

export function compare(first: SkillRow, others: readonly SkillRow[]): Result<Comparison[]> {
  const comparisons: Comparison[] = [];
  for (const other of others) {
    try {
      comparisons.push(compareFiles(first, other));
    } catch (error) {
      return refuse(
        'read_failed',
        `${first.key} and ${other.key} are not compared, for a file of theirs: ${errorMessage(error)}.`,
      );
    }
  }
  return ok(comparisons);
}

/** A skill's other copies: its agent's own, then the other files of that id that other agents read. */
export function otherCopiesOf(row: SkillRow, view: LibraryView, others: readonly LibraryView[]): SkillRow[] {
  const copies = copiesOf(view, row.id);
  const known = new Set([row, ...copies].map(({ path: file }) => realOrSame(file)));
  const isNew = ({ path: file, skill }: SkillRow) => !skill.bodiless && known.size < known.add(realOrSame(file)).size;
  return [
    ...copies.filter(({ key }) => key !== row.key),
    ...others.flatMap((other) => copiesOf(other, row.id).filter(isNew)),
  ];
}
