// Runs Codex in a throwaway place, with a model that lives on loopback.
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import http from 'node:http';
import { text } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { stringify } from 'smol-toml';

export const CONFIG = 'home/.codex/config.toml';

export async function createClient(binary) {
  const requests = [];
  let commands = [];
  const model = http.createServer(async (request, response) => {
    const body = await text(request);
    const isTurn = request.url.endsWith('/responses');
    if (isTurn) requests.push(JSON.parse(body));
    const cmd = isTurn && commands.shift();
    const call = { type: 'function_call', name: 'exec_command', call_id: `call-${requests.length}` };
    const events = [
      ...(cmd ? [{ type: 'response.output_item.done', item: { ...call, arguments: JSON.stringify({ cmd }) } }] : []),
      { type: 'response.completed', response: { id: 'r' } },
    ];
    response.setHeader('content-type', 'text/event-stream');
    response.end(events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join(''));
  });
  await once(model.listen(0, '127.0.0.1').unref(), 'listening');
  const url = `http://127.0.0.1:${model.address().port}`;

  async function run({ cwd, env }, ...args) {
    const running = promisify(execFile)(binary, args, { cwd, env, maxBuffer: 2 ** 28, timeout: 30_000 });
    running.child.stdin.end();
    return (await running).stdout;
  }

  return {
    run,
    /** Runs one turn, in which the model runs these shell commands. Gives the last request that the model got. */
    async turn(place, prompt, ...toRun) {
      commands = toRun;
      await run(place, 'exec', prompt);
      return requests.at(-1);
    },
    /** Writes the user's config: these settings, and what keeps Codex to itself. */
    configure(place, { features, ...settings } = {}, file = CONFIG) {
      const quiet = { daemon_auto_start: false, remote_plugin: false, apps: false };
      const config = {
        model_provider: 'local',
        model_providers: { local: { name: 'local', base_url: url, wire_api: 'responses' } },
        chatgpt_base_url: url,
        check_for_update_on_startup: false,
        analytics: { enabled: false },
        features: { ...quiet, omit_skill_descriptions: false, ...features },
        ...settings,
      };
      place.write(file, stringify(config));
    },
    /** The lines of the catalog that name a root or a skill. */
    async catalog(place) {
      const parts = JSON.parse(await run(place, 'debug', 'prompt-input')).flatMap(({ content = [] }) => content);
      const { text = '' } = parts.find((part) => part.text?.startsWith('<skills_instructions>')) ?? {};
      return text.split('\n').filter((line) => /^- (`r\d+` = `|.*\(file: .*\)$)/s.test(line));
    },
  };
}
