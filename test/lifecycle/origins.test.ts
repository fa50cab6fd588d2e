import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { hashFolder } from '../../src/runtime/features/sources/locks.ts';
import { sandbox, skillText } from '../support/sandbox.ts';
import { openApp } from '../support/screen.tsx';

const COMMIT = '1a2b3c4d'.repeat(5);
const entry = (name, more = {}) => ({
  source: 'acme/skills',
  sourceType: 'github',
  skillPath: `tools/${name}/SKILL.md`,
  computedHash: 'a'.repeat(64),
  ...more,
});
const lockText = (skills) => `${JSON.stringify({ version: 1, skills }, null, 2)}\n`;
const origins = (box, ...args) => Object.fromEntries(box.json('list', ...args).skills.map((s) => [s.ref, s.origin]));

function locked(skills = { pdf: entry('pdf', { ref: 'v2', commit: COMMIT }), zip: entry('zip') }, host = 'codex') {
  const box = sandbox(host);
  for (const name of ['pdf', 'zip', 'mine'])
    box.write(`project/.agents/skills/${name}/SKILL.md`, skillText({ name, description: `About ${name}.` }));
  const lock = box.write('project/skills-lock.json', lockText(skills));
  return { ...box, lock, text: () => fs.readFileSync(lock, 'utf8') };
}

function link(target, place) {
  fs.mkdirSync(path.dirname(place), { recursive: true });
  fs.symlinkSync(target, place);
}

function clone(folder, url) {
  const git = (...args) => execFileSync('git', ['-C', folder, '-c', 'user.name=a', '-c', 'user.email=a@b', ...args]);
  git('init', '-q', '-b', 'main');
  git('add', '.');
  git('commit', '-qm', 'Start');
  git('remote', 'add', 'origin', url);
  git('pack-refs', '--all');
  return String(git('rev-parse', 'HEAD')).trim();
}

describe('an origin', () => {
  test('comes from the project lock, and shows in list, why and the filter', () => {
    const box = locked();
    expect(origins(box)['project:agents:pdf']).toMatchObject({
      via: 'lock',
      source: 'acme/skills',
      url: 'https://github.com/acme/skills.git',
      folder: 'tools/pdf',
      commit: COMMIT,
    });
    expect(box.cli('why', 'pdf').stdout).toContain('From acme/skills (tools/pdf), v2 at 1a2b3c4.');
    const ids = (filter) => box.json('list', filter).skills.map(({ id }) => id);
    expect([ids('from:acme'), ids('from:other'), ids('scope:project !from:')]).toEqual([['pdf', 'zip'], [], ['mine']]);
  });

  test('comes from the user lock, with a BOM and CRLF, and under the name that the installer gives the folder', () => {
    const box = sandbox('codex');
    box.skill('user:agents:pdf-tools');
    box.skill('project:agents:pdf-tools');
    const text = lockText({ 'PDF Tools': entry('pdf') }).replaceAll('\n', '\r\n');
    box.write('home/.agents/.skill-lock.json', `\uFEFF${text}`);
    const found = origins(box);
    expect([found['user:agents:pdf-tools']?.source, found['project:agents:pdf-tools']]).toEqual([
      'acme/skills',
      undefined,
    ]);
  });

  test('is shared by a link, and not by another skill of the same name', () => {
    const box = locked(undefined, 'claude');
    link('../../.agents/skills/pdf', box.fileOf('project:claude:pdf').replace('/SKILL.md', ''));
    box.skill('project:claude:zip', { description: 'Written by hand.' });
    const found = origins(box);
    expect([found['project:claude:pdf']?.source, found['project:claude:zip']]).toEqual(['acme/skills', undefined]);
  });

  test.each(['claude', 'codex', 'gemini', 'opencode', 'maka'])('comes from what gh skill wrote, for %s', (host) => {
    const box = sandbox(host);
    const metadata = {
      'github-repo': 'https://github.com/acme/skills',
      'github-path': 'tools/pdf',
      'github-ref': 'refs/tags/v1',
      'github-tree-sha': COMMIT,
      'github-pinned': 'v1',
    };
    box.skill(host === 'claude' ? 'user:claude:pdf' : 'user:agents:pdf', { metadata });
    const expected = { via: 'gh', source: 'acme/skills', folder: 'tools/pdf', ref: 'v1', hash: COMMIT, pinned: true };
    expect(box.json('list', 'from:acme').skills.map(({ origin }) => origin)).toMatchObject([expected]);
  });

  test('comes from a clone in or linked into a root, but not from the project or dotfiles', () => {
    const box = sandbox('claude');
    const commit = clone(path.dirname(box.skill('user:claude:solo')), 'git@github.com:acme/solo.git');
    for (const name of ['kit', 'setup']) {
      box.write(`home/src/${name}/skills/${name}/SKILL.md`, skillText({ name, description: 'Linked.' }));
      link(path.join(box.home, `src/${name}/skills/${name}`), path.join(box.home, `.claude/skills/${name}`));
      clone(path.join(box.home, 'src', name), `https://me:hunter2@example.com/acme/${name}.git`);
    }
    link(box.write('home/src/setup/bashrc', ''), path.join(box.home, '.bashrc'));
    box.skill('project:claude:deploy');
    clone(box.project, 'https://example.com/acme/shop.git');
    const found = origins(box);
    expect(found['user:claude:solo']).toMatchObject({ via: 'clone', source: 'acme/solo', ref: 'main', commit });
    expect(found['user:claude:kit']).toMatchObject({ url: 'https://example.com/acme/kit.git', folder: 'skills/kit' });
    expect([found['user:claude:setup'], found['project:claude:deploy']]).toEqual([undefined, undefined]);
  });

  test.each([
    { sourceUrl: 'ext::sh -c id' },
    { sourceUrl: '--upload-pack=id' },
    { sourceUrl: 'ssh://-oProxyCommand=id/x' },
    { skillPath: '../../x/SKILL.md' },
    { ref: '--upload-pack=id' },
    { commit: '--all' },
  ])('has no URL to fetch for %o', (more) => {
    const origin = origins(locked({ pdf: entry('pdf', more) }))['project:agents:pdf'];
    expect([origin.url, typeof origin.fault]).toEqual([undefined, 'string']);
  });

  test('changes no verdict, nor does a lock that cannot be parsed', () => {
    const box = locked();
    const before = box.json('budget');
    box.write(box.lock, '<<<<<<< HEAD\n');
    expect(box.json('budget')).toEqual(before);
    expect(Object.values(origins(box)).filter(Boolean)).toEqual([]);
  });

  test('groups the inventory, and follows the lock as it changes', async () => {
    const box = locked();
    const app = await openApp(box);
    expect(app.screen()).toMatch(/▾ acme\/skills \(project\) +2/);
    box.write(box.lock, lockText({ pdf: entry('pdf', { source: 'b/c' }), zip: entry('zip', { source: 'b/c' }) }));
    await expect.poll(() => app.screen(), { timeout: 20_000 }).toContain('b/c (project)');
  });
});

describe('remove', () => {
  test('drops the entry, and undo puts it back after another tool has added its own', () => {
    const box = locked();
    const [original, { pdf, zip }] = [box.text(), JSON.parse(box.text()).skills];
    expect(box.cli('remove', 'pdf').code).toBe(0);
    expect(box.text()).toBe(lockText({ zip }));
    box.cli('undo');
    expect(box.text()).toBe(original);
    box.cli('redo');
    box.write(box.lock, lockText({ art: entry('art'), zip }));
    expect(box.cli('undo').code).toBe(0);
    expect(box.text()).toBe(lockText({ art: entry('art'), pdf, zip }));
  });

  test('keeps the entry where only a link goes', () => {
    const box = locked(undefined, 'claude');
    const before = box.text();
    link('../../.agents/skills/pdf', path.join(box.project, '.claude/skills/pdf'));
    expect(box.cli('remove', 'pdf').code).toBe(0);
    expect(box.text()).toBe(before);
  });

  test('refuses while the lock cannot be parsed', () => {
    const box = locked();
    box.write(box.lock, '{"version": 1,');
    expect(box.cli('remove', 'pdf')).toMatchObject({ code: 1, stderr: expect.stringContaining('skills-lock.json') });
    expect([box.text(), fs.existsSync(box.fileOf('project:agents:pdf'))]).toEqual(['{"version": 1,', true]);
  });

  test('neither prints nor journals a credential in the entry', () => {
    const url = 'https://me:hunter2@example.com/acme/skills.git';
    const box = locked({ pdf: entry('pdf', { source: url, sourceUrl: url, sourceType: 'git' }) });
    const commands = [
      ['list', '--json'],
      ['why', 'pdf'],
      ['remove', 'pdf', '--dry-run'],
      ['remove', 'pdf', '--json'],
      ['undo'],
    ];
    const said = commands.map((args) => box.cli(...args));
    const journal = fs.readFileSync(path.join(box.home, '.local/state/skilltop/journal.jsonl'), 'utf8');
    expect(said.map(({ code }) => code)).toEqual([0, 0, 0, 0, 0]);
    expect(JSON.stringify(said) + journal).not.toContain('hunter2');
    expect(JSON.parse(box.text()).skills.pdf.sourceUrl).toBe('https://example.com/acme/skills.git');
  });
});

test('the hash of a folder is the one that skills 1.7.4 records', () => {
  const box = sandbox();
  const files = {
    'SKILL.md': '---\nname: x\ndescription: y\n---\n',
    'a_b.txt': '1',
    'B/c.txt': '2',
    'node_modules/d': '3',
  };
  for (const [name, text] of Object.entries(files)) box.write(`x/${name}`, text);
  expect(hashFolder(path.join(box.top, 'x'))).toBe('23552cab7b459a86525cde926bb193f8fb01d76e8c89ffe3f7cda3b7834965ea');
});
