import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { sandbox, skillText } from '../support/sandbox.ts';
import { ctrl, KEY, openApp } from '../support/screen.tsx';

const OPEN = ctrl('o');
const listFile = (box) => path.join(box.home, '.local/state/skilltop/projects.json');
const recent = (box) => JSON.parse(fs.readFileSync(listFile(box), 'utf8')).projects;

function project(box, name) {
  const folder = path.join(box.home, name);
  box.write(`${folder}/.claude/skills/of-${name}/SKILL.md`, skillText({ name: `of-${name}`, description: 'Here.' }));
  return folder;
}

test('a typed folder becomes the project, with its own rows, watches and undo', async () => {
  const box = sandbox('claude');
  box.write('project/.claude/skills/first/SKILL.md', skillText({ name: 'first', description: 'Here.' }));
  const blog = project(box, 'blog');
  const app = await openApp(box);
  await app.press(`/first${KEY.enter} ${KEY.esc}`);
  expect(app.body()).toContain('first');
  await app.press(`${OPEN}~/blog${KEY.enter}`);
  expect(app.header()).toContain('~/blog');
  expect(app.body()).toContain('of-blog');
  expect(app.body()).not.toContain('first');
  await app.press('u');
  expect(app.status()).toMatch(/no.* to undo/i);
  box.write(`${blog}/.claude/skills/later/SKILL.md`, skillText({ name: 'later', description: 'New.' }));
  await expect.poll(() => app.resize(80, 24), { timeout: 20_000 }).toContain('later');
  expect(recent(box)).toEqual([blog]);
  expect(fs.statSync(listFile(box)).mode & 0o777).toBe(0o600);
});

test("it lists recent projects and then the agents', each once, and none that is gone", async () => {
  const box = sandbox('claude');
  const [a, b, c, d] = ['a', 'b', 'c', 'd'].map((name) => project(box, name));
  box.write(listFile(box), JSON.stringify({ version: 1, projects: [a, `${box.home}/gone`, box.project, 7] }));
  box.write('home/.claude.json', JSON.stringify({ projects: { [a]: {}, [b]: {}, [box.home]: {} } }));
  box.write('home/.codex/config.toml', `[projects.${JSON.stringify(c)}]\ntrust_level = "trusted"\n`);
  box.write('home/.gemini/projects.json', JSON.stringify({ projects: { [d]: 'd' } }));
  const app = await openApp(box);
  await app.press(OPEN);
  expect(app.rows()).toEqual(['~/a recent', '~/b Claude Code', '~/c Codex', '~/d Gemini CLI']);
  await app.press(KEY.down + KEY.enter);
  expect(app.body()).toContain('of-b');
  expect(recent(box).slice(0, 2)).toEqual([b, a]);
});

test('a path that is no folder is refused, and the home folder is no project', async () => {
  const app = await openApp(sandbox('claude'));
  await app.press(`${OPEN}~/nope${KEY.enter}`);
  expect(app.status()).toContain('~/nope is not a folder.');
  await app.press(`${ctrl('u')}~${KEY.enter}`);
  expect(app.header()).toContain('no project');
});

test('the list is bounded', async () => {
  const box = sandbox('claude');
  const blog = project(box, 'blog');
  box.write(listFile(box), JSON.stringify({ version: 1, projects: Array.from({ length: 30 }, (_, at) => `/p${at}`) }));
  await (await openApp(box)).press(`${OPEN}~/blog${KEY.enter}`);
  expect(recent(box)).toHaveLength(30);
  expect(recent(box)[0]).toBe(blog);
});

test.each([
  ['a later version', (box) => box.write(listFile(box), '{"version":2}'), {}],
  ['a state folder that cannot be made', (box) => box.write('home/.local/state', ''), {}],
  ['a dry run', (box) => box.write(listFile(box), '{"version":1}'), { dryRun: true }],
])('with %s it goes there and stores nothing', async (_case, prepare, options) => {
  const box = sandbox('claude');
  project(box, 'blog');
  const file = prepare(box);
  const before = fs.readFileSync(file, 'utf8');
  const app = await openApp(box, options);
  await app.press(`${OPEN}~/blog${KEY.enter}`);
  expect(app.status()).toBe('Now in ~/blog.');
  expect(fs.readFileSync(file, 'utf8')).toBe(before);
});

test('a throwaway home cannot be left', async () => {
  const box = sandbox('claude');
  box.env.isThrowaway = true;
  const app = await openApp(box);
  await app.press(`${OPEN}..${KEY.enter}`);
  expect(app.status()).toContain('The demo stays inside');
});
