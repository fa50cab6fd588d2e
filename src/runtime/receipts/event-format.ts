import * as z from 'zod/mini';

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

export type EventData = z.infer<typeof eventData>;
