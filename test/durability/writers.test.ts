import '../support/faults.mjs';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { tryLock, withLock } from '../../src/runtime/disk/lock.ts';
import { onEachStep, systemError } from '../support/faults.mjs';
import { cursorOn, opened } from '../terminal/start.ts';
import { nextWriter } from './checks.ts';
import { HOST_IDS, SETTINGS, switchFor, world } from './world.ts';

const PATIENT = { timeout: 30_000 };

async function disabledIn(box, host) {
  const { skills } = JSON.parse((await box.run('list', '--json', '--host', host)).stdout);
  return skills.filter(({ enabled }) => !enabled).map(({ id }) => id);
}

test('24 commands and apps at once keep all 24 changes', async () => {
  const box = await world();
  const ids = Array.from({ length: 24 }, (_, n) => `w${n + 10}`);
  for (const id of ids) box.add(`home/.agents/skills/${id}`);
  const start = box.files();
  const [byApp, byCommand] = [ids.slice(0, 4), ids.slice(4)];
  const apps = await Promise.all(
    byApp.map(async (id) => {
      const app = await opened(box);
      app.press(`/${id}\r`);
      await app.until(cursorOn(` ${id} `));
      return app;
    }),
  );
  // Half of them contend for one file.
  const hostOf = (id) =>
    ids.indexOf(id) < 12 ? 'maka' : HOST_IDS.filter((host) => host !== 'claude').at(ids.indexOf(id) % 5);

  // The lock is the starting line: all have planned from the same bytes by the time that it is let go.
  const commands = await withLock(box.journal, async () => {
    const started = byCommand.map((id) => box.spawn(['disable', id, '--host', hostOf(id)], { TELL_OF_LOCK: '1' }));
    await Promise.all(started.map(({ atLock }) => atLock));
    for (const app of apps) app.press(' ');
    return started;
  });
  for (const { ended } of commands) expect(await ended).toMatchObject({ code: 0, stderr: '' });
  await expect.poll(box.ids, PATIENT).toHaveLength(24);
  for (const app of apps) app.press('q');
  for (const { exited } of apps) expect(await exited).toMatchObject({ exitCode: 0 });

  for (const host of new Set(ids.map(hostOf)))
    expect(await disabledIn(box, host)).toEqual(expect.arrayContaining(ids.filter((id) => hostOf(id) === host)));
  expect(box.ids()).toEqual(ids.map((_, n) => String(n + 1)));
  for (const id of box.ids().toReversed()) expect(await box.run('undo', id)).toMatchObject({ code: 0 });
  expect(box.files()).toEqual(start);
}, 120_000);

describe('a removal of many skills', () => {
  /** Starts it, and sends it a signal when about half of them have gone. */
  async function signalled(signal) {
    const box = await world();
    for (let n = 0; n < 40; n++) box.add(`home/.maka/skills/old${n}`);
    const left = () => fs.readdirSync(box.rootOf('user:maka')).filter((name) => name.startsWith('old')).length;
    const start = box.files();
    const removal = box.spawn(['remove', '--filter', 'old'], { KILL_AT_STEP: '20', KILL_WITH: signal });
    return { box, left, start, removal };
  }

  test('keeps the lock while it is paused, however old the lock looks', async () => {
    const { box, left, start, removal } = await signalled('SIGSTOP');
    await expect.poll(() => fs.readFileSync(`/proc/${removal.child.pid}/stat`, 'utf8'), PATIENT).toMatch(/\) T /);
    const halfway = left();
    expect(halfway).toBeGreaterThan(0);
    expect(halfway).toBeLessThan(40);
    for (const name of ['', ...fs.readdirSync(box.lock)]) fs.utimesSync(path.join(box.lock, name), 1000, 1000);

    const clock = vi.spyOn(performance, 'now').mockImplementation(() => clock.mock.calls.length * 20_000);
    const refused = await box.run('pin', 'both').finally(() => clock.mockRestore());
    expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining(`process ${removal.child.pid} `) });
    expect(left()).toBe(halfway);

    const waiting = box.spawn(['pin', 'both'], { TELL_OF_LOCK: '1' });
    await waiting.atLock;
    removal.child.kill('SIGCONT');
    for (const { ended } of [removal, waiting]) expect(await ended).toMatchObject({ code: 0 });
    expect([left(), box.ids()]).toEqual([0, ['1', '2']]);
    for (const _change of box.ids()) expect(await box.run('undo')).toMatchObject({ code: 0 });
    expect(box.files()).toEqual(start);
  });

  test.each(['SIGINT', 'SIGTERM', 'SIGHUP'])('ends whole after %s, and says so', async (signal) => {
    const { box, left, removal } = await signalled(signal);
    expect(await removal.ended).toMatchObject({ code: 0, stdout: expect.stringContaining('Removed 40 skills') });
    expect([left(), box.unsettled()]).toEqual([0, []]);
  });
});

describe("another process's claim on the lock", () => {
  /** Puts in a claim like that of a running process, with some of its fields replaced. */
  async function claimed(fields) {
    const box = await world();
    const running = box.spawn(['pin', 'both'], { KILL_AT_STEP: '3', KILL_WITH: 'SIGSTOP' });
    await expect.poll(() => fs.readFileSync(`/proc/${running.child.pid}/stat`, 'utf8'), PATIENT).toMatch(/\) T /);
    const [name] = fs.readdirSync(box.lock);
    fs.renameSync(path.join(box.lock, name), path.join(box.lock, Object.assign(name.split(','), fields).join(',')));
    return tryLock(box.journal);
  }
  const NO_PROCESS = '99999999';

  test.each([
    ['runs', {}],
    ['is on another machine', { 0: NO_PROCESS, 1: 'elsewhere' }],
    ['is in another container', { 0: NO_PROCESS, 3: '1' }],
  ])('holds if that %s', async (_title, fields) => expect(await claimed(fields)).toHaveProperty('heldBy'));

  test.each([
    ['has ended', { 0: NO_PROCESS }],
    ['ran before a reboot', { 2: 'earlier' }],
    ['has left its id to another', { 4: '1' }],
  ])('is void if that %s', async (_title, fields) => expect(await claimed(fields)).toHaveProperty('release'));
});

/** Runs a command, and `act` at its first step that meets the test. */
async function meanwhile(box, args, isMoment, act) {
  let acted = false;
  const stop = onEachStep((step) => {
    if (!acted && !isMoment(step)) return;
    const isFirst = !acted;
    acted = true;
    act(step, isFirst);
  });
  const result = await box.run(...args).finally(stop);
  expect(acted).toBe(true);
  return result;
}

const rewrite = (file) => fs.writeFileSync(file, fs.readFileSync(file, 'utf8').replace('first', 'second'));

const isBeside = (file) => (step) => step.call === 'write' && step.paths[0].startsWith(`${file}.`);

describe.each(HOST_IDS)('%s rewrites its settings', (host) => {
  async function start() {
    const box = await world();
    const file = box.write(box.settingsOf(host), SETTINGS[host]('first'));
    async function expectBoth() {
      expect(fs.readFileSync(file, 'utf8')).toContain('second');
      expect(await disabledIn(box, host)).toContain('both');
      expect(await box.run('undo', '--host', host)).toMatchObject({ code: 0 });
      expect(fs.readFileSync(file, 'utf8')).toContain('second');
      expect(await disabledIn(box, host)).not.toContain('both');
    }
    return { box, file, expectBoth };
  }

  test('between plan and apply, and both changes are kept', async () => {
    const { box, file, expectBoth } = await start();
    const back = box.checkpoint();
    for (const args of [switchFor(host), ['disable', 'both', '--host', 'all']])
      for (const isMoment of [({ paths }) => paths[0] === box.lock, isBeside(file)]) {
        back();
        expect(await meanwhile(box, args, isMoment, () => rewrite(file))).toMatchObject({ code: 0 });
        await expectBoth();
      }
  });

  test('after a writer died with only the outcome to record, and the change can be undone', async () => {
    const { box, file, expectBoth } = await start();
    await box.run(...switchFor(host));
    fs.writeFileSync(box.journal, fs.readFileSync(box.journal, 'utf8').split('\n')[0]);
    rewrite(file);
    await nextWriter(box);
    await expectBoth();
  });
});

test.each([
  ['fails', (_step, isFirst) => isFirst],
  ['dies', () => true],
])('a change for all that %s is taken back also from settings that were rewritten meanwhile', async (_title, fails) => {
  const box = await world();
  const earlier = HOST_IDS.slice(0, -1);
  for (const host of earlier) box.write(box.settingsOf(host), SETTINGS[host]('first'));
  const isLast = isBeside(box.settingsOf(HOST_IDS.at(-1)));
  const result = await meanwhile(box, ['disable', 'both', '--host', 'all'], isLast, (step, isFirst) => {
    if (isFirst) for (const host of earlier) rewrite(box.settingsOf(host));
    if (fails(step, isFirst)) throw systemError('EIO', step);
  });
  expect(result.code).toBe(1);
  await nextWriter(box);
  expect(box.ids()).toEqual([]);
  for (const host of earlier) {
    expect(await disabledIn(box, host), host).not.toContain('both');
    expect(fs.readFileSync(box.settingsOf(host), 'utf8')).toContain('second');
  }
});
