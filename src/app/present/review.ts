import { span } from '../../components/line.ts';
import type { Column } from '../../components/table.ts';
import { copiesOf, type SkillRow } from '../../runtime/catalog/rows.ts';
import type { LibraryView } from '../../runtime/catalog/view.ts';
import type { Host } from '../../runtime/hosts/host.ts';
import type { Review } from '../../runtime/model/skill.ts';
import { compareCopies, type Likeness } from '../../runtime/skills/fingerprint.ts';

export interface ReviewedCopy {
  row: SkillRow;
  decided: boolean;
  /** Absent for the copy that wins. */
  likenessToWinner(): Likeness | undefined;
}

export function copiesUnder(view: LibraryView, review: Review): ReviewedCopy[] {
  const rows = copiesOf(view, review.id).filter(({ skill }) => skill.needsReview);
  const winner = rows.find(({ skill }) => skill.shadowedBy === undefined);
  return rows.map((row) => ({
    row,
    decided: review.copies.some(({ ref, decided }) => ref === row.key && decided),
    likenessToWinner: () => (winner && row !== winner ? compareCopies(winner.skill, row.skill) : undefined),
  }));
}

export const noReviews = ({ label }: Host) => `${label} has no reviews: it has no old preferences to migrate.`;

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
  cell(copy) {
    const compared = copy.likenessToWinner();
    return [compared ? span(compared, 'dim') : span('wins')];
  },
};
