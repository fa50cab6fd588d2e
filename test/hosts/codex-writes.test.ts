import fs from 'node:fs';
import fc from 'fast-check';
import { parse } from 'smol-toml';
import { describe, expect, test } from 'vitest';
import { journalFile } from '../../src/runtime/model/environment.ts';
import { codex, rule } from './codex-helpers.ts';

const A = 'user:agents:a';

describe('each spelling', () => {
  // @ stands for the skill's path.
  test.each([
    ['x = 1 # one', 'x = 1 # one\n\n[[skills.config]]\npath = "@"\nenabled = false\n'],
    [
      '\uFEFF[t]\r\nx = 1.0\r\n# end\r\n',
      '\uFEFF[t]\r\nx = 1.0\r\n# end\r\n\r\n[[skills.config]]\r\npath = "@"\r\nenabled = false\r\n',
    ],
    [
      'skills.bundled.enabled = true\n',
      'skills.bundled.enabled = true\n\n[[skills.config]]\npath = "@"\nenabled = false\n',
    ],
    [
      ' [["skills".config]]\n\tname = "b"\n\tenabled = true\n',
      ' [["skills".config]]\n\tname = "b"\n\tenabled = true\n\n [[skills.config]]\n\tpath = "@"\n\tenabled = false\n',
    ],
    [
      '[skills]\nconfig = [\n  # 🚀\n  { name = "b", enabled = true }, # b\n]\n',
      '[skills]\nconfig = [\n  # 🚀\n  { name = "b", enabled = true }, # b\n  { path = "@", enabled = false },\n]\n',
    ],
    ['skills.config = [] # none\n', 'skills.config = [{ path = "@", enabled = false }] # none\n'],
    ['skills = { x = 1.0 }\n', 'skills = { x = 1.0, config = [{ path = "@", enabled = false }] }\n'],
    ['skills.config = [{path="@",x="🚀",enabled=true}]', 'skills.config = [{path="@",x="🚀",enabled=false}]'],
  ])('of rules takes one more: %j', async (before, after) => {
    const box = codex();
    const file = box.skill(A);
    box.writeState(before.replace('@', file));
    expect(await box.disable(A)).toMatchObject({ ok: true });
    expect(box.config().replace(file, '@')).toBe(after);
    await box.undo();
    expect(box.config().replace(file, '@')).toBe(before);
  });

  test.each([
    [`x = 1\n\n${rule('name', 'a')}\n# Next\n[t]\n`, 'x = 1\n\n# Next\n[t]\n'],
    [`# Noisy\n${rule('name', 'a')}`, `# Noisy\n${rule('name', 'a', true)}`],
    ['[[skills.config]]\nname = "a"\nenabled = false # why', '[[skills.config]]\nname = "a"\nenabled = true # why'],
    [
      'skills.config = [{ name = "a", enabled = false }, { name = "b", enabled = false }]',
      'skills.config = [{ name = "b", enabled = false }]',
    ],
    [
      'skills.config = [\n  {name = "a", enabled = false}, # why\n]',
      'skills.config = [\n  {name = "a", enabled = true}, # why\n]',
    ],
  ])('of rules gives one up, unless a comment explains it: %j', async (before, after) => {
    const box = codex();
    box.skill(A);
    box.writeState(before);
    await box.enable(A);
    expect(box.config()).toBe(after);
  });

  test.each([
    [rule('name', 'b'), 900, `${rule('name', 'b')}\n[skills]\nmax_context_tokens = 900\n`],
    ['[skills] # s\n  x = 1\n\n# Next\n[t]', 900, '[skills] # s\n  x = 1\n  max_context_tokens = 900\n\n# Next\n[t]'],
    ['[skills]', 900, '[skills]\nmax_context_tokens = 900'],
    ['skills.x = 1\n[t]\n', 900, 'skills.x = 1\nskills.max_context_tokens = 900\n[t]\n'],
    ['skills = { x = 1 }\n', 900, 'skills = { x = 1, max_context_tokens = 900 }\n'],
    ['[skills]\nmax_context_tokens=1_000  # low\n', 900, '[skills]\nmax_context_tokens=900  # low\n'],
    ['[skills]\n# Small\nmax_context_tokens = 5 # low\n', null, '[skills]\n# Small\n# low\n'],
    ['skills = { x = 1, max_context_tokens = 5 }\n', null, 'skills = { x = 1 }\n'],
  ])('of a setting is kept: %j', async (before, max_context_tokens, after) => {
    const box = codex();
    box.writeState(before);
    await box.set({ max_context_tokens });
    expect(box.config()).toBe(after);
  });
});

describe('a switch', () => {
  test('enables one copy against a rule by name, and leaves the other off', async () => {
    const box = codex();
    const file = box.skill(A);
    box.skill('user:codex:a');
    box.writeState(rule('name', 'a'));
    await box.enable(A);
    expect(box.config()).toBe(`${rule('name', 'a')}\n${rule('path', file, true)}`);
    expect(await box.reasons()).toEqual({ [A]: 'advertised', 'user:codex:a': 'disabled' });
  });

  test("names a plugin's skill, and says whom else that covers", async () => {
    const box = codex();
    box.plugin('m/kit/1', ['a']);
    box.skill(A, { name: 'kit:a' });
    box.writeState('plugins."kit@m" = {}\n');
    expect((await box.disable('plugin:kit@m:a')).value.notes).toContain(`The switch also covers ${A}.`);
    expect(box.config()).toBe(`plugins."kit@m" = {}\n\n${rule('name', 'kit:a')}`);
  });

  test('writes a real path, and only as a value', async () => {
    const box = codex();
    const file = box.write('store/x"\n[evil]\\/SKILL.md', '---\nname: a\ndescription: Helps.\n---\n');
    box.link('home/.agents/skills/a', file.slice(0, -9));
    await box.disable(A);
    expect(parse(box.config())).toEqual({ skills: { config: [{ path: file, enabled: false }] } });
  });

  test('does what was supposed and moves no other copy, whatever the rules', { timeout: 60_000 }, async () => {
    const box = codex();
    const refs = [A, 'user:codex:a', 'user:agents:b'];
    const selectors = [...refs.map((ref) => ['path', box.skill(ref)]), ['name', 'a'], ['name', 'b']];
    const rules = fc.array(fc.tuple(fc.constantFrom(...selectors), fc.boolean()), { maxLength: 5 });
    const states = ({ skills }) => skills.map(({ enabled }) => enabled);
    const layouts = fc.constantFrom(
      undefined,
      ['', ', ', ''],
      ['\r\n\t', ',\r\n\t', '\r\n'],
      ['\n', ', # note\n', ' # last\n'],
    );
    const holds = async (given, targets, enable, inline) => {
      const entries = given.map(([[key, value], on]) =>
        inline ? `{ ${key} = "${value}", enabled = ${on} }` : rule(key, value, on),
      );
      box.writeState(
        inline ? `skills.config = [${inline[0]}${entries.join(inline[1])}${inline[2]}]` : entries.join('\n'),
      );
      const { inventory, discovery } = await box.view();
      const intent = { action: enable ? 'enable' : 'disable', refs: targets };
      const wanted = inventory.skills.map(({ ref, enabled }) => (targets.includes(ref) ? enable : enabled));
      for (const { after } of (await box.host.plan(box.env, discovery, intent)).value.edits)
        box.write(box.stateFile, after);
      expect(states((await box.view()).inventory)).toEqual(wanted);
      expect(states(box.host.simulate(inventory, intent))).toEqual(wanted);
    };
    await fc.assert(fc.asyncProperty(rules, fc.subarray(refs, { minLength: 1 }), fc.boolean(), layouts, holds), {
      numRuns: 400,
    });
  });
});

describe('a write without effect is refused', () => {
  const refusal = (words) => ({ ok: false, reason: 'no_effect', message: expect.stringContaining(words) });

  test('for a skill', async () => {
    const box = codex();
    box.skill(A);
    box.write('home/.agents/skills/a/agents/openai.yaml', 'policy: { allow_implicit_invocation: false }');
    box.plugin('m/kit/1', ['b']);
    expect(await box.change({ action: 'disable', refs: [A], layer: 'project' })).toEqual(refusal('Use the user scope'));
    expect(await box.enable('plugin:kit@m:b')).toEqual(refusal('skilltop enable plugin:kit@m'));
    expect(await box.enable(A)).toEqual(refusal('allow_implicit_invocation'));
    expect(fs.existsSync(box.stateFile)).toBe(false);
  });

  test('for a setting', async () => {
    const box = codex();
    expect(await box.set({ max_context_tokens: 900 }, 'project')).toEqual(refusal('trust_level = "trusted"'));
    box.writeState(box.trust);
    await box.set({ max_context_tokens: 900, omit_skill_descriptions: false }, 'project');
    expect((await box.view()).report.budget).toBe(900);
    expect(await box.set({ max_context_tokens: 800 })).toEqual(refusal('Use --scope project'));
  });
});

test.each([
  { max_context_tokens: 0 },
  { max_context_tokens: 1.5 },
  { max_context_tokens: 10_001 },
  { omit_skill_descriptions: 1 },
  { model: 1 },
])('%j is no valid setting', async (values) =>
  expect(await codex().set(values)).toMatchObject({ reason: 'invalid_value' }),
);

test.each([
  ['x = 1\ntoken = "hunter2\n', 'line 2 is not valid TOML'],
  [
    'x = """\n[a]\n"""\n[skills]\nmax_context_tokens = "hunter2"\n',
    'skills.max_context_tokens on line 5 must be a whole number',
  ],
  ['skills.max_context_tokens = 100.0', 'skills.max_context_tokens on line 1'],
  [`${rule('name', 'a')}[[skills.config]]\nname = "hunter2"\n`, 'skills.config[2] on line 4 lacks the key enabled'],
  ['\nprofile = "hunter2"', 'profile on line 2'],
])('a config that stops Codex is shown without its values, and stays: %j', async (text, cause) => {
  const box = codex();
  box.skill(A);
  box.writeState(text);
  const { state } = (await box.view()).inventory;
  expect(state).toMatchObject({ ok: false, message: expect.stringContaining(cause) });
  expect(JSON.stringify(state)).not.toContain('hunter2');
  expect((await box.view()).report.decisions).toMatchObject([{ reason: 'disabled', cause: state.message }]);
  expect(await box.disable(A)).toMatchObject({ ok: false, reason: state.reason });
  expect(box.config()).toBe(text);
});

test.each(['profiles.work.model = "x"', 'other = 4', 'skills.other = 4', 'skills.bundled = []'])(
  'Codex starts with %j',
  async (text) => {
    const box = codex();
    box.skill(A);
    box.writeState(text);
    expect(await box.reasons()).toEqual({ [A]: 'advertised' });
  },
);

describe('links', () => {
  test("to the user's config are written through, and the mode stays", async () => {
    const box = codex();
    box.skill(A);
    const real = box.write('dotfiles/codex.toml', '');
    fs.chmodSync(real, 0o640);
    box.link(box.stateFile, real);
    await box.disable(A);
    expect(fs.readFileSync(real, 'utf8')).toContain('enabled = false');
    expect(fs.statSync(real).mode & 0o777).toBe(0o640);
  });

  test('out of the project are not', async () => {
    const box = codex();
    box.writeState(box.trust);
    box.link('project/.codex/config.toml', box.write('other.toml', ''));
    expect(await box.set({ max_context_tokens: 900 }, 'project')).toMatchObject({ reason: 'blocked_path' });
  });
});

describe('undo after an edit by someone else', () => {
  const SECRET = '[mcp_servers.db]\ntoken = "hunter2"\n';

  test('puts back only its own keys, and the journal has no others', async () => {
    const box = codex();
    box.skill(A);
    box.skill('user:agents:b');
    box.writeState(`${SECRET}\n${rule('name', 'b')}`);
    await box.disable(A);
    await box.enable('user:agents:b');
    await box.set({ omit_skill_descriptions: false });
    box.writeState(`# Mine\n${rule('name', 'c')}\n${box.config()}`);
    for (const _ of [1, 2, 3]) expect(await box.undo()).toMatchObject({ ok: true });
    expect(box.config()).toBe(`# Mine\n${rule('name', 'c')}\n${SECRET}\n[features]\n\n${rule('name', 'b')}`);
    expect(fs.readFileSync(journalFile(box.env), 'utf8')).not.toMatch(/hunter2|mcp_servers/);
  });

  test('counts a rule that was switched back on as undone', async () => {
    const box = codex();
    box.skill(A);
    await box.disable(A);
    box.writeState(box.config().replace('false', 'true'));
    const config = box.config();
    expect(await box.undo()).toMatchObject({ ok: true });
    expect(box.config()).toBe(config);
  });

  test('refuses to overrule a newer rule for one copy', async () => {
    const box = codex();
    const file = box.skill(A);
    box.writeState(rule('name', 'a'));
    await box.enable(A);
    box.writeState(rule('path', file, true));
    expect(await box.undo()).toMatchObject({ reason: 'conflict' });
  });
});

test('names no key from within a broken string', async () => {
  const box = codex();
  box.write(box.stateFile, 'k = """\nhunter2 = \\q\n"""\n');
  expect((await box.view()).inventory.state.message).toMatch(/line 2 is not valid TOML, at column \d+\.$/);
});

test('refuses to reset a value that only a lower file gives', async () => {
  const box = codex();
  box.write(box.stateFile, `${box.trust}skills.max_context_tokens = 12\n`);
  expect((await box.set({ max_context_tokens: null }, 'project')).message).toContain('Use --scope user');
});

test('names the rule that disables a skill', async () => {
  const box = codex();
  box.skill('user:agents:a');
  box.write(box.stateFile, rule('name', 'a'));
  expect((await box.view()).report.decisions[0].cause).toContain('by the name a');
});
