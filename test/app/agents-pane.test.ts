import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { libraryOf } from '../runtime/helpers.ts';
import { clickOn, KEY, openApp } from '../support/screen.tsx';
import { agentsLibrary, SIGNS_OF_USE } from './agents-library.ts';

async function openGrid(hosts = ['maka', 'claude', 'codex'], options = {}) {
  const box = agentsLibrary(...hosts);
  box.link(box.add('home/.agents/skills/everywhere'), path.join(box.home, '.claude/skills/everywhere'));
  box.add('home/.agents/skills/pdf');
  const app = await openApp(box, options);
  await app.press('5');
  return { box, app };
}

/** The row under the cursor, without its costs. */
const verdicts = (app) => app.cursor().replace(/ ~?\d+/g, '');

test('six agents fit in 80 columns, each under its cost', async () => {
  const { app } = await openGrid(Object.keys(SIGNS_OF_USE));
  expect(app.body()).toMatch(/^SKILL maka claude codex gemini opencode niwa catalog tokens( ~?[\d.]+k?){6} Only/);
  await app.press('j');
  expect(verdicts(app)).toBe('everywhere whole whole whole whole whole whole');
  await app.resize(40, 24);
  expect(await app.press('lllll')).toMatch(/SKILL \(\+3 agents\) +gemin openc niwa/);
});

test('a large screen has the cost of each entry, and the totals of each agent', async () => {
  const { app } = await openGrid(undefined, { columns: 200, rows: 60 });
  expect(app.body()).toMatch(/catalog tokens ~\d+ of 4.5k .* whole 2 \d+ 2 cut 0 0 0 dropped 0 0 0 broken 0 0 0/);
  expect(app.cursor()).toMatch(/^pdf whole ~\d+ not seen whole \d+ ~\/.agents\/skills$/);
});

test('the detail spells out the cell under the cursor first, and the status line has its agent', async () => {
  const { app } = await openGrid();
  await app.press('l');
  expect(app.body()).toMatch(
    /→ Claude Code: not seen It does not look where this file is. Press s to share it. Maka: whole/,
  );
  expect(app.status()).toMatch(/^Claude Code: ~[\d.]+k? of [\d.]+k tokens · \d+ whole/);
});

test('the detail names a root that the agent refuses', async () => {
  const box = agentsLibrary('maka', 'codex');
  box.link(path.dirname(box.add('home/dotfiles/pdf')), path.join(box.home, '.agents/skills'));
  const app = await openApp(box);
  await app.press('5');
  expect(app.body()).toContain('→ Maka: not seen No skill in this root is read: it is a link');
});

test('a click puts the cursor on a cell', async () => {
  const { app } = await openGrid();
  await app.burst(clickOn(app.screen(), 'not seen'));
  expect(app.body()).toContain('pdf ~/.agents/skills/pdf/SKILL.md → Claude Code: not seen');
});

test('space switches one cell, and u takes it back', async () => {
  const { app } = await openGrid();
  await app.press(']ll ');
  expect(verdicts(app)).toBe('everywhere whole whole disabled');
  expect(app.status()).toContain('Disabled everywhere for Codex');
  await app.press('u');
  expect(verdicts(app)).toBe('everywhere whole whole whole');
});

test('A switches a row everywhere, with one undo', async () => {
  const { app } = await openGrid();
  await app.press(']A');
  expect(verdicts(app)).toBe('everywhere disabled disabled disabled');
  await app.press('u');
  expect(verdicts(app)).toBe('everywhere whole whole whole');
});

test('A on marked rows shows the effect on each agent first', async () => {
  const { app } = await openGrid();
  await app.press('aA');
  expect(app.body()).toMatch(/leaves the catalog for .*Claude Code.*: everywhere/);
  await app.press(KEY.enter);
  expect(app.body()).toContain('pdf disabled not seen disabled');
});

test('a row that is switched keeps its place, and leads the list at the next visit', async () => {
  const { app } = await openGrid();
  expect(app.lines()[2]).toContain('No disagreements · every agent sees 1 · only Claude Code lacks 1');
  await app.press('] ');
  expect(app.lines()[2]).toMatch(/^ 1 disagreement ·/);
  expect(app.body()).toMatch(/pdf .* Every agent sees this one ▌everywhere disabled/);
  await app.press('15');
  expect(app.body()).toMatch(/1 disagreement: disabled for some agents, and not for others ▌everywhere .* pdf/);
  expect(await app.press('d')).not.toContain('pdf');
  expect(await app.press('d')).toContain('pdf');
});

test('s shares the row with the agent of the cursor, after a question', async () => {
  const { box, app } = await openGrid();
  await app.press('l ');
  expect(app.status()).toContain('s shares it');
  await app.press('s');
  expect(app.body()).toMatch(/Share pdf with Claude Code\?.*Before 14 whole.* After 15 whole/);
  expect(fs.existsSync(path.join(box.home, '.claude/skills/pdf'))).toBe(false);
  await app.press(KEY.enter);
  expect(verdicts(app)).toBe('pdf whole whole whole');
  await app.press('u');
  expect(verdicts(app)).toBe('pdf whole not seen whole');
});

test('S shares the marked rows with all agents, and skips what they see already', async () => {
  const { box, app } = await openGrid();
  box.add('home/.claude/skills/notes');
  await app.rescan();
  await app.press('aS');
  expect(app.body()).toContain('Share 2 skills with 3 agents?');
  expect(app.body()).toContain('Skipped everywhere, which each of these agents sees already.');
  await app.press(KEY.enter);
  expect(app.lines()[2]).toContain('every agent sees 2');
  await app.press('u');
  expect(app.lines()[2]).toContain('only Claude Code sees 1');
  await app.press('/everywhere\rS');
  expect(app.status()).toContain('There is nothing to share.');
});

test('without a budget, the Budget pane gives the share of the window and the heaviest first', async () => {
  const box = libraryOf('gemini', 'user:gemini:light');
  box.skill('user:gemini:heavy', { description: 'x'.repeat(40_000) });
  const app = await openApp(box, { context: { contextWindow: 100_000 } });
  expect(await app.press('2')).toMatch(/~10\.\dk tokens \(4\d,\d{3} characters\): 1[01]% of the\s+100k/);
  expect(app.rows()[1]).toContain('heavy');
});
