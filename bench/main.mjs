// npm run bench -- [--sizes 100,1000] [--runs 11] [--only commands,app,server,library,receipts,agents] [--skills DIR] [--cli FILE]
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { CLI } from '../test/support/built.mjs';
import { measureAgents } from './agents.mjs';
import { measureApp } from './app.mjs';
import { measureLibrary, measureServer } from './calls.mjs';
import { measureCommands } from './commands.mjs';
import { createLibrary, skillFilesBelow } from './library.mjs';
import { measureReceipts } from './receipts.mjs';

const { values } = parseArgs({
  options: {
    sizes: { type: 'string', default: '100,1000,10000' },
    runs: { type: 'string', default: '11' },
    only: { type: 'string' },
    skills: { type: 'string' },
    cli: { type: 'string', default: CLI },
  },
});
const sizes = values.sizes.split(',').map(Number);
const samples = values.skills && skillFilesBelow(values.skills);
const [cli, runs] = [path.resolve(values.cli), Number(values.runs)];

const PARTS = {
  commands: measureCommands,
  app: measureApp,
  server: measureServer,
  library: measureLibrary,
  receipts: measureReceipts,
  agents: measureAgents,
};
const parts = values.only?.split(',') ?? Object.keys(PARTS);

const columns = [];
for (const size of sizes) {
  console.error(`Measuring ${size} skills`);
  const top = fs.mkdtempSync(path.join(os.tmpdir(), 'skilltop-bench-'));
  const library = createLibrary(top, size, samples);
  // Otherwise the first synced write would wait for the whole new library to reach the disk.
  spawnSync('sync');
  spawnSync(process.execPath, [cli, 'list'], { ...library.where, stdio: 'ignore' });
  const column = {};
  for (const part of parts) Object.assign(column, await PARTS[part](cli, library, runs));
  columns.push(column);
  fs.rmSync(top, { recursive: true });
}

const printRow = (cells) => console.log(`| ${cells.join(' | ')} |`);
console.log(
  `Node ${process.version}, ${os.availableParallelism()} cores of ${os.cpus()[0]?.model}, ${samples ? 'real' : 'generated'} skills\n`,
);
printRow(['Skills', ...sizes.map((size) => size.toLocaleString('en-US'))]);
printRow(['---', ...sizes.map(() => '---:')]);
for (const label of Object.keys(columns[0])) printRow([label, ...columns.map((column) => column[label])]);
