// The list of Maka's old preferences whose id fits several copies.

import { copiesOf, type SkillRow, skillRows } from '../catalog/rows.ts';
import type { LibraryView } from '../catalog/view.ts';
import type { Review } from '../model/skill.ts';
import { compareCopies } from '../scan/fingerprint.ts';
import type * as plain from './data.ts';
import { applyFilter, type ListSources } from './lists.ts';
import { plainSkillRow, rowTest, skillsOf } from './skill-lists.ts';

interface Entry extends Omit<plain.MigrationItem, 'copy'> {
  row?: SkillRow;
}

const isDecided = ({ review, key }: Entry) => review.copies.some(({ ref, decided }) => ref === key && decided);

const copiesUnder = (view: LibraryView, { id }: Review) => copiesOf(view, id).filter(({ skill }) => skill.needsReview);

function plainItem({ row, ...entry }: Entry): plain.MigrationItem {
  if (!row) return entry;
  const winner = copiesUnder(row.view, entry.review).find(({ skill }) => skill.shadowedBy === undefined);
  const likeness = winner && winner !== row ? compareCopies(winner.skill, row.skill) : undefined;
  return { ...entry, copy: { row: plainSkillRow(row), decided: isDecided(entry), likeness } };
}

export const review: ListSources['review'] = (library, query) => {
  const { view, host, env } = library;
  const test = rowTest(library, query);
  const items: Entry[] = [];
  const idsWithoutCopy: string[] = [];
  for (const review of view.inventory.reviews) {
    const copies = copiesUnder(view, review);
    const rows = applyFilter(copies, test).items;
    if (test && rows.length === 0) continue;
    const isWithoutCopy = copies.some(({ status }) => status === 'disabled');
    if (isWithoutCopy) idsWithoutCopy.push(review.id);
    const shared = { kind: 'migration', review, isWithoutCopy, groupStart: items.length } as const;
    // With no copy to stand on, a cursor needs the first line to dismiss the id from.
    items.push({ ...shared, key: `review of ${review.id}`, isHeading: rows.length > 0 });
    items.push(...rows.map((row) => ({ ...shared, key: row.key, row })));
  }
  const undecided = items.flatMap((item, index) => (item.row && !isDecided(item) ? { key: item.key, index } : []));
  return {
    items,
    problem: test?.ok === false ? test : undefined,
    summary: { hasMigrations: items.length > 0, undecided, idsWithoutCopy, settingsFiles: host.settingsFiles(env) },
    toPlain: plainItem,
    marking: { all: skillRows(view), skillsOf },
  };
};
