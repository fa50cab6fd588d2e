// Two other listers, fetched from npm. They run only on request, on a throwaway home.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { timeCommand, timed } from './commands.mjs';
import { placeAt, setUp, writeSkills } from './library.mjs';

const PEERS = { openskills: ['list'], skills: ['list', '--global'] };

export function measurePeers(cli, { top: parent, count, samples }, runs) {
  const top = path.join(parent, 'peers');
  const where = placeAt(top);
  Object.assign(where.env, { DO_NOT_TRACK: '1', DISABLE_TELEMETRY: '1' });
  // The one root that all three read.
  const skills = writeSkills(top, ['home/.claude'], count, samples, { repeats: () => false });
  setUp(top, 'claude');
  execFileSync('npm', ['install', '--prefix', top, '--ignore-scripts', '--silent', ...Object.keys(PEERS)]);
  timed([cli, 'list'], where);
  const figures = { '`skilltop list`': timeCommand(cli, ['list'], where, runs) };
  for (const [name, args] of Object.entries(PEERS)) {
    const program = fs.realpathSync(path.join(top, 'node_modules/.bin', name));
    const { version } = JSON.parse(fs.readFileSync(path.join(top, 'node_modules', name, 'package.json'), 'utf8'));
    const output = String(execFileSync(process.execPath, [program, ...args], { ...where, maxBuffer: 2 ** 30 }));
    if (!skills.some(({ id }) => output.includes(id))) throw new Error(`${name} lists none of the skills.`);
    figures[`\`${name} list\` ${version}`] = timeCommand(program, args, where, runs);
  }
  return figures;
}
