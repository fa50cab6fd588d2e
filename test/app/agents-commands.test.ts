import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { gridOf } from '../../src/runtime/features/agents/grid.ts';
import { planEverywhere } from '../../src/runtime/features/agents/switch.ts';
import { scanHosts } from '../../src/runtime/features/agents/views.ts';
import { applyPlan } from '../../src/runtime/hosts/apply.ts';
import { failOn, intercept, tree } from '../runtime/helpers.ts';
import { HOSTS } from '../support/hosts.ts';
import { loadViews } from '../support/views.ts';
import { start } from '../terminal/start.ts';
import { agentsLibrary, SIGNS_OF_USE } from './agents-library.ts';

const SHARED = 'home/.agents/skills/pdf';
const ALL = Object.keys(SIGNS_OF_USE);
const files = (box) => Object.entries(tree(box.top)).filter(([name]) => !name.includes('.local'));

describe('agents', () => {
  test('keeps each row on one line of a narrow terminal, and explains its short words', async () => {
    const box = agentsLibrary(...ALL);
    box.add('home/.agents/skills/a-skill-with-a-name-so-long-that-no-row-would-fit');
    const terminal = start(box, { args: [...box.launch.args, 'agents'], columns: 64, rows: 60 });
    const screen = await terminal.until('No disagreements');
    expect(screen).toMatch(/^a-skill-with\S+( +(whole|·)){6} *$/m);
    expect(screen).toContain('·=not seen');
  });

  test('has a column for each agent that is set up, and a row for each real file', () => {
    const box = agentsLibrary('maka', 'claude', 'codex');
    box.link(box.add(SHARED), path.join(box.home, '.claude/skills/pdf'));
    box.add('project/.maka/skills/pdf');
    box.add('home/.agents/skills/colon', '---\nname: colon\ndescription: Use when: asked\n---\nBody\n');
    expect(box.json('agents').agents.map(({ host }) => host)).toEqual(['maka', 'claude', 'codex']);
    expect(box.grid()).toEqual({
      'home/.agents/skills/colon': 'invalid not_seen whole',
      [SHARED]: 'shadowed whole whole',
      'project/.maka/skills/pdf': 'whole not_seen not_seen',
    });
    expect(box.cli('agents').stdout).toMatch(/catalog tokens +~\d+ +~[\d.]+k? +\d+\n/);
  });

  test('gives the cause where an agent passes over a file that another reads', () => {
    const box = agentsLibrary('maka', 'codex');
    box.link(box.add('elsewhere/pdf'), path.join(box.top, SHARED));
    expect(box.json('agents').skills[0].cells.maka).toMatchObject({
      verdict: 'not_seen',
      cause: expect.stringContaining('link'),
    });
  });

  test('filters by disagreement and by one agent', () => {
    const box = agentsLibrary('maka', 'codex');
    box.add(SHARED);
    box.add('home/.agents/skills/off');
    box.cli('disable', 'off');
    for (const filter of ['is:disputed', 'maka:disabled', '!maka:whole', 'is:disabled', '!pdf'])
      expect(Object.keys(box.grid(filter))).toEqual(['home/.agents/skills/off']);
    expect(box.cli('agents', 'codex:nonsense').code).toBe(2);
  });

  /** Maka, Claude Code, Codex and niwa, with a file for each way in which they can differ. */
  function mixed() {
    const box = agentsLibrary('maka', 'claude', 'codex', 'mevedel');
    const add = (name, rest) => box.add(`home/.agents/skills/${name}`, `---\nname: ${name}\n${rest}\n---\nBody\n`);
    add('colon', 'description: Use when: asked');
    add('hash', 'description: Writes the #notes');
    add('by-hand', 'description: Deploys.\ndisable-model-invocation: true');
    add('long', `description: ${'word '.repeat(200)}`);
    for (const id of ['alike', 'off', 'all-off', 'twin']) box.add(`home/.agents/skills/${id}`);
    box.link(box.add('elsewhere/linked'), path.join(box.home, '.agents/skills/linked'));
    for (const id of ['mine', 'ours']) box.add(`home/.claude/skills/${id}`);
    box.add('project/.maka/skills/twin');
    box.write('home/.codex/config.toml', '');
    box.cli('disable', 'off');
    box.cli('disable', 'all-off', '--host', 'all');
    return box;
  }

  test('calls it a disagreement only where agents that read a file treat it differently', () => {
    const box = mixed();
    const { skills } = box.json('agents');
    expect(
      Object.fromEntries(skills.flatMap(({ id, disagreement }) => (disagreement ? [[id, disagreement]] : []))),
    ).toEqual({
      colon: 'broken',
      linked: 'broken',
      off: 'disabled',
      'by-hand': 'held_back',
    });
    // Codex sends only names, and Claude Code does not look there.
    expect(skills[0]).toMatchObject({ id: 'alike', disputed: true, cells: { codex: { verdict: 'name_only' } } });
    const text = box.cli('agents').stdout.replace(/ +/g, ' ');
    expect(text).toMatch(/2 disagreements: broken.*\ncolon invalid .*\nlinked unseen not seen name only unseen\n/);
    expect(text).toContain('Only Claude Code sees these 2\nmine');
    expect(text).toContain('Only Claude Code lacks these 5\nhash misread');
    expect(text).toContain('4 disagreements · only Claude Code lacks 9 · only Claude Code sees 2');
  });

  test('counts a skill that one agent drops, and none that an agent without a catalog holds back', () => {
    const box = agentsLibrary('maka', 'codex', 'gemini');
    box.write('home/.codex/config.toml', '[skills]\ninclude_instructions = false\n');
    for (let n = 0; n < 30; n++)
      box.add(`home/.agents/skills/s${n}`, `---\nname: s${n}\ndescription: ${'word '.repeat(200)}\n---\nBody\n`);
    const { skills } = box.json('agents');
    expect(
      new Set(skills.map(({ cells, disagreement }) => `${cells.maka.verdict} ${cells.codex.verdict} ${disagreement}`)),
    ).toEqual(new Set(['whole manual undefined', 'budget manual dropped']));
    for (const term of ['maka:over-budget', 'maka:budget', 'maka:dropped'])
      expect(box.grid(term)).toEqual(box.grid('is:disagreement'));
  });

  test('takes each of its words as a filter, with "or" and globs', () => {
    const box = mixed();
    const ids = (filter) =>
      box
        .json('agents', filter)
        .skills.map(({ id }) => id)
        .join(' ');
    expect(ids('disagreements')).toBe('by-hand colon linked off');
    expect(ids('is:disagreement broken or disabled')).toBe('colon linked off');
    expect(ids('is:disa')).toBe('all-off off');
    expect(ids('only:claude')).toBe('mine ours');
    expect(ids('only:maka,codex,mev a*')).toBe('alike all-off');
    expect(ids('maka:broken')).toBe('colon hash linked');
    expect(ids('unseen or misread')).toBe('hash linked');
    expect(ids('maka:not seen')).toBe('linked mine ours');
    expect(ids('not seen t*n')).toBe('twin twin');
    expect(box.cli('agents', 'only:nobody').code).toBe(2);
  });

  test('tells a user of one agent that there is nothing to compare', () => {
    const box = agentsLibrary('maka');
    box.add(SHARED);
    const text = box.cli('agents').stdout;
    expect(text).toMatch(
      /Maka is the only agent here, so there is nothing to compare.\n~\d+ of [\d.]+k tokens · 1 whole/,
    );
    expect(text).not.toContain('disagree');
  });

  test('reads a file once, however many agents see it', async () => {
    const box = agentsLibrary(...ALL);
    box.link(box.add(SHARED), path.join(box.home, '.claude/skills/pdf'));
    const opened = [];
    intercept('openSync', (file) => opened.push(String(file)));
    const discoveries = await scanHosts(HOSTS, box.env, 'full');
    expect(discoveries.filter(({ skills }) => skills.some(({ id }) => id === 'pdf'))).toHaveLength(HOSTS.length);
    expect(opened.filter((file) => file.endsWith('SKILL.md'))).toHaveLength(1);
  });
});

describe('--host all', () => {
  function everywhere() {
    const box = agentsLibrary(...ALL);
    box.link(box.add(SHARED), path.join(box.home, '.claude/skills/pdf'));
    return box;
  }
  const each = (verdict) => ({ [SHARED]: ALL.map(() => verdict).join(' ') });

  test('switches a skill for every agent, as one change with one undo', () => {
    const box = everywhere();
    const before = files(box);
    expect(Object.keys(box.json('disable', 'pdf', '--host', 'all', '--dry-run').effects)).toEqual(ALL);
    expect(files(box)).toEqual(before);
    const change = box.json('disable', 'user:agents:pdf', '--host', 'all');
    expect(change.files.map(({ host }) => host)).toEqual(ALL);
    expect(box.grid()).toEqual(each('disabled'));
    expect(box.cli('undo', '--host', 'codex').code).toBe(0);
    expect(files(box)).toEqual(before);
    expect(box.grid()).toEqual(each('whole'));
  });

  test("is undone by each agent's keys after other changes", () => {
    const box = everywhere();
    box.add('home/.agents/skills/other');
    const { id } = box.json('disable', 'pdf', '--host', 'all');
    box.cli('disable', 'other', '--host', 'all');
    expect(box.cli('undo', id).code).toBe(0);
    expect(box.grid('pdf')).toEqual(each('whole'));
    expect(box.grid('other')['home/.agents/skills/other']).not.toContain('whole');
  });

  test('changes nothing if one agent refuses', () => {
    const box = everywhere();
    box.write('home/.codex/config.toml', '[[broken');
    const before = files(box);
    expect(box.cli('disable', 'pdf', '--host', 'all')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('Codex'),
    });
    expect(files(box)).toEqual(before);
  });

  test('changes nothing if the last file cannot be written', async () => {
    const box = everywhere();
    const before = files(box);
    const { rows } = gridOf(await loadViews(box, HOSTS));
    failOn('renameSync', path.join(box.project, '.niwa/skills-state.eld'));
    const outcome = await applyPlan({ host: 'all' }, box.env, () => planEverywhere(rows, { action: 'disable' }));
    expect(outcome).toMatchObject({ reason: 'write_failed' });
    expect(files(box)).toEqual(before);
  });

  test("takes each agent's own copy of an id, and never picks between two", () => {
    const box = agentsLibrary('maka', 'claude');
    box.add(SHARED);
    box.add('home/.claude/skills/pdf');
    box.cli('disable', 'pdf', '--host', 'all');
    expect(Object.values(box.grid())).toEqual(['disabled not_seen', 'not_seen disabled']);
    box.add('home/.maka/skills/pdf');
    expect(box.json('enable', 'pdf', '--host', 'all')).toMatchObject({ reason: 'ambiguous' });
  });

  test('is a usage error for a command that takes one agent', () => {
    expect(agentsLibrary().cli('list', '--host', 'all').code).toBe(2);
  });
});

test('an agent whose settings cannot be read has no verdict to give', () => {
  const box = agentsLibrary('maka', 'gemini');
  box.add(SHARED);
  box.write('home/.gemini/settings.json', '{bad');
  expect(box.grid('is:split')).toEqual({ [SHARED]: 'whole unknown' });
});

describe('remove', () => {
  function linkedForClaude() {
    const box = agentsLibrary('maka', 'claude', 'codex');
    box.add(SHARED);
    box.cli('share', 'pdf', '--to', 'claude');
    return box;
  }

  test("takes another agent's link along, and one undo brings both back", () => {
    const box = linkedForClaude();
    const before = files(box).filter(([name]) => !name.includes('.cache'));
    expect(box.json('remove', 'pdf').notes).toContain('It is gone for Claude Code and Codex too.');
    expect(tree(path.join(box.home, '.claude/skills'))).toEqual({});
    box.cli('undo');
    expect(files(box).filter(([name]) => !name.includes('.cache'))).toEqual(before);
  });

  test('keeps a link to a group in which other skills stay', () => {
    const box = agentsLibrary('maka', 'codex');
    for (const name of ['pdf', 'csv']) box.add(`home/.maka/skills/${name}`);
    box.link(path.join(box.home, '.maka/skills'), path.join(box.home, '.codex/skills/group'));
    expect(box.json('remove', 'pdf').moves).toHaveLength(1);
    expect(box.grid()).toEqual({ 'home/.maka/skills/csv': 'whole whole' });
  });

  test('of a link names the agents that keep the skill', () => {
    const { notes, moves } = linkedForClaude().json('remove', 'pdf', '--host', 'claude');
    expect(notes).toEqual(['Only the link goes for ~/.claude/skills/pdf.', 'It stays for Maka and Codex.']);
    expect(moves).toHaveLength(1);
  });
});

test("diff takes other agents' copies into account, and a link is no copy", () => {
  const box = agentsLibrary('maka', 'claude', 'opencode');
  box.add(SHARED);
  box.cli('share', 'pdf', '--to', 'claude');
  box.add('project/.claude/skills/pdf');
  expect(box.json('diff', 'pdf').comparisons).toMatchObject([{ right: 'project:claude:pdf', likeness: 'identical' }]);
});

describe('--host with a list', () => {
  function threeAgents() {
    const box = agentsLibrary('maka', 'codex', 'gemini');
    box.add(SHARED);
    return box;
  }

  test('switches just those agents, as one change that undo finds by the same list', () => {
    const box = threeAgents();
    box.cli('disable', 'pdf', '--host', 'gemini,maka');
    expect(box.grid()).toEqual({ [SHARED]: 'disabled whole disabled' });
    box.cli('undo', '--host', 'gemini,maka');
    expect(box.grid()).toEqual({ [SHARED]: 'whole whole whole' });
  });

  test('gives the grid and the audit just those agents', () => {
    const box = threeAgents();
    expect(box.json('agents', '--host', 'codex,maka').agents.map(({ host }) => host)).toEqual(['codex', 'maka']);
    expect(box.json('audit', '--host', 'codex,maka').hosts).toEqual(['codex', 'maka']);
  });

  test('has the doctor check the files of each, and of no other', () => {
    const box = threeAgents();
    for (const agent of ['maka', 'codex', 'gemini']) box.add(`home/.${agent}/skills/${agent}-own`, 'No frontmatter.');
    const { findings } = box.json('doctor', '--host', 'gemini,maka');
    expect(findings.map(({ path: file }) => path.basename(path.dirname(file))).sort()).toEqual([
      'gemini-own',
      'maka-own',
    ]);
  });

  test.each([
    ['list', 'codex,maka'],
    ['agents', 'codex,nobody'],
  ])('is a usage error for %s --host %s', (command, hosts) => {
    expect(threeAgents().cli(command, '--host', hosts).code).toBe(2);
  });
});

test('a skill that is added for all agents is named for each that drops it', () => {
  const box = agentsLibrary('maka', 'claude');
  for (let at = 0; at < 80; at++) box.skill(`user:agents:filler-${at}`, { description: 'word '.repeat(60) });
  const { stdout } = box.cli('new', 'zebra', '--host', 'all', '--description', 'stripe '.repeat(100));
  expect(stdout.match(/.*has no room.*/g)).toEqual(['Maka has no room for zebra, and drops it.']);
});
