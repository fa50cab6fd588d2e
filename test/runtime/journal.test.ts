import { execFile } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { describe, expect, it } from 'vitest';
import { commit } from '../../src/runtime/changes/commit.ts';
import { CLI } from '../support/built.mjs';
import { journalEntries } from '../support/journal.ts';
import { entry, failOn, intercept, library, reasons, tree, v2 } from './helpers.ts';

const [A, B] = ['user:maka:a', 'user:maka:b'];

const ids = (box) => journalEntries(box.env).map(({ id }) => id);
const linesOf = (box) => fs.readFileSync(box.journal, 'utf8').trimEnd().split('\n');
const outcomes = (box) =>
  linesOf(box)
    .map((line) => JSON.parse(line))
    .filter(({ id }) => !id)
    .map(({ type, of }) => `${of} ${type}`);
/** Leaves the journal as a writer does that dies before it records the outcome. */
const dropOutcome = (box) => box.write(box.journal, `${linesOf(box).slice(0, -1).join('\n')}\n`);

describe('secrets', () => {
  it.each([
    ['one line', 0],
    ['two spaces', 2],
    ['tabs', '\t'],
  ])('stay out of the journal, from a file laid out with %s', async (_title, indent) => {
    const box = library(A, B);
    const skills = { [A]: { ...entry(), key: 'SECRETown' }, b: { ...entry(), key: 'SECRETmoved' } };
    box.writeState(JSON.stringify({ token: 'sk-SECRETtop/9+x==', ...v2(skills) }, null, indent));
    await box.change('disable', A, B);
    await box.undo();
    await box.redo();
    box.editState((state) => Object.assign(state, { later: 'SECRETlater' }));
    await box.undo();
    expect(ids(box)).toEqual(['1', '2', '3', '4']);
    expect(fs.readFileSync(box.journal, 'utf8')).not.toContain('SECRET');
    expect(fs.statSync(box.journal).mode & 0o777).toBe(0o600);
  });
});

describe('a damaged journal', () => {
  it.each(['{"version":1,"type":"change","id":"2","ts', '\0\0\0', 'null\n[]\n'])(
    'is read and written past %j',
    async (tail) => {
      const box = library(A, B);
      await box.change('pin', A);
      fs.appendFileSync(box.journal, tail);
      await box.change('pin', B);
      expect(ids(box)).toEqual(['1', '2']);
      await box.undo();
      await box.undo();
      expect(fs.existsSync(box.stateFile)).toBe(false);
    },
  );

  it.each([
    ["a later version's entry", '{"version":2,"type":"change","id":"7"}'],
    ['a lost entry whose outcome is left', '{"version":1,"type":"applied","of":"7"}'],
  ])('does not reuse the id of %s', async (_title, line) => {
    const box = library(A);
    box.write(box.journal, `${line}\n`);
    await box.change('pin', A);
    expect(ids(box)).toEqual(['8']);
  });

  it('keeps both of two changes that an earlier version gave one id', async () => {
    const box = library(A, B);
    await box.change('disable', A);
    await box.change('disable', B);
    box.write(box.journal, fs.readFileSync(box.journal, 'utf8').replace(/"(id|of)":"2"/g, '"$1":"1"'));
    expect(ids(box)).toEqual(['1.1', '1']);
    await box.undo();
    await box.undo();
    expect(ids(box)).toEqual(['1.1', '1', '2', '3']);
    expect(fs.existsSync(box.stateFile)).toBe(false);
  });

  it('never restores bytes that do not match their digest', async () => {
    const box = library(A);
    box.writeState(v2({ [A]: entry() }));
    await box.change('disable', A);
    const [change, outcome] = linesOf(box).map((line) => JSON.parse(line));
    change.files[0].pieces = ['garbage'];
    box.write(box.journal, `${JSON.stringify(change)}\n${JSON.stringify(outcome)}\n`);
    await box.undo();
    expect(box.readState()).toEqual(v2({ [A]: entry() }));
  });

  it('changes nothing that it cannot record', async () => {
    const box = library(A);
    fs.mkdirSync(box.journal, { recursive: true });
    expect(await box.apply({ action: 'pin', refs: [A] })).toMatchObject({ reason: 'write_failed' });
    expect(fs.existsSync(box.workspace)).toBe(false);
  });
});

describe('a writer that died', () => {
  it('after replacing the file leaves a change that can be undone', async () => {
    const box = library(A);
    await box.change('pin', A);
    dropOutcome(box);
    await box.undo();
    expect(outcomes(box)).toEqual(['1 applied', '2 applied']);
    expect(fs.existsSync(box.workspace)).toBe(false);
  });

  it('before replacing the file leaves no change', async () => {
    const box = library(A, B);
    await box.change('disable', A);
    dropOutcome(box);
    fs.rmSync(box.stateFile);
    expect(await box.undo('1', true)).toMatchObject({ reason: 'not_found' });
    await box.change('disable', B);
    expect(outcomes(box)).toEqual(['1 abandoned', '2 applied']);
    expect(reasons(await box.view())).toEqual({ [A]: 'advertised', [B]: 'disabled' });
  });

  it('may leave an empty lock, which holds nobody up', async () => {
    const box = library(A);
    fs.mkdirSync(`${box.journal}.lock`, { recursive: true });
    await box.change('pin', A);
    expect(fs.readdirSync(path.dirname(box.journal))).toEqual(['journal.jsonl']);
  });
});

describe('a step of several files', () => {
  const START = { 'old.txt': 'Old.' };

  function stepOver(...names) {
    const box = library(A);
    box.write('project/old.txt', 'Old.');
    const files = names.map((name) => path.join(box.project, name));
    const edits = files.map((file) => ({
      path: file,
      before: fs.existsSync(file) ? fs.readFileSync(file) : undefined,
      after: Buffer.from('New.'),
      keys: [],
    }));
    const value = {
      type: 'change',
      host: 'maka',
      options: {},
      action: 'edit',
      subject: 'files',
      refs: [],
      notes: [],
      edits,
    };
    return {
      box,
      files,
      run: () =>
        commit(
          box.env,
          () => undefined,
          async () => ({ ok: true, value }),
          false,
        ),
    };
  }

  it('is rolled back when the second file fails', async () => {
    const { box, files, run } = stepOver('old.txt', 'made/new.txt');
    failOn('renameSync', files[1], 'ENOSPC');
    expect(await run()).toMatchObject({ reason: 'write_failed', message: expect.stringContaining('ENOSPC') });
    expect(tree(box.project)).toEqual(START);
    expect(outcomes(box)).toEqual(['1 abandoned']);
  });

  it('is rolled back by the next writer when its own died halfway', async () => {
    const { box, files, run } = stepOver('old.txt', 'made/new.txt');
    await run();
    dropOutcome(box);
    fs.rmSync(files[1]);
    await box.change('pin', A);
    expect(tree(box.project)).toEqual(START);
    expect(ids(box)).toEqual(['2']);
  });

  it('is undone with all the folders that it made', async () => {
    const { box, run } = stepOver('old.txt', 'made/a/new.txt', 'made/b/new.txt');
    await run();
    expect(await box.undo('1')).toMatchObject({ ok: true });
    expect(tree(box.project)).toEqual(START);
  });
});

describe('writers at the same time', () => {
  const refs = ['a', 'b', 'c', 'd'].map((id) => `user:maka:${id}`);

  it.each([
    ['in one process', (box, ref) => box.change('disable', ref)],
    [
      'in several processes',
      ({ launch }, ref) => promisify(execFile)(process.execPath, [CLI, ...launch.args, 'disable', ref], launch),
    ],
  ])('lose no change %s', async (_title, disable) => {
    const box = library(...refs);
    await Promise.all(refs.map((ref) => disable(box, ref)));
    expect(Object.keys(box.readState().skills)).toEqual(refs);
    expect(ids(box)).toEqual(['1', '2', '3', '4']);
    await Promise.all(refs.map(() => box.undo()));
    expect(fs.existsSync(box.workspace)).toBe(false);
  });

  /** Has a program that takes no lock write the state file just before each of the next replacements. */
  function interfere(box, times) {
    let count = 0;
    intercept('writeFileSync', (file) => {
      if (String(file).startsWith(`${box.stateFile}.`) && count < times) box.writeState(v2({}, { count: ++count }));
    });
  }

  it("keep the host's edit at the last moment", async () => {
    const box = library(A);
    interfere(box, 1);
    await box.change('disable', A);
    expect(box.readState()).toMatchObject({ count: 1, skills: { [A]: { enabled: false } } });
    expect(outcomes(box)).toEqual(['1 abandoned', '2 applied']);
  });

  it('give up on a file that never rests', async () => {
    const box = library(A);
    interfere(box, Number.POSITIVE_INFINITY);
    expect(await box.apply({ action: 'disable', refs: [A] })).toMatchObject({ reason: 'busy' });
    expect(box.readState().skills).toEqual({});
    expect(fs.readdirSync(path.dirname(box.stateFile))).toEqual(['skills-state.json']);
  });
});

// Users have journals like this one. Never regenerate the fixture: add another for a new version.
describe('the frozen version 1 journal', () => {
  const frozen = (name) => fs.readFileSync(new URL(`../../fixtures/journal/v1/${name}`, import.meta.url), 'utf8');

  function opened() {
    const box = library('user:maka:lint', 'user:agents:lint', 'user:maka:notes');
    box.write(box.journal, frozen('journal.jsonl').replaceAll('{{HOME}}', box.home));
    box.writeState(frozen('state-after.json'));
    return box;
  }

  it('opens, undoes to the first bytes and redoes to the last', async () => {
    const box = opened();
    expect(journalEntries(box.env).map(({ id, type }) => `${id} ${type}`)).toEqual([
      '1 change',
      '2 change',
      '3 undo',
      '4 redo',
      '6 change',
    ]);
    for (const id of ['6', '2', '1']) expect((await box.undo()).value.of).toBe(id);
    expect(box.stateText()).toBe(frozen('state-before.json'));
    for (const id of ['1', '2', '6']) expect((await box.redo()).value.of).toBe(id);
    expect(box.stateText()).toBe(frozen('state-after.json'));
  });

  it('undoes by keys', async () => {
    const box = opened();
    box.editState((state) => Object.assign(state, { theme: 'light' }));
    for (const id of ['6', '2', '1']) expect((await box.undo()).value.of).toBe(id);
    const flags = (enabled) => expect.objectContaining({ enabled, pinned: false });
    expect(box.readState()).toEqual(
      v2(
        { lint: flags(false), 'user:maka:notes': flags(true) },
        { migration: { needsReview: ['lint'] }, theme: 'light' },
      ),
    );
  });
});
