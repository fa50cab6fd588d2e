import fs from 'node:fs';
import { describe, expect, it } from 'vitest';
import { skillText } from '../support/sandbox.ts';
import { whatIf } from '../support/views.ts';
import { claudeSandbox } from './claude-sandbox.ts';

/** Each plugin is switched on, and has the skill `s` and the manifest given. */
function withPlugins(manifests) {
  const box = claudeSandbox();
  const names = Object.keys(manifests);
  box.install(Object.fromEntries(names.map((name) => [name, { 'skills/s/SKILL.md': { description: 'S' } }])));
  for (const name of names) box.writeJson(`cache/${name}/.claude-plugin/plugin.json`, { name, ...manifests[name] });
  box.settle('user', { enabledPlugins: Object.fromEntries(names.map((name) => [`${name}@m`, true])) });
  const list = (catalog) => box.writeJson('market/.claude-plugin/marketplace.json', catalog);
  return { ...box, list };
}

const refOf = (name) => `plugin:${name}@m:${name}:s`;
const switching = (action, name) => ({ action, refs: [refOf(name)], wholePlugins: true });

describe('a manifest', () => {
  it.each([
    [{ skills: 'skills/' }, '"skills" must be a path that starts with ./'],
    [{ agents: './agents' }, '"agents" must be'],
    [{ commands: [{ name: 'a' }] }, '"commands" must be'],
    [{ commands: { a: { description: 'No source' } } }, '"commands" must be'],
    [{ version: 1 }, '"version" must be text'],
    [{ hooks: 'hooks/hooks.json' }, '"hooks" must be'],
    [{ hooks: { PreToolUse: [{ type: 'command', command: 'true' }] } }, '"PreToolUse" must be'],
    [{ mcpServers: { a: { url: 'x' } } }, '"mcpServers" must be'],
    [{ userConfig: { a: { type: 'string' } } }, '"userConfig" must be'],
    [{ experimental: { themes: 'x' } }, '"experimental.themes" must be'],
    [{ name: undefined }, '"name" is missing'],
  ])('with %j stops the whole plugin', async (manifest, words) => {
    const box = withPlugins({ p: manifest });
    expect(await box.listing()).toEqual([]);
    const row = await box.row(refOf('p'));
    expect(row).toMatchObject({ reason: 'invalid', valid: false });
    expect(row.cause).toContain(`plugin.json, ${words}`);
  });

  it.each([{ skills: './skills/' }, { author: 'Us', keywords: 1, unknown: {} }, { hooks: { Stop: 5 } }])(
    'with %j loads',
    async (manifest) => expect(await withPlugins({ p: manifest }).listing()).toEqual(['- p:s: S']),
  );

  it('may start with a BOM, and its line is named if it is not JSON', async () => {
    const box = withPlugins({ p: {} });
    box.write('cache/p/.claude-plugin/plugin.json', '\uFEFF{"name": "p"}');
    expect(await box.listing()).toEqual(['- p:s: S']);
    box.write('cache/p/.claude-plugin/plugin.json', '{\n"name": "p",\n}');
    expect((await box.row(refOf('p'))).cause).toContain('line 2 has a comma');
  });

  it('that is broken can be switched off, but not on', async () => {
    const box = withPlugins({ p: { skills: 'x' } });
    expect((await box.apply(switching('disable', 'p'))).ok).toBe(true);
    expect((await box.view()).inventory.notes).toEqual([]);
    expect((await box.apply(switching('enable', 'p'))).message).toContain('"skills" must be');
  });

  it('conflicts with an entry that is not strict, unless that entry is invalid itself', async () => {
    const box = withPlugins({ p: {} });
    const entry = { name: 'p', source: './p', strict: false, skills: ['./skills'] };
    box.list({ plugins: [entry] });
    expect(await box.listing()).toEqual([]);
    box.list({ plugins: [{ ...entry, author: 'Us' }] });
    expect(await box.listing()).toEqual(['- p:s: S']);
  });

  it('is not the only file that can stop a plugin', async () => {
    const box = withPlugins({ p: {} });
    box.writeJson('cache/p/hooks/hooks.json', { PreToolUse: [] });
    expect((await box.row(refOf('p'))).cause).toContain('hooks.json, "PreToolUse" must stand inside "hooks"');
  });
});

describe('a plugin', () => {
  it('lists its workflows before those of the user', async () => {
    const box = withPlugins({ p: {}, q: { workflows: './flows/z.js' } });
    for (const file of ['cache/p/workflows/x', 'cache/q/workflows/y', 'cache/q/flows/z', 'home/.claude/workflows/a'])
      box.write(`${file}.js`, `export const meta = { name: '${file.at(-1)}', description: 'W' }`);
    expect((await box.listing()).join('|')).toBe('- p:x: W|- q:z: W|- a: W|- p:s: S|- q:s: S');
  });

  it('takes names, descriptions and texts from an object of commands', async () => {
    const commands = {
      inline: { content: skillText({ description: 'Inline' }) },
      named: { source: './a.md', description: 'Given <here>' },
      mute: { content: 'No description' },
    };
    const box = withPlugins({ p: { commands } });
    box.described('cache/p/a.md', 'In the file', { when_to_use: 'Often' });
    box.described('cache/p/commands/usual.md', 'Replaced');
    expect(await box.listing()).toEqual(['- p:named: Given &lt;here&gt; - Often', '- p:inline: Inline', '- p:s: S']);
  });

  it('with a bare source lies below pluginRoot', async () => {
    const box = withPlugins({ p: {} });
    const m = { source: { source: 'directory' }, installLocation: box.at('market') };
    box.writeJson('home/.claude/plugins/known_marketplaces.json', { m });
    box.list({ metadata: { pluginRoot: './all' }, plugins: [{ name: 'p', source: 'p' }] });
    box.described('market/all/p/skills/live/SKILL.md', 'S');
    expect(await box.listing()).toEqual(['- p:live: S']);
  });

  it("that is installed for a project loads in that repository's worktrees, and not in one nested in it", async () => {
    const box = withPlugins({ p: {} });
    const plugins = { 'p@m': [{ scope: 'local', projectPath: box.at('one'), installPath: box.at('cache/p') }] };
    box.writeJson('home/.claude/plugins/installed_plugins.json', { plugins });
    for (const tree of ['one', 'two']) {
      box.write(`${tree}/.git`, `gitdir: ${box.at(`project/.git/worktrees/${tree}`)}\n`);
      box.write(`project/.git/worktrees/${tree}/commondir`, '../..\n');
    }
    fs.mkdirSync(box.at('one/nested/.git'), { recursive: true });
    for (const [folder, count] of Object.entries({ project: 1, two: 1, 'one/nested': 0 })) {
      box.env.project = box.at(folder);
      expect(await box.listing(), folder).toHaveLength(count);
    }
  });

  it("may choose the session's agent, which goes with its switch", async () => {
    const box = withPlugins({ p: { settings: { agent: 'reader' } }, q: {} });
    box.write('cache/p/agents/reader.md', skillText({ tools: 'Read' }));
    expect(await box.listing()).toEqual([]);
    expect(whatIf(await box.view(), switching('disable', 'p')).entered.map(({ name }) => name)).toContain('q:s');
  });
});

describe('dependencies', () => {
  const chain = () =>
    withPlugins({
      top: { dependencies: ['middle@m'] },
      middle: { dependencies: [{ name: 'base' }] },
      base: {},
      free: {},
    });

  it('leave with the plugin that they need, as the preview and the plan say', async () => {
    const box = chain();
    const intent = switching('disable', 'base');
    expect(whatIf(await box.view(), intent).left.map(({ name }) => name)).toEqual(['top:s', 'middle:s', 'base:s']);
    expect((await box.apply(intent)).value.notes).toEqual(
      expect.arrayContaining([
        'All of top@m leaves too, since it needs middle@m.',
        'All of middle@m leaves too, since it needs base@m.',
      ]),
    );
    expect(await box.listing()).toEqual(['- free:s: S']);
    expect((await box.row(refOf('top'))).cause).toBe(
      'Its plugin top@m needs middle@m, which needs base@m, which is off.',
    );
  });

  it('are switched on with the plugin that needs them', async () => {
    const box = chain();
    await box.apply(switching('disable', 'base'));
    const { notes } = (await box.apply(switching('enable', 'top'))).value;
    expect(notes.join()).toContain('This switches all of top@m and base@m: 2 skills');
    expect(await box.listing()).toHaveLength(4);
  });

  it('stop a plugin if their version is outside its range', async () => {
    const needing = (version) => ({ dependencies: [{ name: 'base', version }] });
    const box = withPlugins({ a: needing('^1.1'), b: needing('^2'), base: { version: '1.2.0' } });
    expect(await box.listing()).toEqual(['- a:s: S', '- base:s: S']);
    expect((await box.row(refOf('b'))).cause).toContain('it needs base@m at ^2, and the installed one is 1.2.0');
  });

  it('stop a plugin if they are absent or broken, but not if they form a circle', async () => {
    const needing = (name) => ({ dependencies: [name] });
    const box = withPlugins({
      a: needing('b'),
      b: needing('a'),
      c: needing('gone'),
      d: needing('e'),
      e: { skills: 1 },
    });
    expect(await box.listing()).toEqual(['- a:s: S', '- b:s: S']);
    expect((await box.apply(switching('enable', 'c'))).message).toContain('Install gone@m');
  });
});
