import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, it } from 'vitest';
import { receiptReader } from '../../src/runtime/features/receipts/log.ts';
import { library } from './helpers.ts';

const [A, B] = ['user:maka:a', 'user:maka:b'];
const COUNT = 3000;

/** Change 1 disables A. The rest copy it for a file in another project, and run past one block of the reader. */
async function longJournal({ elsewhere = true } = {}) {
  const box = library(A, B);
  await box.change('disable', A);
  const first = fs.readFileSync(box.journal, 'utf8');
  const copy = elsewhere ? first.replaceAll(box.top, '/elsewhere') : first;
  const later = Array.from({ length: COUNT - 1 }, (_, at) => copy.replace(/"(id|of)":"1"/g, `"$1":"${at + 2}"`));
  fs.appendFileSync(box.journal, later.join(''));
  const cache = path.join(box.home, '.cache/skilltop');
  const indexFile = () =>
    path.join(
      cache,
      fs.readdirSync(cache).find((name) => name.startsWith('journal-')),
    );

  /** Runs the built command, and counts the bytes that it reads from the journal. */
  function counting(...args) {
    const preload = box.write(
      'count.cjs',
      `const fs = require('node:fs'), { readSync } = fs, { ino } = fs.statSync(${JSON.stringify(box.journal)});
      let total = 0;
      fs.readSync = (...args) => {
        const bytes = readSync(...args);
        if (fs.fstatSync(args[0]).ino === ino) total += bytes;
        return bytes;
      };
      process.on('exit', () => fs.writeFileSync(__filename + '.txt', String(total)));`,
    );
    box.launch.env.NODE_OPTIONS = `--require ${preload}`;
    const { code } = box.cli(...args);
    return { code, bytes: Number(fs.readFileSync(`${preload}.txt`, 'utf8')) };
  }
  return { ...box, indexFile, counting };
}

const isEnabled = (box, ref) => !fs.existsSync(box.stateFile) || box.readState().skills[ref]?.enabled !== false;

describe('a long journal', () => {
  it('is read whole once, and after that only where a command needs it', async () => {
    const box = await longJournal();
    expect(box.counting('disable', B).bytes).toBeGreaterThan(fs.statSync(box.journal).size / 2);
    const commands = [['undo'], ['undo', '1'], ['undo'], ['redo'], ['receipts']];
    const runs = commands.map((args) => box.counting(...args));
    expect(runs.map(({ code }) => code)).toEqual([0, 0, 1, 0, 0]);
    for (const { bytes } of runs) expect(bytes).toBeLessThan(50_000);
    expect([isEnabled(box, A), isEnabled(box, B)]).toEqual([false, true]);
  });

  it.each([
    ['is gone', (box) => fs.rmSync(box.indexFile())],
    ['is damaged', (box) => fs.writeFileSync(box.indexFile(), fs.readFileSync(box.indexFile()).fill(1, 0, 64))],
    ['is empty', (box) => fs.truncateSync(box.indexFile())],
    ['lacks what another version appended', (box) => fs.appendFileSync(box.journal, '{"version":3,"id":"5000"}\n{"to')],
  ])('gives the same undo when its index %s', async (_, spoil) => {
    const box = await longJournal();
    box.cli('undo', '--dry-run');
    spoil(box);
    expect(box.cli('undo').code).toBe(0);
    expect(isEnabled(box, A)).toBe(true);
    const [highest, undo] = fs
      .readFileSync(box.journal, 'utf8')
      .match(/(?<="id":")\d+/g)
      .slice(-2)
      .map(Number);
    expect(undo).toBe(highest + 1);
  });

  it('is indexed again after an edit that keeps its size', async () => {
    const box = await longJournal();
    box.cli('undo', '--dry-run');
    box.write(box.journal, fs.readFileSync(box.journal, 'utf8').replace(/"(id|of)":"1500"/g, '"$1":"9000"'));
    box.cli('disable', B);
    expect(box.json('receipts').receipts.find(({ data }) => data.refs.includes(B)).id).toBe('9001');
  });

  it('takes a line that is longer than a block', async () => {
    const box = await longJournal();
    const text = fs.readFileSync(box.journal, 'utf8');
    box.write(box.journal, text.replace('"action"', `"padding":"${'x'.repeat(3 << 20)}","action"`));
    expect(await box.undo()).toMatchObject({ value: { of: '1', id: String(COUNT + 1) } });
  });

  it('gives the pane its newest changes with a note, and the command all of them', async () => {
    const box = await longJournal({ elsewhere: false });
    const { receipts, gaps } = await receiptReader(box.host, box.env)();
    expect(receipts.map(({ id }) => Number(id))).toEqual(Array.from({ length: 1000 }, (_, at) => COUNT - at));
    expect(gaps).toContainEqual(expect.objectContaining({ reason: 'older_changes' }));
    expect(box.cli('receipts').stdout.match(/disabled/g)).toHaveLength(COUNT);
  });
});

it('keeps an undo with its change when a later change takes the same id', async () => {
  const box = library(A, B);
  await box.change('disable', A);
  await box.undo();
  await box.change('disable', B);
  box.write(box.journal, fs.readFileSync(box.journal, 'utf8').replace(/"(id|of)":"3"/g, '"$1":"1"'));
  expect(await box.undo()).toMatchObject({ value: { of: '1', refs: [B] } });
  expect(await box.undo()).toMatchObject({ reason: 'nothing_to_undo' });
  expect(await box.redo('1.2')).toMatchObject({ value: { refs: [A] } });
});
