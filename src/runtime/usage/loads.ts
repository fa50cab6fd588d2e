import type { Environment } from '../environment.ts';
import { valueAt } from '../key-path.ts';
import { TRACE_VERSION, traceFiles } from '../receipts/events.ts';
import { fieldAt } from './fields.ts';
import { logFile } from './log-file.ts';
import type { RecordFile, Sighting } from './types.ts';

export const LOADED = 'skill_loaded';

/** The use in a receipt, as the server's trace and an agent's run trace both store it. */
export function loadIn(event: unknown): Sighting[] {
  const [key, ref] = [fieldAt(event, 'id'), fieldAt(event, 'data', 'skillRef')];
  if (!key || !ref || fieldAt(event, 'type') !== LOADED) return [];
  return [{ key, ts: Number(valueAt(event, ['ts'])), subject: { ref, cwd: fieldAt(event, 'project') } }];
}

/** The loads through skilltop's own server. */
export function serverTraces(env: Environment, host: string): RecordFile[] {
  const sightingsIn = (line: unknown) =>
    fieldAt(line, 'host') === host && valueAt(line, ['version']) === TRACE_VERSION ? loadIn(line) : [];
  return traceFiles(env).map((file) => logFile(file, { marks: [LOADED], sightingsIn }));
}
