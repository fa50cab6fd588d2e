import { expect, test } from 'vitest';
import { prepareSearch, search } from '../../src/runtime/features/search/search.ts';

/** Enough distinct words that indexing takes many slices on any machine. */
function largeLibrary() {
  const skills = Array.from({ length: 5000 }, (_, index) => {
    const id = `skill-${index}`;
    const description = Array.from({ length: 20 }, (_, word) => `topic${index}x${word}`).join(' ');
    return { ref: `user:agents:${id}`, id, name: id, description, scope: 'user', source: 'agents' };
  });
  return {
    inventory: { skills, state: { ok: true } },
    report: { decisions: skills.map(() => ({ reason: 'advertised' })) },
  } as never;
}

test('a cancelled index job stops, and later jobs and searches finish its index', async () => {
  const library = largeLibrary();
  const controller = new AbortController();
  const seen = [];
  function onProgress(progress) {
    seen.push(progress);
    setImmediate(() => controller.abort());
  }
  await expect(prepareSearch(library, { signal: controller.signal, onProgress })).rejects.toThrow(/aborted/);
  expect(seen).toEqual([{ step: 'Indexing skills', done: expect.any(Number), total: 5000 }]);
  expect(seen[0].done).toBeLessThan(5000);

  const overlapping = [1, 2].map(() => prepareSearch(library, { onProgress() {} }));
  const expected = search(library, 'topic4999x3 skill', { once: true });
  expect(expected.ranking[0]).toBe('user:agents:skill-4999');
  expect(search(library, 'topic4999x3 skill')).toEqual(expected);
  await Promise.all(overlapping);
  expect(search(library, 'topic4999x3 skill')).toEqual(expected);
});
