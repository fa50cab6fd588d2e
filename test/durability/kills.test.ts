// Real processes, killed at random steps. SEED picks other steps.
import '../support/faults.mjs';
import fs from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { tryLock } from '../../src/runtime/disk/lock.ts';
import { isChanging, onEachStep } from '../support/faults.mjs';
import { expectNothingTorn } from './checks.ts';
import { KINDS, world } from './world.ts';

const SEED = Number(process.env.SEED ?? 20_270_102);

async function stepsOf(box, args) {
  let steps = 0;
  const stop = onEachStep((step) => {
    if (isChanging(step)) steps++;
  });
  expect(await box.run(...args).finally(stop)).toMatchObject({ code: 0 });
  return steps;
}

test.each(KINDS.map((kind, n) => [...kind, n]))('%s, or its undo, survives a kill', async (_name, change, n) => {
  const box = await world();
  for (const [turn, args] of [change, ['undo', '1']].entries()) {
    const [old, oldIds, back] = [box.files(), box.ids(), box.checkpoint()];
    const steps = await stepsOf(box, args);
    const [fresh, forward] = [box.files(), box.checkpoint()];
    const [step] = fc.sample(fc.noBias(fc.integer({ min: 2, max: steps })), { seed: SEED + 2 * n + turn, numRuns: 1 });
    const label = `${args[0]}, killed at step ${step}`;
    back();
    expect(await box.spawn(args, { KILL_AT_STEP: String(step) }).ended, label).toMatchObject({ signal: 'SIGKILL' });
    expectNothingTorn(box.files(), old, fresh, label);

    for (const next of [['new', 'later'], ['undo']]) expect(await box.run(...next), label).toMatchObject({ code: 0 });
    expect(box.files(), label).toEqual(box.ids().length - 2 > oldIds.length ? fresh : old);
    expect(box.unsettled()).toEqual([]);
    expect(fs.existsSync(box.lock)).toBe(false);
    forward();
  }
});

test("a dead writer's lock holds nobody up", async () => {
  const box = await world();
  await box.spawn(['pin', 'both'], { KILL_AT_STEP: '5' }).ended;
  expect(fs.readdirSync(box.lock)).toHaveLength(1);
  const lock = tryLock(box.journal);
  expect(lock).toHaveProperty('release');
  lock.release();
  expect(fs.existsSync(box.lock)).toBe(false);
});

test('a command that was killed between two moves can be given again', async () => {
  const box = await world();
  const args = ['remove', 'solo', 'spare'];
  const back = box.checkpoint();
  const steps = await stepsOf(box, args);
  const fresh = box.files();
  for (let step = steps; !fs.existsSync(box.fileOf('user:maka:spare')); step--) {
    back();
    await box.spawn(args, { KILL_AT_STEP: String(step) }).ended;
  }
  expect(fs.existsSync(box.fileOf('user:maka:solo'))).toBe(false);
  expect(await box.run(...args)).toMatchObject({ code: 0 });
  expect(box.files()).toEqual(fresh);
});
