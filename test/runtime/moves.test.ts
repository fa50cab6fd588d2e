import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { readJournal } from '../../src/runtime/changes/journal.ts';
import { trashFolder } from '../../src/runtime/changes/moves.ts';
import { applyPlan } from '../../src/runtime/hosts/apply.ts';
import { ok } from '../../src/runtime/model/result.ts';
import { journalEntries } from '../support/journal.ts';
import { intercept, library, tree } from './helpers.ts';

const A = 'user:agents:a';

function start() {
  const box = library(A);
  const folder = path.dirname(box.fileOf(A));
  fs.chmodSync(box.write(path.join(folder, 'scripts/run.sh'), '#!/bin/sh\n'), 0o750);
  box.link('SKILL.md', path.join(folder, 'README.md'));
  const plan = (moves) => ok({ action: 'install', subject: 'a', refs: [], notes: [], edits: [], moves });
  return {
    ...box,
    folder,
    root: path.dirname(folder),
    move: (moves, dryRun = false) => applyPlan({ host: 'maka' }, box.env, () => plan(moves), dryRun),
    swap: [
      { kind: 'trash', path: folder },
      {
        kind: 'create',
        path: folder,
        content: { copyOf: folder, files: new Map([['new.md', { bytes: Buffer.from('new') }]]) },
      },
    ],
  };
}

const fail = (code) => {
  throw Object.assign(new Error(code), { code });
};

/** As if the trash lay on another file system. */
const crossing = (box) => (from, to) =>
  from.startsWith(trashFolder(box.env)) !== to.startsWith(trashFolder(box.env)) && fail('EXDEV');

describe.each([
  ['on one file system', () => () => {}],
  ['across file systems', crossing],
])('%s', (_, renameRule) => {
  test('a removal, its undo and its redo keep bytes, modes and links', async () => {
    const box = start();
    const before = tree(box.root);
    intercept('renameSync', renameRule(box));
    await box.move([{ kind: 'trash', path: box.folder }]);
    expect(tree(box.root)).toEqual({});
    expect(await box.undo()).toMatchObject({ ok: true });
    expect(tree(box.root)).toEqual(before);
    expect(fs.statSync(path.join(box.folder, 'scripts/run.sh')).mode & 0o777).toBe(0o750);
    expect(tree(trashFolder(box.env))).toEqual({});
    await box.redo();
    expect(tree(box.root)).toEqual({});
  });

  test('a failure at any rename leaves the old folder whole', async () => {
    for (let failing = 1; ; failing++) {
      const box = start();
      const before = tree(box.root);
      let calls = 0;
      const spy = intercept('renameSync', (from, to) =>
        ++calls === failing ? fail('EIO') : renameRule(box)(from, to),
      );
      const outcome = await box.move(box.swap);
      spy.mockRestore();
      if (outcome.ok) {
        expect(tree(box.root)).toEqual({ ...before, 'a/new.md': 'new' });
        return expect(failing).toBeGreaterThan(2);
      }
      expect(tree(box.root)).toEqual(before);
      expect(journalEntries(box.env)).toEqual([]);
    }
  });

  test("the next writer rolls back a dead writer's moves", async () => {
    for (let dying = 1; ; dying++) {
      const box = start();
      const before = tree(box.root);
      let calls = 0;
      const spy = intercept('renameSync', (from, to) => (++calls >= dying ? fail('EIO') : renameRule(box)(from, to)));
      const outcome = await box.move(box.swap);
      spy.mockRestore();
      if (outcome.ok) return;
      await box.move([]);
      expect(tree(box.root)).toEqual(before);
      expect([...journalEntries(box.env), ...readJournal(box.env).unsettled]).toEqual([]);
    }
  });
});

test('undoing a creation removes the folders made for it, and redo brings back later edits', async () => {
  const box = start();
  const place = path.join(box.project, '.maka/skills/b');
  await box.move([{ kind: 'create', path: place, content: { copyOf: box.folder, without: ['scripts'] } }]);
  expect(Object.keys(tree(place)).sort()).toEqual(['README.md', 'SKILL.md']);
  box.write(path.join(place, 'notes.md'), 'mine');
  await box.undo();
  expect(tree(box.project)).toEqual({});
  await box.redo();
  expect(tree(place)['notes.md']).toBe('mine');
});

test('nothing is overwritten, by a change or by its undo', async () => {
  const box = start();
  const taken = { reason: 'exists' };
  expect(await box.move([{ kind: 'create', path: box.folder, content: { linkTo: '/' } }], true)).toMatchObject(taken);
  await box.move([{ kind: 'trash', path: box.folder }]);
  box.link('nowhere', box.folder);
  expect(await box.undo()).toMatchObject(taken);
});

test('a file in a copy is replaced, not written through', async () => {
  const box = start();
  const before = tree(box.folder);
  const files = new Map([['README.md', { bytes: Buffer.from('own') }]]);
  await box.move([{ kind: 'create', path: path.join(box.root, 'b'), content: { copyOf: box.folder, files } }]);
  expect(tree(path.join(box.root, 'b'))).toEqual({ ...before, 'README.md': 'own' });
});

test("a project's link cannot lead a move out of the project", async () => {
  const box = start();
  box.link(box.root, path.join(box.project, '.maka/skills'));
  const outcome = await box.move([{ kind: 'trash', path: path.join(box.project, '.maka/skills/a') }]);
  expect(outcome).toMatchObject({ reason: 'blocked_path', message: expect.stringContaining(box.root) });
});

test('a change that was journalled in format 1 can be undone', async () => {
  const box = start();
  await box.change('disable', A);
  fs.writeFileSync(box.journal, fs.readFileSync(box.journal, 'utf8').replaceAll('"version":2', '"version":1'));
  expect(await box.undo()).toMatchObject({ ok: true });
  expect(fs.existsSync(box.stateFile)).toBe(false);
});
