import fs from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { hostInfo } from '../../src/runtime/session/hosts.ts';
import { Session } from '../../src/runtime/session/session.ts';
import { crowded, library, numbered, SMALL, underReview } from '../app/libraries.ts';

async function open(box, { context = {} } = {}, hooks = undefined) {
  const session = new Session({ host: hostInfo(box.host), env: box.env, context }, hooks);
  onTestFinished(() => session.close());
  await session.scan({ bodies: true });
  return session;
}

const keys = ({ items }) => items.map(({ key }) => key.replace('user:agents:', ''));
const disable = (...ids) => ({
  kind: 'intent',
  intent: { action: 'disable', refs: ids.map((id) => `user:agents:${id}`) },
});

test('all that a session gives is plain data', async () => {
  const box = underReview();
  box.skill('user:agents:broken', '---\nname: broken\ndescription: Use when: asked\n---\n');
  const session = await open(box);
  const results = [
    await session.run({ kind: 'agents', including: ['maka', 'codex'] }),
    await session.run({ kind: 'doctor' }),
    await session.preview({ kind: 'repair' }),
    await session.apply(disable('notes')),
    await session.run({ kind: 'receipts' }),
    await session.undo(),
    await session.preview({ kind: 'remove', targets: ['user:agents:lint'] }),
    await session.run({ kind: 'compare', targets: ['lint'] }),
    await session.run({ kind: 'fit', refs: ['project:maka:lint'] }),
    await session.run({ kind: 'try', text: '$notes now', isTyping: true }),
    await session.run({ kind: 'hosts' }),
    session.overview(),
    session.detail('project:maka:lint', { withBody: true }),
  ];
  const pages = ['inventory', 'skills', 'budget', 'review', 'agents', 'doctor', 'receipts'].map((list) =>
    session.rows({ list }),
  );
  expect(results.filter((result) => result?.ok === false)).toEqual([]);
  for (const page of pages) expect(page.items.length).toBeGreaterThan(0);
  for (const result of [...results, ...pages]) expect(structuredClone(result)).toEqual(result);
});

test('a page lies around the row with the key, or where that is gone, around the index', async () => {
  const session = await open(library(...numbered(30)));
  const query = { list: 'inventory', sorting: { sort: 'name', reverse: false } };
  const page = session.rows(query, { key: 'user:agents:skill-20', index: 3, eachSide: 1 });
  expect(page).toMatchObject({ start: 18, total: 30 });
  expect(keys(page)).toEqual(['skill-19', 'skill-20', 'skill-21']);
  expect(keys(session.rows(query, { key: 'gone', index: 99, eachSide: 1 }))).toEqual(['skill-29', 'skill-30']);
});

test('within one visit a switched row keeps its place, though the filter no longer matches it', async () => {
  const session = await open(library('a', 'b', 'c'));
  const enabled = (visit) => keys(session.rows({ list: 'inventory', filter: 'is:enabled', visit }));
  expect(enabled(1)).toEqual(['a', 'b', 'c']);
  await session.apply(disable('a'));
  expect(enabled(1)).toEqual(['a', 'b', 'c']);
  expect(enabled(2)).toEqual(['b', 'c']);
});

test('a held plan writes nothing until it is applied, and keeps what was written meanwhile', async () => {
  const box = crowded();
  const session = await open(box, SMALL);
  const { value: preview } = await session.preview(disable('alder'));
  expect(preview.effects[0].effect).toMatchObject({ left: [{ name: 'alder' }], entered: [{ name: 'doum' }] });
  expect(fs.existsSync(box.stateFile)).toBe(false);

  await (await open(box)).apply(disable('elm'));
  expect(await session.apply(preview.handle)).toMatchObject({ value: { done: true, summary: 'disabled alder' } });
  expect(keys(session.rows({ list: 'skills', filter: 'is:disabled' }))).toEqual(['alder', 'elm']);
  expect(await session.apply(preview.handle)).toMatchObject({ ok: false, reason: 'stale_plan' });
});

test('work that cannot yield still answers reads, and can be cancelled', async () => {
  const controller = new AbortController();
  const seen = [];
  const whileBusy = () => {
    seen.push(session.rows({ list: 'inventory' }).total);
    controller.abort(new Error('cancelled'));
  };
  const session = await open(crowded(), SMALL, { whileBusy });
  const fit = session.run({ kind: 'fit', refs: ['user:agents:elm'] }, { signal: controller.signal });
  await expect(fit).rejects.toThrow('cancelled');
  expect(seen).toEqual([5]);
});

test('a session that follows the disk tells what a change there does to the catalog', async () => {
  const box = library('a');
  const events = [];
  const session = await open(box, {}, { onEvent: (event) => events.push(event) });
  await session.follow();
  await session.rescan();
  box.skill('user:agents:b');
  await vi.waitFor(
    () => expect(events.flatMap(({ effect }) => effect?.entered ?? [])).toMatchObject([{ name: 'b' }]),
    10_000,
  );
});
