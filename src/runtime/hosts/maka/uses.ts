import type { Environment } from '../../environment.ts';
import { databaseFile } from '../../usage/database-file.ts';
import { LOADED, loadIn } from '../../usage/loads.ts';
import { databaseOf } from './places.ts';
import { TABLE } from './run-trace.ts';

export const recordFiles = (env: Environment) => [
  databaseFile(databaseOf(env), {
    table: TABLE,
    id: 'event_id',
    where: `event_type = '${LOADED}'`,
    record: 'record_json',
    sightingsIn: loadIn,
  }),
];
