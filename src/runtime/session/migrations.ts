// The list of Maka's old preferences whose id fits several copies.

import { copiesOf, type SkillRow, skillRows } from '../catalog/rows.ts';
import type { LibraryView } from '../catalog/view.ts';
import type { Review } from '../model/skill.ts';
import { compareCopies } from '../scan/fingerprint.ts';
import type * as plain from './data.ts';
import { applyFilter, type ListSources } from './lists.ts';
import { plainSkillRow, rowTest, skillsOf } from './skill-lists.ts';

interface ReviewEntry extends Omit<plain.ReviewItem, 'copy'> {
  row?: SkillRow;
}

const isDecided = ({ review, key }: ReviewEntry) => review.copies.some(({ ref, decided }) => ref === key && decided);

const copiesUnder = (view: LibraryView, { id }: Review) => copiesOf(view, id).filter(({ skill }) => skill.needsReview);

function plainReviewItem({ row, ...entry }: ReviewEntry): plain.ReviewItem {
  if (!row) return entry;
  const winner = copiesUnder(row.view, entry.review).find(({ skill }) => skill.shadowedBy === undefined);
  const likeness = winner && winner !== row ? compareCopies(winner.skill, row.skill) : undefined;
  return { ...entry, copy: { row: plainSkillRow(row), decided: isDecided(entry), likeness } };
}

export const review: ListSources['review'] = (library, query) => {
  const { view, host, env } = library;
  const test = rowTest(library, query);
  const items: ReviewEntry[] = [];
  for (const review of view.inventory.reviews) {
    const rows = applyFilter(copiesUnder(view, review), test).items;
    if (test && rows.length === 0) continue;
    const groupStart = items.length;
    // With no copy to stand on, a cursor needs the first line to dismiss the id from.
    items.push({ key: `review of ${review.id}`, isHeading: rows.length > 0, review, groupStart });
    items.push(...rows.map((row) => ({ key: row.key, review, groupStart, row })));
  }
  const undecided = items.flatMap((item, index) => (item.row && !isDecided(item) ? { key: item.key, index } : []));
  return {
    items,
    problem: test?.ok === false ? test : undefined,
    summary: { undecided, settingsFiles: host.settingsFiles(env) },
    toPlain: plainReviewItem,
    marking: { all: skillRows(view), skillsOf },
  };
};
