import fs from 'node:fs';
import { pathToFileURL } from 'node:url';
import { type Environment, shortPath } from '../../environment.ts';
import { jsonOrNothing } from '../../json-lines.ts';
import { errorMessage, ok, type Result, refuse } from '../../result.ts';
import { databaseOf } from './places.ts';

// Only the type's index is searched, so no row that holds a conversation is ever read.
const NEWEST_OF_TYPE = `SELECT record_json FROM core_agent_run_events WHERE rowid IN
  (SELECT rowid FROM core_agent_run_events WHERE event_type = ? ORDER BY rowid DESC LIMIT ?)`;
const BUSY_TIMEOUT_MS = 100;

export async function readRunTrace(
  env: Environment,
  types: readonly string[],
  most: number,
): Promise<Result<unknown[]>> {
  const file = databaseOf(env);
  if (!fs.statSync(file, { throwIfNoEntry: false })?.isFile())
    return refuse('no_database', `Maka has no run trace at ${shortPath(env, file)}.`);
  const driver = await import('@photostructure/sqlite').catch(() => undefined);
  if (!driver) return refuse('no_driver', "Maka's run trace is not read: @photostructure/sqlite is not installed.");
  try {
    // With no log, Maka is not running. Even a read-only open would then leave two files in its workspace.
    const mode = fs.existsSync(`${file}-wal`) ? 'mode=ro' : 'immutable=1';
    const database = new driver.DatabaseSync(`${pathToFileURL(file)}?${mode}`, {
      readOnly: true,
      timeout: BUSY_TIMEOUT_MS,
    });
    try {
      const newest = database.prepare(NEWEST_OF_TYPE);
      return ok(types.flatMap((type) => newest.all(type, most).map((row) => jsonOrNothing(row.record_json))));
    } finally {
      database.close();
    }
  } catch (error) {
    return refuse('read_failed', `Maka's run trace cannot be read: ${errorMessage(error)}.`);
  }
}
