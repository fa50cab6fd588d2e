import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { ctrl, KEY, openApp } from '../support/screen.tsx';
import { crowded, library, SMALL } from './libraries.ts';

const disabledIn = (box) =>
  Object.entries(box.readState().skills).flatMap(([ref, { enabled }]) => (enabled ? [] : ref.split(':')[2]));

describe('one skill', () => {
  test('space says who entered and left, and the row stays put', async () => {
    const box = crowded();
    const app = await openApp(box, SMALL);
    await app.press('jj ');
    expect(app.status()).toBe('Disabled alder: doum enters whole. It holds in all your projects. u to undo');
    expect(app.rows()[2]).toBe('disabled alder');
    expect(disabledIn(box)).toEqual(['alder']);
    await app.press(' ');
    expect(app.status()).toContain('Enabled alder: it enters whole; doum is dropped.');
  });

  test('p brings in a skill that was dropped', async () => {
    const box = crowded();
    const app = await openApp(box, SMALL);
    await app.press('jp');
    expect(app.status()).toBe(
      'Pinned elm: it enters whole; cedar is dropped. It holds in all your projects. u to undo',
    );
    expect(app.cursor()).toBe('★ whole elm');
    expect(box.readState().skills['user:agents:elm'].pinned).toBe(true);
    await app.press('p');
    expect(app.cursor()).toBe('dropped elm');
  });

  test('keys that come during a write wait for it', async () => {
    const box = library('a', 'b', 'c');
    await (await openApp(box)).press(' jj ');
    expect(disabledIn(box)).toEqual(['a', 'c']);
  });

  test('u and ctrl+r undo and redo, also after a restart', async () => {
    const box = library('a');
    await (await openApp(box)).press(' ');
    const written = fs.readFileSync(box.stateFile, 'utf8');
    const app = await openApp(box);
    await app.press('u');
    expect(app.status()).toBe('Undid "disable a": it enters whole. It holds in all your projects. ctrl+r to redo');
    expect(fs.existsSync(box.stateFile)).toBe(false);
    await app.press(ctrl('r'));
    expect(app.cursor()).toBe('disabled a');
    expect(fs.readFileSync(box.stateFile, 'utf8')).toBe(written);
  });

  test('a dry run says what it would do, and writes nothing', async () => {
    const box = library('a');
    const app = await openApp(box, { dryRun: true });
    await app.press(' ');
    expect(app.header()).toContain('dry run');
    expect(app.status()).toBe('Dry run: this would disable a: no other skill changes. Nothing was written.');
    expect(fs.existsSync(box.stateFile)).toBe(false);
  });

  test('a broken state file is reported and left alone', async () => {
    const box = library('a');
    box.writeState('{\n  oops');
    const app = await openApp(box);
    expect(app.lines().slice(2, 4).join('')).toMatch(/cannot read its state file.*line 2/);
    await app.press(' ');
    expect(app.status()).toContain('Mend or remove ~/workspace/.maka/skills-state.json');
    expect(fs.readFileSync(box.stateFile, 'utf8')).toBe('{\n  oops');
  });
});

describe('marked rows', () => {
  test('the change is shown first, and is one step to undo', async () => {
    const box = crowded();
    const app = await openApp(box, SMALL);
    await app.press('jjxjx ');
    expect(app.body()).toContain('Disable 2 skills?');
    expect(app.body()).toContain('They leave the catalog: alder, birch 2 others enter whole: doum, elm');
    expect(fs.existsSync(box.stateFile)).toBe(false);
    await app.press(KEY.enter);
    expect(disabledIn(box)).toEqual(['alder', 'birch']);
    expect(app.screen()).not.toContain('●');
    await app.press('u');
    expect(fs.existsSync(box.stateFile)).toBe(false);
  });

  test('esc leaves the dialog, and then the marks', async () => {
    const box = library('a', 'b');
    const app = await openApp(box);
    await app.press('a p');
    expect(app.status()).toBe('Press enter to apply this, or esc to leave it.');
    await app.press(KEY.esc);
    expect(app.status()).toBe('2 marked');
    expect(await app.press(KEY.esc)).not.toContain('●');
    expect(fs.existsSync(box.stateFile)).toBe(false);
  });

  test('v marks a range', async () => {
    const box = library('a', 'b', 'c', 'd', 'e');
    await (await openApp(box)).press('Gkvkkvg y');
    expect(disabledIn(box)).toEqual(['b', 'c', 'd']);
  });

  test('a marks only the valid skills that the filter shows', async () => {
    const box = library('pdf-a', 'pdf-b', 'other');
    box.skill('user:agents:pdf-broken', 'No frontmatter.');
    await (await openApp(box)).press(`/pdf${KEY.enter}a y`);
    expect(disabledIn(box)).toEqual(['pdf-a', 'pdf-b']);
  });

  test.each([
    ['is removed', (box) => fs.rmSync(path.dirname(box.fileOf('user:agents:a')), { recursive: true })],
    ['turns invalid', (box) => box.skill('user:agents:a', 'No frontmatter.')],
  ])('a mark goes when its skill %s', async (_what, spoil) => {
    const box = library('a', 'bb');
    const app = await openApp(box);
    await app.press('xj');
    spoil(box);
    await app.rescan();
    await app.press(' ');
    expect(app.status()).toContain('Disabled bb');
  });

  test('an open dialog follows the disk', async () => {
    const box = crowded();
    const app = await openApp(box, SMALL);
    await app.press('jjxjx ');
    box.skill('user:agents:elm', 'No frontmatter.');
    await app.rescan();
    expect(app.body()).toMatch(/1 other enters whole: doum/);
  });

  test('an open dialog closes when one of its skills is gone', async () => {
    const box = library('a', 'b', 'c');
    const app = await openApp(box);
    await app.press('a ');
    box.skill('user:agents:a', 'No frontmatter.');
    expect(await app.rescan()).not.toContain('Disable 3 skills?');
    await app.press(' ');
    expect(app.body()).toContain('Disable 2 skills?');
  });
});

test('a changed row stays under a filter that it no longer matches, so space twice puts it back', async () => {
  const box = library('a', 'b');
  const app = await openApp(box);
  await app.press('/is:enabled\r ');
  expect(app.rows()).toEqual(['disabled a', 'whole b']);
  await app.press(' ');
  expect((await box.view()).inventory.skills.map(({ enabled }) => enabled)).toEqual([true, true]);
});

test('a pin that brings nothing in says what keeps the skill out', async () => {
  const app = await openApp(library('a'));
  await app.press(' p');
  expect(app.status()).toContain('It is still disabled.');
});
