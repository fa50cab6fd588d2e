import type { InvocationPolicy } from '../model/skill.ts';

/** Who asks: the user in a message, or the model with its `Skill` tool. */
export type Origin = 'user' | 'model';

export type FailureReason =
  | 'invalid_name'
  | 'not_found'
  | 'disabled'
  | 'host_incompatible'
  | 'not_invocable'
  | 'dependency_failed'
  | 'read_failed'
  | 'too_many_requests'
  | 'too_large';

export interface InvocationFailure {
  /** Absent where the whole message is at fault. */
  request?: string;
  reason: FailureReason;
  message: string;
  /** From the requested skill to the dependency at fault. */
  chain?: readonly string[];
  requestLimit?: number;
}

/** Which copy, without its content. */
export interface SkillIdentity {
  ref: string;
  id: string;
  name: string;
  scope: string;
  source: string;
}

export type SkillInvocationReceipt = { invocation: 'explicit' | 'model_tool'; request?: string } & (
  | ({ success: true; truncated: boolean } & SkillIdentity)
  | { success: false; reason: FailureReason; requestLimit?: number }
);

export interface PreparedBody extends SkillIdentity {
  /** A command and an instruction were requested. A dependency is attached because another body requires it. */
  role: 'command' | 'instruction' | 'dependency';
  /** Where the files that it refers to lie. */
  folder: string;
  text: string;
  truncated: boolean;
  /** The refs of its own dependencies. */
  requires: readonly string[];
}

export interface PreparedMessage {
  disposition: 'passthrough' | 'ready' | 'blocked';
  /** Absent when blocked. */
  sendText?: string;
  policy?: InvocationPolicy;
  /** In the order in which they are sent. */
  bodies: readonly PreparedBody[];
  skillInvocation: {
    loaded: readonly { id: string; name: string }[];
    failed: readonly InvocationFailure[];
    receipts: readonly SkillInvocationReceipt[];
  };
}

export interface MessageInput {
  text: string;
  /** Structured requests: refs, ids or names. */
  skillIds?: readonly string[];
}

export interface InvocableSkill extends SkillIdentity {
  description: string;
}

export interface SearchResult {
  matches: readonly (InvocableSkill & { score: number })[];
  totalEligible: number;
  matchedCount: number;
  /** More skills match than are listed. */
  truncated: boolean;
  queryTruncated: boolean;
}
