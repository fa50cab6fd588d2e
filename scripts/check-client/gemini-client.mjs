// Runs Gemini CLI in a throwaway place, with a model that lives on loopback.
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import http from 'node:http';
import { json } from 'node:stream/consumers';
import { promisify } from 'node:util';

export const USER_FILE = 'home/.gemini/settings.json';

const QUIET = {
  general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
  privacy: { usageStatisticsEnabled: false },
  telemetry: { enabled: false },
};

/** These settings, and what keeps Gemini CLI to itself. */
export const settingsText = ({ security, ...settings } = {}) =>
  JSON.stringify(
    { ...QUIET, security: { auth: { selectedType: 'gemini-api-key' }, ...security }, ...settings },
    null,
    2,
  );

const reply = (text) =>
  JSON.stringify({ candidates: [{ content: { role: 'model', parts: [{ text }] }, finishReason: 'STOP' }] });

// What the client asks first, where it picks the model itself.
const ROUTING = { complexity_reasoning: 'Plain.', complexity_score: 1, reasoning: 'Plain.', model_choice: 'flash' };

export async function createClient(binary) {
  let sent;
  const model = http.createServer(async (request, response) => {
    const body = await json(request);
    const isTurn = request.url.includes('streamGenerateContent');
    response.setHeader('content-type', isTurn ? 'text/event-stream' : 'application/json');
    if (isTurn) sent = body;
    response.end(isTurn ? `data: ${reply('Done.')}\n\n` : reply(JSON.stringify(ROUTING)));
  });
  await once(model.listen(0, '127.0.0.1').unref(), 'listening');
  const mock = {
    GEMINI_API_KEY: 'dummy',
    GOOGLE_GEMINI_BASE_URL: `http://127.0.0.1:${model.address().port}`,
    GEMINI_CLI_NO_RELAUNCH: 'true',
  };

  async function run({ cwd, env }, ...args) {
    const running = promisify(execFile)(binary, args, {
      cwd,
      env: { ...env, ...mock },
      timeout: 180_000,
      maxBuffer: 2 ** 28,
    });
    running.child.stdin.end();
    return (await running).stdout;
  }

  return {
    run,
    /** The system instruction that the model gets, and the tool that loads skills. */
    async request(place) {
      // In other modes, a run without a terminal lacks the tool.
      await run(place, '--approval-mode', 'yolo', '-p', 'hi');
      const tools = sent.tools.flatMap(({ functionDeclarations = [] }) => functionDeclarations);
      return {
        system: sent.systemInstruction.parts.map(({ text }) => text).join(''),
        tool: tools.find(({ name }) => name === 'activate_skill'),
      };
    },
  };
}
