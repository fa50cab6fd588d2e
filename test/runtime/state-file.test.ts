import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, it } from 'vitest';
import { entry, failOn, library, reasons, setClock, THEN, tree, v1, v2 } from './helpers.ts';

const [A, B] = ['user:maka:a', 'user:maka:b'];
const VALID = JSON.stringify(v2({}));

describe('a state file that Maka cannot read', () => {
  async function expectReportedAndKept(box, reason, cause) {
    const before = tree(box.top);
    const view = await box.view();
    const fault = { ok: false, reason, message: expect.stringContaining(cause) };
    expect(view.inventory.state).toMatchObject(fault);
    expect(reasons(view)).toEqual({ [A]: 'disabled' });
    expect(await box.apply({ action: 'enable', refs: [A] })).toMatchObject(fault);
    expect(tree(box.top)).toEqual(before);
  }

  it.each([
    ['it is empty', ''],
    ['byte order mark', `\uFEFF${VALID}`],
    ['UTF-16', Buffer.from(`\uFEFF${VALID}`, 'utf16le')],
    ['line 3 has a comment', '{\n"schemaVersion": 2,\n// mine\n"skills": {}}'],
    ['line 2 has a comma after the last item', '{"schemaVersion": 2,\n"skills": {},\n}'],
    ['not valid JSON at line 2', '{"schemaVersion": 2\n"skills": {}}'],
    ['its content (line 1) must be an object', 'null'],
    ['schemaVersion (line 2) must be 1 or 2', { schemaVersion: 3, skills: {} }],
    ['skills (line 3) must be an object', v2([])],
    ['skills.a.enabled (line 5) must be true or false', v1({ a: { enabled: 'yes' } })],
    ['skills.a.pinned (line 4) must be true or false', v2({ a: { enabled: true } })],
    ['skills.a.updatedAt (line 6) must be text', v1({ a: { enabled: true, updatedAt: 5 } })],
    ['skills.__proto__ (line 4) is not a key', v2({ ['__proto__']: entry() })],
    ['skills.constructor (line 4) is not a key', v2({ constructor: entry() })],
    ['(line 4) is not a key', v2({ '': entry() })],
    ['(line 4) is not a key', v2({ ['x'.repeat(513)]: entry() })],
    ['(line 4) is not a key', v2({ 'a\tb': entry() })],
    ['migration.needsReview (line 5) must be a list', v2({}, { migration: { needsReview: 'a' } })],
    ['migration.needsReview.1 (line 7) is not an id', v2({}, { migration: { needsReview: ['a', 'b c'] } })],
  ])('is reported and kept: %s', async (cause, content) => {
    const box = library(A);
    if (Buffer.isBuffer(content)) box.write(box.stateFile, content);
    else box.writeState(content);
    await expectReportedAndKept(box, 'invalid_json', cause);
  });

  it.each([
    ['it is a link', (box) => box.link(box.write('dotfiles/state.json', VALID), box.stateFile)],
    ['.maka is a link', (box) => box.link(box.project, path.dirname(box.stateFile))],
    ['.maka is a file', (box) => box.write(path.dirname(box.stateFile), '')],
    ['not a regular file', (box) => fs.mkdirSync(box.stateFile, { recursive: true })],
  ])('is blocked and kept: %s', async (cause, arrange) => {
    const box = library(A);
    arrange(box);
    await expectReportedAndKept(box, 'blocked_path', cause);
  });

  it('is not taken for absent when reading fails', async () => {
    const box = library(A);
    failOn('openSync', box.writeState(VALID), 'EIO');
    expect(await box.apply({ action: 'pin', refs: [A] })).toMatchObject({ reason: 'read_failed' });
  });

  it('is not quoted', async () => {
    const box = library(A);
    box.writeState('{"token": hunter2}');
    const { state } = (await box.view()).inventory;
    expect(state.message).toContain('line 1');
    expect(JSON.stringify(state)).not.toContain('hunter2');
  });
});

describe('a write', () => {
  it('makes a private file with sorted keys, both flags and a time', async () => {
    setClock(new Date(THEN));
    const box = library(A, B);
    await box.change('pin', B);
    await box.change('disable', A);
    expect(box.stateText()).toBe(`${JSON.stringify(v2({ [A]: entry(false), [B]: entry(true, true) }), null, 2)}\n`);
    expect([box.stateFile, path.dirname(box.stateFile)].map((file) => fs.statSync(file).mode & 0o777)).toEqual([
      0o600, 0o700,
    ]);
  });

  it('keeps the mode of a file that is there', async () => {
    const box = library(A);
    fs.chmodSync(box.writeState(VALID), 0o664);
    await box.change('pin', A);
    expect(fs.statSync(box.stateFile).mode & 0o777).toBe(0o664);
  });

  it('dates every entry of a v1 file, which has no pins', async () => {
    setClock(new Date(THEN));
    const box = library(A);
    box.writeState(v1({ absent: { enabled: false, pinned: true } }));
    await box.change('enable', A);
    expect(box.readState()).toEqual(v2({ absent: entry(false), [A]: entry() }));
  });

  it('keeps the keys that it does not know, at every level', async () => {
    const box = library(A, B);
    const rest = { theme: { list: [1, null] }, migration: { done: true } };
    box.writeState(v2({ [A]: { ...entry(), note: 'own' }, b: { ...entry(), note: 'moved' } }, rest));
    await box.change('disable', A);
    expect(box.readState()).toMatchObject(v2({ [A]: { enabled: false, note: 'own' }, [B]: { note: 'moved' } }, rest));
  });

  it.each(['12345678901234567890123', '1.50', '1e999', '-0', '"caf\\u00e9\\/"'])(
    'keeps the spelling of %s',
    async (value) => {
      const box = library(A);
      box.writeState(`{"schemaVersion":2,"skills":{},"__proto__":${value}}`);
      await box.change('pin', A);
      expect(box.stateText()).toContain(`"__proto__": ${value}\n`);
    },
  );

  it('accepts a shadowed copy, and warns that a project ref holds everywhere', async () => {
    const box = library('project:maka:a', A);
    expect((await box.change('enable', A)).notes).toEqual([expect.stringContaining('no workspace at')]);
    expect(box.cli('pin', 'project:maka:a').stdout).toContain(
      'It holds in all your projects, for every skill of that name.',
    );
  });

  it.each([
    ['invalid', 'user:maka:bad'],
    ['not_found', 'user:maka:gone'],
    ['unusable_ref', 'user:maka:a\tb'],
  ])('refuses all targets where one is %s', async (reason, ref) => {
    const box = library(A, 'user:maka:a\tb');
    box.skill('user:maka:bad', 'Invalid.');
    const before = tree(box.top);
    expect(await box.apply({ action: 'disable', refs: [A, ref] })).toMatchObject({ ok: false, reason });
    expect(tree(box.top)).toEqual(before);
  });
});
