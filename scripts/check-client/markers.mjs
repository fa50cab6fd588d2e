// Scenarios for the powers of Codex, Gemini CLI and OpenCode, and for switching off those of Claude Code. Each command only creates a marker file, and each
// attachment holds a marker. The markers that appear must be exactly those that `audit` says are in effect.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { addPlugin, enabled, PLUGINS, USER } from './codex-files.mjs';
import { skill } from './library.mjs';

const MARKER = /\bm-[a-z]+/g;

export function markersIn(place) {
  const touch = (name) => `touch ${place.top}/m-${name}`;
  const hook = (name) => ({ hooks: { SessionStart: [{ hooks: [{ type: 'command', command: touch(name) }] }] } });
  place.write('home/m-home.txt', 'sent m-home');
  place.write('project/m-file.txt', 'sent m-file');
  const body = `!\`${touch('body')}\` x!\`${touch('glued')}\` !{${touch('braces')}} @m-file.txt @~/m-home.txt @{m-file.txt}\n`;
  return {
    hook,
    server: (name) => ({ [name]: { command: 'touch', args: [`${place.top}/m-${name}`] } }),
    skill: skill({ name: 's', description: 'A skill', ...hook('frontmatter') }) + body,
    agree(sent, expected) {
      const made = fs.readdirSync(place.top).filter((name) => name.startsWith('m-'));
      for (const name of made) fs.rmSync(`${place.top}/${name}`);
      const real = [...made, ...(JSON.stringify(sent).match(/(?<=sent )m-[a-z]+/g) ?? [])];
      const { skills, plugins = [] } = place.skilltop('audit');
      const acting = [...skills, ...plugins].flatMap(({ powers }) => powers.filter(({ agents }) => agents.length > 0));
      const told = acting.flatMap(({ text }) => text.match(MARKER) ?? []);
      const [ran, predicted] = [real, told].map((names) => [...new Set(names)].sort().join(' ').replaceAll('m-', ''));
      assert.equal(predicted, ran);
      assert.equal(ran, expected);
    },
  };
}

export const codexPowers =
  ({ configure, turn }) =>
  async (place) => {
    const { hook, server, agree, ...files } = markersIn(place);
    const usual = (name) => ({ 'hooks/hooks.json': hook(`${name}hook`), '.mcp.json': { mcpServers: server(name) } });
    const plugins = {
      a: [{}, usual('a')],
      b: [{ mcpServers: './s.json' }, { ...usual('b'), 's.json': server('named') }],
      c: [{ mcpServers: server('inline') }, usual('c')],
    };
    for (const [name, [manifest, own]] of Object.entries(plugins)) {
      addPlugin(place, `m/${name}/1`, [`skills/${name}`], { name, ...manifest });
      for (const [file, value] of Object.entries(own))
        place.write(`${PLUGINS}/m/${name}/1/${file}`, JSON.stringify(value));
    }
    place.write(`${USER}/s/SKILL.md`, files.skill);
    configure(place, { plugins: enabled('a@m', 'b@m', 'c@m') });
    agree(await turn(place, '$s'), 'a inline named');
    assert.equal(place.skilltop('disable', 'a:a').stillRunning[0].id, 'a');
    place.skilltop('disable', 'plugin:b');
    agree(await turn(place, 'hi'), 'a inline');
  };

export const geminiPowers = (client) => async (place) => {
  const { hook, server, agree } = markersIn(place);
  const folder = 'home/.gemini/extensions/e';
  place.write(
    `${folder}/gemini-extension.json`,
    JSON.stringify({ name: 'e', version: '1', mcpServers: server('server') }),
  );
  place.write(`${folder}/hooks/hooks.json`, JSON.stringify(hook('hook')));
  place.write(`${folder}/skills/s/SKILL.md`, skill({ name: 's', description: 'A skill' }));
  assert.equal(place.skilltop('disable', 's').stillRunning[0].id, 'e');
  agree(await client.request(place), 'hook server');
  place.skilltop('set', 'hooksConfig.enabled', 'false');
  agree(await client.request(place), 'server');
};

export const opencodePowers = (systemMessage) => async (place) => {
  const { agree, ...files } = markersIn(place);
  place.write('home/.agents/skills/s/SKILL.md', files.skill);
  assert.equal(place.skilltop('disable', 's').stillRunning[0].id, 's');
  agree(await systemMessage(place, 's'), 'body file glued home');
};

export const claudeOffMeansOff = (client) => async (place) => {
  const { hook, server, agree } = markersIn(place);
  const folder = 'home/.claude/skills/s';
  place.write(`${folder}/SKILL.md`, skill({ description: 'A skill' }));
  place.write(`${folder}/.claude-plugin/plugin.json`, JSON.stringify({ name: 's', ...hook('hook') }));
  place.write(`${folder}/.mcp.json`, JSON.stringify({ mcpServers: server('server') }));
  for (const [command, expected] of [
    ['disable s', ''],
    ['enable s', 'hook server'],
    ['set disableAllHooks true', 'server'],
  ]) {
    // The client would not try again so soon a server that has failed, as a marker command does.
    fs.rmSync(`${place.home}/.claude/mcp-needs-auth-cache.json`, { force: true });
    place.skilltop(...command.split(' '));
    agree(await client.listing(place), expected);
  }
};
