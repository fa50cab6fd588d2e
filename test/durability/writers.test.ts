import '../support/faults.mjs';
import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { withWriteLock } from '../../src/runtime/changes/lock.ts';
import { onEachStep, systemError } from '../support/faults.mjs';
import { cursorOn, opened } from '../terminal/start.ts';
import { nextWriter } from './checks.ts';
import { HOST_IDS, SETTINGS, switchFor, world } from './world.ts';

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
  const commands = await withWriteLock(box.env, async () => {
    const started = byCommand.map((id) => box.spawn(['disable', id, '--host', hostOf(id)], { TELL_OF_LOCK: '1' }));
    await Promise.all(started.map(({ atLock }) => atLock));
    for (const app of apps) app.press(' ');
    return started;
  });
  for (const { ended } of commands) expect(await ended).toMatchObject({ code: 0, stderr: '' });
  await expect.poll(box.ids, { timeout: 30_000 }).toHaveLength(24);
  for (const app of apps) app.press('q');
  for (const { exited } of apps) expect(await exited).toMatchObject({ exitCode: 0 });

  for (const host of new Set(ids.map(hostOf)))
    expect(await disabledIn(box, host)).toEqual(expect.arrayContaining(ids.filter((id) => hostOf(id) === host)));
  expect(box.ids()).toEqual(ids.map((_, n) => String(n + 1)));
  for (const id of box.ids().toReversed()) expect(await box.run('undo', id)).toMatchObject({ code: 0 });
  expect(box.files()).toEqual(start);
}, 120_000);

test("of two who find a dead writer's lock, the slower leaves the quicker one's new lock alone", async () => {
  const box = await world();
  fs.mkdirSync(box.lock);
  box.ageLock();
  let quicker = 'waits';
  let triesSince = 0;
  const stop = onEachStep(({ call, paths, writes }) => {
    if (quicker === 'waits' && writes) {
      quicker = 'writes';
      fs.utimesSync(box.lock, new Date(), new Date());
    } else if (call === 'mkdir' && paths[0] === box.lock && quicker === 'writes' && ++triesSince === 3) {
      quicker = 'is done';
      fs.rmdirSync(box.lock);
    }
  });
  expect(await withWriteLock(box.env, async () => quicker).finally(stop)).toBe('is done');
  expect(fs.readdirSync(box.state)).toEqual([]);
});

test('a lock from before the clock was set back is taken over', async () => {
  const box = await world();
  const tomorrow = new Date(Date.now() + 86_400_000);
  fs.mkdirSync(box.lock);
  fs.utimesSync(box.lock, tomorrow, tomorrow);
  expect(await box.run('pin', 'both')).toMatchObject({ code: 0 });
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
