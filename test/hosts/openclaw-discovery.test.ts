// The expected values are those that OpenClaw 2026.9.6 gave. `npm run check-client` repeats that.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { catalogText } from '../../src/runtime/model/report.ts';
import { reasons } from '../runtime/helpers.ts';
import { CLI } from '../support/built.mjs';
import { openclaw, own } from './openclaw-helpers.ts';

const WORKSPACE = 'home/.openclaw/workspace';

describe('roots', () => {
  test('the workspace is not the project, and of equal names the nearest root wins, even while it is off', async () => {
    const box = openclaw('same');
    for (const root of [`${WORKSPACE}/skills`, `${WORKSPACE}/.agents/skills`, 'home/.agents/skills', 'home/extra'])
      box.add(`${root}/same`);
    box.add('project/skills/ours');
    box.writeState({ skills: { load: { extraDirs: ['~/extra'] }, entries: { same: { enabled: false } } } });
    expect(Object.entries(reasons(await box.view()))).toEqual([
      ['workspace:openclaw:same', 'disabled'],
      ...['workspace:agents', 'user:agents', 'user:openclaw', 'config:extra'].map((root) => [
        `${root}:same`,
        'shadowed',
      ]),
    ]);
    box.writeState({ agents: { defaults: { workspace: box.project } } });
    expect(await box.listed()).toEqual(['ours', 'same']);
  });

  test('in one root the later folder wins', async () => {
    const box = openclaw();
    for (const folder of ['a', 'B']) box.skill(own(folder), { name: 'twin' });
    expect(reasons(await box.view())).toEqual({ [own('a')]: 'shadowed', [own('B')]: 'advertised' });
  });

  test('a moved state leaves out the shared root', async () => {
    const box = openclaw('usual');
    for (const folder of ['home/.agents/skills/shared', 'state/skills/moved']) box.add(folder);
    box.env.variables.OPENCLAW_STATE_DIR = path.join(box.top, 'state');
    expect(await box.listed()).toEqual(['moved']);
  });

  test('of several agents, it shows the one that works in the project, and else the system agent', async () => {
    const box = openclaw();
    box.install();
    for (const folder of ['project/skills/code', `${WORKSPACE}/skills/chat`]) box.add(folder);
    box.writeState({ agents: { entries: { coder: { workspace: box.project }, chief: { default: true } } } });
    expect(await box.listed()).toEqual(['canvas', 'code', 'spike', 'weather']);
    expect((await box.view()).inventory.notes).toEqual([expect.stringContaining('2 agents, and this is coder')]);
    box.env.project = undefined;
    expect(await box.listed()).toEqual(['canvas', 'chat', 'diagnose', 'spike', 'weather']);
  });

  test('says why it passes over what lies too deep, inside a skill or behind the wrong link', async () => {
    const box = openclaw('outer', 'outer/inner', '1/2/3/4/5/six', '1/2/3/4/5/6/seven', 'skills/1/2/3/4/5/free');
    for (const folder of [
      'extra/a/two',
      'extra/a/b/three',
      'far/followed',
      'far/refused',
      'ok/allowed',
      'far/soft',
      'far/hard',
    ])
      box.add(`home/${folder}`);
    const link = (target, place) => box.link(path.join(box.home, target), path.join(box.top, place));
    link('far/followed', 'home/.openclaw/skills/followed');
    link('far/refused', `${WORKSPACE}/skills/refused`);
    link('ok/allowed', `${WORKSPACE}/skills/allowed`);
    link('far/soft/SKILL.md', 'home/.openclaw/skills/soft/SKILL.md');
    fs.mkdirSync(path.dirname(box.fileOf(own('hard'))));
    fs.linkSync(path.join(box.home, 'far/hard/SKILL.md'), box.fileOf(own('hard')));
    box.writeState({ skills: { load: { extraDirs: ['~/extra'], allowSymlinkTargets: ['~/ok'] } } });
    expect(await box.listed()).toEqual(['allowed', 'followed', 'free', 'outer', 'six', 'two']);
    expect(await box.unseen()).toEqual({
      ...{ inner: 'inside_skill', seven: 'too_deep', three: 'too_deep' },
      ...{ refused: 'symlinked_folder', soft: 'symlinked_file', hard: 'hard_link' },
    });
    const text = catalogText((await box.view()).report);
    expect(text).toContain('>~/far/followed/SKILL.md<');
    expect(text).toContain('>~/.openclaw/workspace/skills/allowed/SKILL.md<');
  });

  test('a disabled skill uses up a place in its root, and an invalid one does not', async () => {
    const box = openclaw('a', 'B', 'D', 'e', 'f', 'Z');
    box.skill(own('c'), 'Invalid.');
    const limits = { maxCandidatesPerRoot: 6, maxSkillsLoadedPerSource: 4 };
    box.writeState({ skills: { limits, entries: { a: { enabled: false } } } });
    expect(await box.listed()).toEqual(['B', 'D', 'e']);
    expect(await box.unseen()).toEqual({ f: 'folder_limit', Z: 'skill_limit' });
  });
});

describe('bundled skills', () => {
  test('are an estimate until the client is found, by its command or by the links that it leaves', async () => {
    const box = openclaw();
    expect((await box.view()).inventory.notes).toEqual([expect.stringContaining('estimate')]);
    const top = box.install();
    const view = await box.view();
    expect(view.inventory.notes).toBeUndefined();
    expect(catalogText(view.report)).toContain('>~/.openclaw/plugin-skills/canvas/SKILL.md<');
    box.env.variables.PATH = '';
    box.link(`${top}/dist/extensions/canvas/skills/canvas`, path.join(box.home, '.openclaw/plugin-skills/canvas'));
    expect(await box.listed()).toEqual(['canvas', 'diagnose', 'spike', 'weather']);
  });

  test('a link that is broken, or leads into an earlier installation, adds nothing', async () => {
    const box = openclaw();
    box.install();
    box.write('old/canvas/openclaw.plugin.json', '{ id: "canvas", skills: ["skills"] }');
    box.link(path.dirname(box.add('old/canvas/skills/canvas')), path.join(box.home, '.openclaw/plugin-skills/canvas'));
    box.link('nowhere', path.join(box.home, '.openclaw/plugin-skills/gone'));
    const { skills, unseen } = (await box.view()).inventory;
    expect([...skills, ...unseen].map(({ id }) => id).sort()).toEqual([
      'canvas',
      'diagnose',
      'spike',
      'weather',
      'wiki',
    ]);
  });

  test('one of a plugin that is off shadows nothing, and no switch of its own brings it back', async () => {
    const box = openclaw();
    box.install();
    box.add('home/extra/wiki');
    box.writeState({ skills: { load: { extraDirs: ['~/extra'] } } });
    expect(reasons(await box.view())).toMatchObject({
      'bundled:openclaw:wiki/wiki': 'disabled',
      'config:extra:wiki': 'advertised',
    });
    expect(await box.apply({ action: 'enable', refs: ['bundled:openclaw:wiki/wiki'] })).toMatchObject({
      message: expect.stringContaining('Its plugin wiki is off'),
    });
  });

  test.each([
    [{ entries: { canvas: { enabled: false }, wiki: { enabled: true } } }, ['other', 'wiki']],
    [{ allow: ['canvas'] }, ['canvas']],
    [{ deny: ['acme'] }, ['canvas']],
    [{ enabled: false }, []],
  ])("a plugin's skills follow %j", async (plugins, expected) => {
    const box = openclaw();
    box.install();
    box.write('acme/openclaw.plugin.json', '{ id: "acme", skills: ["kit"] }');
    box.link(path.dirname(box.add('acme/kit/other')), path.join(box.home, '.openclaw/plugin-skills/other'));
    box.writeState({ plugins, skills: { allowBundled: ['none'] } });
    expect(await box.listed()).toEqual(expected);
  });
});

test.each([
  ['description: Use when: asked', 'Use when: asked'],
  ['description: [beta] x\nsummary: Also: this', '[beta] x'],
  ['description: *Bold* start', '*Bold* start'],
  ['description: "a" and "b"', 'a" and "b'],
  ['description: 4.50', '4.5'],
  ['description: null', 'null'],
  ['description: [a, b]', '["a","b"]'],
  ['description: {a: b}', '{a: b}'],
  ['description: Posts to #ops', 'Posts to'],
  ['description: Use when: asked\n  twice', undefined],
  ['description: Fine\nargument-hint: [a] [b]', undefined],
  ['description: Fine\nsummary: [a] [b]', undefined],
  ['description: One\ndescription: Two', undefined],
  ['Description: Other case', undefined],
])('reads the frontmatter %j as %j', async (yaml, description) => {
  const box = openclaw();
  box.skill(own('odd'), `\uFEFF---\n${yaml}\n---\n`.replaceAll('\n', '\r\n'));
  const [skill] = (await box.view()).inventory.skills;
  expect([skill.name, skill.valid ? skill.description : undefined]).toEqual(['odd', description]);
});

describe('gates', () => {
  test.each([
    [{ os: ['win32'], always: true }, 'only for Windows'],
    [{ requires: { bins: ['tool', 'text', 'absent'] } }, 'lacks the programs text and absent.'],
    [{ requires: { anyBins: 'absent, gone' } }, 'lacks one of the programs absent and gone.'],
    [{ requires: { env: ['BLANK'], config: ['a.off'] } }, 'lacks the variable BLANK and the setting a.off.'],
    [{ requires: { env: ['OPENAI_API_KEY'] } }, 'lacks the variable OPENAI_API_KEY.'],
    [{ primaryEnv: 'PRIMARY', requires: { env: ['PRIMARY', 'SECOND'] } }, 'lacks the variable SECOND.'],
    [{ always: true, requires: { bins: ['absent'] } }, 'entry 1 of 1'],
    [{ requires: { anyBins: ['absent', 'tool'], config: ['browser.enabled', 'a'] } }, 'entry 1 of 1'],
    [{ requires: { env: ['STATE', 'START', 'VARS', 'ENTRY'] } }, 'entry 1 of 1'],
  ])('%j: %s', async (gates, cause) => {
    const box = openclaw();
    box.gated('gated', gates);
    box.program('tool');
    box.program('text', 0o644);
    box.env.variables.BLANK = ' ';
    box.write('home/.openclaw/.env', 'export STATE="x"\nBLANK=x\n');
    box.write('project/.env', 'START=x\nOPENAI_API_KEY=x\n');
    const entries = { gated: { apiKey: 'x', env: { ENTRY: 'x' } } };
    box.writeState({ a: { off: false }, env: { vars: { VARS: 'x' } }, skills: { entries } });
    expect((await box.why('gated')).cause).toContain(cause);
  });

  test('nothing is listed where the model has no tool to read a skill with', async () => {
    const box = openclaw('alpha');
    box.writeState({ tools: { profile: 'messaging' } });
    expect((await box.why('alpha')).cause).toContain('tools.profile keeps the tool read');
    box.writeState({ tools: { profile: 'messaging', alsoAllow: ['read'] } });
    expect(await box.listed()).toEqual(['alpha']);
  });
});

test('check takes the project for the workspace only where OpenClaw is named, whatever this machine lacks', () => {
  const box = openclaw();
  box.add('project/skills/ours', { metadata: { openclaw: { requires: { bins: ['absent'] } } } });
  const check = () => JSON.parse(spawnSync(process.execPath, [CLI, 'check', '--json'], box.launch).stdout);
  expect(check().agents).toEqual([]);
  box.write('project/skilltop.yaml', 'agents: [openclaw]\nrequire: [ours]\n');
  expect(check()).toMatchObject({ ok: true, agents: [{ host: 'openclaw', skillCount: 1 }] });
});
