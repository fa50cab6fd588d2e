import fc from 'fast-check';
import { expect } from 'vitest';
import { soupOf, tokenOf } from './texts.ts';

const LENGTHS = [750, 3000, 12_000, 48_000];
const FACTOR = 4;
/** Halfway between linear and quadratic, and a little more for the collector. */
const MOST_GROWTH = 10;
const NOISE_MS = 10;

async function cpuMs(run, text) {
  const before = process.cpuUsage();
  await run(text);
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000;
}

/** From the first length that takes long enough to measure. */
async function growthOf(timeFor) {
  for (const length of LENGTHS) {
    const time = await timeFor(length);
    if (time >= NOISE_MS) return (await timeFor(length * FACTOR)) / time;
  }
  return 1;
}

/** Repeats a few tokens between a start and an end, and holds the time for that against the time for more of them. */
export function growsLinearly(tokens, run) {
  const unit = fc.array(tokenOf(tokens), { minLength: 1, maxLength: 3 }).map((parts) => parts.join('') || ' ');
  const shape = fc.record({ start: soupOf(tokens, 3), unit, end: soupOf(tokens, 2) });
  // Each step of shrinking would take as long as the finding does.
  return fc.asyncProperty(fc.noShrink(shape), async ({ start, unit, end }) => {
    const timeFor = (length) => cpuMs(run, start + unit.repeat(length / unit.length) + end);
    let growth = Number.POSITIVE_INFINITY;
    // A finding must show three times, since the compiler and the collector take time too.
    for (let attempt = 0; attempt < 3 && growth > MOST_GROWTH; attempt++) growth = await growthOf(timeFor);
    expect(growth, `time for ${FACTOR} times the text`).toBeLessThanOrEqual(MOST_GROWTH);
  });
}
