import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import JSON5 from 'json5';
import { describe, expect, test } from 'vitest';
import { editJson } from '../../src/runtime/settings/json-edit.ts';
import { parseJson5Tree } from '../../src/runtime/settings/json5.ts';
import { setClock, tree } from '../runtime/helpers.ts';
import { connect } from '../server/connect.ts';
import { openApp } from '../support/screen.tsx';
import { openclaw, own } from './openclaw-helpers.ts';

const BY_HAND = `// My settings
{
  meta: { lastTouchedVersion: '2026.9.6' }, /* keep */
  gateway: { port: 0x4965, url: 'http://a/*b', note: 'it\\'s "fine", {' },
  skills: {
    entries: {
      // Not today.
      beta: { enabled: false, env: { A: 'b' } },
    },
  },
}
`;

const SERVER = { mcp: { servers: { skills: { command: 'skilltop', args: ['serve'] } } } };

describe('a switch', () => {
  test.each(['\n', '\r\n'])('keeps all else of a JSON5 file, and so does its undo by keys', async (lineEnd) => {
    const box = openclaw('alpha', 'beta');
    const written = (text) => `\uFEFF${text.replaceAll('\n', lineEnd)}`;
    box.writeState(written(BY_HAND));
    const { id } = await box.change('disable', own('alpha'));
    const added = `'b' } },\n      "alpha": {\n        "enabled": false\n      },\n`;
    expect(box.stateText()).toBe(written(BY_HAND.replace("'b' } },\n", added)));
    await box.change('enable', own('beta'));
    await box.undo(id);
    expect(box.stateText()).toBe(written(BY_HAND.replace('enabled: false, ', '')));
  });

  test.each(['\r', '\u2028'])('takes %j for the end of a comment, as JSON5 does', async (end) => {
    const box = openclaw('alpha', 'beta');
    box.writeState(`{ // a${end} skills: { entries: { // b${end} beta: { enabled: false } // c${end} } // d${end} } }`);
    expect(await box.listed()).toEqual(['alpha']);
    await box.change('disable', own('alpha'));
    await box.change('enable', own('beta'));
    expect(JSON5.parse(box.stateText())).toEqual({ skills: { entries: { alpha: { enabled: false } } } });
    expect(box.stateText().match(/\/\/ \w/g)).toHaveLength(4);
  });

  test('goes by the key that the skill or its installer gives', async () => {
    const box = openclaw('slugged');
    box.gated('keyed', { skillKey: 'key' });
    box.write(path.join(box.fileOf(own('slugged')), '../.openclaw/source-origin.json'), '{"slug":"slug"}');
    await box.change('disable', own('keyed'), own('slugged'));
    expect(box.readState()).toEqual({ skills: { entries: { key: { enabled: false }, slug: { enabled: false } } } });
  });

  test('turns on a skill that waits to be asked for', async () => {
    const box = openclaw();
    box.gated('shy', { requires: { config: ['skills.entries.shy.enabled'] } });
    expect((await box.why('shy')).cause).toContain('off until you enable it');
    await box.change('enable', own('shy'));
    expect(box.readState().skills.entries.shy).toEqual({ enabled: true });
    expect(await box.listed()).toEqual(['shy']);
  });

  test('adds to each allowlist that lacks the skill, and its undo leaves an empty list in place', async () => {
    const box = openclaw('alpha');
    box.install();
    const agents = { defaults: { skills: ['alpha'] }, entries: { main: { skills: [] } } };
    box.writeState({ skills: { allowBundled: ['weather'] }, agents });
    expect((await box.why('alpha')).cause).toContain('agents.entries.main.skills does not name it');
    const { id } = await box.change('enable', 'bundled:openclaw:spike');
    expect(await box.listed()).toEqual(['spike']);
    box.editState((state) => Object.assign(state, { later: true }));
    await box.undo(id);
    expect(box.readState()).toEqual({ skills: { allowBundled: ['weather'] }, agents, later: true });
  });

  test("follows an older file's list of agents, and brings back no list that has gone", async () => {
    const box = openclaw('alpha', 'beta');
    const list = (...skills) => [{ id: 'other' }, { id: 'chief', default: true, skills }];
    box.writeState({ agents: { list: list('alpha') } });
    await box.change('enable', own('beta'));
    expect(box.readState()).toEqual({ agents: { list: list('alpha', 'beta') } });
    await box.undo();
    box.writeState({ agents: { entries: { chief: {} } } });
    expect(await box.redo()).toMatchObject({ ok: false });
  });

  test('says which agents it reaches', async () => {
    const box = openclaw('alpha', 'beta');
    box.writeState({ agents: { entries: { a: { default: true, skills: ['alpha'] }, b: {} } } });
    expect((await box.change('enable', own('beta'))).notes.at(-1)).toContain('holds for the agent a of');
    expect((await box.change('disable', own('beta'))).notes.at(-1)).toContain('holds for all 2 agents of');
  });
});

describe('included files', () => {
  test('a section that one file gives is written there', async () => {
    const box = openclaw('alpha', 'beta');
    box.writeState("{ skills: { $include: './parts/skills.json5' } }");
    const part = box.write('home/.openclaw/parts/skills.json5', '{ entries: { beta: { enabled: false } } }');
    const { id } = await box.change('disable', own('alpha'));
    await box.change('enable', own('beta'));
    expect(JSON5.parse(fs.readFileSync(part, 'utf8'))).toEqual({ entries: { alpha: { enabled: false } } });
    await box.undo(id);
    expect(await box.listed()).toEqual(['alpha', 'beta']);
    expect(box.stateText()).toBe("{ skills: { $include: './parts/skills.json5' } }");
  });

  test('merged files add their lists up, each loses its switch, and a key that a merge drops is refused', async () => {
    const box = openclaw('alpha', 'beta', 'prototype', 'unlisted');
    const part = (names) => ({
      skills: { entries: { beta: { enabled: false } } },
      agents: { defaults: { skills: names } },
    });
    box.write('home/.openclaw/base.json', JSON.stringify(part(['alpha', 'prototype'])));
    box.writeState({ $include: ['base.json'], ...part(['beta']) });
    expect((await box.change('enable', own('beta'))).edits).toHaveLength(2);
    expect(await box.listed()).toEqual(['alpha', 'beta', 'prototype']);
    expect(await box.apply({ action: 'disable', refs: [own('prototype')] })).toMatchObject({ reason: 'no_effect' });
  });
});

test.each([
  ['{ skills: { entries: { alpha: false } } }', 'skills.entries.alpha must be an object'],
  ['{ skills: { entries: { alpha: { disabled: true } } } }', 'with no keys but enabled'],
  ['{ skills: { limits: { maxSkillsInPrompt: -1 } } }', 'must be a whole number from 0'],
  ['{\n a: 1\n b: 2 }', 'not valid JSON5 at line 3'],
  ["{ $include: 'absent.json' }", 'is not there'],
  ["{ $include: 'openclaw.json' }", 'in a circle'],
  ["{ $include: '../outside.json' }", 'outside'],
])('OpenClaw does not start with %j, so nothing is written', async (text, cause) => {
  const box = openclaw('alpha');
  box.writeState(text);
  expect(await box.apply({ action: 'disable', refs: [own('alpha')] })).toMatchObject({
    ok: false,
    message: expect.stringContaining(cause),
  });
});

test("a budget goes to the agent's own key where that is set, and its removal keeps the agent", async () => {
  const box = openclaw('alpha');
  box.writeState({ agents: { entries: { solo: { skillsLimits: { maxSkillsPromptChars: 10 } } } } });
  const set = (value) => box.apply({ action: 'set', values: { maxSkillsPromptChars: value } });
  expect(await set(1.5)).toMatchObject({ reason: 'invalid_value' });
  await set(900);
  expect((await box.view()).report.budget).toBe(900);
  await set(null);
  expect(box.readState()).toEqual({ agents: { entries: { solo: {} } } });
});

test('an edit of any JSON5 text changes only its key', () => {
  const objects = fc.dictionary(fc.oneof(fc.string(), fc.constantFrom('null', 'a', '$b')), fc.jsonValue(), {
    noNullPrototype: true,
  });
  fc.assert(
    fc.property(objects, fc.constantFrom(0, 2), fc.nat(), (value, space, pick) => {
      const text = JSON5.stringify(value, { space });
      const { [Object.keys(value).at(pick % Object.keys(value).length) ?? 'new']: _, ...rest } = JSON5.parse(text);
      const key = Object.keys(value).find((each) => !Object.hasOwn(rest, each)) ?? 'new';
      const edited = (after) => JSON5.parse(editJson(text, [{ path: [key], after }], { parseTree: parseJson5Tree }));
      expect([edited(undefined), edited(1)]).toEqual([rest, { ...rest, [key]: 1 }]);
    }),
    { seed: 1, numRuns: 300 },
  );
});

test("a gate's secret reaches no cache, journal, output or screen", async () => {
  const SECRET = 'plantedvalue';
  const box = openclaw();
  const variables = ['INHERITED', 'STATE', 'START', 'VARS', 'ENTRY', 'PRIMARY'];
  box.gated('met', { primaryEnv: 'PRIMARY', requires: { env: variables, config: ['channels.chat.token'] } });
  box.gated('unmet', { requires: { env: [...variables, 'ABSENT'] } });
  for (const each of [box.env.variables, box.launch.env]) each.INHERITED = `${SECRET}1`;
  box.write('home/.openclaw/.env', `STATE=${SECRET}2`);
  box.write('project/.env', `START=${SECRET}3`);
  const entry = `{ enabled: true, apiKey: '${SECRET}4', env: { ENTRY: "${SECRET}5" } }`;
  const text = `{ env: { vars: { VARS: '${SECRET}6' } }, channels: { chat: { token: '${SECRET}7' } }, skills: { entries: { met: ${entry} } } }`;
  box.writeState(text);
  // Files that have only just changed are not cached.
  setClock(Date.now() + 10_000);
  expect(await box.listed()).toEqual(['met']);
  const { inventory, report } = await box.view();
  const shown = [JSON.stringify([inventory, report])];
  function run(...commands) {
    for (const command of commands) {
      const { stdout, stderr } = box.cli(...command.split(' '));
      expect(stdout + stderr).not.toBe('');
      shown.push(stdout, stderr);
    }
  }
  run('list --json', 'budget --json', 'why unmet', 'audit --json', 'disable met --dry-run --json');
  run('disable met unmet', 'enable met --json', 'undo', 'undo');
  expect(box.stateText()).toBe(text);

  const app = await openApp(box, { columns: 160, rows: 50 });
  for (const key of ['j', 'j', ' ', '2', '4']) shown.push(await app.press(key).then(() => app.body()));
  expect(shown.join('')).toContain('ABSENT');
  box.writeState(text.replace(`'${SECRET}4'`, `${SECRET}4`));
  run('doctor --json', 'disable met');

  const kept = ['.cache', '.local'].map((folder) => Object.entries(tree(path.join(box.home, folder))));
  expect(JSON.stringify(kept[1])).toContain('journal.jsonl');
  expect(JSON.stringify(kept[0])).toContain('PRIMARY');
  expect(JSON.stringify([shown, kept])).not.toContain(SECRET);
});

test('a profile that was just saved switches nothing, though plugins have skills', () => {
  const box = openclaw('alpha');
  box.write('acme/openclaw.plugin.json', '{ id: "acme", skills: ["skills"] }');
  box.link(path.dirname(box.add('acme/skills/other')), path.join(box.home, '.openclaw/plugin-skills/other'));
  for (const action of ['save', 'use']) expect(box.cli('profile', action, 'mine').code).toBe(0);
  expect(fs.existsSync(box.stateFile)).toBe(false);
});

test('a profile, the review and allowBundled leave the skills of its own plugins alone', async () => {
  const box = openclaw('alpha', 'beta');
  const top = box.install();
  box.writeState({ skills: { allowBundled: ['spike'] } });
  box.cli('profile', 'save', 'mine', 'alpha');
  box.cli('profile', 'use', 'mine');
  expect(await box.listed()).toEqual(['alpha', 'canvas', 'spike']);
  box.cli('review');
  box.add(`${top}/dist/extensions/canvas/skills/canvas`, { description: 'After an upgrade.' });
  expect(box.cli('review').stdout).toContain('Nothing needs review');
});

describe('a project that is not its workspace', () => {
  const PROFILE = 'profiles:\n  code: [beta]\ndefault-profile: code\n';

  test.each([
    ["the project's profile", 'project/skilltop.yaml', '', ['alpha', 'beta']],
    ["the project's profile, if the file names it", 'project/skilltop.yaml', 'agents: [openclaw]\n', ['beta']],
    ["the user's profile", 'home/.config/skilltop/skilltop.yaml', '', ['beta']],
  ])('sync with %s', async (_, file, agents, listed) => {
    const box = openclaw('alpha', 'beta');
    box.write(file, agents + PROFILE);
    box.write('project/skills-lock.json', '{"version":1,"skills":{"a":{"source":"./a","sourceType":"local"}}}');
    expect(box.cli('sync', '--yes')).toMatchObject({ code: 0, stdout: expect.stringContaining('reads no skills of') });
    expect(await box.listed()).toEqual(listed);
  });

  test('takes no skill for it, and why offers what works', () => {
    const box = openclaw();
    fs.mkdirSync(path.join(box.home, '.qwen/projects'), { recursive: true });
    const folder = path.dirname(box.add('project/.agents/skills/local'));
    expect(box.cli('why', 'local').stdout).toContain('skilltop install');
    expect(box.cli('install', folder, '--scope', 'project').stderr).toContain('works in a folder of its own');
  });
});

test('in its workspace, the project is that workspace', async () => {
  const box = openclaw('alpha');
  box.writeState({ agents: { defaults: { workspace: box.project } } });
  box.write('project/skilltop.yaml', 'profiles:\n  code: [fresh]\ndefault-profile: code\n');
  box.cli('install', path.dirname(box.add('source/fresh')), '--scope', 'project');
  expect(fs.existsSync(path.join(box.project, 'skills/fresh/SKILL.md'))).toBe(true);
  box.cli('sync', '--yes');
  expect(await box.listed()).toEqual(['fresh']);
});

test('a settings file that skilltop creates is private, since keys will go into it', async () => {
  const box = openclaw('alpha');
  await box.change('disable', own('alpha'));
  expect(fs.statSync(box.stateFile).mode & 0o777).toBe(0o600);
});

test.each([
  ['the profile that starts it', {}, {}, ['b']],
  ['the usual folder, if that starts it too', SERVER, {}, ['a', 'b']],
  ['a variable before all', {}, { OPENCLAW_STATE_DIR: '~/.openclaw-idle', OPENCLAW_CONFIG_PATH: '' }, ['a']],
])('the server follows %s', async (_, usual, variables, served) => {
  const box = openclaw();
  const off = (name) => ({ skills: { entries: { [name]: { enabled: false } } } });
  for (const [state, config] of [
    ['.openclaw', usual],
    ['.openclaw-idle', off('b')],
    ['.openclaw-work', { ...SERVER, ...off('a') }],
  ]) {
    for (const name of ['a', 'b']) box.add(`home/${state}/skills/${name}`);
    box.write(`home/${state}/openclaw.json`, JSON.stringify(config));
  }
  const { client } = await connect({ launch: { ...box.launch, env: { ...box.launch.env, ...variables } } });
  expect((await client.listResources()).resources.map(({ name }) => name)).toEqual(served);
});
