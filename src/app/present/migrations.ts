// The words and columns of Maka's migrations, for `review` and its pane. Maka once stored a preference by id, and now
// stores one for each copy. Where an id has several copies, it leaves the choice to the user.

import path from 'node:path';
import type { Line } from '../../components/line.ts';
import { span } from '../../components/line.ts';
import type { Paragraph } from '../../components/prose.ts';
import type { Column } from '../../components/table.ts';
import { keepEnd, widthOf } from '../../components/text.ts';
import type { Environment } from '../../runtime/model/environment.ts';
import { briefPath } from '../../runtime/model/environment.ts';
import type { Review } from '../../runtime/model/skill.ts';
import { listed } from '../../runtime/model/wording.ts';
import type { HostInfo, MigrationItem, ReviewedCopy, ReviewSummary } from '../../runtime/session/data.ts';
import { preferenceText, verdictSpan } from './status.ts';

export const ARROW = span('→ ', 'accent');

export const noReviews = ({ label }: HostInfo) => `${label} has no old preferences to migrate.`;

export const progressOf = ({ copies }: Review) =>
  copies.length > 0 ? `${copies.filter(({ decided }) => decided).length} of ${copies.length} decided` : 'no copy here';

/** Why there is anything to decide, and whether to keep all with `keepAll`, which is as "Press A". */
export function introduceMigrations(
  { label }: HostInfo,
  summary: ReviewSummary,
  keepAll: string,
): [Paragraph, ...Paragraph[]] {
  const { undecided, idsWithoutCopy: lost } = summary;
  const why = `${label} once switched skills by id, and now switches each copy. It cannot tell which copy you meant below, so each has the old value until you decide.`;
  if (undecided.length === 0) return [{ text: why }];
  const keeps = `${keepAll} to keep all as they are, which changes nothing for the model here`;
  return [
    { text: why },
    lost.length === 0
      ? { lead: ARROW, text: `Safe: ${keeps}.`, tone: 'good' }
      : { lead: ARROW, text: `${keeps}: it still gets no copy of ${listed(lost, 2)}.`, tone: 'warn' },
  ];
}

export const migrationHeading = ({ review, isWithoutCopy }: MigrationItem): Line => [
  span(review.id, 'strong'),
  span(`  was ${preferenceText(review.legacy)}, ${progressOf(review)}`, 'dim'),
  span(isWithoutCopy ? '  the model gets no copy' : '', 'warn'),
];

/** A copy's folder, from `./` if it is the project's. */
export function folderOf(env: Environment, file: string): string {
  const folder = briefPath(env, path.dirname(file));
  return folder.startsWith('.') ? `.${path.sep}${folder}` : folder;
}

/** The copies of an id all end in the same `skills/ID`, so that gives way first. A command's table sets no width. */
const fitFolder = (folder: string, width: number) =>
  width < 0 || widthOf(folder) <= width ? folder : keepEnd(`${path.dirname(path.dirname(folder))}/…`, width);

/** Which copy wins and whether the copies are the same are two questions, so each has a column. */
export const copyColumns = (env: Environment): Column<ReviewedCopy>[] => [
  {
    title: 'COPY',
    cell: ({ row }, width) => [
      span(row.skill.pinned ? '★ ' : '  ', 'warn'),
      span(fitFolder(folderOf(env, row.path), width - 2)),
    ],
  },
  { title: 'VALUE', width: 8, cell: ({ row }) => [row.skill.enabled ? span('enabled') : verdictSpan('disabled')] },
  {
    title: 'CHOICE',
    width: 9,
    cell: ({ decided }) => [decided ? span('decided', 'good') : span('undecided', 'special')],
  },
  { title: 'HERE', width: 8, cell: ({ row }) => [row.winner ? verdictSpan('shadowed') : span('wins', 'strong')] },
  {
    title: 'VS WINNER',
    width: 9,
    cell: ({ likeness }) => (likeness ? [span(likeness, likeness === 'differs' ? 'plain' : 'dim')] : []),
  },
];

/** Where this copy's value counts. Maka takes the first copy of an id, enabled or not, and a project's come first. */
export function whereItCounts(env: Environment, { row: { winner, skill } }: ReviewedCopy): string {
  if (!winner)
    return skill.enabled
      ? 'It wins, so only its value counts in this project.'
      : 'It wins even while disabled, so the model gets no copy at all.';
  return winner.scope === 'project'
    ? "This project's copy wins, so this value counts only in other projects."
    : `${folderOf(env, winner.path)} wins, so this value counts in no project.`;
}

export const LIKENESS_SENTENCES = {
  'same file': 'It is the same file as the winner.',
  identical: "Its SKILL.md is identical to the winner's.",
  differs: "Its SKILL.md differs from the winner's.",
};

export const MAY_LIE_ELSEWHERE = 'Its other copies may be in another project, so keeping does not end its review.';
