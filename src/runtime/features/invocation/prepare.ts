// The one pipeline from a request to a message, for the app, the `prepare` command, the server and the library.

import { groupBy } from '../../model/collections.ts';
import { didYouMean, nearest } from '../../model/nearest.ts';
import type { Selection } from '../../model/report.ts';
import { type Refusal, refuse } from '../../model/result.ts';
import { blockingFault, type Skill } from '../../model/skill.ts';
import { foldText, formatNumber } from '../../model/wording.ts';
import { composeMessage, prepareBody } from './bodies.ts';
import { DependencyGraph, type GraphFailure } from './dependencies.ts';
import { canonicalName, identityOf, invocableSkills, isKnown, isWellFormed, resolveRequest } from './invocable.ts';
import { parseMessage, userText } from './message.ts';
import {
  type FailureReason,
  INVOCATION_LIMITS,
  type MessageInput,
  type Origin,
  type PreparedBody,
  type PreparedMessage,
  type SkillInvocationReceipt,
} from './types.ts';

interface Request {
  name: string;
  isCommand: boolean;
  /** Only an inline mention may fail and let the turn go on. */
  isOptional: boolean;
}

interface Outcome extends Request {
  skill?: Skill;
  failure?: GraphFailure;
}

const INVOCATIONS = { user: 'explicit', model: 'model_tool' } as const;
/** Each suggestion takes a pass over every skill, so only the first few requests get any. */
const MOST_REQUESTS_WITH_SUGGESTIONS = 5;

/** Prepares what a user sends. It reads skill files, and runs and stores nothing. */
export async function prepareMessage(selection: Selection, { text, skillIds = [] }: MessageInput) {
  if (text.length > INVOCATION_LIMITS.messageChars) return tooLarge('user', INVOCATION_LIMITS.messageChars);
  const message = await parseMessage(text, (name) => isKnown(selection, name));
  const requests = [
    ...skillIds.map((name) => ({ name, isCommand: false, isOptional: false })),
    ...message.requests.map(({ name, form }) => ({
      name,
      isCommand: form === 'command',
      isOptional: form === 'mention',
    })),
  ];
  if (requests.length === 0) {
    const skillInvocation = { loaded: [], failed: [], receipts: [] };
    return { disposition: 'passthrough', sendText: text, bodies: [], skillInvocation } as PreparedMessage;
  }
  return prepare(selection, 'user', requests, (isAttached) => userText(message, isAttached));
}

/** Prepares the answer to the model's `Skill` call. Nothing in its arguments is a request. */
export async function prepareToolCall(selection: Selection, name: string, given = ''): Promise<PreparedMessage> {
  if (given.length > INVOCATION_LIMITS.messageChars) return tooLarge('model', INVOCATION_LIMITS.messageChars);
  return prepare(selection, 'model', [{ name, isCommand: true, isOptional: false }], () => given);
}

// Normalizing takes quadratic time on a long run of accents, and a malformed request may be of any length.
const requestKey = (name: string) => (isWellFormed(name) ? foldText(name.trim()) : name.toLowerCase());

/** Merges repeated requests into the first. That is a command if any is, and optional only if all are. */
const mergeRepeats = (requests: readonly Request[]): Request[] =>
  Array.from(groupBy(requests, ({ name }) => requestKey(name)).values(), (alike) => ({
    name: alike[0]?.name ?? '',
    isCommand: alike.some(({ isCommand }) => isCommand),
    isOptional: alike.every(({ isOptional }) => isOptional),
  }));

async function prepare(
  selection: Selection,
  origin: Origin,
  written: readonly Request[],
  writeUserText: (isAttached: (name: string) => boolean) => string,
): Promise<PreparedMessage> {
  const requests = mergeRepeats(written);
  const { requests: requestLimit, preparedChars } = INVOCATION_LIMITS;
  if (requests.length > requestLimit) {
    const message = `It has ${formatNumber(requests.length)} requests for skills, and may have ${requestLimit}.`;
    return refuseMessage(origin, { reason: 'too_many_requests', message, requestLimit });
  }

  const graph = new DependencyGraph(selection, origin);
  const outcomes: Outcome[] = [];
  const fault = blockingFault(selection.inventory);
  for (const request of requests) {
    const found = fault ? refuse('disabled', fault.message) : resolveRequest(selection, request.name);
    const failure = found.ok
      ? await graph.add(found.value)
      : explainUnresolved(selection, origin, request.name, found, outcomes.length);
    outcomes.push(
      found.ok && !failure ? { ...request, skill: graph.nodes.get(found.value.ref)?.skill } : { ...request, failure },
    );
  }
  const loaded = outcomes.filter(({ skill }) => skill);
  // One broken dependency blocks the whole message. Other failures do so only if nothing loads.
  const isBlocked =
    outcomes.some(({ failure }) => failure?.chain) ||
    (loaded.length === 0 && outcomes.some(({ isOptional }) => !isOptional));
  if (isBlocked) return { disposition: 'blocked', bodies: [], skillInvocation: toReceipts(origin, outcomes, []) };

  const attached = new Set(loaded.map(({ name }) => requestKey(name)));
  const text = writeUserText((name) => attached.has(requestKey(name)));
  const bodies: PreparedBody[] = [];
  let room: number = preparedChars;
  for (const [ref, node] of graph.nodes) {
    const own = loaded.filter(({ skill }) => skill?.ref === ref);
    const role = own.some(({ isCommand }) => isCommand) ? 'command' : own.length > 0 ? 'instruction' : 'dependency';
    const body = await prepareBody(node, role, text.trim(), room);
    if (!body) return tooLarge(origin, preparedChars);
    bodies.push(body);
    room -= body.text.length;
  }

  // A command's body holds the text as its arguments.
  const sendText = composeMessage(bodies, loaded.some(({ isCommand }) => isCommand) ? '' : text);
  const policy = soleCommand(outcomes)?.traits?.policy;
  const skillInvocation = toReceipts(origin, outcomes, bodies);
  return {
    disposition: 'ready',
    sendText,
    ...(policy && { policy: structuredClone(policy) }),
    bodies,
    skillInvocation,
  };
}

function explainUnresolved(
  selection: Selection,
  origin: Origin,
  name: string,
  { reason, message }: Refusal<FailureReason>,
  position: number,
): GraphFailure {
  const isMistyped = reason === 'not_found' && position < MOST_REQUESTS_WITH_SUGGESTIONS;
  const close = isMistyped ? nearest(name, invocableSkills(selection, origin), ({ id }) => [id]) : [];
  return { reason, message: message + didYouMean(close.map((skill) => canonicalName(selection, skill))) };
}

function soleCommand(outcomes: readonly Outcome[]): Skill | undefined {
  const commands = new Set(outcomes.filter(({ isCommand }) => isCommand).map(({ skill }) => skill));
  return commands.size === 1 ? [...commands][0] : undefined;
}

/** A request as a receipt may hold it: without control characters, and cut at a whole character. */
function sanitizeRequest(request: string): string {
  const text = request.replace(/\p{Cc}/gu, '');
  return text.slice(0, new TextEncoder().encodeInto(text, new Uint8Array(INVOCATION_LIMITS.requestChars)).read);
}

function toReceipts(origin: Origin, outcomes: readonly Outcome[], sent: readonly PreparedBody[]) {
  const invocation = INVOCATIONS[origin];
  const bodyOf = ({ skill }: Outcome) => sent.find(({ ref }) => ref === skill?.ref);
  const receipts = outcomes.map((outcome): SkillInvocationReceipt => {
    const [request, body] = [sanitizeRequest(outcome.name), bodyOf(outcome)];
    if (outcome.skill && body)
      return { invocation, request, success: true, ...identityOf(outcome.skill), truncated: body.truncated };
    // With no failure of its own, it was held back by another request's broken graph.
    return { invocation, request, success: false, reason: outcome.failure?.reason ?? 'dependency_failed' };
  });
  return {
    loaded: [...new Set(outcomes.flatMap((outcome) => bodyOf(outcome) ?? []))].map(({ id, name }) => ({ id, name })),
    failed: outcomes.flatMap(({ name, failure }) => (failure ? [{ request: sanitizeRequest(name), ...failure }] : [])),
    receipts,
  };
}

function refuseMessage(origin: Origin, failure: GraphFailure): PreparedMessage {
  const { message: _, ...cause } = failure;
  const receipt: SkillInvocationReceipt = { invocation: INVOCATIONS[origin], success: false, ...cause };
  return {
    disposition: 'blocked',
    bodies: [],
    skillInvocation: { loaded: [], failed: [failure], receipts: [receipt] },
  };
}

const tooLarge = (origin: Origin, limit: number) =>
  refuseMessage(origin, {
    reason: 'too_large',
    message: `It would pass the limit of ${formatNumber(limit)} characters.`,
  });
