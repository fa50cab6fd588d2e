import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import type { Environment } from '../environment.ts';
import { appendJsonLine } from '../json-lines.ts';
import { tryLock } from '../lock.ts';
import type { SkillEvent } from './events.ts';
import { TRACE_VERSION, traceFiles } from './trace-files.ts';

export const TRACE_FILE_BYTES = 1024 * 1024;

const isFull = (file: string) => (fs.statSync(file, { throwIfNoEntry: false })?.size ?? 0) >= TRACE_FILE_BYTES;

/** One append each, so that any number of servers can share the file. */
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
    if (isFull(file)) fs.renameSync(file, older);
  } finally {
    lock.release();
  }
}
