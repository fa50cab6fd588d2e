import { gap, type Line, span } from '../../../components/line.ts';
import { wrapped } from '../../../components/prose.ts';
import { type Column, wholeTable } from '../../../components/table.ts';
import { otherViews } from '../../../runtime/agents/views.ts';
import type { SkillRow } from '../../../runtime/catalog/rows.ts';
import type { LibraryView } from '../../../runtime/catalog/view.ts';
import type { Intent } from '../../../runtime/changes/plan.ts';
import { planUseCopy } from '../../../runtime/lifecycle/remove.ts';
import { didYouMean, nearest } from '../../../runtime/model/nearest.ts';
import type { Review } from '../../../runtime/model/skill.ts';
import { ok, type Result, refuse, refuseFor } from '../../../runtime/result.ts';
import {
  choiceColumn,
  copiesUnder,
  noReviews,
  progressOf,
  type ReviewedCopy,
  standingColumn,
  valueColumn,
} from '../../present/review.ts';
import { preferenceText } from '../../present/status.ts';
import { settingsWarning } from '../answers.ts';
import { type Answer, loadView, type Request, type Run } from '../command.ts';
import { applyAsked, fileChangeAnswer, intentAnswer } from '../file-change.ts';
import { skillsFor } from '../targets.ts';

const COLUMNS: Column<ReviewedCopy>[] = [
  { title: 'COPY', cell: ({ row }) => [span(row.key), span(row.skill.pinned ? ' ★' : '', 'warn')] },
  valueColumn,
  choiceColumn,
  standingColumn,
];

function groupLines(view: LibraryView, review: Review, width: number): Line[] {
  const copies = copiesUnder(view, review);
  const advice = review.needsDismissal
    ? `Its other copies may be in another project. To drop the old value for them too: skilltop review --dismiss ${review.id}`
    : `To give the model one copy: skilltop review --use REF. To keep these values: skilltop review --keep ${review.id}`;
  return [
    [span(review.id, 'title'), span(`  old value: ${preferenceText(review.legacy)}  ${progressOf(review)}`)],
    ...(copies.length > 0 ? wholeTable(COLUMNS, copies) : []).map((line) => [gap(2), ...line]),
    ...wrapped([{ lead: gap(2), text: advice, tone: 'dim' }], width),
  ];
}

const queueAnswer = (view: LibraryView): Answer => ({
  json: () => ({
    host: view.host.id,
    reviews: view.inventory.reviews.map((review) => ({
      ...review,
      copies: copiesUnder(view, review).map(({ row: { skill }, decided, likenessToWinner }) => {
        const { ref, enabled, pinned, shadowedBy } = skill;
        return { ref, enabled, pinned, decided, wins: shadowedBy === undefined, likeness: likenessToWinner() };
      }),
    })),
    state: view.inventory.state,
  }),
  lines(width) {
    const groups = view.inventory.reviews.flatMap((review) => [[], ...groupLines(view, review, width)]).slice(1);
    return groups.length > 0
      ? groups
      : [
          [span(view.host.abilities.review ? 'Nothing needs review.' : noReviews(view.host))],
          ...settingsWarning(view, width),
        ];
  },
});

function reviewNamed(reviews: readonly Review[], id: string): Result<Review[]> {
  const found = reviews.filter((review) => review.id.toLowerCase() === id.toLowerCase());
  if (found.length > 0) return ok(found);
  const close = nearest(
    id,
    reviews.map((review) => review.id),
    (known) => [known],
  );
  return refuse('not_under_review', `"${id}" is not under review.${didYouMean(close)}`);
}

async function useCopy(request: Request, view: LibraryView, target: string): Promise<Result<Answer>> {
  const rows = skillsFor(view, [target]);
  if (!rows.ok) return rows;
  const others = await otherViews(view);
  const plan = () => planUseCopy(view, rows.value[0] as SkillRow, others);
  return fileChangeAnswer(view, await applyAsked(request, plan, { onlyIfRisky: true }));
}

export const run: Run<{ keep: string; keepAll: boolean; dismiss: string; use: string }> = async (request) => {
  const { setting, options } = request;
  const view = await loadView(setting, 'head');
  const { reviews, state } = view.inventory;
  const id = options.keep ?? options.dismiss;
  if (id === undefined && !options.keepAll && options.use === undefined) return ok(queueAnswer(view));
  if (!view.host.abilities.review) return refuse('unsupported', noReviews(view.host));
  if (!state.ok) return refuseFor(state);
  if (options.use !== undefined) return useCopy(request, view, options.use);

  const chosen = id === undefined ? ok(reviews) : reviewNamed(reviews, id);
  if (!chosen.ok) return chosen;
  const refs = chosen.value.flatMap(({ copies }) => copies.map(({ ref }) => ref));
  if (refs.length === 0 && options.keepAll) return ok(queueAnswer(view));
  if (refs.length === 0 && options.keep)
    return refuse('no_copies', `No copy of ${id} is in sight. --dismiss ${id} ends its review.`);
  const intent: Intent =
    options.dismiss === undefined ? { action: 'keep', refs } : { action: 'dismiss', id: options.dismiss };
  return intentAnswer(request, view, intent);
};
