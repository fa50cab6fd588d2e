import fs from 'node:fs';
import { PassThrough } from 'node:stream';
import { expect, onTestFinished, test, vi } from 'vitest';
import { readKeys } from '../../src/app/tui/terminal/keys.ts';
import { library, numbered } from '../app/libraries.ts';
import { CLI } from '../support/built.mjs';
import { clickOn, wheel } from '../support/screen.tsx';
import { cursorOn, opened } from './start.ts';

const tracking = (app) => app.terminal.modes.mouseTrackingMode;

test('a flood of the wheel ends on the last row, and a click picks another', async () => {
  const box = library(...numbered(60));
  const app = await opened(box);
  expect(tracking(app)).toBe('vt200');
  app.press(wheel(5000, 10, 10));
  app.press(clickOn(await app.until(cursorOn('skill-60')), 'skill-55'));
  await app.until(cursorOn('skill-55'));
  expect(fs.existsSync(box.stateFile)).toBe(false);
});

test('a report is one move wherever a read cuts it, also after a pause', () => {
  vi.useFakeTimers();
  onTestFinished(vi.useRealTimers);
  const reports = wheel(2, 10, 10);
  for (let cut = 2; cut < reports.length; cut++) {
    const [input, keys] = [new PassThrough(), []];
    readKeys(input, (read) => keys.push(...read));
    input.emit('data', reports.slice(0, cut));
    vi.advanceTimersByTime(300);
    input.emit('data', reports.slice(cut));
    expect(keys.reduce((sum, { pointer }) => sum + pointer.notches, 0)).toBe(2);
  }
});

test('the palette turns it off, for later runs too, and keeps the other picks', async () => {
  const box = library('a');
  const picks = box.write('home/.local/state/skilltop/picks.json', '{"version":1,"host":"maka","windows":{}}');
  const app = await opened(box);
  for (const key of ':mouse') {
    const before = app.screen();
    app.press(key);
    await app.until((screen) => screen !== before);
  }
  await app.until(cursorOn('Turn the mouse'));
  app.press('\r');
  await app.until('The mouse is off');
  expect(tracking(app)).toBe('none');
  expect(JSON.parse(fs.readFileSync(picks, 'utf8'))).toEqual({ version: 1, host: 'maka', windows: {}, mouse: false });
  expect(tracking(await opened(box))).toBe('none');
});

test('it is off while the editor runs', async () => {
  const box = library('a');
  const editor = box.write('editor.sh', 'echo editing; read end');
  const app = await opened(box, { env: { PATH: process.env.PATH, EDITOR: `sh ${editor}` } });
  app.press('e');
  await app.until('editing');
  expect(tracking(app)).toBe('none');
  app.press('\r');
  await app.until('q quit');
  expect(tracking(app)).toBe('vt200');
});

test('the Linux console is not asked for it', async () => {
  const box = library('a');
  const app = await opened(box, { command: ['/usr/bin/env', 'TERM=linux', process.execPath, CLI] });
  expect(app.output()).not.toContain('?1000');
});

test('the project that the app opens in is remembered', async () => {
  const box = library('a');
  await opened(box);
  const stored = () => JSON.parse(fs.readFileSync(`${box.home}/.local/state/skilltop/projects.json`, 'utf8'));
  await expect.poll(stored, { timeout: 20_000 }).toEqual({ version: 1, projects: [box.project] });
});
