// The rows of a library: each skill with its decision, each unseen skill and unusable root, and their orders.

import { groupBy, memoizeWeak } from '../model/collections.ts';
import { shortPath } from '../model/environment.ts';
import { pluginOf } from '../model/plugin.ts';
import type { PowerMark } from '../model/power.ts';
import type { Decision } from '../model/report.ts';
import { type SortColumn, type Status, VERDICTS, type Verdict, verdictOf } from '../model/row.ts';
import type { Inventory, Skill } from '../model/skill.ts';
import { NEVER_USED, type Use } from '../model/usage.ts';
import { foldText } from '../model/wording.ts';
import { indexesOfId, type LibraryView } from './view.ts';

interface RowBase {
  /** Stays the same across rescans. */
  key: string;
  status: Status;
  verdict: Verdict;
  id: string;
  name: string;
  description: string;
  scope: string;
  source: string;
  path: string;
}

export interface SkillRow extends RowBase {
  skill: Skill;
  decision: Decision;
  /** The copy that shadows it. */
  winner?: Skill;
  /** The view that it is a row of. */
  view: LibraryView;
  /** Absent where usage is unknown. */
  use?: Use;
  /** Absent for a skill without powers, and until they are read. */
  powers?: PowerMark;
}

/** An unseen skill or an unusable root. */
export interface ProblemRow extends RowBase {
  skill?: undefined;
  decision?: undefined;
  winner?: undefined;
  use?: undefined;
  powers?: undefined;
  message: string;
  remedy: string;
}

export type Row = SkillRow | ProblemRow;

function winnersIn({ skills }: Inventory): ReadonlyMap<string, Skill> {
  const refs = new Set<string>();
  for (const { shadowedBy } of skills) if (shadowedBy !== undefined) refs.add(shadowedBy);
  return new Map(refs.size > 0 ? skills.filter(({ ref }) => refs.has(ref)).map((skill) => [skill.ref, skill]) : []);
}

/** In the inventory's order. */
export const skillRows = memoizeWeak((view: LibraryView): SkillRow[] => {
  const { inventory, report, usage } = view;
  const winners = winnersIn(inventory);
  return inventory.skills.map((skill, index) => {
    const decision = report.decisions[index] as Decision;
    const { ref, id, name, description, scope, source, path } = skill;
    const use = usage && (usage[ref] ?? NEVER_USED);
    const winner = skill.shadowedBy === undefined ? undefined : winners.get(skill.shadowedBy);
    return {
      key: ref,
      status: decision.reason,
      verdict: verdictOf(skill, decision),
      id,
      name,
      description,
      scope,
      source,
      path,
      skill,
      decision,
      winner,
      view,
      use,
      powers: view.powers?.get(ref),
    };
  });
});

export const copiesOf = (view: LibraryView, id: string): SkillRow[] =>
  indexesOfId(view, id).map((index) => skillRows(view)[index] as SkillRow);

function problemRows({ inventory, env }: LibraryView): ProblemRow[] {
  return [
    ...inventory.unseen.map(
      (unseen) => ({ ...unseen, key: unseen.path, status: 'unseen', verdict: 'unseen' }) as const,
    ),
    ...inventory.diagnostics.map((root) => {
      const name = shortPath(env, root.path);
      return {
        ...root,
        key: `${root.scope}:${root.source}`,
        status: root.code,
        verdict: root.code,
        id: name,
        name,
        description: '',
      };
    }),
  ];
}

/** What is listed comes in the order of the catalog. */
export const rowsByStatus = memoizeWeak((view: LibraryView): ReadonlyMap<Status, readonly Row[]> => {
  const groups = groupBy<Row, Status>([...skillRows(view), ...problemRows(view)], ({ status }) => status);
  groups.get('advertised')?.sort((a, b) => (a.decision?.rank ?? 0) - (b.decision?.rank ?? 0));
  return groups;
});

/** Every copy, unseen skill and unusable root, with the worst verdict first. */
export const rowsOf = memoizeWeak((view: LibraryView): readonly Row[] => {
  const byVerdict = groupBy(([] as Row[]).concat(...rowsByStatus(view).values()), ({ verdict }) => verdict);
  return ([] as Row[]).concat(...VERDICTS.map((verdict) => byVerdict.get(verdict) ?? []));
});

const highestFirst = (value: number | undefined) => (value === undefined ? undefined : -value);

const KEYS: Record<SortColumn, (row: Row) => string | number | undefined> = {
  status: ({ verdict }) => VERDICTS.indexOf(verdict),
  name: ({ name, id }) => foldText(name || id).normalize('NFD'),
  scope: ({ scope }) => scope,
  source: ({ source }) => source,
  cost: ({ decision }) => highestFirst(decision?.cost ?? decision?.needs),
  uses: ({ use }) => highestFirst(use?.count),
  'last-use': ({ use }) => highestFirst(use?.last),
};

/** Words go from A to Z, and the highest or latest comes first. Either way, ties keep their order and blanks go last. */
export function sortRows<Sorted extends Row>(rows: readonly Sorted[], column: SortColumn, reverse = false): Sorted[] {
  const after = reverse ? -1 : 1;
  return rows
    .map((row) => ({ row, key: KEYS[column](row) }))
    .sort(({ key: a }, { key: b }) => {
      if (a === b) return 0;
      if (a === undefined || b === undefined) return a === undefined ? 1 : -1;
      return a > b ? after : -after;
    })
    .map(({ row }) => row);
}

/** By the plugin's key. Unseen skills are among them. */
export const rowsByPlugin = memoizeWeak((view: LibraryView) => groupBy(rowsOf(view), pluginOf));
