import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { sandbox, skillText } from '../support/sandbox.ts';

const STEPS = ['One.', 'Two.', 'Three.', 'Four.', 'Five.'].join('\n');

export const textOf = (name, fields = {}) => skillText({ name, description: `About ${name}.`, ...fields }, STEPS);

export const replaceIn = (file, from, to) => fs.writeFileSync(file, fs.readFileSync(file, 'utf8').replace(from, to));

/** A repository with these skills below `skills`. */
export function repository(box, name, ids) {
  const folder = path.join(box.top, name);
  const settings = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com'];
  const git = (...args) =>
    execFileSync('git', [...settings, ...args], {
      cwd: folder,
      env: box.launch.env,
      encoding: 'utf8',
      stdio: 'pipe',
    }).trim();
  const at = (file) => path.join(folder, 'skills', file);
  function commit() {
    git('add', '--all');
    git('commit', '--message=Change');
    return git('rev-parse', 'HEAD');
  }
  function change(id, from, to) {
    replaceIn(at(`${id}/SKILL.md`), from, to);
    return commit();
  }
  for (const id of ids) box.write(at(`${id}/SKILL.md`), textOf(id));
  git('init', '--initial-branch=main');
  return { folder, url: `file://${folder}`, git, at, commit, change, first: commit() };
}

/** A project into whose `.agents/skills` the skills of a repository are installed, after `prepare` has added to them. */
export function installed(ids = ['a', 'b'], prepare = undefined) {
  const box = sandbox('codex');
  box.launch.env.PATH = box.env.variables.PATH = process.env.PATH;
  const upstream = repository(box, 'upstream', ids);
  if (prepare) prepare(box, upstream);
  const install = (source, ...args) =>
    box.json('install', source, '--all', '--root', 'project:agents', '--yes', ...args);
  if (!install(upstream.url).ok) throw new Error('The skills were not installed.');
  const at = (file) => path.join(box.project, '.agents/skills', file);
  const lockFile = path.join(box.project, 'skills-lock.json');
  return {
    ...{ ...box, upstream, at, lockFile, install },
    read: (file) => fs.readFileSync(at(file), 'utf8'),
    edit: (id, from, to) => replaceIn(at(`${id}/SKILL.md`), from, to),
    lock: () => JSON.parse(fs.readFileSync(lockFile, 'utf8')).skills,
    states: (...args) => Object.fromEntries(box.json('update', ...args).updates.map(({ id, state }) => [id, state])),
    /** Each entry of the project, with its mode and bytes. */
    snapshot: () =>
      fs
        .readdirSync(box.project, { recursive: true })
        .sort()
        .map((name) => {
          const stats = fs.lstatSync(path.join(box.project, name));
          return [name, stats.mode, stats.isFile() && fs.readFileSync(path.join(box.project, name), 'latin1')];
        }),
  };
}
