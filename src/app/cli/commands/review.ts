import type { Line } from '../../../components/line.ts';
import { gap, span } from '../../../components/line.ts';
import { BLANK, wrapped } from '../../../components/prose.ts';
import type { Column } from '../../../components/table.ts';
import { wholeTable } from '../../../components/table.ts';
import { groupBy } from '../../../runtime/model/collections.ts';
import type { Environment } from '../../../runtime/model/environment.ts';
import { didYouMean, nearest } from '../../../runtime/model/nearest.ts';
import type { Result } from '../../../runtime/model/result.ts';
import { ok, refuse, refuseFor } from '../../../runtime/model/result.ts';
import type { Review } from '../../../runtime/model/skill.ts';
import type { MigrationItem, Overview, ReviewedCopy } from '../../../runtime/session/data.ts';
import type { Intent } from '../../../runtime/session/requests.ts';
import {
  ARROW,
  copyColumns,
  introduceMigrations,
  MAY_LIE_ELSEWHERE,
  migrationHeading,
  noReviews,
} from '../../present/migrations.ts';
import { settingsWarning } from '../answers.ts';
import { changeCommand } from '../changes.ts';
import type { Answer, Request, Run } from '../command.ts';
import { scan } from '../command.ts';

const REF_COLUMN: Column<ReviewedCopy> = { title: 'REF', cell: ({ row }) => [span(row.key, 'dim')] };

const copiesIn = (items: readonly MigrationItem[]) => items.flatMap(({ copy }) => copy ?? []);

function groupLines(env: Environment, items: readonly MigrationItem[], width: number): Line[] {
  const [heading] = items;
  if (!heading) return [];
  const { id, needsDismissal } = heading.review;
  const copies = copiesIn(items);
  const table = copies.length > 0 ? wholeTable([...copyColumns(env), REF_COLUMN], copies) : [];
  const dismissal = `${MAY_LIE_ELSEWHERE} To drop the old value for them too: skilltop review --dismiss ${id}`;
  return [
    migrationHeading(heading),
    ...table.map((line) => [gap(2), ...line]),
    ...wrapped(needsDismissal ? [{ lead: gap(2), text: dismissal, tone: 'dim' }] : [], width),
    [],
  ];
}

const ONE_AT_A_TIME =
  'Only the copy that wins counts in this project. To give the model another: skilltop review --use REF. To keep the values of one id: skilltop review --keep ID';

function queueAnswer({ session, start: { env } }: Request, { host, settings }: Overview): Answer {
  const { items, summary } = session.rows({ list: 'review' });
  const groups = [...groupBy(items, ({ review }) => review)];
  function queueLines(width: number): Line[] {
    const [why, ...keepAll] = introduceMigrations(host, summary, 'skilltop review --keep-all');
    return [
      ...wrapped([why, BLANK], width),
      ...groups.flatMap(([, items]) => groupLines(env, items, width)),
      ...wrapped(keepAll.length > 0 ? [...keepAll, { lead: ARROW, text: ONE_AT_A_TIME }] : [], width),
    ];
  }
  return {
    json: () => ({
      host: host.id,
      reviews: groups.map(([review, items]) => ({
        ...review,
        copies: copiesIn(items).map(({ row: { skill }, decided, likeness }) => {
          const { ref, path, enabled, pinned, shadowedBy } = skill;
          return { ref, path, enabled, pinned, decided, wins: shadowedBy === undefined, likeness };
        }),
      })),
      state: settings,
    }),
    lines: (width) =>
      groups.length > 0
        ? queueLines(width)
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
  if (id === undefined && !options.keepAll && options.use === undefined) return ok(queueAnswer(request, overview));
  if (!overview.host.abilities.review) return refuse('unsupported', noReviews(overview.host));
  if (!state.ok) return refuseFor(state);
  if (options.use !== undefined)
    return changeCommand(request, { kind: 'use-copy', target: options.use }, { onlyIfRisky: true });

  const chosen = id === undefined ? ok(reviews) : reviewNamed(reviews, id);
  if (!chosen.ok) return chosen;
  const refs = chosen.value.flatMap(({ copies }) => copies.map(({ ref }) => ref));
  if (refs.length === 0 && options.keepAll) return ok(queueAnswer(request, overview));
  if (refs.length === 0 && options.keep)
    return refuse('no_copies', `No copy of ${id} is in sight. --dismiss ${id} ends its review.`);
  const intent: Intent =
    options.dismiss === undefined ? { action: 'keep', refs } : { action: 'dismiss', id: options.dismiss };
  return changeCommand(request, { kind: 'intent', intent }, { onlyIfRisky: true });
};
