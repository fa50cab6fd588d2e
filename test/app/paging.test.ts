// A list that is longer than the page of it which the screen's thread holds.
import { expect, test } from 'vitest';
import { KEY, openApp } from '../support/screen.tsx';
import { library } from './libraries.ts';

const idAt = (index) => `skill-${String(index).padStart(3, '0')}`;
const long = () => library(...Array.from({ length: 300 }, (_, index) => idAt(index)));
/** In the order of the ids, whichever of them the budget drops. */
async function openSorted(box) {
  const app = await openApp(box);
  await app.press('s');
  return app;
}
const disabledIn = (box) => box.json('list', 'is:disabled').skills.map(({ id }) => id);

test('keys in one burst act in order on rows that had not been loaded', async () => {
  const box = long();
  const app = await openSorted(box);
  await app.burst(`${'j'.repeat(130)} ${'j'.repeat(100)} ${'k'.repeat(3)}`);
  expect(disabledIn(box)).toEqual([idAt(130), idAt(230)]);
  expect(app.cursor()).toContain(idAt(227));
  expect(app.screen()).toContain('228 of 300');
  expect(app.lines().filter((line) => /^ *│/.test(line))).toEqual([]);
});

test('a key just after a jump or a filter acts on the row that these lead to', async () => {
  const box = long();
  const app = await openSorted(box);
  await app.press(`Gk g/-15${KEY.enter}jj `);
  expect(disabledIn(box)).toEqual([idAt(152), idAt(298)]);
});

test('a range of marks takes in the rows between its ends, though they were never on screen', async () => {
  const box = long();
  const app = await openSorted(box);
  await app.press('jjvG');
  expect(app.status()).toContain('298 marked');
  await app.press(` ${KEY.enter}`);
  expect(box.json('list', 'is:enabled').skills.map(({ id }) => id)).toEqual([idAt(0), idAt(1)]);
});
