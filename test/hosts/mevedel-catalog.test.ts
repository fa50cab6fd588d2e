import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { compactBudget, compactText, fitCompact, purposeOf } from '../../src/runtime/catalog/compact.ts';
import { describeEffect } from '../../src/runtime/model/effect.ts';
import { catalogText } from '../../src/runtime/model/report.ts';
import { libraryOf, reasons } from '../runtime/helpers.ts';
import { openApp } from '../support/screen.tsx';
import { whatIf } from '../support/views.ts';

const withoutKeys = (text) => text.replace(/@[0-9a-f]{8}/g, '@KEY');

/** Each bare line costs 25, and each purpose 22 more. */
function threeSkills() {
  const box = libraryOf('mevedel');
  for (const name of 'abc') box.skill(`user:agents:${name}`, { description: 'Twenty letters long. More.' });
  return box;
}
const withBudget = (characters) => ({ contextWindow: Math.ceil(characters / 0.08) });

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

describe('the fit', () => {
  it.each([
    [141, 141, 'full full full'],
    [140, 140, 'full full shortened'],
    [110, 110, 'full shortened name_only'],
    [100, 97, 'full name_only name_only'],
    [75, 75, 'name_only name_only name_only'],
  ])('in %s characters uses %s: %s', async (budget, used, fits) => {
    const { report } = await threeSkills().view(withBudget(budget));
    expect(report).toMatchObject({ budget, used, omittedCount: 0 });
    expect(report.decisions.map(({ fit }) => fit).join(' ')).toBe(fits);
  });

  it('skips a name that has no room, goes on, and counts it', async () => {
    const box = libraryOf('mevedel', 'user:agents:a', `user:agents:${'b'.repeat(40)}`, 'user:agents:c');
    const { report } = await box.view(withBudget(120));
    expect(withoutKeys(catalogText(report)).split('\n')).toEqual([
      '- a (skill://a@KEY)',
      '- c (skill://c@KEY)',
      '1 more did not fit. Find them with a ListSkills query.',
    ]);
    expect(report.decisions).toMatchObject([{ rank: 1 }, { reason: 'budget', needs: 103 }, { rank: 2 }]);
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
});

it('leaves out manual and dormant skills, and gates on no tool', async () => {
  const box = libraryOf('mevedel');
  box.skill('user:agents:a', { 'disable-model-invocation': true, paths: '*.el' });
  box.skill('user:agents:b', { paths: ['*.el'] });
  box.skill('user:agents:c', { 'user-invocable': false, 'required-tools': ['Bash'] });
  const view = await box.view({ offered: { tools: [], capabilities: [] } });
  expect(Object.values(reasons(view))).toEqual(['manual', 'dormant', 'advertised']);
  expect(view.report.eligibleCount).toBe(1);
});

it('tells in a what-if of descriptions that come back or shrink', async () => {
  const box = threeSkills();
  box.skill('user:agents:a', { description: '' }, '');
  const effectOf = async (action) =>
    describeEffect(whatIf(await box.view(withBudget(97)), { action, refs: ['user:agents:a'] }));
  expect(await effectOf('disable')).toBe('a leaves the catalog; c becomes whole');
  await box.change('disable', 'user:agents:a');
  expect(await effectOf('enable')).toBe('a enters whole; c is cut to name only');
});

describe('the commands', () => {
  it('say what is cut, and that the figures are estimates', () => {
    const box = threeSkills();
    const why = box.cli('why', 'c', '--context-window', '1375').stdout;
    expect(why).toContain('Name only');
    expect(why).toContain('It is whole in a 32k window.');
    expect(box.cli('budget', '--context-window', '1375').stdout).toMatch(
      /loses part of its description.*b +shortened.*loses its description.*c +name only.*2 cut/s,
    );
    expect(box.cli('budget').stdout).toMatch(/\[200k\].*estimates.*mevedel assumes 200k/s);
    expect(box.json('budget')).toMatchObject({ host: 'mevedel', budget: 16_000, estimated: true });
  });

  it('take a nested ref or a canonical name as a target', () => {
    const box = libraryOf('mevedel', 'project:agents:team/r', 'user:agents:r');
    expect(box.json('why', 'project:agents:team/r').name).toBe('local:r');
    expect(box.json('why', 'global:r').ref).toBe('user:agents:r');
    expect(box.json('disable', 'r').reason).toBe('ambiguous');
    expect(box.json('list', 'team/').skills).toMatchObject([{ name: 'local:r' }]);
  });

  it('list a name that the ref does not show', () => {
    const box = libraryOf('mevedel');
    box.skill('user:agents:folder', { name: 'other' });
    expect(box.cli('list').stdout).toContain('user:agents:folder  "other"');
  });

  it('say that there are no pins or reviews', () => {
    const box = threeSkills();
    expect(box.cli('pin', 'a')).toMatchObject({ code: 1, stderr: expect.stringContaining('mevedel has no pins') });
    expect(box.cli('review')).toMatchObject({ code: 0, stdout: expect.stringContaining('Nothing needs review') });
    expect(box.json('review', '--keep-all').reason).toBe('unsupported');
  });

  it('show the demo', () => {
    const statuses = libraryOf('mevedel')
      .json('--demo', 'list')
      .skills.map(({ status }) => status);
    expect(new Set(statuses)).toEqual(new Set(['advertised', 'dormant', 'manual', 'invalid']));
  });
});

describe('the app', () => {
  it('shows whose description comes back before it switches several skills', async () => {
    const app = await openApp(threeSkills(), { context: withBudget(110) });
    await app.press('jxjx ');
    expect(app.body()).toMatch(/They leave the catalog: (a, b|b, a) 1 other becomes whole: c/);
  });

  it('names the default window and steps from it', async () => {
    const app = await openApp(threeSkills());
    expect(app.header()).toMatch(/200k default \(m\).* ~36 of 4k tokens/);
    expect(await app.press('2')).toContain('The figures are estimates. With no window set, mevedel assumes 200k.');
    await app.press('-');
    expect(app.header()).toContain('128k window');
  });

  it('shows cut entries, and what a toggle gives back', async () => {
    const app = await openApp(threeSkills(), { context: withBudget(110) });
    expect(app.lines()[2]).toContain('1 whole · 2 cut');
    await app.press('G');
    expect(app.detail()).toContain('space off: 2 become whole');
    await app.press('2');
    expect(app.rows().map((row) => row.replace(/ ─+$/, ''))).toEqual([
      '(whole catalog) ~28 ~36',
      'a whole ~12 ~12',
      '── 1 below loses part of its description',
      'b shortened ~10 ~12',
      '── 1 below loses its description',
      'c name only ~7 ~12',
    ]);
    await app.press('k ');
    expect(app.status()).toContain('Disabled a: b and c become whole.');
  });
});
