import fc from 'fast-check';
import { inject, test } from 'vitest';

/** Shares the target's time among its properties. Each is made inside its test, so that it may use a sandbox. */
export function fuzz(target, properties) {
  const entries = Object.entries(properties);
  test.each(entries)('%s', async (name, make) => {
    const property = await make();
    const end = performance.now() + (inject('seconds') * 1000) / entries.length;
    let cases = 0;
    // In batches, since fast-check's own time limit would also cut short the shrinking of a finding.
    for (let batch = 0; batch === 0 || performance.now() < end; batch++) {
      const numRuns = Math.min(10 * (batch + 1), 200);
      const seed = inject('seed') + batch;
      await fc.assert(property, { seed, numRuns, includeErrorInReport: true });
      cases += numRuns;
    }
    console.log(`${target}: ${name}: ${cases} cases`);
  });
}
