// The app while its worker is slow, is writing, or dies. Each test loads a script of its own into that worker.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { CLI } from '../support/built.mjs';
import { sandbox } from '../support/sandbox.ts';
import { cursorOn, opened } from './start.ts';

const ids = (count) => Array.from({ length: count }, (_, at) => `skill-${String(at).padStart(3, '0')}`);

/** Opens the app. The script sees `fs`, `pause(ms)`, and `isArmed()`, which is true from `arm()` on. */
async function openWith(script, count = 2) {
  const box = sandbox();
  for (const id of ids(count)) box.skill(`user:agents:${id}`);
  const flag = path.join(box.top, 'armed');
  const preload = box.write(
    'preload.cjs',
    `const fs = require('node:fs');
    const pause = (ms) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
    const isArmed = () => fs.existsSync(${JSON.stringify(flag)});
    if (!require('node:worker_threads').isMainThread) { ${script} }`,
  );
  // A second agent, whose skills a removal must scan.
  box.write('home/.codex/auth.json', '{}');
  box.write('home/.codex/config.toml', '');
  const app = await opened(box, { command: [process.execPath, '--require', preload, CLI] });
  return { box, app, arm: () => fs.writeFileSync(flag, ''), disarm: () => fs.rmSync(flag) };
}

/** Each look at the disk takes so long that a scan would outlast the test. */
const SLOW_DISK = `for (const call of ['lstatSync', 'statSync', 'readdirSync']) {
  const real = fs[call];
  fs[call] = (...args) => (isArmed() && globalThis.isAsked && pause(200), real(...args));
}
require('node:worker_threads').parentPort.on('message', ({ method }) => { globalThis.isAsked ||= method === 'preview'; });`;

test('during a long job the cursor moves and its detail comes, other keys say why not, and esc cancels', async () => {
  const { box, app, arm, disarm } = await openWith(SLOW_DISK, 200);
  arm();
  app.press('X');
  expect(await app.until('Planning the change')).toContain('esc cancel');

  app.press('j');
  await app.until(/│ skill-106.*│ It needs/s);
  app.press('G');
  await app.until(cursorOn('skill-104'));
  app.press(' ');
  await app.until('Wait for that, or press esc to cancel it.');

  app.press('\x1b');
  await app.until('Cancelled. Nothing was changed.');
  disarm();
  app.press('p');
  // The worker has got past the cancelled plan, and no dialog came of it.
  expect(await app.until('Pinned skill-104')).not.toContain('Remove');
  expect(fs.existsSync(box.fileOf('user:agents:skill-105'))).toBe(true);
});

test('ctrl+c ends the app in the middle of a long job', async () => {
  const { app, arm } = await openWith(SLOW_DISK, 200);
  arm();
  app.press('X');
  await app.until('Planning the change');
  app.press('\x03');
  expect(await app.exited).toMatchObject({ exitCode: 0 });
});

/** Stops just before the settings file is replaced, when the journal already names the change. */
const stoppingInWrite = (whileStopped) => `const rename = fs.renameSync;
  fs.renameSync = (from, to) => {
    if (isArmed() && to.endsWith('skills-state.json')) { ${whileStopped}; pause(1500); }
    return rename(from, to);
  };`;

function expectWholeChange(box) {
  const journal = path.join(box.home, '.local/state/skilltop/journal.jsonl');
  expect(box.json('list').skills.map(({ enabled }) => enabled)).toEqual([false, true]);
  expect(fs.readFileSync(journal, 'utf8').trimEnd().split('\n').at(-1)).toContain('"applied"');
  expect(fs.existsSync(`${journal}.lock`)).toBe(false);
}

test.each(['SIGTERM', 'SIGHUP', 'SIGINT'])('%s in the middle of a write lets it finish', async (signal) => {
  const { box, app, arm } = await openWith(stoppingInWrite(`process.kill(process.pid, '${signal}')`));
  arm();
  app.press(' ');
  await app.exited;
  expectWholeChange(box);
});

test('the cursor moves during a write, and ctrl+c lets it finish', async () => {
  const { box, app, arm } = await openWith(stoppingInWrite("fs.writeFileSync(__dirname + '/writing', '')"));
  arm();
  app.press(' ');
  await expect.poll(() => fs.existsSync(path.join(box.top, 'writing')), { timeout: 20_000 }).toBe(true);
  app.press('j');
  expect(await app.until(cursorOn('skill-001'))).not.toContain('Disabled');
  app.press('\x03');
  expect(await app.exited).toMatchObject({ exitCode: 0 });
  expectWholeChange(box);
});

test('a worker that dies is reported, and enter starts another', async () => {
  const { box, app, arm, disarm } = await openWith(
    "setInterval(() => { if (isArmed()) throw new Error('out of luck'); }, 20);",
  );
  arm();
  expect(await app.until('has stopped: out of luck')).toContain('enter start it again');
  app.press(' ');
  await app.until('Press enter to start it again, or q to quit.');

  disarm();
  box.skill('user:agents:later');
  app.press('\r');
  expect(await app.until('1 of 3')).not.toContain('has stopped');
});
