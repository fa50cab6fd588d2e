// Compares a skill with its other copies, or with other skills.

import { copiesOf, type SkillRow } from '../catalog/rows.ts';
import { skillsFor } from '../catalog/targets.ts';
import type { LibraryView } from '../catalog/view.ts';
import * as lifecycle from '../features/lifecycle/copies.ts';
import { MOST_FILES_COMPARED } from '../features/lifecycle/folder-contents.ts';
import type { JobOptions } from '../model/job.ts';
import { ok, type Refusal, type Result } from '../model/result.ts';
import type * as plain from './data.ts';
import { unifiedDiff } from './diff.ts';
import type { Library } from './library.ts';
import { loadOtherViews } from './plans.ts';
import { plainSkillRow } from './skill-lists.ts';

export interface Comparison extends Omit<lifecycle.Comparison, 'left' | 'right' | 'texts'> {
  left: plain.SkillRow;
  right: plain.SkillRow;
  /** The hosts whose rows they are. */
  hosts: readonly [left: string, right: string];
  /** Absent where the two texts are the same, or one has no file. */
  diff?: readonly string[];
  /** Past this many files beside the two, `otherFiles` is absent. */
  mostOtherFiles: number;
}

/** An id means the copy that wins. It is taken from the first view that has the target. */
function copyNamed(views: readonly LibraryView[], target: string): Result<SkillRow> {
  const tries = views.map((view) => {
    const winner = copiesOf(view, target).find(({ skill }) => !skill.shadowedBy);
    return winner ? ok([winner]) : skillsFor(view, [target]);
  });
  const found = tries.find((each) => each.ok) ?? (tries[0] as Refusal);
  return found.ok ? ok(found.value[0] as SkillRow) : found;
}

/** Compares the first target with each of the others, or if it stands alone, with its other copies in any host. */
export async function compareSkills(
  library: Library,
  { targets, most }: { targets: readonly string[]; most?: number },
  job: JobOptions,
): Promise<Result<Comparison[]>> {
  const { view } = library;
  const named = targets.slice(0, most === undefined ? undefined : most + 1);
  const areAllHere = named.length > 1 && named.every((target) => copyNamed([view], target).ok);
  const others = areAllHere ? [] : await loadOtherViews(library, job);
  const rows: SkillRow[] = [];
  for (const target of named) {
    const row = copyNamed([view, ...others], target);
    if (!row.ok) return row;
    rows.push(row.value);
  }
  const [first, ...rest] = rows;
  if (!first) return ok([]);

  const comparisons: Comparison[] = [];
  for (const other of rest.length > 0 ? rest : lifecycle.findOtherCopies(first, view, others).slice(0, most)) {
    library.answerWaiting();
    job.signal?.throwIfAborted();
    const compared = lifecycle.compare(first, [other]);
    if (!compared.ok) return compared;
    comparisons.push(...compared.value.map(plainComparison));
  }
  return ok(comparisons);
}

const plainComparison = ({ left, right, texts, ...comparison }: lifecycle.Comparison): Comparison => ({
  ...comparison,
  left: plainSkillRow(left),
  right: plainSkillRow(right),
  hosts: [left.view.host.id, right.view.host.id],
  diff: texts && unifiedDiff(...texts),
  mostOtherFiles: MOST_FILES_COMPARED,
});
