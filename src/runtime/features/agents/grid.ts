import path from 'node:path';
import { type ProblemRow, rowsByStatus, type SkillRow, skillRows } from '../../catalog/rows.ts';
import type { LibraryView } from '../../catalog/view.ts';
import { resolveLinks } from '../../disk/files.ts';
import { memoize, memoizeWeak } from '../../model/collections.ts';
import type { Verdict } from '../../model/row.ts';
import { blockingFault, type Discovery, NONE, SKILL_FILE } from '../../model/skill.ts';

export interface Cell {
  view: LibraryView;
  verdict: Verdict;
  /** The copies that lead to the file, the one with the verdict first. Links can make them several. */
  rows: readonly SkillRow[];
  /** Where the agent meets the file and passes over it, which makes it unseen. */
  stray?: ProblemRow;
}

export interface GridRow {
  /** The real file. */
  key: string;
  /** The first copy that any agent has of it, a valid one if there is one. */
  first: SkillRow;
  /** One for each view of the grid. */
  cells: readonly Cell[];
}

export interface Grid {
  views: readonly LibraryView[];
  /** By id. Skills inside an agent have no file, and so no row. */
  rows: readonly GridRow[];
}

/** From the most that a model gets of a file to the least. */
const ORDER: readonly Verdict[] = [
  'whole',
  'shortened',
  'name_only',
  'misread',
  'budget',
  'dormant',
  'manual',
  'host_incompatible',
  'disabled',
  'shadowed',
  'invalid',
  'unknown',
  'not_seen',
];

const verdictIn = ({ inventory }: LibraryView, { status, verdict }: SkillRow): Verdict =>
  (status === 'advertised' || status === 'budget') && blockingFault(inventory) ? 'unknown' : verdict;

/** Whether the agent passes over the file or does not look there, it has no copy. */
const outcomeOf = (cell: Cell | undefined) => cell?.rows[0] && cell.verdict;

const differ = (cells: readonly Cell[]) => cells.some((cell) => outcomeOf(cell) !== outcomeOf(cells[0]));

/** The verdicts differ in any way. */
export const isDisputed = ({ cells }: GridRow) => differ(cells);

/** Disputed even among the agents that see it. */
export const isSplit = ({ cells }: GridRow) => differ(cells.filter(({ rows }) => rows.length > 0));

/** A host notes the links that it follows, but not those on the way to its root. */
const realFiles = memoizeWeak(({ skills }: Discovery) => {
  const realRoot = memoize(resolveLinks);
  return skills.map(({ path: file, realPath }) => {
    if (realPath !== undefined) return realPath;
    const cut = file.lastIndexOf(path.sep, file.lastIndexOf(path.sep) - 1);
    return realRoot(file.slice(0, cut)) + file.slice(cut);
  });
});

/** Every skill file that any of the agents reads, with each one's verdict on it. */
export function gridOf(views: readonly LibraryView[]): Grid {
  const byFile = new Map<string, GridRow>();
  views.forEach((view, column) => {
    const files = realFiles(view.discovery);
    skillRows(view).forEach((row, index) => {
      if (row.skill.bodiless) return;
      const key = files[index] as string;
      const found = byFile.get(key) ?? {
        key,
        first: row,
        cells: views.map((view): Cell => ({ view, verdict: 'not_seen', rows: NONE })),
      };
      byFile.set(key, found);
      if (row.skill.valid && !found.first.skill.valid) found.first = row;
      add(found.cells[column] as Cell, row);
    });
  });
  views.forEach((view, column) => {
    for (const stray of (rowsByStatus(view).get('unseen') ?? []) as ProblemRow[]) {
      // An agent may pass over thousands, and most have no link in their path.
      const real = byFile.has(stray.path) ? stray.path : resolveLinks(stray.path);
      const cell = (byFile.get(real) ?? byFile.get(resolveLinks(path.join(real, SKILL_FILE))))?.cells[column];
      if (cell?.verdict !== 'not_seen') continue;
      cell.stray = stray;
      cell.verdict = 'unseen';
    }
  });
  const sortable = [...byFile.values()].map((row) => ({ row, by: `${row.first.id.toLowerCase()}\0${row.key}` }));
  return { views, rows: sortable.sort((a, b) => (a.by < b.by ? -1 : 1)).map(({ row }) => row) };
}

function add(cell: Cell, row: SkillRow): void {
  const verdict = verdictIn(cell.view, row);
  const isBetter = ORDER.indexOf(verdict) < ORDER.indexOf(cell.verdict);
  if (isBetter) cell.verdict = verdict;
  // Unlike `push`, this keeps no spare room, which would add up over tens of thousands of cells.
  cell.rows = isBetter ? [row].concat(cell.rows) : cell.rows.concat(row);
}
