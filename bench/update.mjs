// An `update` that finds nothing new, for skills that were all installed from one local repository.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { timeCommand, timed } from './commands.mjs';
import { write } from './library.mjs';

/** The largest public collections have about so many. */
const MOST_SKILLS = 500;

export function measureUpdate(cli, library, runs) {
  const top = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'skilltop-bench-')));
  const [repository, project] = [path.join(top, 'source'), path.join(top, 'project')];
  const where = { cwd: project, env: { HOME: path.join(top, 'home'), PATH: process.env.PATH } };
  for (const folder of [project, where.env.HOME]) fs.mkdirSync(folder);
  const identity = ['-c', 'user.name=Bench', '-c', 'user.email=bench@example.com'];
  const git = (...args) => execFileSync('git', [...identity, ...args], { ...where, cwd: repository, stdio: 'pipe' });
  function commit() {
    git('add', '--all');
    git('commit', '--message=Change');
  }
  for (let at = 0; at < Math.min(library.count, MOST_SKILLS); at++) {
    const folder = path.join(repository, 'skills', `skill-${at}`);
    write(
      path.join(folder, 'SKILL.md'),
      `---\nname: skill-${at}\ndescription: Does task ${at}.\n---\n${'A step.\n'.repeat(600)}`,
    );
    write(path.join(folder, 'references/notes.md'), `Notes on task ${at}.\n`.repeat(200));
  }
  git('init');
  commit();
  timed(
    [cli, 'install', `file://${repository}`, '--all', '--host', 'codex', '--root', 'project:agents', '--yes'],
    where,
  );
  const measure = () => timeCommand(cli, ['update', '--host', 'codex'], where, runs);
  const label = `\`update\` of up to ${MOST_SKILLS}, nothing new`;
  const figures = { [label]: measure() };
  write(path.join(repository, 'README.md'), 'No skill has changed.\n');
  commit();
  figures[`${label}, after a commit`] = measure();
  const lock = path.join(project, 'skills-lock.json');
  const withoutCommits = (key, value) => (key === 'commit' ? undefined : value);
  write(lock, JSON.stringify(JSON.parse(fs.readFileSync(lock, 'utf8')), withoutCommits));
  figures[`${label}, by hashes alone`] = measure();
  fs.rmSync(top, { recursive: true });
  return figures;
}
