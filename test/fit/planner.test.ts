import { describe, expect, test } from 'vitest';
import { describeNoSwitches, fitNotes } from '../../src/app/present/fit.ts';
import { reportOnFit } from '../../src/runtime/session/fit.ts';
import { alone, claudeSandbox } from '../hosts/claude-sandbox.ts';
import { HOSTS } from '../support/hosts.ts';
import { sandbox } from '../support/sandbox.ts';
import { applyFit, BUDGETED, fitIn, fitsOf, make, settingsBytes, switchesOf, words } from './libraries.ts';

const mine = (id) => `user:claude:${id}`;
const told = ({ value }) =>
  describeNoSwitches(reportOnFit(value, []), '--skip-new')
    .map(({ text }) => text)
    .join(' ');

/** Ids with the lengths of their descriptions. An entry costs its id and its description, and 5 more. */
function claudeWith(budget, lengths, settings = {}) {
  const box = claudeSandbox();
  box.settle('user', { ...alone(budget), ...settings });
  for (const [id, length] of Object.entries(lengths)) box.add(mine(id), words(length));
  return box;
}

async function applied(box, planned, context = {}) {
  expect((await applyFit(planned.value)).message).toBeUndefined();
  return (await box.view(context)).report;
}

describe('what is given up', () => {
  test('the least used goes first, and among equals the costliest', async () => {
    const box = claudeWith(400, { a: 60, b: 150, c: 60, d: 60, z: 100 });
    const refs = [mine('z')];
    expect(switchesOf(await fitIn(box, { refs }))).toEqual([`name-only ${mine('b')}`]);
    const usage = { [mine('b')]: { count: 9 }, [mine('a')]: { count: 1, last: 2 }, [mine('d')]: { count: 1, last: 1 } };
    expect(switchesOf(await fitIn(box, { refs, usage }))).toEqual([`name-only ${mine('c')}`]);
    usage[mine('c')] = { count: 2 };
    expect(switchesOf(await fitIn(box, { refs, usage }))).toEqual([`name-only ${mine('d')}`]);
  });

  test('a description too long to take any room is left alone', async () => {
    const box = claudeWith(150, { a: 900, b: 100, z: 100 });
    expect(switchesOf(await fitIn(box, { refs: [mine('z')] }))).toEqual([`name-only ${mine('b')}`]);
  });

  test('less is given up where more would let a skill that must stay take the room', async () => {
    const box = claudeWith(300, { a: 150, b: 100, c: 250 });
    box.skill(mine('z'), { description: words(120) }, '!$c');
    expect(switchesOf(await fitIn(box, { refs: [mine('z')] }))).toEqual([`name-only ${mine('a')}`]);
  });

  test('user-only comes in only where the names are too many', async () => {
    const box = claudeWith(115, { a: 20, 'a-long-name': 20, z: 100 });
    expect(switchesOf(await fitIn(box, { refs: [mine('z')] }))).toEqual([
      `name-only ${mine('a')}`,
      `user-only ${mine('a-long-name')}`,
    ]);
  });

  test('dozens of changes hold, and none is spare', async () => {
    const lengths = Object.fromEntries(Array.from({ length: 150 }, (_, at) => [`s${at}`, 10 + ((at * 37) % 400)]));
    const box = claudeWith(1500, lengths);
    const refs = ['s40', 's99'].map(mine);
    const planned = await fitIn(box, { refs });
    expect(fitsOf(await applied(box, planned), refs)).toEqual(['full', 'full']);
    const { inventory } = await box.view();
    expect(planned.value.bySwitches.switches.length).toBeGreaterThan(90);
    for (const { ref } of planned.value.bySwitches.switches) {
      const without = box.host.simulate(inventory, { action: 'enable', refs: [ref] });
      expect(fitsOf(box.host.select(without, {}), refs), ref).toContain('name_only');
    }
  });

  test('a bundled skill makes room as any other does', async () => {
    const box = claudeSandbox();
    box.add(mine('z'), words(1400));
    const planned = await fitIn(box, { refs: [mine('z')] }, { contextWindow: 240_000 });
    expect(switchesOf(planned)).toEqual(['name-only bundled:claude:dataviz']);
  });

  test("the user's unused skills go before the agent's own, and those before the used ones", async () => {
    const box = claudeSandbox();
    for (const id of ['a-used', 'idle', 'z']) box.add(mine(id), words(1000));
    const request = { refs: [mine('z')], usage: { [mine('a-used')]: { count: 1 } } };
    const { used } = (await box.view({ contextWindow: 1e6 })).report;
    const lacking = async (columns) =>
      switchesOf(await fitIn(box, request, { contextWindow: Math.ceil((used - columns) / 0.03) }));
    expect(await lacking(500)).toEqual([`name-only ${mine('idle')}`]);
    expect(await lacking(2200)).toEqual([`name-only ${mine('idle')}`, 'name-only bundled:claude:dataviz']);
  });

  test('of hundreds that are taken out, none is spare, whatever their uses', async () => {
    const box = BUDGETED.codex();
    const refs = Array.from({ length: 200 }, (_, at) => `user:agents:s${at}`);
    for (const [at, ref] of refs.entries()) box.skill(ref, { description: words(20 + ((at * 37) % 300)) });
    const usage = Object.fromEntries(refs.map((ref, at) => [ref, { count: 1 + (at % 7) }]));
    const [targets, context] = [[refs[8]], { contextWindow: 50_000 }];
    const planned = await fitIn(box, { refs: targets, usage }, context);
    expect(fitsOf(await applied(box, planned, context), targets)).toEqual(['full']);
    const { inventory } = await box.view();
    expect(planned.value.bySwitches.switches.length).toBeGreaterThan(150);
    for (const { ref } of planned.value.bySwitches.switches) {
      const without = box.host.simulate(inventory, { action: 'enable', refs: [ref] });
      expect(fitsOf(box.host.select(without, context), targets), ref).not.toEqual(['full']);
    }
  });

  test('Maka pins, and unpins others before it disables any', async () => {
    const box = BUDGETED.maka();
    const [a, b, z] = ['a', 'b', 'z'].map((id) => `user:agents:${id}`);
    for (const ref of [a, b, z]) box.skill(ref, { description: words(6000) });
    const context = { contextWindow: box.window };
    expect(switchesOf(await fitIn(box, { refs: [z] }, context))).toEqual([`pin ${z}`]);
    await make(box, { action: 'pin', refs: [a, b] });
    const usage = { [b]: { count: 1 } };
    expect(switchesOf(await fitIn(box, { refs: [z], usage }, context))).toEqual([`pin ${z}`, `unpin ${a}`]);
  });

  test('dependencies stay, at any depth and past a cycle or a missing one', async () => {
    const box = claudeWith(400, { c: 50 });
    box.skill(mine('z'), { description: words(100) }, '!$gone !$a');
    box.skill(mine('a'), { description: words(120) }, '!$z and !$b');
    box.skill(mine('b'), { description: words(120) });
    const planned = await fitIn(box, { refs: [mine('z')] });
    expect(switchesOf(planned)).toEqual([`name-only ${mine('c')}`]);
    expect(fitNotes(reportOnFit(planned.value, []))[0]).toMatch(/^z needs gone, which does not load/);
  });

  test('a switch that a higher file beats is not used', async () => {
    const box = claudeWith(300, { a: 110, b: 100, z: 100 });
    box.settle('local', { skillOverrides: { a: 'on' } });
    const planned = await fitIn(box, { refs: [mine('z')], layer: 'user' });
    expect(switchesOf(planned)).toEqual([`name-only ${mine('b')}`]);
    expect(planned.value.bySwitches.plan.edits.map((edit) => edit.path)).toEqual([
      box.at('home/.claude/settings.json'),
    ]);
  });
});

describe('plugins', () => {
  function withPlugins(budget, on) {
    const box = claudeWith(budget, { own: 10 }, { enabledPlugins: { ...alone().enabledPlugins, ...on } });
    const skills = (...ids) =>
      Object.fromEntries(ids.map((id) => [`skills/${id}/SKILL.md`, { description: words(100) }]));
    box.install({ one: skills('a', 'b'), two: skills('c', 'd') });
    return box;
  }
  const refOf = async (box, wanted) => (await box.view()).inventory.skills.find(({ id }) => id === wanted).ref;

  test('one goes as a whole and as the last resort, and one that holds targets comes on once', async () => {
    const box = withPlugins(260, { 'one@m': true });
    const refs = [await refOf(box, 'two:c'), await refOf(box, 'two:d')];
    const planned = await fitIn(box, { refs });
    expect(switchesOf(planned)).toEqual(['enable two@m', 'disable one@m']);
    expect(fitsOf(await applied(box, planned), refs)).toEqual(['full', 'full']);
  });

  test("a target's own plugin stays, with all its skills", async () => {
    const box = withPlugins(150, { 'two@m': true });
    expect(told(await fitIn(box, { refs: [await refOf(box, 'two:d')] }))).toContain('two:c must stay');
  });

  test('a copy that a plugin shadowed is minded when the plugin goes', async () => {
    const box = claudeWith(
      140,
      {},
      { enabledPlugins: { ...alone().enabledPlugins, 'one@m': true, 'two@m': true, 'end@m': true } },
    );
    const file = { 'skills/a/SKILL.md': { description: words(100) } };
    box.install({ one: file, two: {}, end: file });
    box.link('cache/one/skills/a', 'cache/two/skills/a');
    const refs = [await refOf(box, 'end:a')];
    const planned = await fitIn(box, { refs });
    expect(switchesOf(planned).sort()).toEqual(['disable one@m', 'disable two@m']);
    expect(fitsOf(await applied(box, planned), refs)).toEqual(['full']);
  });
});

describe('targets', () => {
  test('one that is off, name-only or user-only is switched on', async () => {
    const skillOverrides = { a: 'off', b: 'name-only', c: 'user-invocable-only' };
    const box = claudeWith(1000, { a: 9, b: 9, c: 9 }, { skillOverrides });
    const refs = ['a', 'b', 'c'].map(mine);
    const planned = await fitIn(box, { refs });
    expect(switchesOf(planned)).toEqual(refs.map((ref) => `enable ${ref}`));
    expect(fitsOf(await applied(box, planned), refs)).toEqual(['full', 'full', 'full']);
  });

  test.each(HOSTS.map(({ id }) => id))('with room to spare, %s only switches them on', async (hostId) => {
    const box = BUDGETED[hostId]?.() ?? sandbox(hostId);
    const { scope, source } = box.host.roots(box.env).findLast((root) => root.source === box.host.ownSource);
    const refs = ['a', 'b'].map((id) => `${scope}:${source}:${id}`);
    for (const ref of refs) box.skill(ref);
    await make(box, { action: 'disable', refs });
    const planned = await fitIn(box, { refs: [refs[0]] });
    expect(switchesOf(planned)).toEqual([`enable ${refs[0]}`]);
    expect(fitsOf(await applied(box, planned), refs)).toEqual(['full', undefined]);
  });

  test.each([
    ['manual', mine('x'), { 'disable-model-invocation': true }, 'disable-model-invocation'],
    ['dormant', mine('x'), { paths: 'src/**' }, 'src/**'],
    ['shadowed', 'project:claude:z', {}, 'comes first'],
    ['advertised', mine('x'), { description: words(2000) }, 'skillListingMaxDescChars'],
  ])('one beyond help (%s) is refused by name, and left out by default', async (reason, ref, fields, cause) => {
    const box = claudeWith(10_000, { z: 9 }, { skillOverrides: { x: 'off' } });
    box.skill(ref, fields);
    expect(await fitIn(box, { refs: [mine('z'), ref] })).toMatchObject({
      reason: 'beyond_help',
      message: expect.stringContaining(cause),
    });
    box.settle('user', alone(10_000));
    const { value } = await fitIn(box, { usage: { [ref]: { count: 1, last: Date.now() } } });
    expect(value).toMatchObject({ bySwitches: { switches: [] }, leftOut: [{ ref, reason }] });
    expect(fitNotes(reportOnFit(value, []))[0]).toContain(ref);
  });
});

describe('no plan', () => {
  test('the window and the setting that it names would each do', async () => {
    const box = claudeSandbox();
    const refs = ['a', 'b', 'c'].map(mine);
    for (const ref of refs) box.add(ref, words(1000));
    const context = { contextWindow: 50_000 };
    const planned = await fitIn(box, { refs }, context);
    expect(told(planned)).toMatch(/^No plan fits 3 targets in ~500 tokens/);
    const { window, values } = planned.value.shortfall;
    expect((await fitIn(box, { refs }, { contextWindow: window })).value.shortfall).toBeUndefined();
    expect((await fitIn(box, { refs }, { contextWindow: window - 1000 })).value.shortfall).toBeDefined();
    await make(box, { action: 'set', values });
    expect((await fitIn(box, { refs }, context)).value.shortfall).toBeUndefined();
  });

  test("Maka's clamp leaves no window that would do", async () => {
    const box = BUDGETED.maka();
    for (const id of 'abcdef') box.skill(`user:agents:${id}`, { description: words(6000) });
    expect(told(await fitIn(box, { refs: [...'abcdef'].map((id) => `user:agents:${id}`) }))).toMatch(
      /A budget of ~9\.\dk tokens would do, but no window or setting/,
    );
  });
});

test('a plan is made only if it still holds under the settings as they are by then', async () => {
  const box = claudeWith(300, { a: 110, b: 100, z: 100 });
  const planned = await fitIn(box, { refs: [mine('z')] });
  for (const settings of [alone(200), alone(900)]) {
    box.settle('user', settings);
    const bytes = settingsBytes(box);
    expect(await applyFit(planned.value)).toMatchObject({ reason: 'conflict' });
    expect(settingsBytes(box)).toEqual(bytes);
  }
  box.settle('user', alone(301));
  box.settle('local', { theme: 'dark' });
  await applied(box, planned);
  expect(JSON.parse(box.read('local'))).toEqual({ theme: 'dark', skillOverrides: { a: 'name-only' } });
});
