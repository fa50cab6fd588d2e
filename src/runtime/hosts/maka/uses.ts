import type { Environment } from '../../environment.ts';
import { valueAt } from '../../key-path.ts';
import type { UsageEvent } from '../../model/usage.ts';
import { databaseFile, fieldAt, LOADED_EVENT, listAt, loadEventsIn, type TableFormat } from '../usage-records.ts';
import { databaseOf } from './places.ts';
import { TABLE } from './run-trace.ts';

/** The skills that the model loaded with its tool. */
const LOADS: TableFormat = {
  table: TABLE,
  id: 'event_id',
  where: `event_type = '${LOADED_EVENT}'`,
  record: 'record_json',
  eventsIn: loadEventsIn,
};

const TURNS = 'core_root_turn_admissions';
const TURN_ID = `json_array(${TURNS}.session_id, ${TURNS}.turn_id)`;

const REFS_INVOKED = `SELECT json_group_array(json_extract(value, '$.ref'))
  FROM json_each(${TURNS}.record_json, '$.skillInvocation.receipts')
  WHERE CASE WHEN type = 'object' THEN json_extract(value, '$.success') END`;

const REFS_LOADED = `SELECT json_group_array(json_extract(event.record_json, '$.data.skillRef')) FROM ${TABLE} AS event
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
  [LOADS, INVOCATIONS].map((format) => databaseFile(databaseOf(env), format));
