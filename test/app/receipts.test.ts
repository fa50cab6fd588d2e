import { expect, test } from 'vitest';
import { ctrl, KEY, openApp } from '../support/screen.tsx';
import { library } from './libraries.ts';

test('lists the changes newest first, with their keys and file', async () => {
  const app = await openApp(library('a', 'b'));
  await app.press(' jp4');
  expect(app.rows()[0]).toMatch(/^2 \S+ you applied pinned b$/);
  expect(app.rows()[1]).toMatch(/^1 \S+ you applied disabled a$/);
  expect(app.body()).toContain('skills.user:agents:b: unset → {enabled: true, pinned: true}');
  expect(app.body()).toContain('~/workspace/.maka/skills-state.json');
});

test('u and ctrl+r act on the change under the cursor, and leave later ones alone', async () => {
  const box = library('a', 'b');
  const app = await openApp(box);
  const enabled = async () => (await box.view()).inventory.skills.map((skill) => skill.enabled);
  await app.press(' j 4ju');
  expect(app.cursor()).toMatch(/^1 \S+ you undone disabled a$/);
  expect(app.footer()).toContain('ctrl+r redo');
  expect(await enabled()).toEqual([true, false]);
  await app.press(ctrl('r'));
  expect(app.cursor()).toMatch(/^1 \S+ you applied disabled a$/);
  expect(await enabled()).toEqual([false, false]);
});

test('a change made by a command appears', async () => {
  const box = library('a');
  const app = await openApp(box);
  expect(await app.press('4')).toContain('No receipts yet.');
  box.cli('pin', 'a');
  await app.rescan();
  expect(app.cursor()).toContain('applied pinned a');
});

test('the filter finds the word in the STATE column', async () => {
  const app = await openApp(library('a', 'b'));
  await app.press(' j u4/applied');
  expect(app.status()).toBe('/applied 1 match');
  expect(app.cursor()).toContain('applied disabled a');
  await app.press(`${ctrl('u')}undone${KEY.enter}`);
  expect(app.status()).toBe('/undone 1 match');
  expect(app.cursor()).toContain('undone disabled b');
});
