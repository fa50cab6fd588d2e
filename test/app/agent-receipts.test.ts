import { spawn, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { appendToTrace } from '../../src/runtime/features/receipts/events.ts';
import { receiptReader } from '../../src/runtime/features/receipts/log.ts';
import { hostById } from '../../src/runtime/hosts/index.ts';
import { CLI } from '../support/built.mjs';
import { runInTerminal } from '../support/pty.mjs';
import { createRunTrace } from '../support/run-trace.mjs';
import { KEY, openApp } from '../support/screen.tsx';
import { library } from './libraries.ts';

const loaded = (id, more = {}) => ({
  invocation: 'model_tool',
  success: true,
  skillRef: `user:agents:${id}`,
  skillId: id,
  ...more,
});
const hit = (rank) => ({ shadowRank: rank, shadowHitAt1: rank === 1, shadowHitAt5: rank <= 5, shadowHitAt20: true });
const built = (usedChars) => ({ budgetChars: 16_000, usedChars, advertisedCount: 7, omittedCount: 2 });

function withTrace() {
  const box = library('a', 'b');
  const trace = createRunTrace(box.workspace);
  onTestFinished(() => trace.database.isOpen && trace.database.close());
  return { box, trace };
}

it('merges changes and both traces by time, and takes only skill events and their known keys', () => {
  const { box, trace } = withTrace();
  trace.add('skill_loaded', loaded('a', { query: 'PRIVATE' }), 1000);
  trace.add('user_message', { text: 'PRIVATE' }, 2000);
  trace.add('skill_searched', { queryChars: 'not a number', resultCount: 2 }, 3000);
  trace.database.exec(`INSERT INTO core_agent_run_events VALUES ('s', 'r', 0, 'x', 'skill_loaded', 0, '{torn')`);
  box.cli('pin', 'b');
  appendToTrace(box.env, 'maka', { type: 'skill_loaded', data: loaded('b') });

  const shown = (...args) => box.json('receipts', ...args).receipts.map(({ source, type }) => `${source} ${type}`);
  expect(shown()).toEqual(['server skill_loaded', 'journal change', 'agent skill_searched', 'agent skill_loaded']);
  expect(box.cli('receipts', '--json').stdout).not.toMatch(/PRIVATE|A message/);
  expect(shown('--kind', 'load')).toEqual(['server skill_loaded', 'agent skill_loaded']);
  expect(shown('--skill', 'b')).toEqual(['server skill_loaded', 'journal change']);
  expect(shown('from:agent', '!kind:search')).toEqual(['agent skill_loaded']);
  expect(box.cli('receipts', '--kind', 'nonsense').code).toBe(2);
});

it("leaves Maka's workspace as it was", () => {
  const { box, trace } = withTrace();
  trace.add('skill_loaded', loaded('a'));
  trace.database.exec('PRAGMA wal_checkpoint');
  const atRest = path.join(box.top, 'at rest?#');
  fs.cpSync(path.join(box.workspace, 'runtime.sqlite'), path.join(atRest, 'runtime.sqlite'));
  expect(box.json('receipts', '--workspace', atRest).receipts).toHaveLength(1);
  expect(fs.readdirSync(atRest)).toEqual(['runtime.sqlite']);
});

it('a missing or damaged database, or a missing driver, costs only that source', async () => {
  const box = library('a');
  box.cli('pin', 'a');
  const outcome = ({ receipts, gaps }) => [receipts.length, ...gaps.map(({ reason }) => reason)];
  expect(outcome(box.json('receipts'))).toEqual([1, 'no_database']);
  fs.mkdirSync(path.join(box.top, 'loop'));
  fs.symlinkSync('runtime.sqlite', path.join(box.top, 'loop/runtime.sqlite'));
  expect(box.json('receipts', '--workspace', path.join(box.top, 'loop')).gaps[0].reason).toBe('no_database');
  box.write(path.join(box.workspace, 'runtime.sqlite'), 'no database'.repeat(100));
  expect(outcome(box.json('receipts'))).toEqual([1, 'read_failed']);
  expect(await (await openApp(box)).press('4')).toMatch(/run trace cannot be read.*pinned a/s);

  fs.cpSync(path.dirname(CLI), path.join(box.top, 'bare'), { recursive: true });
  const { stdout } = spawnSync(
    process.execPath,
    [path.join(box.top, 'bare/cli.js'), ...box.launch.args, 'receipts', '--json'],
    box.launch,
  );
  expect(outcome(JSON.parse(stdout.toString()))).toEqual([1, 'no_driver']);
});

it('reads the log of a database that is a link', () => {
  const { box, trace } = withTrace();
  trace.add('skill_loaded', loaded('a'));
  fs.symlinkSync(path.join(box.workspace, 'runtime.sqlite'), path.join(box.top, 'runtime.sqlite'));
  expect(box.json('receipts', '--workspace', box.top).receipts).toHaveLength(1);
});

it.runIf(process.platform === 'linux')('keeps no file open between reads', async () => {
  const { box, trace } = withTrace();
  const read = receiptReader(hostById('maka'), box.env);
  const openAfterEvent = async () => {
    trace.add('skill_loaded', loaded('a'));
    await read();
    return fs.readdirSync('/proc/self/fd').length;
  };
  const first = await openAfterEvent();
  for (let count = 0; count < 5; count++) expect(await openAfterEvent()).toBeLessThanOrEqual(first);
  expect((await read()).receipts).toHaveLength(6);
});

it('tries a source that failed again, though its files have not changed', async () => {
  const busy = { ok: false, reason: 'read_failed', message: 'It is locked.' };
  const answers = [busy, busy, { ok: true, value: [] }];
  const host = { ...hostById('maka'), runTrace: { files: () => [], read: async () => answers.shift() } };
  const read = receiptReader(host, library('a').env);
  const failed = await read();
  expect(await read()).toBe(failed);
  expect([failed.gaps.length, (await read()).gaps.length]).toEqual([1, 0]);
});

it.each([1005, 21_000])('reads the newest of %i events, and says so', (count) => {
  const { box, trace } = withTrace();
  trace.database.exec('BEGIN');
  for (let ts = 1; ts <= count; ts++) trace.add('skill_loaded', loaded('a'), ts);
  trace.database.exec('COMMIT');
  const { receipts, gaps } = box.json('receipts');
  expect([receipts.length, receipts[0].ts, receipts.at(-1).ts, gaps[0].reason]).toEqual([
    1000,
    count,
    count - 999,
    'older_events',
  ]);
});

it('the pane sums up hit rates, filters, and jumps to the skill', async () => {
  const { box, trace } = withTrace();
  for (const [id, rank] of [
    ['a', 1],
    ['a', 3],
    ['a', 9],
    ['b', 1],
  ])
    trace.add('skill_loaded', loaded(id, hit(rank)));
  const app = await openApp(box);
  expect(await app.press('/zz\r4')).toContain('4 loads after a search:  Top-1 50%  Top-5 75%  Top-20 100%');
  await app.press('u');
  expect(app.status()).toContain('no change');
  expect(await app.press('/skill:b\r')).toContain('1 load after a search:  Top-1 100%');
  await app.press(KEY.enter);
  expect(app.cursor()).toBe('whole b');
});

it("the Budget pane shows the last real build: the agent's, or this project's from the server", async () => {
  const { box, trace } = withTrace();
  trace.add('skill_catalog_built', built(1111), Date.now() - 5000);
  appendToTrace({ ...box.env, project: '/elsewhere' }, 'maka', {
    type: 'skill_catalog_built',
    data: built(2222),
  });
  const app = await openApp(box);
  expect(await app.press('2')).toMatch(/Maka's last catalog \(\S{5}\): 7 sent and 2 dropped, 1,111\/16,000 chars/);
  appendToTrace(box.env, 'maka', { type: 'skill_catalog_built', data: built(3333) });
  expect(await app.rescan()).toMatch(/The server's last catalog .*3,333\/16,000/);
});

it('the pane and the command follow new events', async () => {
  const { box, trace } = withTrace();
  trace.add('skill_loaded', loaded('a'));
  const app = runInTerminal(box.launch);
  const command = spawn(process.execPath, [CLI, ...box.launch.args, 'receipts', '--follow', '--json'], box.launch);
  onTestFinished(async () => {
    command.kill();
    app.kill();
    await app.exited;
  });
  let printed = '';
  command.stdout.on('data', (data) => {
    printed += data;
  });
  const ids = () =>
    printed
      .split('\n')
      .slice(0, -1)
      .map((line) => JSON.parse(line).data.skillId);
  await app.until('whole');
  app.press('4');
  await app.until(/loaded +user:agents:a/);
  await expect.poll(ids, { timeout: 10_000 }).toEqual(['a']);
  trace.add('skill_loaded', loaded('b'));
  await app.until(/loaded +user:agents:b/);
  await expect.poll(ids, { timeout: 10_000 }).toEqual(['a', 'b']);
});
