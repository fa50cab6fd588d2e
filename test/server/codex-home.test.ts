import path from 'node:path';
import { expect, test } from 'vitest';
import { codex, rule } from '../hosts/codex-helpers.ts';
import { connect } from './connect.ts';

test.each([
  ['PATH', {}, 'b'],
  ['PATH, with an empty variable', { CODEX_HOME: '' }, 'b'],
  ['the variable before PATH', { CODEX_HOME: '../named' }, 'a'],
])('a server that Codex starts finds its home by %s', async (_, variables, served) => {
  const box = codex();
  for (const id of ['a', 'b']) box.skill(`user:agents:${id}`);
  box.write('moved/config.toml', rule('name', 'a'));
  box.write('named/config.toml', rule('name', 'b'));
  const PATH = [`${box.top}/moved/tmp/arg0-linux/codex-arg0AbC123`, process.env.PATH].join(path.delimiter);
  const { client } = await connect({ launch: { ...box.launch, env: { ...box.launch.env, PATH, ...variables } } });
  expect((await client.listResources()).resources.map(({ name }) => name)).toEqual([served]);
});

test('a config that stops Codex has the server serve nothing, since its rules are not known', async () => {
  const box = codex();
  box.skill('user:agents:a');
  box.writeState(`${rule('name', 'a')}broken = "`);
  const { call } = await connect(box);
  expect(await call('Skill', { name: 'a' })).toMatchObject({ isError: true });
});
