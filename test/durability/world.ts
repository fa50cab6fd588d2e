import '../support/faults.mjs';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, vi } from 'vitest';
import { runProgram } from '../../src/app/cli/program.ts';
import { readJournal } from '../../src/runtime/changes/journal.ts';
import { revert } from '../../src/runtime/hosts/apply.ts';
import { hostById } from '../../src/runtime/hosts/index.ts';
import { journalFile } from '../../src/runtime/model/environment.ts';
import { CLI } from '../support/built.mjs';
import { HOSTS } from '../support/hosts.ts';
import { journalEntries } from '../support/journal.ts';
import { sandbox, skillText } from '../support/sandbox.ts';

export const HOST_IDS = HOSTS.map(({ id }) => id);

export const FAULTS = new URL('../support/faults.mjs', import.meta.url).href;

export const switchFor = (id) => ['disable', id === 'claude' ? 'both' : 'user:agents:both', '--host', id];

/** The name of each kind of change, and a command that makes one in a `world`. */
export const KINDS = Object.entries({
  ...Object.fromEntries(HOST_IDS.map((id) => [`a switch for ${id}`, switchFor(id).join(' ')])),
  'a setting': 'set skillListingBudgetFraction 0.05 --host claude',
  'a switch for all': 'disable both --host all',
  'a shared link': 'share solo --to claude',
  'a shared copy': 'share solo --to claude --copy',
  'a repair with a rename': 'doctor --fix',
  'a fit': 'fit solo both --apply',
  'an edit': 'edit solo',
  'a new skill': 'new fresh --scope project',
  'an installation': 'install ~/offered',
  'an update': 'update',
  'a removal': 'remove solo spare',
}).map(([name, command]) => [name, command.split(' ')]);

/** Settings as people keep them, each with something that is not skilltop's. */
export const SETTINGS = {
  maka: (mine) => `{"mine": "${mine}", "schemaVersion": 2, "skills": {}}`,
  claude: (mine) => `{\r\n\t"mine": "${mine}"\r\n}`,
  codex: (mine) => `# Mine\nmine = "${mine}"\n`,
  gemini: (mine) => `{\n  // Mine\n  "mine": "${mine}"\n}\n`,
  opencode: (mine) => `{\n    "username": "${mine}"\n}\n`,
  openclaw: (mine) => `{\n  // Mine\n  meta: { mine: '${mine}' },\n}\n`,
  copilot: (mine) => `{\n  // Mine\n  "mine": "${mine}",\n}\n`,
  pi: (mine) => `{\n  "mine": "${mine}"\n}`,
  qwen: (mine) => `{\n  /* Mine */\n  "mine": "${mine}"\n}\n`,
  mevedel: (mine) => `(:disabled-keys ("file:/${mine}/SKILL.md"))\n`,
};

const TIMES = /\d{4}-\d\d-\d\dT[\d:.]+Z/g;

/** By path, the mode and content of all below `folder`. */
function entriesIn(folder, skipped, entries = {}) {
  for (const name of fs.readdirSync(folder)) {
    const entry = `${folder}/${name}`;
    if (skipped.includes(entry)) continue;
    const stats = fs.lstatSync(entry);
    const mode = (stats.mode & 0o777).toString(8);
    if (stats.isSymbolicLink()) entries[entry] = `link 777 ${fs.readlinkSync(entry)}`;
    else entries[entry] = stats.isFile() ? `file ${mode} ${fs.readFileSync(entry, 'latin1')}` : `folder ${mode} `;
    if (stats.isDirectory()) entriesIn(entry, skipped, entries);
  }
  return entries;
}

function make(entry, description) {
  const [, kind, mode, content] = /^(\w+) (\d+) (.*)$/s.exec(description);
  if (kind === 'link') return fs.symlinkSync(content, entry);
  if (kind === 'file') fs.writeFileSync(entry, content, 'latin1');
  else fs.mkdirSync(entry, { recursive: true });
  fs.chmodSync(entry, mode);
}

/** Runs a command in this process, which is many times quicker than in its own. */
async function runHere(args) {
  const said = { stdout: '', stderr: '' };
  const real = { stdout: process.stdout.write, stderr: process.stderr.write };
  for (const name of Object.keys(real))
    process[name].write = (text) => {
      said[name] += text;
    };
  try {
    return Object.assign(said, { code: await runProgram(args) });
  } catch (error) {
    // As the entry point does.
    return { ...said, stderr: `skilltop: ${error.message}\n`, code: 1, thrown: error };
  } finally {
    for (const name of Object.keys(real)) process[name].write = real[name];
  }
}

/** A home in which every agent has been run, with something for each kind of change to do. */
export async function world() {
  const box = sandbox();
  const { top, home, project, env, launch } = box;
  const journal = journalFile(env);
  const [state, cache, lock] = [path.dirname(journal), path.join(home, '.cache'), `${journal}.lock`];
  Object.assign(launch.env, { VISUAL: 'echo More. >>' });
  for (const name of Object.keys(process.env))
    if (/^(XDG|CLAUDE|CODEX|GEMINI|OPENCODE|COPILOT|PI|OPENCLAW|QWEN|MAKA|SKILLTOP)_/.test(name))
      vi.stubEnv(name, undefined);
  for (const [name, value] of Object.entries(launch.env)) vi.stubEnv(name, value);
  vi.stubGlobal('VERSION', 'test').stubGlobal('BUILD_ID', 'test');
  onTestFinished(() => void vi.unstubAllEnvs().unstubAllGlobals());
  const runWith = (options, ...args) => runHere([...options, '--project', project, ...args]);
  const run = (...args) => runWith(launch.args, ...args);

  const add = (folder, body = undefined) =>
    box.write(`${folder}/SKILL.md`, skillText({ name: path.basename(folder), description: 'Does a thing.' }, body));
  const link = (target, place) => {
    fs.mkdirSync(path.dirname(path.join(top, place)), { recursive: true });
    fs.symlinkSync(target, path.join(top, place));
  };
  link(path.dirname(add('home/.agents/skills/both')), 'home/.claude/skills/both');
  for (const folder of ['home/.maka/skills/solo', 'home/.maka/skills/spare', 'home/offered']) add(folder);
  for (const folder of ['home/.maka/skills/solo', 'home/offered']) {
    fs.chmodSync(box.write(`${folder}/scripts/run.sh`, '#!/bin/sh\n'), 0o750);
    link('SKILL.md', `${folder}/README.md`);
  }
  box.write('home/.maka/skills/lower/skill.md', '---\nname: lower\ndescription: Use when: asked\n---\nBody.\n');
  for (const sign of [
    'workspace/runtime.sqlite',
    '.gemini/installation_id',
    '.qwen/installation_id',
    '.openclaw/state/openclaw.sqlite',
    '.local/share/opencode/opencode.db',
  ])
    box.write(`home/${sign}`, '');
  for (const sign of ['.claude.json', '.copilot/config.json', '.pi/agent/auth.json']) box.write(`home/${sign}`, '{}');
  const settingsOf = (id) =>
    id === 'claude' ? path.join(project, '.claude/settings.local.json') : hostById(id).settingsFiles(env)[0];
  // The others have no settings yet, so a switch creates their files and folders.
  for (const id of ['codex', 'mevedel', 'gemini']) box.write(settingsOf(id), SETTINGS[id]('first'));
  add('home/.maka/skill-sources/pdf', 'First.');
  for (const args of [
    ['install', 'pdf'],
    ['disable', 'solo'],
  ])
    expect(await run(...args)).toMatchObject({ code: 0 });
  add('home/.maka/skill-sources/pdf', 'Second.');
  for (const name of fs.readdirSync(state)) fs.rmSync(path.join(state, name), { recursive: true });

  return {
    ...box,
    ...{ journal, state, cache, lock, run, runWith, add, settingsOf },
    /** All but skilltop's own. Unless exact, without the times that some settings record. */
    files(isExact = false) {
      const entries = entriesIn(top, [state, cache]);
      if (!isExact) for (const entry of Object.keys(entries)) entries[entry] = entries[entry].replace(TIMES, 'a time');
      return entries;
    },
    revert: (direction, id) => revert([], env, direction, id),
    entries: () => journalEntries(env),

    /** The built command in a process of its own, with the variables that faults.mjs takes. */
    spawn(args, variables = {}) {
      const child = spawn(process.execPath, ['--import', FAULTS, CLI, ...launch.args, ...args], {
        cwd: project,
        env: { ...launch.env, ...variables },
        stdio: ['ignore', 'pipe', 'pipe', 'pipe'],
      });
      onTestFinished(() => void child.kill('SIGKILL'));
      const said = { stdout: '', stderr: '' };
      for (const name of Object.keys(said))
        child[name].on('data', (text) => {
          said[name] += text;
        });
      const ended = once(child, 'close').then(([code, signal]) => ({ code, signal, ...said }));
      return { child, ended, atLock: Promise.race([once(child.stdio[3], 'data'), ended]) };
    },
    ids: () => journalEntries(env).map(({ id }) => id),
    unsettled: () => readJournal(env).unsettled,

    /** Gives a function that returns the world to this moment. */
    checkpoint() {
      const saved = entriesIn(top, [cache]);
      return () => {
        const present = entriesIn(top, [cache]);
        for (const entry of Object.keys(present))
          if (!(entry in saved)) fs.rmSync(entry, { recursive: true, force: true });
        for (const [entry, description] of Object.entries(saved))
          if (present[entry] !== description) make(entry, description);
      };
    },
  };
}
