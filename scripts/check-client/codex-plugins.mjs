// Scenarios for plugins: the forms of a manifest, commands that become skills, and whole marketplaces.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { parse } from 'smol-toml';
import { CONFIG } from './codex-client.mjs';
import { add, addPlugin, enabled, link, PLUGINS, USER } from './codex-files.mjs';
import { skill } from './library.mjs';

const $schema = 'https://agent-plugins.org/schemas/1.0.0/plugin.schema.json';
const CLASSIC = '.codex-plugin/plugin.json';
const COMMANDS = '.codex-plugin/migrated-command-skills';
const ROOMY = { model_context_window: 872_000 };
/** Few enough that the largest budget holds their descriptions. */
const PLUGINS_AT_ONCE = 4;

const withEach = (keys, values) => keys.split(' ').flatMap((key) => values.map((value) => ({ [key]: value })));
const ODD_VALUES = [4, null, 'x', [4], ['x'], { other: 4 }];

const CLASSIC_FIELDS = [
  ...withEach('name version description keywords apps interface author hooks mcpServers commands', ODD_VALUES),
  ...withEach('displayName shortDescription longDescription developerName category capabilities', [4, null, 'x'])
    .concat(withEach('brandColor composerIcon logo logoDark screenshots defaultPrompt', [4, null]))
    .concat(
      withEach('websiteURL websiteUrl privacyPolicyURL privacyPolicyUrl termsOfServiceURL termsOfServiceUrl', [4]),
    )
    .map((fields) => ({ interface: fields })),
  ...withEach('skills', [4, [], './', '.', './.', 'x', './x/../x', './nowhere', './x/b', './x/b/SKILL.md']),
  { skills: ['./x', 4] },
  { skills: ['./', './x'] },
  { skills: ['./x-y', './x/b', './skills'] },
];

const PORTABLE_FIELDS = [
  ...withEach('version description homepage repository license keywords author extensions skills', ODD_VALUES),
  ...withEach('name', [undefined, 'Upper', 'a--b', 'a_b', 'a.b', '-a', 'n'.repeat(64), 'n'.repeat(65)]),
  ...withEach('$schema', [undefined, 'other', $schema.replace('1.0.0', '1.1.0')]),
  ...withEach('author', [{ name: 'x' }, { name: null }]),
  { extensions: { 'com.openai': { apps: 4 } } },
];

export function pluginScenarios({ run, configure, turn, compare, marketplaces }) {
  const inCache = (place) => enabled(...fs.readdirSync(path.join(place.top, PLUGINS, 'm')).map((name) => `${name}@m`));

  function addPortable(place, name, folders, fields = {}) {
    place.write(`${PLUGINS}/m/${name}/1/plugin.json`, JSON.stringify({ $schema, name, ...fields }));
    add(place, ...folders.map((folder) => `${PLUGINS}/m/${name}/1/${folder}`));
  }

  /** Installs each plugin that lies in these folders, and compares all together and then a few at a time. */
  async function installAll(place, folders) {
    configure(place);
    for (const folder of folders) await run(place, 'plugin', 'marketplace', 'add', folder);
    const { available } = JSON.parse(await run(place, 'plugin', 'list', '--available', '--json'));
    const local = available.filter(({ source }) => source.source === 'local').map(({ pluginId }) => pluginId);
    const added = [];
    for (const id of local)
      await run(place, 'plugin', 'add', id).then(
        () => added.push(id),
        ({ stderr }) => console.log(`      Codex refuses ${id}: ${/^Error: (.*)/m.exec(stderr)?.[1]}`),
      );
    assert.notDeepEqual(added, []);
    const installed = parse(fs.readFileSync(path.join(place.top, CONFIG), 'utf8'));
    const compareWith = async (settings) => {
      const sent = await compare(place, {
        marketplaces: installed.marketplaces,
        plugins: installed.plugins,
        ...settings,
      });
      return sent.split('\n');
    };

    const lines = await compareWith({ features: { omit_skill_descriptions: undefined } });
    await compareWith({});
    const roomyLines = await compareWith(ROOMY);
    const entries = [];
    for (let at = 0; at < added.length; at += PLUGINS_AT_ONCE) {
      const plugins = enabled(...added.slice(at, at + PLUGINS_AT_ONCE));
      const sent = await compareWith({ ...ROOMY, plugins, skills: { bundled: { enabled: false } } });
      entries.push(...sent.filter((line) => line.includes('(file: ')));
    }
    console.log(
      `      Installed ${added.length} of ${available.length} plugins (${available.length - local.length} need a network), with ${entries.length} entries.`,
      `Together they give ${lines.length} lines by default, and ${roomyLines.length} in the largest window.`,
    );
    return entries;
  }

  return {
    async 'commands that a plugin turns into skills'(place) {
      const command = skill({ description: 'Reviews a change.' });
      const names = ['kit', 'lone', 'twin'];
      const plugins = names.map((name) => ({ name, source: `./${name}` }));
      place.write('market/.claude-plugin/marketplace.json', JSON.stringify({ name: 'm', plugins }));
      for (const name of names) {
        place.write(`market/${name}/.claude-plugin/plugin.json`, JSON.stringify({ name }));
        place.write(`market/${name}/commands/review.md`, command);
      }
      place.write('market/kit/commands/group/ship.md', command);
      add(place, 'market/kit/skills/a', 'market/twin/skills/source-command-review');
      const entries = await installAll(place, [path.join(place.top, 'market')]);
      assert.equal(entries.filter((line) => line.includes(':source-command-')).length, 4);

      for (const name of ['off', 'broken']) addPlugin(place, `m/${name}/1`, ['skills/same', `${COMMANDS}/same`]);
      place.write(`${PLUGINS}/m/broken/1/skills/same/SKILL.md`, 'No frontmatter.');
      const config = [{ path: path.join(place.top, PLUGINS, 'm/off/1/skills/same/SKILL.md'), enabled: false }];
      const before = await compare(place, { plugins: inCache(place), skills: { config } });
      place.skilltop('disable', 'kit:source-command-review');
      assert.notEqual(await compare(place), before);
    },

    async 'plugins switched by name'(place) {
      for (const name of ['kit', 'idle']) addPlugin(place, `m/${name}/1`, ['skills/a', 'skills/b']);
      const projects = { [place.project]: { trust_level: 'trusted' } };
      const original = await compare(place, { plugins: enabled('kit@m'), projects });
      for (const command of [
        'disable kit',
        'enable idle',
        'disable kit --scope project',
        'enable idle --scope project',
      ]) {
        place.skilltop(...command.split(' '));
        assert.notEqual(await compare(place), original, command);
        place.skilltop('undo');
      }
      assert.equal(await compare(place), original);
    },

    async 'plugins with a manifest at their top'(place) {
      const folders = ['skills', 'skills/a', 'skills/a/inner', 'skills/group/deep', 'x/b', `${COMMANDS}/c`];
      addPortable(place, 'kit', folders);
      add(place, 'outside/d', `${USER}/checkout/skills/e`);
      link(place, `${PLUGINS}/m/kit/1/skills/out`, 'outside/d');
      link(place, `${PLUGINS}/m/kit/1/skills/in`, `${PLUGINS}/m/kit/1/x/b`);
      place.write(`${USER}/checkout/plugin.json`, JSON.stringify({ $schema, name: 'checkout' }));
      const seconds = [
        [CLASSIC, '{"name":"second","skills":"./x"}'],
        [CLASSIC, '{'],
        [CLASSIC, '{', { extensions: { 'com.openai': {} } }],
        [CLASSIC, '{"name":"second"}', { $schema: undefined }],
        [CLASSIC, '{"name":"second"}', { $schema: $schema.replace('1.0.0', '2.0.0') }],
        ['.claude-plugin/plugin.json', '{'],
      ];
      for (const [index, [file, text, fields]] of seconds.entries()) {
        addPortable(place, `two-${index}`, ['skills/a', 'x/b'], fields);
        place.write(`${PLUGINS}/m/two-${index}/1/${file}`, text);
      }
      for (const [index, fields] of PORTABLE_FIELDS.entries()) addPortable(place, `odd-${index}`, ['skills/a'], fields);
      assert.match(await compare(place, { ...ROOMY, plugins: inCache(place) }), /^- kit:a: /m);
    },

    async 'a long skill in a plugin'(place) {
      addPortable(place, 'portable', []);
      addPlugin(place, 'm/classic/1', []);
      configure(place, { plugins: inCache(place) });
      for (const [plugin, bytes] of [
        ['portable', 8000],
        ['portable', 8001],
        ['classic', 8001],
      ]) {
        const text = `${skill({ description: 'Long.' }).padEnd(bytes - 'END'.length, '.')}END`;
        place.write(`${PLUGINS}/m/${plugin}/1/skills/long/SKILL.md`, text);
        const isWhole = JSON.stringify(await turn(place, `$${plugin}:long`)).includes('...END');
        const findings = JSON.stringify(place.skilltop('why', `${plugin}:long`));
        assert.equal(findings.includes('body_cut'), !isWhole, `${bytes} bytes in the ${plugin} plugin`);
      }
    },

    async 'manifests in a folder of the plugin'(place) {
      for (const [index, fields] of CLASSIC_FIELDS.entries())
        addPlugin(place, `m/odd-${index}/1`, ['skills/a', 'x/b', 'x-y/c'], { name: `odd-${index}`, ...fields });
      addPlugin(place, 'm/outer/1', ['skills/a', 'skills/inner/b']);
      place.write(`${PLUGINS}/m/outer/1/skills/inner/${CLASSIC}`, '{"name":"inner"}');
      add(place, 'checkout/c');
      place.write(`checkout/${CLASSIC}`, '{"name":"checkout"}');
      link(place, `${PLUGINS}/m/outer/1/skills/linked`, 'checkout/c');
      addPlugin(place, 'm/linked-top/1', ['skills/a']);
      link(place, `${PLUGINS}/m/linked-top/1/plugin.json`, `checkout/${CLASSIC}`);
      for (const [index, linked] of [CLASSIC, '.codex-plugin'].entries()) {
        add(place, `${PLUGINS}/m/linked-${index}/1/skills/a`);
        link(place, `${PLUGINS}/m/linked-${index}/1/${linked}`, `checkout/${linked}`);
      }
      await compare(place, { ...ROOMY, plugins: inCache(place) });
    },

    ...Object.fromEntries(
      marketplaces.map((folder) => [`marketplace ${path.basename(folder)}`, (place) => installAll(place, [folder])]),
    ),
    ...(marketplaces.length > 1 && { 'all marketplaces together': (place) => installAll(place, marketplaces) }),
  };
}
