import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { libraryOf } from '../runtime/helpers.ts';
import { KEY, openApp } from '../support/screen.tsx';
import { agentsLibrary, SIGNS_OF_USE } from './agents-library.ts';

async function openGrid(hosts = ['maka', 'claude', 'codex'], options = {}) {
  const box = agentsLibrary(...hosts);
  box.link(box.add('home/.agents/skills/everywhere'), path.join(box.home, '.claude/skills/everywhere'));
  box.add('home/.agents/skills/pdf');
  const app = await openApp(box, options);
  await app.press('5');
  return { box, app };
}

test('six agents fit in 80 columns, each under its cost', async () => {
  const { app } = await openGrid(Object.keys(SIGNS_OF_USE));
  expect(app.body()).toMatch(/^SKILL maka claude codex gemini opencode mevedel catalog cost( [\d.]+k? \w+){6}/);
  expect(app.cursor()).toBe('everywhere whole whole whole whole whole whole');
  await app.resize(40, 24);
  expect(await app.press('lllll')).toContain('mevedel');
});

test('the detail explains the cell under the cursor first', async () => {
  const { app } = await openGrid();
  await app.press('jl');
  expect(app.body()).toMatch(
    /→ Claude Code It does not look where this file is. Press s to share it. Maka The model sees/,
  );
});

test('space switches one cell, and u takes it back', async () => {
  const { app } = await openGrid();
  await app.press('ll ');
  expect(app.cursor()).toBe('everywhere whole whole disabled');
  expect(app.status()).toContain('Disabled everywhere for Codex');
  await app.press('u');
  expect(app.cursor()).toBe('everywhere whole whole whole');
});

test('A switches a row everywhere, with one undo', async () => {
  const { app } = await openGrid();
  await app.press('A');
  expect(app.cursor()).toBe('everywhere disabled disabled disabled');
  await app.press('u');
  expect(app.cursor()).toBe('everywhere whole whole whole');
});

test('A on marked rows shows the effect on each agent first', async () => {
  const { app } = await openGrid();
  await app.press('aA');
  expect(app.body()).toContain('Claude Code everywhere leaves the catalog');
  await app.press(KEY.enter);
  expect(app.body()).toContain('pdf disabled not seen disabled');
});

test('d keeps the disputed rows, and a row that is settled stays in sight', async () => {
  const { box, app } = await openGrid();
  expect(await app.press('d')).not.toContain('everywhere');
  await app.press('l ');
  expect(app.status()).toContain('s shares it');
  await app.press('s');
  expect(app.body()).toContain('Share pdf with Claude Code?');
  expect(fs.existsSync(path.join(box.home, '.claude/skills/pdf'))).toBe(false);
  await app.press(KEY.enter);
  expect(app.cursor()).toBe('pdf whole whole whole');
  await app.press('u');
  expect(app.cursor()).toBe('pdf whole not seen whole');
});

test('without a budget, the Budget pane gives the share of the window and the heaviest first', async () => {
  const box = libraryOf('gemini', 'user:gemini:light');
  box.skill('user:gemini:heavy', { description: 'x'.repeat(40_000) });
  const app = await openApp(box, { context: { contextWindow: 100_000 } });
  expect(await app.press('2')).toMatch(/about 10,\d{3} tokens: 1[01]% of the\s+100k/);
  expect(app.cursor()).toContain('heavy');
});
