// Reads Maka's database, for its run trace and for the skills that were used.
import { tryStat } from '../../disk/files.ts';
import { type Database, openDatabase, selectValues } from '../../disk/sqlite.ts';
import { type Environment, shortPath } from '../../model/environment.ts';
import { jsonOrNothing, valueAt } from '../../model/json.ts';
import { errorMessage, ok, type Result, refuse } from '../../model/result.ts';
import type { UsageEvent } from '../../model/usage.ts';
import { databaseFile, fieldAt, LOADED_EVENT, listAt, type TableFormat, usesInLoadEvent } from '../usage-records.ts';
import { databasePath } from './paths.ts';

const EVENTS_TABLE = 'core_agent_run_events';
/** From this many events of one type on, a scan from the end of the table is faster than the index. */
const MANY_EVENTS = 20_000;

/**
 * The newest events of one type. The table also holds conversations, which are never read. `type` goes into the SQL
 * unescaped, so it must be a constant.
 */
function readNewestRecords(database: Database, type: string, most: number): unknown[] {
  const hasMany = selectValues(
    database,
    `SELECT 1 FROM ${EVENTS_TABLE} WHERE event_type = '${type}' LIMIT 1 OFFSET ${MANY_EVENTS}`,
  )[0];
  // The type's index need not be in order of time, so using it means sorting all events of that type. Where those are
  // many, the newest lie near the end of the table, and `+` keeps SQLite from the index.
  const rows = `SELECT rowid FROM ${EVENTS_TABLE} WHERE ${hasMany ? '+' : ''}event_type = '${type}' ORDER BY rowid DESC LIMIT ${most}`;
  const records = selectValues(
    database,
    `SELECT record_json FROM ${EVENTS_TABLE} WHERE rowid IN (${rows}) ORDER BY rowid DESC LIMIT ${most}`,
  );
  return records.map((record) => jsonOrNothing(String(record)));
}

/** Maka's own record of what its model did with skills: the newest `most` events of each type. */
export async function readRunTrace(
  env: Environment,
  types: readonly string[],
  most: number,
): Promise<Result<unknown[]>> {
  const file = databasePath(env);
  if (!tryStat(file)?.isFile()) return refuse('no_database', `Maka has no run trace at ${shortPath(env, file)}.`);
  try {
    const database = await openDatabase(file);
    if (!database) return refuse('no_driver', "Maka's run trace is not read: @photostructure/sqlite is not installed.");
    try {
      return ok(types.flatMap((type) => readNewestRecords(database, type, most)));
    } finally {
      database.close();
    }
  } catch (error) {
    return refuse('read_failed', `Maka's run trace cannot be read: ${errorMessage(error)}.`);
  }
}

/** The skills that the model loaded with its tool. */
const LOADS: TableFormat = {
  table: EVENTS_TABLE,
  id: 'event_id',
  where: `event_type = '${LOADED_EVENT}'`,
  record: 'record_json',
  eventsIn: usesInLoadEvent,
};

const TURNS = 'core_root_turn_admissions';
const TURN_ID = `json_array(${TURNS}.session_id, ${TURNS}.turn_id)`;

const REFS_INVOKED = `SELECT json_group_array(json_extract(value, '$.ref'))
  FROM json_each(${TURNS}.record_json, '$.skillInvocation.receipts')
  WHERE CASE WHEN type = 'object' THEN json_extract(value, '$.success') END`;

const REFS_LOADED = `SELECT json_group_array(json_extract(event.record_json, '$.data.skillRef')) FROM ${EVENTS_TABLE} AS event
  WHERE event.event_type = '${LOADED_EVENT}' AND event.session_id = ${TURNS}.session_id
  AND CASE WHEN json_valid(event.record_json) THEN json_extract(event.record_json, '$.turnId') END = ${TURNS}.turn_id`;

/** A skill counts once in a turn, however often it is named. If the model loads it as well, that load is the use. */
function invocationsIn(turn: unknown): UsageEvent[] {
  const loaded = listAt(turn, 'loaded');
  return listAt(turn, 'invoked').flatMap((invoked) => {
    const ref = fieldAt(invoked);
    if (!ref) return [];
    const key = `${valueAt(turn, ['id'])} ${ref}`;
    return loaded.includes(ref) ? { key } : { key, ts: Number(valueAt(turn, ['ts'])), subject: { ref } };
  });
}

/** The skills that the user typed or picked. A row also holds the user's message, so only refs leave the database. */
const INVOCATIONS: TableFormat = {
  table: TURNS,
  id: TURN_ID,
  where: `instr(record_json, '"skillInvocation"') AND json_valid(record_json)`,
  record: `json_object('id', ${TURN_ID}, 'ts', admitted_at, 'invoked', json((${REFS_INVOKED})), 'loaded', json((${REFS_LOADED})))`,
  eventsIn: invocationsIn,
};

export const recordFiles = (env: Environment) =>
  [LOADS, INVOCATIONS].map((format) => databaseFile(databasePath(env), format));
