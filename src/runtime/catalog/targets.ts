import { oncePer } from '../collections.ts';
import { didYouMean, nearest } from '../model/nearest.ts';
import { ok, type Result, refuse } from '../result.ts';
import { foldText } from '../wording.ts';
import { copiesOf, type Row, rowsOf, skillRows } from './rows.ts';
import type { LibraryView } from './view.ts';

const rowsByRef = oncePer((view: LibraryView) => new Map(skillRows(view).map((row) => [row.key, row])));

/** The row that a ref or a canonical name gives, or an id with one copy. It never picks among several. */
export function resolveTarget(view: LibraryView, target: string): Result<Row, 'ambiguous' | 'not_found'> {
  const matches = candidatesFor(view, target);
  const [only] = matches;
  if (only && matches.length === 1) return ok(only);
  if (only)
    return refuse(
      'ambiguous',
      `"${target}" has ${matches.length} copies. Name one: ${matches.map(({ key }) => key).join(', ')}`,
    );
  const close = nearest(target, rowsOf(view), (row) => (target.includes(':') ? [row.key] : [row.id, row.name]));
  const names = close.map((row) => (row.skill ? row.key : row.id));
  return refuse('not_found', `${view.host.label} has no skill "${target}".${didYouMean(names)}`);
}

export function candidatesFor(view: LibraryView, target: string): readonly Row[] {
  const exact = rowsByRef(view).get(target);
  if (exact) return [exact];
  const copies = copiesOf(view, target);
  const valid = copies.filter(({ skill }) => skill.valid);
  if (copies.length > 0) return valid.length > 0 ? valid : copies;
  const wanted = foldText(target);
  const isCanonicalName = ({ id, name }: Row) => name === target && name.endsWith(`:${id}`);
  return rowsOf(view).filter(
    (row) => row.path === target || foldText(row.key) === wanted || foldText(row.id) === wanted || isCanonicalName(row),
  );
}
