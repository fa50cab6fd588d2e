import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { Abridger } from '../../src/runtime/hosts/usage-logs.ts';
import { cacheFolder } from '../../src/runtime/model/environment.ts';
import { claudeSandbox } from '../hosts/claude-sandbox.ts';
import { append, claudeRecords, countsIn, lines, transcript, usageIn } from './records.ts';

const MIB = 1024 * 1024;

function library() {
  const box = claudeSandbox();
  const [a] = ['a', 'b'].map((id) => box.skill(`user:claude:${id}`));
  const counts = async () => {
    const all = await countsIn(box);
    return ['a', 'b'].map((id) => all[`user:claude:${id}`] ?? 0);
  };
  return { box, a, counts, ...claudeRecords(box.project) };
}

it('counts each use once, at whichever byte the file was when it was last read', async () => {
  const { box, a, call, typed, counts } = library();
  const text = lines(call('a', a), call('b', undefined, { result: { is_error: true } }), typed('a', a));
  const file = transcript(box, 'one');
  for (let at = 0; at < text.length; at += 97) {
    fs.appendFileSync(file, text.slice(at, at + 97));
    await counts();
  }
  expect(await counts()).toEqual([2, 0]);
});

it('starts over in a file that shrank or was rewritten, and forgets one that is gone', async () => {
  const { box, call, counts } = library();
  const file = transcript(box, 'one', call('a'), call('a'));
  transcript(box, 'other', { type: 'user' });
  expect(await counts()).toEqual([2, 0]);
  transcript(box, 'one', call('b'));
  expect(await counts()).toEqual([0, 1]);
  transcript(box, 'one', call('a'), call('a'), call('a'));
  expect(await counts()).toEqual([3, 0]);
  fs.renameSync(box.write('new', fs.readFileSync(file, 'utf8').replaceAll('"a"', '"b"')), file);
  expect(await counts()).toEqual([0, 3]);
  fs.rmSync(file);
  expect(await counts()).toEqual([0, 0]);
});

it('reads only what is new', async () => {
  const { box, call } = library();
  const file = transcript(box, 'one', call('a'));
  async function bytesRead() {
    let bytes = 0;
    await usageIn(box, { onProgress: ({ done }) => (bytes = done) });
    return bytes;
  }
  expect(await bytesRead()).toBe(fs.statSync(file).size);
  expect(await bytesRead()).toBe(0);
  const more = call('b');
  append(file, more);
  expect(await bytesRead()).toBe(lines(more).length);
});

it('passes over a BOM, CRLF, blank lines, damage and records of any shape', async () => {
  const { box, typed, counts } = library();
  const odd = ['{"Skill"', '["Skill"]', '{"type":"user","message":{"content":[{"text":{"toString":"Skill"}}]}}'];
  const text = `\uFEFF${lines(typed('a'))}\n${odd.join('\n')}\n${lines(typed('b'))}`;
  box.write('home/.claude/projects/p/one.jsonl', text.replaceAll('\n', '\r\n').trimEnd());
  expect(await counts()).toEqual([1, 1]);
});

it.each([MIB - 700, MIB - 90, 3 * MIB])('finds uses in and around lines of %i bytes', async (size) => {
  const { box, a, call, body, record, counts } = library();
  const late = record('assistant', [
    { type: 'text', text: 'x'.repeat(size) },
    { type: 'tool_use', id: 'late', name: 'Skill', input: { skill: 'b' } },
  ]);
  const filler = record('user', 'y'.repeat(size));
  const file = transcript(
    box,
    'one',
    filler,
    call('b'),
    late,
    body(a, '"é\\\u0001'.repeat(size / 12), { agentId: 'x' }),
  );
  fs.appendFileSync(file, lines(filler).slice(0, -9));
  expect(await counts()).toEqual([1, 2]);
  fs.appendFileSync(file, lines(filler).slice(-9) + lines(call('a')));
  expect(await counts()).toEqual([2, 2]);
});

it('abridges JSON to JSON, wherever a string is cut', () => {
  const tails = fc.string({ unit: fc.constantFrom('"', '\\', 'u', '\u0001', '\n', 'é') });
  fc.assert(
    fc.property(fc.integer({ min: 2030, max: 2050 }), tails, fc.nat(2100), (length, tail, split) => {
      const bytes = Buffer.from(JSON.stringify(['x'.repeat(length) + tail, tail]));
      const abridger = new Abridger();
      for (const part of [bytes.subarray(0, split), bytes.subarray(split)]) abridger.add(part);
      expect(JSON.parse(abridger.text)).toEqual([expect.stringMatching(/^x{2030}/), tail]);
    }),
  );
});

it('stops when told to, and goes on from the files that it finished', async () => {
  const { box, call, counts } = library();
  for (const name of ['one', 'two']) transcript(box, name, call('a'));
  const stop = new AbortController();
  await expect(usageIn(box, { signal: stop.signal, onProgress: () => stop.abort() })).rejects.toThrow('aborted');
  expect(await counts()).toEqual([2, 0]);
});

it('keeps no text of a conversation', async () => {
  const { box, a, call, typed, counts } = library();
  transcript(box, 'one', typed('a', a), call('a', a, { text: 'hush' }));
  expect(await counts()).toEqual([2, 0]);
  const folder = cacheFolder(box.env);
  const cached = fs.readdirSync(folder).map((name) => fs.readFileSync(path.join(folder, name), 'latin1'));
  expect(cached.join()).toContain('bookmark');
  expect(cached.join()).not.toContain('hush');
});
