// The library's public surface. docs/library.md describes all of it, and its types need nothing from Node.

import { describeInvocable, invocableSkills } from '../features/invocation/invocable.ts';
import { prepareMessage } from '../features/invocation/prepare.ts';
import type {
  InvocableSkill,
  MessageInput,
  Origin,
  PreparedMessage,
  SearchResult,
} from '../features/invocation/types.ts';
import { search } from '../features/search/search.ts';
import { hostById } from '../hosts/index.ts';
import type { Problem, Severity } from '../model/problem.ts';
import type { Selection, SelectionContext, SkillSelectionReport } from '../model/report.ts';
import type { HostId, Status } from '../model/row.ts';
import type { Diagnostic, Inventory, Unseen } from '../model/skill.ts';

export type {
  FailureReason,
  InvocableSkill,
  InvocationFailure,
  MessageInput,
  Origin,
  PreparedBody,
  PreparedMessage,
  SearchResult,
  SkillIdentity,
  SkillInvocationReceipt,
} from '../features/invocation/types.ts';
export { MAX_SKILLS_PROMPT_CHARS } from '../hosts/maka/catalog.ts';
export type { CheckedAgent, CheckFailure, CheckReport, NewPower, VerdictChange } from '../model/check.ts';
export type { Audit, Power } from '../model/power.ts';
export type { Decision, SelectionContext, SkillSelectionReport } from '../model/report.ts';
export { catalogText } from '../model/report.ts';
export type { HostId, Verdict } from '../model/row.ts';
export type { InvocationPolicy, Skill } from '../model/skill.ts';

/** Treat it as a value: to try a change, make a new one. */
export interface SkillInventory extends Inventory {
  host: HostId;
  unseen: readonly (Unseen & { reason: string })[];
  diagnostics: readonly (Diagnostic & { reason: Diagnostic['code'] })[];
}

export interface DoctorFinding extends Pick<Problem, 'code' | 'severity' | 'message' | 'line' | 'column'> {
  path: string;
  ref?: string;
  /** What to do about it by hand, and what `skilltop doctor --fix` would do. */
  remedy?: string;
  repair?: string;
  effects: { host: HostId; status: Status | 'valid'; severity?: Severity; detail?: string }[];
}

export interface DoctorReport {
  hosts: HostId[];
  skillCount: number;
  errorCount: number;
  warningCount: number;
  noteCount: number;
  findings: DoctorFinding[];
}

type Gating = Pick<SelectionContext, 'offered'>;

/** One decision for each skill: what the agent's catalog holds in this window, and why not the rest. Pure. */
export function selectSkillsForContext(
  inventory: SkillInventory,
  context: SelectionContext = {},
): SkillSelectionReport {
  const host = hostById(inventory.host);
  if (!host) throw new Error(`There is no host "${inventory.host}". Get the inventory from scanSkills.`);
  return host.select(inventory, context);
}

// The indexes for names and search hang on the selection, so calls on one inventory share it.
const selections = new WeakMap<SkillInventory, Selection & { gating: string }>();

function selectionOf(inventory: SkillInventory, { offered }: Gating): Selection {
  const gating = JSON.stringify(offered ?? null);
  let selection = selections.get(inventory);
  if (selection?.gating !== gating) {
    selection = { inventory, report: selectSkillsForContext(inventory, { offered }), gating };
    selections.set(inventory, selection);
  }
  return selection;
}

/** The skills that a user, or the model, may request. Submit the `ref` of the one that is picked. */
export function listInvocableSkills(
  inventory: SkillInventory,
  options: Gating & { origin?: Origin } = {},
): InvocableSkill[] {
  return invocableSkills(selectionOf(inventory, options), options.origin ?? 'user').map(describeInvocable);
}

/** Turns what a user typed into the message for the model. It reads skill files, and runs and stores nothing. */
export function prepareSkillInvocationMessage(
  inventory: SkillInventory,
  input: MessageInput & Gating,
): Promise<PreparedMessage> {
  return prepareMessage(selectionOf(inventory, input), input);
}

/** At most 8 of the skills that the model may load, best first. */
export function searchSkills(
  inventory: SkillInventory,
  query: string,
  options: Gating & { limit?: number } = {},
): SearchResult {
  return search(selectionOf(inventory, options), query, { limit: options.limit }).result;
}
