// Which group a row belongs to, for every list and picture that sums skills by group.
import path from 'node:path';

import { groupBy, memoize, memoizeWeak } from '../model/collections.ts';
import { briefPath, shortPath } from '../model/environment.ts';
import { pluginOf } from '../model/plugin.ts';
import {
  type Grouping,
  isInClass,
  VERDICT_CLASSES,
  VERDICT_WORDS,
  VERDICTS,
  type Verdict,
  type VerdictClass,
} from '../model/row.ts';
import type { FoundSkill, Root } from '../model/skill.ts';
import { foldText, sentence } from '../model/wording.ts';
import { sharedOriginFinder } from './origins.ts';
import { rowsOf } from './rows.ts';
import type { LibraryView } from './view.ts';

export interface RowGroup {
  /** Stays the same across rescans. */
  key: string;
  /** In plain words, such as "This project" or "science (plugin)". */
  label: string;
  /** For a plugin's group, the name by which its agent switches it, as `science@market`. */
  plugin?: string;
  /** A group with a lower rank is listed first. */
  rank: number;
  /** The word of the headline that its label already tells, such as "cut" for "Name only". */
  implies?: string;
}

/** A row, a skill or an unseen skill. */
type Placed = Pick<Root, 'scope' | 'source'>;

const SCOPE_LABELS: Record<string, string> = {
  project: 'This project',
  workspace: 'Workspace',
  workshop: 'Workshop',
  user: 'Yours',
  config: 'Configured',
  managed: 'Administrator',
  admin: 'Administrator',
  bundled: 'Built in',
  system: 'Built in',
};

const placeKey = (item: Placed) => `${item.scope}:${pluginOf(item) ?? item.source}`;

/** The nearest place comes first, and what the user cannot remove comes last. */
const SCOPE_ORDER = [
  'project',
  'workspace',
  'user',
  'workshop',
  'config',
  'plugin',
  'extension',
  'package',
  'managed',
  'admin',
];

/** A place's label says no more than it takes to tell it from the others of this library. */
const placeFinder = memoizeWeak(({ discovery, host, env }: LibraryView) => {
  const { skills, unseen, diagnostics } = discovery;
  const keys = new Set<string>();
  for (const items of [skills, unseen, diagnostics]) {
    let last: Placed | undefined;
    for (const item of items) {
      if (item.source !== last?.source || item.scope !== last.scope) keys.add(placeKey(item));
      last = item;
    }
  }
  const partsOf = (key: string) => ({ scope: key.slice(0, key.indexOf(':')), source: key.slice(key.indexOf(':') + 1) });
  function plainLabel(key: string): string {
    const { scope, source } = partsOf(key);
    return SCOPE_LABELS[scope] ?? `${source.replace(/(?<=.)@[^@]*$/, '')} (${scope})`;
  }
  const byLabel = groupBy(keys, plainLabel);
  let roots: readonly Root[] | undefined;

  function labelOf(key: string): string {
    const { scope, source } = partsOf(key);
    const label = plainLabel(key);
    if ((byLabel.get(label)?.length ?? 0) < 2) return label;
    if (!SCOPE_LABELS[scope]) return `${source} (${scope})`;
    roots ??= host.roots(env);
    const root = roots.find((each) => placeKey(each) === key);
    return `${label} (${root ? briefPath(env, root.path).replace(/[/\\]skills$/, '') : source})`;
  }

  const byKey = memoize((key): RowGroup => {
    const { scope, source } = partsOf(key);
    const rank = SCOPE_ORDER.includes(scope) ? SCOPE_ORDER.indexOf(scope) : SCOPE_ORDER.length;
    return { key, label: labelOf(key), plugin: pluginOf({ scope, source }), rank };
  });
  // Two look-ups are quicker than a new key for each of ten thousand rows.
  return memoize((scope) => memoize((source) => byKey(placeKey({ scope, source }))));
});

/** The root or plugin that it lies in. Within one view, all rows of a place get the same object. */
export const placeOf = (view: LibraryView, row: Placed): RowGroup => placeFinder(view)(row.scope)(row.source);

/** By ref, the group of each skill that shares its source with another of its scope. A lone one stays in its place. */
const sourceGroups = memoizeWeak((view: LibraryView) => {
  const originOf = sharedOriginFinder(view);
  const sourceOf = (skill: FoundSkill) => originOf(skill)?.source ?? '';
  const skills = view.discovery.skills.filter(sourceOf);
  const groups = new Map<string, RowGroup>();
  for (const [key, members] of groupBy(skills, (skill) => `${skill.scope}:from ${sourceOf(skill)}`)) {
    const [first, second] = members;
    if (!first || !second) continue;
    const source = sourceOf(first);
    const name = path.isAbsolute(source) ? shortPath(view.env, source) : source;
    const where = first.scope === 'user' ? '' : ` (${first.scope})`;
    const group = { key, label: name + where, rank: placeOf(view, first).rank + 0.5 };
    for (const { ref } of members) groups.set(ref, group);
  }
  return groups;
});

/** The group that it is listed in by default. */
export const sourceOrPlaceOf = (view: LibraryView, row: Placed & { key: string }): RowGroup =>
  sourceGroups(view).get(row.key) ?? placeOf(view, row);

/** The groups that each name on screen stands for, the longest name first. "Yours" also takes in "Yours (~/.agents)". */
export const placesByName = memoizeWeak((view: LibraryView) => {
  const places = [...new Set(rowsOf(view).map((row) => sourceOrPlaceOf(view, row)))];
  const named = places.flatMap((place) => {
    const names = place.plugin === undefined ? [place.label, place.label.replace(/ \(.*/, '')] : [place.label];
    return names.map((name) => ({ name: foldText(name), place }));
  });
  return groupBy(
    named.sort((a, b) => b.name.length - a.name.length),
    ({ name }) => name,
  );
});

const verdictGroup = memoize((key): RowGroup => {
  const verdict = key as Verdict;
  const word = VERDICT_WORDS[verdict];
  const implies = (Object.keys(VERDICT_CLASSES) as VerdictClass[]).find((name) => isInClass(verdict, name)) ?? word;
  return { key, label: sentence(word).slice(0, -1), rank: VERDICTS.indexOf(verdict), implies };
});

interface GroupingRule {
  /** It gives the same object for all rows of a group. Without it, the list is flat. */
  groupOf?(view: LibraryView, row: Placed & { key: string }, verdict: Verdict): RowGroup;
  /** Its groups would scatter the broken skills, so those are listed together, before the rest. */
  liftsFaults?: boolean;
}

export const GROUPINGS: Record<Grouping, GroupingRule> = {
  place: { groupOf: sourceOrPlaceOf, liftsFaults: true },
  verdict: { groupOf: (_view, _row, verdict) => verdictGroup(verdict) },
  flat: {},
};

/** In its plugin's group, a skill needs no prefix. */
export const shortNameOf = ({ name }: { name: string }, { plugin }: Pick<RowGroup, 'plugin'>) =>
  plugin === undefined ? name : name.slice(name.indexOf(':') + 1);
