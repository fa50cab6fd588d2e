import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { crowded, filesIn, library, underReview } from './libraries.ts';

describe('switches', () => {
  test('each writes its value under the ref', () => {
    const box = library('a');
    const steps = [
      ['disable', { enabled: false, pinned: false }],
      ['enable', { enabled: true, pinned: false }],
      ['pin', { enabled: true, pinned: true }],
      ['unpin', { enabled: true, pinned: false }],
    ];
    for (const [command, value] of steps) {
      expect(box.cli(command, 'a').code).toBe(0);
      expect(box.readState().skills['user:agents:a']).toMatchObject(value);
    }
  });

  test('a change names its effect, its host, its file and the way back', () => {
    expect(crowded().cli('pin', 'elm').stdout.split('\n')).toEqual([
      'Pinned elm: it enters whole; cedar is dropped.',
      'It holds in all your projects.',
      'maka: ~/workspace/.maka/skills-state.json',
      'To take it back: skilltop undo 1',
      '',
    ]);
  });

  test('--filter selects many, as one change', () => {
    const box = library('pdf-a', 'pdf-b', 'other');
    const refs = ['user:agents:pdf-a', 'user:agents:pdf-b'];
    expect(box.json('disable', '--filter', 'pdf')).toMatchObject({
      ...{ ok: true, host: 'maka', refs, left: refs, entered: [] },
      files: [{ path: box.stateFile }],
    });
    expect(Object.keys(box.readState().skills)).toEqual(refs);
  });

  test.each([
    ['an unknown target', ['disable', 'fine', 'nowhere'], 'no skill "nowhere"'],
    ['an ambiguous id', ['pin', 'fine', 'twin'], 'project:maka:twin, user:agents:twin'],
    ['an invalid skill', ['disable', 'fine', 'broken'], 'invalid'],
    ['a filter that matches nothing', ['disable', '--filter', 'zzz'], 'No valid skill matches'],
    ['an undo with no change', ['undo'], 'undo'],
    ['a redo with no undo', ['redo'], 'redo'],
    ['an id that is not under review', ['review', '--keep', 'fine'], 'not under review'],
  ])('%s exits 1 and writes nothing', (_what, args, cause) => {
    const box = library('fine', 'twin');
    box.skill('project:maka:twin');
    box.skill('user:agents:broken', 'No frontmatter.');
    const { code, stdout, stderr } = box.cli('--json', ...args);
    expect(code).toBe(1);
    expect(stderr).toContain(cause);
    expect(JSON.parse(stdout)).toMatchObject({ ok: false, message: expect.stringContaining(cause) });
    expect(fs.existsSync(box.stateFile)).toBe(false);
  });

  test('a broken state file is not overwritten', () => {
    const box = library('a');
    box.writeState('{');
    expect(box.cli('enable', 'a')).toMatchObject({ code: 1, stderr: expect.stringContaining('skills-state.json') });
    expect(fs.readFileSync(box.stateFile, 'utf8')).toBe('{');
  });
});

describe('review', () => {
  test('lists the queue', () => {
    const { stdout } = underReview().cli('review');
    expect(stdout).toContain('lint  was disabled, 0 of 2 decided  the model gets no copy');
    expect(stdout).toMatch(/~\/.agents\/skills\/notes +enabled +undecided +shadowed +identical +user:agents:notes/);
    expect(stdout).toContain('--keep-all to keep all as they are, which changes nothing for the model here');
  });

  test.each([
    [['--keep', 'lint'], ['notes']],
    [['--dismiss', 'notes'], ['lint']],
    [['--keep-all'], []],
  ])('%j leaves %j', (args, left) => {
    const box = underReview();
    expect(box.cli('review', ...args).code).toBe(0);
    expect(box.json('review').reviews.map(({ id }) => id)).toEqual(left);
  });
});

describe('the journal', () => {
  test('undo and redo restore the same bytes', () => {
    const box = underReview();
    const bytes = () => fs.readFileSync(box.stateFile, 'utf8');
    const before = bytes();
    box.cli('review', '--keep-all');
    const after = bytes();
    expect(after).not.toBe(before);
    expect(box.cli('undo').code).toBe(0);
    expect(bytes()).toBe(before);
    expect(box.cli('redo').code).toBe(0);
    expect(bytes()).toBe(after);
  });

  test('undo takes the id that receipts shows', () => {
    const box = library('a', 'b');
    box.cli('disable', 'a');
    box.cli('disable', 'b');
    expect(box.json('undo', '1').entered).toEqual(['user:agents:a']);
    expect(box.cli('receipts').stdout).toMatch(
      /undo +of 1: .*\n +2 .* applied +disabled b\n +1 .* undone +disabled a\n/,
    );
    expect(box.json('receipts').receipts).toMatchObject(
      ['undo', 'change', 'change'].map((type) => ({ id: expect.any(String), type, ts: expect.any(Number), data: {} })),
    );
  });
});

test('--dry-run prints the plan, and touches nothing but the cache', () => {
  const box = underReview();
  box.cli('pin', 'user:agents:notes');
  const before = filesIn(box.top, '.cache');
  for (const args of [['enable', 'project:maka:lint'], ['review', '--keep-all'], ['undo']]) {
    const { code, stdout } = box.cli('--dry-run', ...args);
    expect(code).toBe(0);
    expect(stdout).toMatch(/^Would .*skills-state\.json.* → .*Nothing was written\.\n$/s);
  }
  expect(filesIn(box.top, '.cache')).toEqual(before);
});
