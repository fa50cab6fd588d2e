import fs from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { sandbox } from '../support/sandbox.ts';
import { KEY, openApp, paste } from '../support/screen.tsx';
import { library, underReview } from './libraries.ts';

const disabled = (box) => Object.keys(box.readState().skills).filter((ref) => !box.readState().skills[ref].enabled);

test('it runs a command on the row that it was opened from', async () => {
  const box = library('alpha', 'beta');
  const app = await openApp(box);
  expect(app.footer()).toContain(': commands');
  expect(await app.press('j:disable')).toContain('on beta');
  expect(app.cursor()).toMatch(/^space Enable or disable/);
  await app.press(KEY.enter);
  expect(disabled(box)).toEqual(['user:agents:beta']);
});

test.each([
  ['a slip of the finger', 'suspnd', 'ctrl+z'],
  ['swapped letters', 'udno', 'u'],
  ['words in any order', 'window smaller', '-'],
  ['a word too many', 'please redo', 'ctrl+r'],
  ["the footer's word", 'fit', 'f'],
  ['other words', 'switch off', 'space'],
  ['its key', 'X', 'X'],
])('it finds a command by %s', async (_how, text, key) => {
  const app = await openApp(library('alpha'));
  await app.press(`:${text}`);
  expect(app.cursor().split(' ')[0]).toBe(key);
});

test('it says why a command does not apply, or that none matches, and stays open', async () => {
  const box = sandbox();
  box.skill('user:agents:broken', 'No frontmatter.');
  const app = await openApp(box);
  await app.press(`:unpin${KEY.enter}`);
  expect(app.status()).toMatch(/^:unpin broken is invalid/);
  await app.press(`${KEY.esc}:zzzz${KEY.enter}`);
  expect(app.status()).toBe(':zzzz No command matches.');
});

test("another pane's command goes there, and changes no row that the user has not seen", async () => {
  const box = library('alpha');
  const app = await openApp(box);
  await app.press(`4:reverse order${KEY.enter}`);
  expect(app.status()).toContain('in reverse');
  await app.press(`4:unpin${KEY.enter}`);
  expect(app.status()).toBe('That works here, in Inventory. Pick a row, and press p.');
  expect(fs.existsSync(box.stateFile)).toBe(false);
});

test("it leaves out another agent's commands", async () => {
  const listed = async (box) => (await openApp(box, { rows: 120 })).press(':');
  expect(await listed(underReview())).toContain('Pin or unpin');
  expect(await listed(sandbox('gemini'))).not.toContain('Pin or unpin');
});

test('it leaves an overlay and an open range of marks as they were', async () => {
  const app = await openApp(library('a', 'b', 'c'));
  await app.press(`vj:${KEY.esc}j`);
  expect(app.status()).toContain('3 marked');
  await app.press(`?:${KEY.esc}`);
  expect(app.lines().join()).toContain('HELP');
});

test('it does not write to another row when its own has gone', async () => {
  const box = library('alpha', 'beta');
  const app = await openApp(box);
  await app.press(':disable');
  fs.rmSync(box.fileOf('user:agents:alpha').replace('/SKILL.md', ''), { recursive: true });
  await app.rescan();
  await app.press(KEY.enter);
  expect(app.status()).toContain('Nothing changed');
  expect(fs.existsSync(box.stateFile)).toBe(false);
});

test.each([':disable\r', ':pin\r\r', `:${paste('disable')}\r`, ':\r'])(
  '%j in one read writes nothing',
  async (keys) => {
    const box = library('alpha');
    const app = await openApp(box);
    await app.burst(keys);
    expect(app.status()).toContain('as in a paste');
    expect(fs.existsSync(box.stateFile)).toBe(false);
  },
);

test('a command that writes nothing may come in one read', async () => {
  const app = await openApp(library('alpha'));
  await app.burst(':reverse order\r');
  expect(app.status()).toContain('in reverse');
});

test("a paste's line break that comes in a read of its own writes nothing", async () => {
  const box = library('alpha');
  const app = await openApp(box);
  const clock = vi.spyOn(performance, 'now').mockReturnValue(performance.now());
  onTestFinished(() => clock.mockRestore());
  await app.burst(':disable');
  await app.burst('\r');
  expect(app.status()).toContain('as in a paste');
  expect(fs.existsSync(box.stateFile)).toBe(false);
});
