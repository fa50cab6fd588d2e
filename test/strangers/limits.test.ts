// Past a limit, the refusal names it. Each run has a cap on memory and time.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { LIMITS } from '../../src/runtime/model/limits.ts';
import { intercept, libraryOf } from '../runtime/helpers.ts';
import { HOSTS } from '../support/hosts.ts';
import { runEach } from './commands.ts';

const times = (count, make) => Array.from({ length: count }, (_, at) => make(at));
const ladder = (rung) =>
  `a0: &a0 {x: lol}\n${times(30, (at) => `a${at + 1}: &a${at + 1} ${rung(`*a${at}`)}\n`).join('')}`;
const FIELDS = ['description', 'allowed-tools', 'paths', 'metadata', 'hooks', 'permission', 'policy', 'dependencies'];
const inEachField = (value) => FIELDS.map((field) => `${field}: ${value}\n`).join('');

const BOMBS = {
  lists: ladder((alias) => `[${alias}, ${alias}, ${alias}]`) + inEachField('*a30'),
  maps: ladder((alias) => `{p: ${alias}, q: ${alias}}`) + inEachField('*a30'),
  keys: `${ladder((alias) => `[${alias}, ${alias}]`)}? *a30\n: x\n`,
  merges: `${ladder((alias) => `{<<: [${alias}, ${alias}]}`)}<<: *a30\n`,
  wide: `a: &a ${'x'.repeat(100_000)}\nallowed-tools: [${'*a,'.repeat(40_000)}]\n`,
  anchors: `x: [${times(15_000, (at) => `&k${at} 1,*k${at}`)}]\n`,
  deep: `x: ${'['.repeat(100_000)}\n`,
  cycles: inEachField('&self {self: *self, skill: [*self]}'),
};

const own = (host, id) => `user:${host.ownSource}:${id}`;

// Links to one file are far quicker to make than folders, and count as entries too.
let crowd = '';
beforeAll(() => {
  crowd = fs.mkdtempSync(path.join(os.tmpdir(), 'skilltop-test-'));
  for (let at = 0; at <= LIMITS.foldersPerRoot; at++) {
    if (at % 1000 === 0) fs.writeFileSync(`${crowd}/${at}`, '');
    else fs.linkSync(`${crowd}/${at - (at % 1000)}`, `${crowd}/${at}`);
  }
}, 60_000);
afterAll(() => fs.rmSync(crowd, { recursive: true, force: true }), 60_000);

describe.each(HOSTS)('$label', (host) => {
  test('survives alias bombs in skills, sidecars and agent files', () => {
    const box = libraryOf(host.id, own(host, 'plain'));
    for (const [id, yaml] of Object.entries(BOMBS)) {
      box.skill(own(host, id), `---\nname: ${id}\n${yaml}---\nBody.\n`);
      box.write(path.join(box.skill(own(host, `beside-${id}`)), '../agents/openai.yaml'), yaml);
    }
    box.write('home/.config/opencode/agent/build.md', `---\n${BOMBS.maps}---\n`);
    const loads = Object.keys(BOMBS).flatMap((id) => ['--skill', own(host, id)]);
    const [list] = runEach(box, [['list'], ['doctor', '--fix'], ['prepare', ...loads, 'Go.']]);
    expect(list).toMatchObject({ code: 0, stdout: expect.stringMatching(/(whole|name only).*plain/) });
  });

  test('names the limits on frontmatter and files', () => {
    const [long, large] = [own(host, 'long'), own(host, 'large')];
    const box = libraryOf(host.id, large);
    box.skill(long, `---\nname: long\ndescription: ${'word '.repeat(60_000)}\n---\nBody.\n`);
    fs.truncateSync(box.fileOf(large), 2 ** 32);
    fs.truncateSync(box.write(box.stateFile, ''), 2 ** 32);
    const [list] = runEach(box, [['list', '--json']]);
    const { skills, unseen, state } = JSON.parse(list.stdout);
    const saidOf = (ref) => JSON.stringify([...skills, ...unseen].find((each) => each.path === box.fileOf(ref)));
    // An agent's own limit may be the lower.
    expect(saidOf(long)).toMatch(/256 KiB|more than 256,000 bytes/);
    expect(saidOf(large)).toMatch(/16 MiB|more than [\d,]+ bytes/);
    expect(JSON.stringify(state)).toContain('16 MiB');
  });

  test('refuses a root of more than 100,000 entries without a look at any', async () => {
    const box = libraryOf(host.id);
    const root = box.rootOf(`user:${host.ownSource}`);
    fs.mkdirSync(path.dirname(root), { recursive: true });
    fs.renameSync(crowd, root);
    onTestFinished(() => fs.renameSync(root, crowd));
    const [list] = runEach(box, [['list', '--json']]);
    const message = expect.stringContaining('more than the 100,000 entries');
    expect(JSON.parse(list.stdout).diagnostics).toMatchObject([{ path: root, reason: 'read_failed', message }]);
  });

  test('lists a folder once, however many links lead to it', async () => {
    const box = libraryOf(host.id, own(host, 'plain'));
    const root = box.rootOf(`user:${host.ownSource}`);
    for (const at of times(20, String)) {
      box.link('.', path.join(root, `self${at}`));
      for (const other of times(20, String)) box.link(`../group${other}`, path.join(root, `group${at}/to${other}`));
    }
    const listings = intercept('readdirSync', () => {});
    expect((await box.view()).inventory.skills.filter(({ name }) => name === 'plain')).toHaveLength(1);
    expect(listings.mock.calls.length).toBeLessThan(80);
  });
});
