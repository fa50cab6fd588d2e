import path from 'node:path';
import { type Environment, stateFolder } from '../environment.ts';

/** Apart from the journal's code, which whoever only watches the file need not load. */
export const journalFile = (env: Environment) => path.join(stateFolder(env), 'journal.jsonl');
