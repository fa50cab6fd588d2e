import path from 'node:path';
import fc from 'fast-check';
import stringWidth from 'string-width';
import { expect, onTestFinished, test, vi } from 'vitest';
import { COMMANDS } from '../../src/app/tui/keymap.ts';
import { HOSTS } from '../support/hosts.ts';
import { skillText } from '../support/sandbox.ts';
import { ctrl, KEY, openApp, paste } from '../support/screen.tsx';
import { SIGNS_OF_USE } from './agents-library.ts';
import { library, RAW_CONTROL, underReview, withAwkwardText } from './libraries.ts';

test('control characters are shown as text in every pane', async () => {
  const app = await openApp(withAwkwardText(library()), { columns: 140, rows: 50 });
  await app.press(`/noisy${KEY.enter}`);
  expect(app.detail()).toContain('body\\x1b]0;title\\x07');
  expect(app.detail()).toContain('\\u{202e}');
  for (const keys of ['p', '2j', '4', '1', KEY.enter]) {
    expect(await app.press(keys)).toContain('\\x9b');
    // biome-ignore lint/suspicious/noControlCharactersInRegex: the app's own colours
    expect(app.frame().replace(/\x1b\[[\d;]*m/g, '')).not.toMatch(RAW_CONTROL);
  }
});

test('columns line up with CJK, emoji and accents, also where a name is cut', async () => {
  const app = await openApp(withAwkwardText(library('plain')));
  const rows = app.lines().filter((line) => line.includes(' whole  '));
  expect(rows).toHaveLength(6);
  const columnOf = (text) => rows.map((row) => stringWidth(row.slice(0, row.search(text))));
  expect(new Set(columnOf(/\d +│/))).toEqual(new Set([46]));
  expect(new Set(columnOf('│'))).toEqual(new Set([48]));
});

test('below 80 columns the detail goes under the list', async () => {
  const app = await openApp(library('a', 'b'), { columns: 60 });
  expect(app.screen()).not.toContain('│');
  expect(app.body()).toMatch(/whole b .*─ a Whole/);
});

test.each([24, 32, 40])('at %i columns a row still says which skill it is', async (columns) => {
  const app = await openApp(underReview(), { columns, rows: 12 });
  expect(app.cursor()).toContain('whole notes');
  await app.press('2G');
  expect(app.cursor()).toContain('notes');
  await app.press('3');
  expect(app.cursor()).toContain('/.maka/');
});

test('a narrow footer leaves out whole hints', async () => {
  const app = await openApp(library('a'), { columns: 22 });
  await app.press('x');
  expect(app.footer()).toBe('? help esc unmark');
});

test('a screen that is too small says so, and loses nothing', async () => {
  const app = await openApp(library('a', 'b'));
  await app.press('j');
  expect((await app.resize(15, 5)).trim()).toBe('Too small');
  await app.resize(80, 24);
  expect(app.cursor()).toBe('whole b');
});

const NAMED_KEYS = new Map([
  ...Object.entries(KEY).map(([name, sent]) => [name.toLowerCase(), sent]),
  ['shift+tab', KEY.shiftTab],
  ['space', ' '],
]);

/** What a terminal sends for a key of the command table. */
function sentFor(key) {
  if (key.startsWith('ctrl+')) return ctrl(key.at(-1));
  if (key.length > 1) expect(NAMED_KEYS.keys()).toContain(key);
  // With the terminal's answer to something behind it, esc needs no timeout.
  return key === 'esc' ? `${KEY.esc}\x1b[0n` : (NAMED_KEYS.get(key) ?? key);
}

function busyHome() {
  const box = withAwkwardText(underReview());
  for (const host of ['claude', 'gemini']) box.write(path.join(box.home, SIGNS_OF_USE[host]), '{}');
  box.write(path.join(box.home, SIGNS_OF_USE.codex), '');
  box.skill('user:agents:broken', '---\nname: broken\ndescription: Use when: asked\n---\n');
  box.write(path.join(box.home, '.claude/skills/lint/SKILL.md'), skillText({ name: 'lint', description: 'Lints.' }));
  return box;
}

test.each(HOSTS)(
  'no run of keys and resizes throws or draws outside the screen, from $id',
  { timeout: 120_000 },
  async (host) => {
    vi.stubEnv('VISUAL', 'echo Edited. >>');
    onTestFinished(() => vi.unstubAllEnvs());
    const size = fc.record({ columns: fc.integer({ min: 1, max: 140 }), rows: fc.integer({ min: 1, max: 40 }) });
    const text = fc.constantFrom(...'a中🚀', KEY.backspace, KEY.left, ctrl('w'), paste('日本語 '.repeat(30)));
    const key = fc.constantFrom(...COMMANDS.flatMap(({ keys }) => keys).map(sentFor));
    // A key that opens something is often followed by enter, so that short runs also get to what lies behind it.
    const keys = fc.tuple(key, fc.constantFrom('', '', KEY.enter)).map((both) => both.join(''));
    const step = fc.oneof({ arbitrary: keys, weight: 8 }, text, size);
    const property = fc.asyncProperty(size, fc.array(step, { minLength: 40, maxLength: 40 }), async (start, steps) => {
      const app = await openApp({ ...busyHome(), host }, start);
      let { columns, rows } = start;
      for (const step of steps) {
        if (typeof step === 'string') await app.press(step);
        else {
          ({ columns, rows } = step);
          await app.resize(columns, rows);
        }
        expect(app.lines()).toHaveLength(rows);
        expect(app.lines().filter((line) => stringWidth(line) > columns)).toEqual([]);
        // Ink hides rows that overflow, so the footer is what shows that none did.
        if (columns >= 20 && rows >= 8) expect(app.footer()).toMatch(/\? help|esc back$|^(enter|esc|tab|j scroll) /);
      }
      app.close();
    });
    await fc.assert(property, { seed: HOSTS.indexOf(host), numRuns: 3, endOnFailure: true, unbiased: true });
  },
);
