import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { timeCommand } from './commands.mjs';
import { placeAt, write, writeSkills } from './library.mjs';

/** A team's repository of this many skills for three agents, with one skill edited since the commit. */
export function measureCheck(cli, { top: outer, count, samples }, runs) {
  const top = path.join(outer, 'team');
  const where = placeAt(top);
  where.env.PATH = process.env.PATH;
  const skills = writeSkills(top, ['project/.agents'], count, samples, { repeats: () => false });
  fs.mkdirSync(path.join(where.cwd, '.claude/skills'), { recursive: true });
  for (const { id } of skills) fs.symlinkSync(`../../.agents/skills/${id}`, path.join(where.cwd, '.claude/skills', id));
  write(
    path.join(where.cwd, 'skilltop.yaml'),
    `agents: [claude, codex, gemini]\nrequire: [${skills[0].id}, review-*]\n`,
  );
  const author = ['-c', 'user.name=Bench', '-c', 'user.email=bench@example.com'];
  for (const args of [['init'], ['add', '.'], ['commit', '-m', 'Skills']])
    execFileSync('git', [...author, ...args], { ...where, stdio: 'ignore' });
  fs.appendFileSync(skills[0].file, '\nToday is !`date`.\n');
  const dropCache = () => fs.rmSync(path.join(where.env.HOME, '.cache'), { recursive: true, force: true });
  return {
    '`check`, no cache': timeCommand(cli, ['check'], where, runs, dropCache),
    '`check --base HEAD`, no cache': timeCommand(cli, ['check', '--base', 'HEAD'], where, runs, dropCache),
  };
}
