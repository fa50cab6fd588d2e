import { expect, test } from 'vitest';
import { library, numbered, withAwkwardText } from '../app/libraries.ts';
import { cursorOn, fills, opened } from './start.ts';

const isColoured = (app) => app.cells().some((row) => row.some(({ colour }) => colour !== undefined));

test('keys in one chunk all count, under CI too', async () => {
  const box = library(...numbered(9));
  const app = await opened(box, { env: { CI: 'true' } });
  app.press('jj \x1b[B\x1b[Bp/skill-09\r ');
  await app.until('Disabled skill-09');
  expect(box.readState().skills).toMatchObject({
    'user:agents:skill-03': { enabled: false },
    'user:agents:skill-05': { pinned: true },
    'user:agents:skill-09': { enabled: false },
  });
  expect(isColoured(app)).toBe(true);
});

test('a text field takes a hundred letters in one chunk', async () => {
  const app = await opened(library('one'));
  app.press(`/${'x'.repeat(100)}end`);
  await app.until('xxxend');
  app.press('\x17one');
  await app.until(/\/one +1 match/);
});

test('an escape sequence that is split across reads is one key', async () => {
  const app = await opened(library(...numbered(3)));
  // The answer to j shows that the first half has been read.
  app.press('j\x1b[');
  await app.until(cursorOn('skill-02'));
  app.press('B');
  expect(await app.until(cursorOn('skill-03'))).not.toContain('not a key');
});

test('it follows a resize, and never clears the screen', async () => {
  const app = await opened(library(...numbered(40)));
  app.press('G');
  await app.until(cursorOn('skill-40'));
  for (const [columns, rows] of [
    [120, 30],
    [60, 14],
  ]) {
    app.resize(columns, rows);
    const screen = await app.until(fills(columns, rows));
    expect(screen).toMatch(cursorOn('skill-40'));
  }
  for (const clear of ['\x1b[2J', '\x1b[3J', '\x1b[J', '\x1bc']) expect(app.output()).not.toContain(clear);
});

test('NO_COLOR leaves the cursor visible without colour', async () => {
  const app = await opened(library('a'), { env: { NO_COLOR: '1' } });
  expect(isColoured(app)).toBe(false);
  expect(app.cells()[6][5].inverse).toBe(true);
});

test('LANG=C gets only ASCII, in the same columns', async () => {
  const app = await opened(withAwkwardText(library()), { env: { LANG: 'C' } });
  expect(app.output()).not.toMatch(/\P{ASCII}/u);
  const body = app.screen().split('\n').slice(4, 21);
  expect(new Set(body.map((line) => line[48]))).toEqual(new Set('|'));
  expect(body[1]).toMatch(/^ - Yours/);
  expect(body[2]).toMatch(/^> +whole/);
});

test('skills and preferences changed outside appear, and the cursor keeps its row', async () => {
  const box = library('b', 'c');
  const app = await opened(box);
  app.press('j');
  await app.until(cursorOn(' c '));
  box.skill('project:maka:a');
  expect(await app.until('a enters whole')).toMatch(cursorOn(' c '));
  box.cli('disable', 'c');
  await app.until(cursorOn('disabled +c '));
});

test('y sends the ref to the clipboard, and the header names a missing project', async () => {
  const box = library('a');
  const app = await opened(box, { cwd: box.home });
  app.press('y');
  expect(await app.until('clipboard')).toContain('no project');
  expect(app.output()).toContain(`\x1b]52;c;${btoa('user:agents:a')}\x07`);
});

test('a scan that ends before Ink has loaded still reaches the screen', async () => {
  const box = library('early');
  // Holds back Ink's layout engine until the worker has spoken.
  const preload = box.write(
    'preload.mjs',
    `const scanned = new Promise((resolve) => process.on('worker', (worker) => worker.once('message', resolve)));
    const { instantiate } = WebAssembly;
    WebAssembly.instantiate = (...args) => scanned.then(() => instantiate(...args));`,
  );
  const app = await opened(box, { env: { NODE_OPTIONS: `--import ${preload}` } });
  expect(app.screen()).toMatch(cursorOn('early'));
});

test('in a large library the what-ifs follow once the cursor rests', async () => {
  const app = await opened(library(...Array.from({ length: 1501 }, (_, at) => `s${at + 1000}`)));
  app.press('j');
  await app.until((screen) => cursorOn('s1117').test(screen) && screen.includes('p  pin: whole'));
});

test('a held key sends only the title, and the detail follows when it is let go', async () => {
  const app = await opened(library('a', 'b', 'c', 'd'));
  const before = app.output().length;
  app.press('jjj');
  await app.until('About d.');
  // Patched from the first row's detail, it would cost one letter. It is written whole, so that was wiped in between.
  expect(app.output().slice(before)).toContain('About d.');
});
