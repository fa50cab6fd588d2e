// The columns and words of a review, for its command and its pane.

import { span } from '../../components/line.ts';
import type { Column } from '../../components/table.ts';
import type { Review } from '../../runtime/model/skill.ts';
import type { HostInfo, ReviewedCopy } from '../../runtime/session/data.ts';

export const noReviews = ({ label }: HostInfo) => `${label} has no reviews: it has no old preferences to migrate.`;

export const progressOf = ({ copies }: Review) =>
  copies.length > 0 ? `${copies.filter(({ decided }) => decided).length} of ${copies.length} decided` : 'no copy here';

export const valueColumn: Column<ReviewedCopy> = {
  title: 'VALUE',
  width: 8,
  cell: ({ row }) => [row.skill.enabled ? span('enabled') : span('disabled', 'dim')],
};

export const choiceColumn: Column<ReviewedCopy> = {
  title: 'CHOICE',
  width: 9,
  cell: ({ decided }) => [decided ? span('decided', 'good') : span('undecided', 'special')],
};

export const standingColumn: Column<ReviewedCopy> = {
  title: 'STANDING',
  width: 9,
  cell: ({ likeness }) => [likeness ? span(likeness, 'dim') : span('wins')],
};
