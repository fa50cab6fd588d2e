import { span } from '../../../components/line.ts';
import { BLANK, type Paragraph } from '../../../components/prose.ts';
import type { Column } from '../../../components/table.ts';
import { explain } from '../../../runtime/catalog/explain.ts';
import type { LibraryView } from '../../../runtime/catalog/view.ts';
import { rememberLast } from '../../../runtime/collections.ts';
import { shortPath } from '../../../runtime/environment.ts';
import type { Review } from '../../../runtime/model/skill.ts';
import { counted, formatNumber } from '../../../runtime/wording.ts';
import {
  choiceColumn,
  copiesUnder,
  noReviews,
  progressOf,
  type ReviewedCopy,
  standingColumn,
  valueColumn,
} from '../../present/review.ts';
import { otherCopiesOf, titleOf, verdictOf } from '../../present/skill.ts';
import { preferenceText } from '../../present/status.ts';
import type { Item } from '../cursor.ts';
import { matchingRows, type Pane, ROW_FILTER_HINT, rowFilterProblem } from './pane.ts';

/** A copy, or without one the heading of its id. */
export interface ReviewItem extends Item {
  review: Review;
  copy?: ReviewedCopy;
}

const shownItems = rememberLast((view: LibraryView | undefined, filter: string): ReviewItem[] =>
  (view?.inventory.reviews ?? []).flatMap((review) => {
    const copies = matchingRows(view ? copiesUnder(view, review) : [], filter, ({ row }) => row);
    if (copies.length === 0 && filter.trim() !== '') return [];
    // With no copy to stand on, the cursor needs the heading to dismiss the id from.
    const heading = { key: `review of ${review.id}`, inert: copies.length > 0, review };
    return [heading, ...copies.map((copy) => ({ key: copy.row.key, review, copy }))];
  }),
);

const ofCopy = (column: Column<ReviewedCopy>): Column<ReviewItem> => ({
  ...column,
  cell: ({ copy }, width) => (copy ? column.cell(copy, width) : []),
});

const sourceColumn: Column<ReviewedCopy> = {
  title: 'ID AND COPIES',
  cell: ({ row }) => [span(row.skill.pinned ? '★' : ' ', 'warn'), span(`${row.scope}:${row.source}`)],
};

const COLUMNS = [sourceColumn, valueColumn, choiceColumn, standingColumn].map(ofCopy);

function advice({ review, copy }: ReviewItem): Paragraph[] {
  const old = `An old preference says "${preferenceText(review.legacy)}" for ${review.id}`;
  if (review.needsDismissal) {
    const text = `${old}, and its other copies may be in another project. Press D to drop the old value for them too.`;
    return [{ text }];
  }
  if (copy?.decided)
    return [{ text: `Decided: ${preferenceText(copy.row.skill)}. The review ends when every copy is.` }];
  return [
    {
      text: `${old}, but not which of ${counted(review.copies.length, 'copy', 'copies')} it meant. Press t to give the model this copy, enter to keep the old value for it, or space to change that.`,
    },
  ];
}

export const reviewPane: Pane<ReviewItem> = {
  title: 'Review',
  badge({ view }) {
    const count = view?.inventory.reviews.length;
    return count ? { text: formatNumber(count), tone: 'special' } : undefined;
  },
  items: ({ view, lists }) => shownItems(view, lists.review.filter),
  rowOf: ({ copy }) => copy?.row,
  filterProblem: rowFilterProblem,
  typingHint: ROW_FILTER_HINT,
  // On a narrow screen the last columns give way to the copy's name.
  columns: (_state, width) => COLUMNS.slice(0, width < 32 ? 2 : width < 42 ? 3 : 4),

  wholeLine: ({ review, copy }) =>
    copy
      ? undefined
      : [span(review.id, 'strong'), span(`  was ${preferenceText(review.legacy)}, ${progressOf(review)}`, 'dim')],

  detail({ view }, item) {
    const row = item.copy?.row;
    const needed: Paragraph[] = [BLANK, { text: 'Needs review', tone: 'special' }, ...advice(item)];
    if (!view || !row) return [{ text: item.review.id, tone: 'title' }, ...needed];
    const explanation = explain(view, row);
    return [
      ...titleOf(view, row),
      ...needed,
      ...verdictOf(row, explanation),
      BLANK,
      { text: row.description },
      ...otherCopiesOf(explanation),
    ];
  },

  empty: ({ host, env, view }) =>
    !host.abilities.review
      ? [{ text: noReviews(host), tone: 'strong' }]
      : [
          {
            text: view?.inventory.state.ok
              ? 'Nothing needs review.'
              : 'The reviews cannot be listed until the state file is mended.',
            tone: 'strong',
          },
          BLANK,
          {
            text: 'An id comes up here when an old preference names it and it has several copies. skilltop looked in:',
          },
          ...host.settingsFiles(env).map((file) => ({ text: shortPath(env, file), tone: 'dim' as const })),
        ],
};
