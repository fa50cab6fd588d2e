import { parseFilter } from '../../runtime/catalog/filter.ts';
import { type Row, type SkillRow, skillRows } from '../../runtime/catalog/rows.ts';
import { resolveTarget } from '../../runtime/catalog/targets.ts';
import type { LibraryView } from '../../runtime/catalog/view.ts';
import { isSpare } from '../../runtime/lifecycle/copies.ts';
import { ok, type Result, refuse } from '../../runtime/result.ts';

/** An empty filter, as from an unset shell variable, would match every skill. */
export const EMPTY_FILTER = refuse('usage', '--filter is empty.');

/** The rows that the targets name, then the valid skills that the filter matches. Each comes once. */
export function rowsFor(view: LibraryView, targets: readonly string[], filter?: string): Result<Row[]> {
  const rows = new Set<Row>();
  for (const target of targets) {
    const row = resolveTarget(view, target);
    if (!row.ok) return row;
    rows.add(row.value);
  }
  if (filter === undefined) return ok([...rows]);
  if (filter.trim() === '') return EMPTY_FILTER;
  const test = parseFilter(filter, isSpare, view.usage !== undefined);
  if (!test.ok) return test;
  const matches = skillRows(view).filter((row) => row.skill.valid && test.value(row));
  if (matches.length === 0) return refuse('not_found', `No valid skill matches "${filter}".`);
  return ok([...new Set([...rows, ...matches])]);
}

/** As `rowsFor`, for a command that needs skills which the agent sees. */
export function skillsFor(view: LibraryView, targets: readonly string[], filter?: string): Result<SkillRow[]> {
  const rows = rowsFor(view, targets, filter);
  if (!rows.ok) return rows;
  const unseen = rows.value.find((row) => !row.skill);
  return unseen
    ? refuse('unseen', `${view.host.label} does not see ${unseen.id}. ${unseen.message} ${unseen.remedy}`)
    : ok(rows.value as SkillRow[]);
}
