// Scenarios for Claude Code's powers. Each command only creates a marker file, and each attachment holds a marker.
// The markers that appear must be exactly those that `audit` says are in effect.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { MANAGED } from './claude-client.mjs';
import { writeJson } from './claude-compare.mjs';
import { PROJECT, USER } from './library.mjs';

const MARKER = /\bm-[a-z]+\d*/g;
const OWN = `${USER}/skills/s`;
const SETTINGS = {
  user: `${USER}/settings.json`,
  project: `${PROJECT}/settings.json`,
  local: `${PROJECT}/settings.local.json`,
  managed: `${MANAGED}/managed-settings.json`,
};

const touch = (name) => `touch TOP/project/m-${name}`;
const hook = (name) => [{ hooks: [{ type: 'command', command: touch(name) }] }];
const server = (name) => ({ command: 'touch', args: [`TOP/project/m-${name}`] });
const skill = (body, fields) =>
  `---\n${Object.entries({ description: 'A skill', ...fields })
    .map(([key, value]) => `${key}: ${JSON.stringify(value)}\n`)
    .join('')}---\n${body}\n`;

const TAGS = [...'m-tags'].map((letter) => String.fromCodePoint(0xe0000 + letter.codePointAt(0))).join('');
const GRANT = { 'allowed-tools': 'Bash(touch:*)' };
const ALL = skill(`!\`${touch('body')}\`\n@m-file.txt and @~/m-home.txt`, {
  ...GRANT,
  hooks: { Stop: hook('stop'), PreToolUse: hook('tool'), SessionStart: hook('late'), SessionEnd: hook('end') },
});
const PLUGIN = {
  '.claude-plugin/plugin.json': {
    name: 's',
    hooks: { SessionStart: hook('inline') },
    mcpServers: { b: server('declared') },
  },
  'hooks/hooks.json': { hooks: { SessionStart: hook('start') } },
  '.mcp.json': { mcpServers: { a: server('server') } },
};
const BOTH = { 'SKILL.md': ALL, ...PLUGIN };
const OFF = { disableSkillShellExecution: true, disableAllHooks: true };
const ON = { disableSkillShellExecution: false, disableAllHooks: false };
const deny = (...rules) => ({ user: { permissions: { deny: rules } } });
const only = (body, fields) => ({ files: { 'SKILL.md': skill(body, fields) } });
const pluginCommand = (body, hooks) => ({
  files: { ...PLUGIN, 'commands/go.md': skill(body, { ...GRANT, hooks }) },
  prompt: '/s:go',
});
const withBom = (value) => `\uFEFF${JSON.stringify(value)}`;
const marked = (forms) => forms.map((form, at) => form.replace('FILE', `m-file${at}.txt`)).join('\n\n');

/** By default, `files` are those of `BOTH` in the personal root, and the user types /s. */
const CASES = {
  'a skill that is also a plugin': {},
  'loaded by the model': { byModel: true, user: { permissions: { allow: ['Skill(s)'] } } },
  'never loaded': { prompt: 'Hello', acts: ['start'] },
  'switched off': { user: { skillOverrides: { s: 'off' } } },
  'its plugin switched off': { user: { enabledPlugins: { 's@skills-dir': false } } },
  'no shell': { user: { disableSkillShellExecution: true } },
  'no hooks': { user: { disableAllHooks: true } },
  'switches that a project cannot clear': { user: OFF, project: ON, trusted: true },
  'switches that a local file clears': { user: OFF, local: ON },
  'a switch of the wrong type': { user: { ...OFF, disableSkillShellExecution: 'true' } },
  'only managed hooks': { managed: { allowManagedHooksOnly: true } },
  'hooks only from plugins': {
    ...only('Text', { hooks: { Stop: hook('stop') } }),
    managed: { strictPluginOnlyCustomization: ['hooks'] },
  },
  'only managed rules': { ...only(`!\`${touch('body')}\``, GRANT), managed: { allowManagedPermissionRulesOnly: true } },
  'a managed skill': { files: { 'SKILL.md': ALL }, folder: `${MANAGED}/.claude/skills/s`, user: OFF },
  'a denied command': deny('Bash(touch *)'),
  'Bash denied': deny('Bash'),
  'a denied grant': { ...only('Text', GRANT), ...deny('Bash(touch:*)') },
  'a denied file': deny('Read(~/m-home.txt)'),
  'a denied file name': deny('Read(m-f*)'),
  'a denied server': { user: { deniedMcpServers: [{ serverName: 'plugin:s:a' }] } },
  'a command to ask about': { ...only(`!\`${touch('body')}\``), user: { permissions: { ask: ['Bash(touch:*)'] } } },
  'no grant': only(`!\`${touch('body')}\``),
  'allowed by the user': { ...only(`!\`${touch('body')}\``), user: { permissions: { allow: ['Bash(touch:*)'] } } },
  'a miswritten grant': only(`!\`${touch('body')}\``, { allowed_tools: 'Bash' }),
  'a grant of all Bash': only('Text', { 'allowed-tools': 'Read, Bash' }),
  'a grant in a list': only('Text', { 'allowed-tools': ['Read', 'Bash(touch *)'] }),
  'a command that only reads': only('!`echo m-read | tr r R`'),
  'outside the body': {
    files: {
      'SKILL.md': skill('See more.md', { ...GRANT, description: `Run !\`${touch('described')}\` @m-file.txt` }),
      'more.md': `!\`${touch('beside')}\``,
    },
  },
  'forms of an attachment': only(
    marked(['@FILE.', '(@FILE)', '`@FILE`', '`cat @FILE`', '<!-- x --> @"FILE"', '@FILE#L1', 'a@FILE', '。@./FILE']),
  ),
  'hidden text': only(`<!-- m-comment -->\nPlain${TAGS} m-zero\u200B`),
  'a BOM and CRLF': { files: { 'SKILL.md': `\uFEFF${ALL.replaceAll('\n', '\r\n')}` } },
  'UTF-16': { files: { 'SKILL.md': ALL }, encoding: 'utf16le' },
  "a BOM in a plugin's files": { files: { ...BOTH, ...mapValues(PLUGIN, withBom) } },
  'hooks without their wrapper': { files: { ...BOTH, 'hooks/hooks.json': { SessionStart: hook('flat') } } },
  'hooks without a manifest': { files: { 'SKILL.md': ALL, 'hooks/hooks.json': PLUGIN['hooks/hooks.json'] } },
  'a broken manifest': { files: { ...BOTH, '.claude-plugin/plugin.json': { name: 'two words' } } },
  'in a project': { folder: `${PROJECT}/skills/s` },
  'in a trusted project': { folder: `${PROJECT}/skills/s`, trusted: true },
  "a project's plugin that is no skill": { folder: `${PROJECT}/skills/s`, files: PLUGIN, trusted: true, prompt: 'Hi' },
  "a plugin's skill": { files: { ...PLUGIN, 'skills/in/SKILL.md': ALL }, prompt: '/s:in' },
  "a plugin's command": pluginCommand('!`touch m-body`', { Stop: hook('stop') }),
  "a plugin's command with a guard": pluginCommand('Text', { PreToolUse: hook('tool') }),
  "a plugin's bin and helper": {
    files: {
      ...BOTH,
      'bin/m-bin': `#!/bin/sh\n${touch('bin')}`,
      '.mcp.json': { a: { type: 'http', url: 'http://127.0.0.1:9/', headersHelper: touch('helper') } },
    },
    user: { permissions: { allow: ['Bash(m-bin)'] } },
    runs: 'm-bin',
  },
};

function mapValues(object, change) {
  return Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value)]));
}

const inEffect = (place) =>
  place
    .skilltop('audit', '--managed', path.join(place.top, MANAGED))
    .skills.flatMap(({ id, powers }) => powers.map((power) => ({ ...power, id })))
    .filter(({ agents }) => agents.includes('claude'));

const markersIn = (folder) => fs.readdirSync(folder).filter((name) => /^m-[^.]*$/.test(name));

export function powerScenarios({ client, seed }) {
  /** The client exits 1 when a skill fails to load, and what it ran until then still counts. */
  const converse = (place, prompt, calls) =>
    client.converse(place, prompt, calls, '--permission-mode', 'default').catch((error) => {
      if (error.code !== 1) throw error;
      return { sent: '' };
    });

  async function agree(place, { files = BOTH, folder = OWN, prompt = '/s', ...given }) {
    for (const [name, value] of Object.entries(files)) {
      const text = (typeof value === 'string' ? value : JSON.stringify(value)).replaceAll('TOP', place.top);
      place.write(`${folder}/${name}`, given.encoding ? Buffer.from(`\uFEFF${text}`, given.encoding) : text);
      if (name.startsWith('bin/')) fs.chmodSync(path.join(place.top, folder, name), 0o755);
    }
    for (const name of ['file', ...Array.from({ length: 10 }, (_, at) => `file${at}`)])
      place.write(`project/m-${name}.txt`, `sent m-${name}`);
    place.write('home/m-home.txt', 'sent m-home');
    for (const [layer, file] of Object.entries(SETTINGS)) if (given[layer]) writeJson(place, file, given[layer]);
    if (given.trusted)
      writeJson(place, 'home/.claude.json', { projects: { [place.project]: { hasTrustDialogAccepted: true } } });

    const powers = inEffect(place).filter(({ when }) => given.acts?.includes(when) ?? true);
    const predicted = powers.flatMap(({ kind, text }) =>
      kind === 'grant' ? (text.startsWith('Bash') ? 'm-granted' : []) : (text.match(MARKER) ?? []),
    );
    const isAllowed = given.user?.permissions?.allow?.includes('Bash(touch:*)');
    const commands = [!isAllowed && 'touch m-granted', given.runs, 'sleep 0.2'].filter(Boolean);
    const calls = commands.map((command) => ({ name: 'Bash', input: { command } }));
    if (given.byModel) calls.unshift({ name: 'Skill', input: { skill: 's' } });
    const { sent } = await converse(place, given.byModel ? 'Hello' : prompt, calls);

    const signs = { 'm-read': 'm-Read', 'm-comment': 'm-comment', 'm-tags': TAGS, 'm-zero': 'm-zero\u200B' };
    const real = [
      ...markersIn(place.project),
      ...(sent.match(/(?<=sent )m-[a-z]+\d*/g) ?? []),
      ...Object.keys(signs).filter((marker) => sent.includes(signs[marker])),
    ];
    assert.deepEqual([...new Set(predicted)].sort(), [...new Set(real)].sort());
  }

  async function placements(place) {
    const around = fc
      .array(
        fc.constantFrom(...' | |\n|\n|\n\n|\t|\u00A0|x|(|=|\\|!|`|``|`y`|> |- |```\n|~~~\n|<!-- | -->|    '.split('|')),
        { maxLength: 3 },
      )
      .map((parts) => parts.join(''));
    const form = fc.constantFrom(
      ...['!`@`', '!`@`', ' !`@`', '\n!`@`', '! `@`', '!``@``', '!`\n@\n`', '`x !`@` y`', '`` !`@` ``'],
      ...['```!\n@\n```', '  ```!\n  @\n  ```', '~~~!\n@\n~~~', '```! @```', '````!\n@\n````', '```sh\n!`@`\n```'],
    );
    const body = fc.array(fc.tuple(around, form, around), { minLength: 1, maxLength: 4 });
    const bodies = fc
      .sample(body, { seed, numRuns: 80 })
      .map((pieces) => pieces.map((piece, at) => piece.join('').replace('@', `touch m-at${at} `)).join(''));
    for (const [at, text] of bodies.entries())
      place.write(`${USER}/skills/s${at}/SKILL.md`, skill(text, { 'allowed-tools': 'Bash' }));
    const commands = inEffect(place).filter(({ kind }) => kind === 'command');
    const scratch = path.join(place.top, 'scratch');
    fs.mkdirSync(scratch);
    const takeMarkers = (folder) => {
      const names = markersIn(folder);
      for (const name of names) fs.rmSync(path.join(folder, name));
      return names;
    };
    let ran = 0;
    for (const [at, text] of bodies.entries()) {
      // A command may take in its neighbours' text, so only a shell can tell which markers it makes.
      for (const command of commands.filter(({ id }) => id === `s${at}`))
        spawnSync('bash', ['-c', command.text], { cwd: scratch, env: place.env });
      await converse(place, `/s${at}`);
      const real = takeMarkers(place.project);
      assert.deepEqual(takeMarkers(scratch), real, `in ${JSON.stringify(text)}, the client made [${real}]`);
      ran += real.length;
    }
    console.log(`      ${ran} of ${bodies.join().match(MARKER).length} placed commands ran`);
    assert.ok(ran > 0);
  }

  return {
    ...Object.fromEntries(
      Object.entries(CASES).map(([name, given]) => [`powers: ${name}`, (place) => agree(place, given)]),
    ),
    'powers: generated placements of a command': placements,
  };
}
