import fc from 'fast-check';
import { expect, it } from 'vitest';
import { compactBudget, compactText, fitCompact, purposeOf } from '../../src/runtime/catalog/compact.ts';

it.each([
  [undefined, 16_000],
  [1000, 80],
  [131_072, 10_485],
  [2_000_000, 160_000],
])('a window of %s has a budget of %s', (window, budget) => {
  expect(compactBudget(window)).toBe(budget);
});

it.each([
  ['Reads v1.2 files. Then more.', 'Reads v1.2 files.'],
  ['Stuck? Ask.', 'Stuck?'],
  ['First line\nSecond.', 'First line'],
  ['x'.repeat(160), 'x'.repeat(160)],
  ['x'.repeat(161), `${'x'.repeat(157)}...`],
  ['🚀'.repeat(90), `${'🚀'.repeat(78)}...`],
])('takes a purpose from a description (%#)', (description, purpose) => {
  expect(purposeOf(description)).toBe(purpose);
});

it('stays within any budget, and drops no name while a description remains', () => {
  const skill = fc.record({
    id: fc.stringMatching(/^[a-z]{1,30}$/),
    description: fc.string({ unit: 'binary', maxLength: 200 }),
  });
  const property = fc.property(fc.array(skill, { maxLength: 12 }), fc.nat(900), (skills, budget) => {
    const candidates = skills.map((one, n) => ({ name: one.id, skill: { ...one, path: `/${n}`, fingerprint: [n] } }));
    const catalog = fitCompact(candidates, budget);
    const text = compactText(catalog);
    expect(catalog.used).toBe(text ? text.length + 1 : 0);
    expect(catalog.used).toBeLessThanOrEqual(budget);
    expect(text.isWellFormed()).toBe(true);
    const namesFit = skills.reduce((sum, { id }) => sum + 23 + 2 * id.length, 0) <= budget;
    expect(catalog.entries.every(Boolean)).toBe(namesFit);
    const firstLoss = namesFit ? catalog.entries.findIndex(({ fit }) => fit !== 'full') + 1 || skills.length : 0;
    for (const entry of catalog.entries.slice(firstLoss)) expect(entry?.text ?? '').not.toContain('): ');
  });
  fc.assert(property, { seed: 3, numRuns: 300 });
});
