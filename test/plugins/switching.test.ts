import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { codex } from '../hosts/codex-helpers.ts';
import { gemini } from '../hosts/gemini-helpers.ts';
import { skillText } from '../support/sandbox.ts';
import { withPlugins } from './libraries.ts';

const keysOf = ({ plugins }) => plugins.map(({ key }) => key);
const refusal = (text) => ({ code: 1, stderr: expect.stringContaining(text) });

describe('Claude Code', () => {
  test('lists the costliest first, and those that are off with what they would cost', () => {
    const box = withPlugins();
    const listed = box.json('plugins');
    expect(keysOf(listed)).toEqual(['kit@m', 'small@m', 'bare@m', 'idle@m']);
    expect(listed.plugins[0]).toEqual({
      ...{ key: 'kit@m', name: 'kit', marketplace: 'm', version: '1.2.0', path: box.at('cache/kit'), enabled: true },
      setIn: { scope: 'user', path: box.at('home/.claude/settings.json') },
      ...{ skillCount: 3, verdicts: { whole: 3 }, cost: 3 * '- kit:a: About a.'.length, tokens: 17 },
    });
    expect(box.cli('plugins').stdout).toMatch(/on +~17 +kit@m +1\.2\.0 +user +3 whole\n.*bare@m.*none\noff +\(~25\)/s);
    expect(keysOf(box.json('plugins', 'off', 'or', 'sm*'))).toEqual(['small@m', 'idle@m']);

    box.cli('enable', 'idle');
    expect(box.json('plugins').plugins[0]).toMatchObject({ key: 'idle@m', cost: listed.plugins[3].cost });
  });

  test.each(['kit', 'KIT', 'kit@m', 'plugin:kit', 'plugin:kit@m'])('switches a plugin named %s', async (name) => {
    const box = withPlugins();
    expect(box.json('disable', name)).toMatchObject({
      summary: 'disabled the plugin kit@m',
      reach: 'project',
      notes: [expect.stringContaining('all of kit@m: 3 skills')],
    });
    expect(JSON.parse(box.read('local'))).toEqual({ enabledPlugins: { 'kit@m': false } });
    expect(await box.ids()).toEqual(['small:tiny']);
  });

  test('switches skills and plugins, even one without skills, as one change', async () => {
    const box = withPlugins();
    box.add('user:claude:own', 'Mine.');
    const before = await box.ids();
    expect(box.json('disable', 'own', 'bare', 'small').summary).toBe('disabled own and the plugins bare@m and small@m');
    expect(keysOf(box.json('plugins', 'on'))).toEqual(['kit@m']);
    box.cli('undo');
    expect(await box.ids()).toEqual(before);
    expect(box.json('enable', 'kit')).toMatchObject({ summary: 'changed nothing', files: [] });
  });

  test('refuses a name that is unclear, and a write without effect', () => {
    const box = withPlugins();
    box.add('user:claude:kit', 'A namesake.');
    expect(box.cli('disable', 'kit')).toMatchObject(refusal('Name one: user:claude:kit, plugin:kit@m'));
    expect(box.json('name-only', 'kit').refs).toEqual(['user:claude:kit']);
    expect(box.cli('name-only', 'small')).toMatchObject(refusal('only be enabled or disabled'));
    expect(box.cli('disable', 'smal')).toMatchObject(refusal('Did you mean small@m?'));
    box.cli('disable', 'small');
    expect(box.cli('enable', 'small', '--scope', 'user')).toMatchObject(refusal('Use --scope local instead.'));
    box.settle('managed', { enabledPlugins: { 'bare@m': true } });
    expect(box.cli('disable', 'bare')).toMatchObject(refusal('Only an administrator'));
    box.writeJson('cache/idle/.claude-plugin/plugin.json', { name: 'idle', version: 5 });
    expect(box.cli('enable', 'idle')).toMatchObject(refusal('cannot load it'));
  });

  test('switches on what a plugin needs', async () => {
    const box = withPlugins();
    box.writeJson('cache/kit/.claude-plugin/plugin.json', { name: 'kit', dependencies: ['idle'] });
    expect(box.json('plugins', 'kit').plugins[0].problem).toBe('kit@m needs idle@m, which is off.');
    box.cli('enable', 'kit');
    expect(await box.ids()).toEqual(expect.arrayContaining(['kit:a', 'idle:x']));
    expect(box.json('disable', 'idle').notes.join()).toContain('All of kit@m leaves too');
  });

  test('--host all switches it for each agent that has it', async () => {
    const box = withPlugins();
    box.write('home/.codex/plugins/cache/other/kit/1/.codex-plugin/plugin.json', '{"name":"kit"}');
    const config = box.write('home/.codex/config.toml', '[plugins."kit@other"]\nenabled = true\n');
    box.write('home/.claude.json', '{}');
    expect(
      box
        .json('disable', 'kit', '--host', 'all')
        .files.map(({ host }) => host)
        .sort(),
    ).toEqual(['claude', 'codex']);
    expect(fs.readFileSync(config, 'utf8')).toBe('[plugins."kit@other"]\nenabled = false\n');
    expect(await box.ids()).toEqual(['small:tiny']);
  });
});

describe('Codex', () => {
  test.each([
    ['[plugins."kit@m"] # Mine\nenabled = true\n', '[plugins."kit@m"] # Mine\nenabled = false\n'],
    ['[plugins."kit@m"]\n', '[plugins."kit@m"]\nenabled = false\n'],
    ['plugins."kit@m" = {}\n', 'plugins."kit@m" = {enabled = false}\n'],
    ['[plugins]\n"kit@m".other = 1\n', '[plugins]\n"kit@m".other = 1\n"kit@m".enabled = false\n'],
    ['[plugins."kit@m".servers]\n', '[plugins."kit@m".servers]\n\n[plugins."kit@m"]\nenabled = false\n'],
  ])('disables a plugin in %j', async (before, after) => {
    const box = codex();
    box.plugin('m/kit/1.0.0', ['a']);
    box.writeState(before);
    expect(box.json('disable', 'kit')).toMatchObject({ reach: 'all', left: ['plugin:kit@m:a'] });
    expect(box.config()).toBe(after);
    box.cli('undo');
    expect(box.config()).toBe(before);
  });

  test.each(['', '[plugins."x@m"]\n', 'plugins."x@m".enabled = true\n', 'plugins = { "x@m" = {} }\n'])(
    'enables one that %j does not name, and an undo after another edit leaves it off',
    async (before) => {
      const box = codex();
      box.plugin('m/kit/1.0.0', ['a']);
      box.writeState(before);
      const [{ cost, ...plugin }] = box.json('plugins').plugins;
      expect(plugin).toMatchObject({ key: 'kit@m', version: '1.0.0', enabled: false, verdicts: { disabled: 1 } });
      box.cli('enable', 'kit');
      expect(box.json('budget').decisions).toMatchObject([{ reason: 'advertised', cost }]);
      box.writeState(`model = "gpt-5.5"\n${box.config()}`);
      expect(box.cli('undo').code).toBe(0);
      expect(await box.reasons()).toEqual({ 'plugin:kit@m:a': 'disabled' });
      expect(box.config()).toContain('gpt-5.5');
    },
  );

  test("uses a project's config only if it is trusted, and knows when that wins", async () => {
    const box = codex();
    box.plugin('m/kit/1', ['a']);
    box.writeState('plugins."kit@m".enabled = true\n');
    expect(box.cli('disable', 'kit', '--scope', 'project')).toMatchObject(refusal('not trusted'));
    box.writeState(box.trust + box.config());
    expect(box.json('disable', 'kit', '--scope', 'project')).toMatchObject({ reach: 'project' });
    expect(await box.reasons()).toEqual({ 'plugin:kit@m:a': 'disabled' });
    expect(box.cli('enable', 'kit')).toMatchObject(refusal('Use --scope project instead.'));
    expect(box.cli('unpack', 'kit')).toMatchObject(refusal('has a switch for each skill'));
  });
});

describe('Gemini CLI', () => {
  function withExtensions() {
    const box = gemini();
    for (const name of ['one', 'two']) {
      box.write(`home/.gemini/extensions/${name}/gemini-extension.json`, JSON.stringify({ name, version: '1' }));
      box.write(`home/.gemini/extensions/${name}/skills/s/SKILL.md`, skillText({ name: 's', description: 'Helps.' }));
    }
    return { ...box, rulesFile: `${box.home}/.gemini/extensions/extension-enablement.json` };
  }

  test('switches an extension, whose skill then shadows no other', async () => {
    const box = withExtensions();
    const effect = { left: ['extension:two:s'], entered: ['extension:one:s'] };
    expect(box.json('disable', 'two', '--dry-run')).toMatchObject(effect);
    expect(box.json('disable', 'two')).toMatchObject({
      ...effect,
      summary: 'disabled the extension two',
      reach: 'project',
    });
    expect(JSON.parse(fs.readFileSync(box.rulesFile, 'utf8'))).toEqual({ two: { overrides: [`!${box.project}/*`] } });
    expect(box.json('plugins', 'off').plugins).toMatchObject([{ key: 'two', setIn: { scope: 'project' } }]);
    expect(box.cli('enable', 'extension:two:s')).toMatchObject(refusal('skilltop enable plugin:two'));
    box.cli('enable', 'two');
    expect(await box.listed()).toEqual(['extension:two:s']);
    box.cli('undo');
    expect(await box.listed()).toEqual(['extension:one:s']);
  });

  test('writes a rule for the home folder, in place of those below it', () => {
    const box = withExtensions();
    box.write(box.rulesFile, JSON.stringify({ two: { overrides: ['/srv/*', `${box.home}/old/*`] } }));
    expect(box.cli('disable', 'two', '--scope', 'user')).toMatchObject(refusal('Use --scope project instead.'));
    fs.mkdirSync(`${box.home}/new`);
    expect(box.json('disable', 'two', '--project', `${box.home}/new`)).toMatchObject({ reach: 'all' });
    expect(JSON.parse(fs.readFileSync(box.rulesFile, 'utf8')).two.overrides).toEqual(['/srv/*', `!${box.home}/*`]);
  });

  test('takes no rule from a file that Gemini CLI rejects, and writes none there', async () => {
    const box = withExtensions();
    box.write(box.rulesFile, JSON.stringify({ two: { overrides: ['!/*'] }, one: true }));
    expect(await box.listed()).toEqual(['extension:two:s']);
    expect(box.cli('disable', 'two')).toMatchObject(refusal('passes over'));
  });
});
