import fs from 'node:fs';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { ctrl, KEY, openApp, paste } from '../support/screen.tsx';
import { filesIn, library, underReview } from './libraries.ts';

describe('a key that does not apply says why', () => {
  test.each([
    ['space on an invalid skill', ' ', 'broken is invalid'],
    ['x on an invalid skill', 'x', 'broken is invalid'],
    ['space in an empty pane', '3 ', 'There is no row here.'],
    ['D outside Review', 'D', 'D works in Review.'],
    ['p in Receipts', '4p', 'p works in Inventory, Budget and Review.'],
    ['p in the help', '?p', 'p does nothing in the help.'],
    ['an unbound key', '%', '% is not a key of skilltop.'],
    ['u with no change', 'u', /no.* to undo/i],
    ['ctrl+r with no undo', ctrl('r'), /no.* to redo/i],
    ['esc at the top', KEY.esc, 'q quits'],
    ['a paste', paste('p q'), 'A paste does nothing outside a text field.'],
  ])('%s', async (_what, keys, reason) => {
    const box = library('fine');
    box.skill('user:agents:broken', 'No frontmatter.');
    const app = await openApp(box);
    await app.press(keys);
    expect(app.status()).toMatch(reason);
    expect(fs.existsSync(box.stateFile)).toBe(false);
    expect(app.ports.quit).not.toHaveBeenCalled();
  });

  test('space before the first scan', async () => {
    const app = await openApp(library('a'), { scanned: false });
    await app.press(' ');
    expect(app.body()).toBe('Scanning');
    expect(app.status()).toBe('The first scan is still running.');
  });
});

test('the footer offers what the keys would do to this row', async () => {
  const app = await openApp(library('a'), { columns: 100 });
  expect(app.footer()).toMatch(/^space disable \/ filter enter read x mark .* \? help q quit$/);
  await app.press(' p');
  expect(app.footer()).toMatch(/^space enable \/ filter enter read x mark .*p unpin /);
});

test('the help is searchable, and q closes only the help', async () => {
  const app = await openApp(library('a'));
  expect(await app.press('?')).toMatch(/ 1 of \d+ rows ─/);
  await app.press(`/suspend${KEY.enter}`);
  expect(app.rows()).toEqual(['App', 'ctrl+z Suspend to the shell']);
  await app.press('q');
  expect(app.cursor()).toBe('whole a');
  expect(app.ports.quit).not.toHaveBeenCalled();
});

test('no line of the help is cut off at 80 columns', async () => {
  const app = await openApp(library('a'), { rows: 140 });
  expect(await app.press('?')).toContain('Marked');
  expect(app.body()).not.toContain('…');
});

test('y copies the ref', async () => {
  const app = await openApp(library('a', 'b'));
  await app.press('jy');
  expect(app.ports.copy.mock.calls).toEqual([['user:agents:b']]);
  expect(app.status()).toContain('user:agents:b');
});

test.each([
  ['a pane', ''],
  ['the filter', '/'],
  ['the help', '?'],
  ['the model picker', 'm'],
  ['a dialog', 'a '],
])('ctrl+z and ctrl+c work in %s', async (_where, keys) => {
  const app = await openApp(library('a', 'b'));
  await app.press(keys + ctrl('z') + ctrl('c'));
  expect(app.ports.suspend).toHaveBeenCalledOnce();
  expect(app.ports.quit).toHaveBeenCalledOnce();
});

test.each(['1', '2', '3', '5', 'a '])(
  'after %j, no character writes when it comes in a paste',
  async (start) => {
    const box = underReview();
    box.cli('pin', 'user:agents:notes');
    vi.stubEnv('VISUAL', 'echo more >>');
    onTestFinished(vi.unstubAllEnvs);
    const app = await openApp(box);
    const files = () => filesIn(box.top, '.cache');
    const before = files();
    for (let code = 0x20; code < 0x7f; code++) {
      await app.press(start);
      await app.burst(`${String.fromCharCode(code).repeat(2)}\r\r`);
      while (/esc (back|cancel|close|unmark|clear)/.test(app.footer())) await app.press(KEY.esc);
    }
    expect(files()).toEqual(before);
  },
  120_000,
);
