// Qwen Code's settings, what skilltop writes in them, and the powers that they leave in effect.
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { qwenSandbox } from './qwen-sandbox.ts';

const [A, B] = ['user:qwen:a', 'user:qwen:b'];
const PROJECT_FILE = 'project/.qwen/settings.json';
const CHECKS_TRUST = { security: { folderTrust: { enabled: true } } };

describe('lists', () => {
  test('keeps comments and a byte order mark, and leaves no comma after the last item', async () => {
    const box = qwenSandbox(A, B);
    const text = (list) => `\uFEFF// Mine\n{ "skills": { "disabled": [${list}] } }\n`;
    box.writeState(text('7, " A "'));
    expect(await box.listed()).toEqual(['b']);
    await box.change('enable', A);
    expect(box.stateText()).toBe(text('7'));
    box.writeState(text('"a",'));
    expect(await box.apply({ action: 'disable', refs: [B] })).toMatchObject({
      ok: false,
      message: expect.stringContaining('comma after the last item'),
    });
  });

  test("switches a project's skill in the project, also one from a folder that the project names", async () => {
    const box = qwenSandbox('project:qwen:ours');
    box.ofProject({ skills: { directories: ['tools'] } });
    box.add('project/tools/tool');
    await box.change('disable', 'project:qwen:ours', 'project:dir-tools:tool');
    expect(box.readJson(PROJECT_FILE).skills.disabled).toEqual(['ours', 'tool']);
    expect(fs.existsSync(box.stateFile)).toBe(false);
  });

  test('enables a skill that is off by default for one project, but not one that is disabled', async () => {
    const box = qwenSandbox(A, B);
    box.user({ skills: { defaultDisabled: ['a'], disabled: ['b'] } });
    const enableHere = (ref) => box.apply({ action: 'enable', refs: [ref], layer: 'project' });
    expect(await enableHere(A)).toMatchObject({ ok: true });
    expect(await enableHere(B)).toMatchObject({ ok: false, reason: 'no_effect' });
    expect(box.readJson(PROJECT_FILE)).toEqual({ skills: { enabled: ['a'] } });
    expect(await box.listed()).toEqual(['a']);
    await box.change('disable', A);
    expect(await box.listed()).toEqual([]);
  });

  test("answers a project's default in the project", async () => {
    const box = qwenSandbox(A);
    box.ofProject({ skills: { defaultDisabled: ['a'] } });
    await box.change('enable', A);
    expect(box.readJson(PROJECT_FILE).skills.enabled).toEqual(['a']);
    expect(fs.existsSync(box.stateFile)).toBe(false);
  });

  test("can lift an administrator's default, and not an administrator's ban", async () => {
    const box = qwenSandbox(A, B);
    box.writeJson('qwen-system/system-defaults.json', { skills: { defaultDisabled: ['a'] } });
    box.writeJson('qwen-system/settings.json', { skills: { disabled: ['b'] } });
    expect(await box.listed()).toEqual([]);
    await box.change('enable', A);
    expect(box.cli('enable', 'b').stderr).toContain('administrator');
    expect(await box.listed()).toEqual(['a']);
  });

  test('a level that is off shadows nothing', async () => {
    const box = qwenSandbox(A, 'project:qwen:a');
    box.user({ skills: { disabledLevels: ['project', 'bundled'] } });
    expect((await box.view()).report.decisions.filter(({ rank }) => rank)).toMatchObject([{ ref: A }]);
    expect(box.cli('enable', 'project:qwen:a').stderr).toContain('skills.disabledLevels');
  });

  test('an untrusted project keeps its skills and loses its settings', async () => {
    const box = qwenSandbox('project:qwen:ours');
    box.ofProject({ skills: { disabled: ['ours'] } });
    expect(await box.listed()).toEqual([]);
    box.user(CHECKS_TRUST);
    expect(await box.listed()).toEqual(['ours']);
    const parent = { [path.join(box.project, 'sub')]: 'TRUST_PARENT' };
    box.writeJson('home/.qwen/trustedFolders.json', { [box.top]: 'DO_NOT_TRUST', ...parent });
    expect(await box.listed()).toEqual([]);
    box.writeJson('home/.qwen/trustedFolders.json', { ...parent, [box.project]: 'DO_NOT_TRUST' });
    expect(await box.listed()).toEqual(['ours']);
  });
});

describe('extensions', () => {
  test("a bare name also disables an extension's skill, and the plan says so", async () => {
    const box = qwenSandbox(A);
    box.extension('kit', ['a', 'quiet'], { skillStates: { quiet: false } });
    expect(await box.listed()).toEqual(['a', 'kit:a']);
    expect((await box.change('disable', A)).notes.join()).toContain('kit:a');
    expect(await box.listed()).toEqual([]);
    await box.change('enable', 'extension:kit:a', 'extension:kit:quiet');
    await box.change('disable', 'extension:kit:a');
    expect(box.readState().skills).toEqual({ disabled: ['kit:a'], enabled: ['kit:quiet'] });
    expect(await box.listed()).toEqual(['a', 'kit:quiet']);
  });

  test("turns a project's rule round, since the agent would keep one that is only taken out", async () => {
    const box = qwenSandbox();
    box.extension('kit', ['a']);
    box.env.project = path.join(box.home, 'work');
    const file = 'home/.qwen/extensions/extension-enablement.json';
    const plugins = ['kit'];
    await box.apply({ action: 'disable', refs: [], plugins, layer: 'project' });
    expect(box.readJson(file).kit.overrides).toEqual([`!${box.home}/work/`]);
    expect(await box.listed()).toEqual([]);
    await box.apply({ action: 'enable', refs: [], plugins, layer: 'user' });
    expect(box.readJson(file).kit.overrides).toEqual([`${box.home}/*`, `${box.home}/work/`]);
    expect(await box.listed()).toEqual(['kit:a']);
  });
});

test('powers are in effect by level, trust and the switch for hooks', () => {
  const box = qwenSandbox();
  const hooks = (command, event = 'Stop') => ({ [event]: [{ hooks: [{ type: 'command', command }] }] });
  const fields = (name) => ({
    hooks: { ...hooks(`${name}-hook`), ...hooks('never', 'NoEvent') },
    allowedTools: [`${name}-grant`],
    'allowed-tools': 'never',
  });
  box.extension('kit', [], { hooks: hooks('kit-hook'), mcpServers: { s: { command: 'kit-server' } } });
  box.add('home/.qwen/extensions/kit/skills/inner', fields('inner'));
  box.skill(A, fields('user'), '!{never}');
  box.skill('project:qwen:b', fields('project'));
  box.write('home/.qwen/commands/c.md', 'Run !{list {{args}}} on @{notes.md}');
  function inEffect() {
    const { skills, plugins = [] } = box.json('audit');
    return [...skills, ...plugins]
      .flatMap(({ powers }) => powers.flatMap(({ text, agents }) => (agents.length > 0 ? text : [])))
      .sort();
  }
  const always = ['inner-grant', 'list {{args}}', 'notes.md', 'user-grant'];
  expect(inEffect()).toEqual(
    [...always, 'kit-hook', 'kit-server', 'project-grant', 'project-hook', 'user-hook'].sort(),
  );
  box.user(CHECKS_TRUST);
  expect(inEffect()).toEqual([...always, 'kit-hook', 'user-hook'].sort());
  box.cli('set', 'disableAllHooks', 'true');
  expect(inEffect()).toEqual(always);
});
