import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { describe, expect, it } from 'vitest';
import { skills } from '../invocation/helpers.ts';
import { CLI } from '../support/built.mjs';
import { connect } from './connect.ts';

const names = (catalog) => Array.from(catalog.matchAll(/^- (\S+) \(skill:/gm), ([, name]) => name);

describe('the connection', () => {
  it('sends the policy with an empty catalog too, and three read-only tools', async () => {
    const { client } = await connect(skills({}));
    const [first] = client.getInstructions().split('\n');
    expect([first.length <= 250, first.includes('ListSkills')]).toEqual([true, true]);
    expect(client.getInstructions()).toMatch(/dependencies.*optional.*lasts until.*does not invoke/s);
    const { tools } = await client.listTools();
    expect(tools.map(({ name, annotations }) => `${name} ${annotations.readOnlyHint}`)).toEqual([
      'Skill true',
      'SkillSearch true',
      'ListSkills true',
    ]);
  });

  it('fits a large catalog in 4,096 characters, pins first, and what is left out still loads', async () => {
    const box = skills(
      Object.fromEntries(Array.from({ length: 200 }, (_, at) => [`skill-${at + 100}`, `BODY ${at + 100}`])),
    );
    box.cli('pin', 'skill-250');
    const { client, texts } = await connect(box);
    const instructions = client.getInstructions();
    expect(instructions.length).toBeLessThanOrEqual(4096);
    expect(names(instructions)[0]).toBe('skill-250');
    expect(instructions).toContain(`${200 - names(instructions).length} more did not fit`);
    expect(names((await texts('ListSkills'))[0])).toHaveLength(200);
    expect((await texts('Skill', { name: 'skill-299' }))[0]).toContain('BODY 299');
  });

  it('serves a client that asks for the newer protocol', async () => {
    const { client, texts } = await connect(skills({ a: 'BODY' }), [], { versionNegotiation: { mode: 'auto' } });
    expect(client.getNegotiatedProtocolVersion() >= '2026').toBe(true);
    expect(names(client.getInstructions())).toEqual(['a']);
    expect((await texts('Skill', { name: 'a' }))[0]).toContain('BODY');
  });

  it('answers malformed calls with errors, goes on, and writes only protocol', () => {
    const box = skills({ a: 'BODY' });
    box.skill('user:agents:broken', 'no frontmatter');
    const request = (id, method, params) => JSON.stringify({ jsonrpc: '2.0', id, method, params });
    const input = [
      request(1, 'initialize', {
        protocolVersion: '2025-11-25',
        capabilities: {},
        clientInfo: { name: 't', version: '1' },
      }),
      'not json',
      request(2, 'no/such/method', {}),
      request(3, 'tools/call', { name: 'Nothing' }),
      request(4, 'tools/call', { name: 'Skill', arguments: { name: 7 } }),
      request(5, 'resources/read', {}),
      request(6, 'tools/call', 'not an object'),
      request(7, 'tools/call', { name: 'Skill', arguments: { name: 'a' } }),
      '',
    ].join('\n');
    const { stdout, status } = spawnSync(process.execPath, [CLI, ...box.launch.args, 'serve'], {
      ...box.launch,
      input,
    });
    const answers = stdout
      .toString()
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    const outcome = ({ id, error, result }) => `${id} ${error || result.isError ? 'error' : 'ok'}`;
    expect(
      answers
        .filter(({ id }) => id)
        .map(outcome)
        .sort(),
    ).toEqual(['1 ok', '2 error', '3 error', '4 error', '5 error', '6 error', '7 ok']);
    expect(answers.filter(({ id }) => !id).map(({ error }) => error.code)).toEqual([-32700]);
    expect(status).toBe(0);
  });
});

describe('Skill', () => {
  it('loads with arguments, dependencies and policy', async () => {
    const { call } = await connect(skills({ a: [{ model: 'large' }, 'Ship $0 !$b'], b: 'RULES' }));
    const { content, isError, _meta } = await call('Skill', { name: 'a', arguments: 'api' });
    expect([isError, content.length]).toEqual([false, 1]);
    expect(content[0].text).toMatch(/RULES.*Ship api/s);
    expect(_meta['skilltop/invocation']).toMatchObject({
      policy: { model: 'large' },
      bodies: [{ id: 'b' }, { id: 'a' }],
    });
  });

  it('gives a tool error with its reason, and nothing of a broken graph', async () => {
    const { call } = await connect(
      skills({ a: 'AAA !$b !$off', b: 'BBB', off: '', manual: [{ 'disable-model-invocation': true }, ''] }),
    );
    for (const [name, reason] of Object.entries({
      a: 'dependency_failed',
      off: 'disabled',
      manual: 'not_invocable',
      zz: 'not_found',
    })) {
      const result = await call('Skill', { name });
      expect([result.isError, result.content[0].text.split(':')[0]]).toEqual([true, reason]);
      expect(JSON.stringify(result)).not.toMatch(/AAA|BBB/);
    }
  });
});

describe('changes on disk', () => {
  it('reach the next result once for each conversation, and leave the tools as they were', async () => {
    const box = skills({ a: 'A', b: 'B' });
    const { client, texts } = await connect(box);
    const tools = await client.listTools();
    expect(await texts('SkillSearch', { query: 'zebra' })).toHaveLength(1);
    box.skill('project:maka:zebra');
    box.cli('disable', 'b');
    const [found, update] = await texts('SkillSearch', { query: 'zebra' });
    expect([JSON.parse(found).matches[0].ref, names(update)]).toEqual(['project:maka:zebra', ['zebra', 'a']]);
    expect(await texts('Skill', { name: 'a' })).toHaveLength(1);
    expect(await texts('Skill', { name: 'a', conversation: 'child' })).toHaveLength(2);
    expect(await client.listTools()).toEqual(tools);
    expect(names(client.getInstructions())).toEqual(['a', 'b']);
  });

  it('are not told twice in a listing', async () => {
    const box = skills({ a: 'A', b: 'B' });
    const { texts } = await connect(box);
    fs.rmSync(box.fileOf('user:agents:b'));
    expect((await texts('ListSkills')).map(names)).toEqual([['a']]);
    expect(await texts('Skill', { name: 'a' })).toHaveLength(1);
  });
});

describe('a dormant skill', () => {
  const library = () => skills({ plain: 'P', sql: [{ paths: ['db/**/*.sql'] }, 'SQL'] });
  const paths = ['db/x/1.sql'];

  it('is found and loaded, but not listed or woken by that', async () => {
    const { texts } = await connect(library());
    expect(JSON.parse((await texts('ListSkills', { query: 'sql' }))[0]).matches[0].id).toBe('sql');
    expect((await texts('Skill', { name: 'sql' }))[0]).toContain('SQL');
    expect((await texts('ListSkills', { paths: ['1.sql', '../db/1.sql'] })).map(names)).toEqual([['plain']]);
  });

  it('gives each conversation and connection one notice, and again when its facts change', async () => {
    const box = library();
    const { texts } = await connect(box);
    const listed = async (input) => (await texts('ListSkills', input)).map(names);
    const noticed = [['sql', 'plain'], ['sql']];
    expect(await listed({ paths: [`${box.project}/db/1.sql`] })).toEqual(noticed);
    expect(await listed({ paths })).toEqual([['sql', 'plain']]);
    expect(await listed({ conversation: 'child' })).toEqual([['plain']]);
    expect(await listed({ paths, conversation: 'child' })).toEqual(noticed);
    box.skill('user:agents:sql', { paths: ['db/**/*.sql'] }, 'Another body');
    expect(await listed({ paths })).toHaveLength(1);
    box.skill('user:agents:sql', { paths: ['db/**/*.sql'], description: 'New.' });
    expect(await listed({ paths })).toEqual(noticed);
    expect(await (await connect(box)).texts('ListSkills', { paths })).toHaveLength(2);
  });

  it('a cancelled call uses up neither the notice nor the update', async () => {
    const box = library();
    const { call, texts } = await connect(box);
    box.skill('user:agents:added');
    const cancel = new AbortController();
    const cancelled = call('ListSkills', { query: 'x', paths }, { signal: cancel.signal });
    setImmediate(() => cancel.abort());
    await expect(cancelled).rejects.toThrow();
    expect(await texts('ListSkills', { query: 'x', paths })).toHaveLength(3);
  });

  it('nor does a call whose cancellation crosses its answer', async () => {
    const { client, texts } = await connect(library());
    const { transport } = client;
    const send = transport.send.bind(transport);
    let requestId = null;
    transport.send = (message) => {
      requestId = message.id ?? requestId;
      return send(message);
    };
    expect(await texts('ListSkills', { paths })).toHaveLength(2);
    await send({ jsonrpc: '2.0', method: 'notifications/cancelled', params: { requestId } });
    expect(await texts('ListSkills', { paths })).toHaveLength(2);
  });
});
