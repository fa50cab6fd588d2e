import fs from 'node:fs';
import { pathToFileURL } from 'node:url';
import { type Environment, shortPath } from '../../environment.ts';
import { jsonOrNothing } from '../../json-lines.ts';
import { errorMessage, ok, type Result, refuse } from '../../result.ts';
import { databaseOf } from './places.ts';

const TABLE = 'core_agent_run_events';
const MANY = 20_000;
// The type's index need not be in order of time, so using it means sorting all events of that type. Where those are
// many, the newest lie near the end of the table, and `+` keeps SQLite from the index.
// Of any other row, such as a conversation's, only the type is looked at.
const HAS_MANY = `SELECT 1 FROM ${TABLE} WHERE event_type = ? LIMIT 1 OFFSET ${MANY}`;
const FROM_THE_END = `SELECT record_json FROM ${TABLE} WHERE +event_type = ? ORDER BY rowid DESC LIMIT ?`;
const BY_INDEX = `SELECT record_json FROM ${TABLE}
  WHERE rowid IN (SELECT rowid FROM ${TABLE} WHERE event_type = ? ORDER BY rowid DESC LIMIT ?) ORDER BY rowid DESC`;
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
      const newest = (type: string) =>
        database.prepare(database.prepare(HAS_MANY).get(type) ? FROM_THE_END : BY_INDEX).all(type, most);
      return ok(types.flatMap(newest).map((row) => jsonOrNothing(row.record_json)));
    } finally {
      database.close();
    }
  } catch (error) {
    return refuse('read_failed', `Maka's run trace cannot be read: ${errorMessage(error)}.`);
  }
}
