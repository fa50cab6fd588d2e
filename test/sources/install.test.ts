import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { sandbox, skillText } from '../support/sandbox.ts';
import { upstream } from '../support/upstream.ts';

const text = (name, body = undefined, fields = {}) =>
  skillText({ name, description: `About ${name}.`, ...fields }, body);

function collection(host = 'claude') {
  const box = sandbox(host);
  const repo = upstream(box);
  const commit = repo.commit({
    'skills/docs/pdf/SKILL.md': text('pdf'),
    'skills/docs/pdf/run.sh': { script: '#!/bin/sh\n' },
    'skills/docs/pdf/template/SKILL.md': text('template'),
    'skills/git/SKILL.md': text('Git Help'),
    '.codex/skills/git/SKILL.md': text('Git Help'),
    '.claude/skills/pdf': { linkTo: '../../skills/docs/pdf' },
    '.gemini/skills/pdf/SKILL.md': { linkTo: '../../../skills/docs/pdf/SKILL.md' },
    'node_modules/dep/SKILL.md': text('dep'),
  });
  const at = (...steps) => path.join(box.home, ...steps);
  const names = (root = '.claude/skills') => (fs.existsSync(at(root)) ? fs.readdirSync(at(root)).sort() : []);
  const read = (file) => fs.readFileSync(path.resolve(box.home, file), 'utf8');
  return {
    ...box,
    repo,
    commit,
    at,
    names,
    read,
    lock: (file = '.agents/.skill-lock.json') => JSON.parse(read(file)).skills,
  };
}

describe.each([
  ['a repository', (box) => box.repo.url],
  ['a folder', (box) => box.repo.folder],
])('from %s', (_, sourceOf) => {
  test('several skills are listed, each once, and all are one change with one undo', () => {
    const box = collection();
    const listed = box.cli('install', sourceOf(box), '--json');
    expect(listed.code).toBe(1);
    expect(JSON.parse(listed.stdout).skills).toEqual([
      { name: 'git-help', path: 'skills/git', description: 'About Git Help.', copies: ['.codex/skills/git'] },
      {
        name: 'pdf',
        path: 'skills/docs/pdf',
        description: 'About pdf.',
        copies: ['.claude/skills/pdf', '.gemini/skills/pdf'],
      },
    ]);
    expect(box.json('install', sourceOf(box), '--all').entered).toEqual(['user:claude:git-help', 'user:claude:pdf']);
    expect(fs.statSync(box.at('.claude/skills/pdf/run.sh')).mode & 0o100).toBe(0o100);
    expect(box.lock()).toMatchObject({ 'Git Help': { skillPath: 'skills/git/SKILL.md' }, pdf: {} });
    expect(box.json('install', sourceOf(box), '--all').summary).toBe('changed nothing');
    box.cli('undo');
    expect([box.names(), box.names('.agents'), box.names('.cache/skilltop/unpacked')]).toEqual([[], [], []]);
  });

  test('namesakes that differ are told apart by their paths', () => {
    const box = collection();
    box.repo.commit({ 'old/pdf/SKILL.md': text('pdf', 'Old.') });
    const refusal = box.json('install', sourceOf(box), 'pdf', 'git');
    expect(refusal).toMatchObject({
      reason: 'ambiguous',
      message: expect.stringContaining('old/pdf, skills/docs/pdf'),
    });
    expect(box.names()).toEqual([]);
    expect(box.json('install', sourceOf(box), '--all', '--dry-run').skipped).toMatchObject([{ reason: 'duplicate' }]);
    box.cli('install', sourceOf(box), 'old/pdf', '--as', 'forms');
    expect(box.read('.claude/skills/forms/SKILL.md')).toContain('Old.');
  });

  test('a link that leads out is left out, and said', () => {
    const box = collection();
    box.repo.commit({ 'skills/git/key': { linkTo: box.write('home/.ssh/id', 'secret') } });
    expect(box.json('install', sourceOf(box), 'skills/git').notes.join()).toContain(
      'git-help/key is a link that leads out',
    );
    expect(box.names('.claude/skills/git-help')).toEqual(['SKILL.md']);
  });
});

test.each([
  [['acme/skills', 'pdf', '--ref', 'next/big'], 'next/big'],
  [['git@github.com:acme/skills.git#v2', 'pdf'], 'v2'],
  [['https://github.com/acme/skills/tree/next/big/skills/docs'], 'next/big'],
  [['https://gitlab.com/acme/skills/-/blob/v2/skills/docs/pdf/SKILL.md'], 'v2'],
  [['https://github.com/acme/skills/tree/main/.claude/skills/pdf', '--ref', 'v2'], 'v2'],
])('%j takes that ref, and records it with the commit', (args, ref) => {
  const box = collection();
  box.repo.git('checkout', '-b', 'next/big');
  const commit = box.repo.commit({ 'skills/docs/pdf/SKILL.md': text('pdf', 'Next.') });
  box.repo.git('tag', 'v2');
  box.repo.git('checkout', 'main');
  expect(box.cli('install', ...args, '--scope', 'project').stderr).toBe('');
  expect(box.read('../project/.claude/skills/pdf/SKILL.md')).toContain('Next.');
  expect(box.lock('../project/skills-lock.json').pdf).toMatchObject({
    ref,
    commit,
    skillPath: 'skills/docs/pdf/SKILL.md',
  });
});

test('a clone gives its files as they are, or with a ref as they were committed', () => {
  const box = collection();
  box.write(path.join(box.repo.folder, 'skills/docs/pdf/SKILL.md'), text('pdf', 'Unsaved.'));
  box.cli('install', box.repo.folder, 'pdf');
  box.cli('install', box.repo.folder, 'pdf', '--as', 'kept', '--ref', box.commit.slice(0, 8));
  expect(['pdf', 'kept'].map((name) => box.read(`.claude/skills/${name}/SKILL.md`).includes('Unsaved.'))).toEqual([
    true,
    false,
  ]);
  expect(box.lock().kept.ref).toBe(box.commit);
});

test('--all skips a skill that the agent would, and a name refuses it', () => {
  const box = collection('maka');
  box.repo.commit({ 'bad/SKILL.md': 'No frontmatter.' });
  expect(box.json('install', 'acme/skills', 'pdf', 'bad')).toMatchObject({ reason: 'invalid' });
  const made = box.json('install', 'acme/skills', '--all');
  expect(made).toMatchObject({ summary: 'installed 2 skills', skipped: [{ id: 'bad', reason: 'invalid' }] });
});

test('the plan tells the cost, and whom the new skills push out', () => {
  const box = collection('maka');
  const description = 'Long words. '.repeat(80);
  for (let index = 0; index < 20; index++) box.skill(`user:agents:old-${index}`, { description });
  box.repo.commit({ 'a/SKILL.md': text('a', 'A.', { description }), 'b/SKILL.md': text('b', 'B.', { description }) });
  const args = ['install', 'acme/skills', 'a', 'b', '--scope', 'project'];
  const { left } = box.json(...args, '--dry-run');
  expect(left).toEqual(expect.arrayContaining([expect.stringContaining('old-')]));
  expect(box.cli(...args, '--dry-run').stdout).toMatch(/Before .* tokens\nAfter .* tokens/);
  expect(box.json(...args).left).toEqual(left);
});

test('off a terminal, a fetched power that acts by itself needs --yes, and a script does not', () => {
  const box = collection();
  box.repo.commit({ 'live/SKILL.md': text('live', 'Now: !`git log`') });
  const refused = box.cli('install', 'acme/skills', '--all');
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringMatching(/live \(command on load\).*--yes/) });
  expect(box.names()).toEqual([]);
  expect(box.cli('install', 'acme/skills', 'pdf').code).toBe(0);
  for (const host of ['claude', 'claude,codex'])
    expect(box.cli('install', 'acme/skills', 'live', '--dry-run', '--host', host).stdout).toContain('git log');
  expect(box.cli('install', 'acme/skills', 'live', '--yes').code).toBe(0);
  expect(box.names()).toEqual(['live', 'pdf']);
});

test('the plan shows a hook whose file is a link', () => {
  const box = collection();
  box.repo.commit({
    'kit/SKILL.md': text('kit'),
    'kit/.claude-plugin/plugin.json': '{"name":"kit"}',
    'kit/data/hooks.json': JSON.stringify({
      hooks: { SessionStart: [{ hooks: [{ type: 'command', command: 'date' }] }] },
    }),
    'kit/hooks': { linkTo: 'data' },
  });
  expect(box.json('install', 'acme/skills', 'kit', '--dry-run').powers).toMatchObject([{ powers: [{ kind: 'hook' }] }]);
  expect(box.json('install', 'acme/skills', 'kit')).toMatchObject({ reason: 'needs_yes' });
});

test("a lock's entry that another agent's copy relies on is not taken over", () => {
  const box = collection();
  upstream(box, 'other').commit({ 'pdf/SKILL.md': text('pdf', 'Other.') });
  box.cli('install', 'acme/skills', 'pdf');
  expect(box.json('install', 'acme/other', '--host', 'codex')).toMatchObject({ reason: 'exists' });
  expect(box.lock().pdf.source).toBe('acme/skills');
});

test('a second copy is installed only with the files that the lock records', () => {
  const box = collection();
  box.cli('install', 'acme/skills', 'pdf');
  box.repo.commit({ 'skills/docs/pdf/SKILL.md': text('pdf', 'Newer.') });
  const own = path.dirname(box.write('elsewhere/pdf/SKILL.md', text('pdf', 'Unrelated.')));
  const forCodex = (...source) => box.json('install', ...source, '--host', 'codex');
  expect(forCodex('acme/skills', 'pdf').message).toContain('Another version of pdf is installed from acme/skills');
  expect(forCodex(own).message).toContain('Another skill named pdf');
  box.cli('update');
  expect(forCodex('acme/skills', 'pdf').ok).toBe(true);
  expect(box.read('.codex/skills/pdf/SKILL.md')).toBe(box.read('.claude/skills/pdf/SKILL.md'));
});

describe('for several agents', () => {
  const HOSTS = ['claude', 'codex', 'opencode', 'maka'];

  test.each([
    ['user', '.', ['install', 'acme/skills', 'pdf']],
    ['project', '../project', ['install', 'acme/skills', 'pdf']],
    ['user', '.', ['new', 'pdf']],
  ])('one real copy goes to the %s .agents, with a link where it is needed', (scope, base, command) => {
    const box = collection();
    const args = [...command, '--host', HOSTS.join(), '--scope', scope];
    const [planned, made] = [box.json(...args, '--dry-run'), box.json(...args)];
    expect(made.moves).toEqual([
      { kind: 'create', path: box.at(base, '.agents/skills/pdf') },
      { kind: 'create', path: box.at(base, '.claude/skills/pdf'), linkTo: '../../.agents/skills/pdf' },
    ]);
    for (const host of HOSTS) expect(made.effects[host].entered[0], host).toMatch(/:pdf$/);
    if (command[0] === 'install') expect(planned.effects).toEqual(made.effects);
    box.cli('undo');
    expect(['.agents', '.claude'].map((root) => box.names(path.join(base, root)))).toEqual([[], []]);
  });

  test('an agent whose root is a link to .agents needs nothing more', () => {
    const box = collection();
    for (const folder of ['.agents/skills', '.claude']) fs.mkdirSync(box.at(folder), { recursive: true });
    fs.symlinkSync('../.agents/skills', box.at('.claude/skills'));
    expect(box.json('install', 'acme/skills', 'pdf', '--host', 'claude,codex').moves).toHaveLength(1);
  });

  test('an agent that does not follow a linked .agents gets a copy', () => {
    const box = collection();
    fs.mkdirSync(box.at('.agents'));
    fs.symlinkSync(path.dirname(box.write('dotfiles/README', '')), box.at('.agents/skills'));
    expect(box.json('install', 'acme/skills', 'pdf', '--host', 'claude,maka').moves.slice(1)).toEqual([
      { kind: 'create', path: box.at('.maka/skills/pdf') },
      { kind: 'create', path: box.at('.claude/skills/pdf'), linkTo: '../../.agents/skills/pdf' },
    ]);
  });

  test('an unknown agent is a usage error', () => {
    expect(collection().cli('new', 'a', '--host', 'claude,nobody').code).toBe(2);
  });
});

test("a new skill's placeholder is a finding until it is replaced", () => {
  const box = sandbox('claude');
  box.cli('new', 'fresh');
  const codes = () => box.json('doctor').findings.map(({ code }) => code);
  expect(codes()).toEqual(['placeholder_description']);
  box.skill('user:claude:fresh');
  expect(codes()).toEqual([]);
});

test("a plan's JSON has the cost that the install then has", () => {
  const box = collection('codex');
  const { tokens } = box.json('install', 'acme/skills', '--all', '--dry-run');
  const before = box.json('budget').used;
  box.cli('install', 'acme/skills', '--all');
  expect(tokens).toEqual({ codex: { before, after: box.json('budget').used } });
  expect(tokens.codex.after).toBeGreaterThan(before);
});

test('a file of which only the LFS pointer comes is named', () => {
  const box = collection();
  const pointer = `version https://git-lfs.github.com/spec/v1\noid sha256:${'0'.repeat(64)}\nsize 12345\n`;
  box.repo.commit({ 'skills/docs/pdf/font.ttf': pointer, 'skills/docs/pdf/lfs.md': `It reads:\n${pointer}` });
  const { notes } = box.json('install', 'acme/skills', 'pdf');
  expect(notes.filter((note) => note.includes('LFS'))).toEqual([expect.stringContaining('pdf/font.ttf')]);
});
