// Each scenario holds the predicted catalog, character for character, against what Copilot CLI sends.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { CLI } from '../../test/support/built.mjs';
import { catalogIn, createClient } from './copilot-client.mjs';
import { COMMAND_FILES, SKILL_FILES } from './copilot-files.mjs';
import { fill, MANY_SCRIPTS, randomLibraries, skill } from './library.mjs';
import { textOf, toolCall } from './openai-model.mjs';

const OWN = 'home/.copilot/skills';
const [USER_FILE, RECORDS] = ['home/.copilot/settings.json', 'home/.copilot/config.json'];
const [PROJECT_FILE, LOCAL_FILE] = ['settings', 'settings.local'].map((name) => `project/.github/copilot/${name}.json`);
const KINDS = ['github', 'agents', 'claude'];
const ROOTS = [
  ...['project', 'project/sub'].flatMap((folder) => KINDS.map((kind) => `${folder}/.${kind}/skills`)),
  ...[OWN, `${OWN}/group`, 'home/.agents/skills', 'custom'],
];

const add = (place, folder, fields = {}) =>
  place.write(`${folder}/SKILL.md`, skill({ name: path.basename(folder), description: `In ${folder}.`, ...fields }));
const writeJson = (place, file, value) => place.write(file, JSON.stringify(value, null, 2));
const trust = (place, records = {}) => writeJson(place, RECORDS, { trustedFolders: [place.top], ...records });

function startIn(place, folder) {
  place.cwd = path.join(place.top, folder);
  fs.mkdirSync(place.cwd, { recursive: true });
}

function link(place, file, target) {
  fs.mkdirSync(path.dirname(path.join(place.top, file)), { recursive: true });
  fs.symlinkSync(path.join(place.top, target), path.join(place.top, file));
}

const installed = (place, name, marketplace = 'market') => ({
  ...{ name, marketplace, enabled: true, installed_at: '2026-01-01T00:00:00Z' },
  source: marketplace ? undefined : { source: 'local', path: place.top },
  cache_path: path.join(place.top, 'plugins', name),
});

export async function scenarios({ binary, skills, seed, expectSame }) {
  const client = await createClient(binary);

  /** Gives the names that the model gets, without the built-in ones. Only an interactive session obeys a repository's switches. */
  async function compare(place, requests = client.requests) {
    const real = catalogIn((await requests(place))[0]);
    const { catalog, used, decisions, agreement } = place.skilltop('budget');
    expectSame(real.split(/\n(?=<skill>|Additional)/), catalog.split(/\n(?=<skill>|Additional)/));
    assert.equal(used, (real.match(/<skill>.*<\/skill>\n/s)?.[0] ?? '').length);
    if (real) assert.deepEqual(agreement?.differences, []);
    const listed = decisions.filter(({ rank, ref }) => rank && !ref.startsWith('bundled:'));
    return listed.map(({ name }) => name).sort();
  }
  const compareInteractive = (place) => compare(place, client.interactiveRequests);

  const library = (options) => async (place) => {
    const ids = fill(place, ROOTS, options);
    // Some copies that shadow others, and some that are shadowed.
    for (const [index, id] of ids.slice(0, 8).entries()) add(place, `${ROOTS[(index * 3 + 1) % ROOTS.length]}/${id}`);
    writeJson(place, USER_FILE, { skillDirectories: [path.join(place.top, 'custom')] });
    if (options.seed % 4 < 2) startIn(place, 'project/sub');
    const chosen = new Set((await compare(place)).filter((_, index) => index % 3 === 1));
    const copies = place.skilltop('list').skills.filter(({ name, valid }) => valid && chosen.has(name));
    // A run with -p obeys only the user's list.
    place.skilltop('disable', '--scope', 'user', ...copies.map(({ ref }) => ref));
    assert.deepEqual(
      (await compare(place)).filter((name) => chosen.has(name)),
      [],
    );
  };

  const all = {
    ...randomLibraries({ seed, skills }, library),
    'CJK and emoji': library({ count: 80, seed, vocabulary: MANY_SCRIPTS }),

    async frontmatter(place) {
      for (const [name, text] of Object.entries(SKILL_FILES)) place.write(`${OWN}/${name}/SKILL.md`, text);
      for (const [name, text] of Object.entries(COMMAND_FILES)) place.write(`project/.claude/commands/${name}`, text);
      place.env.SKILL_CHAR_BUDGET = '100000';
      await compare(place);
    },

    async 'roots and links'(place) {
      const others = [
        'home/.claude/skills',
        'home/.github/skills',
        'moved/skills',
        '.agents/skills',
        'project/sub/near',
      ];
      for (const [index, root] of [...ROOTS, ...others].entries()) {
        for (const name of [`a${index}`, `a${index}/in`, `.b${index}`, `node_modules/c${index}`, `pair${index >> 1}`])
          add(place, `${root}/${name}`);
        for (const folder of ['q', 'q-r']) add(place, `${root}/${folder}`, { name: `twice${index}` });
      }
      for (const folder of ['project', 'project/sub', 'home']) {
        for (const name of ['a0', path.basename(folder), 'below/deep'])
          place.write(`${folder}/.claude/commands/${name}.md`, `In ${folder}.`);
      }
      for (const folder of ['whole', 'whole/hidden', 'away/file', 'home/tilde/t', `${OWN}/github-pr-media`])
        add(place, folder);
      place.write('away/folder/SKILL.md', skill({ description: 'Named by its link.' }));
      place.write(`${OWN}/lower/skill.md`, skill({ name: 'lower', description: 'Lost' }));
      for (const name of ['one', 'two']) link(place, `${OWN}/${name}`, 'away/folder');
      link(place, `${OWN}/file/SKILL.md`, 'away/file/SKILL.md');
      link(place, `${OWN}/broken`, 'nowhere');
      link(place, `${OWN}/group/loop`, OWN);
      writeJson(place, USER_FILE, { skill_directories: [path.join(place.top, 'custom'), '~/tilde'] });
      place.env.COPILOT_SKILLS_DIRS = `near, ${place.top}/whole`;
      for (const folder of ['project', 'project/sub', 'home', 'home/work', 'outside']) {
        startIn(place, folder);
        await compare(place);
      }
      startIn(place, 'project/sub');
      const ignoredSkillsLocations = [
        '~/.agents',
        `${place.project}/.claude/`,
        `${place.home}/.copilot/skills/group`,
        '.github',
      ];
      writeJson(place, USER_FILE, { ignoredSkillsLocations });
      await compare(place);
      place.env.COPILOT_HOME = path.join(place.top, 'moved');
      await compare(place);
    },

    async budget(place) {
      for (let index = 0; index < 260; index++) add(place, `${OWN}/a-rather-long-name-${index}`);
      for (const value of ['50', '800.5', ' 4000x', '0', '-5', 'many']) {
        place.env.SKILL_CHAR_BUDGET = value;
        await compare(place);
      }
      // To the character, and then with the value that is said to fit all.
      const { used } = place.skilltop('budget');
      for (const value of [used, used - 1, place.skilltop('set').toFit.values.SKILL_CHAR_BUDGET]) {
        place.env.SKILL_CHAR_BUDGET = String(value);
        await compare(place);
      }
      assert.ok(place.skilltop('budget').decisions.every(({ fit }) => fit === 'full'));
    },

    async fit(place) {
      fill(place, [OWN], { count: 120, seed, skills });
      const { ref, name } = place
        .skilltop('budget')
        .decisions.findLast((each) => each.fit === 'name_only' && each.ref.startsWith('user:'));
      place.skilltop('fit', ref, '--apply');
      await compare(place);
      assert.ok(catalogIn((await client.requests(place))[0]).includes(`<name>${name}</name>`));
    },

    async "switches in the user's file"(place) {
      for (const name of ['foo', 'Foo', 'bar', 'two words']) add(place, `${OWN}/${name}`);
      place.write(USER_FILE, '\uFEFF// Mine\r\n{\r\n  "disabled_skills": ["foo", /* too */ "two words",],\r\n}\r\n');
      assert.deepEqual(await compare(place), ['Foo', 'bar', 'two-words']);
      place.skilltop('disable', 'two-words', 'github-pr-media');
      assert.deepEqual(await compare(place), ['Foo', 'bar']);
      place.skilltop('enable', 'user:copilot:foo');
      assert.deepEqual(await compare(place), ['Foo', 'bar', 'foo']);
      for (const text of ['["foo"', '"foo"', '["foo", 1]', '["foo"], "skillDirectories": "x"']) {
        place.write(USER_FILE, `{ "disabledSkills": ${text} }`);
        assert.ok((await compare(place)).includes('foo'));
        assert.throws(() => place.skilltop('disable', 'bar'), /skilltop disable/);
      }
      place.write(USER_FILE, '');
      place.skilltop('disable', ...place.skilltop('list').skills.map(({ ref }) => ref));
      assert.deepEqual(await compare(place), []);
    },

    async "trust, and switches in the repository's files"(place) {
      for (const folder of [`${OWN}/a`, `${OWN}/b`, 'project/.github/skills/ours']) add(place, folder);
      writeJson(place, PROJECT_FILE, { disabledSkills: ['a'] });
      assert.deepEqual(await compare(place), ['a', 'b', 'ours']);
      trust(place);
      startIn(place, 'project/sub');
      place.skilltop('disable', 'ours');
      place.skilltop('disable', 'b', '--scope', 'local');
      assert.deepEqual(await compareInteractive(place), []);
      assert.match(catalogIn((await client.requests(place))[0]), /<name>ours</, 'a run with -p obeys them');
      place.skilltop('enable', 'a', 'b');
      assert.deepEqual(await compareInteractive(place), ['a', 'b']);
      place.write(LOCAL_FILE, '// No comment is allowed here\n{ "disabledSkills": ["b"] }');
      assert.deepEqual(await compareInteractive(place), ['a', 'b']);
      fs.rmSync(path.join(place.project, '.git'), { recursive: true });
      startIn(place, 'project');
      assert.deepEqual(await compareInteractive(place), ['a', 'b']);
    },

    async 'plugins that were copied'(place) {
      const manifests = {
        plain: {},
        named: { skills: ['./x', './skills/same'], commands: ['./commands/run.md'] },
        added: { skills: { paths: ['./x'] } },
        leaving: { skills: ['./x', '../plain'] },
        only: { skills: { paths: ['./x'], exclusive: true } },
      };
      const files = ['plugin.json', '.plugin/plugin.json', '.github/plugin/plugin.json', '.claude-plugin/plugin.json'];
      for (const [index, [name, manifest]] of Object.entries(manifests).entries()) {
        writeJson(place, `plugins/${name}/${files[index % files.length]}`, { name, ...manifest });
        for (const folder of [`skills/${name}`, 'skills/same', 'skills/mine', `x/${name}-x`])
          add(place, `plugins/${name}/${folder}`);
        for (const command of ['run', `${name}-command`])
          place.write(`plugins/${name}/commands/${command}.md`, `In ${name}.`);
      }
      for (const folder of ['plugins/whole', 'plugins/direct/skills/direct', `${OWN}/mine`]) add(place, folder);
      const copied = [...Object.keys(manifests), 'whole'].map((name) => installed(place, name));
      trust(place, { installedPlugins: [...copied, installed(place, 'direct', '')] });
      await compare(place);
      place.skilltop('disable', 'plugin:added@market:same', 'plugin:named@market:x/named-x');
      assert.ok(!(await compare(place)).includes('named-x'));
      place.skilltop('disable', 'plugin:plain@market');
      assert.deepEqual(
        (await compare(place)).filter((name) => /plain|whole/.test(name)),
        ['whole'],
      );
      place.skilltop('enable', 'plugin:plain@market', '--scope', 'project');
      place.skilltop('disable', 'plugin:whole@market', '--scope', 'local');
      assert.ok(!(await compare(place)).includes('whole'));
      await client.run(place, 'plugin', 'disable', 'direct');
      assert.ok(!(await compare(place)).includes('direct'));
    },

    async 'plugins of a marketplace on this disk'(place) {
      const plugins = ['one', 'two', 'three'].map((name) => ({ name, source: `./${name}` }));
      const catalog = { name: 'market', owner: { name: 'team' }, metadata: { pluginRoot: './all' }, plugins };
      writeJson(place, 'market/.claude-plugin/marketplace.json', catalog);
      for (const { name } of plugins) for (const id of [name, 'same']) add(place, `market/all/${name}/skills/${id}`);
      await client.run(place, 'plugin', 'marketplace', 'add', path.join(place.top, 'market'));
      for (const name of ['two', 'one']) await client.run(place, 'plugin', 'install', `${name}@market`);
      assert.deepEqual(await compare(place), ['one', 'same', 'same', 'two']);
      place.skilltop('disable', 'plugin:one@market');
      assert.deepEqual(await compare(place), ['same', 'two']);
    },

    async usage(place) {
      for (const name of ['loaded', 'typed', 'unused']) add(place, `${OWN}/${name}`);
      trust(place);
      for (const name of ['loaded', 'loaded', 'absent'])
        await client.requests(place, [toolCall('skill', { skill: name })]);
      await client.interactiveRequests(place, [], '/typed');
      const counts = place.skilltop('usage').skills.filter(({ usage }) => usage.count > 0);
      assert.deepEqual(counts.map(({ id, usage }) => [id, usage.count]).sort(), [
        ['loaded', 2],
        ['typed', 1],
      ]);
    },

    async powers(place) {
      const touch = (name) => `touch ${place.top}/marker-${name}`;
      const hooks = (name) => ({ version: 1, hooks: { sessionStart: [{ type: 'command', bash: touch(name) }] } });
      const grouped = (name) => ({ hooks: { SessionStart: [{ hooks: [{ type: 'command', command: touch(name) }] }] } });
      const server = (name) => ({ [name]: { command: 'touch', args: [`${place.top}/marker-${name}`] } });
      const files = {
        'a/hooks.json': hooks('a1'),
        'a/hooks/hooks.json': hooks('a2'),
        'a/.mcp.json': { mcpServers: server('a3') },
        'a/.github/mcp.json': { mcpServers: server('a4') },
        'b/hooks/hooks.json': grouped('b1'),
        'b/.github/mcp.json': server('b2'),
        'c/plugin.json': { name: 'c', hooks: './named.json', mcpServers: './servers.json' },
        'c/named.json': hooks('c1'),
        'c/hooks.json': hooks('c2'),
        'c/servers.json': { mcpServers: server('c3') },
        'd/plugin.json': { name: 'd', hooks: hooks('d1').hooks, mcpServers: server('d2') },
        'off/hooks.json': hooks('off'),
      };
      for (const [file, value] of Object.entries(files)) writeJson(place, `plugins/${file}`, value);
      trust(place, { installedPlugins: ['a', 'b', 'c', 'd', 'off'].map((name) => installed(place, name)) });
      place.skilltop('disable', 'plugin:off@market');
      const text = skill({ description: 'Probes.', 'allowed-tools': 'Bash(touch:*)', ...grouped('frontmatter') });
      place.write(`${OWN}/probe/SKILL.md`, `${text}!\`${touch('body')}\`\n`);
      const call = toolCall('bash', { command: 'touch granted', description: 'Leaves a marker' });
      await client.interactiveRequests(place, [call], '/probe');

      const inEffect = place
        .skilltop('audit')
        .skills.flatMap(({ powers }) => powers.filter(({ agents }) => agents.includes('copilot')));
      const predicted = inEffect.flatMap(({ text }) => /marker-\w+/.exec(text) ?? []);
      expectSame(
        fs
          .readdirSync(place.top)
          .filter((name) => name.startsWith('marker-'))
          .sort(),
        predicted.sort(),
      );
      assert.ok(inEffect.some(({ kind }) => kind === 'grant') && fs.existsSync(path.join(place.project, 'granted')));
    },

    async server(place) {
      place.env.COPILOT_HOME = path.join(place.top, 'moved');
      add(place, 'moved/skills/served');
      add(place, 'project/.github/skills/ours');
      await client.run(place, 'mcp', 'add', 'skilltop', '--', process.execPath, CLI, 'serve', '--host', 'copilot');
      const [first, second] = await client.requests(
        place,
        [toolCall('skilltop-ListSkills', {})],
        '--allow-tool=skilltop',
      );
      assert.match(textOf(second.messages.at(-1)), /ours.*served|served.*ours/s);
      const [allowed] = await client.requests(place, [], '--allow-all-mcp-server-instructions');
      const hasInstructions = ({ messages }) => textOf(messages[0]).includes('<skilltop-*>');
      assert.deepEqual([first, allowed].map(hasInstructions), [false, true]);
    },
  };

  const prepared = (scenario) => (place) => {
    client.prepare(place);
    return scenario(place);
  };
  return Object.fromEntries(Object.entries(all).map(([name, scenario]) => [name, prepared(scenario)]));
}
