import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { crowded, library } from './libraries.ts';

const refsOf = ({ skills }) => skills.map(({ ref }) => ref);

function mixed() {
  const box = library('twin');
  box.skill('project:maka:twin', { 'allowed-tools': ['Read'] });
  box.skill('user:maka:broken', '---\nname: broken\ndescription: Use when: it breaks\n---\n');
  return box;
}

describe('list', () => {
  test('prints a row for each copy, and exits 0 whatever it finds', () => {
    const { code, stdout, stderr } = mixed().cli('list');
    expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
    expect(stdout).toMatch(/whole +~\d+ +project:maka:twin\n/);
    expect(stdout).toMatch(/shadowed +- +user:agents:twin +by project:maka:twin\n/);
    expect(stdout).toMatch(/invalid +- +user:maka:broken +Line 3: /);
  });

  test('gives skills, unseen folders, root diagnostics and the state as JSON', () => {
    const box = mixed();
    box.write(box.rootOf('project:agents'), 'A file where a root belongs.');
    const link = path.join(box.rootOf('user:agents'), 'linked');
    fs.symlinkSync(path.dirname(box.fileOf('project:maka:twin')), link);
    const { skills, unseen, diagnostics, state } = box.json('list');
    expect(skills).toMatchObject([
      {
        ...{ ref: 'project:maka:twin', id: 'twin', name: 'twin', description: 'About twin.' },
        ...{ scope: 'project', source: 'maka', path: expect.stringContaining(box.rootOf('project:maka')) },
        ...{ declaredTools: ['Read'], valid: true, enabled: true, pinned: false, needsReview: false },
        ...{ issues: expect.any(Array), hints: [] },
      },
      { ref: 'user:maka:broken', valid: false, issues: [{ code: expect.any(String), severity: 'error', line: 3 }] },
      { ref: 'user:agents:twin', shadowedBy: 'project:maka:twin' },
    ]);
    expect(unseen).toMatchObject([
      { path: path.join(link, 'SKILL.md'), reason: expect.any(String), message: expect.any(String) },
    ]);
    expect(diagnostics).toMatchObject([
      { path: box.rootOf('project:agents'), scope: 'project', source: 'agents', reason: 'blocked_path' },
    ]);
    expect(state).toMatchObject({ ok: true });
  });

  test("takes the app's filter", () => {
    expect(refsOf(mixed().json('list', 'scope:user', '!broken'))).toEqual(['user:agents:twin']);
  });

  test('says where it looked when there is nothing', () => {
    expect(library().cli('list')).toMatchObject({ code: 0, stdout: expect.stringContaining('~/.agents/skills') });
  });

  test('reports a broken state file', () => {
    const box = library('a');
    box.writeState('{');
    expect(box.cli('list')).toMatchObject({ code: 0, stdout: expect.stringContaining('cannot read its state file') });
    expect(box.json('list').state).toMatchObject({ ok: false, reason: expect.any(String) });
  });
});

describe('budget', () => {
  test('gives one decision for each skill as JSON', () => {
    const report = crowded().json('budget', '--context-window', '128k');
    expect(report).toMatchObject({
      ...{ host: 'maka', unit: 'chars', budget: 16_000, used: 14_778 },
      ...{ totalCount: 5, eligibleCount: 5, advertisedCount: 3, omittedCount: 2 },
    });
    expect(report.decisions).toMatchObject([
      {
        ...{ ref: 'user:agents:alder', id: 'alder', name: 'alder', reason: 'advertised' },
        ...{ rank: 1, cost: 4647, fit: 'full', entry: expect.stringContaining('About alder.') },
      },
      { rank: 2 },
      { rank: 3 },
      { id: 'doum', reason: 'budget' },
      { id: 'elm', reason: 'budget' },
    ]);
  });

  test('prints each cost in tokens and in the exact unit, and takes the window of a model', () => {
    const { stdout } = crowded().cli('budget', '--model', 'claude-haiku-4-5');
    expect(stdout).toMatch(/birch +whole +~1.2k +~1.2k +4,647 +2\n/);
    expect(stdout).toMatch(/elm +dropped +0 +~1.2k +0\n/);
    expect(stdout).toContain('Maka, 200k window\nUses ~3.7k of 4k tokens (14,778/16,000 chars)');
  });

  test('--catalog prints the text as it is sent, however long its lines', () => {
    const box = crowded();
    expect(box.cli('budget', '--catalog').stdout.trim()).toBe(box.json('budget').catalog.trim());
  });

  test('--tools turns gating on', () => {
    const box = library();
    box.skill('user:agents:browse', { 'required-tools': ['Browser'] });
    expect(box.json('budget', '--tools', 'Read').decisions[0].reason).toBe('host_incompatible');
    expect(box.json('budget', '--tools', 'Read,Browser').decisions[0].reason).toBe('advertised');
  });
});
