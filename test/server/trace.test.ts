import fs from 'node:fs';
import path from 'node:path';
import { expect, it } from 'vitest';
import { TRACE_FILE_BYTES, traceFiles } from '../../src/runtime/features/receipts/events.ts';
import { readTrace } from '../../src/runtime/features/receipts/log.ts';
import { skills } from '../invocation/helpers.ts';
import { connect } from './connect.ts';

it('records builds, searches and loads, with the rank that the last search gave', async () => {
  const box = skills({ pdf: [{ 'allowed-tools': 'Read' }, 'B'], 'pdf-forms': 'B', chart: 'B' });
  const { call } = await connect(box);
  await call('Skill', { name: 'pdf' });
  await call('SkillSearch', { query: 'pdf', limit: 1 });
  for (const name of ['pdf', 'pdf-forms', 'chart', 'nobody']) await call('Skill', { name });
  await call('Skill', { name: 'pdf', conversation: 'other' });

  const { receipts, hitRates } = box.json('receipts');
  expect(receipts.toReversed()).toMatchObject([
    { type: 'skill_catalog_built', project: box.project, data: { totalCount: 3, advertisedCount: 3, omittedCount: 0 } },
    { type: 'skill_loaded', data: { invocation: 'model_tool', skillRef: 'user:agents:pdf', declaredTools: ['Read'] } },
    {
      type: 'skill_searched',
      data: { queryChars: 3, resultCount: 1, matchedCount: 2, shadowCandidateCount: 2, truncated: true },
    },
    { data: { shadowRank: 1, shadowHitAt1: true } },
    { data: { shadowRank: 2, shadowHitAt1: false, shadowHitAt5: true } },
    { data: { skillId: 'chart', shadowHitAt20: false } },
    { type: 'skill_load_failed', data: { reason: 'not_found', requestChars: 6 } },
    { type: 'skill_loaded' },
  ]);
  expect(hitRates).toEqual({ loads: 3, top1: 1, top5: 2, top20: 2 });
});

it('no file of skilltop holds a query, an argument, a path, a failed request or a body', async () => {
  const box = skills({ a: 'PRIVATE body $0' });
  const { call } = await connect(box);
  await call('ListSkills', { query: 'PRIVATE query', paths: ['PRIVATE.md'], conversation: 'PRIVATE' });
  await call('Skill', { name: 'a', arguments: 'PRIVATE' });
  await call('Skill', { name: 'PRIVATE' });
  box.cli('prepare', '$a PRIVATE /skill:PRIVATE');
  box.cli('list');
  const files = fs
    .readdirSync(box.home, { recursive: true })
    .map((name) => path.join(box.home, name))
    .filter((file) => file.includes('/skilltop/') && fs.statSync(file).isFile());
  expect(files).toContain(traceFiles(box.env)[1]);
  for (const file of files) expect(fs.readFileSync(file, 'latin1')).not.toMatch(/private/i);
  expect(fs.statSync(traceFiles(box.env)[1]).mode & 0o777).toBe(0o600);
});

it('several servers share a trace that stays bounded, and lose no event as it turns over', async () => {
  const box = skills({ a: 'A' });
  const [older, file] = traceFiles(box.env);
  box.write(older, 'to be dropped\n');
  box.write(file, `${'x'.repeat(TRACE_FILE_BYTES - 20_000)}\n{"torn`);
  const servers = await Promise.all([connect(box), connect(box), connect(box)]);
  await Promise.all(servers.flatMap(({ call }) => Array.from({ length: 40 }, () => call('Skill', { name: 'a' }))));
  expect(readTrace(box.env, 'maka').value).toHaveLength(123);
  expect(fs.statSync(file).size).toBeLessThan(50_000);
  expect(fs.statSync(older).size).toBeLessThan(TRACE_FILE_BYTES + 50_000);
});

it('serves on when the trace cannot be written', async () => {
  const box = skills({ a: 'BODY' });
  box.write('home/.local/state/skilltop', 'a file in the way');
  expect((await (await connect(box)).texts('Skill', { name: 'a' }))[0]).toContain('BODY');
});

it("reads format 1, and skips a later format and another host's events", () => {
  const box = skills({});
  const line = (version, host) =>
    `{"version":${version},"id":"${version}${host}","type":"skill_load_failed","ts":5,"host":"${host}","project":"/p","data":{"invocation":"model_tool","success":false,"reason":"disabled","requestChars":3}}\n`;
  box.write(traceFiles(box.env)[1], line(1, 'maka') + line(2, 'maka') + line(1, 'mevedel'));
  expect(readTrace(box.env, 'maka').value).toEqual([
    {
      id: '1maka',
      source: 'server',
      type: 'skill_load_failed',
      ts: 5,
      project: '/p',
      data: { invocation: 'model_tool', success: false, reason: 'disabled', requestChars: 3 },
    },
  ]);
});
