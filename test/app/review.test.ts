import { expect, test } from 'vitest';
import { KEY, openApp } from '../support/screen.tsx';
import { library, underReview } from './libraries.ts';

test('the Inventory flags every copy of an id under review', async () => {
  const app = await openApp(underReview());
  expect(app.rows().map((row) => row[0])).toEqual(['?', '?', '?', '?']);
  expect(app.tabs()).toContain('Review 2');
  expect(app.detail()).toContain('Needs review');
});

test('each id shows its old value, its copies and which one wins', async () => {
  const app = await openApp(underReview());
  await app.press('3');
  expect(app.rows()).toEqual([
    'lint was disabled, 0 of 2 decided',
    'project:maka disabled undecided wins',
    'user:agents disabled undecided differs',
    'notes was enabled, 0 of 2 decided',
    'project:maka enabled undecided wins',
    'user:agents enabled undecided identical',
  ]);
});

test('the cursor and its count step over the headings', async () => {
  const app = await openApp(underReview());
  expect(await app.press('3')).toContain('─ 1 of 4 ─');
  expect(await app.press('jj')).toContain('─ 3 of 4 ─');
  expect(app.detail()).toContain('project:maka:notes');
});

test('enter keeps a value and goes on, until nothing is left', async () => {
  const box = underReview();
  const app = await openApp(box);
  await app.press(`3${KEY.enter}`);
  expect(app.rows()[0]).toBe('lint was disabled, 1 of 2 decided');
  expect(app.cursor()).toBe('user:agents disabled undecided differs');
  await app.press(KEY.enter.repeat(3));
  expect(app.body()).toContain('Nothing needs review.');
  expect(box.readState()).toMatchObject({
    schemaVersion: 2,
    skills: {
      'project:maka:lint': { enabled: false },
      'user:agents:lint': { enabled: false },
      'project:maka:notes': { enabled: true },
      'user:agents:notes': { enabled: true },
    },
  });
});

test('space decides a copy too', async () => {
  const app = await openApp(underReview());
  await app.press('3 ');
  expect(app.cursor()).toBe('project:maka enabled decided wins');
});

test('enter on marked rows is one change', async () => {
  const app = await openApp(underReview());
  await app.press(`3a${KEY.enter}`);
  expect(app.footer()).toBe('enter apply esc cancel');
  await app.press(KEY.enter);
  expect(app.body()).toContain('Nothing needs review.');
  await app.press('u');
  expect(app.rows().filter((row) => row.includes('undecided'))).toHaveLength(4);
});

test('D asks first, and then dismisses only the id under the cursor', async () => {
  const box = underReview();
  const app = await openApp(box);
  await app.press('3D');
  expect(app.body()).toMatch(/Dismiss.* lint\?/);
  expect(box.readState().schemaVersion).toBe(1);
  await app.press(KEY.enter);
  expect(app.rows()[0]).toBe('notes was enabled, 0 of 2 decided');
  expect(box.readState().migration.needsReview).toEqual(['notes']);
});

test('an id with no copy in sight offers D, not enter', async () => {
  const box = library('other');
  box.writeState({
    schemaVersion: 2,
    skills: { gone: { enabled: false, pinned: false } },
    migration: { needsReview: ['gone'] },
  });
  const app = await openApp(box);
  await app.press('3');
  expect(app.footer()).toMatch(/^D dismiss \//);
  await app.press('D');
  await app.press(KEY.enter);
  expect(app.body()).toContain('Nothing needs review.');
});

test('a review that closes with no copy for the model says so, and t brings one in', async () => {
  const box = underReview();
  const app = await openApp(box);
  await app.press('3\r ');
  expect(app.status()).toContain('The model gets no copy of lint: project:maka:lint is disabled, and still shadows');
  expect(app.status()).toContain('Press t');
  await app.press('1/user:agents:lint\rt');
  expect(app.body()).toContain('this removes project:maka:lint');
  await app.press(KEY.enter);
  expect(box.json('budget').decisions.filter(({ id }) => id === 'lint')).toMatchObject([{ reason: 'advertised' }]);
});
