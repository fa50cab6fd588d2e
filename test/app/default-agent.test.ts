import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { connect } from '../server/connect.ts';
import { CLI } from '../support/built.mjs';
import { sandbox, skillText } from '../support/sandbox.ts';
import { opened } from '../terminal/start.ts';

const LIBRARY = new URL('../../dist/library/index.js', import.meta.url);
const CLAUDE_RAN = 'home/.claude.json';
const CODEX_CONFIG = 'home/.codex/config.toml';
const skillIn = (root) => `${root}/pdf/SKILL.md`;

function machine(files) {
  const box = sandbox();
  for (const file of files)
    box.write(
      file,
      /\.md$/.test(file) ? skillText({ name: 'pdf', description: 'Reads.' }) : file.endsWith('.json') ? '{}' : '',
    );
  const run = (...args) => spawnSync(process.execPath, [CLI, ...args], { ...box.launch, encoding: 'utf8' }).stdout;
  return { ...box, json: (...args) => JSON.parse(run('--json', ...args)) };
}

test.each([
  ['a fresh checkout', 'claude', [skillIn('project/.claude/skills')]],
  ['a checkout for Gemini CLI', 'gemini', [skillIn('project/.gemini/skills')]],
  ['a checkout for OpenCode', 'opencode', [skillIn('project/.opencode/skills')]],
  ['a checkout for Codex', 'codex', [skillIn('project/.codex/skills')]],
  ['a checkout for niwa', 'mevedel', [skillIn('project/.niwa/skills')]],
  ['a checkout for mevedel', 'mevedel', [skillIn('project/.mevedel/skills')]],
  ['nested skills', 'codex', [skillIn('home/.codex/skills/team/docs')]],
  ['new dotfiles', 'claude', [CODEX_CONFIG, skillIn('home/.claude/skills')]],
  ['only commands', 'claude', [CODEX_CONFIG, 'home/.claude/commands/ship.md']],
  ['only a plugin', 'claude', [skillIn('home/.claude/plugins/cache/shop/docs/1.0.0/skills'), CODEX_CONFIG]],
  [
    'bundled skills, which do not count',
    'gemini',
    [skillIn('home/.codex/skills/.system'), skillIn('home/.gemini/skills')],
  ],
  ['two agents, of which one reads .agents', 'codex', [CLAUDE_RAN, CODEX_CONFIG, skillIn('home/.agents/skills')]],
  [
    "an agent that reads another's root",
    'opencode',
    ['home/.local/share/opencode/log', skillIn('project/.claude/skills')],
  ],
  ['.agents, which makes no agent present', 'claude', [CLAUDE_RAN, skillIn('project/.agents/skills')]],
  ['a root without a skill', 'codex', [CODEX_CONFIG, 'project/.claude/skills/README.md']],
  ['no agent', 'maka', [skillIn('project/.agents/skills')]],
])('with %s, a command and the library take %s', (_what, host, files) => {
  const box = machine(files);
  expect(box.json('list').host).toBe(host);
  const program = `import { scanSkills } from '${LIBRARY}'; console.log((await scanSkills()).host);`;
  const run = spawnSync(process.execPath, ['--input-type=module', '-e', program], { ...box.launch, encoding: 'utf8' });
  expect(run.stdout.trim()).toBe(host);
});

test('the app and the server open on it, and the grid has every present agent', async () => {
  const box = machine([CODEX_CONFIG, skillIn('project/.claude/skills'), skillIn('project/.gemini/skills')]);
  expect((await opened(box, { args: [] })).screen()).toMatch(/^ skilltop +Claude Code /);
  const server = await connect({ launch: { ...box.launch, args: [] } });
  expect((await server.client.listResources()).resources.map(({ name }) => name)).toContain('pdf');
  expect(box.json('agents').agents.map(({ host }) => host)).toEqual(['claude', 'codex', 'gemini']);
});

test('with no agent at all, it says that the default is only assumed', () => {
  const box = sandbox();
  const list = () => spawnSync(process.execPath, [CLI, 'list'], { ...box.launch, encoding: 'utf8' }).stdout;
  expect(list()).toContain('No agent was found on this machine, so Maka is assumed.');
  box.write('home/.copilot/config.json', '{}');
  expect(list()).toMatch(/^(?!.*No agent was found).*Copilot CLI/s);
});
