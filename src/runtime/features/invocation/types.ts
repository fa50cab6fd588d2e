// The shapes and limits of invocation. docs/library.md describes the types for the package's users.
import type { InvocationPolicy } from '../../model/skill.ts';

/** docs/files.md says what happens past each. */
export const INVOCATION_LIMITS = {
  requests: 50,
  requestChars: 512,
  stackedCommands: 6,
  bodyCodePoints: 24_000,
  dependencyDepth: 32,
  bodies: 200,
  /** How deep Markdown blocks may nest. A list and its item count as two. */
  markdownDepth: 32,
  messageChars: 2_000_000,
  preparedChars: 16_000_000,
  queryChars: 512,
  matches: 8,
} as const;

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

/** Names one copy of a skill, without its content. */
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
  /** The folder at which its relative paths start. */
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
