// npm run check-client -- HOST BINARY [MARKETPLACE_FOLDER...] [--skills DIR] [--only WORD] [--seed N]
// Holds skilltop's predictions against an installed agent. It needs Linux, and runs where only loopback exists.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { CLI } from '../../test/support/built.mjs';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    skills: { type: 'string' },
    only: { type: 'string' },
    seed: { type: 'string', default: '1' },
    isolated: { type: 'boolean' },
  },
});
const [hostId, binary, ...folders] = positionals;
if (!binary) throw new Error('Name the host and its binary: npm run check-client -- codex PATH/TO/codex');
const marketplaces = folders.map((folder) => fs.realpathSync(folder));

if (!values.isolated) {
  const unshare = process.getuid() === 0 ? ['--net'] : ['--net', '--map-root-user'];
  const command = ['sh', '-c', 'ip link set lo up && exec "$@"', 'sh', ...process.argv, '--isolated'];
  process.exit(spawnSync('unshare', [...unshare, ...command], { stdio: 'inherit' }).status ?? 1);
}

/** A throwaway home and project for one scenario. */
function createPlace() {
  const top = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'skilltop-check-')));
  const [home, project] = [path.join(top, 'home'), path.join(top, 'project')];
  fs.mkdirSync(home);
  spawnSync('git', ['init', '-q', project]);
  const place = {
    ...{ top, home, project },
    cwd: project,
    env: { HOME: home, PATH: process.env.PATH, LANG: 'C.UTF-8' },
    write(file, content) {
      fs.mkdirSync(path.dirname(path.resolve(top, file)), { recursive: true });
      fs.writeFileSync(path.resolve(top, file), content);
    },
    skilltop(...args) {
      const options = { cwd: place.cwd, env: place.env, encoding: 'utf8', maxBuffer: 2 ** 28 };
      const { status, stdout, stderr } = spawnSync(
        process.execPath,
        [CLI, '--host', hostId, '--json', ...args],
        options,
      );
      if (status !== 0) throw new Error(`skilltop ${args.join(' ')}: ${stderr}`);
      return JSON.parse(stdout);
    },
  };
  return place;
}

function expectSame(real, predicted) {
  const at = Array.from({ length: Math.max(real.length, predicted.length) }).findIndex(
    (_, index) => real[index] !== predicted[index],
  );
  if (at >= 0)
    throw new Error(`entry ${at + 1} of ${real.length}\n  agent:    ${real[at]}\n  skilltop: ${predicted[at]}`);
}

// Each host's module gives its scenarios by name. One sets up a place, and throws where agent and prediction differ.
// A host with plugins adds a scenario for each of `marketplaces`, in which the agent installs all that it offers.
const { scenarios } = await import(`./${hostId}.mjs`);
const { skills, seed } = values;
const given = { binary: path.resolve(binary), marketplaces, skills, seed: Number(seed), expectSame };
const chosen = Object.entries(await scenarios(given)).filter(([name]) => name.includes(values.only ?? ''));
let failed = 0;
for (const [name, run] of chosen) {
  const place = createPlace();
  try {
    await run(place);
    fs.rmSync(place.top, { recursive: true, force: true });
    console.log(`ok    ${name}`);
  } catch (error) {
    failed++;
    console.log(`FAIL  ${name}: ${error.message}\n  kept in ${place.top}`);
  }
}
console.log(`${hostId}: ${chosen.length - failed} agree, ${failed} differ`);
process.exit(failed > 0 || chosen.length === 0 ? 1 : 0);
