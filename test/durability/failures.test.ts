// Fails each step of each kind of change, of its undo and of its redo.
import '../support/faults.mjs';
import path from 'node:path';
import { expect, test, vi } from 'vitest';
import { commit } from '../../src/runtime/changes/commit.ts';
import { isChanging, onEachStep, systemError } from '../support/faults.mjs';
import { expectNothingTorn, nextWriter } from './checks.ts';
import { KINDS, world } from './world.ts';

vi.mock('../../src/runtime/changes/commit.ts', { spy: true });

const isInTrash = (entry) => entry.includes('/skilltop/trash/');

/** Which renames a file system leaves to the program. */
const DISKS = {
  'one disk': () => false,
  'two disks': ([from, to]) => isInTrash(from) !== isInTrash(to),
  // A container cannot rename a folder that came with its image.
  'an image': ([from, to]) => isInTrash(from) !== isInTrash(to) || /\/skills\/solo(\/scripts)?$/.test(from),
};

/** Runs `work`, and fails its step number `failing`: once, or from then on as if the writer had died. */
async function withFailure(work, { failing, dies, disk, reads }) {
  let count = 0;
  let failed = null;
  const stop = onEachStep((step) => {
    if (failed && dies) throw systemError('EIO', step);
    if (step.call === 'rename' && DISKS[disk](step.paths)) throw systemError('EXDEV', step);
    if ((isChanging(step) || (reads && count > 0)) && ++count === failing) {
      failed = step;
      step.tear();
      throw systemError(step.writes ? 'ENOSPC' : 'EIO', step);
    }
    // Only a power cut would tell, and it is most of the time.
    return step.call === 'fsync' && 'skip';
  });
  const outcome = await work().finally(stop);
  return { outcome, failed };
}

/** Where it is the tidying that fails, what was to be tidied stays. */
const withoutLeftovers = (files, expected) =>
  Object.fromEntries(
    Object.entries(files).filter(
      ([entry, held]) => entry in expected || !(held.startsWith('folder') || entry.includes(`${path.sep}.skilltop-`)),
    ),
  );

async function failEachStep(box, args, { disk = 'one disk', reads = false }) {
  const [old, oldIds, back] = [box.files(), box.ids(), box.checkpoint()];
  expect(await box.run(...args)).toMatchObject({ code: 0 });
  const [fresh, forward] = [box.files(), box.checkpoint()];
  expect(fresh).not.toEqual(old);
  // The command's own call, without the scans before and after it.
  const call = vi.mocked(commit).mock.calls.findLast(([, , , dryRun]) => !dryRun);
  for (const dies of reads ? [false] : [false, true]) {
    for (let failing = 1; ; failing++) {
      back();
      const { outcome, failed } = await withFailure(() => commit(...call), { failing, dies, disk, reads });
      if (!failed) {
        expect(failing).toBeGreaterThan(5);
        expect(box.files()).toEqual(fresh);
        break;
      }
      const label = `${args[0]}, ${dies ? 'dead from' : 'failing'} step ${failing}: ${failed.call} ${failed.paths}`;
      const atOnce = box.files();
      if (disk !== 'an image') expectNothingTorn(atOnce, old, fresh, label);
      if (!outcome.ok && !reads) expect(outcome.message, label).toMatch(/ENOSPC|EIO/);

      await nextWriter(box);
      const isMade = box.ids().length > oldIds.length;
      const expected = isMade ? fresh : old;
      const wasTidying = !dies && isMade && (['rmdir', 'unlink'].includes(failed.call) || !failed.writes);
      expect(wasTidying ? withoutLeftovers(box.files(), expected) : box.files(), label).toEqual(expected);
      if (outcome.reason !== 'cut_short') expect(isMade, `${label}: ${outcome.message}`).toBe(outcome.ok);
      if (!outcome.ok && !dies) expect(atOnce, label).toEqual(old);
    }
  }
  forward();
}

async function failAllThree(args, options = {}) {
  const box = await world();
  for (const command of [args, ['undo', '1'], ['redo', '1']]) await failEachStep(box, command, options);
}

const kind = (name) => KINDS.find(([title]) => title === name)[1];

test.each(KINDS)('%s is made whole or not at all', (_name, args) => failAllThree(args));

test.each([
  ['two disks', ['remove', 'solo']],
  ['two disks', kind('a shared link')],
  ['an image', ['remove', 'solo']],
])('on %s, so is %j', (disk, args) => failAllThree(args, { disk }));

test('a failed read loses nothing either', async () =>
  failEachStep(await world(), ['remove', 'solo'], { disk: 'two disks', reads: true }));
