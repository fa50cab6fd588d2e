// Starts Claude Code for one turn against a mock model, and gives the skill listing that it logged.
import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { promisify } from 'node:util';

const MESSAGE = { id: 'mock', type: 'message', role: 'assistant', model: 'mock', content: [], usage: {} };
const TEXT = { type: 'text', text: 'Done.' };
const WHOLE_REPLY = JSON.stringify({ ...MESSAGE, content: [TEXT], stop_reason: 'end_turn' });

/** The model's text, or its call of a tool. */
function streamedReply(call) {
  const block = call ? { type: 'tool_use', id: `toolu_${randomUUID()}`, name: call.name, input: {} } : TEXT;
  const input = call && { type: 'input_json_delta', partial_json: JSON.stringify(call.input) };
  return Object.entries({
    message_start: { message: MESSAGE },
    content_block_start: { index: 0, content_block: block },
    ...(call && { content_block_delta: { index: 0, delta: input } }),
    content_block_stop: { index: 0 },
    message_delta: { delta: { stop_reason: call ? 'tool_use' : 'end_turn' }, usage: { output_tokens: 1 } },
    message_stop: {},
  })
    .map(([type, fields]) => `event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`)
    .join('');
}

/** Points every provider at the mock, and keeps their libraries from looking for credentials anywhere. */
const variablesFor = (url) => ({
  ANTHROPIC_BASE_URL: url,
  ...Object.fromEntries(
    ['BEDROCK', 'VERTEX', 'FOUNDRY'].flatMap((provider) => [
      [`ANTHROPIC_${provider}_BASE_URL`, url],
      [`CLAUDE_CODE_SKIP_${provider}_AUTH`, '1'],
    ]),
  ),
  AWS_ENDPOINT_URL: url,
  AWS_EC2_METADATA_DISABLED: 'true',
  METADATA_SERVER_DETECTION: 'none',
  ANTHROPIC_VERTEX_PROJECT_ID: 'mock',
  ANTHROPIC_FOUNDRY_API_KEY: 'none',
  HTTPS_PROXY: url,
  NO_PROXY: '127.0.0.1',
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
});

/** The place's stand-in for /etc/claude-code. */
export const MANAGED = 'etc/claude-code';

export async function startClient(binary) {
  let script = { calls: [], requests: [] };
  const model = http.createServer(async (request, response) => {
    const body = Buffer.concat(await request.toArray()).toString();
    script.requests.push(body);
    const call = body.includes('"name":"Bash"') ? script.calls.shift() : undefined;
    // Bedrock streams in a binary format. Given an empty stream, the client asks again for the reply in one piece.
    if (request.url.endsWith('response-stream')) response.end();
    else if (body.includes('"stream":true'))
      response.writeHead(200, { 'content-type': 'text/event-stream' }).end(streamedReply(call));
    else response.writeHead(200, { 'content-type': 'application/json' }).end(WHOLE_REPLY);
  });
  await once(model.listen(0, '127.0.0.1').unref(), 'listening');

  const configOf = (place) => place.env.CLAUDE_CONFIG_DIR ?? path.join(place.home, '.claude');

  async function run(place, ...args) {
    const isLoggedIn = fs.existsSync(path.join(configOf(place), '.credentials.json'));
    const env = {
      ...place.env,
      ...variablesFor(`http://127.0.0.1:${model.address().port}`),
      ANTHROPIC_API_KEY: isLoggedIn ? undefined : 'none',
      XDG_RUNTIME_DIR: place.top,
    };
    // No option moves the managed folder, so the client gets an /etc of its own in a private mount namespace.
    fs.mkdirSync(path.join(place.top, MANAGED), { recursive: true });
    const mount = ['--mount', 'sh', '-c', 'mount --bind "$0" /etc && exec "$@"', path.join(place.top, 'etc')];
    const running = promisify(execFile)('unshare', [...mount, binary, ...args], {
      cwd: place.cwd,
      env,
      timeout: 60_000,
      maxBuffer: 2 ** 26,
    });
    running.child.stdin.end();
    return (await running).stdout;
  }

  const transcriptsOf = (place) => path.join(configOf(place), 'projects');
  const forget = (place) => fs.rmSync(transcriptsOf(place), { recursive: true, force: true });

  function transcriptsIn(place) {
    const folder = transcriptsOf(place);
    const names = fs.existsSync(folder) ? fs.readdirSync(folder, { recursive: true }) : [];
    return names.filter((name) => name.endsWith('.jsonl')).map((name) => path.join(folder, name));
  }

  /** The transcript stays until `forget`. */
  async function listing(place, ...args) {
    const earlier = new Set(transcriptsIn(place));
    await run(place, '--print', 'Hello', ...args);
    const file = transcriptsIn(place).find((candidate) => !earlier.has(candidate));
    const lines = fs.readFileSync(file, 'utf8').split('\n');
    const record = lines.find((line) => line.includes('"skill_listing"'));
    return record ? JSON.parse(record).attachment.content.split(/\n(?=- )/) : [];
  }

  /** One turn, in which the model makes these calls of tools. Gives all that the model was sent. */
  async function converse(place, prompt, calls = [], ...args) {
    script = { calls: [...calls], requests: [] };
    const output = await run(place, '--print', prompt, ...args);
    return { sent: script.requests.join('\n'), output };
  }

  return { run, listing, forget, converse };
}
