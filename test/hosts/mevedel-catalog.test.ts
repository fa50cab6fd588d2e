import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, it } from 'vitest';
import { describeEffect } from '../../src/runtime/model/effect.ts';
import { catalogText } from '../../src/runtime/model/report.ts';
import { libraryOf, reasons } from '../runtime/helpers.ts';
import { skillText } from '../support/sandbox.ts';
import { openApp } from '../support/screen.tsx';
import { whatIf } from '../support/views.ts';
import { library } from './mevedel-library.ts';

const withoutKeys = (text) => text.replace(/@[0-9a-f]{64}/g, '@KEY');

/** The heading costs 21, each bare line 88, each description 40 more, and the note on shortening 55. */
function threeSkills() {
  const box = library();
  for (const name of 'abc') box.skill(`user:agents:${name}`, { description: `${'x'.repeat(39)}.` });
  return box;
}
const withBudget = (characters) => ({ contextWindow: Math.ceil(characters / 0.08) });

it('addresses a skill by its name and a digest of its real path', async () => {
  const box = library('project:niwa:a', 'user:agents:a');
  const digest = createHash('sha256')
    .update(`file:${box.fileOf('project:niwa:a')}`)
    .digest('hex');
  expect(catalogText((await box.view()).report).split('\n', 3)).toEqual([
    '### Available skills',
    '',
    `- niwa:a [Read skill://niwa%3Aa@${digest}]: About a.`,
  ]);
});

it.each([
  ['Reads v1.2 files.', 'Reads v1.2 files.', 'whole'],
  ['Reads v1.2 files. Then more.', 'Reads v1.2 files.', 'shortened'],
  ['First line\nSecond.', 'First line', 'shortened'],
  ['One line.\n', 'One line.', 'whole'],
  ['🚀'.repeat(160), '🚀'.repeat(160), 'whole'],
  ['🚀'.repeat(161), `${'🚀'.repeat(157)}...`, 'shortened'],
])('sends the first sentence, and calls only a full description whole (%#)', (description, sent, verdict) => {
  const box = library();
  box.skill('user:agents:a', { description });
  expect(box.json('budget').catalog.split(']: ')[1]).toBe(sent);
  expect(box.json('list', `is:${verdict}`).skills).toHaveLength(1);
});

describe('the fit', () => {
  it.each([
    [405, 405, 'full full full'],
    [404, 404, 'full shortened name_only'],
    [340, 340, 'name_only name_only name_only'],
    [339, 339, 'full shortened name_only'],
    [285, 285, 'name_only name_only name_only'],
  ])('in %s characters uses %s: %s', async (budget, used, fits) => {
    const { report } = await threeSkills().view(withBudget(budget));
    expect(report).toMatchObject({ budget, used, omittedCount: 0 });
    expect(catalogText(report)).toHaveLength(used);
    expect(report.decisions.map(({ fit }) => fit).join(' ')).toBe(fits);
  });

  it('skips a name that has no room, goes on, and takes the last out for the count', async () => {
    const box = library('user:agents:a', `user:agents:${'b'.repeat(60)}`, 'user:agents:c', 'user:agents:d');
    const { report } = await box.view(withBudget(300));
    expect(withoutKeys(catalogText(report)).split('\n').slice(2)).toEqual([
      '- a [Read skill://a@KEY]: ',
      '- c [Read skill://c@KEY]: ',
      '',
      '2 skills omitted; ListSkills(query).',
    ]);
    expect(report.decisions).toMatchObject([{ rank: 1 }, { needs: 206 }, { rank: 2 }, { reason: 'budget' }]);
  });
});

it('keeps from the model a skill that requires one which it cannot load', async () => {
  const box = library('user:agents:base', 'user:agents:twin', 'project:agents:twin');
  box.skill('user:agents:secret', { 'disable-model-invocation': true });
  const bodies = {
    chain: '!$leaf',
    leaf: 'See !$base, !$twin and !$local:twin.',
    loop: '!$loop',
    lost: '!$gone',
    private: '!$secret',
    quoted: '`!$gone` \\!$gone\n```\n!$gone\n```',
    unsure: '!$twin',
  };
  for (const [id, body] of Object.entries(bodies))
    box.skill(`user:${id === 'unsure' ? 'niwa' : 'agents'}:${id}`, {}, body);
  const held = async () => (await box.view()).report.decisions.flatMap(({ id, cause }) => (cause ? id : []));
  expect(await held()).toEqual(['unsure', 'loop', 'lost', 'private']);
  await box.change('disable', 'user:agents:base');
  expect(await held()).toEqual(['unsure', 'chain', 'leaf', 'loop', 'lost', 'private']);
  expect(box.cli('why', 'leaf').stdout).toContain('cannot load base');
});

describe('bundled skills', () => {
  it('are read from the installed package, and switched by their files', async () => {
    const box = library('user:agents:learn');
    const file = box.write(path.join(box.bundled, 'learn/SKILL.md'), skillText({ description: 'Learns.' }));
    await box.change('disable', 'bundled:niwa:learn');
    expect(box.stateText()).toContain(`"file:${file}"`);
    expect((await box.view()).report.decisions).toMatchObject([
      { name: 'agents:learn', reason: 'advertised' },
      { name: 'bundled:learn', reason: 'disabled' },
    ]);
  });

  it('are estimated where it is not found, and then have no switch', async () => {
    const box = libraryOf('mevedel', 'user:agents:review');
    expect((await box.view()).report).toMatchObject({ advertisedCount: 13, totalCount: 17 });
    expect(box.json('why', 'user:agents:review').name).toBe('agents:review');
    expect(box.cli('why', 'learn').stdout).toContain('Its cost is an estimate');
    expect(box.json('disable', 'learn')).toMatchObject({ reason: 'no_effect' });

    const source = path.dirname(box.write('src/niwa/niwa.el', ''));
    fs.mkdirSync(path.join(source, 'skills'));
    box.env.variables.EMACSLOADPATH = `${source}${path.delimiter}`;
    expect((await box.view()).report.totalCount).toBe(1);
  });
});

it('leaves out manual and dormant skills, and gates on no tool', async () => {
  const box = library();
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
    describeEffect(whatIf(await box.view(withBudget(335)), { action, refs: ['user:agents:a'] }));
  expect(await effectOf('disable')).toBe('a leaves the catalog; c becomes whole');
  await box.change('disable', 'user:agents:a');
  expect(await effectOf('enable')).toBe('a enters whole; c is shortened');
});

describe('the commands', () => {
  it('say what is cut, and that the figures are estimates', () => {
    const box = threeSkills();
    const why = box.cli('why', 'c', '--context-window', '4238').stdout;
    expect(why).toContain('Name only');
    expect(why).toContain('It is whole in a 32k window.');
    expect(box.cli('budget', '--context-window', '4238').stdout).toMatch(
      /loses part of its description.*b +shortened.*loses its description.*c +name only.*2 cut/s,
    );
    expect(box.cli('budget').stdout).toMatch(/\[128k\].*estimates.*niwa assumes 128k/s);
    expect(box.json('budget')).toMatchObject({ host: 'mevedel', budget: 10_240, estimated: true });
  });

  it('say that no budget brings a second sentence, and let it meet a requirement', () => {
    const box = library();
    box.skill('project:niwa:a', { description: 'One. Two.' });
    expect(box.cli('why', 'a').stdout).toMatch(/Shortened.*only the first sentence/s);
    expect(box.cli('why', 'a', '--context-window', '1400').stdout).toContain('as much as niwa ever sends in a 32k');
    expect(box.cli('fit', 'a').stdout).toContain("in full means a description's first sentence");
    box.write('project/skilltop.yaml', 'require: [a]\n');
    expect(box.json('check')).toMatchObject({ failures: [] });
    expect(box.json('check', '--context-window', '1400').failures).toMatchObject([{ code: 'required_not_sent' }]);
  });

  it('take a nested ref or a canonical name as a target', () => {
    const box = library('project:agents:team/r', 'user:agents:r');
    expect(box.json('why', 'project:agents:team/r').name).toBe('local:r');
    expect(box.json('why', 'global:r').ref).toBe('user:agents:r');
    expect(box.json('disable', 'r').reason).toBe('ambiguous');
    expect(box.json('list', 'team/').skills).toMatchObject([{ name: 'local:r' }]);
  });

  it('list a name that the ref does not show', () => {
    const box = library();
    box.skill('user:agents:folder', { name: 'other' });
    expect(box.cli('list').stdout).toContain('user:agents:folder  "other"');
  });

  it('say that there are no pins or reviews', () => {
    const box = threeSkills();
    expect(box.cli('pin', 'a')).toMatchObject({ code: 1, stderr: expect.stringContaining('niwa has no pins') });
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
    const app = await openApp(threeSkills(), { context: withBudget(339) });
    await app.press('jxjx ');
    expect(app.body()).toMatch(/They leave the catalog: (a, b|b, a) 1 other becomes whole: c/);
  });

  it('names the default window and steps from it', async () => {
    const app = await openApp(threeSkills());
    expect(app.header()).toMatch(/128k default \(m\).* ~102 of 2.6k tokens/);
    expect(await app.press('2')).toContain('The figures are estimates. With no window set, niwa assumes 128k.');
    await app.press('+');
    expect(app.header()).toContain('200k window');
  });

  it('shows cut entries, and what a toggle gives back', async () => {
    const app = await openApp(threeSkills(), { context: withBudget(339) });
    expect(app.lines()[2]).toContain('1 whole · 2 cut');
    await app.press('G');
    expect(app.detail()).toContain('space off: 2 become whole');
    await app.press('2');
    expect(app.rows().map((row) => row.replace(/ ─+$/, ''))).toEqual([
      '(whole catalog) ~85 ~102',
      '(heading) ~6 ~6',
      'a whole ~32 ~32',
      '── 1 below loses part of its description',
      'b shortened ~26 ~32',
      '── 1 below loses its description',
      'c name only ~22 ~32',
    ]);
    await app.press('k ');
    expect(app.status()).toContain('Disabled a: b and c become whole.');
  });
});
