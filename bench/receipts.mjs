import fs from 'node:fs';
import path from 'node:path';
import { createRunTrace } from '../test/support/run-trace.mjs';
import { timeReceiptsPane } from './app.mjs';
import { timeCommand } from './commands.mjs';

const EVENTS = 1_000_000;

const SKILL_EVENTS = [
  ['skill_catalog_built', { budgetChars: 16_000, usedChars: 15_871, advertisedCount: 38, omittedCount: 151 }],
  ['skill_searched', { queryChars: 31, resultCount: 8, matchedCount: 40, totalEligible: 189 }],
  [
    'skill_loaded',
    { success: true, skillRef: 'user:agents:a', shadowRank: 2, shadowHitAt5: true, shadowHitAt20: true },
  ],
  ['skill_load_failed', { success: false, reason: 'not_found', requestChars: 9 }],
];

/** Every event is a skill event, which is the worst case, and the server's own trace is as the other parts left it. */
export async function measureReceipts(cli, library, runs) {
  fs.rmSync(path.join(library.workspace, 'runtime.sqlite'));
  const { database, add } = createRunTrace(library.workspace);
  database.exec('BEGIN');
  for (let index = 0; index < EVENTS; index++) add(...SKILL_EVENTS[index % SKILL_EVENTS.length], 1.7e12 + index);
  database.exec('COMMIT; PRAGMA wal_checkpoint(TRUNCATE)');
  const command = timeCommand(cli, ['receipts', '--json'], library.where, runs);
  const pane = await timeReceiptsPane(cli, library, Math.min(runs, 3));
  database.close();
  return { '`receipts --json`, a million events': command, 'Receipts pane opens, a million events': pane };
}
