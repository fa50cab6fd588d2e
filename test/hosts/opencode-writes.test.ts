import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { skillText } from '../support/sandbox.ts';
import { opencode, PROJECT, rules, USER } from './opencode-helpers.ts';

const TRAP = rules({ foo: 'allow', '*': 'allow' });
const withSchema = (box, file) => box.write(file, box.read(file).replace('{', '{\n  "$schema": "x",'));

test('a switch keeps every other byte, and undo puts back the rest', async () => {
  const text =
    '\uFEFF{\r\n\t// Mine\r\n\t"permission": {\r\n\t\t"skill": {\r\n\t\t\t"a": "ask", // Why\r\n\t\t},\r\n\t},\r\n}\r\n';
  const box = opencode(['foo'], { [`${USER}c`]: text });
  await box.disable('foo');
  expect(box.read(`${USER}c`).replace(/\t+"foo": "deny",?\r\n/, '')).toBe(text);
  expect(await box.off()).toEqual(['foo']);
  await box.revert('undo');
  expect(box.read(`${USER}c`)).toBe(text);
});

test.each([
  ['disable', 'user', { [USER]: TRAP }, rules({ '*': 'allow', foo: 'deny' })],
  ['disable', 'user', { [USER]: rules({ foo: 'deny', '*': 'allow' }) }, rules({ '*': 'allow', foo: 'deny' })],
  ['disable', 'project', { [USER]: TRAP }, { agent: { build: rules({ foo: 'deny' }) } }],
  ['disable', 'user', { [USER]: { permission: 'allow' } }, { permission: { '*': 'allow', skill: { foo: 'deny' } } }],
  [
    'disable',
    'user',
    { [PROJECT]: { permission: 'allow' } },
    { ...rules({ foo: 'deny' }), agent: { build: rules({ foo: 'deny' }) } },
  ],
  ['disable', 'project', { [USER]: rules('ask') }, rules({ '*': 'ask', foo: 'deny' })],
  ['enable', 'project', { [USER]: rules('ask'), [PROJECT]: rules({ foo: 'deny' }) }, rules({ foo: 'allow' })],
  ['enable', 'user', { [USER]: rules('deny') }, rules({ '*': 'deny', foo: 'allow' })],
  ['enable', 'user', { [USER]: rules({ foo: 'deny', bar: 'deny' }) }, rules({ bar: 'deny' })],
  ['enable', 'project', { [USER]: { tools: { skill: false } } }, rules({ '*': 'deny', foo: 'allow' })],
])('%s in the %s scope, given %j', async (action, layer, files, written) => {
  const box = opencode(['foo', 'bar'], files);
  const file = layer === 'user' ? USER : PROJECT;
  const before = await box.off();
  await box[action]('foo', layer);
  const after = await box.off();
  expect(JSON.stringify(box.config(file))).toBe(JSON.stringify(written));
  expect(after.includes('foo')).toBe(action === 'disable');

  withSchema(box, file);
  await box.revert('undo');
  expect([await box.off(), box.config(file).$schema]).toEqual([before, 'x']);
  withSchema(box, file);
  await box.revert('redo');
  expect(await box.off()).toEqual(after);
});

test.each(['42', 'f*', 'constructor', '{env:HOME}', '~/x', 'a"b'])('the name %s is switched alone', async (name) => {
  const box = opencode([name, 'foo'], { [USER]: rules({ '*': 'allow' }) });
  await box.disable(name);
  expect(await box.off()).toEqual([name]);
  await box.enable(name);
  expect(await box.off()).toEqual([]);
});

test.each([
  ['disable', 'f*', {}, 'Rename the skill'],
  ['disable', 'fo', { [PROJECT]: rules({ fo: 'allow' }) }, '--scope project'],
  ['enable', 'fo', { 'managed/opencode.json': rules({ '*': 'deny' }) }, 'managed/opencode.json'],
  ['disable', 'fo', { [PROJECT]: '{"key": "secret" 1}' }, 'line 1'],
  ['disable', 'fo', { [PROJECT]: rules({ fo: 'off' }) }, 'permission.skill.fo must be'],
])('%s %s is refused, given %j', async (action, name, files, cause) => {
  const box = opencode(['f*', 'fo'], files);
  const { ok, message } = await box[action](name);
  expect([ok, message]).toEqual([false, expect.stringContaining(cause)]);
  expect(message).not.toContain('secret');
  expect(fs.existsSync(path.join(box.top, USER))).toBe(false);
});

test('a project outranks an agent in Markdown from its .opencode folder', async () => {
  const box = opencode(['foo'], { 'home/.config/opencode/agents/build.md': skillText(rules({ 'f*': 'deny' })) });
  await box.enable('foo', 'project');
  expect(box.config('project/.opencode/opencode.json')).toEqual({ agent: { build: rules({ foo: 'allow' }) } });
});

test('a comment beside a rule that goes is never lost', async () => {
  const box = opencode(['foo'], { [USER]: '{"permission": {"skill": {"a": "ask", /* Why */ "foo": "deny"}}}' });
  await box.enable('foo');
  expect([box.read(USER), await box.off()]).toEqual([expect.stringContaining('/* Why */'), []]);
});

test('a plan names the other copies, and has no edit where nothing changes', async () => {
  const box = opencode(['foo', 'foo']);
  const { discovery } = await box.view();
  const { plan } = box.host;
  const planned = async (action) => (await plan(box.env, discovery, { action, refs: ['user:opencode:s0'] })).value;
  expect((await planned('disable')).notes).toEqual([expect.stringContaining('also covers user:opencode:s1')]);
  expect((await planned('enable')).edits).toEqual([]);
});

test("a project's file that leads out of it is refused", async () => {
  const box = opencode(['foo'], { 'away.json': {} });
  fs.symlinkSync(path.join(box.top, 'away.json'), path.join(box.top, PROJECT));
  expect(await box.disable('foo', 'project')).toMatchObject({ reason: 'blocked_path' });
});

test('under any rules, a switch moves its skill alone or is refused', async () => {
  const action = fc.constantFrom('allow', 'ask', 'deny');
  const table = (keys, value) =>
    fc.array(fc.tuple(fc.constantFrom(...keys), value), { maxLength: 3 }).map(Object.fromEntries);
  const permission = fc.oneof(action, table(['*', 'skill'], fc.oneof(action, table(['foo', 'f*', '*', '7'], action))));
  const config = fc.record(
    { permission, agent: fc.record({ build: fc.record({ permission }) }) },
    { requiredKeys: [] },
  );
  const box = opencode(['foo', 'fig', '7']);
  const { discovery } = await box.view();
  const { plan } = box.host;
  const enabled = () => box.host.resolve(box.env, discovery).skills.map((skill) => skill.enabled);
  await fc.assert(
    fc.asyncProperty(
      config,
      config,
      fc.constantFrom('user', 'project'),
      fc.nat(3),
      async (user, project, layer, index) => {
        box.write(USER, JSON.stringify(user));
        box.write(PROJECT, JSON.stringify(project));
        const before = enabled();
        const planned = await plan(box.env, discovery, {
          action: before[index] ? 'disable' : 'enable',
          layer,
          refs: [discovery.skills[index].ref],
        });
        if (!planned.ok) return void expect(planned.reason).toMatch(/no_effect|too_broad/);
        for (const { path, after } of planned.value.edits) box.write(path, after);
        expect(enabled()).toEqual(before.with(index, !before[index]));
      },
    ),
    { numRuns: 300 },
  );
});
