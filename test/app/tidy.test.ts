import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { claudeSandbox } from '../hosts/claude-sandbox.ts';
import { library, libraryOf, tree } from '../runtime/helpers.ts';
import { skillText } from '../support/sandbox.ts';
import { KEY, openApp } from '../support/screen.tsx';

const BROKEN = '---\nname: broken\ndescription: Use when: asked\n---\nSteps.\n';
const files = (box) => Object.entries(tree(box.top)).filter(([name]) => !name.includes('.local'));

test('the doctor lists a fault, shows its repair, makes it and takes it back', async () => {
  const box = library('user:maka:fine');
  box.skill('user:maka:broken', BROKEN);
  const app = await openApp(box);
  await app.press('c');
  expect(app.cursor()).toMatch(/^error broken yes/);
  expect(await app.press('R')).toContain('+description: "Use when: asked"');
  expect(await app.press(KEY.enter)).toContain('no findings');
  expect(app.status()).toContain('Repaired broken: it enters whole');
  await app.press('u');
  expect(app.cursor()).toMatch(/^error broken/);
  expect(fs.readFileSync(box.fileOf('user:maka:broken'), 'utf8')).toBe(BROKEN);
});

test("f helps where usage is unknown, and fits the cursor's skill or the marked ones", async () => {
  const box = library();
  for (const id of 'abcdef') box.skill(`user:maka:${id}`, { description: 'x'.repeat(4000) });
  const app = await openApp(box);
  await app.press('jjf');
  expect(app.body()).toMatch(/a reaches the model in full already.*Press f on a skill.*4 whole, 2 dropped/);
  await app.press(KEY.enter);
  await app.press('kf');
  expect(app.body()).toMatch(/Pin 1: f .*0 of 1 target in full.* 1 of 1 target in full/);
  await app.press(KEY.enter);
  expect(app.cursor()).toContain('whole f');
  await app.press('af');
  expect(app.body()).toContain('No plan fits 6 targets');
  expect(await app.press(KEY.enter)).toContain('VERDICT');
});

test('tab swaps the switches for the budget change, and enter applies the one in sight', async () => {
  const box = claudeSandbox();
  for (const id of 'abcdef') box.add(`user:claude:${id}`, 'x'.repeat(1000));
  const app = await openApp(box, { context: { contextWindow: 300_000 } });
  for (const keys of ['/user:claude:f', KEY.enter, 'f']) await app.press(keys);
  expect(app.body()).toMatch(/Make room for f\?.*Name only.*set skillListingBudgetFraction/);
  await app.press('\t');
  expect(app.body()).toMatch(/Raise the budget from .* tokens\? .*skillListingBudgetFraction = .*tokens a request/);
  await app.press(KEY.enter);
  expect(Object.keys(JSON.parse(box.read('local')))).toEqual(['skillListingBudgetFraction']);
});

test('d compares copies, and X removes one', async () => {
  const box = library('user:maka:a', 'project:maka:a');
  box.skill('user:agents:a', {}, 'Another way.');
  const before = files(box);
  const app = await openApp(box);
  await app.press('d');
  expect(app.cursor()).toBe('whole project:maka:a');
  await app.press('j');
  expect(app.cursor()).toBe('shadowed identical user:maka:a');
  expect(await app.press('j')).toContain('+Another way.');
  expect(await app.press('kX')).toContain('Remove a (~/.maka/skills/a)?');
  await app.press(KEY.enter);
  expect(app.rows()).toHaveLength(2);
  await app.press('u');
  expect(files(box)).toEqual(before);
});

test('e shows the new verdict on return', async () => {
  const box = library('user:maka:a');
  vi.stubEnv('VISUAL', `cp ${box.write('broken.md', BROKEN)}`);
  onTestFinished(() => vi.unstubAllEnvs());
  const app = await openApp(box);
  await app.press('e');
  expect(app.cursor()).toContain('invalid');
  await app.press('u');
  expect(app.cursor()).toContain('whole a');
});

test('N and I add a skill to the chosen root, and go to it', async () => {
  const box = library('user:maka:a');
  box.write('away/pdf/SKILL.md', skillText({ name: 'pdf', description: 'Reads.' }));
  const app = await openApp(box);
  expect(await app.press(`N../x${KEY.enter}`)).toContain('small letters');
  await app.press(`\x15notes${KEY.down}${KEY.enter}${KEY.enter}`);
  expect(app.cursor()).toBe('whole notes');
  await app.press(`I../away/pdf${KEY.enter}${KEY.enter}`);
  expect(app.cursor()).toBe('whole pdf');
});

test('I installs a managed source, and U renews it after its diff', async () => {
  const box = library();
  const offer = (body) =>
    box.write('home/.maka/skill-sources/pdf/SKILL.md', skillText({ name: 'pdf', description: 'Reads.' }, body));
  offer('First.');
  const app = await openApp(box);
  await app.press(`I${KEY.enter}${KEY.enter}`);
  offer('Second.');
  expect(await app.press('U')).toContain('+{+Second+}.');
  expect(await app.press(KEY.enter)).toContain('Update pdf?');
  await app.press(KEY.enter);
  expect(fs.readFileSync(box.fileOf('workspace:legacy:pdf'), 'utf8')).toContain('Second.');
});

test('usage gives a column, a filter and an order, and is unknown without records', async () => {
  const box = libraryOf('claude', 'user:claude:rare', 'user:claude:daily');
  expect(await (await openApp(box, { columns: 120 })).press('/is:unused')).toContain('Usage is unknown');
  const skillUsage = { daily: { usageCount: 9, lastUsedAt: Date.now() } };
  box.write(path.join(box.home, '.claude.json'), JSON.stringify({ skillUsage }));
  const app = await openApp(box, { columns: 120 });
  await app.press('sssss');
  expect(app.status()).toBe('Sorted by uses.');
  expect(app.cursor()).toMatch(/daily \S+ 9 /);
  expect(app.detail()).toContain('9 uses');
  await app.press('/is:unused scope:user');
  expect(app.rows()).toEqual([expect.stringContaining('rare')]);
});

test('a key that fails says so, and the app goes on', async () => {
  const box = library('user:maka:a');
  box.write('home/.local/state', 'No folder.');
  const app = await openApp(box);
  await app.press('e');
  expect(app.status()).toContain('That failed');
});

test('the doctor folds a repeated finding, lists each on request, and repairs the kind as one', async () => {
  const box = library('user:maka:fine');
  for (const id of ['a', 'b'])
    box.skill(`user:maka:${id}`, BROKEN.replace('broken', id).replace('asked', `${id} is due`).replace('Steps', id));
  const app = await openApp(box);
  await app.press('c');
  expect(app.cursor()).toMatch(/^error ▸ 2 skills yes 2×/);
  await app.press(KEY.enter);
  expect(app.cursor()).toMatch(/^error a yes/);
  await app.press('j');
  await app.press('h');
  expect(app.cursor()).toMatch(/^error ▸ 2 skills/);
  await app.press('r');
  expect(await app.press(KEY.enter)).toContain('no findings');
});
