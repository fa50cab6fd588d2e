import * as z from 'zod/mini';
import type { SkillInvocationReceipt } from '../invocation/types.ts';

export const EVENT_TYPES = ['skill_catalog_built', 'skill_searched', 'skill_loaded', 'skill_load_failed'] as const;

export type EventType = (typeof EVENT_TYPES)[number];

const each = <Key extends string, Schema extends z.ZodMiniType>(schema: Schema, ...keys: Key[]) =>
  Object.fromEntries(keys.map((key) => [key, z.catch(z.optional(schema), undefined)])) as unknown as Record<
    Key,
    z.ZodMiniOptional<Schema>
  >;

/** The names are Maka's. Any other key is dropped, so that nothing that a user wrote is passed on. */
const eventData = z.object({
  ...each(z.number(), 'policyVersion', 'budgetChars', 'usedChars'),
  ...each(z.number(), 'totalCount', 'eligibleCount', 'advertisedCount', 'omittedCount'),
  ...each(z.number(), 'queryChars', 'resultCount', 'matchedCount', 'totalEligible', 'selectionDurationMs'),
  ...each(z.number(), 'shadowCandidateCount', 'shadowRank', 'requestChars'),
  ...each(z.boolean(), 'success', 'truncated', 'queryTruncated', 'shadowHitAt1', 'shadowHitAt5', 'shadowHitAt20'),
  ...each(z.string(), 'invocation', 'reason', 'skillRef', 'skillId', 'skillName', 'skillScope', 'skillSource'),
  ...each(z.readonly(z.array(z.string())), 'declaredTools'),
});

export const storedEvent = z.object({ id: z.string(), type: z.enum(EVENT_TYPES), ts: z.number(), data: eventData });

export interface SkillEvent {
  type: EventType;
  data: z.infer<typeof eventData>;
}

export interface EventReceipt extends SkillEvent {
  id: string;
  ts: number;
  /** This process, skilltop's server, or the agent's own trace. */
  source: 'run' | 'server' | 'agent';
  project?: string;
  /** Only a receipt of this run, which is never stored, keeps its request. */
  data: SkillEvent['data'] & { request?: string };
}

/** A receipt as a trace holds it: of a failed request, only the length. */
export function loadEvent(receipt: SkillInvocationReceipt, requestChars: number): SkillEvent {
  const { invocation, success } = receipt;
  if (!success)
    return { type: 'skill_load_failed', data: { invocation, success, reason: receipt.reason, requestChars } };
  const { ref, id, name, scope, source, truncated } = receipt;
  const skill = { skillRef: ref, skillId: id, skillName: name, skillScope: scope, skillSource: source };
  return { type: 'skill_loaded', data: { invocation, success, ...skill, truncated } };
}

/** The receipt of a request that the user made in this run. */
export function explicitReceipt(receipt: SkillInvocationReceipt, id: string, ts: number): EventReceipt {
  const { type, data } = loadEvent(receipt, receipt.request?.length ?? 0);
  return { id, source: 'run', type, ts, data: { ...data, request: receipt.request } };
}
