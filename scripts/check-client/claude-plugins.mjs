// Scenarios for Claude Code's plugins: made-up ones for each rule, and every plugin of the marketplaces given.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { git, SMALL_MODEL, settle, workflow, writeAll, writeFiles, writeJson } from './claude-compare.mjs';
import { PROJECT, skill, USER } from './library.mjs';

const CATALOG = '.claude-plugin/marketplace.json';
const MANIFEST = '.claude-plugin/plugin.json';
const KNOWN = `${USER}/plugins/known_marketplaces.json`;

const readJson = (place, file) => JSON.parse(fs.readFileSync(path.resolve(place.top, file), 'utf8'));
const text = (description, more) => skill({ description, ...more });

/**
 * Writes the client's records by hand, since it refuses to install a broken plugin that an update can still bring.
 * Each plugin has one skill. It may give its `manifest` (null for none), its marketplace `entry`, `files` and `isOn`.
 */
function recordPlugins(place, plugins, settings) {
  const [installs, enabledPlugins, entries] = [{}, {}, []];
  for (const [name, { manifest = {}, entry, files, isOn = true }] of Object.entries(plugins)) {
    const installPath = path.join(place.top, USER, 'plugins/cache/shop', name, '1.0.0');
    const written = typeof manifest === 'string' ? manifest : { name, ...manifest };
    writeFiles(place, installPath, {
      [`skills/${name}/SKILL.md`]: text('A skill'),
      ...(manifest !== null && { [MANIFEST]: written }),
      ...files,
    });
    installs[`${name}@shop`] = [{ scope: 'user', installPath, version: '1.0.0' }];
    enabledPlugins[`${name}@shop`] = isOn;
    entries.push({ name, source: `./${name}`, ...entry });
  }
  const installLocation = path.join(place.top, USER, 'plugins/marketplaces/shop');
  const source = { source: 'github', repo: 'us/shop' };
  writeJson(place, `${installLocation}/${CATALOG}`, { name: 'shop', owner: { name: 'Us' }, plugins: entries });
  writeJson(place, KNOWN, { shop: { source, installLocation, lastUpdated: new Date().toISOString() } });
  writeJson(place, `${USER}/plugins/installed_plugins.json`, { version: 2, plugins: installs });
  settle(place, { enabledPlugins, ...settings });
}

const numbered = (plugins) => Object.fromEntries(plugins.map((plugin, at) => [`p${at}`, plugin]));

const MANIFEST_KEYS = `version description author homepage keywords skills commands agents hooks mcpServers lspServers
  outputStyles workflows themes monitors dependencies userConfig channels settings experimental defaultEnabled types
  category tags repository unknown`.split(/\s+/);
const VALUES = [
  5,
  true,
  null,
  '',
  'x/',
  '.',
  './x',
  './x.md',
  './x.json',
  './x.mcpb',
  [],
  ['x.md'],
  ['./x.md'],
  [{}],
  {},
  { a: {} },
];

const HOOK = { type: 'command', command: 'true' };
const OPTION = { type: 'string', title: 'A', description: 'B' };
const NESTED_VALUES = [
  ...[{ source: 'a.md' }, { description: 'Only' }, { source: './a.md', content: 'Both' }].map((a) => ({
    commands: { a },
  })),
  ...[{ command: 'true' }, { command: 'true', args: 'x' }, { url: 'x' }, { type: 'http' }].map((a) => ({
    mcpServers: { a },
  })),
  ...[{ command: 'a' }, { command: 'a', extensionToLanguage: { '.a': 'a' } }].map((a) => ({ lspServers: { a } })),
  ...[OPTION, { ...OPTION, title: undefined }, { ...OPTION, enum: [] }].map((a) => ({ userConfig: { a } })),
  ...[{ PreToolUse: [{ hooks: [HOOK] }] }, { PreToolUse: [HOOK] }, { Stop: 5 }].map((hooks) => ({ hooks })),
  ...[{ name: 'two words' }, { name: undefined }, { experimental: { themes: 'x' } }, { dependencies: ['a b'] }],
];
const HOOK_FILES = [
  ...[[{ hooks: [HOOK] }], [HOOK], [{ hooks: [{ type: 'other' }] }], {}].map((PreToolUse) => ({
    hooks: { PreToolUse },
  })),
  ...[{ PreToolUse: [{ hooks: [HOOK] }] }, { hooks: [{ event: 'PreToolUse' }] }, { hooks: { Stop: [HOOK] } }, '{'],
];

export function pluginScenarios({ client, agree }) {
  return {
    async 'manifests that fail validation'(place) {
      // One key at a time, so that a failure names it.
      for (const key of MANIFEST_KEYS) {
        fs.rmSync(path.join(place.top, USER), { recursive: true, force: true });
        const files = { 'more/added/SKILL.md': text('Declared by the entry') };
        const inManifest = VALUES.map((value) => ({ manifest: { [key]: value } }));
        const inEntry = VALUES.map((value) => ({ manifest: null, files, entry: { skills: ['./more'], [key]: value } }));
        recordPlugins(place, numbered([...inManifest, ...inEntry]));
        await agree(place, key);
      }
    },

    async 'a profile holds in one repository and leaves another alone'(place) {
      const plugins = { wanted: { manifest: { dependencies: ['base'] }, isOn: false }, base: {}, unwanted: {} };
      recordPlugins(place, plugins, { skillOverrides: { docx: 'off' } });
      const described = (...ids) => Object.fromEntries(ids.map((id) => [`${id}/SKILL.md`, `About ${id}`]));
      writeAll(place, `${USER}/skills`, described('docx', 'copy-edit', 'copy-ads', 'tests', 'brief'));
      writeAll(place, `${PROJECT}/skills`, described('rules', 'deploy'));
      const items = 'docx, copy*, "!copy-ads", brief (name-only), wanted, absent';
      place.write('project/skilltop.yaml', `require: rules\nprofiles:\n  writing: [${items}]\n`);
      git(place, '.', 'init', '-q', 'other');
      const other = { ...place, cwd: path.join(place.top, 'other') };
      const [here, there] = [await client.listing(place), await client.listing(other)];
      const idOf = (entry) => /^- (\S+?):?(?: |$)/.exec(entry)[1];
      const bundled = place.skilltop('list', 'scope:bundled', 'status:advertised').skills.map(({ id }) => id);
      assert.ok(bundled.length > 0 && there.some((entry) => idOf(entry) === 'tests'));

      place.skilltop('profile', 'use', 'writing');
      const sent = await agree(place);
      const members = ['docx', 'copy-edit', 'brief', 'rules', 'wanted:wanted', 'base:base'];
      assert.deepEqual(sent.map(idOf).sort(), [...members, ...bundled].sort());
      assert.ok(sent.includes('- brief'));
      assert.deepEqual(await client.listing(other), there);
      place.skilltop('undo');
      assert.deepEqual(await client.listing(place), here);
    },

    async 'other faults that stop a plugin'(place) {
      const declaring = { skills: ['./skills'], commands: ['./x'], hooks: {}, workflows: ['./x'], mcpServers: {} };
      const plugins = [
        ...NESTED_VALUES.map((manifest) => ({ manifest })),
        ...['\uFEFF{"name":"bom"}', '{"name":"comma",}', ''].map((manifest) => ({ manifest })),
        ...HOOK_FILES.map((hooks) => ({ files: { 'hooks/hooks.json': hooks } })),
        ...Object.entries(declaring).map(([key, value]) => ({ entry: { strict: false, [key]: value } })),
      ];
      recordPlugins(place, numbered(plugins));
      for (const [name, manifest] of Object.entries({
        a: { skills: 'x' },
        b: { defaultEnabled: false },
        c: {},
        d: {},
        e: {},
      })) {
        const files = {
          [MANIFEST]: { name, ...manifest },
          'SKILL.md': text('Its own'),
          'skills/in/SKILL.md': text('Inner'),
        };
        writeFiles(place, `${USER}/skills/${name}`, files);
      }
      await agree(place);
    },

    async "a plugin's workflows, and its commands as an object"(place) {
      const files = {
        ...Object.fromEntries([...'abcde'].map((name) => [`workflows/${name}.js`, workflow(`w.${name}`)])),
        'flows/one.js': workflow('one', "whenToUse: 'Often'"),
        'commands/usual.md': text('In the usual folder'),
        'a.md': text('From the file', { when_to_use: 'Rarely', name: 'alias' }),
        'bare.md': 'No frontmatter',
        'more/b.md': text('In a folder'),
      };
      const commands = {
        inline: { content: 'Text', description: 'In the manifest' },
        first: { source: './a.md', description: ' From the <manifest> ' },
        again: { source: './a.md' },
        bare: { source: './bare.md', description: 'Given' },
        gone: { source: './gone.md', description: 'No such file' },
        folder: { source: './more' },
        fronted: { content: text('From its own frontmatter') },
        mute: { content: 'Not described' },
      };
      recordPlugins(place, {
        usual: { files },
        declared: { files, manifest: { commands, workflows: ['./flows', './workflows/b.js'] } },
        listed: { files, manifest: null, entry: { commands, workflows: './flows' } },
      });
      writeFiles(place, USER, { 'workflows/own.js': workflow('own'), 'commands/own-command.md': text('Personal') });
      await agree(place);
      place.env.CLAUDE_CODE_DISABLE_WORKFLOWS = '1';
      await agree(place);
    },

    async 'a plugin among the skills of the project'(place) {
      for (const [root, name] of [
        [USER, 'mine'],
        [PROJECT, 'kit'],
        [PROJECT, 'mine'],
      ])
        writeFiles(place, `${root}/skills/${name}`, {
          [MANIFEST]: { name },
          'SKILL.md': text(`The top of ${name}`),
          'skills/inner/SKILL.md': text(`Inside ${name} in ${root}`),
          'commands/run.md': text('A command'),
        });
      await agree(place);
      writeJson(place, 'home/.claude.json', { projects: { [place.project]: { hasTrustDialogAccepted: true } } });
      await agree(place);
      settle(place, { enabledPlugins: { 'kit@skills-dir': false } });
      await agree(place);
    },

    async 'a bare source below pluginRoot'(place) {
      const plugins = [
        { name: 'bare', source: 'bare' },
        { name: 'dotted', source: './dotted' },
      ];
      writeJson(place, `market/${CATALOG}`, {
        name: 'shop',
        owner: { name: 'Us' },
        metadata: { pluginRoot: './all' },
        plugins,
      });
      writeAll(place, 'market', {
        'all/bare/skills/a/SKILL.md': 'A',
        'dotted/skills/b/SKILL.md': 'B',
        'all/dotted/skills/c/SKILL.md': 'C',
      });
      await client.run(place, 'plugin', 'marketplace', 'add', path.join(place.top, 'market'));
      for (const { name } of plugins) await client.run(place, 'plugin', 'install', `${name}@shop`);
      writeAll(place, 'market', { 'all/bare/skills/later/SKILL.md': 'Not in the cache' });
      assert((await agree(place)).includes('- bare:later: Not in the cache'));
    },

    async 'dependencies between plugins'(place) {
      const needing = (...dependencies) => ({ manifest: { dependencies } });
      recordPlugins(place, {
        top: needing('middle'),
        middle: needing({ name: 'base', marketplace: 'shop' }),
        base: {},
        listed: { manifest: null, entry: { dependencies: ['base@shop'] } },
        overruled: { entry: { dependencies: ['base'] } },
        yin: needing('yang'),
        yang: needing('yin'),
        lonely: needing('absent'),
        foreign: needing('base@other'),
        tagged: { manifest: { version: 'v1.2' } },
        content: needing({ name: 'tagged', version: '^1.1' }, 'tagged@^2'),
        eager: needing({ name: 'tagged', version: '^2' }),
        picky: needing({ name: 'yin', version: '^1' }),
        hopeful: needing('broken'),
        broken: { manifest: { agents: './agents' } },
      });
      writeFiles(place, `${USER}/skills/kit`, {
        [MANIFEST]: { name: 'kit', dependencies: ['top'] },
        'skills/in/SKILL.md': text('Inner'),
      });
      const original = await agree(place);
      place.skilltop('disable', 'base:base', '--plugin');
      assert.equal((await agree(place)).length, original.length - 5);
      place.skilltop('enable', 'top:top', '--plugin');
      assert.deepEqual(await agree(place), original);
    },

    async 'plugins switched by name, and unpacked'(place) {
      const files = {
        'skills/aliased/SKILL.md': text('Has a name', { name: 'other-name' }),
        'skills/taken/SKILL.md': text('Has a namesake', { name: 'taken' }),
        'skills/dormant/SKILL.md': text('Has paths', { paths: 'src/**' }),
        'commands/compact.md': text('Named as a command of the client'),
        'commands/git/ship.md': text('In a folder'),
      };
      recordPlugins(place, { kit: { files }, idle: { isOn: false } });
      writeAll(place, PROJECT, { 'skills/taken/SKILL.md': 'The namesake' });
      const original = await agree(place);
      for (const [command, change] of [
        ['disable kit', -6],
        ['enable plugin:idle --scope user', 1],
        ['unpack kit', -1],
        ['unpack kit --except kit --scope local', -2],
        ['unpack idle idle', 1],
      ]) {
        place.skilltop(...command.split(' '));
        assert.equal((await agree(place, command)).length, original.length + change, command);
        place.skilltop('undo');
      }
      assert.deepEqual(await agree(place), original);
    },

    async "a plugin's variables, in it and in a copy"(place) {
      const body = `${text('Uses them')}At \${CLAUDE_PLUGIN_ROOT} and \${CLAUDE_PLUGIN_DATA}.`;
      recordPlugins(place, { kit: { files: { 'skills/tied/SKILL.md': body } } });
      async function sentFor(command) {
        client.forget(place);
        await client.run(place, '--print', command);
        const folder = path.join(place.top, USER, 'projects');
        const log = fs.readdirSync(folder, { recursive: true }).find((name) => name.endsWith('.jsonl'));
        return /At \S+ and \S+\./.exec(fs.readFileSync(path.join(folder, log), 'utf8'))[0];
      }
      assert.doesNotMatch(await sentFor('/kit:tied'), /CLAUDE_PLUGIN/);
      assert.match(place.skilltop('unpack', 'kit', 'tied').notes.join(), /Only a plugin gets CLAUDE_PLUGIN_ROOT/);
      assert.match(await sentFor('/tied'), /CLAUDE_PLUGIN_ROOT.*CLAUDE_PLUGIN_DATA/);
    },

    async "a plugin's agent as the session's agent"(place) {
      const files = {
        'agents/team/z.md': text('An agent', { name: 'reader', tools: 'Read' }),
        'agents/small.md': skill({ model: SMALL_MODEL }),
      };
      for (let at = 0; at < 9; at++) writeAll(place, USER, { [`skills/s${at}/SKILL.md`]: 'word '.repeat(100).trim() });
      for (const agent of ['kit:team:reader', 'reader', 'kit:reader', 'kit:small']) {
        recordPlugins(place, { kit: { files } }, { agent });
        await agree(place, agent);
      }
      for (const isOn of [true, false]) {
        recordPlugins(place, { kit: { files: { 'settings.json': { agent: 'reader' } }, isOn } });
        await agree(place, { isOn });
      }
    },

    async "a project's plugin from a git source, in each worktree"(place) {
      writeFiles(place, 'source', { [MANIFEST]: { name: 'kit' }, 'skills/a/SKILL.md': text('A') });
      for (const args of [
        ['init', '-q'],
        ['add', '.'],
        ['commit', '-qm', 'Start'],
      ])
        git(place, 'source', ...args);
      const plugins = [{ name: 'kit', source: { source: 'url', url: `file://${place.top}/source` } }];
      writeJson(place, `market/${CATALOG}`, { name: 'shop', owner: { name: 'Us' }, plugins });
      await client.run(place, 'plugin', 'marketplace', 'add', path.join(place.top, 'market'));
      git(place, 'project', 'commit', '-q', '--allow-empty', '-m', 'Start');
      for (const tree of ['one', 'two']) git(place, 'project', 'worktree', 'add', '-q', `../${tree}`);
      git(place, 'project', 'init', '-q', 'nested');

      const records = path.join(place.top, USER, 'plugins/installed_plugins.json');
      for (const [scope, folder] of [
        ['project', 'project'],
        ['local', 'one'],
      ]) {
        fs.rmSync(records, { force: true });
        place.cwd = path.join(place.top, folder);
        await client.run(place, 'plugin', 'install', 'kit@shop', '--scope', scope);
        const installed = fs.readFileSync(records);
        for (const start of ['project', 'two', 'two/app', 'project/nested']) {
          writeJson(place, `${start}/.claude/settings.json`, { enabledPlugins: { 'kit@shop': true } });
          // A session may add a record for its own folder, which would make the next comparison trivial.
          fs.writeFileSync(records, installed);
          place.cwd = path.join(place.top, start);
          assert.equal((await agree(place, [scope, start])).includes('- kit:a: A'), start !== 'project/nested');
        }
      }
    },
  };
}

/**
 * The client installs each plugin that lies in the marketplace's own folder. Others would need the network. With 2.1.358,
 * every entry was equal under three budgets, read in place and from the cache, for these:
 *
 *   trailofbits/skills at 293fb74                    42 of 42 plugins, 105 entries
 *   alirezarezvani/claude-skills at 7d493fe          29 of 29, 253 entries
 *   wshobson/agents at 367cb6a                       90 of 92, 253 entries. The client refuses one
 *   anthropics/claude-plugins-official at 340e33a    53 of 286, 75 entries
 */
export const marketplaceScenario = ({ client, agree }, folder) =>
  async function everyPlugin(place) {
    const copy = path.join(place.top, 'market');
    fs.cpSync(folder, copy, {
      recursive: true,
      verbatimSymlinks: true,
      filter: (file) => path.basename(file) !== '.git',
    });
    // The client reserves the names of Anthropic's marketplaces for their own repositories.
    const catalog = { ...readJson(place, `market/${CATALOG}`), name: 'shop' };
    writeJson(place, `market/${CATALOG}`, catalog);
    await client.run(place, 'plugin', 'marketplace', 'add', copy);
    const local = catalog.plugins.filter(({ source }) => typeof source === 'string');
    const refused = [];
    for (const { name } of local)
      await client.run(place, 'plugin', 'install', `${name}@shop`).catch(() => refused.push(name));
    assert(refused.length < local.length, 'the client installed nothing');

    let entries;
    const compareUnderEachBudget = async (source) => {
      for (const values of [{ model: SMALL_MODEL }, {}, { skillListingBudgetFraction: 1 }]) {
        writeJson(place, `${PROJECT}/settings.json`, values);
        entries = await agree(place, { source, ...values });
      }
    };
    await compareUnderEachBudget('folder');
    // As from a remote marketplace, whose plugins are read from the cache.
    const installLocation = path.join(place.top, USER, 'plugins/marketplaces/shop');
    fs.mkdirSync(path.dirname(installLocation), { recursive: true });
    fs.renameSync(copy, installLocation);
    const source = { source: 'github', repo: 'us/shop' };
    writeJson(place, KNOWN, { shop: { ...readJson(place, KNOWN).shop, installLocation, source } });
    settle(place, { ...readJson(place, `${USER}/settings.json`), extraKnownMarketplaces: { shop: { source } } });
    await compareUnderEachBudget('cache');
    const installedCount = entries.length;
    const [costliest] = place.skilltop('plugins').plugins;
    place.skilltop('unpack', costliest.key);
    await compareUnderEachBudget('unpacked');

    const counts = `${local.length - refused.length} of ${catalog.plugins.length} plugins installed, ${installedCount} entries`;
    console.log(`      ${counts}${refused.length > 0 ? `. The client refused ${refused.join(', ')}` : ''}`);
  };
