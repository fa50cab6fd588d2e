import { expect, test } from 'vitest';
import { KEY, openApp } from '../support/screen.tsx';
import { installed } from './helpers.ts';

test('U on a group lists what is behind, has a conflict settled, and makes one change', async () => {
  const box = installed(['a', 'b', 'c']);
  box.edit('a', 'One.', 'Mine.');
  box.upstream.change('a', 'One.', 'Theirs.');
  box.upstream.change('b', 'Five.', '!`date`');
  const before = box.snapshot();
  const app = await openApp(box);
  await app.press('gU');
  expect(app.status()).toContain('1 in conflict · 1 behind · 1 up to date');
  expect(app.body()).toContain('mine | Mine. theirs | Theirs.');
  await app.press('j');
  expect(app.body()).toMatch(/command on load: date.*Five/);
  await app.press('m');
  expect(app.status()).toContain('in no conflict');
  await app.press('kmt');
  expect(app.cursor()).toContain('behind a settled: theirs');
  await app.press(KEY.enter);
  expect(app.body()).toMatch(/Update 2 skills\?.*b comes with 1 command.*New. Runs: date/);
  expect(box.snapshot()).toEqual(before);
  await app.press(KEY.enter);
  expect([box.read('a/SKILL.md'), box.read('b/SKILL.md')].join()).toMatch(/Theirs\..*date/s);
  await app.press('u');
  expect(box.snapshot()).toEqual(before);
});

test('the palette updates every skill, and says when nothing is new', async () => {
  const app = await openApp(installed());
  for (const keys of [':', 'update every', KEY.enter]) await app.press(keys);
  expect(app.status()).toContain('There is no newer version of 2 skills.');
});
