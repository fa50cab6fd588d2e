import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import manifest from '../../package.json' with { type: 'json' };
import { CLI } from '../support/built.mjs';
import { filesIn, library, RAW_CONTROL, withAwkwardText } from './libraries.ts';

const run = (box, args, overrides) =>
  spawnSync(process.execPath, [CLI, ...args], { ...box.launch, encoding: 'utf8', ...overrides });

describe('the command line', () => {
  test('--version prints the version', () => {
    expect(library().cli('--version')).toEqual({ code: 0, stdout: `${manifest.version}\n`, stderr: '' });
  });

  test('--help names every command within 80 columns', () => {
    const { code, stdout } = library().cli('--help');
    expect(code).toBe(0);
    for (const name of 'list budget why enable disable pin unpin review undo redo receipts'.split(' '))
      expect(stdout).toContain(`\n  ${name} `);
    expect(stdout.split('\n').filter((line) => line.length > 80)).toEqual([]);
  });

  test('--help groups the commands by job, each on one line, above the options', () => {
    const [, , ...groups] = library().cli('--help').stdout.split('\nOptions:')[0].trimEnd().split('\n\n');
    expect(groups[0]).toMatch(/^Find out why:\n {2}list .+\n {2}why .+\n {2}budget .+$/);
    for (const group of groups) expect(group).toMatch(/^(?!Commands)[\w ]+:(\n {2}\S.+)+$/);
  });

  test('the help of every command fits 80 columns', () => {
    const box = library();
    const names = box.cli('complete', '--', '').stdout.trim().split('\n');
    const help = names.map((name) => box.cli('help', name).stdout).join('');
    expect(help).toContain('The base of the merge');
    expect(help.split('\n').filter((line) => line.length > 80)).toEqual([]);
  }, 120_000);

  test("a command's help only names the global options, so that a short one fits a screen", () => {
    const { stdout } = library().cli('help', 'budget');
    expect(stdout).toMatch(/global options:[^.]+--scope/);
    expect(stdout.split('\n').length).toBeLessThanOrEqual(24);
  });

  test("the help has an agent's own options only while that agent is in use", () => {
    const box = library();
    const own = (...args) =>
      run(box, args).stdout.match(/(?<=(?:^ {0,2}|, )--)(workspace|managed|admin|tools|keep-all)\b/gm);
    expect(own('--help', '--host', 'maka')).toEqual(['workspace', 'tools']);
    expect(own('review', '--help', '--host', 'maka')).toEqual(['keep-all', 'workspace', 'tools']);
    expect(own('help', 'review', '--host', 'gemini')).toBeNull();
    expect(own('--help', '--host', 'claude,codex')).toEqual(['managed', 'admin']);
    box.write('home/.claude/skills/pdf/SKILL.md', '---\ndescription: Reads PDF files.\n---\n');
    expect(own('--help')).toEqual(['managed']);
    expect(run(box, ['list', '--workspace', box.workspace]).status).toBe(0);
  });

  test('options go before or after the command', () => {
    const box = library('a');
    const before = box.cli('--json', '--context-window', '1m', 'budget');
    expect(JSON.parse(before.stdout).budget).toBe(32_000);
    expect(box.cli('budget', '--context-window', '1000000', '--json')).toEqual(before);
  });

  test.each([
    [['lsit'], 'list'],
    [['list', '--nope'], '--nope'],
    [['list', 'status:zzz'], 'status: takes'],
    [['why'], 'target'],
    [['pin'], 'Name the skills'],
    [['disable', '--filter', ' '], '--filter is empty'],
    [['review', '--keep', 'a', '--keep-all'], 'cannot be used with'],
    [['--context-window', 'big'], '200k'],
    [['--model', 'claude-hiaku-4-5'], 'claude-haiku-4-5'],
    [['--host', 'nobody'], 'opencode, niwa, copilot'],
    [['name-only'], 'Name the skills, or give --filter.'],
    [['help', 'lsit'], "unknown command 'lsit'. Did you mean list"],
  ])('%j is a usage error', (args, help) => {
    expect(library('a').cli(...args)).toEqual({ code: 2, stdout: '', stderr: expect.stringContaining(help) });
  });

  test.each(['missing', 'file', 'file/below'])('a project at "%s" is refused, also as JSON', (place) => {
    const box = library();
    box.write('file', '');
    const { code, stdout } = box.cli('--json', '--project', path.join(box.top, place));
    expect(code).toBe(1);
    expect(JSON.parse(stdout)).toMatchObject({ ok: false, reason: 'no_project' });
  });
});

describe('where it runs', () => {
  test('with no terminal it prints the list, and writes only its cache', () => {
    const box = library('a');
    const before = filesIn(box.top);
    const bare = box.cli();
    expect(bare.stdout).toContain('user:agents:a');
    expect(bare).toEqual(box.cli('list'));
    expect(filesIn(box.top, '.cache')).toEqual(before);
  });

  test('in the home folder there is no project', () => {
    const box = library('a');
    const { skills } = JSON.parse(run(box, ['list', '--json'], { cwd: box.home }).stdout);
    expect(skills.map(({ ref }) => ref)).toEqual(['user:agents:a']);
  });

  test('--demo opens on Claude Code, with a repair, a costly plugin, recent uses and a plan that makes room', () => {
    const box = library('mine');
    const demo = (...args) => run(box, ['--demo', ...args], { env: box.launch.env }).stdout;
    expect(demo('list')).toMatch(/^Claude Code: .*misread .*status-update.*name only /s);
    expect(demo('doctor', '--fix', '--dry-run')).toContain('"Post to #incidents');
    expect(demo('disable', '--plugin', 'data-lab:clean-table')).toContain('12 skills');
    expect(demo('usage')).toMatch(/^ +10 .*cart-pricing$/m);
    expect(demo('fit')).toMatch(/Before +3 of 5 targets.*After +5 of 5 targets/s);
  });

  test('--demo has every status and two reviews, and leaves nothing behind', () => {
    const box = library('mine');
    const env = { ...box.launch.env, TMPDIR: box.project, XDG_STATE_HOME: box.home, XDG_CACHE_HOME: box.home };
    const demo = (...args) => run(box, ['--demo', '--host', 'maka', ...args], { env }).stdout;
    const before = filesIn(box.top);
    const listed = demo('list');
    for (const status of 'whole,dropped,incompatible,disabled,shadowed,invalid,unseen,blocked'.split(','))
      expect(listed).toMatch(new RegExp(`^.{4}${status} `, 'm'));
    expect(listed).not.toContain('user:agents:mine');
    expect(demo('review', '--keep-all')).toContain('That ends the review');
    expect(JSON.parse(demo('review', '--json')).reviews).toHaveLength(2);
    expect(filesIn(box.top)).toEqual(before);
    expect(fs.readdirSync(box.project)).toEqual([]);
  });
});

describe('output', () => {
  test.each([
    [['list']],
    [['list', '--json']],
    [['budget', '--catalog']],
    [['why', 'noisy\x9b']],
    [['pin', 'noisy\x9b']],
    [['why', 'x\x9b\x1b[2J']],
    [['--x\x9b\x1b[2J']],
  ])('%j spells control characters out', (args) => {
    const box = withAwkwardText(library());
    box.skill('user:agents:folder\x1b[2J', 'No frontmatter.');
    const { stdout, stderr } = box.cli(...args);
    expect(stdout + stderr).toMatch(/\\x9b|\\u009b/);
    expect(stdout + stderr).not.toMatch(RAW_CONTROL);
  });

  test('a reader that closes the pipe is no failure', async () => {
    const { launch } = library('a');
    const child = spawn(process.execPath, [CLI, 'list'], launch);
    child.stdout.destroy();
    const [stderr, [code]] = await Promise.all([child.stderr.toArray(), once(child, 'close')]);
    expect({ code, stderr: stderr.join('') }).toEqual({ code: 0, stderr: '' });
  });
});
