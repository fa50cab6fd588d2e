// Only a power cut shows a missing flush, so these tests check the order of the system calls.
import '../support/faults.mjs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { isChanging, onEachStep } from '../support/faults.mjs';
import { KINDS, world } from './world.ts';

/** Runs a command, and gives each step with the files that had been written but not flushed before it. */
async function recordSteps(box, args) {
  const steps = [];
  const unflushed = new Set();
  const stop = onEachStep((step) => {
    if (!isChanging(step)) return;
    steps.push({ ...step, unflushed: [...unflushed] });
    if (step.call === 'write') unflushed.add(step.paths[0]);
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
