// Runs OpenCode in a throwaway place, with a model that lives on loopback.
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import http from 'node:http';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { promisify } from 'node:util';

const QUIET = ['AUTOUPDATE', 'MODELS_FETCH', 'DEFAULT_PLUGINS', 'LSP_DOWNLOAD'];
const REPLY = { choices: [{ index: 0, delta: { role: 'assistant', content: 'Done.' }, finish_reason: 'stop' }] };

export async function createClient(binary) {
  let requests = [];
  const model = http.createServer(async (request, response) => {
    const body = await text(request);
    if (!request.url.endsWith('/chat/completions')) return response.writeHead(404).end();
    requests.push(JSON.parse(body));
    response.setHeader('content-type', 'text/event-stream');
    response.end(`data: ${JSON.stringify(REPLY)}\n\ndata: [DONE]\n\n`);
  });
  await once(model.listen(0, '127.0.0.1').unref(), 'listening');
  const url = `http://127.0.0.1:${model.address().port}`;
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
    requests = [];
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
    await running;
    if (command) return requests.at(-1).messages;
    const system = requests.at(-1).messages.filter(({ role }) => role === 'system');
    return system.map(({ content }) => content).join('\n');
  };
}
