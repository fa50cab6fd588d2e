// Runs Copilot CLI in a throwaway place, offline and with a model that lives on loopback.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { promisify } from 'node:util';
import { startModel, textOf } from './openai-model.mjs';

const CATALOG = /^<available_skills>\n.*^<\/available_skills>/ms;

export const catalogIn = (request) => CATALOG.exec(textOf(request.messages[0]))?.[0] ?? '';

export async function createClient(binary) {
  const model = await startModel();
  // The client unpacks over 200 MB at its first start, so all scenarios share one cache.
  const cache = fs.mkdtempSync(path.join(os.tmpdir(), 'skilltop-copilot-'));
  process.on('exit', () => fs.rmSync(cache, { recursive: true, force: true }));
  const mock = {
    COPILOT_OFFLINE: 'true',
    COPILOT_PROVIDER_BASE_URL: `${model.url}/v1`,
    COPILOT_PROVIDER_API_KEY: 'dummy',
    COPILOT_MODEL: 'gpt-4.1',
  };

  async function run({ cwd, env }, ...args) {
    const options = { cwd, env: { ...env, ...mock }, timeout: 120_000, maxBuffer: 2 ** 28 };
    const running = promisify(execFile)(binary, args, options);
    running.child.stdin.end();
    return (await running).stdout;
  }

  /** An interactive session, which ends once `isDone` holds or after half a minute. */
  async function converse({ cwd, env }, prompt, isDone) {
    const options = { cwd, env: { ...env, ...mock, TERM: 'xterm' }, stdio: ['pipe', 'ignore', 'ignore'] };
    const session = spawn(
      'script',
      ['-qc', `stty cols 100 rows 30; exec '${binary}' -i '${prompt}'`, '/dev/null'],
      options,
    );
    for (let waited = 0; waited < 30_000 && !isDone(); waited += 250) await setTimeout(250);
    session.kill();
    await once(session, 'exit');
  }

  return {
    run,
    prepare(place) {
      fs.mkdirSync(path.join(place.home, '.cache'));
      fs.symlinkSync(cache, path.join(place.home, '.cache/copilot'));
    },
    /** The requests of a run with `-p`. */
    requests: (place, scripted, ...args) => model.record(() => run(place, '-p', 'hi', ...args), scripted),
    /** The requests of an interactive session, up to the end of its first turn. The project must be trusted. */
    interactiveRequests(place, scripted = [], prompt = 'hi') {
      const sessions = path.join(place.home, '.copilot/session-state');
      return model.record(() => converse(place, prompt, hasNewAnswer(sessions)), scripted);
    },
  };
}

/** A test of whether a session that starts from now on has logged the model's last word, or a question to the user. */
function hasNewAnswer(sessions) {
  const list = () => (fs.existsSync(sessions) ? fs.readdirSync(sessions) : []);
  const before = new Set(list());
  return () =>
    list()
      .map((name) => !before.has(name) && path.join(sessions, name, 'events.jsonl'))
      .some(
        (log) =>
          log && fs.existsSync(log) && /"content":"Done\."|"permission\.requested"/.test(fs.readFileSync(log, 'utf8')),
      );
}
