import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { tree } from '../runtime/helpers.ts';
import { skillText } from '../support/sandbox.ts';
import { agentsLibrary, SIGNS_OF_USE } from './agents-library.ts';

const SHARED = 'home/.agents/skills/pdf';
const ALL = Object.keys(SIGNS_OF_USE);
const files = (box) => Object.entries(tree(box.top)).filter(([name]) => !name.includes('.local'));

describe('one skill', () => {
  test('links where the agent follows links, warns of a duplicate, and is undone', () => {
    const box = agentsLibrary('maka', 'claude', 'opencode');
    box.add(SHARED);
    const before = files(box);
    const { notes } = box.json('share', 'pdf', '--to', 'claude', '--dry-run');
    expect(notes).toEqual([expect.stringMatching(/^OpenCode .* duplicate/)]);
    expect(files(box)).toEqual(before);
    box.cli('share', 'pdf', '--to', 'claude');
    expect(fs.readlinkSync(path.join(box.home, '.claude/skills/pdf'))).toBe('../../.agents/skills/pdf');
    expect(box.grid()).toEqual({ [SHARED]: 'whole whole whole' });
    box.cli('undo');
    expect(files(box)).toEqual(before);
  });

  test.each(ALL)('makes a skill visible to %s', (host) => {
    const box = agentsLibrary('maka', 'claude');
    box.add(host === 'maka' ? 'home/.claude/skills/pdf' : 'home/.maka/skills/pdf');
    expect(box.json('share', 'pdf', '--to', host).effects[host].entered).toHaveLength(1);
  });

  test('copies, with modes, for an agent that follows no link', () => {
    const box = agentsLibrary('maka', 'claude');
    fs.chmodSync(box.write(`${box.add('home/.claude/skills/pdf')}/run.sh`, '#!/bin/sh\n'), 0o750);
    box.cli('share', 'pdf', '--to', 'maka');
    expect(fs.lstatSync(path.join(box.home, '.maka/skills/pdf/run.sh')).mode & 0o777).toBe(0o750);
  });

  test("keeps a project's skill in the project, by a relative link", () => {
    const box = agentsLibrary('maka', 'claude');
    box.add('project/.agents/skills/pdf');
    box.cli('share', 'pdf', '--to', 'claude');
    expect(fs.readlinkSync(path.join(box.project, '.claude/skills/pdf'))).toBe('../../.agents/skills/pdf');
  });

  test('refuses to overwrite, to repeat itself, or to add what the agent would skip', () => {
    const box = agentsLibrary('maka', 'claude');
    box.add(SHARED);
    box.write('home/.claude/skills/pdf/notes.txt', 'mine');
    box.add('home/.claude/skills/bare', 'No frontmatter.\n');
    const before = files(box);
    expect(box.json('share', 'pdf', '--to', 'claude')).toMatchObject({ reason: 'exists' });
    expect(box.json('share', 'pdf', '--to', 'maka')).toMatchObject({ reason: 'not_shareable' });
    expect(box.json('share', 'bare', '--to', 'maka')).toMatchObject({ reason: 'invalid' });
    expect(files(box)).toEqual(before);
  });

  test("refuses a plugin's skill that needs the rest of its plugin", () => {
    const box = agentsLibrary('claude', 'codex');
    const kit = 'home/.claude/skills/kit';
    box.write(`${kit}/.claude-plugin/plugin.json`, '{"name":"kit"}');
    box.add(`${kit}/skills/plain`);
    // biome-ignore lint/suspicious/noTemplateCurlyInString: Claude Code fills in this variable
    box.add(`${kit}/skills/lint`, skillText({ description: 'Lints.' }, 'Run ${CLAUDE_PLUGIN_ROOT}/check.sh'));
    const { notes } = box.json('share', 'kit:lint', '--to', 'codex', '--dry-run');
    expect(notes).toContainEqual(expect.stringContaining('stay plain text'));
    box.write(`${kit}/check.sh`, 'echo ok\n');
    expect(box.json('share', 'kit:lint', '--to', 'codex')).toMatchObject({ reason: 'needs_plugin' });
    expect(box.json('share', 'kit:plain', '--to', 'codex').moves).toMatchObject([{ copyOf: expect.any(String) }]);
  });
});

describe('many skills', () => {
  test('go to several agents as one change, with one undo and one redo', () => {
    // niwa follows no link to a folder, so it would get copies, which are rows of their own.
    const linking = ALL.filter((host) => host !== 'mevedel');
    const box = agentsLibrary(...linking);
    for (const id of ['a', 'b']) box.add(`home/.maka/skills/${id}`);
    const before = files(box);
    const { moves } = box.json('share', 'a', 'b', '--to', 'all');
    for (const verdicts of Object.values(box.grid())) expect(verdicts).toBe(linking.map(() => 'whole').join(' '));
    // OpenCode reads Claude Code's root, so it needs no links of its own.
    expect(moves.filter((move) => move.path.includes('opencode'))).toEqual([]);
    const after = files(box);
    box.cli('undo');
    expect(files(box)).toEqual(before);
    box.cli('redo');
    expect(files(box)).toEqual(after);
  });

  test('go to just the agents that are named', () => {
    const box = agentsLibrary('maka', 'claude', 'gemini', 'mevedel');
    box.add('home/.maka/skills/a');
    const { summary } = box.json('share', 'a', '--to', 'claude,maka', '--to', 'gemini');
    expect(summary).toBe('shared a with Claude Code and Gemini CLI');
    expect(Object.values(box.grid())).toEqual(['whole whole whole not_seen']);
  });

  test('are all refused if one that is named cannot be shared, and a filter skips it with the reason', () => {
    const box = agentsLibrary('maka', 'claude');
    for (const id of ['fine', 'twin']) box.add(`home/.claude/skills/${id}`);
    box.add('home/.claude/skills/bare', 'No frontmatter.\n');
    box.add('home/.agents/skills/twin');
    box.add('project/.claude/skills/fine');
    const before = files(box);
    expect(box.json('share', 'user:claude:fine', 'bare', '--to', 'maka')).toMatchObject({ reason: 'invalid' });
    expect(files(box)).toEqual(before);
    const change = box.json('share', '--filter', 'scope:', '--to', 'maka');
    expect(change.moves).toMatchObject([{ path: path.join(box.home, '.maka/skills/fine') }]);
    expect(change.skipped.map(({ id, reason }) => `${id} ${reason}`).sort()).toEqual([
      'bare invalid',
      'fine duplicate',
      'twin duplicate',
      'twin seen',
    ]);
    expect(change.notes).toContain('Skipped twin, which Maka sees already.');
    expect(box.json('share', '--filter', 'scope:', '--to', 'maka').summary).toBe('changed nothing');
    expect(box.cli('share', '--to', 'maka').code).toBe(2);
  });

  test.each(ALL.flatMap((host) => [[host], [host, '--copy']]))('have the effect that was foretold: %s %s', (...to) => {
    const [host] = to;
    const box = agentsLibrary('maka', 'claude', host);
    const add = (root, name) =>
      box.add(`${root}/skills/${name}`, skillText({ name, description: `About ${name}. `.repeat(30) }));
    const [own, other] = host === 'maka' ? ['.maka', '.claude'] : [host === 'claude' ? '.claude' : '.agents', '.maka'];
    for (let n = 0; n < 12; n++) add(`home/${own}`, `old-${n}`);
    for (let n = 0; n < 60; n++) add(`home/${other}`, `new-${n}`);
    const share = (...more) =>
      box.json(
        'share',
        '--filter',
        'new-',
        '--context-window',
        host === 'claude' ? '400k' : '100k',
        ...more,
        '--to',
        ...to,
      );
    const [foretold, made] = [share('--dry-run'), share()];
    expect(foretold.effects[host].entered.length).toBeGreaterThan(0);
    expect(made.effects).toMatchObject(foretold.effects);
    expect(made.effects[host]).toEqual(foretold.effects[host]);
    expect(made.notes).toEqual(foretold.notes);
    if (host !== 'claude') return;
    expect(made.effects.claude.shrank).toContain('user:claude:old-9');
    expect(made.notes[0]).toMatch(/^Claude Code gets 60 new skills: .*\d+ name only/);
  });
});

describe('a link', () => {
  const userLink = 'home/.claude/skills/pdf';
  /** Shares pdf with Claude Code, then moves a folder. Gives the link's text, and whether it still leads to the skill. */
  function afterMoving(box, moved, link, ...options) {
    expect(box.cli('share', 'pdf', '--to', 'claude', ...options).stderr).toBe('');
    const text = fs.readlinkSync(path.join(box.top, link));
    fs.mkdirSync(path.join(box.top, 'far/away'), { recursive: true });
    fs.renameSync(path.join(box.top, moved), path.join(box.top, 'far/away', moved));
    const holds = fs.existsSync(path.join(box.top, link.startsWith(moved) ? 'far/away' : '', link, 'SKILL.md'));
    return { holds, isRelative: !path.isAbsolute(text) };
  }
  const [RELATIVE, ABSOLUTE] = [true, false].map((isRelative) => ({ holds: true, isRelative }));

  test('within the home folder survives its move', () => {
    const box = agentsLibrary('maka', 'claude');
    box.add(SHARED);
    expect(afterMoving(box, 'home', userLink)).toEqual(RELATIVE);
  });

  test('in a root that a dotfile manager has linked is relative to where it really lies', () => {
    const box = agentsLibrary('maka', 'claude');
    box.add(SHARED);
    fs.mkdirSync(path.join(box.home, 'dotfiles/stow/claude/.claude'), { recursive: true });
    box.link('dotfiles/stow/claude/.claude', path.join(box.home, '.claude'));
    expect(afterMoving(box, 'home', userLink)).toEqual(RELATIVE);
  });

  test('in a root that really lies outside the home folder survives a move of that root', () => {
    const box = agentsLibrary('maka', 'claude');
    box.add(SHARED);
    fs.mkdirSync(path.join(box.top, 'synced/skills'), { recursive: true });
    box.link(path.join(box.top, 'synced'), path.join(box.home, '.claude'));
    expect(afterMoving(box, 'synced', 'synced/skills/pdf')).toEqual(ABSOLUTE);
  });

  test('to a skill that really lies outside the home folder is absolute', () => {
    const box = agentsLibrary('codex', 'claude');
    box.link(box.add('team/pdf'), path.join(box.top, SHARED));
    expect(afterMoving(box, 'home', userLink)).toEqual(ABSOLUTE);
  });

  test('is relative in a home folder that is a link itself', () => {
    const box = agentsLibrary('maka', 'claude');
    box.add(SHARED);
    fs.renameSync(box.home, path.join(box.top, 'disk'));
    box.link('disk', box.home);
    expect(afterMoving(box, 'disk', 'disk/.claude/skills/pdf')).toEqual(RELATIVE);
  });

  test('within a project survives its move', () => {
    const box = agentsLibrary('maka', 'claude');
    box.add('project/.agents/skills/pdf');
    expect(afterMoving(box, 'project', 'project/.claude/skills/pdf')).toEqual(RELATIVE);
  });

  test('from a project to the home folder survives a move of the project', () => {
    const box = agentsLibrary('maka', 'claude');
    box.add(SHARED);
    const { notes } = box.json('share', 'pdf', '--to', 'claude', '--scope', 'project', '--dry-run');
    expect(notes).toContainEqual(expect.stringContaining('outside itself'));
    expect(afterMoving(box, 'project', 'project/.claude/skills/pdf', '--scope', 'project')).toEqual(ABSOLUTE);
  });

  test('from a project inside the home folder survives a move of the home folder', () => {
    const box = agentsLibrary('maka', 'claude');
    box.add(SHARED);
    const project = path.dirname(box.write('home/shop/README.md', ''));
    const options = ['--scope', 'project', '--project', project];
    expect(afterMoving(box, 'home', 'home/shop/.claude/skills/pdf', ...options)).toEqual(RELATIVE);
  });
});
