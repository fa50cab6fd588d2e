import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { SUPPORTED_PROTOCOL_VERSIONS } from '@modelcontextprotocol/client';
import { SkillsClient } from '@modelcontextprotocol/client/ext/skills';
import { expect, it, vi } from 'vitest';
import * as z from 'zod';
import { skills } from '../invocation/helpers.ts';
import { CLI } from '../support/built.mjs';
import { HOSTS } from '../support/hosts.ts';
import { sandbox, skillText } from '../support/sandbox.ts';
import { connect } from './connect.ts';

const MODERN = { versionNegotiation: { mode: { pin: '2026-07-28' } } };
const INVALID_PARAMS = { code: -32602 };

const beside = (box, id, file) => path.join(path.dirname(box.fileOf(`user:agents:${id}`)), file);
const rootOf = ({ uri }) => uri.replace(/\/SKILL\.md$/, '');
const filesOf = (entry) => entry.resources.map(({ uri }) => decodeURIComponent(uri.slice(rootOf(entry).length + 1)));

async function open(box, args = [], options = MODERN) {
  const connection = await connect(box, args, options);
  const extension = new SkillsClient(connection.client);
  const list = async () => (await extension.list()).skills;
  return {
    ...connection,
    extension,
    list,
    names: async () => (await list()).map(({ frontmatter }) => frontmatter.name),
    request: (method, params) => connection.client.request({ method, params }, z.looseObject({})),
  };
}

const REVISIONS = [
  ['2026-07-28', MODERN],
  ...SUPPORTED_PROTOCOL_VERSIONS.map((version) => [version, { supportedProtocolVersions: [version] }]),
];

it.each(REVISIONS)('lists, gets and reads a skill in revision %s', async (version, options) => {
  const box = skills({ pdf: [{ license: 'MIT', extra: [1, { on: true }] }, 'BODY'] });
  const { client, extension, request } = await open(box, [], options);
  expect(client.getNegotiatedProtocolVersion()).toBe(version);
  expect(client.getServerCapabilities().extensions).toEqual({
    'io.modelcontextprotocol/skills': { directoryRead: true },
  });
  const bytes = fs.readFileSync(box.fileOf('user:agents:pdf'));
  const { skills: entries, ...rest } = await extension.list();
  const [entry] = entries;
  expect(rest).toMatchObject({ ttlMs: 0, cacheScope: 'private' });
  expect(entry.uri).toMatch(/^skill:\/\/[0-9a-f]{8}\/pdf\/SKILL\.md$/);
  expect(entry.frontmatter).toMatchObject({ name: 'pdf', license: 'MIT', extra: [1, { on: true }] });
  expect(entry.resources).toEqual([
    { uri: entry.uri, digest: `sha256:${createHash('sha256').update(bytes).digest('hex')}`, size: bytes.length },
  ]);
  expect((await extension.get(entry.uri)).skill).toEqual(entry);
  expect(await extension.read(entry)).toMatchObject({ verified: true, mimeType: 'text/markdown', text: `${bytes}` });
  expect((await extension.readDirectory(rootOf(entry))).resources).toHaveLength(1);
  await expect(request('skills/get', { uri: `${rootOf(entry)}x/SKILL.md` })).rejects.toMatchObject(INVALID_PARAMS);
});

it('serves each file and folder byte for byte, under the name in the frontmatter', async () => {
  const box = skills({});
  const text = '\uFEFF---\r\nname: real-name\r\ndescription: |+\r\n  Reads.\r\n\r\n---\r\nBODY\r\n';
  box.write(box.fileOf('user:agents:Other Folder'), text);
  const files = {
    'logo.png': Buffer.from([0x89, 0, 0xff]),
    'run.ts': 'run()',
    'refs/读 me #1?%.md': 'NOTES',
    'refs/deep/data.json': '',
  };
  for (const [name, content] of Object.entries(files)) box.write(beside(box, 'Other Folder', name), content);
  fs.mkdirSync(beside(box, 'Other Folder', 'empty'));
  fs.symlinkSync('run.ts', beside(box, 'Other Folder', 'alias.ts'));
  const { extension, list } = await open(box);
  const [entry] = await list();
  expect(entry.uri).toMatch(/\/real-name\/SKILL\.md$/);
  expect(filesOf(entry).sort()).toEqual(['SKILL.md', 'alias.ts', ...Object.keys(files)].sort());
  for (const [index, name] of filesOf(entry).entries()) {
    const { bytes } = await extension.read(entry, entry.resources[index].uri);
    expect(Buffer.from(bytes)).toEqual(fs.readFileSync(beside(box, 'Other Folder', name)));
  }
  const children = async (uri) =>
    (await extension.readDirectory(uri)).resources.map(({ name, mimeType }) => `${name} ${mimeType}`);
  expect(await children(rootOf(entry))).toEqual([
    'real-name text/markdown',
    'alias.ts text/plain',
    'logo.png image/png',
    'run.ts text/plain',
    'empty inode/directory',
    'refs inode/directory',
  ]);
  expect(await children(`${rootOf(entry)}/refs/deep`)).toEqual(['data.json application/json']);
  expect(await children(`${rootOf(entry)}/empty`)).toEqual([]);
  expect(await children(path.posix.dirname(rootOf(entry)))).toEqual(['real-name inode/directory']);
});

it('names and serves no secret, and nothing outside the folder', async () => {
  const box = skills({ a: 'A', b: 'B' });
  const inA = (file) => beside(box, 'a', file);
  const secret = box.write('home/notes.txt', 'SECRET');
  const hidden = ['.env', '.git/config', 'id_rsa', 'conf/credentials.json', 'secrets/a.txt', 'node_modules/a.js'];
  for (const name of hidden) box.write(inA(name), 'SECRET');
  const links = { out: secret, home: box.home, env: '.env', key: 'id_rsa', other: '../b/SKILL.md', loop: 'loop' };
  for (const [name, target] of Object.entries(links)) fs.symlinkSync(target, inA(name));
  spawnSync('mkfifo', [inA('pipe')]);
  const { list, read, request, extension } = await open(box);
  const [entry] = await list();
  expect(filesOf(entry)).toEqual(['SKILL.md']);
  expect((await extension.readDirectory(rootOf(entry))).resources.map(({ name }) => name)).toEqual(['a', 'conf']);
  const escapes = ['..', '../b/SKILL.md', '%2e%2e/b/SKILL.md', '..%2Fb%2FSKILL.md', '..%5Cb', '%252e%252e', secret];
  const others = ['home/notes.txt', '%2Eenv', '.git', 'secrets', 'pipe', '%00', '%zz', 'conf/../SKILL.md', 'SKILL.md/'];
  for (const file of [...hidden, ...Object.keys(links), ...escapes, ...others]) {
    const uri = `${rootOf(entry)}/${file}`;
    await expect(read(uri), file).rejects.toThrow('No such file is served');
    for (const method of ['resources/directory/read', 'skills/get'])
      await expect(request(method, { uri }), file).rejects.toMatchObject(INVALID_PARAMS);
  }
});

it('offers only what the model may load, also by an address that it once had', async () => {
  const ids = ['disabled', 'dormant', 'gated', 'invalid', 'shadowed', 'user-only'];
  const box = skills(Object.fromEntries(ids.map((id) => [id, 'BODY'])));
  for (const id of ids) box.write(beside(box, id, 'notes.md'), 'NOTES');
  const { list, names, read, request } = await open(box, ['--tools', 'Read']);
  const before = await list();
  expect(before).toHaveLength(6);
  box.cli('disable', 'disabled');
  box.skill('user:agents:dormant', { paths: '*.sql' });
  box.skill('user:agents:gated', { 'required-tools': ['Missing'] });
  box.write(box.fileOf('user:agents:invalid'), '---\nname: invalid\n---\n');
  box.skill('project:maka:shadowed', {}, 'PROJECT');
  box.skill('user:agents:user-only', { 'disable-model-invocation': true });
  for (const entry of before.filter(({ frontmatter }) => frontmatter.name !== 'dormant')) {
    for (const { uri } of entry.resources) await expect(read(uri), uri).rejects.toThrow('No such file is served');
    await expect(request('skills/get', { uri: entry.uri })).rejects.toMatchObject(INVALID_PARAMS);
    await expect(request('resources/directory/read', { uri: rootOf(entry) })).rejects.toMatchObject(INVALID_PARAMS);
  }
  expect(await names()).toEqual(['shadowed', 'dormant']);
});

it.each(HOSTS.map(({ id }) => id))('follows the switches of %s', async (id) => {
  const box = sandbox(id);
  for (const name of ['kept', 'off']) expect(box.cli('new', name, '--description', 'Mine.').code).toBe(0);
  expect(box.cli('disable', 'off').code).toBe(0);
  expect(await (await open(box)).names()).toEqual(['kept']);
});

it.each(['gemini', 'opencode', 'openclaw', 'qwen'])(
  'serves nothing while a typo hides the switches of %s',
  async (id) => {
    const box = sandbox(id);
    box.cli('new', 'off', '--description', 'Mine.');
    const [{ path: settings }] = box.json('disable', 'off').files;
    fs.appendFileSync(settings, '}');
    const { names, call, client } = await open(box);
    expect(await names()).toEqual([]);
    expect((await client.listResources()).resources).toEqual([]);
    const answer = await call('Skill', { name: 'off' });
    expect(answer.isError).toBe(true);
    expect(JSON.stringify(answer)).toContain(path.basename(settings));
  },
);

it('counts an open nested skill among the files of the outer one, and leaves out a closed one', async () => {
  const box = sandbox('opencode');
  box.skill('user:agents:outer');
  const nest = (name, fields) =>
    box.write(beside(box, 'outer', `${name}/SKILL.md`), skillText({ name, description: 'Nested.', ...fields }));
  nest('open');
  nest('closed', { 'disable-model-invocation': true });
  box.write(beside(box, 'outer', 'closed/notes.md'), 'CLOSED');
  fs.symlinkSync('closed/notes.md', beside(box, 'outer', 'peek.md'));
  const { list } = await open(box);
  expect((await list()).map(filesOf)).toEqual([['SKILL.md', 'open/SKILL.md'], ['SKILL.md']]);
});

it('serves a command as a skill of one file', async () => {
  const box = sandbox('claude');
  box.write('home/.claude/commands/skills.md', skillText({ name: 'ship', description: 'Ships.' }, 'SHIP'));
  box.write('home/.claude/commands/neighbour.txt', 'OTHER');
  const { list, extension } = await open(box);
  const [entry] = await list();
  expect(filesOf(entry)).toEqual(['SKILL.md']);
  expect((await extension.read(entry)).body).toContain('SHIP');
});

it('leaves out what the format or the limits forbid, says why, and keeps it in the Skill tool', async () => {
  const box = sandbox('claude');
  const faults = {
    'its name': 'name: Bad_Name\ndescription: D.',
    'its description': `name: a\ndescription: ${'d'.repeat(1025)}`,
    'its compatibility': 'name: a\ndescription: D.\ncompatibility: [x]',
    'its metadata': 'name: a\ndescription: D.\nmetadata:\n  version: 1',
    'standard YAML': 'name: a\ndescription: Use when: asked',
    'as JSON': 'name: a\ndescription: D.\nweight: .inf',
  };
  const file = box.write('home/.claude/skills/a/SKILL.md', skillText({ name: 'a', description: '😀'.repeat(1024) }));
  const { list, names, extension, call } = await open(box);
  const [{ uri }] = await list();
  async function expectLeftOut(cause) {
    expect(await names(), cause).toEqual([]);
    await expect(extension.get(uri)).rejects.toThrow(cause);
    expect((await call('Skill', { name: 'a' })).isError, cause).toBe(false);
  }
  for (const [cause, yaml] of Object.entries(faults)) {
    box.write(file, `---\n${yaml}\n---\nBODY\n`);
    await expectLeftOut(cause);
  }
  box.write(file, skillText({ name: 'a', description: 'D.' }));
  const extra = (name) => path.join(path.dirname(file), name);
  for (let index = 1; index < 512; index++) box.write(extra(`${index}.txt`), '');
  fs.truncateSync(extra('1.txt'), 16 * 1024 * 1024 - fs.statSync(file).size);
  expect((await list())[0].resources).toHaveLength(512);
  box.write(extra('2.txt'), 'x');
  await expectLeftOut('more than 16 MiB');
  box.write(extra('512.txt'), '');
  await expectLeftOut('more than 512 files');
});

it('pages, and a change between two pages skips or repeats no skill', async () => {
  const ids = Array.from({ length: 520 }, (_, index) => `s${1000 + index}`);
  const box = skills(Object.fromEntries(ids.map((id) => [id, 'BODY'])));
  const { request } = await open(box);
  const first = await request('skills/list', {});
  box.cli('disable', 's1000');
  const second = await request('skills/list', { cursor: first.nextCursor });
  expect([first.skills.length, second.nextCursor]).toEqual([500, undefined]);
  expect([...first.skills, ...second.skills].map(({ frontmatter }) => frontmatter.name)).toEqual(ids);
  for (const cursor of ['nonsense', 7])
    await expect(request('skills/list', { cursor })).rejects.toMatchObject(INVALID_PARAMS);
  await expect(request('skills/get', {})).rejects.toMatchObject(INVALID_PARAMS);
});

it('gives the new digest of an edited file, even of the same size and time', async () => {
  const box = skills({ a: 'A' });
  const notes = box.write(beside(box, 'a', 'notes.md'), 'ONE');
  const { list, extension } = await open(box);
  const [before] = await list();
  const { atime, mtime } = fs.statSync(notes);
  fs.writeFileSync(notes, 'TWO');
  fs.utimesSync(notes, atime, mtime);
  await expect(extension.read(before, 'notes.md')).rejects.toMatchObject({ reason: 'digest' });
  expect((await extension.read((await extension.get(before.uri)).skill, 'notes.md')).text).toBe('TWO');
});

it.each(REVISIONS.slice(0, 2))('tells a client of revision %s that the list has changed', async (_, options) => {
  const box = skills({ a: 'A', b: 'B' });
  const onChanged = vi.fn();
  const listChanged = { resources: { autoRefresh: false, debounceMs: 0, onChanged } };
  const { names } = await open(box, [], { ...options, listChanged });
  expect(await names()).toEqual(['a', 'b']);
  expect(onChanged).not.toHaveBeenCalled();
  box.cli('disable', 'a');
  await vi.waitFor(() => expect(onChanged).toHaveBeenCalled(), { timeout: 10_000 });
});

it('leaves a receipt for the read of a SKILL.md, and for no other request', async () => {
  const box = skills({ pdf: 'BODY' });
  box.write(beside(box, 'pdf', 'notes.md'), 'NOTES');
  const { list, extension, call, read } = await open(box);
  const [entry] = await list();
  await call('SkillSearch', { query: 'pdf' });
  await extension.get(entry.uri);
  await extension.read(entry, 'notes.md');
  await extension.read(entry);
  await expect(read('skill://00000000/private-word/SKILL.md')).rejects.toThrow();
  const receipts = (kind) => box.json('receipts', '--kind', kind).receipts;
  expect(receipts('load')).toMatchObject([{ data: { skillRef: 'user:agents:pdf', success: true, shadowRank: 1 } }]);
  expect(receipts('failure')).toMatchObject([{ data: { reason: 'not_found' } }]);
  expect(JSON.stringify(receipts('failure'))).not.toContain('private-word');
});

it('answers a last request in the form of 2026-07-28, though a subscription is open', () => {
  const { launch } = skills({ a: 'A' });
  const _meta = {
    'io.modelcontextprotocol/protocolVersion': '2026-07-28',
    'io.modelcontextprotocol/clientCapabilities': {},
  };
  const requests = [
    { id: 1, method: 'subscriptions/listen', params: { _meta, notifications: { resourcesListChanged: true } } },
    { id: 2, method: 'skills/list', params: { _meta } },
  ];
  const input = requests.map((request) => `${JSON.stringify({ jsonrpc: '2.0', ...request })}\n`).join('');
  const options = { ...launch, input, encoding: 'utf8' };
  const { status, stdout } = spawnSync(process.execPath, [CLI, ...launch.args, 'serve'], options);
  const messages = stdout.trim().split('\n').map(JSON.parse);
  expect(status).toBe(0);
  expect(messages[0].method).toBe('notifications/subscriptions/acknowledged');
  expect(messages.find(({ id }) => id === 2).result).toMatchObject({ resultType: 'complete', skills: [{}] });
});
