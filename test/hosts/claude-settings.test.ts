import fs from 'node:fs';
import { describe, expect, it } from 'vitest';
import { journalFile } from '../../src/runtime/model/environment.ts';
import { claudeSandbox, FILES } from './claude-sandbox.ts';

const A = 'user:claude:a';
const DISABLE = { action: 'disable', refs: [A] };
const S = { description: 'S' };

function library() {
  const box = claudeSandbox();
  box.add(A, 'A');
  return box;
}

const refusal = (words) => ({ ok: false, message: expect.stringContaining(words) });

describe('a file that the client ignores', () => {
  it.each([
    ['{\n"skillOverrides": {\n"a": "off",\n"b": "SECRET"}}', 'skillOverrides.b on line 4 must be one of'],
    ['{"skillOverrides": {"a": "off"},\n"skillListingBudgetFraction": 2}', 'skillListingBudgetFraction on line 2'],
    ['{"skillOverrides": {"a": "off"},\n"permissions": {"deny": "SECRET"}}', 'permissions.deny on line 2'],
    ['{"skillOverrides": {"a": "off"}\n// SECRET\n}', 'line 2 has a comment'],
    ['{"skillOverrides": {"a": "off"}, "statusLine": "SECRET"}', 'statusLine on line 1 must be an object'],
    ['[]', 'does not begin an object'],
  ])('is shown and left alone: %j', async (text, words) => {
    const box = library();
    box.write(FILES.local, text);
    const { state } = (await box.view()).inventory;
    expect(state).toMatchObject({ ...refusal(words), ignored: true });
    expect(state.message).not.toContain('SECRET');
    expect(await box.listing()).toEqual(['- a: A']);
    expect(await box.apply(DISABLE)).toMatchObject(refusal(words));
    expect((await box.apply({ ...DISABLE, layer: 'user' })).ok).toBe(true);
    expect([box.read('local'), await box.listing()]).toEqual([text, []]);
  });
});

describe('an edit', () => {
  it.each([
    ['', '{\n  "skillOverrides": {\n    "a": "off"\n  }\n}\n'],
    ['\r\n', '{\r\n  "skillOverrides": {\r\n    "a": "off"\r\n  }\r\n}\r\n'],
    ['{"skillOverrides": {"b": "on"}}', '{"skillOverrides": {"b": "on", "a": "off"}}'],
    ['{"n":1e3}', '{"n":1e3,"skillOverrides":{"a":"off"}}'],
    [
      '\uFEFF{\r\n\t"x": [1, 2]\r\n}',
      '\uFEFF{\r\n\t"x": [1, 2],\r\n\t"skillOverrides": {\r\n\t\t"a": "off"\r\n\t}\r\n}',
    ],
    ['{\n "skillOverrides": { "9": "on" }\n}\n', '{\n "skillOverrides": { "9": "on", "a": "off" }\n}\n'],
    ['{"skillOverrides": {"a" : "on" , "b": "on"}}', '{"skillOverrides": {"a" : "off" , "b": "on"}}'],
    ['{"skillOverrides":{},"skillOverrides":{}}', '{"skillOverrides":{},"skillOverrides":{"a":"off"}}'],
  ])('keeps the layout of %j, and undo its bytes', async (before, after) => {
    const box = library();
    box.write(FILES.local, before);
    await box.apply(DISABLE);
    expect(box.read('local')).toBe(after);
    await box.revert();
    expect(box.read('local')).toBe(before);
  });

  it('leaves no space where the first key was', async () => {
    const box = library();
    box.write(FILES.local, '{"skillOverrides": {"a": "off", "b": "off"}}');
    await box.apply({ action: 'enable', refs: [A] });
    expect(box.read('local')).toBe('{"skillOverrides": {"b": "off"}}');
  });

  it('journals not even the punctuation of a secret on the changed line', async () => {
    const box = library();
    box.write(FILES.local, '{"x":{"env":"K"},"skillOverrides":{"b":"off"},"env":{"K":"!@%^&*~"}}');
    await box.apply(DISABLE);
    await box.revert();
    await box.revert('redo');
    expect(fs.readFileSync(journalFile(box.env), 'utf8')).not.toMatch(/[!%^&*~]/);
  });

  it("goes through the user's link and keeps the mode, but not out of a project", async () => {
    const box = library();
    const real = box.write('dotfiles/settings.json', '{}');
    fs.chmodSync(real, 0o640);
    box.link('dotfiles/settings.json', FILES.user);
    box.link('dotfiles/settings.json', FILES.local);
    expect(await box.apply(DISABLE)).toMatchObject(refusal(`leads out of the project, to ${real}`));
    await box.apply({ ...DISABLE, layer: 'user' });
    expect(JSON.parse(fs.readFileSync(real, 'utf8'))).toEqual({ skillOverrides: { a: 'off' } });
    expect(fs.statSync(real).mode & 0o777).toBe(0o640);
  });

  it('is undone by key after edits by others, and journals nothing else of the file', async () => {
    const box = library();
    box.settle('local', { env: { KEY: 'SECRET' } });
    await box.apply(DISABLE);
    box.settle('local', { env: { KEY: 'SECRET' }, skillOverrides: { a: 'off', b: 'off' } });
    await box.revert();
    expect(JSON.parse(box.read('local')).skillOverrides).toEqual({ b: 'off' });
    box.settle('local', { skillOverrides: { a: 'name-only' } });
    expect(await box.revert('redo')).toMatchObject(refusal('skillOverrides.a is now "name-only", not unset'));
    expect(fs.readFileSync(journalFile(box.env), 'utf8')).not.toContain('SECRET');
  });

  it("writes the repository's local file from a subfolder, and the user's without a project", async () => {
    const box = library();
    box.write('project/app/file', '');
    box.env.project = box.at('project/app');
    expect((await box.apply(DISABLE)).value.edits[0].path).toBe(box.at(FILES.local));
    box.env.project = undefined;
    expect((await box.apply(DISABLE)).value.edits[0].path).toBe(box.at(FILES.user));
    expect(await box.apply({ ...DISABLE, layer: 'project' })).toMatchObject(refusal('no project'));
  });
});

describe('a switch', () => {
  it('writes each state, and `on` only to beat a lower file', async () => {
    const box = library();
    const after = async (action) => {
      await box.apply({ action, refs: [A] });
      return JSON.parse(box.read('local')).skillOverrides?.a;
    };
    expect([await after('name-only'), await after('user-only'), await after('enable')]).toEqual([
      'name-only',
      'user-invocable-only',
      undefined,
    ]);
    box.settle('user', { skillOverrides: { a: 'off' } });
    expect(await after('enable')).toBe('on');
  });

  it('says that it covers other copies', async () => {
    const box = library();
    box.add('project:claude:a', 'A');
    const { refs, notes } = (await box.apply(DISABLE)).value;
    expect(refs).toEqual([A, 'project:claude:a']);
    expect(notes).toEqual([expect.stringContaining('also covers project:claude:a')]);
  });

  it('is refused where it would have no effect', async () => {
    const box = library();
    for (const id of ['__proto__', 'constructor']) box.add(`user:claude:${id}`, 'P');
    box.add('user:claude:m', 'M', { 'disable-model-invocation': true });
    const tried = (action, ref) => box.apply({ action, refs: [ref], layer: 'user' });
    box.settle('local', { skillOverrides: { a: 'on' }, disableBundledSkills: true });
    expect(await tried('disable', A)).toMatchObject(refusal('Use --scope local'));
    box.settle('managed', { skillOverrides: { a: 'on' } });
    expect(await tried('disable', A)).toMatchObject(refusal('administrator'));
    expect(await tried('enable', 'bundled:claude:loop')).toMatchObject(refusal('disableBundledSkills in'));
    expect(await tried('enable', 'user:claude:m')).toMatchObject(refusal('Remove that field'));
    expect(await tried('disable', 'user:claude:__proto__')).toMatchObject(refusal('Rename the skill'));
    expect(fs.existsSync(box.at(FILES.user))).toBe(false);
    await tried('disable', 'user:claude:constructor');
    expect(await box.listing()).toEqual(['- __proto__: P', '- a: A']);
  });

  it("takes a plugin's skill only with its whole plugin", async () => {
    const box = library();
    box.install({ p: { 'skills/s/SKILL.md': S, 'skills/t/SKILL.md': S } });
    box.settle('user', { enabledPlugins: { 'p@m': true } });
    const intent = { action: 'disable', refs: [A, 'plugin:p@m:p:s'] };
    expect(await box.apply(intent)).toMatchObject(refusal('skilltop disable plugin:'));
    expect((await box.apply({ ...intent, wholePlugins: true })).value.refs).toContain('plugin:p@m:p:t');
    expect(JSON.parse(box.read('local'))).toEqual({ skillOverrides: { a: 'off' }, enabledPlugins: { 'p@m': false } });
    const enable = { ...intent, action: 'enable', refs: ['plugin:p@m:p:s'], wholePlugins: true, layer: 'project' };
    expect(await box.apply(enable)).toMatchObject(refusal('Use --scope local'));
  });

  it.each([
    ['name-only', A],
    ['disable', 'bundled:claude:dataviz'],
    ['enable', 'plugin:off@m:off:s'],
    ['disable', 'plugin:first@m:first:s'],
  ])('is foreseen exactly: %s %s', async (action, ref) => {
    const box = library();
    const files = { 'skills/s/SKILL.md': { ...S, name: 'alias' } };
    box.install({ off: files, first: files, second: {} });
    box.link('cache/first/skills', 'cache/second/skills');
    box.settle('user', { enabledPlugins: { 'first@m': true, 'second@m': true }, skillListingBudgetFraction: 0.002 });
    const intent = { action, refs: [ref], wholePlugins: true };
    const before = await box.view();
    const foreseen = box.host.select(box.host.simulate(before.inventory, intent), {});
    await box.apply(intent);
    expect(foreseen).toEqual((await box.view()).report);
    expect(foreseen).not.toEqual(before.report);
  });
});

describe('the budget fraction', () => {
  const set = (value, layer = undefined) => ({ action: 'set', values: { skillListingBudgetFraction: value }, layer });

  it('is previewed, written and removed', async () => {
    const box = library();
    const { host } = box;
    expect(host.select(host.budgetSettings.simulate((await box.view()).inventory, set(0.02)), {}).budget).toBe(60_000);
    await box.apply(set(0.02));
    expect(host.budgetSettings.list((await box.view()).inventory)[0]).toMatchObject({ value: 0.02, layer: 'local' });
    await box.apply(set(null));
    expect(box.read('local')).toBe('{}\n');
  });

  it('is refused where it is invalid or beaten', async () => {
    const box = library();
    for (const value of [0, 2, true])
      expect(await box.apply(set(value))).toMatchObject(refusal('above 0 and at most 1'));
    expect(await box.apply({ action: 'set', values: { other: 1 } })).toMatchObject(refusal('no setting other'));
    box.settle('project', { skillListingBudgetFraction: 0.03 });
    expect(await box.apply(set(0.02, 'user'))).toMatchObject(refusal('Use --scope project'));
    box.env.variables.SLASH_COMMAND_TOOL_CHAR_BUDGET = '9000';
    expect(await box.apply(set(0.02))).toMatchObject(refusal('SLASH_COMMAND_TOOL_CHAR_BUDGET'));
  });
});

it('finds no fault with an override for a skill whose name is its id', async () => {
  const box = claudeSandbox();
  box.add(A, 'A', { name: 'a' });
  await box.apply(DISABLE);
  expect(await box.row(A)).toMatchObject({ enabled: false, hints: [] });
});

it('says who can lift a managed override', async () => {
  const box = library();
  box.settle('managed', { skillOverrides: { a: 'off' } });
  expect((await box.row(A)).remedy).toBe('Only an administrator can change that.');
});
