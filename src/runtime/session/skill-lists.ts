// The lists that are made from one host's view.

import { sentDescription } from '../catalog/explain.ts';
import { originOf } from '../catalog/origins.ts';
import { type Row, type SkillRow, skillRows, sortRows } from '../catalog/rows.ts';
import type * as plain from './data.ts';
import type { Library } from './library.ts';
import { applyFilter, type ListSources } from './lists.ts';

/** Without the origin unless that is given, since finding it takes a look at the disk. */
export function plainFields(row: SkillRow, origin?: plain.SkillRow['origin']): plain.SkillRow {
  // Spelled out, since leaving a key out with a rest pattern is slow and this runs for every row of a command.
  const { key, status, verdict, id, name, description, scope, source, path, skill, decision, winner, use } = row;
  const sent = sentDescription(row);
  return {
    key,
    status,
    verdict,
    id,
    name,
    description,
    sent,
    scope,
    source,
    path,
    skill,
    decision,
    winner,
    use,
    origin,
    powers: row.powers,
  };
}

export const plainSkillRow = (row: SkillRow) => plainFields(row, originOf(row.view, row.skill));

export const plainRowWithoutOrigin = (row: Row): plain.Row => (row.skill ? plainFields(row) : row);

export const plainRow = (row: Row): plain.Row => (row.skill ? plainSkillRow(row) : row);

export const rowTest = (library: Library, { filter = '' }: plain.Query) =>
  filter.trim() === '' ? undefined : library.parseFilter(filter);

/** Only a valid skill has switches. */
export const skillsOf = (row: Row) => (row.skill?.valid ? [[row.skill]] : undefined);

/** Where it is sorted, the most recently used of equal rows comes first. */
export const skills: ListSources['skills'] = (library, { sorting, ...query }) => {
  const { view } = library;
  const { items, problem } = applyFilter(skillRows(view), rowTest(library, query));
  const sorted = sorting ? sortRows(sortRows(items, 'last-use'), sorting.sort, sorting.reverse) : items;
  return { items: sorted, problem, summary: undefined, toPlain: plainSkillRow };
};
