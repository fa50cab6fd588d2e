// What the rest of skilltop relies on in any host. A new host is tested here by being in the list.
import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { describe, expect, test, vi } from 'vitest';
import { explain } from '../../src/runtime/catalog/explain.ts';
import { rowsOf } from '../../src/runtime/catalog/rows.ts';
import { readView } from '../../src/runtime/catalog/view.ts';
import { readStart } from '../../src/runtime/disk/files.ts';
import { advertisedInOrder } from '../../src/runtime/model/report.ts';
import { Scanner } from '../../src/runtime/scan/scanner.ts';
import { intercept, libraryOf, reasons, setClock, tree, worded } from '../runtime/helpers.ts';
import { addHost, HOSTS } from '../support/hosts.ts';
import { sandbox, skillText } from '../support/sandbox.ts';
import { acme } from './acme.ts';

addHost(acme);

describe.each(HOSTS)('$label', (host) => {
  const ref = (id) => `user:${host.ownSource}:${id}`;
  const [A, B] = [ref('alpha'), ref('beta')];
  const start = () => libraryOf(host.id, A, B);
  const outsideState = (box) => Object.entries(tree(box.top)).filter(([name]) => !name.includes('.local'));

  function messy() {
    const box = start();
    box.skill(ref('colon'), '---\nname: colon\ndescription: Use when: asked\n---\n');
    box.skill(ref('empty'), '');
    box.skill(ref('binary'), Buffer.from([0, 255, 254, 1]));
    box.skill(ref('twin'), { name: 'alpha' });
    box.skill(ref('long'), { description: '長い説明。'.repeat(200) });
    box.write(path.join(box.rootOf(`user:${host.ownSource}`), 'lower/skill.md'), skillText({ name: 'lower' }));
    box.link('nowhere', path.dirname(box.fileOf(ref('broken'))));
    return box;
  }

  test('is not set up by skills or by what skilltop writes', async () => {
    const box = start();
    box.write(path.join(box.home, '.agents/skills/shared/SKILL.md'), skillText({ name: 'shared' }));
    await box.change('disable', A);
    expect(host.isSetUp(box.env)).toBe(false);
  });

  test('finds nothing amiss in an empty home, with or without a project', async () => {
    const { env } = libraryOf(host.id);
    for (const where of [env, { ...env, project: undefined }]) {
      const { inventory } = readView(
        { host, env: where, context: {} },
        await host.discover(where, new Scanner(where), 'full'),
      );
      expect(inventory).toMatchObject({ unseen: [], diagnostics: [], state: { ok: true } });
      expect(inventory.skills.filter(({ bodiless }) => !bodiless)).toEqual([]);
    }
  });

  test('writes nothing when it looks', async () => {
    const box = messy();
    const before = tree(box.top);
    await box.view();
    expect(tree(box.top)).toEqual(before);
  });

  test('gives each skill one ref, one decision and a cause', async () => {
    const box = messy();
    const view = await box.view({ contextWindow: 200_000 });
    const { inventory, report } = view;
    const refs = inventory.skills.map((skill) => skill.ref);
    expect(new Set(refs).size).toBe(refs.length);
    for (const each of refs) expect(each).toMatch(/^[a-z]+:[^:]+:[^/]/);
    expect(report.decisions.map((decision) => decision.ref)).toEqual(refs);
    const listed = advertisedInOrder(report);
    expect(listed.map(({ rank }) => rank)).toEqual(Array.from({ length: report.advertisedCount }, (_, at) => at + 1));
    expect(report).toMatchObject({ host: host.id, totalCount: refs.length });
    expect(listed.reduce((sum, { cost }) => sum + cost, 0)).toBeLessThanOrEqual(report.used);
    expect(listed.find((decision) => decision.ref === B)).toMatchObject({ entry: expect.stringContaining('beta') });
    for (const row of rowsOf(view)) expect(explain(view, row).cause).toMatch(/\w.*\.$/s);
  });

  test('finds the same from its cache, without reading a skill, and as plain data', async () => {
    const box = messy();
    setClock(Date.now() + 10_000);
    const cold = await box.view();
    const opened = [];
    intercept('openSync', (file) => opened.push(String(file)));
    const warm = await box.view();
    expect(opened.filter((file) => /skill\.md$/i.test(file))).toEqual([]);
    expect(warm.discovery).toEqual(cold.discovery);
    expect(readView(cold, JSON.parse(JSON.stringify(cold.discovery))).report).toEqual(cold.report);
  });

  test('reads a file only through the reader that it is given', async () => {
    const box = start();
    const read = vi.fn((_, most) => readStart(box.fileOf(B), most));
    expect((await host.reader()).readMetadata(box.fileOf(A), read)).toMatchObject({
      description: 'About beta.',
      valid: true,
    });
  });

  test('follows a link to a folder if it says so, and else says why not', async () => {
    const box = libraryOf(host.id);
    const real = box.write('elsewhere/linked/SKILL.md', skillText({ name: 'linked', description: 'Far away.' }));
    box.link(path.dirname(real), path.dirname(box.fileOf(ref('linked'))));
    const { inventory } = await box.view();
    const found = inventory.skills.find(({ id }) => id === 'linked');
    expect(found?.realPath).toBe(host.abilities.links ? real : undefined);
    expect(inventory.unseen).toHaveLength(host.abilities.links ? 0 : 1);
  });

  test.each([
    ['disable', true],
    ['pin', host.abilities.pins],
    ['name-only', host.abilities.modes],
    ['user-only', host.abilities.modes],
  ])('%s does what was supposed, or is refused, and undo restores the bytes', async (action, isAble) => {
    const box = start();
    const [before, files] = [await box.view(), outsideState(box)];
    const intent = { action, refs: [B] };
    expect((await box.apply(intent, true)).ok).toBe(isAble === true);
    expect(outsideState(box)).toEqual(files);
    if (!isAble) return;
    const { edits } = await box.change(action, B);
    expect(host.settingsFiles(box.env)).toEqual(expect.arrayContaining(edits.map((edit) => edit.path)));
    const { report } = await box.view();
    expect(report).not.toEqual(before.report);
    expect(report).toEqual(host.select(host.simulate(before.inventory, intent), {}, before));
    await box.undo();
    expect(outsideState(box)).toEqual(files);
  });

  test('previews what the write then does, or refuses as it does, under any layers of settings', async () => {
    const box = start();
    box.write('home/.gemini/trustedFolders.json', JSON.stringify({ [box.project]: 'TRUST_FOLDER' }));
    box.write('home/.pi/agent/trust.json', JSON.stringify({ [box.project]: true }));
    const projectRoot = host.roots(box.env).find(({ scope }) => scope === 'project' || scope === 'workspace');
    for (const id of ['alpha', 'ours']) box.skill(`${projectRoot.scope}:${projectRoot.source}:${id}`);
    const refs = (await box.view()).inventory.skills.flatMap((skill) => (skill.bodiless ? [] : skill.ref));
    const { pins, modes } = host.abilities;
    const switches = fc.record({
      action: fc.constantFrom(
        'disable',
        'enable',
        ...(pins ? ['pin'] : []),
        ...(modes ? ['name-only', 'user-only'] : []),
      ),
      refs: fc.subarray(refs, { minLength: 1, maxLength: 2 }),
    });
    const intents = fc.record({
      first: switches,
      also: fc.array(switches, { maxLength: 1 }),
      layer: fc.constantFrom(undefined, ...(host.layers ?? [])),
    });
    // Each write leaves settings in one layer or another for the next to meet.
    const outcomes = new Set();
    for (const { first, ...rest } of fc.sample(intents, { seed: 13, numRuns: 60 })) {
      const intent = { ...first, ...rest };
      const previewed = host.preview((await box.view()).inventory, intent);
      const written = await box.apply(intent);
      outcomes.add(written.ok && written.value.id ? 'written' : written.ok);
      if (!previewed.ok) expect(written, JSON.stringify(intent)).toEqual(worded(previewed));
      else
        expect([written.ok, (await box.view()).report], JSON.stringify(intent)).toEqual([
          true,
          host.select(previewed.value, {}),
        ]);
    }
    expect(outcomes).toContain('written');
  });

  test('undoes one change among others by its keys', async () => {
    const box = start();
    const { id } = await box.change('disable', A);
    await box.change('disable', B);
    expect(await box.undo(id)).toMatchObject({ ok: true });
    expect(reasons(await box.view())).toMatchObject({ [A]: 'advertised', [B]: 'disabled' });
    await box.change('enable', B);
    expect(reasons(await box.view())).toMatchObject({ [A]: 'advertised', [B]: 'advertised' });
  });

  test.each(['*', '__proto__', 'a"b\\c', '1', '?lpha'])(
    'switches only the skill named %s, or refuses',
    async (name) => {
      const box = start();
      box.skill(ref(name));
      const before = reasons(await box.view());
      const { ok } = await box.apply({ action: 'disable', refs: [ref(name)] });
      expect(reasons(await box.view())).toEqual(ok ? { ...before, [ref(name)]: 'disabled' } : before);
    },
  );

  test('says so, and keeps the file, where its settings are damaged', async () => {
    const box = start();
    const [{ path: file }] = (await box.change('disable', A)).edits;
    fs.writeFileSync(file, '{[( damaged');
    expect((await box.view()).inventory.state).toMatchObject({ ok: false, path: file });
    expect(await box.apply({ action: 'disable', refs: [B] })).toMatchObject({ ok: false });
    expect(fs.readFileSync(file, 'utf8')).toBe('{[( damaged');
  });
});

test("a list as JSON leaves out a host's private data", async () => {
  const box = sandbox('claude');
  box.skill('user:claude:alpha');
  expect((await box.view()).inventory.skills[0]).toHaveProperty('hostData.width');
  const { stdout } = box.cli('--json', 'list');
  expect(stdout).toContain('user:claude:alpha');
  expect(stdout).not.toContain('hostData');
});
