// Each scenario holds the predicted entries, their order and the catalog's size against what pi sends.
// pi needs Node 22.19 or later on the PATH.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import fc from 'fast-check';
import { CLI } from '../../test/support/built.mjs';
import { fill, MANY_SCRIPTS, ODD_FILES, randomLibraries, skill } from './library.mjs';
import { startModel, textOf, toolCall } from './openai-model.mjs';

const AGENT = 'home/.pi/agent';
const [OWN, SHARED] = [`${AGENT}/skills`, 'home/.agents/skills'];
const [PROJECT_OWN, PROJECT_SHARED] = ['project/.pi/skills', 'project/.agents/skills'];
const [USER_FILE, PROJECT_FILE] = [`${AGENT}/settings.json`, 'project/.pi/settings.json'];
const ROOTS = [OWN, SHARED, PROJECT_OWN, PROJECT_SHARED, 'home/extra/group', 'project/tools', 'home/kit/skills'];

const MORE_ODD_FILES = {
  'after-opening': '--- \ndescription: Blanks\n---  \n',
  'block-kept': '---\ndescription: |+\n  One\n\n---\n',
  'closed-by-junk': '---\ndescription: Junk\n---junk\n',
  'cr-only': '---\rdescription: Old line ends\r---\r',
  'hidden-by-text': '---\ndescription: Shown\ndisable-model-invocation: "true"\n---\n',
  hidden: '---\ndescription: Hidden\ndisable-model-invocation: true\n---\n',
  merged: '---\nbase: &base\n  description: Lost\n<<: *base\n---\n',
  'on-first-line': '--- description: Early\n---\n',
  padded: `---\nname: " <A> & 'b' "\ndescription: "  Padded  "\n---\n`,
  'very-long': skill({ name: 'n'.repeat(65), description: 'word '.repeat(1000) }),
};

const page = (place, file, name = path.parse(file).name) =>
  place.write(file, skill({ name, description: `In ${file}.` }));
const add = (place, folder, name = path.basename(folder)) => page(place, `${folder}/SKILL.md`, name);
const json = (place, file, value) => place.write(file, JSON.stringify(value, null, 2));
const trust = (place, answers = { [place.project]: true }) => json(place, `${AGENT}/trust.json`, answers);

function link(place, file, target) {
  fs.mkdirSync(path.dirname(path.join(place.top, file)), { recursive: true });
  fs.symlinkSync(path.join(place.top, target), path.join(place.top, file));
}

const entriesIn = (catalog) => catalog.match(/^ {2}<skill>\n.*?<\/location>\n {2}<\/skill>$/gms) ?? [];
const nameIn = (entry) => /<name>(.*?)<\/name>/s.exec(entry)[1];

export async function scenarios({ binary, skills, seed, expectSame }) {
  const model = await startModel();

  function run({ cwd, env }, ...args) {
    const running = promisify(execFile)(binary, args, { cwd, env: { ...env, PI_OFFLINE: '1' }, timeout: 180_000 });
    running.child.stdin.end();
    return running;
  }

  function prompt(place, text = 'hi', replies = []) {
    const mock = { baseUrl: `${model.url}/v1`, api: 'openai-completions', apiKey: 'dummy', models: [{ id: 'm' }] };
    json(place, `${place.env.PI_CODING_AGENT_DIR ?? AGENT}/models.json`, { providers: { mock } });
    return model.record(() => run(place, '--model', 'mock/m', '-p', text), replies);
  }

  /** Gives the names that pi lists. It also holds the prediction against the log of that session. */
  async function compare(place) {
    const [{ messages }] = await prompt(place);
    const catalog = /^<skills>$.*^<\/skills>$/ms.exec(textOf(messages[0]))?.[0] ?? '';
    const budget = place.skilltop('budget');
    expectSame(entriesIn(catalog), entriesIn(budget.catalog));
    assert.equal(budget.used, catalog.length);
    assert.deepEqual(budget.agreement?.differences, []);
    return entriesIn(catalog).map(nameIn);
  }

  const expectNames = async (place, names) => assert.deepEqual(await compare(place), names.split(' ').filter(Boolean));

  const library = (options) => async (place) => {
    trust(place);
    json(place, USER_FILE, { skills: ['~/extra'], packages: ['../../kit'] });
    json(place, PROJECT_FILE, { skills: ['../tools'] });
    fill(place, ROOTS, options);
    const before = await compare(place);
    const chosen = new Set(before.filter((_, index) => index % 3 === 1));
    const copies = place.skilltop('list').skills.filter(({ name, valid }) => valid && chosen.has(name));
    place.skilltop('disable', ...copies.map(({ ref }) => ref));
    const gone = new Set(copies.map(({ name }) => name));
    assert.deepEqual(
      await compare(place),
      before.filter((name) => !gone.has(name)),
    );
    place.skilltop('enable', ...copies.map(({ ref }) => ref));
    assert.deepEqual(await compare(place), before);
  };

  /** Namesakes in every root, links, packages, and entries of each kind in both files. */
  function tangle(place) {
    trust(place);
    for (const root of ROOTS)
      for (const name of ['same', 'draft-a', path.basename(path.dirname(root)).replace('.', '')])
        add(place, `${root}/${name}`);
    add(place, `${SHARED}/linked`);
    link(place, `${OWN}/linked`, `${SHARED}/linked`);
    link(place, `${PROJECT_OWN}/agents`, `${PROJECT_SHARED}/agents`);
    page(place, `${OWN}/loose.md`);
    json(place, USER_FILE, {
      skills: ['~/extra', '!draft-*', '-skills/same'],
      packages: [{ source: '~/kit', skills: ['!draft-*'] }],
    });
    json(place, PROJECT_FILE, { skills: ['../tools', '-skills/draft-a/SKILL.md'] });
  }

  return {
    ...randomLibraries({ seed, skills }, library),
    'many scripts and namesakes': library({ count: 120, seed, vocabulary: MANY_SCRIPTS }),

    async 'odd frontmatter'(place) {
      for (const [name, text] of Object.entries({ ...ODD_FILES, ...MORE_ODD_FILES }))
        place.write(`${OWN}/${name}/SKILL.md`, text);
      await compare(place);
    },

    async 'the walk, loose files and links'(place) {
      for (const [root, mark] of [
        [OWN, 'p'],
        [SHARED, 's'],
      ]) {
        for (const folder of [
          'Zed',
          'a/x',
          'a-b',
          'é',
          '～',
          '🚀',
          '1/2/3/4/5/6/7/8',
          '.dot',
          'node_modules/m',
          'a-b/in',
          'bad/in',
        ])
          add(place, `${root}/${folder}`, `${mark}-${folder}`);
        for (const file of ['b.md', '.b.md', 'B.MD', 'a/README.md', 'lower/skill.md', 'a-b/beside.md'])
          page(place, `${root}/${file}`, `${mark}-${file}`);
        place.write(`${root}/bad/SKILL.md`, 'No frontmatter');
        place.write(`${root}/README.md`, '# About');
        place.write(`${root}/a/unnamed.md`, skill({ description: 'Named after its folder.' }));
        place.write(`${root}/unnamed.md`, skill({ description: 'Named after the root.' }));
        add(place, `far/${mark}-folder`);
        link(place, `${root}/folder.md`, `far/${mark}-folder`);
        page(place, `far/${mark}-file.md`);
        link(place, `${root}/file/SKILL.md`, `far/${mark}-file.md`);
        link(place, `${root}/broken/SKILL.md`, 'nowhere');
        add(place, `${root}/broken/below`, `${mark}-below`);
      }
      await compare(place);
      add(place, OWN, 'root');
      assert.deepEqual(
        (await compare(place)).filter((name) => /^(root|p-)/.test(name)),
        ['root'],
      );
    },

    async 'ignore files'(place) {
      for (const name of [
        'draft',
        'Upper',
        'keep-a',
        'keep-b',
        'g/anchored',
        'g/h/anchored',
        'g/top',
        'self',
        'self/in',
        'fd',
        'above',
        '#hash',
      ])
        add(place, `${SHARED}/${name}`, name);
      page(place, `${SHARED}/g/page.md`);
      place.write(`${SHARED}/.gitignore`, '# Drafts\r\ndraft/\r\nupper\r\nkeep-*\r\n!keep-b\r\n/top\r\n\\#hash\r\n');
      place.write(`${SHARED}/.fdignore`, 'fd');
      place.write(`${SHARED}/g/.ignore`, 'anchored\n*.md\n');
      place.write(`${SHARED}/self/.gitignore`, 'SKILL.md\n');
      place.write('home/.agents/.gitignore', 'above\n');
      await expectNames(place, 'above g/h/anchored keep-b self/in');
    },

    async 'ancestors and trust'(place) {
      place.cwd = path.join(place.project, 'sub');
      for (const folder of [
        'project/sub/.pi/skills/here',
        `${PROJECT_OWN}/not-read`,
        `${PROJECT_SHARED}/up`,
        '.agents/skills/outside',
        `${OWN}/mine`,
      ])
        add(place, folder);
      await expectNames(place, 'mine');
      json(place, USER_FILE, { defaultProjectTrust: 'always' });
      await expectNames(place, 'here up mine');
      trust(place, { [place.top]: true, [place.project]: false, [place.cwd]: null });
      await expectNames(place, 'mine');
      trust(place, { [place.top]: true });
      fs.rmSync(path.join(place.project, '.git'), { recursive: true });
      await expectNames(place, 'here up outside mine');
      place.skilltop('disable', 'up');
      await expectNames(place, 'here outside mine');
    },

    async 'listed paths, and another folder for the agent'(place) {
      place.env.PI_CODING_AGENT_DIR = path.join(place.top, 'agent');
      for (const folder of [
        `${OWN}/not-read`,
        'agent/skills/moved',
        'agent/more/near',
        'home/one',
        'home/many/a',
        'home/many/b',
        `${SHARED}/z`,
      ])
        add(place, folder);
      page(place, 'home/note.md');
      page(place, `${SHARED}/top.md`);
      const listed = ['~/note.md', ' more ', '~/one', '~/many/', '~/missing', '~/.agents/skills', '~/many/b/SKILL.md'];
      json(place, 'agent/settings.json', { skills: listed });
      await expectNames(place, 'note near one a b top z moved');
      json(place, 'agent/settings.json', { skills: [...listed, '[ab]*', '!a', '+./more/near', '-skills/moved/'] });
      await expectNames(place, 'near b moved');
      json(place, 'agent/settings.json', { skills: { customDirectories: ['~/one'] } });
      await expectNames(place, 'one moved z');
    },

    async 'settings as people save them'(place) {
      add(place, `${OWN}/a`);
      add(place, `${OWN}/b`);
      place.write(USER_FILE, '\uFEFF{\r\n  "skills": ["!a"]\r\n}\r\n');
      await expectNames(place, 'b');
      place.write(USER_FILE, '{ "skills": ["!a"], }');
      await expectNames(place, 'a b');
      for (const defaultTools of [['-read'], ['edit'], ['edit', '+read']]) {
        json(place, USER_FILE, { defaultTools });
        await compare(place);
      }
      for (const [file, text] of [
        [USER_FILE, '{ "skills": [1] }'],
        [USER_FILE, '{ "skills": "a" }'],
        [`${AGENT}/trust.json`, '{'],
      ]) {
        place.write(USER_FILE, '');
        place.write(file, text);
        await assert.rejects(prompt(place), undefined, `pi starts with ${text}`);
        assert.match(place.skilltop('list').state.message, /does not start/);
      }
    },

    async packages(place) {
      trust(place);
      const npm = `${AGENT}/npm/node_modules/@team/tools`;
      json(place, `${npm}/package.json`, { version: '1.0.0', pi: { skills: ['./res/*/skills', 'one.md', '!old'] } });
      for (const folder of [
        'res/b/skills/b',
        'res/a/skills/a',
        'res/a/skills/old',
        'res/.c/skills/c',
        'skills/not-read',
      ])
        add(place, `${npm}/${folder}`);
      page(place, `${npm}/one.md`);
      for (const name of ['g', 'h']) add(place, `${AGENT}/git/example.com/team/repo/skills/${name}`);
      add(place, `${AGENT}/git/github.com/team/short/skills/short`);
      add(place, 'project/.pi/git/example.com/team/both/skills/ours');
      add(place, `${AGENT}/git/example.com/team/both/skills/theirs`);
      json(place, 'home/themes/package.json', { pi: { themes: [] } });
      add(place, 'home/themes/skills/undeclared');
      const sources = [
        'npm:@team/tools@1.0.0',
        'git:git@example.com:team/repo.git@v1',
        'git:github:team/short',
        'git:example.com/team/both',
        '~/themes',
      ];
      json(place, USER_FILE, { packages: sources });
      json(place, PROJECT_FILE, { packages: ['https://example.com/team/both'] });
      await expectNames(place, 'ours a b one g h short');
      place.skilltop('disable', 'a', 'ours');
      place.skilltop('disable', 'g', '--scope', 'project');
      place.skilltop('enable', 'undeclared');
      await expectNames(place, 'b one h short undeclared');
      place.skilltop('enable', 'a', '--scope', 'project');
      place.skilltop('disable', 'repo');
      await expectNames(place, 'a b one short undeclared');
    },

    async "one of a project's two skills with the same relative path"(place) {
      trust(place);
      for (const folder of ['.pi', '.agents']) add(place, `project/${folder}/skills/twin`);
      place.skilltop('disable', 'project:pi:twin');
      assert.deepEqual(await compare(place), ['twin']);
      place.skilltop('disable', 'project:agents:twin');
      assert.deepEqual(await compare(place), []);
      place.skilltop('enable', 'project:pi:twin');
      assert.deepEqual(await compare(place), ['twin']);
    },

    async 'random switches in both files'(place) {
      tangle(place);
      await compare(place);
      const refs = place.skilltop('list').skills.map(({ ref }) => ref);
      const scope = fc.constantFrom([], ['--scope', 'user'], ['--scope', 'project']);
      const steps = fc.tuple(
        fc.constantFrom('enable', 'disable'),
        fc.subarray(refs, { minLength: 1, maxLength: 4 }),
        scope,
      );
      for (const [action, targets, options] of fc.sample(steps, { seed, numRuns: 25 })) {
        try {
          place.skilltop(action, ...targets, ...options);
        } catch (error) {
          assert.deepEqual(options, ['--scope', 'user'], error.message);
          continue;
        }
        await compare(place);
      }
    },

    async 'uses, and a log that differs'(place) {
      for (const name of ['typed', 'opened', 'idle']) add(place, `${OWN}/${name}`);
      await prompt(place, '/skill:typed now');
      await prompt(place, 'hi', [toolCall('read', { path: '../home/.pi/agent/skills/opened/SKILL.md' })]);
      const uses = place.skilltop('usage').skills.map(({ id, usage }) => `${id} ${usage.count}`);
      assert.deepEqual(uses.sort(), ['idle 0', 'opened 1', 'typed 1']);
      place.skilltop('disable', 'idle');
      assert.deepEqual(place.skilltop('budget').agreement.differences, [
        'pi listed idle, which the prediction leaves out.',
      ]);
    },

    async 'powers: extensions run, and a body does not'(place) {
      const marker = (name) => path.join(place.top, 'ran', name.replaceAll('/', '-'));
      fs.mkdirSync(path.join(place.top, 'ran'));
      for (const file of ['a.js', 'b.js', 'sub/index.js', 'sub/helper.js'].map((name) => `extensions/${name}`))
        place.write(
          `home/kit/${file}`,
          `import fs from 'node:fs';\nfs.writeFileSync('${marker(file)}', '');\nexport default () => {};\n`,
        );
      const body = `${skill({ description: 'A probe.', 'allowed-tools': 'Bash' })}!\`touch ${marker('body')}\`\n`;
      place.write('home/kit/skills/probe/SKILL.md', body);
      json(place, USER_FILE, { packages: [{ source: '~/kit', extensions: ['!b.js'] }] });
      async function expectRun(count) {
        for (const name of fs.readdirSync(marker(''))) fs.rmSync(marker(name));
        await prompt(place, '/skill:probe');
        const powers = place.skilltop('audit').skills.flatMap(({ powers }) => powers);
        const predicted = powers.filter(({ when, agents }) => when !== 'on_request' && agents.includes('pi'));
        assert.deepEqual(fs.readdirSync(marker('')).map(marker), predicted.map(({ file }) => marker(file)).sort());
        assert.equal(predicted.length, count);
      }
      await expectRun(2);
      place.skilltop('disable', 'kit');
      await expectRun(0);
      place.skilltop('enable', 'kit');
      await expectRun(2);
    },

    async "the server's tools are declared only with direct exposure, and its instructions are not sent"(place) {
      // pi does not read this root, so any word of the skill comes from the server.
      add(place, 'home/.gemini/skills/served');
      const serve = ['--', process.execPath, CLI, 'serve', '--host', 'gemini'];
      await run(place, 'mcp', 'add', 'skills', ...serve);
      const byDefault = await prompt(place);
      assert.doesNotMatch(JSON.stringify(byDefault), /mcp__skills__Skill|skills\/served/);
      await run(place, 'mcp', 'add', 'skills', '--exposure', 'direct', ...serve);
      const [first, second] = await prompt(place, 'hi', [toolCall('mcp__skills__Skill', { name: 'served' })]);
      assert.ok(first.tools.some((tool) => tool.function.name === 'mcp__skills__Skill'));
      assert.doesNotMatch(JSON.stringify(first), /skills\/served/);
      assert.match(textOf(second.messages.at(-1)), /Follow these steps/);
    },
  };
}
