// Searches the skills that the model may load, for the server, the app, the `search` command and the library.

import { clamp, memoizeWeak } from '../../model/collections.ts';
import { forEachInJob, type JobOptions } from '../../model/job.ts';
import type { Selection } from '../../model/report.ts';
import type { Skill } from '../../model/skill.ts';
import { describeInvocable, mayInvoke } from '../invocation/invocable.ts';
import { firstCodePoints } from '../invocation/text-ranges.ts';
import { INVOCATION_LIMITS, type SearchResult } from '../invocation/types.ts';
import { SearchIndex } from './search-index.ts';

/** A search returns this many refs beside its result, so that a later load can record how the skill had ranked. */
const RANKING_LENGTH = 20;

/** The latest index. It holds every copy, eligible or not, so that a switch never costs a new one. */
let cached: { skills: readonly Skill[]; index: SearchIndex } | undefined;

const hasSameText = (a: Skill, b: Skill | undefined) =>
  a.ref === b?.ref && a.id === b.id && a.name === b.name && a.description === b.description;

/** The index of these skills, which holds only the first of them until it is built to the end. */
function cachedIndex(skills: readonly Skill[]): SearchIndex {
  const indexed = cached?.skills;
  const isCurrent =
    indexed === skills ||
    (indexed?.length === skills.length && skills.every((skill, position) => hasSameText(skill, indexed[position])));
  cached = { skills, index: cached && isCurrent ? cached.index : new SearchIndex() };
  return cached.index;
}

/** Builds the index as a job, where `search` would build it in one go. What a cancelled job has indexed is kept. */
export function prepareSearch({ inventory: { skills } }: Selection, job: JobOptions): Promise<void> {
  const index = cachedIndex(skills);
  return forEachInJob(job, 'Indexing skills', skills, (skill, position) => {
    if (position === index.size) index.add(skill);
  });
}

const eligibility = memoizeWeak((selection: Selection) => {
  const flags = selection.inventory.skills.map((_, index) => mayInvoke(selection, index, 'model'));
  return { flags, count: flags.filter(Boolean).length };
});

interface SearchOptions {
  limit?: number;
  /** No other search will follow, so no index is kept. */
  once?: boolean;
}

/** Searches the ids, names and descriptions of the skills that the model may load, whether in the catalog or not. */
export function search(selection: Selection, typed: string, { limit, once }: SearchOptions = {}) {
  const { skills } = selection.inventory;
  const query = firstCodePoints(typed.trim(), INVOCATION_LIMITS.queryChars);
  const { flags, count } = eligibility(selection);
  const searchIndex = once ? new SearchIndex(query) : cachedIndex(skills);
  for (const skill of skills.slice(searchIndex.size)) searchIndex.add(skill);
  const { ranked, matchedCount } = searchIndex.rank(query, RANKING_LENGTH, (index) => flags[index] === true);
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
