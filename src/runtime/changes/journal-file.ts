import path from 'node:path';
import { type Environment, stateFolder } from '../environment.ts';
import { readEnd } from '../files.ts';

/** Apart from the journal's code, which whoever only watches the file need not load. */
export const journalFile = (env: Environment) => path.join(stateFolder(env), 'journal.jsonl');

const OUTCOME_BYTES = 100;

/** A writer's last act is to append its outcome, so this tells without reading a long journal. */
export function mayHaveDeadWriter(env: Environment): boolean {
  try {
    return !/"(applied|abandoned)","of":"\d+"}\n$/.test(readEnd(journalFile(env), OUTCOME_BYTES).toString());
  } catch {
    return false;
  }
}
