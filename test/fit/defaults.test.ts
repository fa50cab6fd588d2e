import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { alone, claudeSandbox } from '../hosts/claude-sandbox.ts';
import { codex } from '../hosts/codex-helpers.ts';
import { claudeRecords, transcript } from '../usage/records.ts';
import { BUDGETED, fitIn, settingsBytes, words } from './libraries.ts';

const mine = (id) => `user:claude:${id}`;
const daysAgo = (days) => Date.now() - days * 24 * 60 * 60 * 1000;

function claudeWith(ids, settings = {}) {
  const box = claudeSandbox();
  box.settle('user', settings);
  for (const id of ids) box.add(mine(id), words(1000));
  /** Records a use of each name, in that folder. */
  const use = (cwd, ...names) =>
    transcript(box, path.basename(cwd), ...names.map((name) => claudeRecords(cwd, daysAgo(1)).call(name)));
  return { ...box, use };
}

test('what the user switched off stays off, unless it is named', () => {
  const skillOverrides = { off: 'off', brief: 'name-only', hidden: 'user-invocable-only' };
  const box = claudeWith(['on', ...Object.keys(skillOverrides)], {
    skillOverrides,
    enabledPlugins: { 'kit@m': false },
  });
  box.install({ kit: { 'skills/tool/SKILL.md': { description: 'A tool.' } } });
  box.use(box.project, 'on', 'off', 'brief', 'hidden', 'kit:tool');
  const bytes = settingsBytes(box);
  const { targets, keptOff } = box.json('fit', '--apply');
  expect([targets, keptOff.length]).toEqual([[mine('on')], 4]);
  expect(box.json('fit', '--filter', 'scope:user', '--apply').keptOff).toHaveLength(3);
  expect(box.json('fit', '--filter', 'is:disabled', '--apply').reason).toBe('no_targets');
  expect(settingsBytes(box)).toEqual(bytes);
  expect(box.json('fit', 'off').changes).toEqual([{ action: 'enable', ref: mine('off') }]);
});

test("this project's uses pick the targets, and are given up last", () => {
  const box = claudeWith(['busy', 'local', 'z'], alone(2100));
  box.use(`${box.project}-2`, 'busy', 'busy', 'busy');
  expect(box.json('fit').targets).toEqual([mine('busy')]);
  box.use(`${box.project}/src`, 'local');
  expect(box.json('fit').targets).toEqual([mine('local')]);
  expect(box.json('fit', 'z').changes).toEqual([{ action: 'name-only', ref: mine('busy') }]);
});

test('a skill counts as added if it came alone or with a few, and not with a copied collection', async () => {
  const box = BUDGETED.maka();
  const arrivals = [
    [daysAgo(50), 'first'],
    [daysAgo(40), 'old'],
    [daysAgo(9), 'picked', 'too'],
    [daysAgo(2), ...'abcdefgh'],
  ];
  // No program can set the time at which a folder was made.
  const madeAt = new Map(
    arrivals.flatMap(([time, ...ids]) =>
      ids.map((id, at) => [path.dirname(box.skill(`user:agents:${id}`)), time + at]),
    ),
  );
  const added = async (request = {}) => (await fitIn(box, request)).value.targets.map(({ ref }) => ref);
  expect(await added()).toEqual([]);

  const { lstatSync } = fs;
  const spy = vi.spyOn(fs, 'lstatSync').mockImplementation((file, options) => {
    const stats = lstatSync(file, options);
    return madeAt.has(file) ? Object.assign(stats, { birthtimeMs: madeAt.get(file) }) : stats;
  });
  onTestFinished(() => spy.mockRestore());
  expect(await added()).toEqual(['user:agents:picked', 'user:agents:too']);
  expect(await added({ skipNew: true })).toEqual([]);
});

test('a skill that the doctor renames is no newer for it', async () => {
  const box = claudeSandbox();
  box.skill(mine('twin'));
  const original = path.dirname(box.skill('project:claude:twin', { description: 'Another text.' }));
  const { ino } = fs.lstatSync(original);
  expect(box.cli('doctor', '--fix').stdout).toContain('twin-project');

  // All is old, but for the folder that the repair has made.
  const { lstatSync } = fs;
  const spy = vi.spyOn(fs, 'lstatSync').mockImplementation((file, options) => {
    const stats = lstatSync(file, options);
    const isCopy = String(file).endsWith('twin-project') && stats?.ino !== ino;
    return stats && Object.assign(stats, { birthtimeMs: daysAgo(isCopy ? 0 : 50) });
  });
  onTestFinished(() => spy.mockRestore());
  expect((await fitIn(box, {})).value.targets).toEqual([]);
});

describe('the budget change', () => {
  const IDS = [...'abcdefghijkl'];
  const WINDOW = ['--context-window', '300k'];
  const fitOf = (box, id) => box.json('budget', ...WINDOW).decisions.find((one) => one.id === id).fit;

  test('stands beside the switches with its cost, is the least that will do, and can be chosen', () => {
    const box = claudeWith(IDS);
    expect(box.cli('fit', 'f', ...WINDOW).stdout).toMatch(/Name only.*\nOr .*Fraction = .*tokens a request/s);
    const { budgetChange, changes } = box.json('fit', 'f', ...WINDOW);
    expect(changes.length).toBeGreaterThan(2);
    expect(box.json('fit', 'f', '--raise-budget', ...WINDOW)).toMatchObject({ dryRun: true, changes: [] });
    expect(fitOf(box, 'f')).toBe('name_only');

    box.cli('fit', 'f', '--raise-budget', '--apply', ...WINDOW);
    expect(JSON.parse(box.read('local'))).toEqual(budgetChange.values);
    expect([fitOf(box, 'f'), fitOf(box, 'g')]).toEqual(['full', 'name_only']);
    expect(budgetChange.tokens).toBeCloseTo(box.json('budget', ...WINDOW).used / 3, -1);
    box.cli('undo');
    expect(fitOf(box, 'f')).toBe('name_only');
  });

  test('is offered for all skills where there is no record of use, and never made unasked', () => {
    const box = claudeWith(IDS);
    expect(box.cli('fit', ...WINDOW)).toMatchObject({ code: 0, stdout: expect.stringMatching(/Name them.*Cost/s) });
    expect(box.json('fit', '--apply', ...WINDOW)).toMatchObject({ reason: 'no_targets', budgetChange: {} });
    expect(fitOf(box, 'l')).toBe('name_only');
    box.cli('fit', '--raise-budget', '--apply', ...WINDOW);
    expect(fitOf(box, 'l')).toBe('full');
    expect(box.cli('fit', '--apply', ...WINDOW)).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/cuts nothing/),
    });
  });

  test("turns Codex's descriptions on, which no switch can", () => {
    const box = codex();
    box.skill('user:agents:a');
    expect(box.json('fit', 'a', '--apply')).toMatchObject({
      ok: false,
      budgetChange: { values: { omit_skill_descriptions: false } },
    });
    box.cli('fit', 'a', '--raise-budget', '--apply');
    expect(fitOf(box, 'a')).toBe('full');
  });
});
