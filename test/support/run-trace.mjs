// Maka's run trace, as far as skilltop reads it. The benchmark uses it too.
import fs from 'node:fs';
import path from 'node:path';
import { DatabaseSync } from '@photostructure/sqlite';

export function createRunTrace(workspace) {
  fs.mkdirSync(workspace, { recursive: true });
  const database = new DatabaseSync(path.join(workspace, 'runtime.sqlite'));
  database.exec(`PRAGMA journal_mode = WAL;
    CREATE TABLE core_agent_run_events (session_id TEXT, run_id TEXT, sequence INTEGER, event_id TEXT, event_type TEXT,
      event_ts INTEGER, record_json TEXT, PRIMARY KEY (session_id, run_id, sequence));
    CREATE INDEX events_by_type ON core_agent_run_events (event_type, session_id, run_id, sequence)`);
  const insert = database.prepare('INSERT INTO core_agent_run_events VALUES (?, ?, ?, ?, ?, ?, ?)');
  let count = 0;
  return {
    database,
    add(type, data, ts = Date.now()) {
      const [id, session] = [`event-${++count}`, `session-${String(count >> 7).padStart(6, '0')}`];
      insert.run(session, 'run', count, id, type, ts, JSON.stringify({ type, id, ts, message: 'A message.', data }));
    },
  };
}
