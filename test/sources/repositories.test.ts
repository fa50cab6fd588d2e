import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { fetchRepository } from '../../src/runtime/features/sources/fetch.ts';
import { parseRemote, parseSource } from '../../src/runtime/features/sources/source.ts';
import { LIMITS } from '../../src/runtime/model/limits.ts';
import { sandbox } from '../support/sandbox.ts';
import { upstream } from '../support/upstream.ts';

const GITHUB = 'https://github.com/acme/skills.git';

test.each([
  ['acme/skills', { remote: { url: GITHUB, github: 'acme/skills' } }],
  ['acme/skills/docs/pdf#v1', { remote: { url: GITHUB }, folder: 'docs/pdf', ref: 'v1' }],
  ['github.com/acme/skills', { remote: { url: GITHUB } }],
  ['https://github.com/acme/skills?tab=readme-ov-file#readme', { remote: { url: GITHUB }, ref: undefined }],
  [
    'https://github.com/acme/skills/blob/a/b/my%20pdf/SKILL.md#L3',
    { remote: { url: GITHUB }, refAndFolder: 'a/b/my pdf' },
  ],
  [
    'https://raw.githubusercontent.com/acme/skills/refs/heads/main/pdf/SKILL.md',
    { remote: { url: GITHUB }, refAndFolder: 'main/pdf' },
  ],
  [
    'https://gitlab.com/a/b/c/-/tree/main/pdf?ref_type=heads',
    { remote: { url: 'https://gitlab.com/a/b/c.git' }, refAndFolder: 'main/pdf' },
  ],
  ['git@github.com:acme/skills.git', { remote: { url: 'git@github.com:acme/skills.git', github: 'acme/skills' } }],
  ['ssh://git:secret@example.com:22/a.git', { remote: { url: 'ssh://git@example.com:22/a.git' } }],
  ['https://me:se@cret@example.com/a@b.git?token=secret', { remote: { url: 'https://example.com/a@b.git' } }],
])('%s is a repository', (text, expected) => {
  const box = sandbox();
  const parsed = parseSource(box.env, text, box.project);
  expect(parsed.value).toMatchObject({ kind: 'git', ...expected });
  expect(JSON.stringify(parsed)).not.toContain('cret');
});

test.each([
  '--upload-pack=touch x',
  'ext::sh -c true',
  'fd::3',
  'hg://example.com/a',
  'ssh://-oProxyCommand=true/a',
  'git@-oProxyCommand=true:a',
  'https://me:se/cret@example.com/a',
  'me:secret@example.com:a.git',
])('%s is refused', (text) => {
  const box = sandbox();
  for (const parsed of [parseRemote(text), parseSource(box.env, text, box.project)]) {
    expect(parsed).toMatchObject({ ok: false, reason: 'bad_source' });
    expect(parsed.message).not.toContain('cret');
  }
});

const fetched = async (box, url, options) => (await fetchRepository(box.env, parseRemote(url).value, options)).value;

test('a branch, a tag and a commit resolve, and a shallow copy gains its history', async () => {
  const box = sandbox();
  const repo = upstream(box);
  const first = repo.commit({ 'a/SKILL.md': 'one' });
  repo.git('tag', '-am', 'One', 'v1');
  repo.commit({ other: 'x' });
  const last = repo.commit({ 'a/SKILL.md': 'two' });
  box.env.variables.GIT_DIR = box.env.variables.GIT_OBJECT_DIRECTORY = '/nowhere';
  const resolve = async (ref) => (await fetched(box, 'acme/skills', { refs: [ref] })).resolve(ref);
  expect((await resolve(undefined)).value).toEqual({ commit: last, kind: 'branch' });
  expect((await resolve(first)).value).toEqual({ commit: first, kind: 'commit' });
  expect((await resolve('v1')).value).toEqual({ commit: first, kind: 'tag' });
  expect(await resolve('v')).toMatchObject({ reason: 'unknown_ref' });
  const whole = await fetched(box, 'acme/skills', { history: true });
  expect(await whole.history(last, 'a')).toEqual(
    [last, first].map((commit) => ({ commit, id: repo.git('rev-parse', `${commit}:a`) })),
  );
  expect((await resolve(first.slice(0, 8))).value.commit).toBe(first);
  repo.git('tag', '-d', 'v1');
  expect(await resolve('v1')).toMatchObject({ reason: 'unknown_ref' });
});

test('a folder keeps bytes, execute bits and inner links, and loses what is unsafe', async () => {
  const box = sandbox();
  const repo = upstream(box);
  repo.commit({
    '.gitattributes': '* ident',
    'shared/notes.md': 'shared',
    'a/SKILL.md': '$Id$\r\n',
    'a/Notes': 'one',
    'a/notes': 'two',
    'a/back\\slash': 'x',
    'a/run.sh': { script: 'true' },
    'a/inner': { linkTo: 'run.sh' },
    'a/common': { linkTo: '../shared' },
    'a/out': { linkTo: '../../outside' },
    'a/absolute': { linkTo: box.home },
    'a/up': { linkTo: '..' },
    'a/loop': { linkTo: 'loop' },
  });
  const blob = repo.git('rev-parse', 'HEAD:a/Notes');
  const odd = ['..', '.GIT'].map((name) => `100644 blob ${blob}\t${name}\n`).join('');
  const tree = repo.pipe(`${repo.git('ls-tree', 'HEAD:a')}\n${odd}`, 'mktree');
  const top = repo.pipe(`${repo.git('ls-tree', 'HEAD').replace(/\w+\ta$/m, `${tree}\ta`)}\n`, 'mktree');
  const commit = repo.git('commit-tree', '-m', 'Odd', top);
  repo.git('update-ref', 'HEAD', commit);
  const files = await (await fetched(box, repo.url)).tree(commit);
  const [folder] = (await files.readFolders(['a'])).value;
  expect(Object.fromEntries([...folder.files].map(([name, { bytes, mode }]) => [name, [`${bytes}`, mode]]))).toEqual({
    'SKILL.md': ['$Id$\r\n', undefined],
    Notes: ['one', undefined],
    'run.sh': ['true', 0o755],
    'common/notes.md': ['shared', undefined],
  });
  expect([...folder.links]).toEqual([['inner', 'run.sh']]);
  const leftOut = folder.leftOut.map((note) => note.split(' ')[0]);
  expect(leftOut.sort()).toEqual(['..', '.GIT', 'absolute', 'back\\slash', 'loop', 'notes', 'out', 'up']);
});

test('several may fetch at once, and the cache drops the repositories used longest ago', async () => {
  const box = sandbox();
  const repo = upstream(box);
  const commit = repo.commit({ 'SKILL.md': 'one' });
  const cache = path.join(box.home, '.cache/skilltop/repositories');
  for (let age = 1; age <= 40; age++) {
    const folder = path.dirname(box.write(path.join(cache, `${age}.git/HEAD`), ''));
    fs.utimesSync(folder, 1000 - age, 1000 - age);
  }
  for (const each of await Promise.all([1, 2, 3].map(() => fetched(box, repo.url))))
    expect((await each.resolve()).value.commit).toBe(commit);
  expect(fs.readdirSync(cache)).toHaveLength(32);
  expect(fs.readdirSync(cache)).toEqual(expect.arrayContaining(['1.git', '31.git']));
});

test('a fetch past the limit is refused, and leaves nothing in the cache', async () => {
  const { fetchedBytes } = LIMITS;
  onTestFinished(() => Object.assign(LIMITS, { fetchedBytes }));
  LIMITS.fetchedBytes = 100_000;
  const box = sandbox();
  box.env.variables.PATH = process.env.PATH;
  const repo = upstream(box);
  const fetch = () => fetchRepository(box.env, parseRemote(repo.url).value);
  repo.commit({ small: randomBytes(50_000) });
  expect((await fetch()).ok).toBe(true);
  repo.commit({ large: randomBytes(500_000) });
  expect(await fetch()).toMatchObject({ reason: 'too_large' });
  expect(fs.readdirSync(path.join(box.home, '.cache/skilltop/repositories'))).toEqual([]);
});
