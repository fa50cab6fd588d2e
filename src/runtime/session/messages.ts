// What a user's message would load, and what a search would find.

import { describeInvocable } from '../features/invocation/invocable.ts';
import { completionsOf, withPick } from '../features/invocation/message.ts';
import { prepareMessage } from '../features/invocation/prepare.ts';
import type { InvocableSkill, MessageInput, PreparedMessage } from '../features/invocation/types.ts';
import { INVOCATION_LIMITS } from '../features/invocation/types.ts';
import { prepareSearch, search } from '../features/search/search.ts';
import type { JobOptions } from '../model/job.ts';
import type { Library } from './library.ts';

export type { FailureReason, InvocationFailure, PreparedBody, PreparedMessage } from '../features/invocation/types.ts';

/** A longer message is refused, so a front end need read no more of it. */
export const LONGEST_MESSAGE = INVOCATION_LIMITS.messageChars;

export const prepare = ({ view }: Library, { text, skillIds }: MessageInput) =>
  prepareMessage(view, { text, skillIds });

/** For a command, which searches once and so needs no index. */
export const searchOnce = ({ view }: Library, { query, limit }: { query: string; limit?: number }) =>
  search(view, query, { limit, once: true }).result;

/** A skill that the user may pick, with the message that picking it would leave. */
export interface Offer extends InvocableSkill {
  picked: Required<MessageInput>;
}

export interface Offers {
  /** The best few of `total`. */
  skills: readonly Offer[];
  total: number;
}

export interface Trial {
  prepared: PreparedMessage;
  /** What the name at the end of the text could become. `isWhole` says that it names one skill already. */
  completions: Offers & { isWhole: boolean };
  /** Only for a text that requests no skill. */
  found?: Offers;
}

const MOST_COMPLETIONS = 8;

export async function tryMessage(
  library: Library,
  { text, skillIds, isTyping }: MessageInput & { isTyping: boolean },
  job: JobOptions,
): Promise<Trial> {
  const { view } = library;
  const offer = (skill: InvocableSkill): Offer => ({ ...skill, picked: withPick({ text, skillIds }, skill.ref) });
  const { skills, isWhole } = isTyping ? completionsOf(view, text) : { skills: [], isWhole: false };
  const completions = {
    skills: skills.slice(0, MOST_COMPLETIONS).map(describeInvocable).map(offer),
    total: skills.length,
    isWhole,
  };
  const prepared = await prepareMessage(view, { text, skillIds });
  if (prepared.disposition !== 'passthrough' || text.trim() === '' || skills.length > 0)
    return { prepared, completions };

  await prepareSearch(view, job);
  const { matches, matchedCount } = search(view, text).result;
  return { prepared, completions, found: { skills: matches.map(offer), total: matchedCount } };
}
