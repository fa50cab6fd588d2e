// What the model's tools do, apart from any protocol.

import { compactText, fitCompact } from '../../catalog/compact.ts';
import type { LibraryView } from '../../catalog/view.ts';
import type { Skill } from '../../model/skill.ts';
import { excerpt } from '../../model/wording.ts';
import { prepareToolCall } from '../invocation/prepare.ts';
import type { PreparedMessage } from '../invocation/types.ts';
import { loadEvent, type SkillEvent } from '../receipts/events.ts';
import { search } from '../search/search.ts';
import { catalogBudget, defaultCatalog, modelCandidates, modelCatalog } from './catalog.ts';
import { type Conversation, globMatcher, projectPaths } from './conversation.ts';

/** The answer to one tool call. */
export interface Reply {
  texts: string[];
  prepared?: PreparedMessage;
  /** For the trace. */
  events: SkillEvent[];
  /** To run if the reply turns out not to have been delivered. */
  retractions: (() => void)[];
}

const LONGEST_DESCRIPTION = 1024;

export async function loadSkill(
  view: LibraryView,
  { ranking }: Conversation,
  name: string,
  given?: string,
): Promise<Reply> {
  const prepared = await prepareToolCall(view, name, given);
  const { failed, receipts } = prepared.skillInvocation;
  const events = receipts.map((receipt) => {
    const event = loadEvent(receipt, name.length);
    const skill = receipt.success && view.inventory.skills.find(({ ref }) => ref === receipt.ref);
    return skill ? withLoadDetails(event, skill, ranking) : event;
  });
  const causes = failed.map(
    ({ reason, message }) => `${reason}: ${message}${reason === 'not_found' ? ' Try SkillSearch.' : ''}`,
  );
  const texts = prepared.sendText === undefined ? causes : [prepared.sendText];
  return { texts, prepared, events, retractions: [] };
}

export const withLoadDetails = (
  { type, data }: SkillEvent,
  { ref, declaredTools }: Skill,
  ranking: readonly string[] | undefined,
): SkillEvent => ({ type, data: { ...data, declaredTools, ...(ranking && rankHits(ranking.indexOf(ref) + 1)) } });

/** How the conversation's last search had ranked a skill that is now loaded. A rank of 0 means not at all. */
const rankHits = (rank: number) => ({
  shadowRank: rank || undefined,
  shadowHitAt1: rank === 1,
  shadowHitAt5: rank > 0 && rank <= 5,
  shadowHitAt20: rank > 0,
});

export function searchSkills(view: LibraryView, conversation: Conversation, query: string, limit?: number): Reply {
  const started = performance.now();
  const { result, ranking } = search(view, query, { limit });
  const { matches, matchedCount, totalEligible, truncated, queryTruncated } = result;
  const data = {
    queryChars: query.length,
    queryTruncated,
    resultCount: matches.length,
    matchedCount,
    totalEligible,
    truncated,
    shadowCandidateCount: ranking.length,
    selectionDurationMs: Math.round(performance.now() - started),
  };
  const before = conversation.ranking;
  conversation.ranking = ranking;
  const retract = () => {
    if (conversation.ranking === ranking) conversation.ranking = before;
  };
  const brief = matches.map((match) => ({ ...match, description: excerpt(match.description, LONGEST_DESCRIPTION) }));
  return {
    texts: [JSON.stringify({ ...result, matches: brief })],
    events: [{ type: 'skill_searched', data }],
    retractions: [retract],
  };
}

export function listSkills(view: LibraryView, conversation: Conversation): Reply {
  const standard = defaultCatalog(view);
  const { text, event } = conversation.hasAwakeSkills
    ? modelCatalog(view, catalogBudget(view), conversation.isAwake)
    : standard;
  return { texts: [text], events: [event], retractions: [conversation.noteCatalog(standard.text)] };
}

/** Tells of each dormant skill that these paths wake. One for which there is no room is told at a later call. */
export function pathNotice(view: LibraryView, conversation: Conversation, reported: readonly string[]): Reply {
  const paths = projectPaths(view.env, reported);
  const due = (paths.length > 0 ? modelCandidates(view) : []).filter(({ skill }) => {
    const globs = skill.traits?.paths;
    return globs && !conversation.isAwake(skill) && paths.some((path) => globMatcher(globs)(path));
  });
  const catalog = fitCompact(due, catalogBudget(view));
  const told = due.filter((_, index) => catalog.entries[index]);
  const text = `Notice: these optional skills are meant for the paths that you reported.\n${compactText(catalog)}`;
  return {
    texts: told.length > 0 ? [text] : [],
    events: [],
    retractions: told.map(({ skill }) => conversation.noteNotice(skill)),
  };
}

/** The catalog, if it has changed since this conversation was last told. */
export function catalogUpdate(view: LibraryView, conversation: Conversation): Reply {
  if (conversation.hasSeen(defaultCatalog(view).text)) return { texts: [], events: [], retractions: [] };
  const listing = listSkills(view, conversation);
  return { ...listing, texts: [`The skill catalog has changed. This one replaces it:\n${listing.texts.join('')}`] };
}
