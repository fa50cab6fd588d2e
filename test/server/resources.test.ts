import fs from 'node:fs';
import path from 'node:path';
import { expect, it } from 'vitest';
import { skills } from '../invocation/helpers.ts';
import { skillText } from '../support/sandbox.ts';
import { connect } from './connect.ts';

const beside = (box, ref, file) => path.join(path.dirname(box.fileOf(ref)), file);

it("serves a skill's own files, and invokes nothing", async () => {
  const box = skills({ 'my skill': 'BODY !$nobody' });
  box.write(beside(box, 'user:agents:my skill', 'refs/读 me.md'), 'NOTES');
  box.write(beside(box, 'user:agents:my skill', 'logo.png'), Buffer.from([0x89, 0, 0xff]));
  const { read, addressOf, client } = await connect(box);
  const address = await addressOf('my skill');
  expect(address).toMatch(/^skill:\/\/my%20skill@[0-9a-f]{8}$/);
  expect(client.getInstructions()).toContain(address);
  expect((await read(address)).text).toBe(fs.readFileSync(box.fileOf('user:agents:my skill'), 'utf8'));
  expect((await read(`${address}/refs/${encodeURIComponent('读 me.md')}`)).text).toBe('NOTES');
  expect((await read(`${address}/logo.png`)).blob).toBe('iQD/');
  expect(box.json('receipts', '--kind', 'load').receipts).toEqual([]);
});

it('no address leaves the folder or serves a dot file', async () => {
  const box = skills({ a: 'A', b: 'B' });
  const inA = (file) => beside(box, 'user:agents:a', file);
  const secret = box.write('home/secret', 'SECRET');
  box.write(inA('.env'), 'SECRET');
  box.write(inA('.git/config'), 'SECRET');
  box.write(inA('credentials.json'), 'SECRET');
  fs.symlinkSync(secret, inA('out'));
  fs.symlinkSync(box.home, inA('home'));
  fs.symlinkSync('.env', inA('env'));
  const { read, addressOf } = await connect(box);
  const address = await addressOf('a');
  for (const file of [
    '../b/SKILL.md',
    '%2e%2e%2Fb%2FSKILL.md',
    secret,
    '.env',
    '%2Eenv',
    '.git/config',
    'credentials.json',
    'out',
    'home/secret',
    'env',
    '%00',
    '%zz',
    'none',
  ])
    await expect(read(`${address}/${file}`), file).rejects.toThrow('No such file is served');
});

it('an address never falls to another copy, or outlives the right to load', async () => {
  const box = skills({ a: 'USER', b: 'B', c: 'C' });
  const { read, addressOf } = await connect(box);
  const addresses = [await addressOf('a'), await addressOf('b'), await addressOf('c')];
  box.skill('project:maka:a', {}, 'PROJECT');
  box.cli('disable', 'b');
  box.skill('user:agents:c', { 'disable-model-invocation': true });
  for (const address of addresses) await expect(read(address)).rejects.toThrow('No such file is served');
  expect((await read(await addressOf('a'))).text).toContain('PROJECT');
});

it('does not reach a closed skill through the folder of an open one', async () => {
  const box = skills({ outer: 'O' }, 'mevedel');
  box.write(
    box.fileOf('user:agents:outer/inner'),
    skillText({ name: 'inner', description: 'I.', 'disable-model-invocation': true }),
  );
  box.write(beside(box, 'user:agents:outer', 'inner/notes.md'), 'CLOSED');
  box.write(beside(box, 'user:agents:outer', 'docs/notes.md'), 'OPEN');
  const { read, addressOf } = await connect(box);
  const address = await addressOf('outer');
  expect((await read(`${address}/docs/notes.md`)).text).toBe('OPEN');
  for (const file of ['inner/SKILL.md', 'inner/notes.md'])
    await expect(read(`${address}/${file}`)).rejects.toThrow('No such file');
});
