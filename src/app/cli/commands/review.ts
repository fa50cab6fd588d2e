import type { Line } from '../../../components/line.ts';
import { gap, span } from '../../../components/line.ts';
import { wrapped } from '../../../components/prose.ts';
import type { Column } from '../../../components/table.ts';
import { wholeTable } from '../../../components/table.ts';
import { groupBy } from '../../../runtime/model/collections.ts';
import { didYouMean, nearest } from '../../../runtime/model/nearest.ts';
import type { Result } from '../../../runtime/model/result.ts';
import { ok, refuse, refuseFor } from '../../../runtime/model/result.ts';
import type { Review } from '../../../runtime/model/skill.ts';
import type { Overview, ReviewedCopy } from '../../../runtime/session/data.ts';
import type { Intent } from '../../../runtime/session/requests.ts';
import type { Session } from '../../../runtime/session/session.ts';
import { choiceColumn, noReviews, progressOf, standingColumn, valueColumn } from '../../present/review.ts';
import { preferenceText } from '../../present/status.ts';
import { settingsWarning } from '../answers.ts';
import { changeCommand } from '../changes.ts';
import type { Answer, Run } from '../command.ts';
import { scan } from '../command.ts';

const COLUMNS: Column<ReviewedCopy>[] = [
  { title: 'COPY', cell: ({ row }) => [span(row.key), span(row.skill.pinned ? ' ★' : '', 'warn')] },
  valueColumn,
  choiceColumn,
  standingColumn,
];

interface Group {
  review: Review;
  copies: readonly ReviewedCopy[];
}

function groupLines({ review, copies }: Group, width: number): Line[] {
  const advice = review.needsDismissal
    ? `Its other copies may be in another project. To drop the old value for them too: skilltop review --dismiss ${review.id}`
    : `To give the model one copy: skilltop review --use REF. To keep these values: skilltop review --keep ${review.id}`;
  return [
    [span(review.id, 'title'), span(`  old value: ${preferenceText(review.legacy)}  ${progressOf(review)}`)],
    ...(copies.length > 0 ? wholeTable(COLUMNS, copies) : []).map((line) => [gap(2), ...line]),
    ...wrapped([{ lead: gap(2), text: advice, tone: 'dim' }], width),
  ];
}

function queueAnswer(session: Session, { host, settings }: Overview): Answer {
  const byReview = groupBy(session.rows({ list: 'review' }).items, ({ review }) => review);
  const groups = Array.from(
    byReview,
    ([review, items]): Group => ({ review, copies: items.flatMap(({ copy }) => copy ?? []) }),
  );
  return {
    json: () => ({
      host: host.id,
      reviews: groups.map(({ review, copies }) => ({
        ...review,
        copies: copies.map(({ row: { skill }, decided, likeness }) => {
          const { ref, enabled, pinned, shadowedBy } = skill;
          return { ref, enabled, pinned, decided, wins: shadowedBy === undefined, likeness };
        }),
      })),
      state: settings,
    }),
    lines: (width) =>
      groups.length > 0
        ? groups.flatMap((group) => [[], ...groupLines(group, width)]).slice(1)
        : [
            [span(host.abilities.review ? 'Nothing needs review.' : noReviews(host))],
            ...settingsWarning(settings, width),
          ],
  };
}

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

export const review: Run<{ keep: string; keepAll: boolean; dismiss: string; use: string }> = async (request) => {
  const { session, options } = request;
  const overview = await scan(request);
  const { reviews, state } = session.selection().inventory;
  const id = options.keep ?? options.dismiss;
  if (id === undefined && !options.keepAll && options.use === undefined) return ok(queueAnswer(session, overview));
  if (!overview.host.abilities.review) return refuse('unsupported', noReviews(overview.host));
  if (!state.ok) return refuseFor(state);
  if (options.use !== undefined)
    return changeCommand(request, { kind: 'use-copy', target: options.use }, { onlyIfRisky: true });

  const chosen = id === undefined ? ok(reviews) : reviewNamed(reviews, id);
  if (!chosen.ok) return chosen;
  const refs = chosen.value.flatMap(({ copies }) => copies.map(({ ref }) => ref));
  if (refs.length === 0 && options.keepAll) return ok(queueAnswer(session, overview));
  if (refs.length === 0 && options.keep)
    return refuse('no_copies', `No copy of ${id} is in sight. --dismiss ${id} ends its review.`);
  const intent: Intent =
    options.dismiss === undefined ? { action: 'keep', refs } : { action: 'dismiss', id: options.dismiss };
  return changeCommand(request, { kind: 'intent', intent }, { onlyIfRisky: true });
};
