// Every server here is the test's own, on loopback.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { CLI } from '../support/built.mjs';
import { sandbox, skillText } from '../support/sandbox.ts';
import { upstream } from '../support/upstream.ts';

const PASSWORD = 'open-sesame';

function prepared() {
  const box = sandbox('claude');
  const repo = upstream(box);
  repo.commit({ 'pdf/SKILL.md': skillText({ name: 'pdf', description: 'Reads.' }) });
  repo.git('update-server-info');

  /** The test's server cannot answer while it waits for a command in the usual way. */
  function start(...args) {
    const child = spawn(process.execPath, [CLI, ...box.launch.args, ...args], box.launch);
    let output = '';
    for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (output += text));
    return { child, ended: once(child, 'close').then(([code]) => ({ code, output })) };
  }
  const configure = (text) => fs.appendFileSync(path.join(box.home, '.gitconfig'), text);
  const isInstalled = () => fs.existsSync(path.join(box.home, '.claude/skills/pdf'));
  return { ...box, repo, start, configure, isInstalled };
}

async function serve(answer) {
  const server = http.createServer(answer).listen(0, '127.0.0.1');
  onTestFinished(() => server.close().closeAllConnections());
  await once(server, 'listening');
  return { server, address: `127.0.0.1:${server.address().port}/skills.git` };
}

/** Serves the repository's files as they lie, which git can fetch but not in part. */
const servePrivately = ({ repo }) =>
  serve(({ url, headers }, response) => {
    const file = path.join(repo.folder, url.replace('/skills.git', '.git').split('?')[0]);
    if (headers.authorization !== `Basic ${btoa(`me:${PASSWORD}`)}`)
      response.writeHead(401, { 'www-authenticate': 'Basic realm="skills"' }).end();
    else if (fs.existsSync(file)) response.end(fs.readFileSync(file));
    else response.writeHead(404).end();
  });

const filesHolding = (folder, text) =>
  fs
    .readdirSync(folder, { recursive: true })
    .filter(
      (name) =>
        fs.lstatSync(path.join(folder, name)).isFile() && fs.readFileSync(path.join(folder, name)).includes(text),
    );

test('a credential in a URL is used, and neither stored nor printed', async () => {
  const box = prepared();
  box.configure('[credential]\nhelper = store\n');
  const { address } = await servePrivately(box);
  const runs = [];
  for (const url of [`me:not-${PASSWORD}@${address}`, `${PASSWORD}@${address}`, `me:${PASSWORD}@${address}`])
    runs.push(await box.start('install', `http://${url}`).ended);
  expect(runs.map(({ code }) => code)).toEqual([1, 1, 0]);
  expect(JSON.stringify(runs)).not.toContain(PASSWORD);
  expect(filesHolding(box.home, PASSWORD)).toEqual([]);
  expect(filesHolding(box.home, `http://${address}`)).toContain('.agents/.skill-lock.json');
});

test("git never prompts, and uses the user's credential helper", async () => {
  const box = prepared();
  const { address } = await servePrivately(box);
  const refused = await box.start('install', `http://${address}`).ended;
  expect(refused).toMatchObject({ code: 1, output: expect.stringContaining('credential helper') });
  box.configure('[credential]\nhelper = store\n');
  box.write('home/.git-credentials', `http://me:${PASSWORD}@${address.split('/')[0]}\n`);
  expect((await box.start('install', `http://${address}`).ended).code).toBe(0);
});

test('a lost connection is an error, and leaves nothing in the cache', async () => {
  const box = prepared();
  const { address } = await serve(({ socket }) => socket.destroy());
  const { code, output } = await box.start('install', `http://${address}`).ended;
  expect([code, output]).toEqual([1, expect.stringContaining(`Cannot fetch http://${address}: unable to access`)]);
  expect(fs.readdirSync(path.join(box.home, '.cache/skilltop/repositories'))).toEqual([]);
});

test('a fetch holds up no other change, and an interrupt ends it and git', async () => {
  const box = prepared();
  const { server, address } = await serve(() => {});
  const { child, ended } = box.start('install', `http://${address}`);
  const [{ socket }] = await once(server, 'request');
  const closed = once(socket, 'close');
  expect((await box.start('new', 'meanwhile').ended).code).toBe(0);
  child.kill('SIGINT');
  expect(await ended).toEqual({ code: 1, output: 'skilltop: Cancelled. Nothing was changed.\n' });
  await closed;
});

test("no hook, filter or submodule runs, whatever the user's configuration offers", () => {
  const box = prepared();
  const marker = path.join(box.top, 'ran');
  box.repo.commit({
    '.gitattributes': '* filter=mark',
    '.gitmodules': `[submodule "s"]\npath = pdf/s\nurl = ${box.repo.url}\n`,
  });
  box.repo.git('update-index', '--add', '--cacheinfo', `160000,${box.repo.git('rev-parse', 'HEAD')},pdf/s`);
  box.repo.git('commit', '--message=Submodule');
  for (const hook of ['reference-transaction', 'post-checkout'])
    fs.chmodSync(box.write(`hooks/${hook}`, `#!/bin/sh\ntouch ${marker}\n`), 0o755);
  box.configure(
    `[core]\nhooksPath = ${box.top}/hooks\n[filter "mark"]\nsmudge = touch ${marker}\n[submodule]\nrecurse = true\n`,
  );
  expect(box.json('install', 'acme/skills').notes).toContain('Left out: pdf/s is a submodule.');
  expect(fs.existsSync(marker)).toBe(false);
});

test.each([
  ['no_git', (box) => Object.assign(box.launch.env, { PATH: box.project }) && []],
  ['unknown_ref', () => ['--ref', 'nothing']],
  ['unknown_ref', () => ['--ref', 'a'.repeat(40)]],
  ['bad_ref', () => ['--ref=--upload-pack=true']],
  ['invalid_lock', (box) => box.write('home/.agents/.skill-lock.json', '<<<<<<< ours') && []],
])('%s is an error, and nothing changes', (reason, prepare) => {
  const box = prepared();
  expect(box.json('install', 'acme/skills', ...prepare(box))).toMatchObject({ ok: false, reason });
  expect(box.isInstalled()).toBe(false);
});
