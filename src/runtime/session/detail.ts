// The detail of a row, as plain data.

import { explain } from '../catalog/explain.ts';
import type { Row } from '../catalog/rows.ts';
import type { LibraryView } from '../catalog/view.ts';
import type { Review } from '../model/skill.ts';
import defer * as content from '../scan/content.ts';
import type { Detail } from './data.ts';
import { plainRow } from './skill-lists.ts';

export interface DetailOptions {
  /** Leaves out all that takes another selection to tell. */
  skipWhatIfs?: boolean;
  withBody?: boolean;
}

export function readDetail(view: LibraryView, row: Row, { skipWhatIfs, withBody }: DetailOptions = {}): Detail {
  const { otherCopies, ...explanation } = explain(view, row, skipWhatIfs);
  const { unit, unitsPerToken } = view.report;
  const isItsReview = ({ copies }: Review) => copies.some(({ ref }) => ref === row.key);
  return {
    ...explanation,
    row: plainRow(row),
    scale: { unit, unitsPerToken },
    otherCopies: otherCopies.map(({ row: { key, status, verdict }, likeness }) => ({
      ref: key,
      status,
      verdict,
      likeness,
    })),
    review: row.skill?.needsReview ? view.inventory.reviews.find(isItsReview) : undefined,
    body: withBody && row.skill ? content.readForDisplay(row.skill) : undefined,
  };
}
