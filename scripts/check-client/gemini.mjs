// Each scenario holds the predicted entries and the catalog's size against what Gemini CLI sends.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { createClient, settingsText, USER_FILE } from './gemini-client.mjs';
import { ODD_FILES } from './gemini-files.mjs';
import { compareAroundDisable, fill, MANY_SCRIPTS, skill } from './library.mjs';
import { geminiPowers } from './markers.mjs';

const OWN = 'home/.gemini/skills';
const ROOTS = [OWN, 'home/.agents/skills', 'project/.gemini/skills', 'project/.agents/skills'];
const EXTENSIONS = 'home/.gemini/extensions';
const [PROJECT_FILE, TRUST_FILE] = ['project/.gemini/settings.json', 'home/.gemini/trustedFolders.json'];
const CATALOG = /^# Available Agent Skills.*<\/available_skills>/ms;

const add = (place, folder, name = path.basename(folder), description = `In ${folder}.`) =>
  place.write(`${folder}/SKILL.md`, skill({ name, description }));

function link(place, file, target) {
  fs.mkdirSync(path.dirname(path.join(place.top, file)), { recursive: true });
  fs.symlinkSync(path.join(place.top, target), path.join(place.top, file));
}

const entriesIn = (catalog) => catalog.match(/^ {2}<skill>\n.*?<\/location>\n {2}<\/skill>$/gms) ?? [];
const nameIn = (entry) => /<name>(.*?)<\/name>/s.exec(entry)[1];
const off = (...disabled) => ({ skills: { disabled } });

export async function scenarios({ binary, skills, seed, expectSame }) {
  const client = await createClient(binary);

  /** Gives the names that Gemini CLI lists. Of two copies in one root, it may send either. */
  async function compare(place) {
    const { system, tool } = await client.request(place);
    const catalog = CATALOG.exec(system)?.[0] ?? '';
    const real = entriesIn(catalog);
    const budget = place.skilltop('budget');
    const predicted = entriesIn(budget.catalog);
    const rivals = place
      .skilltop('list')
      .skills.filter(({ issues }) => issues.some(({ code }) => code === 'duplicate_id'));
    const onDisk = real.filter((entry) => !entry.includes('/bundle/builtin/'));
    const settled = onDisk.map((entry) =>
      rivals.some(({ path }) => entry.includes(`<location>${path}<`))
        ? predicted.find((other) => nameIn(other) === nameIn(entry))
        : entry,
    );
    expectSame(settled.toSorted(), predicted.toSorted());
    const names = tool?.parametersJsonSchema.properties.name.enum;
    const inTool = names ? tool.description.length + JSON.stringify(names).length - '[]'.length : 0;
    assert.equal(budget.used, catalog.length + inTool - onDisk.join('').length + settled.join('').length);
    return real.map(nameIn).sort();
  }

  /** The names on disk that each lists, for a folder in which Gemini CLI asks no model. */
  async function compareLists(place) {
    const real = [...(await client.run(place, 'skills', 'list')).matchAll(/^(.+) \[Enabled\]$/gm)].map(
      ([, name]) => name,
    );
    expectSame(real.sort(), entriesIn(place.skilltop('budget').catalog).map(nameIn).sort());
    return real;
  }

  const library = (count, vocabulary) => async (place) => {
    fill(place, ROOTS, { count, seed, skills, vocabulary });
    await compareAroundDisable(place, compare);
  };

  const all = {
    powers: geminiPowers(client),
    'library: dozens of skills': library(60),
    'library: hundreds of skills': library(600),
    'library: CJK and emoji': library(40, MANY_SCRIPTS),

    async frontmatter(place) {
      for (const [index, content] of ODD_FILES.entries()) place.write(`${OWN}/file-${index}/SKILL.md`, content);
      await compare(place);
      const all = place.skilltop('list').skills.filter(({ valid }) => valid);
      place.skilltop('disable', ...all.filter(({ name }) => name !== 'case' && name !== 'CASE').map(({ ref }) => ref));
      assert.deepEqual(await compare(place), ['CASE', 'case']);
    },

    async 'roots and links'(place) {
      for (const [index, root] of [...ROOTS, 'home/.claude/skills', 'moved/.agents/skills'].entries()) {
        for (const name of [
          `a${index}`,
          `.b${index}`,
          `x/c${index}`,
          'node_modules',
          `pair${index >> 1}`,
          'everywhere',
        ])
          add(place, `${root}/${name}`);
        add(place, root, `root${index}`);
      }
      for (const folder of ['away/folder', 'away/file', `${OWN}/it's <&>`, `${OWN}/skill-creator`]) add(place, folder);
      place.write(`${OWN}/lower/skill.md`, skill({ name: 'lower', description: 'Lost' }));
      link(place, `${OWN}/folder`, 'away/folder');
      link(place, `${OWN}/file/SKILL.md`, 'away/file/SKILL.md');
      link(place, `${OWN}/broken`, 'nowhere');
      await compare(place);
      link(place, 'project/sub/.gemini/skills', 'away');
      place.cwd = path.join(place.project, 'sub');
      await compare(place);
      place.write('moved/.gemini/settings.json', settingsText(off('a5')));
      Object.assign(place.env, { GEMINI_CLI_HOME: path.join(place.top, 'moved'), GEMINI_CLI_TRUST_WORKSPACE: 'true' });
      await compare(place);
    },

    async extensions(place) {
      for (const name of ['one', 'two', 'off', 'remote', 'bad_name', 'linked']) {
        const folder = name === 'linked' ? 'away' : `${EXTENSIONS}/${name}`;
        place.write(`${folder}/gemini-extension.json`, JSON.stringify({ name, version: '1.0.0' }));
        add(place, `${folder}/skills/${name}`, name, `At \${extensionPath}\${/}x, for \${workspacePath} and \${other}`);
        add(place, `${folder}/skills/shared`);
      }
      const installed = (name, install) =>
        place.write(`${EXTENSIONS}/${name}/.gemini-extension-install.json`, JSON.stringify(install));
      installed('linked', { type: 'link', source: path.join(place.top, 'away') });
      installed('remote', { type: 'git', source: 'remote.git' });
      place.write(USER_FILE, settingsText({ security: { blockGitExtensions: true } }));
      await client.run(place, 'extensions', 'disable', 'off', '--scope', 'workspace');
      const names = await compare(place);
      assert.deepEqual(names, ['antigravity-support', 'linked', 'one', 'shared', 'skill-creator', 'two']);
      place.skilltop('disable', 'extension:one:one');
      assert.ok(!(await compare(place)).includes('one'));
      place.skilltop('enable', 'plugin:off');
      assert.ok((await compare(place)).includes('off'));
      // Its copy of the shared skill gives way to another extension's.
      place.skilltop('disable', 'plugin:two');
      assert.ok(!(await compare(place)).includes('two'));
    },

    async models(place) {
      add(place, `${OWN}/foo`);
      for (const name of [undefined, 'pro', 'gemini-2.5-pro', 'gemini-3.5-flash', 'gemma-4-31b-it']) {
        place.write(USER_FILE, settingsText({ model: { name } }));
        await compare(place);
      }
    },

    async switches(place) {
      for (const name of ['foo', 'bar', 'baz', 'qux']) add(place, `${OWN}/${name}`);
      place.env.NAME = 'qux';
      place.write(USER_FILE, `// Mine\n${settingsText(off('FOO', '$NAME'))}`.replaceAll('\n', '\r\n'));
      place.write(PROJECT_FILE, '{ "skills": { "disabled": ["foo", /* too */ "bar"] } }');
      assert.deepEqual(await compare(place), ['antigravity-support', 'baz', 'skill-creator']);
      assert.throws(() => place.skilltop('enable', 'foo', '--scope', 'project'), /skilltop enable/);
      place.skilltop('enable', 'foo', 'bar', 'qux');
      place.skilltop('disable', 'baz', 'skill-creator', '--scope', 'project');
      assert.deepEqual(await compare(place), ['antigravity-support', 'bar', 'foo', 'qux']);
      place.write(PROJECT_FILE, '{ "skills": { "disabled": "foo" } }');
      assert.ok(!(await compare(place)).includes('foo'));
      place.write(PROJECT_FILE, '{ "skills": { "enabled": false } }');
      assert.deepEqual(await compare(place), []);
    },

    async trust(place) {
      add(place, `${OWN}/mine`);
      add(place, 'project/.agents/skills/theirs');
      place.write(PROJECT_FILE, JSON.stringify(off('mine')));
      for (const [rules, expected] of [
        [{}, 'mine'],
        [{ [place.home]: 'TRUST_PARENT' }, 'theirs'],
        [{ [place.top]: 'TRUST_FOLDER', [place.project]: 'DO_NOT_TRUST' }, 'mine'],
      ]) {
        place.write(TRUST_FILE, JSON.stringify(rules));
        assert.deepEqual(await compareLists(place), [expected]);
      }
      place.write(USER_FILE, settingsText({ security: { folderTrust: { enabled: false } } }));
      assert.deepEqual(await compareLists(place), ['theirs']);
    },

    async 'settings that stop it'(place) {
      for (const [file, text] of [
        ...['{"a": 1,}', '\uFEFF{}', '', '{"skills": {"disabled": [1]}}'].map((text) => [PROJECT_FILE, text]),
        [TRUST_FILE, '{"/": "YES"}'],
      ]) {
        place.write(file, text);
        await assert.rejects(client.request(place), ({ code }) => code > 0, `it starts with ${text}`);
        assert.throws(() => place.skilltop('disable', 'skill-creator'), /skilltop disable/);
        fs.rmSync(path.join(place.top, file));
      }
    },
  };

  const prepared = (scenario) => (place) => {
    place.env.PATH = `${path.dirname(binary)}${path.delimiter}${place.env.PATH}`;
    place.write(USER_FILE, settingsText({ model: { name: 'gemini-3-pro-preview' } }));
    place.write(TRUST_FILE, JSON.stringify({ [place.project]: 'TRUST_FOLDER' }));
    return scenario(place);
  };
  return Object.fromEntries(Object.entries(all).map(([name, scenario]) => [name, prepared(scenario)]));
}
