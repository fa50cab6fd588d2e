// Sorts the grid's files into sections: first those on which the agents disagree, then the rest by who sees them.
import type { SkillRow } from '../../catalog/rows.ts';
import type { LibraryView } from '../../catalog/view.ts';
import { groupBy, memoizeWeak } from '../../model/collections.ts';
import { isInClass } from '../../model/row.ts';
import type { Cell, Grid, GridRow } from './grid.ts';

/** What some agents do to a file and others that read it do not. The gravest comes first. */
const DISAGREEMENTS = ['broken', 'disabled', 'held_back', 'dropped'] as const;

export type Disagreement = (typeof DISAGREEMENTS)[number];

const sendsDescriptions = memoizeWeak(({ report }: LibraryView) =>
  report.decisions.some(({ fit }) => fit === 'full' || fit === 'shortened'),
);

/** An agent that is set to send no catalog calls every skill manual, which says nothing about any one file. */
const isHeldBackWithAll = ({ skill, view }: SkillRow) =>
  skill.mode === undefined && !skill.traits?.userOnly && !sendsDescriptions(view);

/**
 * Nothing for an agent that has no view of this file: it does not look there, prefers another copy, or cannot read its
 * settings. A cut description counts as listed, since a tight budget or a setting cuts hundreds at once.
 */
function stanceOf({ verdict, rows: [row] }: Cell): Disagreement | 'listed' | undefined {
  if (verdict === 'not_seen' || verdict === 'shadowed' || verdict === 'unknown') return undefined;
  if (isInClass(verdict, 'broken')) return 'broken';
  if (verdict === 'disabled') return 'disabled';
  if (verdict === 'budget') return 'dropped';
  if (verdict === 'manual' && row && isHeldBackWithAll(row)) return undefined;
  return verdict === 'manual' || verdict === 'dormant' || verdict === 'host_incompatible' ? 'held_back' : 'listed';
}

export function disagreementOn({ cells }: GridRow): Disagreement | undefined {
  const stances = cells.map(stanceOf);
  // Only a difference in whether the model is meant to get the skill matters, and not which switch keeps it out.
  const isOffered = stances.includes('listed') || stances.includes('dropped');
  if (stances.includes('broken')) return stances.some((stance) => stance && stance !== 'broken') ? 'broken' : undefined;
  if (isOffered && stances.includes('disabled')) return 'disabled';
  if (isOffered && stances.includes('held_back')) return 'held_back';
  return stances.includes('listed') && stances.includes('dropped') ? 'dropped' : undefined;
}

/** The agents that look where the file is, as a bit for each column. */
const readersOf = ({ cells }: GridRow) =>
  cells.reduce((bits, { verdict }, column) => (verdict === 'not_seen' ? bits : bits + 2 ** column), 0);

/** The files with one kind of disagreement, or else with the same readers. */
export interface Section {
  key: string;
  disagreement?: Disagreement;
  /** The columns of the agents that see its files. Empty for a disagreement. */
  readers: readonly number[];
}

const isBroken = ({ cells }: GridRow) => cells.some(({ verdict }) => isInClass(verdict, 'broken'));

const columnsIn = (bits: number, { views }: Grid) =>
  [...views.keys()].filter((column) => Math.floor(bits / 2 ** column) % 2);

/** After the disagreements, the files that the fewest agents see come first. Within a section, broken files do. */
export const sectionsOf = memoizeWeak((grid: Grid): Map<Section, GridRow[]> => {
  const groups = groupBy(grid.rows, (row) => disagreementOn(row) ?? readersOf(row));
  const disagreements = DISAGREEMENTS.flatMap((kind): [Section, GridRow[]][] => {
    const rows = groups.get(kind);
    return rows ? [[{ key: kind, disagreement: kind, readers: [] }, rows]] : [];
  });
  const others = [...groups].flatMap(([bits, rows]): [Section, GridRow[]][] => {
    if (typeof bits !== 'number') return [];
    const brokenFirst = rows.filter(isBroken).concat(rows.filter((row) => !isBroken(row)));
    return [[{ key: `seen by ${bits}`, readers: columnsIn(bits, grid) }, brokenFirst]];
  });
  others.sort(([a, aRows], [b, bRows]) => a.readers.length - b.readers.length || bRows.length - aRows.length);
  return new Map([...disagreements, ...others]);
});

/** How many files each set of agents sees, with or without a disagreement. The largest count comes first. */
export const countByReaders = (grid: Grid) =>
  Array.from(groupBy(grid.rows, readersOf), ([bits, { length }]) => ({
    readers: columnsIn(bits, grid),
    count: length,
  })).sort((a, b) => b.count - a.count);
