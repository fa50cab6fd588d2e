import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { claudeSandbox, FILES } from '../hosts/claude-sandbox.ts';
import { sandbox } from '../support/sandbox.ts';
import { KEY, openApp } from '../support/screen.tsx';

const PLUGIN = 'kit@skills-dir';
const OFF = { skillOverrides: { kit: 'off' }, enabledPlugins: { [PLUGIN]: false } };

function withKit(manifest = {}) {
  const box = claudeSandbox();
  box.add('user:claude:kit', 'A kit.');
  box.writeJson('home/.claude/skills/kit/.claude-plugin/plugin.json', { name: 'kit', ...manifest });
  box.writeJson('home/.claude/skills/kit/hooks/hooks.json', {
    hooks: { SessionStart: [{ hooks: [{ type: 'command', command: 'touch started' }] }] },
  });
  const isRunning = () => box.json('plugins').plugins.find(({ key }) => key === PLUGIN).enabled;
  return { ...box, isRunning, local: () => JSON.parse(box.read('local')) };
}

describe('a skill whose folder is also a plugin', () => {
  test.each([[['kit']], [['--filter', 'user:claude:kit']], [['kit', '--host', 'all']]])(
    'disable %j stops the plugin too, with one undo',
    (args) => {
      const box = withKit();
      box.write('home/.claude.json', '{}');
      expect(box.json('disable', ...args).notes.join()).toContain(`This switches all of ${PLUGIN}`);
      expect(box.local()).toEqual(OFF);
      box.cli('undo');
      expect(fs.existsSync(box.at(FILES.local))).toBe(false);
    },
  );

  test('space stops it, and brings it back', async () => {
    const box = withKit();
    const app = await openApp(box);
    await app.press(`/user:claude:kit${KEY.enter}G `);
    expect(box.local()).toEqual(OFF);
    await app.press(' ');
    expect(box.isRunning()).toBe(true);
  });

  test("a project's plugin lists its skills once the project is trusted, and goes off with its skill", () => {
    const box = claudeSandbox();
    box.add('project:claude:kit', 'A kit.');
    box.writeJson('project/.claude/skills/kit/.claude-plugin/plugin.json', { name: 'kit' });
    box.write('project/.claude/skills/kit/skills/inner/SKILL.md', '---\ndescription: Inside.\n---\n');
    const verdicts = () => Object.fromEntries(box.json('list', 'kit').skills.map(({ id, verdict }) => [id, verdict]));
    expect(verdicts()).toEqual({ kit: 'whole', 'kit:inner': 'disabled' });
    box.writeJson('home/.claude.json', { projects: { [box.project]: { hasTrustDialogAccepted: true } } });
    expect(verdicts()).toEqual({ kit: 'whole', 'kit:inner': 'whole' });
    box.cli('disable', 'project:claude:kit');
    expect(JSON.parse(box.read('local'))).toEqual(OFF);
  });

  test('disabling a namesake covers it', () => {
    const box = withKit();
    box.add('project:claude:kit', 'Another.');
    box.cli('disable', 'project:claude:kit');
    expect(box.local()).toEqual(OFF);
  });

  test.each([
    ['in the same file', {}, []],
    ['over a lower file', {}, ['--scope', 'user']],
    ['though it is off by default', { defaultEnabled: false }, []],
  ])('enable brings the plugin back %s', (_, manifest, scope) => {
    const box = withKit(manifest);
    if (manifest.defaultEnabled === false) box.settle('local', { enabledPlugins: { [PLUGIN]: true } });
    box.cli('disable', 'kit', ...scope);
    expect(box.isRunning()).toBe(false);
    expect(box.cli('enable', 'kit').code).toBe(0);
    expect(box.isRunning()).toBe(true);
  });

  test('one that is off while its plugin runs says so, and disable puts it right', () => {
    const box = withKit();
    box.settle('local', { skillOverrides: { kit: 'off' } });
    const why = () => box.cli('why', 'kit').stdout.replace(/\s+/g, ' ');
    expect(why()).toContain(`still run. To disable all of it, run "skilltop disable plugin:${PLUGIN}"`);
    box.cli('disable', 'kit');
    expect(box.local()).toEqual(OFF);
    expect(why()).not.toContain('still run');
  });

  test.each([
    ['managed', []],
    ['project', ['--scope', 'user']],
  ])('the plan says that it cannot stop one that the %s settings keep on', (layer, scope) => {
    const box = withKit();
    box.settle(layer, { enabledPlugins: { [PLUGIN]: true } });
    const notes = box.json('disable', 'kit', '--dry-run', ...scope).notes.join();
    expect(notes).toContain(`This cannot stop the plugin ${PLUGIN}`);
    expect(notes).not.toContain('This switches all');
  });
});

describe('a switch for a whole kind of power', () => {
  test.each([
    ['claude', 'disableAllHooks', true, /"disableAllHooks": true/, 'the status line'],
    ['claude', 'disableSkillShellExecution', true, /"disableSkillShellExecution": true/, 'every skill'],
    ['codex', 'hooks', false, /\[features]\nhooks = false/, 'your own'],
    ['gemini', 'hooksConfig.enabled', false, /"hooksConfig": \{\s*"enabled": false/, 'every extension'],
  ])('%s: set %s says what it reaches, and can be undone', (host, key, value, written, reach) => {
    const box = sandbox(host);
    const valueNow = () => box.json('set').settings.find((setting) => setting.key === key).value;
    const { notes, files } = box.json('set', key, String(value));
    expect(notes.join()).toContain(reach);
    expect(fs.readFileSync(files[0].path, 'utf8')).toMatch(written);
    expect(valueNow()).toBe(value);
    box.cli('undo');
    expect(valueNow()).toBe(!value);
  });

  test('is refused where a higher file decides', () => {
    const box = claudeSandbox();
    box.settle('managed', { disableAllHooks: false });
    expect(box.cli('set', 'disableAllHooks', 'true').stderr).toContain('no effect');
  });
});
