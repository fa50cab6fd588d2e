// Only a power cut shows a missing flush, so these tests check the order of the system calls.
import '../support/faults.mjs';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { isChanging, onEachStep } from '../support/faults.mjs';
import { KINDS, switchFor, world } from './world.ts';

/** Runs a command, and gives each step with the files that had been written but not flushed before it. */
async function recordSteps(box, args) {
  const steps = [];
  const unflushed = new Set();
  const stop = onEachStep((step) => {
    if (!isChanging(step)) return;
    steps.push({ ...step, unflushed: [...unflushed] });
    if (step.call === 'write') unflushed.add(step.paths[0]);
    if (step.call === 'copyFile') unflushed.add(step.paths[1]);
    if (step.call === 'fsync') unflushed.delete(step.paths[0]);
  });
  expect(await box.run(...args).finally(stop)).toMatchObject({ code: 0 });
  // A draft is the editor's to save, and the lock need not outlive a power cut.
  const isScratch = (file) => file.includes('/drafts/') || file.startsWith(box.lock);
  return steps
    .filter(({ paths }) => !isScratch(paths[0]))
    .map((step) => ({ ...step, unflushed: step.unflushed.filter((file) => !isScratch(file)) }));
}

test.each(KINDS)('%s is on the disk at each point that relies on it', async (_, change) => {
  const box = await world();
  for (const args of [change, ['undo', '1'], ['redo', '1']]) {
    const steps = await recordSteps(box, args);
    const entryAt = steps.findIndex(({ call, paths }) => call === 'write' && paths[0] === box.journal);
    const outcomeAt = steps.findLastIndex(({ call, paths }) => call === 'write' && paths[0] === box.journal);
    expect(steps[entryAt].unflushed, 'kept and staged files, as the entry is written').toEqual([]);

    const changing = steps.filter(
      ({ call, paths }) => call === 'rename' || (call === 'unlink' && !paths[0].startsWith(box.state)),
    );
    expect(changing.length).toBeGreaterThan(0);
    for (const step of changing) {
      const at = steps.indexOf(step);
      expect(at).toBeGreaterThan(entryAt);
      expect(step.unflushed, `the entry and the new file, at the ${step.call} of ${step.paths}`).toEqual([]);
      const flushedNext = steps.slice(at, outcomeAt).flatMap(({ call, paths }) => (call === 'fsync' ? paths : []));
      expect(flushedNext, 'the folder, before the outcome').toContain(path.dirname(step.paths.at(-1)));
    }
  }
});

const flushedIn = (steps) => steps.flatMap(({ call, paths }) => (call === 'fsync' ? paths : []));

test('an installed folder is flushed with all that it holds before it is moved into place', async () => {
  const box = await world();
  const steps = await recordSteps(box, ['install', '~/offered']);
  const moveAt = steps.findIndex(({ call, paths }) => call === 'rename' && paths[1].endsWith('/offered'));
  const [staged] = steps[moveAt].paths;
  const entries = ['.', 'SKILL.md', 'scripts', 'scripts/run.sh'].map((name) => path.join(staged, name));
  expect(flushedIn(steps.slice(0, moveAt))).toEqual(expect.arrayContaining(entries));
});

test('where a settings file is a link, the folder of the real file is flushed', async () => {
  const box = await world();
  const real = box.write('home/dotfiles/gemini.json', '{}');
  fs.rmSync(box.settingsOf('gemini'));
  fs.symlinkSync(real, box.settingsOf('gemini'));
  const steps = await recordSteps(box, switchFor('gemini'));
  const renameAt = steps.findIndex(({ call, paths }) => call === 'rename' && paths[1] === real);
  expect(renameAt).toBeGreaterThan(0);
  expect(flushedIn(steps.slice(renameAt))).toContain(path.dirname(real));
});
