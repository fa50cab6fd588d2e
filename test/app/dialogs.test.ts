// A dialog, and a command's dry run, name all that a change touches.
import { expect, test } from 'vitest';
import { KEY, openApp } from '../support/screen.tsx';
import { crowded, library, SMALL } from './libraries.ts';

const IDS = Array.from({ length: 150 }, (_, at) => `a-skill-with-a-long-name-${100 + at}`);
const namesIn = (text) => text.match(/a-skill-with-a-long-name-\d+/g) ?? [];

/** Every line of the dialog that scrolls, read a page at a time. */
async function readAll(app) {
  const lines = [];
  for (;;) {
    const [first, last, total] = /lines (\d+)-(\d+) of (\d+)/.exec(app.screen()).slice(1).map(Number);
    const shown = app.lines().filter((line) => line.trimStart().startsWith('│'));
    lines.splice(first - 1, Infinity, ...shown.slice(1));
    if (last === total) return lines.join('\n');
    await app.press(' ');
  }
}

test.each([
  ['a switch', ' ', 'Disable 150 skills?'],
  ['a removal', 'X', 'Remove 150 skills?'],
])('%s names each skill once, below its cost and its reach, and the question stays', async (_, key, question) => {
  const app = await openApp(library(...IDS), { context: { contextWindow: 1e6 } });
  await app.press(`a${key}`);
  expect(app.body()).toMatch(
    /Before 130 whole, 20 dropped; ~8k of 8k tokens After 0 whole.*It holds in all your projects/,
  );
  expect(namesIn(await readAll(app)).sort()).toEqual(IDS);
  expect(app.body()).toContain(question);
});

test('the keys of a pager scroll a dialog, and change nothing', async () => {
  const box = library(...IDS);
  const app = await openApp(box);
  await app.press('aX');
  const firstLine = async (key) => Number(/lines (\d+)-/.exec(await app.press(key))[1]);
  const moves = [
    ['j', 2],
    [' ', 17],
    [KEY.pageDown, 32],
    ['b', 17],
    ['\x04', 25],
    ['k', 24],
    ['g', 1],
    ['k', 1],
    ['j', 2],
  ];
  for (const [key, line] of moves) expect(await firstLine(key)).toBe(line);
  expect(await app.press('G')).toMatch(/lines \d+-(\d+) of \1 /);
  expect(box.json('list').skills).toHaveLength(150);
});

test('a removal tells which skills take the room, and the outcome bears that out', async () => {
  const box = crowded();
  const app = await openApp(box, SMALL);
  await app.press(`/alder${KEY.enter}GX`);
  expect(app.body()).toContain('1 other enters whole: doum');
  await app.press(KEY.enter);
  expect(app.status()).toContain('doum enters whole');
});

test.each(['disable', 'remove'])('a dry run of %s leaves no name out', (command) => {
  const { stdout } = library(...IDS).cli(command, '--filter', 'long-name', '--dry-run');
  expect([...new Set(namesIn(stdout))].sort()).toEqual(IDS);
  expect(stdout).not.toMatch(/\d+ more/);
});
