import { plainText } from '../../../components/line.ts';
import { BLANK, wrapped } from '../../../components/prose.ts';
import { copiesOf, type SkillRow } from '../../../runtime/catalog/rows.ts';
import type { LibraryView } from '../../../runtime/catalog/view.ts';
import { compare } from '../../../runtime/lifecycle/compare.ts';
import { ok, type Result, refuse } from '../../../runtime/result.ts';
import { describeComparison } from '../../present/copies.ts';
import { diffLines } from '../../present/diff.ts';
import { loadView, type Run } from '../command.ts';
import { skillsFor } from '../targets.ts';

/** The one to start from, then the others. An id starts from the copy that wins. */
function copiesFor(view: LibraryView, targets: readonly string[]): Result<SkillRow[]> {
  const ofId = targets.length === 1 ? copiesOf(view, targets[0] as string) : [];
  if (ofId.length > 0) return ok(ofId.toSorted((a, b) => Number(!!a.skill.shadowedBy) - Number(!!b.skill.shadowedBy)));
  const rows = skillsFor(view, targets);
  if (!rows.ok) return rows;
  const named = rows.value;
  return ok(targets.length > 1 ? named : [...new Set(named.flatMap((row) => [row, ...copiesOf(view, row.id)]))]);
}

export const run: Run = async ({ setting, args }) => {
  const copies = copiesFor(await loadView(setting, 'head'), args);
  if (!copies.ok) return copies;
  const [first, ...others] = copies.value;
  if (!first || others.length === 0)
    return refuse('one_copy', `${args[0]} has only one copy. To compare two skills, name both.`);
  const compared = compare(first, others);
  if (!compared.ok) return compared;
  const comparisons = compared.value;
  return ok({
    json: () => ({
      comparisons: comparisons.map(({ left, right, likeness, texts, otherFiles }) => ({
        ...{ left: left.key, right: right.key, likeness, otherFiles },
        diff:
          texts &&
          diffLines(...texts)
            .map(plainText)
            .join('\n'),
      })),
    }),
    lines: () =>
      wrapped(comparisons.flatMap((comparison) => [BLANK, ...describeComparison(comparison)]).slice(1), Infinity),
  });
};
