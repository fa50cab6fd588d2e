import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { onTestFinished } from 'vitest';
import { stringify } from 'yaml';
import { readView } from '../../src/runtime/catalog/view.ts';
import { hostById } from '../../src/runtime/hosts/index.ts';
import { Scanner } from '../../src/runtime/scan/scanner.ts';
import { CLI } from './built.mjs';

export const skillText = (fields, body = 'Do the thing.') =>
  `---\n${stringify(fields, { lineWidth: 0 })}---\n${body}\n`;

/** A throwaway home and project, removed when the test ends. */
export function sandbox(hostId = 'maka') {
  const top = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'skilltop-test-')));
  onTestFinished(() => fs.rmSync(top, { recursive: true, force: true, maxRetries: 3 }));
  const [home, project] = [path.join(top, 'home'), path.join(top, 'project')];
  for (const folder of [home, project]) fs.mkdirSync(folder);
  const workspace = path.join(home, 'workspace');
  // All but the workspace stand in for folders in /etc.
  const options = { workspace, managed: path.join(top, 'managed'), admin: path.join(top, 'admin') };
  const variables = {
    OPENCODE_TEST_MANAGED_CONFIG_DIR: path.join(top, 'opencode-managed'),
    QWEN_CODE_SYSTEM_SETTINGS_PATH: path.join(top, 'qwen-system/settings.json'),
    GEMINI_CLI_SYSTEM_SETTINGS_PATH: path.join(top, 'gemini-system/settings.json'),
  };
  const host = hostById(hostId);
  const env = { home, project, platform: process.platform, variables, options, build: 'test' };
  const rootOf = (prefix) => host.roots(env).find(({ scope, source }) => `${scope}:${source}` === prefix).path;
  const [stateFile] = host.settingsFiles(env);

  /** `file` is absolute, or below the top. */
  function write(file, content) {
    const place = path.resolve(top, file);
    fs.mkdirSync(path.dirname(place), { recursive: true });
    fs.writeFileSync(place, content);
    return place;
  }

  function fileOf(ref) {
    const [scope, source, ...id] = ref.split(':');
    return path.join(rootOf(`${scope}:${source}`), id.join(':'), 'SKILL.md');
  }

  /** How to start the built command in here. */
  const launch = {
    cwd: project,
    env: { HOME: home, LANG: 'C.UTF-8', ...variables },
    args: ['--host', hostId, ...Object.entries(options).flatMap(([name, folder]) => [`--${name}`, folder])],
  };

  function cli(...args) {
    const run = spawnSync(process.execPath, [CLI, ...launch.args, ...args], { ...launch, encoding: 'utf8' });
    return { code: run.status, stdout: run.stdout, stderr: run.stderr };
  }

  return {
    ...{ top, home, project, workspace, host, env, stateFile, launch },
    ...{ rootOf, fileOf, write, cli },
    json: (...args) => JSON.parse(cli('--json', ...args).stdout),

    /** Writes the SKILL.md of a ref, from its whole content or from fields beyond a plain name and description. */
    skill(ref, content = {}, body = undefined) {
      const name = path.basename(ref.split(':').at(-1));
      const isWhole = typeof content === 'string' || Buffer.isBuffer(content);
      return write(
        fileOf(ref),
        isWhole ? content : skillText({ name, description: `About ${name}.`, ...content }, body),
      );
    },
    writeState: (state) => write(stateFile, typeof state === 'string' ? state : JSON.stringify(state, null, 2)),
    readState: () => JSON.parse(fs.readFileSync(stateFile, 'utf8')),

    /** A fresh scan, as a new process would make. */
    view: async (context = {}, depth = 'full') =>
      readView({ host, env, context }, await host.discover(env, new Scanner(env), depth)),
  };
}
