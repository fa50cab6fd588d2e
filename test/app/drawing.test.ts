import fc from 'fast-check';
import stringWidth from 'string-width';
import { expect, test } from 'vitest';
import { ctrl, KEY, openApp, paste } from '../support/screen.tsx';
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
  const rows = app.lines().filter((line) => line.includes(' advertised  '));
  expect(rows).toHaveLength(6);
  const columnOf = (text) => rows.map((row) => stringWidth(row.slice(0, row.indexOf(text))));
  expect(new Set(columnOf(' user '))).toEqual(new Set([37]));
  expect(new Set(columnOf('│'))).toEqual(new Set([48]));
});

test('below 80 columns the detail goes under the list', async () => {
  const app = await openApp(library('a', 'b'), { columns: 60 });
  expect(app.screen()).not.toContain('│');
  expect(app.body()).toMatch(/advertised b .*─ a user:agents:a Advertised/);
});

test.each([24, 32, 40])('at %i columns a row still says which skill it is', async (columns) => {
  const app = await openApp(underReview(), { columns, rows: 12 });
  expect(app.cursor()).toContain('advertised notes');
  await app.press('2j');
  expect(app.cursor()).toContain('notes');
  await app.press('3');
  expect(app.cursor()).toContain('project:maka');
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
  expect(app.cursor()).toBe('advertised b user');
});

test('no run of keys and resizes throws or draws outside the screen', { timeout: 120_000 }, async () => {
  const keys = fc.constantFrom(
    ...'1234jkgGJK/ pxvaDum+-y?中🚀',
    ...Object.values(KEY).filter((key) => key !== KEY.esc),
    // With a key behind it, esc needs no timeout.
    `${KEY.esc}j`,
    'a ',
    ...['r', 'd', 'u', 'w'].map(ctrl),
    paste('日本語 '.repeat(30)),
  );
  const size = fc.record({ columns: fc.integer({ min: 1, max: 140 }), rows: fc.integer({ min: 1, max: 40 }) });
  const steps = fc.array(fc.oneof({ arbitrary: keys, weight: 5 }, size), { minLength: 25, maxLength: 40 });
  await fc.assert(
    fc.asyncProperty(size, steps, async (start, steps) => {
      const app = await openApp(withAwkwardText(underReview()), start);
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
        if (columns >= 20 && rows >= 8) expect(app.footer()).toMatch(/\? help|esc back$|^enter |^esc /);
      }
      app.close();
    }),
    { seed: 1, numRuns: 12, endOnFailure: true },
  );
});
