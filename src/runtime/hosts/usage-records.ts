// What a host's `uses.ts` needs to read its agent's records: fields of untrusted JSON, and tables of SQLite.

import path from 'node:path';
import { findWriteAheadLog, openDatabase, selectValues } from '../disk/sqlite.ts';
import { jsonOrNothing, valueAt } from '../model/json.ts';
import type { RecordFile, UsageEvent } from '../model/usage.ts';

/** Longer than any name, key or path, so that no other text of a conversation is kept by mistake. */
export const LONGEST_FIELD = 1024;

export const LOADED_EVENT = 'skill_loaded';

/**
 * The string at this path of another program's record, unless it is empty or too long. The record may have any shape.
 */
export function fieldAt(record: unknown, ...path: string[]): string | undefined {
  const value = valueAt(record, path);
  return typeof value === 'string' && value !== '' && value.length <= LONGEST_FIELD ? value : undefined;
}

export function listAt(record: unknown, ...path: string[]): readonly unknown[] {
  const value = valueAt(record, path);
  return Array.isArray(value) ? value : [];
}

/** NaN where the record has none. */
export const timestampOf = (record: unknown) => Date.parse(fieldAt(record, 'timestamp') ?? '');

/** The groups that a pattern captures in a text of any length. */
export function matchAt(pattern: RegExp, record: unknown, ...path: string[]): readonly (string | undefined)[] {
  const value = valueAt(record, path);
  return (typeof value === 'string' && pattern.exec(value)?.slice(1)) || [];
}

export const folderNameOf = (file: string) => path.basename(path.dirname(file));

/** The use in a `skill_loaded` event, which Maka's run trace and the trace of skilltop's server store alike. */
export function usesInLoadEvent(event: unknown): UsageEvent[] {
  const [key, ref] = [fieldAt(event, 'id'), fieldAt(event, 'data', 'skillRef')];
  if (!key || !ref || fieldAt(event, 'type') !== LOADED_EVENT) return [];
  return [{ key, ts: Number(valueAt(event, ['ts'])), subject: { ref, cwd: fieldAt(event, 'project') } }];
}

/** How to find uses in a table. Each string goes into the SQL as it is. */
export interface TableFormat {
  table: string;
  /** The column that tells one row from any other. */
  id: string;
  where: string;
  /** An expression that makes JSON of a row. */
  record: string;
  eventsIn(record: unknown): readonly UsageEvent[];
}

const BATCH_ROWS = 2000;
/** The newest rows are read again, since the row of a call is rewritten when the call ends. */
const UNSETTLED_ROWS = 1000;

export const databaseFile = (path: string, { table, id, where, record, eventsIn }: TableFormat): RecordFile => ({
  path,
  part: table,
  log: findWriteAheadLog(path),
  async *read(from) {
    const database = await openDatabase(path);
    if (!database) throw new Error('The SQLite driver is not installed.');
    try {
      const select = (value: string, rest = '') => selectValues(database, `SELECT ${value} FROM ${table} ${rest}`);
      const checksumAt = (row: number) => String(select(id, `WHERE rowid = ${row}`));
      const last = Number(select('coalesce(max(rowid), 0)')[0]);
      const resumes = from !== undefined && checksumAt(from.offset) === from.checksum;
      const start = resumes ? Math.max(from.offset - UNSETTLED_ROWS, 0) : 0;
      for (let done = start; done < last; ) {
        // Rows are counted, since deleted ones leave gaps of any size between row ids.
        const end = Number(
          select('rowid', `WHERE rowid > ${done} ORDER BY rowid LIMIT 1 OFFSET ${BATCH_ROWS}`)[0] ?? last,
        );
        const rows = select(record, `NOT INDEXED WHERE rowid > ${done} AND rowid <= ${end} AND ${where}`);
        done = end;
        yield {
          events: rows.flatMap((row) => eventsIn(jsonOrNothing(String(row)))),
          share: (done - start) / (last - start),
        };
      }
      yield {
        events: [],
        share: 1,
        end: { bookmark: { offset: last, checksum: checksumAt(last) }, startedOver: !resumes },
      };
    } finally {
      database.close();
    }
  },
});
