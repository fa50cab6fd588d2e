import { span } from '../../../components/line.ts';
import { wrapped } from '../../../components/prose.ts';
import { type Column, wholeTable } from '../../../components/table.ts';
import { parseFilter } from '../../../runtime/catalog/filter.ts';
import { type Row, rowsOf, type SkillRow, skillRows } from '../../../runtime/catalog/rows.ts';
import { sortRows } from '../../../runtime/catalog/sort.ts';
import type { LibraryView } from '../../../runtime/catalog/view.ts';
import { shortPath } from '../../../runtime/environment.ts';
import { isSpare } from '../../../runtime/lifecycle/copies.ts';
import { needsUsage } from '../../../runtime/model/filter.ts';
import { type Sorting, USAGE_COLUMNS } from '../../../runtime/model/row.ts';
import { firstError, withReason } from '../../../runtime/model/skill.ts';
import { ok } from '../../../runtime/result.ts';
import { whereItLooked } from '../../present/skill.ts';
import { costColumn, flagsColumn, statusColumn, statusCounts } from '../../present/status.ts';
import { lastUseColumn, useJson, usesColumn } from '../../present/usage.ts';
import { dottedLines, settingsWarning } from '../answers.ts';
import { loadView, type Run } from '../command.ts';
import { withKnownUsage } from '../with-usage.ts';

export const skillJson = ({ skill, status, use }: SkillRow) => ({
  ...skill,
  hints: skill.hints.map(({ code, message, line }) => ({ code, message, line })),
  fingerprint: undefined,
  own: undefined,
  status,
  usage: use && useJson(use),
});

function noteOn(row: Row): string {
  if (!row.skill) return row.message;
  const error = firstError(row.skill);
  if (error) return `${error.line ? `Line ${error.line}: ` : ''}${error.message}`;
  const { shadowedBy, missing } = row.decision;
  return [
    row.name === row.id && row.key.endsWith(row.id) ? '' : `"${row.name}"`,
    shadowedBy && `by ${shadowedBy}`,
    missing && `requires ${missing.join(', ')}`,
  ]
    .filter(Boolean)
    .join(' ');
}

const columnsFor = ({ env, usage }: LibraryView): Column<Row>[] => [
  flagsColumn,
  statusColumn,
  costColumn,
  ...(usage ? [usesColumn, lastUseColumn] : []),
  {
    title: 'SKILL',
    cell(row) {
      const note = noteOn(row);
      return [span(row.skill ? row.key : shortPath(env, row.path)), span(note && `  ${note}`, 'dim')];
    },
  },
];

export const run: Run<Sorting> = async ({ setting, args, options: { sort, reverse } }) => {
  const filter = parseFilter(args.join(' '), isSpare, true);
  if (!filter.ok) return filter;
  const scanned = await loadView(setting, 'full');
  const isOnUsage = needsUsage(args.join(' ')) || USAGE_COLUMNS.has(sort);
  const loaded = isOnUsage ? await withKnownUsage(scanned) : ok(scanned);
  if (!loaded.ok) return loaded;
  const view = loaded.value;
  const { unseen, diagnostics, state } = view.inventory;
  const isSorted = sort !== undefined || reverse;
  const matches = rowsOf(view).filter(filter.value);
  const rows = isSorted ? sortRows(matches, sort ?? 'status', reverse) : matches;
  return ok({
    json() {
      const strays = new Set(rows.filter(({ skill }) => !skill).map(({ path }) => path));
      return {
        host: view.host.id,
        skills: (isSorted ? rows.filter((row) => row.skill !== undefined) : skillRows(view).filter(filter.value)).map(
          skillJson,
        ),
        unseen: unseen.filter(({ path }) => strays.has(path)).map(withReason),
        diagnostics: diagnostics.map(withReason),
        state,
      };
    },
    lines(width) {
      const warning = settingsWarning(view, width);
      if (rowsOf(view).length === 0) return [...wrapped(whereItLooked(view), width), ...warning];
      const table = rows.length > 0 ? wholeTable(columnsFor(view), rows) : [[span('Nothing matches the filter.')]];
      const [first = [], ...others] = statusCounts(view);
      const notes = wrapped(
        (view.inventory.notes ?? []).map((text) => ({ text, tone: 'dim' })),
        width,
      );
      return [
        ...table,
        [],
        ...dottedLines([[span(`${view.host.label}: `), ...first], ...others], width),
        ...notes,
        ...warning,
      ];
    },
  });
};
