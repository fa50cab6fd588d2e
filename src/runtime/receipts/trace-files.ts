import path from 'node:path';
import { type Environment, stateFolder } from '../environment.ts';

/** Released: docs/receipts.md describes it, and every later version of skilltop must read it. */
export const TRACE_VERSION = 1;

/** The older, which is full, and the one being written. */
export const traceFiles = (env: Environment) =>
  [path.join(stateFolder(env), 'trace.old.jsonl'), path.join(stateFolder(env), 'trace.jsonl')] as const;
