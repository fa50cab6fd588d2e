import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { revert } from '../../src/runtime/hosts/apply.ts';
import { entry, library, reasons, tree, v1, v2 } from './helpers.ts';

const [A, B] = ['user:maka:a', 'user:maka:b'];

describe('a dry run', () => {
  it('plans a change and writes nothing, not even a lock or a journal', async () => {
    const box = library(A);
    const before = tree(box.top);
    const { value } = await box.apply({ action: 'disable', refs: [A] }, true);
    expect(JSON.parse(value.edits[0].after).skills[A].enabled).toBe(false);
    expect(value.id).toBeUndefined();
    expect(tree(box.top)).toEqual(before);
  });

  it('plans an undo and writes nothing', async () => {
    const box = library(A);
    await box.change('pin', A);
    const before = tree(box.top);
    expect(await box.undo(undefined, true)).toMatchObject({ ok: true, value: { of: '1' } });
    expect(tree(box.top)).toEqual(before);
  });
});

describe('where nobody else wrote', () => {
  it.each([
    ['one line', '{"skills":{"a":{"enabled":false}},"schemaVersion":1}'],
    ['tabs and CRLF', '{\r\n\t"schemaVersion": 2,\r\n\t"skills": {},\r\n\t"note": "日本語"\r\n}\r\n\r\n'],
    ['bytes that are not UTF-8', Buffer.from('{"schemaVersion":2,"skills":{},"note":"café"}', 'latin1')],
  ])('undo and redo restore the bytes of a file with %s', async (_title, content) => {
    const box = library(A);
    box.write(box.stateFile, content);
    const before = tree(box.workspace);
    await box.change('pin', A);
    const after = tree(box.workspace);
    expect(after).not.toEqual(before);
    for (let round = 0; round < 2; round++) {
      await box.undo();
      expect(tree(box.workspace)).toEqual(before);
      await box.redo();
      expect(tree(box.workspace)).toEqual(after);
    }
  });

  it('undo removes the file and folders that the change made, and redo makes them private again', async () => {
    const box = library(A);
    await box.change('pin', A);
    await box.undo();
    expect(fs.existsSync(box.workspace)).toBe(false);
    await box.redo();
    expect([box.stateFile, path.dirname(box.stateFile)].map((file) => fs.statSync(file).mode & 0o777)).toEqual([
      0o600, 0o700,
    ]);
    await box.undo();
    expect(fs.existsSync(box.workspace)).toBe(false);
  });

  it('undo leaves a made folder that has come to hold something', async () => {
    const box = library(A);
    await box.change('pin', A);
    box.write(path.join(box.workspace, 'notes.txt'), 'Mine.');
    await box.undo();
    expect(tree(box.workspace)).toEqual({ 'notes.txt': 'Mine.' });
  });
});

describe('order', () => {
  it('undoes the newest first and redoes the oldest first', async () => {
    const box = library(A, B);
    await box.change('pin', A);
    await box.change('pin', B);
    const steps = [];
    for (const step of ['undo', 'undo', 'undo', 'redo', 'redo', 'redo']) {
      const outcome = await box[step]();
      steps.push(outcome.value?.of ?? outcome.reason);
    }
    expect(steps).toEqual(['2', '1', 'nothing_to_undo', '1', '2', 'nothing_to_redo']);
  });

  it('after a new change, redoes an older one only by name', async () => {
    const box = library(A, B);
    await box.change('disable', A);
    await box.undo();
    await box.change('disable', B);
    expect(await box.redo()).toMatchObject({ reason: 'nothing_to_redo' });
    await box.redo('1');
    expect(reasons(await box.view())).toEqual({ [A]: 'disabled', [B]: 'disabled' });
  });

  it.each([
    ['undo', '1', 'nothing_to_undo'],
    ['undo', '2', 'not_a_change'],
    ['redo', '3', 'nothing_to_redo'],
    ['undo', '9', 'not_found'],
  ])('refuses to %s %s as %s', async (step, id, reason) => {
    const box = library(A);
    await box.change('pin', A);
    await box.undo();
    await box.change('disable', A);
    expect(await box[step](id)).toMatchObject({ ok: false, reason });
  });

  it("does not undo another workspace's change unless it is named", async () => {
    const box = library(A);
    await box.change('pin', A);
    const elsewhere = { ...box.env, options: { workspace: path.join(box.home, 'other') } };
    expect(await revert([box.host], elsewhere, 'undo')).toMatchObject({ reason: 'nothing_to_undo' });
    box.editState((state) => Object.assign(state, { theme: 'dark' }));
    await revert([box.host], elsewhere, 'undo', '1');
    expect(box.readState()).toEqual(v2({}, { theme: 'dark' }));
  });
});

describe("after someone else's edit", () => {
  it('undo and redo touch only their own keys', async () => {
    const box = library(A, B);
    box.writeState(v2({ [A]: entry() }));
    await box.change('disable', A);
    box.editState((state) => {
      state.skills[A].pinned = true;
      state.skills[B] = entry(false);
    });
    const edited = box.readState();
    expect((await box.undo()).value.notes).toEqual([expect.stringContaining('only these keys')]);
    expect(box.readState()).toEqual(v2({ [A]: entry(true, true), [B]: entry(false) }));
    box.editState((state) => Object.assign(state, { theme: 'dark' }));
    await box.redo();
    expect(box.readState()).toEqual({ ...edited, theme: 'dark' });
  });

  it('undo opens again the review that the change ended', async () => {
    const box = library('project:maka:a', A);
    box.writeState(v1({ a: { enabled: false } }));
    await box.change('enable', 'project:maka:a', A);
    box.editState((state) => Object.assign(state, { theme: 'dark' }));
    await box.undo();
    expect(box.readState()).toEqual(
      v2({ a: expect.objectContaining({ enabled: false }) }, { migration: { needsReview: ['a'] }, theme: 'dark' }),
    );
  });

  const moveAndLink = (box, place) => {
    fs.renameSync(place, path.join(box.top, 'dotfiles'));
    fs.symlinkSync(path.join(box.top, 'dotfiles'), place);
  };

  it.each([
    ['broke the file', 'invalid_json', (box) => box.writeState('{')],
    ['made the file a link', 'blocked_path', (box) => moveAndLink(box, box.stateFile)],
    ['made its folder a link', 'blocked_path', (box) => moveAndLink(box, path.dirname(box.stateFile))],
  ])('undo is refused where they %s', async (_title, reason, edit) => {
    const box = library(A);
    box.writeState(v2({ [A]: entry() }));
    await box.change('disable', A);
    edit(box);
    const before = tree(box.top);
    expect(await box.undo()).toMatchObject({ ok: false, reason });
    expect(tree(box.top)).toEqual(before);
  });

  it.each([
    ['switched it on again', (box) => box.writeState(v2({ [A]: { ...entry(), updatedAt: 'later' } }))],
    ['removed the entry', (box) => box.writeState(v2({}))],
    ['removed the file', (box) => fs.rmSync(box.stateFile)],
  ])('a switch counts as undone where they %s, and can be redone', async (_title, edit) => {
    const box = library(A);
    box.writeState(v2({ [A]: entry() }));
    await box.change('disable', A);
    edit(box);
    const before = tree(box.workspace);
    expect((await box.undo()).value.notes).toEqual([expect.stringContaining('so already')]);
    expect(tree(box.workspace)).toEqual(before);
    expect(await box.undo()).toMatchObject({ reason: 'nothing_to_undo' });
    await box.redo();
    expect(reasons(await box.view())).toEqual({ [A]: 'disabled' });
  });

  it('confirming a value, here or in Maka, blocks nothing', async () => {
    const box = library(A);
    await box.change('disable', A);
    expect((await box.change('disable', A)).id).toBeUndefined();
    box.editState((state) => Object.assign(state.skills[A], { updatedAt: 'later' }));
    await box.undo();
    expect(box.readState()).toEqual(v2({}));
  });
});

describe('in a finished review', () => {
  const COPIES = ['project:maka:a', A, 'user:agents:a'];
  const valuesIn = async (box) =>
    (await box.view()).inventory.skills.map(({ enabled, pinned }) => ({ enabled, pinned }));

  it('undoing one decision opens the review again for that copy alone', async () => {
    const box = library(...COPIES);
    box.writeState(v1({ a: { enabled: false } }));
    for (const ref of COPIES) await box.change('keep', ref);
    await box.undo('1');
    const [review] = (await box.view()).inventory.reviews;
    expect(review).toMatchObject({
      legacy: { enabled: false },
      copies: [{ decided: false }, { decided: true }, { decided: true }],
    });
    await box.undo('2');
    await box.redo('1');
    expect((await box.view()).inventory.reviews[0].copies.map(({ decided }) => decided)).toEqual([true, false, true]);
    expect(await valuesIn(box)).toEqual(COPIES.map(() => ({ enabled: false, pinned: false })));
  });

  it('any decisions can be undone and redone in any order, and the others stand', async () => {
    const box = library(...COPIES);
    const FLAGS = { keep: {}, enable: { enabled: true }, disable: { enabled: false }, pin: { pinned: true } };
    const property = fc.asyncProperty(
      fc.record({ enabled: fc.boolean(), pinned: fc.boolean() }),
      fc.array(fc.constantFrom(...Object.keys(FLAGS)), { minLength: 3, maxLength: 3 }),
      fc.array(fc.nat(2), { minLength: 1, maxLength: 5 }),
      async (legacy, actions, turns) => {
        fs.rmSync(box.journal, { force: true });
        box.writeState(v2({ a: { ...legacy } }));
        for (const [n, action] of actions.entries()) await box.change(action, COPIES[n]);
        const stands = [true, true, true];
        for (const n of turns) {
          expect(await box[stands[n] ? 'undo' : 'redo'](String(n + 1))).toMatchObject({ ok: true });
          stands[n] = !stands[n];
          expect(await valuesIn(box)).toEqual(
            actions.map((action, at) => ({ ...legacy, ...(stands[at] && FLAGS[action]) })),
          );
        }
      },
    );
    await fc.assert(property, { seed: 12, numRuns: 60 });
  });
});
