import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod/mini';
import { type Environment, stateFolder } from '../environment.ts';
import { appendJsonLine, readJsonLines } from '../json-lines.ts';
import { errorCode, errorMessage, ok, type Result, refuse } from '../result.ts';
import { type EventReceipt, type SkillEvent, storedEvent } from './events.ts';

/** Released: docs/receipts.md describes it, and every later version of skilltop must read it. */
const TRACE_VERSION = 1;

export const TRACE_FILE_BYTES = 1024 * 1024;

const traceLine = z.extend(storedEvent, { version: z.literal(TRACE_VERSION), project: z.optional(z.string()) });

/** The older, which is full, and the one being written. */
export const traceFiles = (env: Environment) =>
  [path.join(stateFolder(env), 'trace.old.jsonl'), path.join(stateFolder(env), 'trace.jsonl')] as const;

const isFull = (file: string) => (fs.statSync(file, { throwIfNoEntry: false })?.size ?? 0) >= TRACE_FILE_BYTES;

/** One append each, so that any number of servers can share the file. */
export async function appendToTrace(env: Environment, host: string, { type, data }: SkillEvent): Promise<void> {
  const [older, file] = traceFiles(env);
  fs.mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
  const line = { version: TRACE_VERSION, id: randomUUID(), type, ts: Date.now(), host, project: env.project, data };
  appendJsonLine(file, line);
  if (isFull(file)) await rotate(file, older);
}

/** Under a lock, or a second server would move the fresh file over the full one. */
async function rotate(file: string, older: string): Promise<void> {
  const { default: lockfile } = await import('proper-lockfile');
  try {
    const release = lockfile.lockSync(file, { realpath: false, onCompromised: () => {} });
    try {
      if (isFull(file)) fs.renameSync(file, older);
    } finally {
      release();
    }
  } catch (error) {
    if (errorCode(error) !== 'ELOCKED') throw error;
  }
}

/** What the servers for this host did, in every project, newest first. */
export function readTrace(env: Environment, host: string): Result<EventReceipt[], 'read_failed'> {
  try {
    // By id, since a rotation between the two reads could show a line twice.
    const events = new Map<string, EventReceipt>();
    for (const json of traceFiles(env)
      .toReversed()
      .flatMap((file) => readJsonLines(file).reverse())) {
      const line = json.host === host ? traceLine.safeParse(json).data : undefined;
      if (line)
        events.set(line.id, {
          id: line.id,
          source: 'server',
          type: line.type,
          ts: line.ts,
          project: line.project,
          data: line.data,
        });
    }
    return ok([...events.values()]);
  } catch (error) {
    return refuse('read_failed', `The server's trace cannot be read: ${errorMessage(error)}.`);
  }
}
