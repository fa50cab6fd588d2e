import { expect, test } from 'vitest';
import { crowded, filesIn } from '../app/libraries.ts';
import { alone, claudeSandbox } from '../hosts/claude-sandbox.ts';
import { words } from './libraries.ts';

const ELM = 'user:agents:elm';

test('without --apply it shows before and after, and writes nothing', () => {
  const box = crowded();
  const { code, stdout } = box.cli('fit', 'elm');
  expect(code).toBe(0);
  expect(stdout).toMatch(/^Targets +elm\nPin +1: elm\nBefore +0 of 1 target in full.*\nAfter +1 of 1 target in full/);
  expect(stdout).toContain('1 other is dropped: cedar');
  expect(stdout).toContain('add --apply');
  expect(box.json('fit', '--filter', 'elm', '--apply', '--dry-run')).toMatchObject({
    ...{ ok: true, dryRun: true, targets: [ELM], entered: [ELM], changes: [{ action: 'pin', ref: ELM }] },
    ...{ before: { targetsInFull: 0 }, after: { targetsInFull: 1 } },
  });
  expect(filesIn(box.home, '.cache')).toEqual(filesIn(crowded().home));
});

test('--apply makes one change, after which there is nothing to do', () => {
  const box = crowded();
  box.cli('disable', 'elm');
  expect(box.cli('fit', 'elm', 'doum', '--apply').stdout).toMatch(
    /Made room for 2 skills.*\n.*\n.*\n.*skilltop undo 2\n$/,
  );
  expect(box.readState().skills[ELM]).toMatchObject({ enabled: true, pinned: true });
  expect(box.cli('fit', 'elm', 'doum').stdout).toContain('There is nothing to change');
  expect(box.json('fit', 'elm', '--apply')).toMatchObject({ ok: true, changes: [], files: [] });
  expect(box.json('undo').summary).toBe('undid "make room for 2 skills"');
  expect(box.readState().skills[ELM]).toMatchObject({ enabled: false, pinned: false });
});

test("the agent's records pick the default targets, and what goes first", () => {
  const box = claudeSandbox();
  box.settle('user', alone(250));
  for (const id of ['old', 'rare', 'recent']) box.add(`user:claude:${id}`, words(100));
  const skillUsage = { old: { usageCount: 90, lastUsedAt: 1e12 }, recent: { usageCount: 1, lastUsedAt: Date.now() } };
  box.writeJson('home/.claude.json', { skillUsage: { ...skillUsage, rare: { usageCount: 50, lastUsedAt: 1e12 } } });
  expect(box.json('fit')).toMatchObject({
    targets: ['user:claude:recent'],
    changes: [{ action: 'name-only', ref: 'user:claude:rare' }],
  });
});

test('no plan is a failure that says what would do', () => {
  const box = crowded();
  const { code, stdout, stderr } = box.cli('fit', '--filter', 'word', '--apply', '--json');
  expect(code).toBe(1);
  expect(stderr).toMatch(/No plan fits 5 targets in ~4.5k tokens.*a window of 299k/);
  expect(JSON.parse(stdout)).toMatchObject({ ok: false, reason: 'no_plan', lacking: ['user:agents:doum', ELM] });
});

test('a filter may match a skill that is beyond help, and a name may not', () => {
  const box = crowded();
  box.skill('project:maka:elm');
  expect(box.json('fit', '--filter', 'elm').leftOut).toEqual([{ ref: ELM, reason: 'shadowed' }]);
  expect(box.json('fit', ELM)).toMatchObject({ ok: false, reason: 'beyond_help' });
});

test.each([
  [['fit', '--apply'], 1, 'choose the skills'],
  [['fit', '--raise-budget'], 1, 'no budget settings'],
  [['fit', 'nowhere'], 1, 'no skill "nowhere"'],
  [['fit', 'elm', '--scope', 'user'], 1, 'takes no scope'],
  [['fit', '--filter', ''], 2, '--filter is empty'],
])('%j is refused', (args, code, cause) => {
  expect(crowded().cli(...args)).toMatchObject({ code, stderr: expect.stringContaining(cause) });
});
