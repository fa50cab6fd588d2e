import fs from 'node:fs';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { explain } from '../../src/runtime/catalog/explain.ts';
import { rowsOf } from '../../src/runtime/catalog/rows.ts';
import { parseState, serializeState } from '../../src/runtime/hosts/mevedel/settings.ts';
import { reasons } from '../runtime/helpers.ts';
import { library as libraryOf } from './mevedel-library.ts';

const [A, B] = ['user:agents:a', 'user:agents:b'];
const library = () => libraryOf(A, B);
const key = (box, ref) => `"file:${box.fileOf(ref)}"`;
const form = (box) => box.stateText().replace(/^;.*\n/gm, '');

it('writes sorted keys, and nil for none', async () => {
  const box = library();
  await box.change('disable', B);
  await box.change('disable', A);
  expect(form(box)).toBe(`(:disabled-keys (${key(box, A)} ${key(box, B)}))\n`);
  expect(reasons(await box.view())).toEqual({ [A]: 'disabled', [B]: 'disabled' });
  await box.change('enable', A, B);
  expect(form(box)).toBe('(:disabled-keys nil)\n');
});

it("keeps all switches in the project, and names the project's skills by their paths in it", async () => {
  const box = libraryOf(A);
  box.link(box.fileOf(A), box.fileOf('project:niwa:a'));
  await box.change('disable', 'project:niwa:a');
  expect(reasons(await box.view())).toEqual({ 'project:niwa:a': 'disabled', [A]: 'advertised' });
  expect(box.json('disable', A).reach).toBe('project');
  expect(fs.readFileSync(`${box.project}/.niwa/skills-state.eld`, 'utf8')).toContain(
    `(${key(box, A)} "workspace:.niwa/skills/a/SKILL.md")`,
  );
});

it('has no switch outside a project', async () => {
  const box = library();
  box.env.project = undefined;
  expect(await box.apply({ action: 'disable', refs: [A] })).toMatchObject({ reason: 'no_project' });
});

it('writes nothing for a switch that is so already', async () => {
  const box = library();
  expect((await box.change('enable', A)).notes).toEqual(['It was so already, and the settings stay as they are.']);
  expect(fs.existsSync(box.stateFile)).toBe(false);
});

it('keeps comments and the keys of others, and gives back the same bytes', async () => {
  const box = library();
  const before =
    ';; Mine (:disabled-keys nil)\r\n\r\n(:disabled-keys\r\n ("file:/gone/SKILL.md"\r\n  "plugin:x"))\r\n; End';
  box.writeState(before);
  await box.change('disable', A);
  const after = box.stateText();
  expect(after).toMatch(/^;; Mine \(:disabled-keys nil\)\r\n\r\n\(:disabled-keys \(".*" "plugin:x"\)\)\r\n; End$/);
  expect(after).toContain('"file:/gone/SKILL.md"');
  await box.undo();
  expect(box.stateText()).toBe(before);
  await box.redo();
  expect(box.stateText()).toBe(after);
});

it('writes a path only as a value', async () => {
  const box = library();
  const ref = 'user:agents:q")) (x \\ \n;é';
  box.skill(ref, { name: 'odd' });
  await box.change('disable', ref);
  expect(form(box)).toBe(`(:disabled-keys ("file:${box.rootOf('user:agents')}/q\\")) (x \\\\ \\n;é/SKILL.md"))\n`);
  expect(reasons(await box.view())[ref]).toBe('disabled');
});

it('reads back any keys that it writes', () => {
  const unit = fc.oneof(fc.constantFrom(...'"\\\n\r\t();n '), fc.string({ unit: 'binary', maxLength: 1 }));
  const property = fc.property(fc.array(fc.string({ unit })), (keys) => {
    const state = { head: ';; x\n', tail: '\n', keys: new Set(keys) };
    expect(parseState(serializeState(state)).value).toEqual(state);
  });
  fc.assert(property, { seed: 5, numRuns: 200 });
});

it.each([
  ['', 'it is empty'],
  [';; x\r(:disabled-keys nil)\r', 'bare CR'],
  [';; x\n(:disabled ("a"))', 'line 2'],
  ['(:disabled-keys nil\n :pinned nil)', 'line 2'],
  ['(:disabled-keys ("a"\n\n b))', 'line 3'],
  ['(:disabled-keys ("a\\x41"))', 'line 1'],
  ['(:disabled-keys ("a', 'line 1'],
  ['(:disabled-keys nil)\n(setq x 1)', 'line 2'],
  [Buffer.from('(:disabled-keys ("é"))', 'latin1'), 'UTF-8'],
])('reports %j, and does not overwrite it', async (content, cause) => {
  const box = library();
  box.write(box.stateFile, content);
  const view = await box.view();
  expect(view.inventory.state).toMatchObject({ ok: false, message: expect.stringContaining(cause) });
  expect(explain(view, rowsOf(view)[0]).remedy).toContain(cause);
  expect(await box.apply({ action: 'disable', refs: [A] })).toMatchObject({ ok: false, reason: 'invalid_state' });
  expect(fs.readFileSync(box.stateFile)).toEqual(Buffer.from(content));
});

describe('links', () => {
  it('give one switch to all the rows of a file, and the plan says so', async () => {
    const box = library();
    box.link(box.rootOf('user:agents'), box.rootOf('user:niwa'));
    const view = await box.view();
    expect(explain(view, rowsOf(view)[0]).switches[0].effect.left).toHaveLength(2);
    expect(await box.change('disable', 'user:niwa:a')).toMatchObject({
      refs: ['user:niwa:a', A],
      notes: ['The setting holds for the real file, so it also covers user:agents:a.'],
    });
    expect(form(box)).toBe(`(:disabled-keys (${key(box, A)}))\n`);
    expect(Object.values(reasons(await box.view()))).toEqual(['disabled', 'advertised', 'disabled', 'advertised']);
  });

  it('are written through, and the mode stays', async () => {
    const box = library();
    const real = box.write('project/config/state.eld', '(:disabled-keys nil)');
    fs.chmodSync(real, 0o640);
    box.link(real, box.stateFile);
    await box.change('disable', A);
    expect(fs.readFileSync(real, 'utf8')).toBe(`(:disabled-keys (${key(box, A)}))`);
    await box.undo();
    expect(fs.readFileSync(real, 'utf8')).toBe('(:disabled-keys nil)');
    expect([fs.readlinkSync(box.stateFile), fs.statSync(real).mode & 0o777]).toEqual([real, 0o640]);
  });

  it('that lead nowhere are not replaced', async () => {
    const box = library();
    box.link('gone', box.stateFile);
    expect(await box.apply({ action: 'disable', refs: [A] })).toMatchObject({ reason: 'blocked_path' });
    expect(fs.readlinkSync(box.stateFile)).toBe('gone');
  });
});

describe('undo', () => {
  it('removes the file and folder that the change made', async () => {
    const box = library();
    await box.change('disable', A);
    await box.undo();
    expect(fs.existsSync(`${box.project}/.niwa`)).toBe(false);
  });

  it("takes back only its key after someone else's edit", async () => {
    const box = library();
    await box.change('disable', A);
    box.writeState(`;; Theirs\n(:disabled-keys (${key(box, B)} ${key(box, A)}))\n`);
    await box.undo();
    expect(box.stateText()).toBe(`;; Theirs\n(:disabled-keys (${key(box, B)}))\n`);
  });

  it('leaves the file alone where someone has put the key back', async () => {
    const box = library();
    await box.change('disable', A);
    box.writeState('(:disabled-keys nil)');
    expect(await box.undo()).toMatchObject({ ok: true });
    expect(box.stateText()).toBe('(:disabled-keys nil)');
  });
});

it('is set up only by a state file that skilltop did not create', async () => {
  const box = libraryOf(A, 'user:niwa:b');
  await box.change('disable', A);
  expect(box.host.isSetUp(box.env)).toBe(false);
  box.writeState('(:disabled-keys nil)');
  expect(box.host.isSetUp(box.env)).toBe(true);
});
