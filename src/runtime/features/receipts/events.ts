// Skill events: a catalog was built, a search was made, or a skill was loaded. The server appends its own to a trace.

import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { appendJsonLine } from '../../disk/files.ts';
import { tryLock } from '../../disk/lock.ts';
import { retryWhileInUse } from '../../disk/windows.ts';
import { type Environment, stateFolder } from '../../model/environment.ts';
import type { SkillInvocationReceipt } from '../invocation/types.ts';
import type { EventData } from './log.ts';

export const EVENT_TYPES = ['skill_catalog_built', 'skill_searched', 'skill_loaded', 'skill_load_failed'] as const;

/** Released: docs/files.md describes it, and every later version of skilltop must read it. */
export const TRACE_VERSION = 1;

export const TRACE_FILE_BYTES = 1024 * 1024;

export interface SkillEvent {
  type: (typeof EVENT_TYPES)[number];
  data: EventData;
}

export interface EventReceipt extends SkillEvent {
  id: string;
  ts: number;
  /** Who recorded it: this run of the app, skilltop's server, or the agent itself. */
  source: 'run' | 'server' | 'agent';
  project?: string;
  /** Only a receipt of this run, which is never stored, keeps its request. */
  data: SkillEvent['data'] & { request?: string };
}

/** The event for a request to load a skill. Of the request's text it keeps only the length, and only on failure. */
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

/** The trace is two files: an older one that is full, and the one being written. */
export const traceFiles = (env: Environment) =>
  [path.join(stateFolder(env), 'trace.old.jsonl'), path.join(stateFolder(env), 'trace.jsonl')] as const;

const isFull = (file: string) => (fs.statSync(file, { throwIfNoEntry: false })?.size ?? 0) >= TRACE_FILE_BYTES;

/** Each event is a single append, so that any number of servers can share the file. */
export function appendToTrace(env: Environment, host: string, { type, data }: SkillEvent): void {
  const [older, file] = traceFiles(env);
  fs.mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
  const line = { version: TRACE_VERSION, id: randomUUID(), type, ts: Date.now(), host, project: env.project, data };
  appendJsonLine(file, line);
  if (isFull(file)) rotate(file, older);
}

/** Under a lock, or a second server would move the fresh file over the full one. */
function rotate(file: string, older: string): void {
  const lock = tryLock(file);
  if ('heldBy' in lock) return;
  try {
    if (isFull(file)) retryWhileInUse(() => fs.renameSync(file, older));
  } finally {
    lock.release();
  }
}
