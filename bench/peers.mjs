// Two other tools, fetched from npm. They run only on request, on a throwaway home.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { timeCommand, timed } from './commands.mjs';
import { median, milliseconds } from './figures.mjs';
import { placeAt, setUp, write, writeSkills } from './library.mjs';

const PEERS = { openskills: ['list'], skills: ['list', '--global'] };

const NO_TELEMETRY = { DO_NOT_TRACK: '1', DISABLE_TELEMETRY: '1' };

/** npm picks the newest release that runs on this Node. */
function fetchPeers(top, names) {
  execFileSync('npm', ['install', '--prefix', top, '--ignore-scripts', '--silent', ...names]);
  const describe = (name) => ({
    program: fs.realpathSync(path.join(top, 'node_modules/.bin', name)),
    version: JSON.parse(fs.readFileSync(path.join(top, 'node_modules', name, 'package.json'), 'utf8')).version,
  });
  return Object.fromEntries(names.map((name) => [name, describe(name)]));
}

export function measurePeers(cli, { top: parent, count, samples }, runs) {
  const top = path.join(parent, 'peers');
  const where = placeAt(top);
  Object.assign(where.env, NO_TELEMETRY);
  // The one root that all three read.
  const skills = writeSkills(top, ['home/.claude'], count, samples, { repeats: () => false });
  setUp(top, 'claude');
  const peers = fetchPeers(top, Object.keys(PEERS));
  timed([cli, 'list'], where);
  const figures = { '`skilltop list`': timeCommand(cli, ['list'], where, runs) };
  for (const [name, args] of Object.entries(PEERS)) {
    const { program, version } = peers[name];
    const output = String(execFileSync(process.execPath, [program, ...args], { ...where, maxBuffer: 2 ** 30 }));
    if (!skills.some(({ id }) => output.includes(id))) throw new Error(`${name} lists none of the skills.`);
    figures[`\`${name} list\` ${version}`] = timeCommand(program, args, where, runs);
  }
  return figures;
}

const COLLECTION_SIZE = 500;

/** Every fourth skill has a reference and a script. A skill that either tool would skip is left out. */
function writeCollection(top, samples) {
  const skills = writeSkills(top, ['collection'], COLLECTION_SIZE * 1.1, samples, { repeats: () => false });
  const isBroken = ({ file }) => /^description: Use when: /m.test(fs.readFileSync(file, 'utf8'));
  const kept = skills.filter((skill) => !isBroken(skill)).slice(0, COLLECTION_SIZE);
  for (const { file } of skills.filter((skill) => !kept.includes(skill)))
    fs.rmSync(path.dirname(file), { recursive: true });
  for (const { file } of kept.filter((_, index) => index % 4 === 0)) {
    write(path.join(file, '../references/notes.md'), fs.readFileSync(file));
    write(path.join(file, '../scripts/run.sh'), '#!/bin/sh\necho done\n');
  }
  const folder = path.join(top, 'collection');
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=a', '-c', 'user.email=a@example.com', ...args], { cwd: folder });
  for (const args of [
    ['init', '--quiet'],
    ['add', '--all'],
    ['commit', '--quiet', '--message=Skills'],
  ])
    git(...args);
  return folder;
}

/** Installs a whole collection for Claude Code and Codex into an empty project, in turns with `skills add` if that is given. */
export function measureInstall(cli, { samples, runs, withPeer }) {
  const top = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'skilltop-bench-')));
  const folder = writeCollection(top, samples);
  const tools = {
    '`skilltop install --all`': (source) => [
      cli,
      'install',
      source,
      '--all',
      '--yes',
      '--host',
      'claude,codex',
      '--scope',
      'project',
    ],
  };
  if (withPeer) {
    const { program, version } = fetchPeers(top, ['skills']).skills;
    tools[`\`skills add\` ${version}`] = (source) => [
      program,
      'add',
      source,
      '--skill',
      '*',
      '--agent',
      'claude-code',
      'codex',
      '--yes',
    ];
  }
  function timeOnce(args) {
    const place = fs.mkdtempSync(path.join(top, 'run-'));
    const where = placeAt(place);
    Object.assign(where.env, NO_TELEMETRY, { PATH: process.env.PATH });
    for (const host of ['claude', 'codex']) setUp(place, host);
    fs.mkdirSync(path.join(where.cwd, '.claude'));
    // Otherwise a synced write would wait for the files of the run before.
    execFileSync('sync');
    const time = timed(args, where);
    for (const root of ['.agents/skills', '.claude/skills'])
      if (fs.readdirSync(path.join(where.cwd, root)).length !== COLLECTION_SIZE)
        throw new Error(`${args[0]} left skills out of ${root}.`);
    return time;
  }
  const figures = {};
  for (const [kind, source] of Object.entries({ folder, repository: pathToFileURL(folder).href })) {
    const rounds = Array.from({ length: runs }, () => Object.values(tools).map((argsFor) => timeOnce(argsFor(source))));
    for (const [at, label] of Object.keys(tools).entries())
      figures[`${label}, from a ${kind}`] = milliseconds(median(rounds.map((times) => times[at])));
  }
  fs.rmSync(top, { recursive: true });
  return figures;
}
