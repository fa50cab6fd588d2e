// Each scenario holds the predicted entries, their order and the catalog's size against what OpenCode sends.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { fill, MANY_SCRIPTS, skill } from './library.mjs';
import { opencodePowers } from './markers.mjs';
import { createClient } from './opencode-client.mjs';
import { ODD_SKILLS } from './opencode-files.mjs';

const USER = 'home/.config/opencode';
const OWN = `${USER}/skills`;
const ROOTS = [OWN, 'home/.claude/skills', 'home/.agents/skills', 'project/.agents/skills', 'project/.opencode/skills'];
const [USER_FILE, PROJECT_FILE] = [`${USER}/opencode.json`, 'project/opencode.json'];
const CATALOG = /^Skills provide specialized.*<\/available_skills>/ms;

const addNamed = (place, folder, name) =>
  place.write(`${folder}/SKILL.md`, skill({ name, description: `In ${folder}.` }));

function add(place, ...folders) {
  for (const folder of folders) addNamed(place, folder, path.basename(folder));
}

function link(place, file, target) {
  fs.mkdirSync(path.dirname(path.join(place.top, file)), { recursive: true });
  fs.symlinkSync(path.join(place.top, target), path.join(place.top, file));
}

const entriesIn = (catalog) => catalog.match(/^ {2}<skill>\n.*?<\/location>\n {2}<\/skill>$/gms) ?? [];
const nameIn = (entry) => /<name>(.*?)<\/name>/s.exec(entry)[1];
const rules = (skill) => ({ permission: { skill } });

export async function scenarios({ binary, skills, seed, expectSame }) {
  const systemMessage = await createClient(binary);

  /** Gives the names that OpenCode lists. For a name with several copies, it may send any of them. */
  async function compare(place) {
    const catalog = CATALOG.exec(await systemMessage(place))?.[0] ?? '';
    const real = entriesIn(catalog);
    const budget = place.skilltop('budget');
    const listed = place.skilltop('list').skills;
    const predicted = entriesIn(budget.catalog);
    const onDisk = real.filter((entry) => !entry.includes('<location>&lt;built-in'));
    const isRival = (entry) =>
      listed.some(({ path, shadowedBy }) => shadowedBy && entry.includes(`<location>${path}<`));
    const settled = onDisk.map(
      (entry) => (isRival(entry) && predicted.find((other) => nameIn(other) === nameIn(entry))) || entry,
    );
    expectSame(settled, predicted);
    assert.equal(budget.used, catalog.length - onDisk.join('').length + settled.join('').length, 'the size differs');
    return real.map(nameIn);
  }

  const library = (count, vocabulary) => async (place) => {
    fill(place, ROOTS, { count, seed, skills, vocabulary });
    const names = await compare(place);
    const chosen = place.skilltop('list').skills.filter(({ name, valid }) => valid && names.indexOf(name) % 3 === 1);
    place.skilltop('disable', ...chosen.map(({ ref }) => ref));
    assert.deepEqual(
      await compare(place),
      names.filter((_, index) => index % 3 !== 1),
    );
  };

  /** The switch must move `name` and no other skill. */
  const switching =
    (action, scope, files, name = 'foo') =>
    async (place) => {
      addNamed(place, `${OWN}/target`, name);
      add(place, `${OWN}/bar`, `${OWN}/food`);
      for (const [file, content] of Object.entries(files))
        place.write(file, typeof content === 'string' ? content : JSON.stringify(content, null, 2));
      const before = await compare(place);
      assert.equal(before.includes(name), action === 'disable');
      place.skilltop(action, 'user:opencode:target', '--scope', scope);
      const after = await compare(place);
      assert.equal(after.includes(name), action === 'enable');
      assert.deepEqual(...[after, before].map((names) => names.filter((other) => other !== name)));
    };
  const trap = rules({ foo: 'allow', '*': 'allow' });
  const switches = {
    'the trap in one file': switching('disable', 'user', { [USER_FILE]: trap }),
    'the trap across layers': switching('disable', 'project', { [USER_FILE]: trap }),
    'a later * for all tools': switching('disable', 'user', { [PROJECT_FILE]: { permission: 'allow' } }),
    'one word for all tools': switching('disable', 'user', { [USER_FILE]: { permission: 'allow' } }),
    'one word for all skills': switching('enable', 'project', { [USER_FILE]: rules('deny') }),
    'the older tools key': switching('enable', 'user', { [USER_FILE]: { tools: { skill: false } } }),
    'a number for a name': switching('disable', 'user', { [USER_FILE]: rules({ '*': 'allow' }) }, '42'),
    'a star in a name': switching('disable', 'user', {}, 'f*'),
    'a placeholder in a name': switching('disable', 'project', {}, '{file:x}'),
    'comments and a BOM': switching('disable', 'user', {
      [`${USER_FILE}c`]: '\uFEFF// Mine\r\n{"permission": {}, }\r\n',
    }),
    'an agent in Markdown': switching('enable', 'project', {
      [USER_FILE]: { default_agent: 'mine' },
      [`${USER}/agents/mine.md`]: skill({ mode: 'primary', ...rules({ 'fo?': 'deny' }) }),
    }),
  };

  return {
    'library: dozens of skills': library(60),
    'library: hundreds of skills': library(600),
    'library: CJK and emoji': library(40, MANY_SCRIPTS),
    ...Object.fromEntries(Object.entries(switches).map(([name, scenario]) => [`switch: ${name}`, scenario])),

    async frontmatter(place) {
      for (const [index, content] of ODD_SKILLS.entries()) place.write(`${OWN}/file-${index}/SKILL.md`, content);
      await compare(place);
    },

    async 'roots and links'(place) {
      const roots = [
        ...ROOTS,
        `${USER}/skill`,
        'home/.opencode/skills',
        'project/.claude/skills',
        'home/.codex/skills',
      ];
      const others = ['project/sub/.opencode/skill', '.claude/skills', 'home/more', 'project/sub/near', 'named/skills'];
      for (const [index, root] of [...roots, ...others].entries()) {
        add(
          place,
          ...[`a${index}`, `.b${index}`, `a${index}/node_modules/c${index}`, `x/.y/d${index}`].map(
            (name) => `${root}/${name}`,
          ),
        );
        addNamed(place, root, `root${index}`);
      }
      add(
        place,
        'away/folder',
        'away/file',
        `${OWN}/it's <&>`,
        `${OWN}/1/2/3/4/5/6/7/8/deep`,
        `${OWN}/customize-opencode`,
      );
      place.write(`${OWN}/lower/skill.md`, skill({ name: 'lower', description: 'Lost' }));
      link(place, `${OWN}/folder`, 'away/folder');
      link(place, `${OWN}/file/SKILL.md`, 'away/file/SKILL.md');
      place.write(USER_FILE, JSON.stringify({ skills: { paths: ['~/more', 'near', 'absent'] } }));
      place.cwd = path.join(place.project, 'sub');
      await compare(place);
      Object.assign(place.env, {
        OPENCODE_CONFIG_DIR: path.join(place.top, 'named'),
        OPENCODE_DISABLE_CLAUDE_CODE: 'yes',
      });
      fs.rmSync(path.join(place.project, '.git'), { recursive: true });
      add(place, '.agents/skills/above');
      await compare(place);
      Object.assign(place.env, { OPENCODE_DISABLE_EXTERNAL_SKILLS: '1', OPENCODE_DISABLE_PROJECT_CONFIG: 'TRUE' });
      place.env.XDG_CONFIG_HOME = path.join(place.top, 'xdg');
      add(place, 'xdg/opencode/skills/moved');
      await compare(place);
    },

    async 'the order of config files'(place) {
      const files = [
        ...[`${USER}/config.json`, USER_FILE, `${USER_FILE}c`, 'named.json', PROJECT_FILE, `${PROJECT_FILE}c`],
        ...['project/sub', 'project/sub/.opencode', 'project/.opencode', 'home/.opencode', 'named'].map(
          (folder) => `${folder}/opencode.json`,
        ),
      ];
      // Each source denies a skill that the next allows, and allows one that the next denies.
      const at = (index) => ({
        [`a${index}`]: 'deny',
        [`b${index}`]: 'allow',
        [`a${index - 1}`]: 'allow',
        [`b${index - 1}`]: '{env:WORD}',
      });
      for (const [index, file] of files.entries()) place.write(file, JSON.stringify(rules(at(index))));
      for (let index = 0; index < files.length + 2; index++) add(place, `${OWN}/a${index}`, `${OWN}/b${index}`);
      Object.assign(place.env, {
        WORD: 'deny',
        OPENCODE_CONFIG: path.join(place.top, 'named.json'),
        OPENCODE_CONFIG_DIR: path.join(place.top, 'named'),
        OPENCODE_CONFIG_CONTENT: JSON.stringify(rules(at(files.length))),
        OPENCODE_PERMISSION: JSON.stringify({ skill: at(files.length + 1) }).replace('{env:WORD}', 'deny'),
      });
      place.cwd = path.join(place.project, 'sub');
      await compare(place);
    },

    powers: opencodePowers(systemMessage),
    async 'config that stops it'(place) {
      for (const [file, text] of [
        [USER_FILE, '{"a" 1}'],
        [USER_FILE, ' '],
        [PROJECT_FILE, JSON.stringify(rules({ foo: 'off' }))],
      ]) {
        place.write(file, text);
        await assert.rejects(systemMessage(place), ({ code }) => code === 1);
        assert.throws(() => place.skilltop('disable', 'customize-opencode'), /skilltop disable/);
        fs.rmSync(path.join(place.top, file));
      }
    },
  };
}
