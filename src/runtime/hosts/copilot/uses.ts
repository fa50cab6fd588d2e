// Finds uses of skills in Copilot CLI's session logs. Each load that succeeds, by the model or the user, has one event.

import path from 'node:path';
import type { Environment } from '../../model/environment.ts';
import type { UsageEvent } from '../../model/usage.ts';
import { readFirstRecord } from '../agreement.ts';
import { listFolder, logFile } from '../usage-logs.ts';
import { fieldAt, timestampOf } from '../usage-records.ts';
import { logOf } from './logs.ts';
import { copilotPath } from './outline.ts';

const INVOKED = 'skill.invoked';

function eventsIn(record: unknown, log: string): UsageEvent[] {
  const key = fieldAt(record, 'id');
  if (!key || fieldAt(record, 'type') !== INVOKED) return [];
  // Only a log's first line names the folder, and a reading may begin after it.
  const cwd = fieldAt(readFirstRecord(log), 'data', 'context', 'cwd');
  const subject = { path: fieldAt(record, 'data', 'path'), name: fieldAt(record, 'data', 'name'), cwd };
  return [{ key, ts: timestampOf(record), subject }];
}

export function recordFiles(env: Environment) {
  const top = copilotPath(env, 'session-state');
  return listFolder(top)
    .map(({ name }) => logOf(path.join(top, name)))
    .map((log) => logFile(log, { keywords: [`"${INVOKED}"`], eventsIn: (record) => eventsIn(record, log) }));
}
