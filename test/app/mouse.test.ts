import fs from 'node:fs';
import { expect, test } from 'vitest';
import { clickOn, openApp, wheel } from '../support/screen.tsx';
import { library, numbered, underReview } from './libraries.ts';

const click = (app, text) => app.burst(clickOn(app.screen(), text));

test('a click picks a row, which stays under the pointer, and a second one opens it', async () => {
  const app = await openApp(library(...numbered(40)));
  const last = app.rows().at(-1);
  const report = clickOn(app.screen(), /skill-\d+/.exec(last)[0]);
  await app.burst(report);
  expect([app.cursor(), app.rows().at(-1)]).toEqual([last, last]);
  await app.burst(report);
  expect(app.body()).toContain('Do the thing.');
  expect(app.body()).not.toContain('skill-02');
});

test('a click opens a tab, also out of a filter, and runs a hint of the footer', async () => {
  const app = await openApp(library('a'));
  await app.press('/a');
  await click(app, 'Receipts');
  await app.press('x');
  expect(app.status()).toContain('x works in');
  await click(app, '? help');
  expect(app.screen()).toContain('HELP');
});

test('a click never writes: on a hint, in Review, in the palette or in a dialog', async () => {
  const box = underReview();
  const before = fs.readFileSync(box.stateFile, 'utf8');
  const app = await openApp(box);
  for (const [keys, text] of [
    ['/notes\r', 'space '],
    ['3', '▌'],
    [':unpin', '▌'],
    ['\x1b1a ', 'enter apply'],
  ]) {
    await app.press(keys);
    await click(app, text);
    expect(app.status()).toContain('A click changes nothing');
  }
  await click(app, 'esc cancel');
  expect(app.footer()).not.toContain('apply');
  expect(fs.readFileSync(box.stateFile, 'utf8')).toBe(before);
});

test('the wheel scrolls what is under the pointer', async () => {
  const box = library(...numbered(40));
  box.skill('user:agents:skill-07', { description: 'Long words. '.repeat(60) });
  const app = await openApp(box);
  await app.press('/skill-01\r\x1b');
  await app.burst(wheel(2, 10, 10));
  expect(app.cursor()).toContain('skill-07');
  expect(app.rows().join()).not.toContain('skill-01');
  const detail = app.detail();
  await app.burst(wheel(1, 70, 10));
  expect(app.cursor()).toContain('skill-07');
  expect(app.detail()).not.toBe(detail);
  await app.burst(wheel(-1, 70, 10));
  expect(app.detail()).toBe(detail);
});

test('the wheel scrolls a dialog', async () => {
  const app = await openApp(library(...numbered(40)), { rows: 12 });
  expect(await app.press('a ')).toContain('Disable 40 skills?');
  const top = app.body();
  await app.burst(wheel(1, 40, 6));
  expect(app.body()).not.toBe(top);
  await app.burst(wheel(-5, 40, 6));
  expect(app.body()).toBe(top);
});

test('in the reader the wheel scrolls, and a click does nothing', async () => {
  const box = library();
  box.skill('user:agents:long', {}, numbered(60).join('\n\n'));
  const app = await openApp(box);
  expect(await app.press('\r')).toContain('lines 1-');
  await app.burst(wheel(2, 10, 10));
  await click(app, 'skill-05');
  expect(app.screen()).toContain('lines 7-');
});
