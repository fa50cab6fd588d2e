// Each scenario holds the predicted entries, their order and their size against what Qwen Code sends.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { CLI } from '../../test/support/built.mjs';
import { compareAroundDisable, fill, MANY_SCRIPTS, randomLibraries, skill } from './library.mjs';
import { markersIn } from './markers.mjs';
import { textOf, toolCall } from './openai-model.mjs';
import { createClient } from './qwen-client.mjs';
import { COMMANDS, ODD_SKILLS } from './qwen-files.mjs';

const OWN = 'home/.qwen/skills';
const ROOTS = [OWN, 'home/.agents/skills', 'project/.qwen/skills', 'project/.agents/skills', 'home/team'];
const EXTENSIONS = 'home/.qwen/extensions';
const [USER_FILE, PROJECT_FILE] = ['home/.qwen/settings.json', 'project/.qwen/settings.json'];
const CHECKS_TRUST = { security: { folderTrust: { enabled: true } } };

const writeJson = (place, file, value) => place.write(file, JSON.stringify(value, null, 2));

const add = (place, folder, fields) =>
  place.write(`${folder}/SKILL.md`, skill({ name: path.basename(folder), description: `In ${folder}.`, ...fields }));

function addExtension(place, name, skills, manifest) {
  writeJson(place, `${EXTENSIONS}/${name}/qwen-extension.json`, { name, ...manifest });
  for (const id of skills) add(place, `${EXTENSIONS}/${name}/skills/${id}`);
}

const entriesIn = (catalog) => catalog.match(/^<skill>\n.*?\n<\/skill>$/gms) ?? [];
const nameIn = (entry) => entry.split('\n')[2];
const firstMessage = ([{ messages }]) => textOf(messages.find(({ role }) => role === 'user'));

export async function scenarios({ binary, skills, seed, expectSame }) {
  const client = await createClient(binary);

  /** Gives the names that Qwen Code lists. */
  async function compare(place, ask = client.prompt) {
    const lists = firstMessage(await ask(place)).match(/(?<=^<available_skills>\n).*?(?=\n<\/available_skills>$)/gms);
    const block = lists?.join('\n') ?? '';
    const { catalog, used } = place.skilltop('budget');
    expectSame(entriesIn(block), entriesIn(catalog));
    assert.equal(used, block.length);
    return entriesIn(block).map(nameIn);
  }

  /** `wanted` are names between spaces, with `!` before those that must not be listed. */
  async function expectListed(place, wanted, ask) {
    const names = await compare(place, ask);
    for (const name of wanted.split(' ')) assert.equal(names.includes(name.replace('!', '')), name[0] !== '!', name);
  }

  const library = (options) => async (place) => {
    writeJson(place, USER_FILE, { skills: { directories: ['~/team'] } });
    fill(place, ROOTS, options);
    await compareAroundDisable(place, compare);
  };

  const all = {
    ...randomLibraries({ seed, skills }, library),

    async 'names and descriptions in many scripts, under a Swedish locale'(place) {
      place.env.LANG = 'sv_SE.UTF-8';
      for (const [index, word] of [...MANY_SCRIPTS, 'äpple', 'zebra', 'apa'].entries())
        add(place, `${OWN}/s${index}`, { name: word, description: `${word}\n${word}` });
      const names = await compare(place);
      assert.ok(names.indexOf('äpple') > names.indexOf('zebra'));
    },

    async 'odd frontmatter, below and above the threshold'(place) {
      for (const [index, text] of ODD_SKILLS.entries()) place.write(`${OWN}/odd-${index}/SKILL.md`, text);
      await expectListed(place, 'bare-cr !opening-space');
      writeJson(place, USER_FILE, { skills: { disabledLevels: ['bundled'] } });
      const { decisions } = place.skilltop('budget');
      const names = [...new Set(decisions.filter(({ rank }) => rank).map(({ name }) => name))];
      for (const third of [0, 1, 2]) {
        const disabled = names.filter((_, index) => index % 3 !== third);
        writeJson(place, USER_FILE, { skills: { disabledLevels: ['bundled'], disabled } });
        await compare(place);
        assert.ok(place.skilltop('budget').used < 8000);
      }
    },

    async 'the threshold, to the character'(place) {
      const pad = (length) =>
        add(place, `${OWN}/edge`, { description: `One\n${'x'.repeat(length)}`, when_to_use: 'Now' });
      pad(1);
      const room = 8000 - place.skilltop('budget').used;
      for (const [extra, fit] of [
        [1, 'full'],
        [2, 'shortened'],
      ]) {
        pad(room + extra);
        await compare(place);
        assert.equal(place.skilltop('budget').decisions.find(({ id }) => id === 'edge').fit, fit);
      }
    },

    async 'the estimate without the command on the PATH'(place) {
      const { used } = place.skilltop('budget');
      place.env.PATH = process.env.PATH;
      assert.equal(place.skilltop('budget').used, used);
    },

    async 'roots, links and duplicates'(place) {
      const folders = ['.dot', 'node_modules', 'deep/er', 'x.backup-1-2', 'x.installing-1-2', 'review'];
      for (const folder of [
        ...folders.map((name) => `${OWN}/${name}`),
        'project/.claude/skills/other',
        'far/linked',
        'far/file',
      ])
        add(place, folder);
      for (const root of [...ROOTS, 'project/tools', 'moved/skills']) add(place, `${root}/twin`);
      for (const root of ROOTS.slice(1).concat('project/tools')) add(place, `${root}/in-${path.basename(root)}`);
      for (const folder of ['b', 'a', 'B']) add(place, `${OWN}/${folder}`, { name: 'same' });
      add(place, 'project/.agents/skills/hidden', { 'disable-model-invocation': true });
      add(place, `${OWN}/hidden`);
      add(place, OWN, { name: 'in-root' });
      fs.symlinkSync(`${place.top}/far/linked`, `${place.top}/${OWN}/linked`);
      fs.mkdirSync(`${place.top}/${OWN}/file`);
      fs.symlinkSync(`${place.top}/far/file/SKILL.md`, `${place.top}/${OWN}/file/SKILL.md`);
      writeJson(place, USER_FILE, { skills: { directories: ['$HOME/team ', '~/.agents/skills', 7] } });
      writeJson(place, PROJECT_FILE, { skills: { directories: ['tools'] } });
      await expectListed(place, '.dot node_modules linked file in-team in-tools !er !hidden !in-root !x.backup-1-2');
      place.cwd = `${place.project}/tools`;
      await expectListed(place, '!in-tools hidden');
      place.cwd = place.home;
      await expectListed(place, 'twin');
      place.env.QWEN_HOME = '~/../moved';
      await expectListed(place, 'twin in-skills !linked');
    },

    async 'lists in all four files'(place) {
      for (const id of 'abcdefg') add(place, `${OWN}/${id}`);
      add(place, 'project/.qwen/skills/g');
      place.env.QWEN_CODE_SYSTEM_SETTINGS_PATH = `${place.top}/etc/settings.json`;
      writeJson(place, 'etc/settings.json', { skills: { disabled: ['a'] } });
      writeJson(place, 'etc/system-defaults.json', { skills: { defaultDisabled: ['b', 'c'] } });
      place.write(
        USER_FILE,
        '\uFEFF// Mine\n{ "skills": { "disabled": [" D ", 7], "defaultDisabled": ["e"], "enabled": ["a", "B"] } }',
      );
      writeJson(place, PROJECT_FILE, { skills: { enabled: ['d'], disabledLevels: ['project'] } });
      place.skilltop('disable', 'f');
      await expectListed(place, '!a b !c !d !e !f g');
      place.skilltop('enable', 'c', 'd', 'f');
      place.skilltop('enable', 'e', '--scope', 'project');
      await expectListed(place, '!a c d e f');
      assert.match(fs.readFileSync(`${place.top}/${USER_FILE}`, 'utf8'), /\/\/ Mine/);
      place.cwd = place.home;
      await expectListed(place, 'c !e');
    },

    async 'damaged settings'(place) {
      for (const [file, isFatal] of [
        [PROJECT_FILE, false],
        [USER_FILE, true],
      ]) {
        place.write(file, '{ "skills": { "disabled": ["review",] } }');
        assert.throws(() => place.skilltop('disable', 'loop'), isFatal ? /does not start/ : /may empty it/);
        if (isFatal) await assert.rejects(client.prompt(place));
        else await expectListed(place, 'review');
      }
    },

    async trust(place) {
      for (const id of ['ours', 'off']) add(place, `project/.qwen/skills/${id}`);
      writeJson(place, PROJECT_FILE, { skills: { disabled: ['off'] } });
      writeJson(place, USER_FILE, CHECKS_TRUST);
      const { top, project } = place;
      for (const [rules, wanted] of [
        [{}, 'ours off'],
        [{ [top]: 'DO_NOT_TRUST', [`${project}/sub`]: 'TRUST_PARENT', [project]: 'ODD' }, 'ours !off'],
        [{ [`${project}/sub`]: 'TRUST_PARENT', [project]: 'DO_NOT_TRUST' }, 'ours off'],
      ]) {
        writeJson(place, 'home/.qwen/trustedFolders.json', rules);
        await expectListed(place, wanted);
      }
    },

    async 'extensions and their skills'(place) {
      add(place, `${OWN}/pdf`);
      addExtension(place, 'kit', ['pdf', 'Quiet', 'here'], { skillStates: { QUIET: false } });
      addExtension(place, 'bad name', ['lost']);
      const $schema = 'https://agent-plugins.org/schemas/1.0.0/plugin.schema.json';
      writeJson(place, `${EXTENSIONS}/port/plugin.json`, { $schema, name: 'port' });
      add(place, `${EXTENSIONS}/port/skills/good`, { 'disable-model-invocation': true, when_to_use: 'Never sent' });
      add(place, `${EXTENSIONS}/port/skills/folder`, { name: 'other' });
      writeJson(place, 'far/qwen-extension.json', { name: 'far' });
      add(place, 'far/skills/away');
      writeJson(place, `${EXTENSIONS}/link/.qwen-extension-install.json`, { type: 'link', source: `${place.top}/far` });
      await expectListed(place, 'pdf kit:pdf !kit:Quiet port:good !port:other far:away');
      const store = 'home/.qwen/extension-store/state.json';
      const state = JSON.parse(fs.readFileSync(`${place.top}/${store}`));
      Object.values(state.extensions).find(({ name }) => name === 'kit').skillWorkspaceOverrides = {
        [place.project]: { here: false },
      };
      writeJson(place, store, state);
      place.skilltop('disable', 'user:qwen:pdf');
      await expectListed(place, '!pdf !kit:pdf !kit:here');
      place.skilltop('enable', 'kit:pdf', 'kit:Quiet', 'kit:here');
      place.skilltop('disable', 'far:away');
      await expectListed(place, 'kit:pdf kit:Quiet kit:here !far:away');
    },

    async 'switches of whole extensions'(place) {
      place.cwd = `${place.home}/work`;
      fs.mkdirSync(place.cwd);
      addExtension(place, 'kit', ['a']);
      const byClient = (...args) => client.run(place, 'extensions', ...args);
      for (const [step, wanted] of [
        [() => byClient('disable', 'kit', '--scope', 'workspace'), '!kit:a'],
        [() => place.skilltop('enable', 'plugin:kit', '--scope', 'user'), 'kit:a'],
        [() => place.skilltop('undo'), '!kit:a'],
        [() => place.skilltop('enable', 'plugin:kit'), 'kit:a'],
        [() => byClient('disable', 'kit'), '!kit:a'],
        [() => place.skilltop('enable', 'plugin:kit', '--scope', 'project'), 'kit:a'],
        [() => place.skilltop('disable', 'plugin:kit', '--scope', 'user'), '!kit:a'],
      ]) {
        await step();
        await expectListed(place, wanted);
      }
    },

    async 'custom commands in an interactive session'(place) {
      for (const [file, text] of Object.entries(COMMANDS)) place.write(`home/.qwen/commands/${file}`, text);
      for (const name of ['plain', 'skill', 'off', 'dormant'])
        place.write(`project/.qwen/commands/${name}.md`, skill({ description: 'Ours' }));
      for (const id of ['skill', 'off']) add(place, `${OWN}/${id}`);
      add(place, `${OWN}/dormant`, { paths: ['*.ts'] });
      addExtension(place, 'kit', [], { displayName: 'The Kit' });
      for (const name of ['own', 'plain', 'plan'])
        place.write(`${EXTENSIONS}/kit/commands/${name}.md`, skill({ description: 'Theirs' }));
      place.write(`${EXTENSIONS}/kit/commands/bare.md`, 'Do it.');
      addExtension(place, 'named', [], { commands: ['more'] });
      place.write(`${EXTENSIONS}/named/more/extra.md`, skill({ description: 'Elsewhere' }));
      await expectListed(place, 'git:a_b old own extra !bare !hint !dormant', client.interact);
      place.skilltop('disable', 'user:qwen:off', 'old', 'plugin:named');
      writeJson(place, 'home/.qwen/trustedFolders.json', { [place.project]: 'DO_NOT_TRUST' });
      const settings = JSON.parse(fs.readFileSync(`${place.top}/${USER_FILE}`));
      writeJson(place, USER_FILE, { ...settings, ...CHECKS_TRUST });
      place.write('home/.qwen/commands/long.md', skill({ description: 'x'.repeat(1500) }));
      await expectListed(place, 'off !old !extra', client.interact);
      assert.equal(place.skilltop('budget').decisions.find(({ id }) => id === 'lines').fit, 'shortened');
    },

    async usage(place) {
      for (const id of ['called', 'typed', 'never']) add(place, `${OWN}/${id}`);
      place.write('home/.qwen/commands/custom.md', skill({ description: 'A command' }));
      const calls = ['called', 'called', 'custom', 'absent'].map((name, index) => {
        const reply = toolCall('skill', { skill: name });
        reply.tool_calls[0].id = `call-${index}`;
        return reply;
      });
      await client.prompt(place, 'hi', calls, '--yolo');
      await client.prompt(place, '/typed');
      await client.interact(place, '/typed now');
      await client.interact(place, '/custom now');
      const counts = place
        .skilltop('usage')
        .skills.flatMap(({ id, usage }) => (usage.count > 0 ? `${id} ${usage.count}` : []));
      assert.deepEqual(counts.sort(), ['called 2', 'custom 2', 'typed 2']);
    },

    async powers(place) {
      const { hook, server, agree } = markersIn(place);
      const touch = (name) => `touch ${place.top}/m-${name}`;
      const onTool = (name) => ({ PreToolUse: hook(name).hooks.SessionStart });
      const fields = (name) => ({
        name,
        description: 'A skill',
        hooks: onTool(`${name}hook`),
        allowedTools: [`Bash(${touch(name)})`],
      });
      const roots = { user: OWN, project: 'project/.qwen/skills', inner: `${EXTENSIONS}/e/skills` };
      for (const [name, root] of Object.entries(roots))
        place.write(
          `${root}/${name}/SKILL.md`,
          `${skill(fields(name))}!{${touch('body')}} !\`${touch('body')}\` @{m-file.txt}`,
        );
      addExtension(place, 'e', [], { mcpServers: server('server') });
      writeJson(place, `${EXTENSIONS}/e/hooks/hooks.json`, hook('hook'));
      addExtension(place, 'f', [], hook('inline'));
      writeJson(place, `${EXTENSIONS}/f/hooks/hooks.json`, hook('unread'));
      async function useAll() {
        const requests = [];
        for (const name of Object.keys(roots)) {
          const call = toolCall('run_shell_command', { command: touch(name) });
          const mode = ['--approval-mode', 'default'];
          const typed = name === 'inner' ? '/e:inner now' : `/${name} now`;
          // A run without a terminal refuses the shell whatever is granted.
          requests.push(await client.interact(place, typed, [call], ...mode));
        }
        return requests;
      }
      agree(await useAll(), 'hook inline inner project projecthook server user userhook');
      writeJson(place, USER_FILE, CHECKS_TRUST);
      writeJson(place, 'home/.qwen/trustedFolders.json', { [place.project]: 'DO_NOT_TRUST' });
      agree(await useAll(), 'hook inline inner user userhook');
      place.skilltop('set', 'disableAllHooks', 'true');
      place.skilltop('disable', 'plugin:e');
      delete roots.inner;
      agree(await useAll(), 'user');
    },

    async 'powers of a custom command'(place) {
      const { agree } = markersIn(place);
      place.write('home/.qwen/commands/c.md', `!{touch ${place.top}/m-body} @{m-file.txt}`);
      agree(await client.prompt(place, '/c', [], '--yolo'), 'body file');
    },

    async "skilltop's server"(place) {
      add(place, 'home/.agents/skills/served');
      place.write('bin/skilltop', `#!/bin/sh\nexec '${process.execPath}' '${CLI}' "$@"\n`);
      fs.chmodSync(`${place.top}/bin/skilltop`, 0o755);
      await client.run(place, ...'mcp add skills skilltop serve -- --host qwen'.split(' '));
      const { mcpServers } = JSON.parse(fs.readFileSync(`${place.top}/${USER_FILE}`));
      assert.deepEqual(mcpServers.skills.args, ['serve', '--host', 'qwen']);
      const [, instructions = ''] =
        /^### skills\n(.*?)<\/system-reminder>/ms.exec(firstMessage(await client.prompt(place))) ?? [];
      assert.match(instructions, /served/);
      // A session with a terminal starts its servers after the first frame.
      assert.match(JSON.stringify(await client.interact(place)), /### skills\\n.*served/);
    },
  };

  // skilltop finds the bundled skills through the command on the PATH.
  const withCommand = (scenario) => (place) => {
    fs.mkdirSync(`${place.top}/bin`);
    fs.symlinkSync(binary, `${place.top}/bin/qwen`);
    place.env.PATH = `${place.top}/bin${path.delimiter}${place.env.PATH}`;
    return scenario(place);
  };
  return Object.fromEntries(Object.entries(all).map(([name, scenario]) => [name, withCommand(scenario)]));
}
