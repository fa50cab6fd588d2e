import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { skillText } from '../support/sandbox.ts';
import { KEY, openApp } from '../support/screen.tsx';
import { upstream } from '../support/upstream.ts';
import { crowded, filesIn, SMALL, sandbox } from './libraries.ts';

function withSource(box = sandbox('claude')) {
  box.env.variables.PATH = process.env.PATH;
  const skill = (name, description, body) => [`tools/${name}/SKILL.md`, skillText({ name, description }, body)];
  const skills = [
    skill('aaa', 'Takes much room. '.repeat(200).trim()),
    skill('log', 'Reads history.', 'Now: !`git log`'),
    skill('pdf', 'Fills forms.', 'Open the form.'),
    skill('zip', 'Packs files.'),
  ];
  upstream(box).commit(Object.fromEntries(skills));
  return box;
}

async function pick(box, options = {}) {
  const app = await openApp(box, options);
  await app.press(`Iacme/skills${KEY.enter}`);
  return app;
}

test('it says what is here already, searches, shows powers and cost, and reads', async () => {
  const box = withSource();
  box.cli('install', 'acme/skills', 'zip');
  box.skill('user:claude:aaa');
  const app = await pick(box);
  expect(app.rows()).toEqual(['aaa name taken', 'log', 'pdf', 'zip installed']);
  await app.press('j');
  expect(app.detail()).toMatch(/It costs ~?\d+ tokens\..*Runs: git log/);
  await app.press(`/forms${KEY.enter}`);
  expect(app.rows()).toEqual(['pdf']);
  expect(await app.press(KEY.enter)).toContain('Open the form.');
  await app.press(KEY.esc);
  expect(app.cursor()).toBe('pdf');
});

test('it names whom a choice would push out', async () => {
  const box = withSource(crowded());
  const app = await pick(box, { ...SMALL, columns: 160 });
  expect(app.detail()).toContain('cedar is dropped');
  await app.press('G');
  expect(app.detail()).toContain('No other skill loses anything.');
});

test('marked skills go to the project for all agents, in one dialog and with one undo', async () => {
  const box = withSource();
  box.write('home/.claude/settings.json', '{}');
  box.write('home/.codex/config.toml', '');
  const app = await pick(box);
  expect(await app.press('jjxjxpt')).toContain('Into .agents/skills (p) · for all agents (t)');
  expect(await app.press('i')).toContain('Install 2 skills?');
  await app.press(KEY.esc);
  expect(app.status()).toContain('2 marked');
  await app.press(`i${KEY.enter}`);
  expect(app.cursor()).toBe('whole pdf');
  expect(fs.readlinkSync(path.join(box.project, '.claude/skills/zip'))).toBe('../../.agents/skills/zip');
  await expect.poll(() => fs.readdirSync(path.join(box.home, '.cache/skilltop/unpacked'))).toEqual([]);
  expect(await app.press('I')).toMatch(/acme\/skills +2 skills installed/);
  await app.press(`${KEY.esc}u`);
  expect(filesIn(box.project)).toEqual({});
});

test('a source that cannot be opened leaves its text to be mended', async () => {
  const app = await openApp(withSource(), { columns: 200 });
  await app.press(`Iacme/skill${KEY.enter}`);
  expect(app.status()).toMatch(/^Source: acme\/skill .*Cannot fetch/);
  await app.press(`s${KEY.enter}`);
  expect(app.rows()).toHaveLength(4);
});

test('esc cancels a fetch that gets no answer', async () => {
  const [connected, closed] = [{ is: false }, { is: false }];
  const server = net.createServer((socket) => {
    connected.is = true;
    socket.resume().on('close', () => Object.assign(closed, { is: true }));
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => server.close());
  const app = await openApp(withSource(), { columns: 160 });
  await app.press(`Igit://127.0.0.1:${server.address().port}/a.git`);
  const opening = app.press(KEY.enter);
  await expect.poll(() => connected.is && app.status(), { timeout: 20_000 }).toMatch(/Opening|Fetching/);
  await Promise.all([opening, app.burst(KEY.esc)]);
  await expect.poll(() => closed.is, { timeout: 20_000 }).toBe(true);
  expect(app.status()).toContain('Cancelled');
});

test('N creates a skill for all agents', async () => {
  const box = sandbox('claude');
  box.write('home/.claude/settings.json', '{}');
  box.write('home/.codex/config.toml', '');
  const app = await openApp(box);
  await app.press(`Nnotes${KEY.pageDown}${KEY.up}`);
  expect(app.cursor()).toContain('for all agents user:agents');
  await app.press(`${KEY.enter}${KEY.enter}`);
  expect(fs.readlinkSync(path.join(box.home, '.claude/skills/notes'))).toBe('../../.agents/skills/notes');
  expect(app.cursor()).toContain('notes');
});
