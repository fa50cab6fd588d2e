import { copiesOf, type SkillRow } from '../catalog/rows.ts';
import type { LibraryView } from '../catalog/view.ts';
import { readIfPresent, realOrSame } from '../files.ts';
import { errorMessage, ok, type Result, refuse } from '../result.ts';
import { encodingOf, textOf } from '../skills/content.ts';
import { compareCopies, type Likeness } from '../skills/fingerprint.ts';
import { compareFolders, type FileDifference } from './folder-contents.ts';
import { adviceOnCopies, type CopyAdvice } from './spare-copies.ts';

export interface Comparison {
  left: SkillRow;
  right: SkillRow;
  /** Of the two SKILL.md files. */
  likeness: Likeness;
  texts?: readonly [left: string, right: string];
  encodings?: readonly [left: string, right: string];
  /** The files beside them that differ, or that only one has. Absent where there are too many to compare. */
  otherFiles?: readonly FileDifference[];
  /** Where one agent has both and their text is the same: which can go, or why neither can. */
  advice?: CopyAdvice;
}

function compareFiles(left: SkillRow, right: SkillRow): Comparison {
  const alike = compareCopies(left.skill, right.skill);
  if (left.skill.bodiless || right.skill.bodiless) return { left, right, likeness: alike, otherFiles: [] };
  const comparison = { left, right, likeness: alike, otherFiles: compareFolders(left.path, right.path) };
  if (alike === 'identical') return { ...comparison, advice: adviceOnCopies(left, right) };
  if (alike === 'same file') return comparison;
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
