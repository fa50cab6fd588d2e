// Runs Qwen Code in a throwaway place, with a model that lives on loopback.
import { execFile } from 'node:child_process';
import { setTimeout } from 'node:timers/promises';
import { promisify } from 'node:util';
import { runInTerminal } from '../../test/support/pty.mjs';
import { startModel } from './openai-model.mjs';

const PATIENCE = 90_000;
const AUTH = ['--auth-type', 'openai'];

export async function createClient(binary) {
  const model = await startModel();
  const optionsFor = ({ cwd, env }) => ({
    cwd,
    env: {
      ...env,
      QWEN_USAGE_STATISTICS_ENABLED: 'false',
      OPENAI_API_KEY: 'dummy',
      OPENAI_BASE_URL: `${model.url}/v1`,
      OPENAI_MODEL: 'qwen3-coder-plus',
    },
  });

  async function run(place, ...args) {
    const running = promisify(execFile)(binary, args, { ...optionsFor(place), timeout: PATIENCE, maxBuffer: 2 ** 28 });
    running.child.stdin.end();
    return (await running).stdout;
  }

  /** Types a prompt into the interactive client, and ends it once the model has answered or a tool asks for approval. */
  async function converse(place, text, args) {
    place.write('quiet.json', JSON.stringify({ general: { enableAutoUpdate: false } }));
    const quiet = { ...place, env: { QWEN_CODE_SYSTEM_DEFAULTS_PATH: `${place.top}/quiet.json`, ...place.env } };
    const terminal = runInTerminal({
      command: [binary],
      args: [...AUTH, ...args],
      ...optionsFor(quiet),
      columns: 120,
      rows: 40,
    });
    try {
      await terminal.until(/Type your message|Command Format Migration/, PATIENCE);
      // The commands load after the first frame, and nothing on the screen tells when.
      await setTimeout(4000);
      if (terminal.screen().includes('Command Format Migration')) terminal.press('2');
      await terminal.until('Type your message', PATIENCE);
      terminal.press(text);
      await terminal.until(text, PATIENCE);
      await setTimeout(500);
      terminal.press('\r');
      await terminal.until(/Done\.|Allow execution of/, PATIENCE);
      // Its hooks and the lines of its chat come after the answer.
      await setTimeout(3000);
    } finally {
      process.kill(-terminal.pid, 'SIGKILL');
      await terminal.exited;
    }
  }

  return {
    run,
    /** The requests of a run without a terminal. */
    prompt: (place, text = 'hi', replies = [], ...args) =>
      model.record(() => run(place, ...AUTH, ...args, '-p', text), replies),
    /** The requests of an interactive session, which alone is told of custom commands. */
    interact: (place, text = 'greetings there', replies = [], ...args) =>
      model.record(() => converse(place, text, args), replies),
  };
}
