import { expect, onTestFinished, test, vi } from 'vitest';
import { skillRows } from '../../src/runtime/catalog/rows.ts';
import { checkLibrary } from '../../src/runtime/features/doctor/checkup.ts';
import { planRepairs } from '../../src/runtime/features/doctor/repair-plan.ts';
import { planRemove } from '../../src/runtime/features/lifecycle/remove.ts';
import { loadCheckupViews } from '../support/views.ts';
import { clinic } from './helpers.ts';

const JOBS = {
  checkup: ({ views }, job) => checkLibrary(views, job).then(({ findings }) => findings.map(({ path }) => path)),
  'repair plan': ({ env, checkup }, job) => planRepairs(env, checkup, job).then(({ repairs }) => repairs.length),
  'removal plan': ({ views }, job) => planRemove(views[0], skillRows(views[0]).slice(0, 1), [], job),
};

test.each(Object.entries(JOBS))(
  'a %s reports progress, can be cancelled, and gives the same result',
  async (_, run) => {
    const box = clinic();
    for (let index = 0; index < 5; index++) box.add(`skill-${index}`, 'description: Use when: asked');
    const views = await loadCheckupViews(box);
    const library = { views, env: box.env, checkup: await checkLibrary(views) };
    const expected = await run(library, {});

    // A clock that jumps makes every item end its slice, however fast the machine is.
    let now = 0;
    const clock = vi.spyOn(performance, 'now').mockImplementation(() => (now += 1000));
    onTestFinished(() => clock.mockRestore());

    const seen = [];
    expect(await run(library, { onProgress: (progress) => seen.push(progress) })).toEqual(expected);
    expect(seen.slice(0, 5).map(({ done, total }) => `${done}/${total}`)).toEqual(['1/5', '2/5', '3/5', '4/5', '5/5']);

    // The abort comes from a later turn of the event loop, so only a job that yields can notice it.
    const controller = new AbortController();
    setImmediate(() => controller.abort());
    await expect(run(library, { signal: controller.signal })).rejects.toThrow(/aborted/);
  },
);
