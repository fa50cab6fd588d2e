import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, it, vi } from 'vitest';
import { cacheFolder } from '../../src/runtime/model/environment.ts';
import { isSettled } from '../../src/runtime/scan/fingerprint.ts';
import { Scanner } from '../../src/runtime/scan/scanner.ts';
import { skillText } from '../support/sandbox.ts';
import { intercept, library, setClock } from './helpers.ts';

const [A, B] = ['user:maka:a', 'user:maka:b'];

/** Under a clock so far ahead that every file is old enough to be cached. */
function agedLibrary() {
  setClock(Date.now() + 3_600_000);
  return library(A, B);
}

async function scan(box, env = box.env) {
  let parsed = 0;
  const discovery = await box.host.discover(
    env,
    new Scanner(env, { watch() {}, poll() {}, parsed: () => parsed++ }),
    'full',
  );
  return { discovery, parsed };
}

const cacheFiles = ({ env }) => fs.readdirSync(cacheFolder(env)).map((name) => path.join(cacheFolder(env), name));
const cacheText = (box) =>
  cacheFiles(box)
    .map((file) => fs.readFileSync(file, 'utf8'))
    .join();

it('finds warm what it found cold, without opening a skill file', async () => {
  const box = agedLibrary();
  box.skill('project:maka:broken', '---\nname: a: b\n---\n');
  box.skill('workspace:legacy:odd', { extra: 1, 'allowed-tools': 'Read' }, `\u200B${'x'.repeat(24_001)}`);
  box.skill('user:agents:team/deep');
  const cold = await scan(box);
  expect(cold.parsed).toBe(5);
  const opened = [];
  intercept('openSync', (file) => opened.push(path.basename(String(file))));
  expect(await scan(box)).toEqual({ discovery: cold.discovery, parsed: 0 });
  expect(opened).not.toContain('SKILL.md');
});

it('parses only the file that changed', async () => {
  const box = agedLibrary();
  await scan(box);
  box.skill(B, { description: 'Something else.' });
  expect(await scan(box)).toMatchObject({
    parsed: 1,
    discovery: { skills: [{ description: 'About a.' }, { description: 'Something else.' }] },
  });
});

it('sees an edit that keeps the size and the modification time', async () => {
  const box = agedLibrary();
  const file = box.fileOf(A);
  fs.utimesSync(file, 1000, 1000);
  const { ctimeMs } = fs.statSync(file);
  await scan(box);
  // Repeated until the file system's own clock has moved on.
  await vi.waitUntil(() => {
    fs.utimesSync(box.skill(A, { description: 'Other a.' }), 1000, 1000);
    return fs.statSync(file).ctimeMs !== ctimeMs;
  }, 5000);
  expect((await scan(box)).discovery.skills[0].description).toBe('Other a.');
});

it('does not cache a file that changed a moment ago', async () => {
  const box = library(A);
  setClock(Math.round(fs.statSync(box.fileOf(A)).ctimeMs));
  await scan(box);
  expect((await scan(box)).parsed).toBe(1);
});

it.each([
  [5000.5, 5020, false],
  [5000.5, 5021, true],
  [5000, 7000, false],
  [5000, 7001, true],
])('takes a change at %d as settled at %d: %s', (changed, now, settled) => {
  expect(isSettled([1, 1, 1, changed], now)).toBe(settled);
});

it.each([
  ['emptied', () => ''],
  ['cut short', (bytes) => bytes.subarray(0, -5)],
  ['altered but still JSON', (bytes) => Buffer.from(bytes.toString('latin1').replace('About', 'Abuot'), 'latin1')],
])('rebuilds a cache that was %s', async (_title, damage) => {
  const box = agedLibrary();
  const { discovery } = await scan(box);
  for (const file of cacheFiles(box)) fs.writeFileSync(file, damage(fs.readFileSync(file)));
  expect(await scan(box)).toEqual({ discovery, parsed: 2 });
  expect((await scan(box)).parsed).toBe(0);
});

it("does not read another build's cache", async () => {
  const box = agedLibrary();
  await scan(box);
  expect((await scan(box, { ...box.env, build: 'next' })).parsed).toBe(2);
});

it('works where no cache can be written', async () => {
  const box = agedLibrary();
  box.write('home/.cache', 'A file where the folder should be.');
  await scan(box);
  expect(await scan(box)).toMatchObject({ parsed: 2, discovery: { skills: [{ ref: A }, { ref: B }] } });
});

it('stores no body, and is private', async () => {
  const box = agedLibrary();
  box.skill(A, {}, 'PRIVATE steps.');
  box.skill('user:maka:unclosed', '---\nname: x\ndescription: Fine.\nPRIVATE steps.\n');
  box.skill('user:maka:bare', 'name: x\ndescription: Fine.\nPRIVATE steps.\n');
  box.skill('user:maka:late', '\n---\nname: x\ndescription: Fine.\nPRIVATE steps.\n');
  await scan(box);
  expect(cacheText(box)).toContain('About a.');
  expect(cacheText(box)).not.toContain('PRIVATE');
  expect(new Set(cacheFiles(box).map((file) => fs.statSync(file).mode & 0o777))).toEqual(new Set([0o600]));
});

it('forgets a skill that is gone', async () => {
  const box = agedLibrary();
  await scan(box);
  fs.rmSync(path.dirname(box.fileOf(B)), { recursive: true });
  expect((await scan(box)).discovery.skills).toMatchObject([{ ref: A }]);
  expect(cacheText(box)).not.toContain('About b.');
});

describe('old tables', () => {
  const DAY = 86_400_000;
  const idle = (box, days) => {
    for (const file of cacheFiles(box)) fs.utimesSync(file, new Date(), new Date(Date.now() - days * DAY));
  };

  /** The cache after a scan in a second project, which holds the skill `away`. */
  async function withSecondProject() {
    const box = agedLibrary();
    box.write('other/.maka/skills/away/SKILL.md', skillText({ name: 'away', description: 'About away.' }));
    const other = { ...box.env, project: path.join(box.top, 'other') };
    await scan(box, other);
    return { box, other };
  }

  async function scanWithMiss(box) {
    box.skill(`user:maka:new${fs.readdirSync(box.rootOf('user:maka')).length}`);
    await scan(box);
  }

  it('go with their project, once a day', async () => {
    const { box, other } = await withSecondProject();
    idle(box, 2);
    await scanWithMiss(box);
    expect(cacheText(box)).toContain('About away.');
    fs.rmSync(other.project, { recursive: true });
    await scanWithMiss(box);
    expect(cacheText(box)).toContain('About away.');
    idle(box, 2);
    await scanWithMiss(box);
    expect(cacheText(box)).not.toContain('away');
    expect((await scan(box)).parsed).toBe(0);
  });

  it('go after 60 days without use, and nothing else in the folder does', async () => {
    const { box } = await withSecondProject();
    const note = box.write(path.join(cacheFolder(box.env), 'notes.txt'), 'Mine.');
    idle(box, 61);
    await scanWithMiss(box);
    expect(cacheText(box)).not.toContain('away');
    expect(fs.existsSync(note)).toBe(true);
    expect((await scan(box)).parsed).toBe(0);
  });

  it('stay while they are read, even if nothing in them changes', async () => {
    const { box, other } = await withSecondProject();
    idle(box, 61);
    await scan(box, other);
    await scanWithMiss(box);
    expect((await scan(box, other)).parsed).toBe(0);
  });

  it('cost a warm scan nothing', async () => {
    const { box } = await withSecondProject();
    idle(box, 2);
    const calls = ['readdirSync', 'writeFileSync', 'futimesSync', 'rmSync'].map((method) =>
      intercept(method, () => {}),
    );
    await scan(box);
    expect(calls.flatMap(({ mock }) => mock.calls)).toEqual([]);
  });
});
