import fs from 'node:fs';
import { type Environment, shortPath } from '../../environment.ts';
import { statOrNothing } from '../../files.ts';
import { jsonOrNothing } from '../../json-lines.ts';
import { errorMessage, ok, type Result, refuse } from '../../result.ts';
import { type Database, openDatabase, valuesOf } from '../../sqlite.ts';
import { databaseOf } from './places.ts';

export const TABLE = 'core_agent_run_events';
const MANY = 20_000;

/** Of any other row, such as a conversation's, only the type is looked at. `type` goes into the SQL as it is. */
function newestRecords(database: Database, type: string, most: number): unknown[] {
  const hasMany = valuesOf(database, `SELECT 1 FROM ${TABLE} WHERE event_type = '${type}' LIMIT 1 OFFSET ${MANY}`)[0];
  // The type's index need not be in order of time, so using it means sorting all events of that type. Where those are
  // many, the newest lie near the end of the table, and `+` keeps SQLite from the index.
  const rows = `SELECT rowid FROM ${TABLE} WHERE ${hasMany ? '+' : ''}event_type = '${type}' ORDER BY rowid DESC LIMIT ${most}`;
  const records = valuesOf(
    database,
    `SELECT record_json FROM ${TABLE} WHERE rowid IN (${rows}) ORDER BY rowid DESC LIMIT ${most}`,
  );
  return records.map((record) => jsonOrNothing(String(record)));
}

export async function readRunTrace(
  env: Environment,
  types: readonly string[],
  most: number,
): Promise<Result<unknown[]>> {
  const file = databaseOf(env);
  if (!statOrNothing(file, fs.statSync)?.isFile())
    return refuse('no_database', `Maka has no run trace at ${shortPath(env, file)}.`);
  try {
    const database = await openDatabase(file);
    if (!database) return refuse('no_driver', "Maka's run trace is not read: @photostructure/sqlite is not installed.");
    try {
      return ok(types.flatMap((type) => newestRecords(database, type, most)));
    } finally {
      database.close();
    }
  } catch (error) {
    return refuse('read_failed', `Maka's run trace cannot be read: ${errorMessage(error)}.`);
  }
}
