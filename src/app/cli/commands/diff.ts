import { plainText } from '../../../components/line.ts';
import { BLANK, wrapped } from '../../../components/prose.ts';
import { otherViews } from '../../../runtime/agents/views.ts';
import { copiesOf, type SkillRow } from '../../../runtime/catalog/rows.ts';
import type { LibraryView } from '../../../runtime/catalog/view.ts';
import { compare, findOtherCopies } from '../../../runtime/lifecycle/copies.ts';
import { ok, type Refusal, type Result, refuse } from '../../../runtime/result.ts';
import { describeComparison } from '../../present/copies.ts';
import { diffLines } from '../../present/diff.ts';
import { loadView, type Run } from '../command.ts';
import { skillsFor } from '../targets.ts';

/** An id means the copy that wins. A skill that this agent lacks is looked for among the others'. */
function copyFor(views: readonly LibraryView[], target: string): Result<SkillRow> {
  const tries = views.map((view) => {
    const winner = copiesOf(view, target).find(({ skill }) => !skill.shadowedBy);
    return winner ? ok([winner]) : skillsFor(view, [target]);
  });
  const found = tries.find((each) => each.ok) ?? (tries[0] as Refusal);
  return found.ok ? ok(found.value[0] as SkillRow) : found;
}

async function copiesFor(view: LibraryView, [target = '', other]: readonly string[]): Promise<Result<SkillRow[]>> {
  const others = await otherViews(view);
  const first = copyFor([view, ...others], target);
  if (!first.ok) return first;
  if (other === undefined) return ok([first.value, ...findOtherCopies(first.value, view, others)]);
  const second = copyFor([view, ...others], other);
  return second.ok ? ok([first.value, second.value]) : second;
}

export const run: Run = async ({ setting, args }) => {
  const copies = await copiesFor(await loadView(setting, 'head'), args);
  if (!copies.ok) return copies;
  const [first, ...others] = copies.value;
  if (!first || others.length === 0)
    return refuse('one_copy', `${args[0]} has only one copy. To compare two skills, name both.`);
  const compared = compare(first, others);
  if (!compared.ok) return compared;
  const comparisons = compared.value;
  return ok({
    json: () => ({
      comparisons: comparisons.map(({ left, right, likeness, texts, otherFiles, advice }) => ({
        ...{ left: left.key, right: right.key, likeness, otherFiles, spare: advice?.spare },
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
