import { expect, test } from 'vitest';
import { ctrl, KEY, openApp, paste } from '../support/screen.tsx';
import { crowded, library, SMALL } from './libraries.ts';

const open = () => openApp(library('pdf-forms', 'pdf-merge', 'query'));

test('narrows as it is typed, and esc keeps the row that it found', async () => {
  const app = await open();
  await app.press('/pdf');
  expect(app.status()).toBe('/pdf 2 matches');
  await app.press(' !form');
  expect(app.rows()).toEqual(['whole pdf-merge']);
  await app.press(KEY.esc);
  expect(app.rows()).toHaveLength(3);
  expect(app.cursor()).toBe('whole pdf-merge');
});

test('letters are text while typing, and keys again after enter', async () => {
  const app = await open();
  await app.press('/qu');
  expect(app.ports.quit).not.toHaveBeenCalled();
  await app.press(`${KEY.enter} `);
  expect(app.rows()).toEqual(['disabled query']);
});

test('selects by status, and says what a field takes', async () => {
  const app = await openApp(crowded(), SMALL);
  await app.press('/status:bud');
  expect(app.rows()).toEqual(['dropped doum', 'dropped elm']);
  await app.press('x');
  expect(app.body()).toContain('status: takes whole');
});

test('says when nothing matches', async () => {
  const app = await open();
  await app.press('/zzz');
  expect(app.body()).toContain('Nothing matches "zzz".');
});

test.each([
  ['backspace', `abc${KEY.backspace}`, 'ab'],
  ['an insert after left', `ac${KEY.left}b`, 'abc'],
  ['left past the start', `b${KEY.left.repeat(3)}a`, 'ab'],
  ['right past the end', `a${KEY.right.repeat(3)}b${KEY.backspace}c`, 'ac'],
  ['home and end', `b${KEY.home}a${KEY.end}c`, 'abc'],
  ['delete', `abc${ctrl('a')}${KEY.delete}`, 'bc'],
  ['ctrl+w', `one two${ctrl('w')}x`, 'one x'],
  ['ctrl+u', `one${KEY.left}${ctrl('u')}ab`, 'ab'],
  ['backspace over an emoji', `a👩‍💻${KEY.backspace}b`, 'ab'],
  ['left over an emoji', `🚀${KEY.left}中`, '中🚀'],
  ['an unbound control key', `a${ctrl('b')}${KEY.tab}c`, 'ac'],
  ['a paste of lines', paste('one\r\ntwo\r'), 'one two'],
  ['a paste of controls', paste('a\x07b'), 'a\\x07b'],
  ['a second visit', `ab${KEY.left}${KEY.enter}/c${KEY.left}${KEY.backspace}`, 'ac'],
])('the text field handles %s', async (_what, keys, text) => {
  const app = await open();
  await app.press(`/${keys}`);
  expect(app.status().replace(/ \d+ match(es)?$/, '')).toBe(`/${text}`);
});

test('a text longer than the screen shows its end', async () => {
  const app = await open();
  await app.press(`/${paste(`${'x'.repeat(120)}end`)}`);
  expect(app.status()).toMatch(/^\/…x+end$/);
});
