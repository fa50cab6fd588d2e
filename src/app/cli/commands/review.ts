import type { Line } from '../../../components/line.ts';
import { gap, plainText, span } from '../../../components/line.ts';
import { BLANK, wrapped } from '../../../components/prose.ts';
import type { Column } from '../../../components/table.ts';
import { wholeTable } from '../../../components/table.ts';
import { groupBy } from '../../../runtime/model/collections.ts';
import { briefPath, type Environment } from '../../../runtime/model/environment.ts';
import { didYouMean, nearest } from '../../../runtime/model/nearest.ts';
import { groupByPlugin } from '../../../runtime/model/plugin.ts';
import type { Result } from '../../../runtime/model/result.ts';
import { ok, refuse, refuseFor } from '../../../runtime/model/result.ts';
import type { Review } from '../../../runtime/model/skill.ts';
import { counted } from '../../../runtime/model/wording.ts';
import type { MigrationItem, Overview, ReviewedCopy, ShownChange } from '../../../runtime/session/data.ts';
import type { Intent } from '../../../runtime/session/requests.ts';
import {
  ARROW,
  copyColumns,
  introduceMigrations,
  MAY_LIE_ELSEWHERE,
  migrationHeading,
  noReviews,
} from '../../present/migrations.ts';
import {
  CHANGES_HEADING,
  describeDiff,
  describeNewPowers,
  describePartlyCompared,
  kindSpan,
  nameOfChange,
  nameOfPlugin,
  summarizeChanges,
} from '../../present/review.ts';
import { settingsWarning } from '../answers.ts';
import { changeCommand } from '../changes.ts';
import type { Answer, Request, Run } from '../command.ts';
import { scan, showingProgress } from '../command.ts';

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

/** Of a change that the user did not name, and of the powers of a new skill. */
const MOST_LINES = 30;

function changeLines(
  env: Environment,
  change: ShownChange,
  isWhole: boolean,
  width: number,
  isInGroup = false,
): Line[] {
  const { newPowers, diff, path, ref } = change;
  const passages = [...describeNewPowers(newPowers), ...(diff ? describeDiff(diff) : [])];
  const shown = isWhole ? passages : passages.slice(0, MOST_LINES);
  const rest = {
    text: `${counted(passages.length - shown.length, 'more line')}: skilltop review ${ref}`,
    tone: 'dim',
  } as const;
  return [
    [
      kindSpan([change]),
      span(` ${nameOfChange(change, isInGroup)}`, 'strong'),
      span(`  ${briefPath(env, path)}`, 'dim'),
    ],
    ...Array.from(wrapped(shown.length < passages.length ? [...shown, rest] : shown, width - 2), (line) => [
      gap(2),
      ...line,
    ]),
  ];
}

const WHAT_IS_NEW =
  'A skill is new until you accept it. Of those that were here before skilltop, only the ones with a power that acts by itself are listed.';

const TO_SETTLE =
  'To read one whole: skilltop review TARGET. To accept: skilltop review --accept TARGET, or --accept-all. To switch one off: skilltop disable TARGET';

function changesLines(env: Environment, changes: readonly ShownChange[], isWhole: boolean, width: number): Line[] {
  const groups = groupByPlugin(changes);
  const lines = groups.flatMap((members) => {
    if (members.length === 1) return [...changeLines(env, members[0] as ShownChange, isWhole, width), []];
    return [
      [kindSpan(members), span(` ${nameOfPlugin(members[0] as ShownChange)}  `, 'strong'), summarizeChanges(members)],
      ...members
        .flatMap((change) => changeLines(env, change, isWhole, width - 2, true))
        .map((line) => [gap(2), ...line]),
      [],
    ];
  });
  const legend = changes.some(({ kind }) => kind === 'added') ? [{ text: WHAT_IS_NEW, tone: 'dim' } as const] : [];
  return lines.concat([...wrapped([...legend, { lead: ARROW, text: TO_SETTLE }], width)]);
}

const changeJson = ({ key: _, stamp: __, diff, plugin, ...change }: ShownChange) => ({
  ...change,
  plugin: plugin?.key,
  diff: diff && [...wrapped(describeDiff(diff), Number.POSITIVE_INFINITY)].map(plainText).join('\n'),
});

async function queueAnswer(
  { session, start: { env }, args, options }: Request,
  { host, settings }: Overview,
): Promise<Result<Answer>> {
  const { dryRun, json } = options;
  const isNamed = args.length > 0;
  await showingProgress((job) => session.run({ kind: 'look', dryRun }, job));
  const diffs = isNamed ? 'all' : json ? undefined : 'edited';
  const shown = await session.run({
    kind: 'show changes',
    targets: isNamed ? args : undefined,
    diffs,
    remember: !dryRun,
  });
  if (!shown.ok) return shown;
  const changes = shown.value;
  const { items, summary } = session.rows({ list: 'review' });
  const { fault, whyUnrecorded, partlyCompared = [] } = summary;
  const migrations = items.flatMap((item) => (item.kind === 'migration' && !isNamed ? item : []));
  const groups = [...groupBy(migrations, ({ review }) => review)];
  function queueLines(width: number): Line[] {
    const [why, ...keepAll] = introduceMigrations(host, summary, 'Run skilltop review --keep-all');
    return [
      ...wrapped([why, BLANK], width),
      ...groups.flatMap(([, items]) => groupLines(env, items, width)),
      ...wrapped(keepAll.length > 0 ? [...keepAll, { lead: ARROW, text: ONE_AT_A_TIME }] : [], width),
    ];
  }
  return ok({
    problems: [fault?.message ?? whyUnrecorded ?? []].flat(),
    failed: fault !== undefined,
    json: () => ({
      host: host.id,
      reviews: groups.map(([review, items]) => ({
        ...review,
        copies: copiesIn(items).map(({ row: { skill }, decided, likeness }) => {
          const { ref, path, enabled, pinned, shadowedBy } = skill;
          return { ref, path, enabled, pinned, decided, wins: shadowedBy === undefined, likeness };
        }),
      })),
      changes: changes.map(changeJson),
      partlyCompared,
      record: fault ?? { ok: true },
      state: settings,
    }),
    lines: (width) => [
      ...(groups.length > 0 ? queueLines(width) : []),
      ...(groups.length > 0 && changes.length > 0 ? [[], [span(CHANGES_HEADING, 'strong')], []] : []),
      ...(changes.length > 0 ? changesLines(env, changes, isNamed, width) : []),
      ...(groups.length + changes.length === 0 && !fault ? [[span('Nothing needs review.')]] : []),
      ...wrapped(describePartlyCompared(partlyCompared), width),
      ...settingsWarning(settings, width),
    ],
  });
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

export const review: Run<{
  accept: string[];
  acceptAll: boolean;
  keep: string;
  keepAll: boolean;
  dismiss: string;
  use: string;
}> = async (request) => {
  const { session, options } = request;
  const overview = await scan(request);
  if (options.acceptAll && request.args.length > 0) return refuse('usage', '--accept-all takes no target.');
  if (options.accept || options.acceptAll) {
    await showingProgress((job) => session.run({ kind: 'look', dryRun: options.dryRun }, job));
    const targets = options.accept && [...request.args, ...options.accept];
    return changeCommand(request, { kind: 'accept', targets }, { onlyIfRisky: true });
  }
  const { reviews, state } = session.selection().inventory;
  const id = options.keep ?? options.dismiss;
  if (id === undefined && !options.keepAll && options.use === undefined) return queueAnswer(request, overview);
  if (!overview.host.abilities.review) return refuse('unsupported', noReviews(overview.host));
  if (!state.ok) return refuseFor(state);
  if (options.use !== undefined)
    return changeCommand(request, { kind: 'use-copy', target: options.use }, { onlyIfRisky: true });

  const chosen = id === undefined ? ok(reviews) : reviewNamed(reviews, id);
  if (!chosen.ok) return chosen;
  const refs = chosen.value.flatMap(({ copies }) => copies.map(({ ref }) => ref));
  if (refs.length === 0 && options.keepAll) return queueAnswer(request, overview);
  if (refs.length === 0 && options.keep)
    return refuse('no_copies', `No copy of ${id} is in sight. --dismiss ${id} ends its review.`);
  const intent: Intent =
    options.dismiss === undefined ? { action: 'keep', refs } : { action: 'dismiss', id: options.dismiss };
  return changeCommand(request, { kind: 'intent', intent }, { onlyIfRisky: true });
};
