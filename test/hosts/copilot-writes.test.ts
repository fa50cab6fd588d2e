import { describe, expect, it } from 'vitest';
import { copilot } from './copilot-helpers.ts';

const [A, B, OURS] = ['user:copilot:a', 'user:copilot:b', 'project:copilot:ours'];

describe('switches of skills', () => {
  it("keeps the comments of the user's file, and its spelling of the list", async () => {
    const box = copilot(A, B);
    const text = '\uFEFF// Mine\n{\n  "disabled_skills": [\n    "a", // Noisy\n    "B",\n  ],\n}\n';
    box.settle('user', text);
    const { id } = await box.change('disable', B);
    expect(await box.names()).toEqual([]);
    expect(box.read('user')).toMatch(/^\uFEFF\/\/ Mine\n.*"a", \/\/ Noisy/s);
    expect(box.read('user')).not.toContain('disabledSkills');
    await box.change('enable', A);
    await box.undo(id);
    expect(await box.names()).toEqual(['a', 'b']);
  });

  it("counts the repository's files only once the folder is trusted", async () => {
    const box = copilot(A, B, OURS);
    box.settle('project', { disabledSkills: ['a'] });
    box.settle('local', { disabledSkills: ['b'] });
    expect(await box.names()).toEqual(['ours', 'a', 'b']);
    expect((await box.view()).inventory.notes[0]).toContain('only once you trust this folder');
    expect(await box.apply({ action: 'disable', refs: [OURS], layer: 'local' })).toMatchObject({ reason: 'untrusted' });
    box.trust();
    expect(await box.names()).toEqual(['ours']);
    await box.change('enable', A, B);
    expect(await box.names()).toEqual(['ours', 'a', 'b']);
  });

  it("keeps a project's skill out of the user's list, and says that -p will not follow", async () => {
    const box = copilot(OURS);
    box.trust();
    const { edits, notes } = await box.change('disable', OURS);
    expect(edits.map(({ path }) => path)).toEqual([`${box.project}/.github/copilot/settings.json`]);
    expect(notes).toEqual([expect.stringContaining('copilot -p')]);
  });

  it("does not put a project's skill on the user's list because the folder is not trusted", async () => {
    const box = copilot(OURS);
    expect(await box.apply({ action: 'disable', refs: [OURS] })).toMatchObject({
      reason: 'untrusted',
      message: expect.stringContaining('would hold in every project. Use --scope user'),
    });
    box.write('project/skilltop.yaml', 'profiles:\n  none: [missing]\n');
    expect(box.cli('profile', 'use', 'none').stdout).not.toContain('settings agree');
    expect(await box.names()).toEqual(['ours']);
    await box.apply({ action: 'disable', refs: [OURS], layer: 'user' });
    expect(box.readState()).toEqual({ disabledSkills: ['ours'] });
  });

  it('tells once why a profile leaves several such skills on', () => {
    const box = copilot(OURS, 'project:copilot:theirs', A);
    box.write('project/skilltop.yaml', 'profiles:\n  one: [a]\n');
    const causes = box.json('profile', 'use', 'one').notes.filter((note) => note.includes('trustedFolders'));
    expect(causes).toEqual([
      expect.stringMatching(/^project:copilot:ours and project:copilot:theirs stay as they are/),
    ]);
  });

  it("makes room in such a folder with the user's own skills alone", async () => {
    const box = copilot(OURS, A, B);
    for (let count = 0; count < 15; count++)
      box.add(`home/.copilot/skills/a${count}`, { description: 'x'.repeat(900) });
    box.add('project/.github/skills/large', { description: 'x'.repeat(1000) });
    box.cli('fit', 'b', '--apply');
    expect(box.readState().disabledSkills).toEqual([expect.stringMatching(/^a\d/), expect.stringMatching(/^a\d/)]);
  });

  it("names the lack of trust where the project's skills leave no room, and only a few of them", () => {
    const box = copilot(A);
    for (let count = 0; count < 20; count++)
      box.add(`project/.github/skills/p${count}`, { description: 'x'.repeat(900) });
    const { stdout, stderr } = box.cli('fit', 'a');
    expect(stderr).toMatch(/p0, p1, p10, p11 and \d+ more must stay\. p0 cannot be switched off\..*trustedFolders/);
    expect(stderr).toContain('Use --scope user instead.');
    expect(stdout).toMatch(/^Budget +Switch nothing, and set SKILL_CHAR_BUDGET/);
    expect(box.json('fit', 'a', '--scope', 'user').after.targetsInFull).toBe(1);
  });

  it.each([
    ['project', '// A comment\n{ "disabledSkills": ["a"] }'],
    ['user', '{ "disabledSkills": "a" }'],
    ['user', '{ "disabledSkills": ["a"], "skillDirectories": "x" }'],
  ])('passes over a %s file with %j, and writes nothing to it', async (layer, text) => {
    const box = copilot(A, B);
    box.trust();
    box.settle(layer, text);
    expect(await box.names()).toEqual(['a', 'b']);
    expect((await box.view()).inventory.state).toMatchObject({ ok: false, ignored: true });
    expect(await box.apply({ action: 'disable', refs: [B], layer })).toMatchObject({ ok: false });
    expect(box.read(layer)).toBe(text);
  });
});

describe('plugins', () => {
  function withPlugins() {
    const box = copilot();
    for (const name of ['one', 'two']) for (const id of [name, 'same']) box.add(`plugins/${name}/skills/${id}`);
    box.write('plugins/direct/commands/run.md', 'Run it.');
    box.trust('one@market', 'two@market', 'direct');
    return box;
  }
  const switchPlugin = (box, action, key) => box.apply({ action, refs: [], plugins: [key] });

  it('keeps namesakes apart by a prefix, and switches one alone', async () => {
    const box = withPlugins();
    expect(await box.names()).toEqual(['one', 'one:same', 'two', 'two:same', 'run']);
    await box.change('disable', 'plugin:one@market:same');
    expect(box.readState()).toEqual({ disabledSkills: ['one:same'] });
    expect(await box.names()).toEqual(['one', 'two', 'two:same', 'run']);
    expect(JSON.stringify(await box.view().then(({ inventory }) => inventory))).not.toContain('hunter2');
  });

  it('says why a damaged manifest or record brings no skill', async () => {
    const box = withPlugins();
    box.write('plugins/one/plugin.json', '{ "skills": "other", }');
    expect(await box.names()).toContain('one');
    const notes = async () => (await box.view()).inventory.notes.join(' ');
    expect(await notes()).toMatch(/passes over \S+plugin.json: line 1 has a comma/);
    box.settle('records', '{ "installedPlugins": [');
    expect(await notes()).toContain('passes over ~/.copilot/config.json: line 1');
  });

  it('switches a whole plugin without taking the others along', async () => {
    const box = withPlugins();
    await switchPlugin(box, 'disable', 'one@market');
    expect(box.readState()).toEqual({ enabledPlugins: { 'one@market': false, 'two@market': true } });
    expect(await box.names()).toEqual(['same', 'two', 'run']);
    expect((await switchPlugin(box, 'disable', 'direct')).message).toContain('copilot plugin disable direct');
  });

  it("reads a local marketplace's plugin where it lies, from the folders that its manifest names", async () => {
    const box = copilot();
    const plugins = ['live', 'other'].map((name) => ({ name, source: `./${name}` }));
    box.write('market/.github/plugin/marketplace.json', JSON.stringify({ plugins }));
    box.write('market/live/.plugin/plugin.json', '{ "skills": "./named" }');
    for (const folder of ['live/named/a', 'live/skills/b', 'other/skills/c']) box.add(`market/${folder}`);
    const source = { source: 'directory', path: `${box.top}/market` };
    box.settle('user', { extraKnownMarketplaces: { m: { source } }, enabledPlugins: { 'live@m': true } });
    expect(await box.refs()).toEqual(['plugin:live@m:named/a']);
  });

  it("tells a skill's grants, and the hooks and servers of a plugin while it is on", async () => {
    const box = withPlugins();
    box.skill(A, { 'allowed-tools': ['shell(git add)', 'read'] }, '!`date`');
    box.write('plugins/one/hooks.json', '{ "hooks": { "sessionStart": [{ "bash": "echo first" }] } }');
    box.write('plugins/one/hooks/hooks.json', '{ "hooks": { "sessionStart": [{ "bash": "echo unread" }] } }');
    box.write('plugins/one/.mcp.json', '{ "mcpServers": { "s": { "command": "serve" } } }');
    const inEffect = () =>
      box
        .json('audit')
        .skills.flatMap(({ powers }) => powers.flatMap(({ agents, text }) => (agents.length ? text : [])));
    expect(inEffect().sort()).toEqual(['echo first', 'read', 'serve', 'shell(git add)']);
    const { powers } = box.json('audit', 'a').skills[0];
    expect(powers.flatMap(({ kind, line }) => (kind === 'grant' ? line : []))).toEqual([5, 6]);
    await switchPlugin(box, 'disable', 'one@market');
    expect(inEffect().sort()).toEqual(['read', 'shell(git add)']);
  });
});
