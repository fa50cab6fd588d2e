// npm run bench -- [--hosts maka,claude] [--sizes 10,1000] [--runs 5] [--only PART,PART] [--peers] [--skills DIR] [--cli FILE]
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { CLI } from '../test/support/built.mjs';
import { measureApp, measurePanes } from './app.mjs';
import { measureLibrary, measureServer } from './calls.mjs';
import { measureCheck } from './check.mjs';
import { measureAudit, measureBudget, measureCommands, measureProfiles, measureReview } from './commands.mjs';
import { measureGrid } from './grid.mjs';
import { HOSTS } from './hosts.mjs';
import { createLibrary, skillFilesBelow } from './library.mjs';
import { measureOverlap } from './overlap.mjs';
import { measureInstall, measurePeers } from './peers.mjs';
import { measureReceipts } from './receipts.mjs';
import { measureShapes } from './shapes.mjs';
import { printTable, steepRows } from './table.mjs';
import { measureUpdate } from './update.mjs';
import { measureUsage } from './usage.mjs';

const { values } = parseArgs({
  options: {
    hosts: { type: 'string', default: Object.keys(HOSTS).join() },
    sizes: { type: 'string', default: '10,1000,10000' },
    runs: { type: 'string', default: '5' },
    only: { type: 'string' },
    peers: { type: 'boolean' },
    skills: { type: 'string' },
    cli: { type: 'string', default: CLI },
  },
});
const [hosts, sizes] = [values.hosts.split(','), values.sizes.split(',').map(Number)];
const samples = values.skills && skillFilesBelow(values.skills);
const [cli, runs] = [path.resolve(values.cli), Number(values.runs)];

const FOR_EACH_HOST = {
  budget: measureBudget,
  audit: measureAudit,
  app: measureApp,
  commands: measureCommands,
  review: measureReview,
  profiles: measureProfiles,
  panes: measurePanes,
  server: measureServer,
  library: measureLibrary,
};
const ONCE = {
  grid: measureGrid,
  check: measureCheck,
  overlap: measureOverlap,
  shapes: measureShapes,
  update: measureUpdate,
  usage: measureUsage,
  receipts: measureReceipts,
};
const wanted = values.only?.split(',') ?? [...Object.keys({ ...FOR_EACH_HOST, ...ONCE }), 'install'];

/** The figures by label, for each size. */
async function measure(host, parts) {
  const bySize = [];
  for (const count of parts.length > 0 ? sizes : []) {
    console.error(`Measuring ${count} skills for ${host}`);
    const top = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'skilltop-bench-')));
    const library = createLibrary(cli, top, { host, count, samples });
    const figures = {};
    for (const part of parts) Object.assign(figures, await part(cli, library, runs));
    bySize.push(figures);
    fs.rmSync(top, { recursive: true });
  }
  return bySize;
}

const chosen = (parts) => wanted.flatMap((name) => parts[name] ?? []);
const results = {};
for (const host of hosts) results[host] = await measure(host, chosen(FOR_EACH_HOST));
const once = await measure('maka', [
  ...chosen(ONCE),
  ...(values.peers && values.only !== 'install' ? [measurePeers] : []),
]);
const installs = wanted.includes('install') ? [measureInstall(cli, { samples, runs, withPeer: values.peers })] : [];

const machine = `${os.availableParallelism()} cores of ${os.cpus()[0]?.model}`;
console.log(`Node ${process.version}, ${machine}, ${samples ? 'real' : 'generated'} skills`);
printTable(sizes, results);
printTable(sizes, { Skills: once });
printTable([500], { Skills: installs });
const steep = Object.entries({ ...results, all: once }).flatMap(([name, bySize]) =>
  steepRows(sizes, bySize).map((row) => `${name}, ${row}`),
);
console.log(`\nRows in which ten times the skills cost over twelve times the time: ${steep.join('; ') || 'none'}`);
