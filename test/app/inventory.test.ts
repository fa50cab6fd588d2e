import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { ctrl, KEY, openApp } from '../support/screen.tsx';
import { crowded, library, numbered, SMALL, sandbox } from './libraries.ts';

describe('the list', () => {
  test('opens with the broken skills first, and names every other status', async () => {
    const box = library('off', 'twin', 'zebra');
    box.skill('project:maka:twin');
    box.skill('user:agents:broken', 'No frontmatter.');
    box.skill('user:agents:browse', { 'required-tools': ['Browser'] });
    box.cli('disable', 'off');
    const app = await openApp(box, { context: { offered: { tools: [], capabilities: [] } } });
    expect(app.rows()).toEqual([
      'invalid broken',
      'whole twin',
      'whole zebra',
      'incompatible browse',
      'shadowed twin',
      'disabled off',
    ]);
    expect(app.cursor()).toBe('invalid broken');
    expect(app.tabs()).toContain('Inventory 6 2 Budget');
  });

  test('an empty library says where skilltop looked, until a skill appears', async () => {
    const box = sandbox();
    const app = await openApp(box);
    for (const text of ['finds no skills', '~/.agents/skills', '~/.maka/skills', '~/workspace/skills', '--demo'])
      expect(app.body()).toContain(text);
    box.skill('user:agents:first');
    await app.rescan();
    expect(app.cursor()).toBe('whole first');
    expect(app.status()).toBe('Changed on disk: first enters whole.');
  });

  test('the keys that move stop at both ends', async () => {
    const app = await openApp(library(...numbered(40)));
    await app.press('BB');
    const steps = [
      ['k', 1],
      [`j${KEY.down}`, 3],
      [KEY.up, 2],
      [ctrl('d'), 10],
      [KEY.pageDown, 26],
      [ctrl('u'), 18],
      [KEY.pageUp, 2],
      ['Gj', 40],
      ['g', 1],
      [KEY.end, 40],
      [KEY.home, 1],
    ];
    for (const [keys, row] of steps) {
      expect(await app.press(keys)).toContain(` ${row} of 40 rows ─`);
      expect(app.cursor()).toContain(numbered(40)[row - 1]);
    }
  });

  test('tab and shift+tab go round the panes', async () => {
    const app = await openApp(library('one'));
    expect(await app.press(KEY.tab)).toContain('(whole catalog)');
    expect(await app.press(KEY.tab)).toContain('Nothing needs review');
    expect(await app.press(KEY.tab)).toContain('No receipts yet');
    expect(await app.press(KEY.tab)).toContain('VERDICT');
    expect(await app.press(KEY.shiftTab)).toContain('No receipts yet');
  });
});

describe('the detail', () => {
  test('says why a skill is left out and what pinning it would do', async () => {
    const app = await openApp(crowded(), SMALL);
    await app.press('j');
    expect(app.detail()).toContain('Dropped It needs ~1,160 tokens');
    expect(app.detail()).toContain('It fits in a 400k window.');
    await app.press('JJJJ');
    expect(app.detail()).toContain('p pin: whole, +1 dropped');
  });

  test('gives the line at which an invalid file goes wrong', async () => {
    const box = sandbox();
    box.skill('user:agents:bad', '---\nname: bad\ndescription: Use when: it breaks\n---\n');
    expect((await openApp(box)).detail()).toContain('Maka skips it. Line 3:');
  });

  test('scrolls with J and K, and starts at the top for the next row', async () => {
    const box = library('second');
    box.skill('user:agents:first', {}, numbered(40).join('\n'));
    const app = await openApp(box);
    await app.press('J'.repeat(30));
    expect(app.detail()).toMatch(/skill-40$/);
    await app.press('K');
    expect(app.detail()).not.toContain('skill-40');
    await app.press('jk');
    expect(app.detail()).toMatch(/^first Whole/);
  });

  test('z gives it the whole screen, and esc goes back', async () => {
    const app = await openApp(library('one', 'two'));
    expect(await app.press('z')).not.toContain('VERDICT');
    expect(app.body()).toContain('Do the thing.');
    await app.press(KEY.esc);
    expect(app.cursor()).toBe('whole one');
  });
});

describe('the cursor keeps its skill', () => {
  test('when another appears above it', async () => {
    const box = library('b', 'c', 'd');
    const app = await openApp(box);
    await app.press('j');
    box.skill('user:agents:a');
    await app.rescan();
    expect(app.rows()).toHaveLength(4);
    expect(app.cursor()).toBe('whole c');
  });

  test('when its folder is renamed', async () => {
    const box = library('a', 'b', 'c');
    const app = await openApp(box);
    await app.press('j');
    fs.renameSync(path.dirname(box.fileOf('user:agents:b')), path.join(box.rootOf('user:agents'), 'z'));
    await app.rescan();
    expect(app.detail()).toContain('~/.agents/skills/z/');
  });

  test('or takes the next when it is removed', async () => {
    const box = library('a', 'b', 'cc');
    const app = await openApp(box);
    await app.press('j');
    fs.rmSync(path.dirname(box.fileOf('user:agents:b')), { recursive: true });
    await app.rescan();
    expect(app.cursor()).toBe('whole cc');
    expect(app.status()).toBe('Changed on disk: b leaves the catalog.');
  });
});

test('a change on disk while a key is held shows at once, and stays', async () => {
  const box = library('a', 'b');
  const app = await openApp(box);
  await app.holding('j', async () => {
    box.skill('user:agents:c');
    await app.rescan();
    expect(app.rows()).toHaveLength(3);
  });
  expect(app.rows()).toHaveLength(3);
});
