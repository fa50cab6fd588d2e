import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { measureGridMemory } from './app.mjs';
import { timeCommand, timed } from './commands.mjs';
import { HOSTS } from './hosts.mjs';
import { placeAt, setUp, writeSkills } from './library.mjs';

/** All ten agents on one shared folder, which Claude Code reaches by a link. */
export async function measureGrid(cli, { top: parent, count, samples }, runs) {
  const top = path.join(parent, 'grid');
  const where = placeAt(top);
  const [{ id }] = writeSkills(top, ['home/.agents'], count, samples, { repeats: () => false });
  for (const host of Object.keys(HOSTS)) setUp(top, host);
  fs.symlinkSync('../.agents/skills', path.join(where.env.HOME, '.claude/skills'));
  spawnSync('sync');
  timed([cli, 'doctor'], where);
  return {
    '`agents --json`, ten agents': timeCommand(cli, ['agents', '--json'], where, runs),
    '`doctor`, ten agents': timeCommand(cli, ['doctor'], where, runs),
    '`disable --host all --dry-run`': timeCommand(cli, ['disable', id, '--host', 'all', '--dry-run'], where, runs),
    ...(await measureGridMemory(cli, where)),
  };
}
