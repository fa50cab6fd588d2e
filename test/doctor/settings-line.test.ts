import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { CLI } from '../support/built.mjs';
import { sandbox } from '../support/sandbox.ts';

const BROKEN_JSON = '{\n  "a": 1,\n  oops\n}\n';

test.each([
  ['claude', '.claude/settings.json', BROKEN_JSON, 3],
  ['claude', '.claude/settings.json', '{\n  "skillOverrides": 5\n}\n', 2],
  ['codex', '.codex/config.toml', '\n\nmodel = = 1\n', 3],
  ['codex', '.codex/config.toml', '\nmodel = 5\n', 2],
  ['gemini', '.gemini/settings.json', BROKEN_JSON, 3],
  ['gemini', '.gemini/settings.json', '[]', undefined],
  ['opencode', '.config/opencode/opencode.json', BROKEN_JSON, 3],
  ['mevedel', '.niwa/skills-state.eld', '\n(:disabled-keys 5)\n', 2],
  ['maka', 'workspace/.maka/skills-state.json', '{\n  "schemaVersion": 7\n}\n', 2],
])('the line of a fault in the settings of %s does not come from its path: %s', (host, name, text, line) => {
  const box = sandbox(host);
  // The home folder is shown as ~, so each agent is pointed at a folder outside it.
  const folder = path.join(box.top, 'product line 42');
  const file = box.write(path.join(host === 'mevedel' ? box.project : folder, name), text);
  const env = {
    ...box.launch.env,
    CLAUDE_CONFIG_DIR: path.join(folder, '.claude'),
    CODEX_HOME: path.join(folder, '.codex'),
    GEMINI_CLI_HOME: folder,
    XDG_CONFIG_HOME: path.join(folder, '.config'),
  };
  fs.mkdirSync(path.join(folder, 'workspace'), { recursive: true });
  const args = [CLI, ...box.launch.args, '--workspace', path.join(folder, 'workspace'), 'doctor', '--json'];
  const { findings } = JSON.parse(spawnSync(process.execPath, args, { cwd: box.project, env }).stdout);
  expect(findings.filter((finding) => finding.path === file).map((finding) => finding.line)).toEqual([line]);
});
