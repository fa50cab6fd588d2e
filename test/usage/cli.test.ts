import fs from 'node:fs';
import { expect, it } from 'vitest';
import { sparkline } from '../../src/components/charts.ts';
import { toAscii } from '../../src/components/text.ts';
import { claudeSandbox } from '../hosts/claude-sandbox.ts';
import { claudeRecords, transcript } from './records.ts';

const DAY_MS = 24 * 60 * 60 * 1000;

function library({ withRecords = true } = {}) {
  const box = claudeSandbox();
  for (const [id, description] of Object.entries({ often: 'Short.', Idle: 'The longest.', late: 'Medium.' }))
    box.add(`user:claude:${id}`, description);
  const call = (id, days) => claudeRecords(box.project, Date.now() - days * DAY_MS).call(id);
  if (withRecords) transcript(box, 'one', call('often', 8), call('often', 9), call('late', 1));
  return { ...box, ids: (...args) => box.json(...args, 'scope:user').skills.map(({ id }) => id) };
}

it('shows uses, the last use and a chart, in usage and why', () => {
  const box = library();
  expect(box.cli('usage', 'scope:user').stdout).toMatch(
    /2 {2}[\d-]{10} {2}▁{10}█▁ .*often\n.*late\n {3}0 {2}- .*Idle\n\nClaude Code: 2 used, 1 with no use/,
  );
  expect(box.json('usage', 'Idle').skills).toMatchObject([{ usage: { count: 0, last: null } }]);
  expect(box.cli('why', 'often').stdout).toMatch(/2 uses, last on [\d-]{10}\.\n▁{10}█▁ the last 12 weeks/);
});

it('filters on usage, and reads it only then', () => {
  const box = library();
  expect(box.json('list', 'often').skills[0].usage).toBeUndefined();
  expect(box.ids('list', 'is:unused')).toEqual(['Idle']);
  expect(box.ids('list', '!is:used')).toEqual(['Idle']);
  expect(box.ids('usage', 'is:used')).toEqual(['often', 'late']);
});

it.each([
  ['name', 'Idle late often'],
  ['cost', 'Idle late often'],
  ['uses', 'often late Idle'],
  ['last-use', 'late often Idle'],
])('sorts by %s', (column, order) => {
  const box = library();
  box.add('user:claude:late', 'A medium.');
  expect(box.ids('list', '--sort', column).join(' ')).toBe(order);
  expect(box.ids('list', '--sort', column, '--reverse').reverse().join(' ')).toBe(order);
});

it.each([
  ['list', 'is:unused'],
  ['list', '--sort', 'uses'],
  ['usage', '!is:used'],
  ['disable', '--filter', 'is:unused'],
  ['disable', '--filter', '!is:us'],
  ['disable', '--host', 'all', '--filter', '!is:used'],
])('refuses where usage is unknown: %s %s %s', (...args) => {
  const box = library({ withRecords: false });
  expect(box.cli(...args)).toMatchObject({ code: 1, stderr: expect.stringContaining('Usage is unknown') });
  expect(box.host.settingsFiles(box.env).filter((file) => fs.existsSync(file))).toEqual([]);
});

it('gives no zero where usage is unknown', () => {
  const box = library({ withRecords: false });
  const { known, skills } = box.json('usage');
  expect([known, skills[0].usage]).toEqual([false, undefined]);
  expect(box.cli('usage').stdout).toContain('Usage is unknown');
});

it('draws any use above none, also in ASCII', () => {
  expect(sparkline([0, 1, 50, 100])).toBe('▁▂▅█');
  expect(toAscii(sparkline([0, 1, 50, 100]))).toBe('_.=#');
});
