import type { SkillInvocationReceipt } from '../invocation/types.ts';
import type { EventData, EventType } from './event-format.ts';

export interface SkillEvent {
  type: EventType;
  data: EventData;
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
