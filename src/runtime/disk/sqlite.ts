import fs from 'node:fs';
import { pathToFileURL } from 'node:url';
import type { DatabaseSyncInstance } from '@photostructure/sqlite';

export type Database = DatabaseSyncInstance;

const BUSY_TIMEOUT_MS = 100;

/** SQLite keeps its log beside the real file. */
export const findWriteAheadLog = (database: string) =>
  `${fs.existsSync(database) ? fs.realpathSync(database) : database}-wal`;

/** Opens another program's database to read it. Gives nothing without the optional driver. */
export async function openDatabase(file: string): Promise<Database | undefined> {
  const driver = await import('@photostructure/sqlite').catch(() => undefined);
  // With no log, that program is not running. Even a read-only open would then leave two files beside the database.
  const mode = fs.existsSync(findWriteAheadLog(file)) ? 'mode=ro' : 'immutable=1';
  return (
    driver && new driver.DatabaseSync(`${pathToFileURL(file)}?${mode}`, { readOnly: true, timeout: BUSY_TIMEOUT_MS })
  );
}

/**
 * Runs a query of one column. It uses no prepared statement, which the driver cannot finalize and which would hold the
 * files open until it is garbage collected.
 */
export function selectValues(database: Database, query: string): unknown[] {
  const values: unknown[] = [];
  database.function('collect', (value: unknown) => values.push(value));
  database.exec(`WITH found (value) AS (${query}) SELECT collect(value) FROM found`);
  return values;
}
