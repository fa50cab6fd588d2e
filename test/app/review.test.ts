import { expect, test } from 'vitest';
import { KEY, openApp } from '../support/screen.tsx';
import { library, underReview } from './libraries.ts';

const WIDE = { columns: 140 };

test('the Inventory flags every copy of an id under review', async () => {
  const app = await openApp(underReview());
  expect(app.rows().map((row) => row[0])).toEqual(['?', '?', '?', '?']);
  expect(app.tabs()).toContain('Review 2');
  expect(app.detail()).toContain('Needs review');
});

test('each id shows its old value, its copies and which one wins', async () => {
  const app = await openApp(underReview(), WIDE);
  await app.press('3');
  expect(app.rows()).toEqual([
    'lint was disabled, 0 of 2 decided the model gets no copy',
    './.maka/skills/lint disabled undecided wins',
    '~/.agents/skills/lint disabled undecided shadowed differs',
    'notes was enabled, 0 of 2 decided',
    './.maka/skills/notes enabled undecided wins',
    '~/.agents/skills/notes enabled undecided shadowed identical',
  ]);
});

test('the cursor and its count step over the headings', async () => {
  const app = await openApp(underReview());
  expect(await app.press('3')).toContain('─ 1 of 4 rows ─');
  expect(await app.press('jj')).toContain('─ 3 of 4 rows ─');
  expect(app.body()).toContain('project:maka:notes');
});

test('enter keeps a value and goes on, until nothing is left', async () => {
  const box = underReview();
  const app = await openApp(box);
  await app.press(`3${KEY.enter}`);
  expect(app.rows()[0]).toMatch(/^lint was disabled, 1 of 2 decided/);
  expect(app.cursor()).toBe('~/.agents/skills/lint disabled undecided shadowed differs');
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
  expect(app.cursor()).toBe('./.maka/skills/lint enabled decided wins');
});

test('enter on marked rows is one change', async () => {
  const app = await openApp(underReview());
  await app.press(`3a${KEY.enter}`);
  expect(app.footer()).toBe('enter apply esc cancel');
  await app.press(KEY.enter);
  expect(app.body()).toContain('Nothing needs review.');
  await app.press('u');
  expect(app.body().match(/0 of 2 decided/g)).toHaveLength(2);
});

test('it says why to decide, and calls keeping all safe only when the model gets a copy of each id', async () => {
  const app = await openApp(underReview(), WIDE);
  expect(await app.press('3')).toMatch(
    /cannot tell which copy you meant.*Press A to keep all.*still gets no copy of lint/s,
  );
  expect(app.screen()).not.toContain('Safe');
  expect(await app.press(' ')).toContain('Safe: Press A to keep all as they are, which changes nothing for the model');
});

test('A keeps all as one change, which leaves the catalog as it was', async () => {
  const box = underReview();
  const before = box.json('budget').decisions;
  const app = await openApp(box);
  await app.press('3A');
  expect(app.body()).toContain('A copy of lint in any other root will start enabled');
  await app.press(KEY.enter);
  expect(box.json('review').reviews).toEqual([]);
  expect(box.json('budget').decisions).toEqual(before);
  await app.press('u');
  expect(box.json('review').reviews).toHaveLength(2);
});

test('under a filter, A keeps only what is shown', async () => {
  const box = underReview();
  const app = await openApp(box);
  await app.press(`3/notes${KEY.enter}A`);
  await app.press(KEY.enter);
  expect(box.json('review').reviews.map(({ id }) => id)).toEqual(['lint']);
});

test("the detail says where a copy's value counts, apart from whether it is the same", async () => {
  const box = underReview();
  box.skill('user:maka:pdf');
  box.skill('user:agents:pdf');
  box.writeState({ schemaVersion: 1, skills: { lint: { enabled: false }, pdf: { enabled: true } } });
  const app = await openApp(box, WIDE);
  await app.press('3');
  expect(app.detail()).toContain('It wins even while disabled, so the model gets no copy at all.');
  await app.press('j');
  expect(app.detail()).toContain("counts only in other projects. Its SKILL.md differs from the winner's");
  await app.press('G');
  expect(app.detail()).toMatch(/~\/.maka\/skills\/pdf wins, so this value counts in no project.* is identical/);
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
  expect(app.footer()).toMatch(/^\/ filter D dismiss /);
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
