// Starts Claude Code for one turn against a mock model, and gives the skill listing that it logged.
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { promisify } from 'node:util';

const EMPTY_REPLY = Object.entries({
  message_start: { message: { id: 'mock', type: 'message', role: 'assistant', model: 'mock', content: [], usage: {} } },
  content_block_start: { index: 0, content_block: { type: 'text', text: 'Done.' } },
  content_block_stop: { index: 0 },
  message_delta: { delta: { stop_reason: 'end_turn' }, usage: { output_tokens: 1 } },
  message_stop: {},
})
  .map(([type, fields]) => `event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`)
  .join('');

export async function startClient(binary) {
  const model = http.createServer(async (request, response) => {
    await once(request.resume(), 'end');
    response.writeHead(200, { 'content-type': 'text/event-stream' }).end(EMPTY_REPLY);
  });
  await once(model.listen(0, '127.0.0.1').unref(), 'listening');

  async function run(place, ...args) {
    const env = {
      ...place.env,
      ANTHROPIC_BASE_URL: `http://127.0.0.1:${model.address().port}`,
      ANTHROPIC_API_KEY: 'none',
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      XDG_RUNTIME_DIR: place.top,
    };
    const running = promisify(execFile)(binary, args, { cwd: place.cwd, env, timeout: 60_000 });
    running.child.stdin.end();
    return (await running).stdout;
  }

  const transcriptsOf = (place) =>
    path.join(place.env.CLAUDE_CONFIG_DIR ?? path.join(place.home, '.claude'), 'projects');
  const forget = (place) => fs.rmSync(transcriptsOf(place), { recursive: true, force: true });

  /** The transcript stays until `forget`. */
  async function listing(place) {
    forget(place);
    await run(place, '--print', 'Hello');
    const folder = transcriptsOf(place);
    const file = fs.readdirSync(folder, { recursive: true }).find((name) => name.endsWith('.jsonl'));
    const lines = fs.readFileSync(path.join(folder, file), 'utf8').split('\n');
    const record = lines.find((line) => line.includes('"skill_listing"'));
    return record ? JSON.parse(record).attachment.content.split(/\n(?=- )/) : [];
  }

  return { run, listing, forget };
}
