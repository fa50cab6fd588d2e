import fs from 'node:fs';
import { expect, test } from 'vitest';
import { library, sandbox } from '../app/libraries.ts';
import { CLI } from '../support/built.mjs';
import { cursorOn, opened } from './start.ts';

// The shell outlives the app, and reports its exit status and the terminal's line settings.
const REPORT = 'echo "status $?"; [ "$(stty -g)" = "$before" ] && echo "settings kept" || echo "settings lost"';

const inShell = (box, script, nodeOptions = []) =>
  opened(box, {
    command: ['/bin/sh', '-c', `before=$(stty -g); ${script}; read end`, 'sh', process.execPath, ...nodeOptions, CLI],
    env: { PATH: process.env.PATH },
  });

async function expectRestored(app) {
  expect(await app.until(/settings (kept|lost)/)).toContain('settings kept');
  expect(app.terminal.buffer.active.type).toBe('normal');
  expect(app.terminal.modes).toMatchObject({
    bracketedPasteMode: false,
    wraparoundMode: true,
    mouseTrackingMode: 'none',
  });
  expect(app.output().lastIndexOf('\x1b[?25h')).toBeGreaterThan(app.output().lastIndexOf('\x1b[?25l'));
}

test.each([
  ['q', 'q'],
  ['ctrl+c', '\x03'],
  ['a change and q', ' q'],
])('the terminal is restored after %s', async (_name, key) => {
  const app = await inShell(library('a'), `"$@"; ${REPORT}`);
  expect(app.terminal.buffer.active.type).toBe('alternate');
  app.press(key);
  await expectRestored(app);
  expect(app.screen().trim()).toBe('status 0\nsettings kept');
});

test.each([
  ['SIGTERM', "process.kill(process.pid, 'SIGTERM')", /status 143/],
  ['a crash', "throw new Error('planned' + ' crash')", /Error: planned crash.*status 1\n/s],
  ['a rejection', "Promise.reject(new Error('planned' + ' crash'))", /Error: planned crash.*status 1\n/s],
])('the terminal is restored after %s, and shows the cause', async (_name, fault, cause) => {
  const box = library('a');
  // A resize reaches the app through the shell, so it serves as the trigger.
  const preload = box.write('preload.mjs', `process.on('SIGWINCH', () => { ${fault}; });`);
  const app = await inShell(box, `"$@"; ${REPORT}`, ['--import', preload]);
  app.resize(120, 50);
  await expectRestored(app);
  expect(app.screen()).toMatch(cause);
});

test.each([
  ['q', (app) => app.press('q')],
  ['a hangup', (app) => app.kill('SIGHUP')],
])("the demo's copy is removed after %s", async (_name, end) => {
  const box = sandbox();
  const app = await opened(box, { args: ['--demo'], env: { TMPDIR: box.project } });
  app.press(' ');
  await app.until('u to undo');
  expect(fs.readdirSync(box.project)).toHaveLength(1);
  end(app);
  await app.exited;
  expect(fs.readdirSync(box.project)).toEqual([]);
  expect(fs.readdirSync(box.home)).toEqual([]);
});

test('ctrl+z gives the terminal back, and fg takes it again', async () => {
  const app = await inShell(library('a', 'b'), `set -m; "$@"; ${REPORT}; read go; fg; echo "ended $?"`);
  app.press('j\x1a');
  await expectRestored(app);
  app.press('\r');
  await app.until(cursorOn(' b '));
  app.press('k');
  await app.until(cursorOn(' a '));
  app.press('q');
  await app.until('ended 0');
});
