// Runs OpenCode in a throwaway place, with a model that lives on loopback.
import { execFile } from 'node:child_process';
import path from 'node:path';
import { promisify } from 'node:util';
import { startModel } from './openai-model.mjs';

const QUIET = ['AUTOUPDATE', 'MODELS_FETCH', 'DEFAULT_PLUGINS', 'LSP_DOWNLOAD'];

export async function createClient(binary) {
  const { url, record } = await startModel();
  const provider = {
    npm: '@ai-sdk/openai-compatible',
    options: { baseURL: `${url}/v1`, apiKey: 'dummy' },
    models: { m: { limit: { context: 200_000, output: 1000 } } },
  };
  const config = { share: 'disabled', enabled_providers: ['mock'], model: 'mock/m', provider: { mock: provider } };

  /** The system message that the model gets, or after a `command`, all its messages. The mock is set up as managed config, so each other layer is free. */
  return async function systemMessage(place, command) {
    place.write('managed/opencode.json', JSON.stringify(config));
    place.env.OPENCODE_TEST_MANAGED_CONFIG_DIR = path.join(place.top, 'managed');
    const quiet = Object.fromEntries(QUIET.map((name) => [`OPENCODE_DISABLE_${name}`, '1']));
    const env = { ...place.env, ...quiet, npm_config_registry: url };
    const running = promisify(execFile)(
      binary,
      ['run', '--title', 't', ...(command ? ['--command', command] : []), 'hi'],
      {
        cwd: place.cwd,
        env,
        timeout: 180_000,
      },
    );
    running.child.stdin.end();
    const requests = await record(() => running);
    if (command) return requests.at(-1).messages;
    const system = requests.at(-1).messages.filter(({ role }) => role === 'system');
    return system.map(({ content }) => content).join('\n');
  };
}
