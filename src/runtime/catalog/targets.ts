import { memoizeWeak } from '../model/collections.ts';
import type { Test } from '../model/filter.ts';
import { didYouMean, nearest } from '../model/nearest.ts';
import { ok, type Result, refuse } from '../model/result.ts';
import { foldText } from '../model/wording.ts';
import { copiesOf, type Row, rowsOf, type SkillRow, skillRows } from './rows.ts';
import type { LibraryView } from './view.ts';

export const rowsByRef = memoizeWeak((view: LibraryView) => new Map(skillRows(view).map((row) => [row.key, row])));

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
  const byKey = rowsOf(view).find(({ key }) => key === target);
  if (byKey) return [byKey];
  const wanted = foldText(target);
  const isCanonicalName = ({ id, name }: Row) => name === target && name.endsWith(`:${id}`);
  return rowsOf(view).filter(
    (row) => row.path === target || foldText(row.key) === wanted || foldText(row.id) === wanted || isCanonicalName(row),
  );
}

/** What a change may act on by a filter. `noun` names one of them in a refusal, as in "valid skill". */
interface Candidates<Item> {
  noun: string;
  parse(filter: string): Result<Test<Item>>;
  list(): readonly Item[];
}

/** The named items, then those that the filter matches, if there is one. Each comes once. */
export function withMatches<Item>(
  named: readonly Item[],
  filter: string | undefined,
  { noun, parse, list }: Candidates<Item>,
): Result<Item[]> {
  if (filter === undefined) return ok([...new Set(named)]);
  // An empty filter, as from an unset shell variable, would match every skill.
  if (filter.trim() === '') return refuse('empty_filter', 'The filter is empty.');
  const test = parse(filter);
  if (!test.ok) return test;
  const matches = list().filter(test.value);
  if (matches.length === 0) return refuse('not_found', `No ${noun} matches "${filter}".`);
  return ok([...new Set([...named, ...matches])]);
}

/** The rows that the targets name. Each comes once. */
export function rowsFor(view: LibraryView, targets: readonly string[]): Result<Row[]> {
  const rows = new Set<Row>();
  for (const target of targets) {
    const row = resolveTarget(view, target);
    if (!row.ok) return row;
    rows.add(row.value);
  }
  return ok([...rows]);
}

/** As `rowsFor`, for a command that needs skills which the agent sees. */
export function skillsFor(view: LibraryView, targets: readonly string[]): Result<SkillRow[]> {
  const rows = rowsFor(view, targets);
  if (!rows.ok) return rows;
  const unseen = rows.value.find((row) => !row.skill);
  return unseen
    ? refuse('unseen', `${view.host.label} does not see ${unseen.id}. ${unseen.message} ${unseen.remedy}`)
    : ok(rows.value as SkillRow[]);
}
