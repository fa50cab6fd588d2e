import fs from 'node:fs';
import { describe, expect, it } from 'vitest';
import { detectHost } from '../../src/runtime/hosts/presence.ts';
import { claudeSandbox } from './claude-sandbox.ts';

const block = (yaml) => `---\n${yaml}\n---\n\n## Title\n`;

describe('frontmatter', () => {
  it.each([
    ['a colon, repaired', block('description: Use when: asked'), '- a: Use when: asked', 'repaired_yaml', 2],
    ['two brackets', block('description: A #b\nargument-hint: [a] [b]'), '- a: A #b', 'repaired_yaml', 3],
    ['tabs', block('description: A\nmetadata:\n\tk: v'), '- a: A', 'repaired_yaml', 4],
    ['a comment', block('description: Posts to #ops'), '- a: Posts to', 'comment_in_value', 2],
    ['--- in a value', block('x: y\ndescription: A --- b\nname: c'), '- a: A', 'frontmatter_cut_short', 3],
    ['a blank line above', `\n${block('description: A')}`, '- a: ---', 'misplaced_frontmatter', 1],
    ['no closing line', '---\ndescription: A\n', '- a: ---', 'malformed_frontmatter', 1],
    [
      'YAML beyond repair',
      block('disable-model-invocation: true\ndescription: Use when: x\n  more'),
      '- a: Title',
      'malformed_frontmatter',
      3,
    ],
    ['a miswritten key', block('description: A\nwhen-to-use: b'), '- a: A', 'miswritten_field', 3],
    ['a list for a description', block('description: [x]'), '- a: Title', 'description_from_body', 5],
  ])('names the line of %s', async (_, text, entry, code, line) => {
    const box = claudeSandbox();
    box.skill('user:claude:a', text);
    const row = await box.row('user:claude:a');
    expect(row.entry).toBe(entry);
    expect([...row.issues, ...row.hints]).toContainEqual(expect.objectContaining({ code, line }));
  });

  it.each([
    ['\uFEFF--- \r\ndescription: A\r\n---', '- a: A'],
    [block('description: A\ndescription: 1.50'), '- a: 1.5'],
    [block('description: A\nwhen_to_use: |\n  b'), '- a: A - b '],
    [block('description: A\nwhen_to_use: [b, c]'), '- a: A - b,c'],
    [block('description: "<a>\\n\\u200Bb \\e[1mc & 👩‍💻"'), '- a: &lt;a&gt; b c & 👩‍💻'],
    [block('description: A\npaths: "**"'), '- a: A'],
    [block('name: B.c\ndescription: A'), '- a (B.c): A'],
    [block('name: b c\ndescription: A'), '- a: A'],
    [block('name: compact\ndescription: A'), '- a: A'],
    [block(`notes: ${'n'.repeat(9000)}\ndescription: A`), '- a: A'],
    ['x'.repeat(101), `- a: ${'x'.repeat(97)}...`],
    ['', '- a: Skill'],
  ])('reads case %#', async (text, entry) => {
    const box = claudeSandbox();
    box.skill('user:claude:a', text);
    expect(await box.listing()).toEqual([entry]);
  });

  it('shows the description that was meant, beside the one that is sent', async () => {
    const box = claudeSandbox();
    box.skill('user:claude:a', `# Above\n${block('description: Meant')}`);
    expect(await box.row('user:claude:a')).toMatchObject({ description: 'Meant', entry: '- a: Above' });
  });
});

describe('roots', () => {
  it('lists managed, personal and project skills, then commands and workflows, each in collation order', async () => {
    const box = claudeSandbox();
    for (const id of ['Z', 'n9', 'n10', '_u']) box.add(`user:claude:${id}`, 'U');
    box.add('managed:claude:z', 'M');
    box.add('project:claude:a', 'P');
    box.described('home/.claude/commands/git/sync.md', 'C', { name: 'ignored', paths: 'x' });
    box.described('project/.claude/commands/b/SKILL.md', 'C');
    box.described('project/.claude/commands/b/notes.md', 'Hidden');
    box.write('home/.claude/workflows/file.js', `export const meta = { name: 'flow', description: "It's one" }`);
    expect((await box.listing()).join('|')).toBe(
      "- z: M|- _u: U|- n10: U|- n9: U|- Z: U|- a: P|- b: C|- git:sync: C|- flow: It's one",
    );
  });

  it("walks up to the repository's root, and reads only its local settings there", async () => {
    const box = claudeSandbox();
    box.add('project:claude:far', 'Far');
    box.add('project:claude:quiet', 'Far');
    box.described('.claude/skills/above/SKILL.md', 'Above');
    box.described('project/app/.claude/skills/near/SKILL.md', 'Near');
    box.settle('project', { skillOverrides: { far: 'off' } });
    box.settle('local', { skillOverrides: { quiet: 'name-only' } });
    box.writeJson('project/app/.claude/settings.local.json', { skillOverrides: { quiet: 'off' } });
    box.env.project = box.at('project/app');
    expect(await box.listing()).toEqual(['- near: Near', '- far: Far', '- quiet']);
    expect((await box.row('project:claude-up1:far')).rank).toBe(2);
  });

  it("uses the main checkout's skills in a worktree that has none", async () => {
    const box = claudeSandbox();
    box.add('project:claude:main', 'Main');
    box.write('project/.git/worktrees/tree/commondir', '../..\n');
    box.write('tree/.git', `gitdir: ${box.at('project/.git/worktrees/tree')}\n`);
    box.env.project = box.at('tree');
    expect(await box.listing()).toEqual(['- main: Main']);
    box.add('project:claude:own', 'Own');
    expect(await box.listing()).toEqual(['- own: Own']);
  });

  it('reads CLAUDE_CONFIG_DIR in place of ~/.claude', async () => {
    const box = claudeSandbox();
    box.add('user:claude:old', 'Old');
    box.described('config/skills/new/SKILL.md', 'New');
    box.env.variables.CLAUDE_CONFIG_DIR = box.at('config');
    expect(await box.listing()).toEqual(['- new: New']);
  });

  it('names what the client passes over', async () => {
    const box = claudeSandbox();
    for (const file of ['lower/skill.md', 'group/deep/SKILL.md', 'loose.md', 'synced/SKILL.md', 'a<b/SKILL.md'])
      box.described(`home/.claude/skills/${file}`, 'A');
    box.write('home/.claude/skills/README.md', '# Mine');
    box.skill('user:claude:huge', 'x'.repeat(1_000_001));
    box.link('nowhere', 'home/.claude/skills/broken');
    box.write('project/.claude/skills', 'a file');
    const { unseen, diagnostics } = (await box.view()).inventory;
    expect(Object.fromEntries(unseen.map(({ id, code }) => [id, code]))).toEqual({
      lower: 'wrong_file_name',
      deep: 'too_deep',
      'loose.md': 'no_folder',
      synced: 'bad_name',
      'a<b': 'bad_name',
      huge: 'too_large',
      broken: 'broken_link',
    });
    expect(diagnostics).toMatchObject([{ scope: 'project', code: 'blocked_path' }]);
  });

  it("is set up by the client's own state file, and not by settings", () => {
    const box = claudeSandbox();
    box.settle('user', {});
    expect(detectHost(box.env).id).toBe('maka');
    box.write('home/.claude.json', '{}');
    expect(detectHost(box.env).id).toBe('claude');
  });
});

describe('duplicates', () => {
  it('lets the first visible copy win, and a skill beat a command or a bundled skill', async () => {
    const box = claudeSandbox();
    box.add('user:claude:a', 'User');
    box.add('user:claude:b', 'User', { 'disable-model-invocation': 'yes' });
    box.add('user:claude:c', 'User', { paths: 'src/**' });
    for (const id of ['a', 'b', 'c', 'claude-api', 'loop']) box.add(`project:claude:${id}`, 'Project');
    box.described('home/.claude/commands/b.md', 'Command');
    const left = (await box.view()).report.decisions.filter(({ rank }) => !rank);
    expect(left.map(({ ref, reason, shadowedBy }) => [ref, shadowedBy ?? reason])).toEqual([
      ['user:claude:b', 'manual'],
      ['user:claude:c', 'dormant'],
      ['project:claude:a', 'user:claude:a'],
      ['project:claude:claude-api', 'bundled:claude:claude-api'],
      ['user:commands:b', 'project:claude:b'],
      ['bundled:claude:loop', 'project:claude:loop'],
    ]);
  });

  it('follows links, and lists one real file once', async () => {
    const box = claudeSandbox();
    box.described('store/a/SKILL.md', 'A');
    box.link('store', 'home/.claude/skills');
    box.link('store/a/SKILL.md', 'project/.claude/skills/b/SKILL.md');
    box.link('project/.claude/commands', 'project/.claude/commands/again');
    expect(await box.listing()).toEqual(['- a: A']);
    expect((await box.row('project:claude:b')).shadowedBy).toBe('user:claude:a');
  });

  it('gives an alias to the first that asks, unless it is an id', async () => {
    const box = claudeSandbox();
    for (const [id, name] of Object.entries({ a: 'c', b: 'x', c: 'x' })) box.add(`user:claude:${id}`, 'D', { name });
    expect(await box.listing()).toEqual(['- a: D', '- b (x): D', '- c: D']);
  });

  it('keeps refs apart where two files have one id', async () => {
    const box = claudeSandbox();
    box.described('home/.claude/commands/a.md', 'File');
    box.described('home/.claude/commands/a/SKILL.md', 'Folder');
    const refs = (await box.view()).inventory.skills.slice(0, 2).map(({ ref }) => ref);
    expect(refs).toEqual(['user:commands:a', 'user:commands:a~2']);
  });
});

describe('plugins', () => {
  const S = { description: 'S' };

  it('lists commands and then skills, in the order of enabledPlugins', async () => {
    const box = claudeSandbox();
    box.install({
      one: { 'skills/a.b/SKILL.md': { ...S, name: 'x', paths: 'y' }, 'skills/mute/SKILL.md': { name: 'mute' } },
      two: { 'skills/s/SKILL.md': S, 'commands/top.md': S, 'commands/group/in.md': S },
      whole: { 'SKILL.md': { ...S, name: 'root' } },
      unnamed: { 'skills/s/SKILL.md': S },
    });
    box.settle('user', { enabledPlugins: { 'two@m': true, 'one@m': true }, skillOverrides: { 'two:s': 'off' } });
    box.settle('project', { enabledPlugins: { 'whole@m': true, 'gone@m': true } });
    expect((await box.listing()).join('|')).toBe(
      '- two:group:in: S|- two:top: S|- two:s: S|- one:a-b (one:x): S|- whole:root: S',
    );
    expect(await box.row('plugin:two@m:two:s')).toMatchObject({
      plugin: 'two@m',
      hints: [{ code: 'ignored_override' }],
    });
    expect((await box.row('plugin:unnamed@m:unnamed:s')).reason).toBe('disabled');
    expect((await box.row('plugin:one@m:one:mute')).cause).toContain('only if it reads a description');
    expect((await box.view()).inventory.notes).toEqual([expect.stringContaining('gone@m is switched on, but')]);
  });

  it("reads a folder marketplace's plugin in place, under its manifest's name", async () => {
    const box = claudeSandbox();
    box.install({ p: { 'skills/cached/SKILL.md': S } });
    const m = { source: { source: 'directory' }, installLocation: box.at('market') };
    box.writeJson('home/.claude/plugins/known_marketplaces.json', { m });
    box.writeJson('market/p/.claude-plugin/plugin.json', { name: 'q', skills: ['./more', './../../cache/p/skills'] });
    box.described('market/p/skills/z/SKILL.md', 'S');
    box.described('market/p/more/a/SKILL.md', 'S');
    box.settle('user', { enabledPlugins: { 'p@m': true } });
    expect(await box.listing()).toEqual(['- q:z: S', '- q:a: S']);
    fs.rmSync(box.at('market/.claude-plugin'), { recursive: true });
    expect(await box.listing()).toEqual([]);
  });

  it('takes a personal folder with a manifest for a plugin, whose switch covers its own skill', async () => {
    const box = claudeSandbox();
    box.add('user:claude:kit', 'Own');
    box.writeJson('home/.claude/skills/kit/.claude-plugin/plugin.json', { name: 'tools' });
    box.described('home/.claude/skills/kit/skills/in/SKILL.md', 'Inner');
    expect(await box.listing()).toEqual(['- kit: Own', '- tools:in: Inner']);
    box.settle('user', { enabledPlugins: { 'tools@skills-dir': false } });
    expect(await box.listing()).toEqual([]);
  });
});
