import fs from 'node:fs';
import { expect, test } from 'vitest';
import { withPlugins } from '../plugins/libraries.ts';
import { KEY, openApp } from '../support/screen.tsx';

async function open(text) {
  const box = withPlugins();
  for (const id of ['copy-edit', 'copy-ads', 'tests']) box.add(`user:claude:${id}`, `About ${id}.`);
  const file = box.write('project/skilltop.yaml', text);
  const app = await openApp(box);
  return {
    box,
    app,
    header: () => expect.poll(app.header, { timeout: 20_000 }),
    read: () => fs.readFileSync(file, 'utf8'),
  };
}

test('P previews a profile, offers to save what is on, and the header follows the settings', async () => {
  const { box, app, header, read } = await open('profiles:\n  writing: [copy*, absent]\n');
  const before = await box.ids();
  expect(await app.press('P')).toMatch(/5 skills leave.*Not installed: absent.*2 whole.*copy-ads/s);
  expect(await app.press(KEY.enter)).toContain('No profile has the set');
  expect(await app.press('\t')).toContain('Save what is on as previous');
  await app.press(KEY.enter);
  expect(await box.ids()).toEqual(['copy-ads', 'copy-edit']);
  expect(read()).toContain('previous: [copy-ads, copy-edit, tests, bare, kit, small]');
  await header().toMatch(/ writing \d/);
  box.cli('enable', 'tests');
  await header().toContain('writing (drifted)');
  box.cli('undo');
  box.cli('undo');
  expect(await box.ids()).toEqual(before);
  expect(read()).not.toContain('previous');
  box.write('project/skilltop.yaml', 'profils: {}');
  await header().toContain('bad skilltop.yaml');
  expect(await app.press('P')).toContain('line 1');
});

test('marked rows and a group go into a profile, out of it, and into a new one', async () => {
  const { app, read } = await open('profiles:\n  writing: [copy*] # Prose\n');
  await app.press(`/copy-ads${KEY.enter}GxPd`);
  expect(read()).toBe('profiles:\n  writing: [copy*, "!copy-ads"] # Prose\n');
  await app.press(`${KEY.esc}${KEY.esc}`);
  await app.press(`/plugin:kit${KEY.enter}aPa`);
  expect(read()).toContain('[copy*, "!copy-ads", kit] #');
  await app.press(`sall${KEY.enter}`);
  expect(read()).toContain('  all: [copy-ads, copy-edit, tests, bare, kit, small]\n');
  expect(app.cursor()).toMatch(/^all active/);
});
