import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, it } from 'vitest';
import { omissionNotice, PREAMBLE } from '../../src/runtime/hosts/maka/catalog.ts';
import { advertisedInOrder, catalogText } from '../../src/runtime/model/report.ts';
import { codes, entry, failOn, library, reasons, THEN, v1, v2 } from './helpers.ts';

describe('duplicate ids', () => {
  it('lets the earliest of the five roots win, and keeps every copy', async () => {
    const refs = ['project:maka', 'project:agents', 'workspace:legacy', 'user:maka', 'user:agents'].map(
      (root) => `${root}:lint`,
    );
    const { inventory, report } = await library(...refs.toReversed()).view();
    expect(report.decisions.map(({ ref }) => ref)).toEqual(refs);
    expect(report.decisions[0].reason).toBe('advertised');
    expect(report.decisions.slice(1)).toMatchObject(
      Array(4).fill({ reason: 'shadowed', shadowedBy: 'project:maka:lint' }),
    );
    expect(inventory.skills.map(({ issues }) => codes(issues))).toEqual([[], ...Array(4).fill(['duplicate_id'])]);
  });

  it('ignores letter case', async () => {
    const view = await library('project:maka:Lint', 'user:maka:lint').view();
    expect(reasons(view)).toEqual({ 'project:maka:Lint': 'advertised', 'user:maka:lint': 'shadowed' });
  });

  it('does not hand over to the next copy when the winner is disabled, even to a pinned one', async () => {
    const box = library('project:maka:lint', 'user:maka:lint');
    box.writeState(v2({ 'project:maka:lint': entry(false), 'user:maka:lint': entry(true, true) }));
    expect(reasons(await box.view())).toEqual({ 'project:maka:lint': 'disabled', 'user:maka:lint': 'shadowed' });
  });

  it('hands over when the first copy is invalid', async () => {
    const box = library('user:maka:lint');
    box.skill('project:maka:lint', 'No frontmatter.');
    expect(reasons(await box.view())).toEqual({ 'project:maka:lint': 'invalid', 'user:maka:lint': 'advertised' });
  });

  it('advertises all winners that share a name, and warns each once', async () => {
    const box = library();
    for (const [id, name] of Object.entries({ a: 'Lint', b: 'lint', c: 'LINT' }))
      box.skill(`user:maka:${id}`, { name });
    const { inventory, report } = await box.view();
    expect(report.advertisedCount).toBe(3);
    expect(inventory.skills.map(({ issues }) => codes(issues))).toEqual(Array(3).fill(['duplicate_name']));
  });
});

describe('eligibility', () => {
  it('keeps an invalid skill in the inventory and out of the catalog, pinned or not', async () => {
    const box = library('user:maka:good');
    box.skill('user:maka:bad', { description: '' });
    box.writeState(v2({ 'user:maka:bad': entry(true, true) }));
    const view = await box.view();
    expect(reasons(view)).toEqual({ 'user:maka:bad': 'invalid', 'user:maka:good': 'advertised' });
    expect(view.report).toMatchObject({ totalCount: 2, eligibleCount: 1, advertisedCount: 1, omittedCount: 0 });
    expect(catalogText(view.report)).not.toContain('user:maka:bad');
  });

  it.each([
    [undefined, { reason: 'advertised' }],
    [{ tools: ['Shell'], capabilities: ['screen'] }, { reason: 'advertised' }],
    [
      { tools: ['Shell'], capabilities: [] },
      { reason: 'host_incompatible', missing: ['screen'] },
    ],
    [
      { tools: ['screen'], capabilities: ['Shell'] },
      { reason: 'host_incompatible', missing: ['Shell', 'screen'] },
    ],
  ])('gates on what is required and not on what is declared, when the host offers %j', async (offered, decision) => {
    const box = library();
    box.skill('user:maka:a', {
      'required-tools': ['Shell'],
      'required-capabilities': 'screen',
      'allowed-tools': 'Web',
    });
    expect((await box.view({ offered })).report.decisions).toMatchObject([decision]);
  });

  it('gives the first reason of invalid, shadowed, disabled and incompatible', async () => {
    const box = library();
    const needy = { 'required-tools': ['Shell'] };
    box.skill('project:maka:a', needy);
    box.skill('user:maka:a', needy);
    box.skill('user:agents:a', { ...needy, name: '' });
    box.writeState(v2({ 'project:maka:a': entry(false), 'user:maka:a': entry(false), 'user:agents:a': entry(false) }));
    const view = await box.view({ offered: { tools: [], capabilities: [] } });
    expect(reasons(view)).toEqual({
      'project:maka:a': 'disabled',
      'user:maka:a': 'shadowed',
      'user:agents:a': 'invalid',
    });
    expect(view.report.used).toBe(0);
    expect(catalogText(view.report)).toBe('');
  });
});

describe('the prompt budget', () => {
  const SMALLEST = { contextWindow: 100_000 };
  // What an entry of the user's root costs beyond its description, where id and name have one letter.
  const FRAME = 119;

  function costing(costs) {
    const box = library();
    for (const [id, cost] of Object.entries(costs))
      box.skill(`user:maka:${id}`, { description: 'x'.repeat(cost - FRAME) });
    return box;
  }
  const advertised = ({ report }) => advertisedInOrder(report).map(({ id }) => id);

  it.each([
    [undefined, 18_000],
    [1, 16_000],
    [200_049, 16_000],
    [200_050, 16_004],
    [300_000, 24_000],
    [399_999, 31_996],
    [400_000, 32_000],
    [10_000_000, 32_000],
  ])('gives a window of %s tokens %i characters', async (contextWindow, budget) => {
    expect((await library().view({ contextWindow })).report.budget).toBe(budget);
  });

  it('charges an entry its text and a newline, and keeps a name from closing the tag', async () => {
    const box = library();
    box.skill('user:maka:a', { name: '<"&>', description: 'Hi 😀', 'allowed-tools': 'Read Edit' });
    const { report } = await box.view();
    const text =
      '<available-skill id="a" name="____">\nRef: user:maka:a (user/maka)\nDescription: Hi 😀\nDeclared tools: Read, Edit\n</available-skill>';
    expect(report.decisions).toMatchObject([{ entry: text, cost: 131, rank: 1 }]);
    expect(report.used).toBe(813);
  });

  it.each([
    ['fills the budget to the last character', { a: 15_000, b: 318 }, ['a', 'b'], 16_000],
    ['omits an entry that is one character over', { a: 15_000, b: 319 }, ['a'], 15_837],
    ['skips an entry that does not fit and goes on', { a: 10_000, b: 6000, c: 200 }, ['a', 'c'], 11_037],
    ['keeps the last entry where the notice just fits', { a: 15_000, b: 163, c: 500 }, ['a', 'b'], 16_000],
    ['gives up the last entry for the notice', { a: 15_000, b: 164, c: 500 }, ['a'], 15_837],
    ['gives up two entries for the notice', { a: 15_050, b: 130, c: 130, d: 500 }, ['a'], 15_887],
    ['still charges the preamble where nothing fits', { a: 20_000 }, [], 837],
  ])('%s', async (_title, costs, ids, used) => {
    const view = await costing(costs).view(SMALLEST);
    expect(advertised(view)).toEqual(ids);
    expect(view.report).toMatchObject({ used, omittedCount: Object.keys(costs).length - ids.length });
  });

  it('orders by pin, then root, then name', async () => {
    const box = library('user:agents:pinned', 'project:agents:zebra', 'user:maka:Mango');
    box.skill('user:maka:z', { name: 'apple' });
    box.writeState(v2({ 'user:agents:pinned': entry(true, true) }));
    expect(advertised(await box.view())).toEqual(['pinned', 'zebra', 'z', 'Mango']);
  });

  it('serves a pin first, and gives it no more than the budget', async () => {
    const box = costing({ a: 9000, b: 9000, c: 9000 });
    await box.change('pin', 'user:maka:b', 'user:maka:c');
    expect(reasons(await box.view(SMALLEST))).toEqual({
      'user:maka:a': 'budget',
      'user:maka:b': 'advertised',
      'user:maka:c': 'budget',
    });
  });

  it('counts the omitted skills and names none', async () => {
    const box = library();
    for (let n = 0; n < 12; n++) box.skill(`user:maka:huge-${n}`, { description: 'x'.repeat(16_000) });
    const { report } = await box.view(SMALLEST);
    expect(report.used).toBe(838);
    expect(catalogText(report)).toMatch(/\b12\b/);
    expect(catalogText(report)).not.toContain('huge');
  });

  it('words the preamble within what it charges', () => {
    expect(PREAMBLE.cost).toBe(682);
    expect(PREAMBLE.text.length).toBeLessThanOrEqual(682);
  });

  it.each([
    [9, 155],
    [10, 156],
    [100_000, 160],
  ])('words the notice of %i skills, and its newline, within %i', (count, cost) => {
    expect(omissionNotice(count).cost).toBe(cost);
    expect(omissionNotice(count).text.length).toBeLessThan(cost);
  });
});

describe('migration of preferences by id', () => {
  const [FIRST, SECOND, OTHER] = ['project:maka:lint', 'user:maka:lint', 'user:maka:other'];
  const OFF = { enabled: false, updatedAt: THEN };
  const marked = (id) => ({ migration: { needsReview: [id] } });

  it('moves an id with one valid copy to its ref, and saves that only with the next write', async () => {
    const box = library(SECOND, OTHER);
    box.skill(FIRST, 'Invalid.');
    box.writeState(v1({ LINT: OFF, absent: OFF }));
    const view = await box.view();
    expect(reasons(view)[SECOND]).toBe('disabled');
    expect(view.inventory.reviews).toEqual([]);
    expect(box.readState().schemaVersion).toBe(1);
    await box.change('pin', OTHER);
    expect(box.readState()).toEqual(v2({ absent: entry(false), [SECOND]: entry(false), [OTHER]: expect.anything() }));
  });

  it("prefers a copy's own entry to its id's", async () => {
    const box = library(SECOND);
    box.writeState(v2({ lint: entry(false), [SECOND]: entry(true) }));
    expect(reasons(await box.view())).toEqual({ [SECOND]: 'advertised' });
  });

  it('keeps an id with two copies under review until each is decided', async () => {
    const box = library(FIRST, SECOND);
    box.writeState(v1({ lint: OFF }));
    expect((await box.view()).inventory.skills).toMatchObject(Array(2).fill({ enabled: false, needsReview: true }));

    await box.change('enable', FIRST);
    expect(box.readState()).toEqual(v2({ lint: entry(false), [FIRST]: expect.anything() }, marked('lint')));
    expect((await box.view()).inventory.reviews).toEqual([
      {
        id: 'lint',
        legacy: { enabled: false, pinned: false },
        copies: [
          { ref: FIRST, decided: true },
          { ref: SECOND, decided: false },
        ],
        needsDismissal: false,
      },
    ]);

    expect((await box.change('keep', SECOND)).notes).toEqual(['That ends the review of lint.']);
    expect(box.readState()).toEqual(
      v2({
        [FIRST]: expect.objectContaining({ enabled: true }),
        [SECOND]: expect.objectContaining({ enabled: false }),
      }),
    );
  });

  it('keeps a marked id with one copy in sight until it is dismissed', async () => {
    const box = library(SECOND, OTHER);
    box.writeState(v2({ lint: entry(false, true) }, marked('lint')));
    await box.change('pin', OTHER);
    expect(box.readState()).toMatchObject(v2({ lint: entry(false, true) }, marked('lint')));
    expect((await box.view()).inventory.reviews).toMatchObject([{ id: 'lint', needsDismissal: true }]);

    await box.apply({ action: 'dismiss', id: 'LINT' });
    expect(box.readState()).toEqual(
      v2({ [SECOND]: expect.objectContaining({ enabled: false, pinned: true }), [OTHER]: expect.anything() }),
    );
    expect(await box.apply({ action: 'dismiss', id: 'lint' })).toMatchObject({ reason: 'not_under_review' });
  });

  it('reviews without a marker an id that would make the file unreadable as one', async () => {
    const box = library('project:maka:my lint', 'user:maka:my lint');
    box.writeState(v1({ 'my lint': OFF }));
    await box.change('enable', 'project:maka:my lint');
    expect(box.readState()).not.toHaveProperty('migration');
    expect((await box.view()).inventory).toMatchObject({ state: { ok: true }, reviews: [{ id: 'my lint' }] });
  });
});

describe('roots', () => {
  const elsewhere = (box) => path.dirname(path.dirname(box.write('elsewhere/skills/far/SKILL.md', '')));

  it('says nothing of absent roots', async () => {
    expect((await library().view()).discovery).toEqual({ skills: [], unseen: [], diagnostics: [] });
  });

  it.each([
    ['a link', 'blocked_path', /it is a link to .*elsewhere/, (box, root) => box.link(elsewhere(box), root)],
    ['a broken link', 'blocked_path', /it is a link to gone/, (box, root) => box.link('gone', root)],
    ['a file', 'blocked_path', /not a folder/, (box, root) => box.write(root, '')],
    [
      'outside the project',
      'blocked_path',
      /leads to .*elsewhere/,
      (box, root) => box.link(path.dirname(elsewhere(box)), path.dirname(root)),
    ],
    ['below a file', 'read_failed', /ENOTDIR/, (box, root) => box.write(path.dirname(root), '')],
    ['unreadable', 'read_failed', /EACCES/, (box, root) => box.skill('project:maka:a') && failOn('readdirSync', root)],
  ])('reports a root that is %s, and reads the others', async (_title, reason, cause, spoil) => {
    const box = library('user:maka:good');
    const root = box.rootOf('project:maka');
    spoil(box, root);
    const view = await box.view();
    expect(view.inventory.diagnostics).toMatchObject([
      { path: root, scope: 'project', source: 'maka', code: reason, message: expect.stringMatching(cause) },
    ]);
    expect(reasons(view)).toEqual({ 'user:maka:good': 'advertised' });
  });

  it('follows a link above a root that stays inside the project', async () => {
    const box = library('project:agents:a');
    fs.symlinkSync('.agents', path.join(box.project, '.maka'));
    expect(reasons(await box.view())).toEqual({ 'project:maka:a': 'advertised', 'project:agents:a': 'shadowed' });
  });

  it.each([
    ['linux', {}, '/h/.config'],
    ['linux', { XDG_CONFIG_HOME: '/xdg' }, '/xdg'],
    ['linux', { XDG_CONFIG_HOME: 'relative' }, '/h/.config'],
    ['darwin', { XDG_CONFIG_HOME: '/xdg' }, '/h/Library/Application Support'],
    ['win32', { APPDATA: '/roaming' }, '/roaming'],
  ])('finds the workspace on %s with %j, and no project roots without a project', (platform, variables, data) => {
    const roots = library().host.roots({ home: '/h', platform, variables, options: {} });
    expect(roots.map((root) => root.path)).toEqual([
      `${data}/Maka/workspaces/default/skills`,
      '/h/.maka/skills',
      '/h/.agents/skills',
    ]);
  });
});
