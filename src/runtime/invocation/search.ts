import type { Selection, SkillSelectionReport } from '../catalog/report.ts';
import { clamp } from '../collections.ts';
import type { Skill } from '../model/skill.ts';
import { createRanker, type Ranker, rankOnce } from '../search/ranker.ts';
import { describeInvocable, mayInvoke } from './invocable.ts';
import { INVOCATION_LIMITS } from './limits.ts';
import { firstCodePoints } from './text-ranges.ts';
import type { SearchResult } from './types.ts';

/** How many refs a search remembers, so that a later load can record its rank. */
const REMEMBERED = 20;

const sameTexts = (a: Skill, b: Skill | undefined) =>
  a.ref === b?.ref && a.id === b.id && a.name === b.name && a.description === b.description;

let last: { skills: readonly Skill[]; ranker: Ranker } | undefined;

/** Every copy is indexed, so that a switch never costs a new index. */
function rankerFor(skills: readonly Skill[]): Ranker {
  const known = last;
  const stillHolds =
    known?.skills === skills ||
    (known?.skills.length === skills.length && skills.every((skill, index) => sameTexts(skill, known.skills[index])));
  last = { skills, ranker: known && stillHolds ? known.ranker : createRanker(skills) };
  return last.ranker;
}

const knownEligibility = new WeakMap<SkillSelectionReport, { flags: boolean[]; count: number }>();

function eligibilityOf(selection: Selection) {
  let known = knownEligibility.get(selection.report);
  if (!known) {
    const flags = selection.inventory.skills.map((_, index) => mayInvoke(selection, index, 'model'));
    known = { flags, count: flags.filter(Boolean).length };
    knownEligibility.set(selection.report, known);
  }
  return known;
}

interface SearchOptions {
  limit?: number;
  /** No other search will follow, so no index is kept. */
  once?: boolean;
}

/** Searches the metadata of the skills that the model may load, in the catalog or not. */
export function search(selection: Selection, typed: string, { limit, once }: SearchOptions = {}) {
  const { skills } = selection.inventory;
  const query = firstCodePoints(typed.trim(), INVOCATION_LIMITS.queryChars);
  const { flags, count } = eligibilityOf(selection);
  const isEligible = (index: number) => flags[index] === true;
  const { ranked, matchedCount } = once
    ? rankOnce(skills, query, REMEMBERED, isEligible)
    : rankerFor(skills)(query, REMEMBERED, isEligible);
  const found = ranked.map(({ index, score }) => ({ ...describeInvocable(skills[index] as Skill), score }));
  const matches = found.slice(0, clamp(Math.floor(limit || INVOCATION_LIMITS.matches), 1, INVOCATION_LIMITS.matches));
  const result: SearchResult = {
    matches,
    totalEligible: count,
    matchedCount,
    truncated: matchedCount > matches.length,
    queryTruncated: query.length < typed.trim().length,
  };
  return { result, ranking: found.map(({ ref }) => ref) };
}
