// Calls on a process that is already running: the MCP server, and the library.
import path from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { Client } from '@modelcontextprotocol/client';
import { SkillsClient } from '@modelcontextprotocol/client/ext/skills';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { timeBareNode } from './commands.mjs';
import { milliseconds, ratio, spread, timeEach } from './figures.mjs';

const CALLS = 100;

const inputsFor = (library) => ({
  queries: Array.from({ length: CALLS }, (_, index) => library.query(index % 2 ? 512 : 40)),
  names: Array.from({ length: CALLS }, (_, index) => library.loadable[index % library.loadable.length]),
});

async function connect(cli, library) {
  const client = new Client({ name: 'bench', version: '1' });
  await client.connect(new StdioClientTransport({ ...library.where, command: process.execPath, args: [cli, 'serve'] }));
  return client;
}

/** The Skills extension. Its first listing reads and hashes every file, and a later one only looks for changes. */
async function measureExtension(client) {
  const extension = new SkillsClient(client);
  let skills;
  const [first, ...later] = await timeEach(Array(4), async () => ({ skills } = await extension.list()));
  if (skills.length === 0) throw new Error('skills/list gave no skill.');
  const entries = Array.from({ length: CALLS }, (_, index) => skills[Math.floor((index * skills.length) / CALLS)]);
  return {
    'Server, first skills/list, all pages': milliseconds(first),
    'Server, later skills/list, p50 / worst': spread(later),
    'Server, skills/get, p50 / p99': spread(await timeEach(entries, ({ uri }) => extension.get(uri))),
    'Server, verified read, p50 / p99': spread(await timeEach(entries, (entry) => extension.read(entry))),
  };
}

/** Round trips through the SDK's client. */
export async function measureServer(cli, library, runs) {
  const [bare, starts] = [[], []];
  for (let run = 0; run < runs; run++) {
    bare.push(timeBareNode(library.where));
    const start = performance.now();
    const client = await connect(cli, library);
    starts.push(performance.now() - start);
    await client.close();
  }
  const client = await connect(cli, library);
  await delay(1500);
  const { queries, names } = inputsFor(library);
  const call = (name) => async (input) => {
    const result = await client.callTool({ name, arguments: input });
    if (result.isError) throw new Error(result.content[0].text);
  };
  const [first, ...searches] = await timeEach(
    queries.map((query) => ({ query })),
    call('SkillSearch'),
  );
  const figures = {
    'Server, start to connected': ratio(starts, bare),
    'Server, first search': milliseconds(first),
    'Server, search, p50 / p99': spread(searches),
    'Server, load, p50 / p99': spread(
      await timeEach(
        names.map((name) => ({ name })),
        call('Skill'),
      ),
    ),
    'Server, list, p50 / p99': spread(
      await timeEach(
        names.map(() => ({})),
        call('ListSkills'),
      ),
    ),
    ...(await measureExtension(client)),
  };
  await client.close();
  return figures;
}

export async function measureLibrary(cli, library, runs) {
  const skilltop = await import(pathToFileURL(path.join(path.dirname(cli), 'library/index.js')));
  const place = { host: library.host, home: library.where.env.HOME, project: library.where.cwd };
  const scan = () => skilltop.scanSkills(place);
  const timeWarm = async (call) => spread((await timeEach(Array(runs + 1), () => call(place))).slice(1));
  const inventory = await scan();
  const report = skilltop.selectSkillsForContext(inventory);
  const { queries, names } = inputsFor(library);
  const [first, ...searches] = await timeEach(queries, (query) => skilltop.searchSkills(inventory, query));
  const prepare = (name) => skilltop.prepareSkillInvocationMessage(inventory, { text: `$${name} now` });
  return {
    'Library, scan, p50 / worst': spread(await timeEach(Array(runs), scan)),
    'Library, select, p50 / p99': spread(await timeEach(names, () => skilltop.selectSkillsForContext(inventory))),
    'Library, invocable, p50 / p99': spread(await timeEach(names, () => skilltop.listInvocableSkills(inventory))),
    'Library, catalog text, p50 / p99': spread(await timeEach(names, () => skilltop.catalogText(report))),
    'Library, first search': milliseconds(first),
    'Library, search, p50 / p99': spread(searches),
    'Library, prepare, p50 / p99': spread(await timeEach(names, prepare)),
    'Library, doctor, p50 / worst': await timeWarm(skilltop.doctor),
    'Library, audit, p50 / worst': await timeWarm(skilltop.audit),
  };
}
