import { jsonOrNothing } from '../json-lines.ts';
import { logOf, openDatabase, valuesOf } from '../sqlite.ts';
import type { RecordFile, Sighting } from './types.ts';

/** All but the function goes into the SQL as it is. */
export interface TableFormat {
  table: string;
  /** The column that tells one row from any other. */
  id: string;
  where: string;
  /** An expression that makes JSON of a row. */
  record: string;
  sightingsIn(record: unknown): readonly Sighting[];
}

const BATCH_ROWS = 2000;
/** The newest rows are read again, since the row of a call is rewritten when the call ends. */
const UNSETTLED_ROWS = 1000;

export const databaseFile = (path: string, { table, id, where, record, sightingsIn }: TableFormat): RecordFile => ({
  path,
  part: table,
  log: logOf(path),
  async *read(from) {
    const database = await openDatabase(path);
    if (!database) throw new Error('The SQLite driver is not installed.');
    try {
      const select = (value: string, rest = '') => valuesOf(database, `SELECT ${value} FROM ${table} ${rest}`);
      const sealAt = (row: number) => String(select(id, `WHERE rowid = ${row}`));
      const last = Number(select('coalesce(max(rowid), 0)')[0]);
      const resumes = from !== undefined && sealAt(from.offset) === from.seal;
      const start = resumes ? Math.max(from.offset - UNSETTLED_ROWS, 0) : 0;
      for (let done = start; done < last; ) {
        // Counted, since deleted rows leave gaps of any size.
        const end = Number(
          select('rowid', `WHERE rowid > ${done} ORDER BY rowid LIMIT 1 OFFSET ${BATCH_ROWS}`)[0] ?? last,
        );
        const rows = select(record, `NOT INDEXED WHERE rowid > ${done} AND rowid <= ${end} AND ${where}`);
        done = end;
        yield {
          sightings: rows.flatMap((row) => sightingsIn(jsonOrNothing(String(row)))),
          share: (done - start) / (last - start),
        };
      }
      yield { sightings: [], share: 1, end: { bookmark: { offset: last, seal: sealAt(last) }, startedOver: !resumes } };
    } finally {
      database.close();
    }
  },
});
