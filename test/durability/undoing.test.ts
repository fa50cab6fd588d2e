import '../support/faults.mjs';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { onEachStep } from '../support/faults.mjs';
import { HOST_IDS, KINDS, SETTINGS, world } from './world.ts';

const targets = fc.constantFrom('user:agents:both', 'both', 'solo', 'spare', 'fresh', 'offered');
const hosts = fc.constantFrom(...HOST_IDS);
const commands = fc.oneof(
  { weight: 3, arbitrary: fc.constantFrom(...KINDS.map(([, args]) => args)) },
  {
    weight: 3,
    arbitrary: fc
      .tuple(
        fc.constantFrom('disable', 'disable', 'enable', 'pin', 'user-only'),
        fc.constantFrom('both', 'solo'),
        fc.oneof(hosts, fc.constant('all')),
        fc.constantFrom([], [], ['--scope', 'user'], ['--scope', 'project']),
      )
      .map(([action, target, host, scope]) => [action, target, '--host', host, ...scope]),
  },
  fc.tuple(fc.constantFrom('remove', 'edit'), targets),
  fc
    .tuple(fc.constantFrom(['new', 'fresh'], ['install', '~/offered']), hosts)
    .map(([add, id]) => [...add, '--host', id]),
  hosts.map((id) => ['share', 'solo', '--to', id]),
  fc.constantFrom(['undo', '--host', 'all'], ['redo', '--host', 'all']),
);

const SAVED = {
  plainly: (text) => text,
  'with CRLF': (text) => text.replace(/\r?\n/g, '\r\n'),
  'with no final newline': (text) => text.trimEnd(),
  'with a BOM': (text) => `\uFEFF${text}`,
};

test('any run of changes of any kind, undone, restores the starting bytes and modes, and redone the last', async () => {
  const box = await world();
  onTestFinished(onEachStep(({ call }) => call === 'fsync' && 'skip'));
  const back = box.checkpoint();
  const made = new Set();
  const property = fc.asyncProperty(
    fc.subarray(HOST_IDS),
    fc.constantFrom(...Object.keys(SAVED)),
    fc.array(commands, { minLength: 3, maxLength: 8 }),
    async (withSettings, saved, run) => {
      back();
      for (const id of withSettings) box.write(box.settingsOf(id), SAVED[saved](SETTINGS[id]('first')));
      const start = box.files(true);
      /** The changes in effect, each with the files as it left them. */
      const effects = [];
      for (const args of run) {
        const [before, count] = [box.files(true), box.entries().length];
        expect((await box.run(...args)).thrown).toBeUndefined();
        const entry = box.entries()[count];
        if (!entry) expect(box.files(true)).toEqual(before);
        else if (entry.type === 'undo') expect(effects.pop().id).toBe(entry.of);
        else effects.push({ id: entry.of ?? entry.id, files: box.files(true) });
        if (entry) made.add(entry.action);
      }
      for (const [at, { id }] of [...effects.entries()].reverse()) {
        expect(await box.revert('undo', id)).toMatchObject({ ok: true });
        expect(box.files(true)).toEqual(effects[at - 1]?.files ?? start);
      }
      for (const { id, files } of effects) {
        expect(await box.revert('redo', id)).toMatchObject({ ok: true });
        expect(box.files(true)).toEqual(files);
      }
    },
  );
  // SEED picks other runs of changes, and RUNS sets their number.
  const { SEED = 20_270_102, RUNS = 30 } = process.env;
  // The first example makes sure of every kind.
  const examples = [[[], 'plainly', KINDS.map(([, args]) => args)]];
  await fc.assert(property, { seed: Number(SEED), numRuns: Number(RUNS), examples });
  expect([...made]).toEqual(
    expect.arrayContaining('disable set share repair fit edit new install update remove'.split(' ')),
  );
}, 300_000);
