// Each scenario holds the predicted entries and the catalog's size against what OpenClaw sends. A run of the client
// takes ten seconds, so each covers many rules.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { CLI } from '../../test/support/built.mjs';
import { fill, MANY_SCRIPTS, ODD_FILES, randomLibraries, skill } from './library.mjs';
import { toolCall } from './openai-model.mjs';
import { CONFIG, createClient, STATE } from './openclaw-client.mjs';

const [OWN, WORKSPACE] = [`${STATE}/skills`, `${STATE}/workspace`];
const ROOTS = [OWN, 'home/.agents/skills', `${WORKSPACE}/skills`, `${WORKSPACE}/.agents/skills`];
const ONLY_MINE = { skills: { allowBundled: ['none'] }, plugins: { enabled: false } };

/** From the line after the heading's four to the closing tag, or a warning that stands alone. */
const CATALOG = /^## Skills\n(?:.*\n){4}([\s\S]*?\n<\/available_skills>|.*)/m;

const entriesIn = (catalog) => catalog.match(/^ {2}<skill>\n.*?<\/location>\n {2}<\/skill>$/gms) ?? [];

const add = (place, folder, fields) =>
  place.write(`${folder}/SKILL.md`, skill({ name: path.basename(folder), description: `In ${folder}.`, ...fields }));

function link(place, file, target, make = fs.symlinkSync) {
  fs.mkdirSync(path.dirname(path.join(place.top, file)), { recursive: true });
  make(path.join(place.top, target), path.join(place.top, file));
}

const block = (yaml) => `---\n${yaml}\n---\nBody.\n`;

const ODD_HERE = {
  'bare-cr': block('description: Old line ends').replaceAll('\n', '\r'),
  capital: block('Description: Lost'),
  'colon-in-summary': block('description: Use when: asked\nsummary: Also: this\nread_when: And: that'),
  'bracket-in-summary': block('description: Lost\nsummary: [a] [b]'),
  backtick: block('description: `code` first'),
  'closing-junk': '---\ndescription: Lost\n---junk\n',
  'flow-mapping': block('description: {a: b}'),
  mapping: block('description:\n  a: b'),
  'null-word': block('description: null'),
  'open-quote': block('description: "never closed\nname: open-quote'),
  'open-bracket': block('description: [never closed\nname: open-bracket'),
  'odd-name': block(`name: "A/b: <c> & 'd'"\ndescription: "  padded  \\n  inside  "`),
  'two-lines': block('description: One\n  and: two'),
  'two-lines-first': block('description: One: first\n  two'),
  'hidden-by-one': block('description: Hidden\ndisable-model-invocation: 1'),
  'model-only': block('description: Listed\nuser-invocable: false'),
  'too-large': block('description: Lost') + 'x'.repeat(256_000),
};

const GATES = {
  'os-other': { os: ['darwin'], always: true },
  'os-this': { os: 'linux, win32' },
  always: { always: true, requires: { bins: ['absent'] } },
  'bins-all': { requires: { bins: ['sh', 'tool'] } },
  'bins-one-absent': { requires: { bins: ['sh', 'absent'] } },
  'bins-not-executable': { requires: { bins: ['text'] } },
  'any-one': { requires: { anyBins: ['absent', 'tool'] } },
  'any-none': { requires: { anyBins: ['absent', 'gone'] } },
  ...Object.fromEntries(
    ['INHERITED', 'BLANK', 'STATE', 'GATEWAY', 'START', 'VARS', 'ENTRY', 'NOWHERE', 'OPENAI_API_KEY'].map((name) => [
      `env-${name}`,
      { requires: { env: [name] } },
    ]),
  ),
  'api-key': { primaryEnv: 'PRIMARY', requires: { env: ['PRIMARY'] } },
  'api-key-for-other': { primaryEnv: 'PRIMARY', requires: { env: ['SECOND'] } },
  'config-default': { requires: { config: ['browser.enabled', 'models.providers'] } },
  'config-false': { requires: { config: ['update.checkOnStart'] } },
};

export async function scenarios({ binary, skills, seed, expectSame }) {
  const client = await createClient(binary);

  /** Gives the names that OpenClaw lists. */
  async function compare(place, turn) {
    const budget = place.skilltop('budget');
    const catalog = CATALOG.exec((await client.turn(place, turn)).system)?.[1] ?? '';
    const real = entriesIn(catalog);
    expectSame(real, entriesIn(budget.catalog));
    assert.equal(budget.used, catalog.length);
    return real.map((entry) => /<name>(.*?)<\/name>/s.exec(entry)[1]);
  }

  const refsOf = (place, wanted) =>
    place
      .skilltop('budget')
      .decisions.filter(wanted)
      .map(({ ref }) => ref);

  // The libraries take turns with limits, windows and roots.
  let libraries = 0;
  const library = (options, at) => async (place) => {
    const limits = [{}, {}, { maxSkillsPromptChars: 60_000 }, { maxSkillsInPrompt: 40 }][at % 4];
    client.setUp(place, { skills: { limits } }, [200_000, 32_000, 128_000][at % 3]);
    fill(place, at % 2 ? [OWN] : ROOTS, { skills, ...options });
    const names = await compare(place);
    assert.deepEqual(place.skilltop('budget').agreement.differences, []);
    place.skilltop('disable', ...refsOf(place, ({ rank }) => rank % 3 === 1));
    assert.notDeepEqual(await compare(place), names);
    assert.match(fs.readFileSync(path.join(place.top, CONFIG), 'utf8'), /^\/\/ Mine\./);
  };

  return {
    ...randomLibraries({ seed, skills }, (options) => library(options, libraries++)),
    'library: CJK and emoji': library({ count: 40, seed, vocabulary: MANY_SCRIPTS }, 0),

    async 'roots, depth, links and duplicates'(place) {
      const load = { extraDirs: ['~/extra', `${place.top}/more/skills`], allowSymlinkTargets: ['~/allowed'] };
      const limits = { maxSkillsPromptChars: 90_000 };
      client.setUp(place, { skills: { load, limits }, agents: { defaults: { workspace: place.project } } }, 1e6);
      const workshop = `${STATE}/agents/main/agent/workshop-skills`;
      const roots = [
        'home/extra',
        'more/skills',
        workshop,
        OWN,
        'home/.agents/skills',
        'project/.agents/skills',
        'project/skills',
      ];
      for (const [at, root] of roots.entries()) {
        for (let upTo = at; upTo < roots.length; upTo++) add(place, `${root}/up-to-${upTo}`);
        for (const folder of ['a/two', 'a/b/three', '1/2/3/4/5/six', '1/2/3/4/5/6/seven', 'skills/1/2/3/4/5/free'])
          add(place, `${root}/${folder}-${at}`);
        for (const folder of [`up-to-${at}/inner`, '.dot/hidden', 'node_modules/package'])
          add(place, `${root}/${folder}-${at}`);
        for (const where of ['home/far', 'home/allowed', `${root}/.store`]) {
          const name = `${path.basename(where).replace('.', '')}-${at}`;
          add(place, `${where}/${name}`);
          link(place, `${root}/to-${name}`, `${where}/${name}`);
        }
      }
      for (const folder of ['Twin-b', 'twin-a', 'twin_c']) add(place, `${OWN}/${folder}`, { name: 'twin' });
      for (const name of ['Twin', 'weather']) add(place, `${OWN}/${name}`);
      for (const name of ['canvas', 'spike']) add(place, `home/extra/${name}`);
      for (const name of ['soft', 'hard']) add(place, `home/files/${name}`);
      link(place, `${OWN}/soft/SKILL.md`, 'home/files/soft/SKILL.md');
      link(place, `${OWN}/hard/SKILL.md`, 'home/files/hard/SKILL.md', fs.linkSync);
      add(place, `${OWN}/within/text`, { name: 'within' });
      link(place, `${OWN}/within/SKILL.md`, `${OWN}/within/text/SKILL.md`);
      add(place, 'project/.claude/skills/foreign');
      const names = await compare(place);
      assert.deepEqual(
        ['within', 'soft', 'hard'].filter((name) => names.includes(name)),
        ['within'],
      );
    },

    async 'limits on a root'(place) {
      const limits = { maxCandidatesPerRoot: 6, maxSkillsLoadedPerSource: 4 };
      client.setUp(place, {
        ...ONLY_MINE,
        skills: { ...ONLY_MINE.skills, limits, entries: { a: { enabled: false } } },
      });
      for (const name of ['a', 'B', 'c', 'D', 'e', 'f', 'Z']) add(place, `${OWN}/${name}`);
      place.write(`${OWN}/c/SKILL.md`, 'Invalid.');
      add(place, 'home/.agents/skills', { name: 'whole-root' });
      add(place, 'home/.agents/skills/below');
      assert.deepEqual(await compare(place), ['B', 'D', 'e', 'whole-root']);
    },

    async 'odd frontmatter'(place) {
      client.setUp(place, ONLY_MINE);
      for (const [id, text] of Object.entries({ ...ODD_FILES, ...ODD_HERE }))
        place.write(`${OWN}/${id}/SKILL.md`, text);
      await compare(place);
    },

    async gates(place) {
      const entries = {
        'env-ENTRY': { env: { ENTRY: 'x' } },
        'api-key': { apiKey: 'x' },
        'api-key-for-other': { apiKey: 'x' },
      };
      client.setUp(place, { skills: { entries }, env: { vars: { VARS: 'x' } } });
      Object.assign(place.env, { INHERITED: 'x', BLANK: ' ' });
      place.write(`${STATE}/.env`, '# A comment\nexport STATE="x"\nBLANK=x\n');
      place.write('home/.config/openclaw/gateway.env', 'GATEWAY=x\n');
      place.write('project/.env', 'START=x\nOPENAI_API_KEY=x\n');
      for (const name of ['tool', 'text', 'claude']) place.write(`bin/${name}`, '#!/bin/sh\n');
      for (const name of ['tool', 'claude']) fs.chmodSync(path.join(place.top, 'bin', name), 0o755);
      for (const [name, openclaw] of Object.entries(GATES)) add(place, `${OWN}/${name}`, { metadata: { openclaw } });
      const inline = {
        old: '{"clawdbot":{"os":["darwin"]}}',
        loose: `"{openclaw: {os: 'darwin',}}"`,
        bare: '{openclaw: {os: darwin}}',
      };
      for (const [name, metadata] of Object.entries(inline))
        place.write(`${OWN}/${name}/SKILL.md`, block(`description: Inline.\nmetadata: ${metadata}`));
      assert(!(await compare(place)).includes('coding-agent'));
      place.skilltop('enable', 'coding-agent');
      assert((await compare(place)).includes('coding-agent'));
    },

    async 'keys, allowlists, plugins and included files'(place) {
      const plugins = { entries: { canvas: { enabled: false }, 'memory-wiki': { enabled: true } } };
      const agents = {
        defaults: { skills: { $include: 'none.json5' } },
        entries: { main: { $include: 'main.json5' } },
      };
      client.setUp(place, { skills: { $include: './skills.json5' }, plugins, agents });
      const allowed = ['keyed', 'slugged', 'off', 'plain', 'spike', 'weather', 'canvas', 'wiki-maintainer'];
      place.write(`${STATE}/none.json5`, '[]');
      place.write(`${STATE}/main.json5`, `{ skills: ${JSON.stringify(allowed)} }`);
      place.write(
        `${STATE}/skills.json5`,
        "{\n  allowBundled: ['weather'], // Few.\n  entries: { off: { enabled: false }, keyed: { enabled: false } },\n}\n",
      );
      for (const name of ['slugged', 'off', 'plain', 'unlisted']) add(place, `${OWN}/${name}`);
      add(place, `${OWN}/keyed`, { metadata: { openclaw: { skillKey: 'key' } } });
      place.write(`${OWN}/slugged/.openclaw/source-origin.json`, '{"slug":"slug"}');
      assert((await compare(place)).includes('keyed'));
      place.skilltop('disable', 'keyed', 'slugged', 'wiki-maintainer');
      place.skilltop('enable', 'off', 'unlisted', 'spike', 'taskflow');
      const names = await compare(place);
      assert.deepEqual(
        names.filter((name) => name !== 'weather'),
        ['off', 'plain', 'spike', 'taskflow', 'unlisted'],
      );
    },

    async 'several agents, and a moved state'(place) {
      place.env.OPENCLAW_STATE_DIR = path.join(place.top, 'state');
      const entries = {
        chief: { default: true },
        Coder: { workspace: place.project, skillsLimits: { maxSkillsPromptChars: 5000 } },
      };
      client.setUp(place, { agents: { entries } }, 200_000, 'state/openclaw.json');
      for (const root of ['state', 'state/workspace', 'state/workspace-chief', 'project', 'home/.agents', STATE])
        add(place, `${root}/skills/in-${path.basename(root)}`);
      assert((await compare(place, { agent: 'coder' })).includes('in-project'));
      place.cwd = place.home;
      assert((await compare(place, { agent: 'chief' })).includes('diagnose-gateway'));
      const list = [{ id: 'coder' }, { id: 'chief', default: true, skills: ['in-state'] }];
      client.setUp(place, { agents: { list } }, 200_000, 'state/openclaw.json');
      place.skilltop('enable', 'in-workspace');
      assert.deepEqual(await compare(place, { agent: 'chief' }), ['in-state', 'in-workspace']);
    },

    async 'budget settings'(place) {
      client.setUp(place, ONLY_MINE, 1e6);
      fill(place, ROOTS, { count: 200, seed, skills });
      const { eligibleCount } = place.skilltop('budget');
      place.skilltop('fit', '--raise-budget', '--skip-new', '--apply');
      assert.equal((await compare(place)).length, eligibleCount);
      for (const root of ROOTS) fs.rmSync(path.join(place.top, root), { recursive: true });
      for (const [name, length] of Object.entries({ alpha: 300, beta: 40, gamma: 100 }))
        add(place, `${OWN}/${name}`, { description: 'x'.repeat(length) });
      // Sizes at which only the warning fits, and at which entries fit only without it.
      for (const maxSkillsPromptChars of [130, 520]) {
        client.setUp(place, { ...ONLY_MINE, skills: { ...ONLY_MINE.skills, limits: { maxSkillsPromptChars } } });
        await compare(place);
      }
    },

    async 'no tool to read with'(place) {
      for (const tools of [{ deny: ['group:fs'] }, { profile: 'messaging' }]) {
        client.setUp(place, { tools });
        assert.deepEqual(await compare(place), []);
      }
    },

    async 'usage and powers'(place) {
      client.setUp(place);
      const marker = path.join(place.project, 'marker');
      const fields = { name: 'probe', description: 'Probes.', 'allowed-tools': 'exec' };
      place.write(`${OWN}/probe/SKILL.md`, `${skill(fields)}!\`touch ${marker}\`\n`);
      const read = (file, content) => ({ ...toolCall('read', { path: `~/.openclaw/${file}/SKILL.md` }), content });
      // So long a reply is stored compressed.
      const replies = [read('skills/probe', 'Let me look. '.repeat(400)), read('plugin-skills/canvas')];
      const { requests } = await client.turn(place, { message: 'Use $probe', replies });
      assert(JSON.stringify(requests[1].messages).includes(`!\`touch ${marker}\``));
      assert(!fs.existsSync(marker));
      const used = place.skilltop('usage').skills.filter(({ usage }) => usage.count > 0);
      assert.deepEqual(used.map(({ id, usage }) => `${id} ${usage.count}`).sort(), ['canvas 1', 'probe 1']);
    },

    async "the server's tools, without its instructions"(place) {
      client.setUp(place, { tools: { toolSearch: false } });
      add(place, `${OWN}/served`);
      const args = [CLI, 'serve', '--host', 'openclaw'].flatMap((argument) => ['--arg', argument]);
      await client.run(place, 'mcp', 'add', 'skills', '--command', 'node', ...args);
      const { requests } = await client.turn(place, { replies: [toolCall('skills__Skill', { name: 'served' })] });
      assert.match(JSON.stringify(requests[1].messages.slice(-2)), /Follow these steps/);
      assert.doesNotMatch(JSON.stringify(requests), /Honour each skill/);
    },
  };
}
