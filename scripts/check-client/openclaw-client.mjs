// Runs OpenClaw in a throwaway place, with a model that lives on loopback. The PATH must have a Node that it accepts.
import { execFile } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { startModel, textOf } from './openai-model.mjs';

export const STATE = 'home/.openclaw';
export const CONFIG = `${STATE}/openclaw.json`;

export async function createClient(binary) {
  const model = await startModel();

  async function run({ cwd, env, top }, ...args) {
    const variables = { ...env, TMPDIR: top, OPENCLAW_NO_RESPAWN: '1' };
    const running = promisify(execFile)(binary, args, { cwd, env: variables, timeout: 300_000, maxBuffer: 2 ** 28 });
    running.child.stdin.end();
    return (await running).stdout;
  }

  let sessions = 0;
  return {
    run,

    /** Writes these settings and those of the model, as JSON5 with a comment, and puts the client on the PATH. */
    setUp(place, { agents, ...settings } = {}, contextWindow = 200_000, file = CONFIG) {
      const models = [{ id: 'm', name: 'm', contextWindow }];
      const config = {
        update: { checkOnStart: false },
        models: {
          providers: { mock: { baseUrl: `${model.url}/v1`, api: 'openai-completions', apiKey: 'dummy', models } },
        },
        agents: { ...agents, defaults: { skipBootstrap: true, model: { primary: 'mock/m' }, ...agents?.defaults } },
        ...settings,
      };
      place.write(file, `// Mine.\n${JSON.stringify(config, null, 2).replace(/^( *)"(\w+)":/gm, '$1$2:')}\n`);
      const programs = path.join(place.top, 'bin');
      if (fs.existsSync(path.join(programs, 'openclaw'))) return;
      fs.mkdirSync(programs, { recursive: true });
      fs.symlinkSync(binary, path.join(programs, 'openclaw'));
      place.env.PATH = programs + path.delimiter + place.env.PATH;
    },

    /** The requests of one turn in a new session, and the system message of the first. */
    async turn(place, { agent = 'main', message = 'hi', replies } = {}) {
      const args = ['agent', '--local', '--agent', agent, '--session-id', `check-${++sessions}`, '-m', message];
      const requests = await model.record(() => run(place, ...args), replies);
      return { requests, system: textOf(requests[0].messages[0]) };
    },
  };
}
