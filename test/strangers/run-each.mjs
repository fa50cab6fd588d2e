// Runs the built command once for each line in argv, as at a terminal. One process for all is ten times as quick.
import fs from 'node:fs';
import { createRequire } from 'node:module';
import { PassThrough } from 'node:stream';
import { CLI } from '../support/built.mjs';

const require = createRequire(import.meta.url);
const lines = JSON.parse(process.argv[2]);
let run;

for (const name of ['stdout', 'stderr']) {
  const write = (text) => {
    run[name] += text;
    return true;
  };
  Object.assign(process[name], { isTTY: true, columns: 100, write }).setMaxListeners(0);
}
process.setMaxListeners(0);
// The command passes a code only on an error that it did not expect.
process.exit = (code) => {
  if (code !== undefined) process.exitCode = 70;
};

function next() {
  if (run) fs.writeSync(3, `${JSON.stringify({ ...run, code: process.exitCode })}\n`);
  const args = lines.shift();
  process.exitCode = 0;
  if (!args) return;
  run = { args, stdout: '', stderr: '' };
  const value = Object.assign(new PassThrough(), { isTTY: true });
  value.write('y\n');
  Object.defineProperty(process, 'stdin', { value, configurable: true });
  process.argv.splice(2, Number.POSITIVE_INFINITY, ...args);
  process.once('beforeExit', next);
  for (const file of Object.keys(require.cache)) delete require.cache[file];
  setImmediate(() => require(CLI));
}

next();
