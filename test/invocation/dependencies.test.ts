import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, it } from 'vitest';
import { failures, order, skills } from './helpers.ts';

const chainOf = (length) =>
  Object.fromEntries(Array.from({ length: length + 1 }, (_, at) => [`s${at}`, at < length ? `!$s${at + 1}` : 'End']));

describe('dependencies', () => {
  it('go in first, in written order, once each', async () => {
    const prepared = await skills({
      top: 'See !$right, and\n!$left.',
      left: '!$base',
      right: '!$BASE',
      base: 'B',
    }).prepare('$top');
    expect(prepared.bodies.map(({ id, role }) => `${id} ${role}`)).toEqual([
      'base dependency',
      'right dependency',
      'left dependency',
      'top command',
    ]);
    expect(prepared.bodies[3]).toMatchObject({
      text: 'See [skill:right -- attached], and\n[skill:left -- attached].',
      requires: ['user:agents:right', 'user:agents:left'],
    });
    expect(prepared.skillInvocation.loaded).toEqual([{ id: 'top', name: 'top' }]);
  });

  it('one that is also a command takes the arguments, and still goes first', async () => {
    const { bodies } = await skills({ a: '!$b $0', b: 'B $0' }).prepare('$a $b x');
    expect(bodies.map(({ text }) => text)).toEqual(['B x', '[skill:b -- attached] x']);
  });

  it.each(['`!$b`', '```\n!$b\n```', 'x\n\n    !$b', 'wow!$b', '\\!$b', '$b', '/skill:b', '!$0', 'sudo !$'])(
    '%j makes none',
    async (body) => {
      const prepared = await skills({ a: body, b: 'B' }).prepare('$a b');
      expect(order(prepared)).toEqual(['a']);
    },
  );

  it('no argument makes one', async () => {
    expect(order(await skills({ a: '$0 $1$2', b: 'B' }).call('a', '!$b ! $b'))).toEqual(['a']);
  });

  it('one after the cut still attaches', async () => {
    expect(order(await skills({ a: `${'x'.repeat(30_000)} !$b`, b: 'B' }).prepare('$a'))).toEqual(['b', 'a']);
  });

  it.each([
    ['missing', '!$nobody', ['a', 'b', 'nobody']],
    ['disabled', '!$off', ['a', 'b', 'off']],
    ['cyclic', '!$a', ['a', 'b', 'a']],
    ['its own', '!$b', ['a', 'b', 'b']],
  ])('one that is %s blocks the whole message, even behind a mention', async (_, body, chain) => {
    const prepared = await skills({ fine: 'F', a: '!$fine !$b', b: body, off: '' }).prepare('/skill:fine use $a');
    expect(prepared).toMatchObject({ disposition: 'blocked', bodies: [] });
    expect(prepared.skillInvocation).toMatchObject({
      loaded: [],
      failed: [{ request: 'a', reason: 'dependency_failed', chain }],
      receipts: [
        { request: 'fine', success: false },
        { request: 'a', success: false },
      ],
    });
  });

  it('may go 32 deep, whichever request comes first', async () => {
    const box = skills(chainOf(33));
    expect((await box.prepare('$s1')).bodies).toHaveLength(33);
    expect(failures(await box.prepare('$s0'))).toEqual(['s0 dependency_failed']);
    expect(failures(await box.prepare('$s20 $s0'))).toEqual(['s0 dependency_failed']);
  });

  it('may make 200 bodies', async () => {
    const leaves = Array.from({ length: 199 }, (_, at) => `n${at}`);
    const box = skills({
      ...Object.fromEntries(leaves.map((id) => [id, 'x'])),
      top: leaves.map((id) => `!$${id}`).join('\n'),
      more: 'M',
    });
    expect((await box.prepare('$top')).bodies).toHaveLength(200);
    expect(await box.prepare('$top $more')).toMatchObject({ disposition: 'blocked', bodies: [] });
  });
});

describe('origin', () => {
  it.each([true, 'true', 'Yes'])(
    'disable-model-invocation: %j closes the whole graph to the model, and not to the user',
    async (value) => {
      const box = skills({ a: '!$manual', manual: [{ 'disable-model-invocation': value }, 'M'] });
      expect(failures(await box.call('manual'))).toEqual(['manual not_invocable']);
      expect(await box.call('a')).toMatchObject({
        bodies: [],
        skillInvocation: { failed: [{ reason: 'not_invocable', chain: ['a', 'manual'] }] },
      });
      expect(order(await box.prepare('$a'))).toEqual(['manual', 'a']);
    },
  );

  it.each(['user-invocable', 'User-Invocable'])('%s: false closes only the root, and only to the user', async (key) => {
    const box = skills({ a: '!$hidden', hidden: [{ [key]: false }, 'H'] });
    const prepared = await box.prepare('$a $hidden x');
    expect([failures(prepared), prepared.bodies[0].role]).toEqual([['hidden not_invocable'], 'dependency']);
    expect(order(await box.call('hidden'))).toEqual(['hidden']);
  });

  it("a project's link to a file that is no skill loads for nobody", async () => {
    const box = skills({}, 'mevedel');
    const link = box.fileOf('project:agents:leak');
    fs.mkdirSync(path.dirname(link), { recursive: true });
    fs.symlinkSync(box.write('home/notes.md', '---\ndescription: Private.\n---\nSECRET'), link);
    expect(failures(await box.call('leak'))).toEqual(['leak not_invocable']);
    expect(box.json('search', 'leak').matches).toEqual([]);
  });

  it("mevedel's canonical names pick a copy", async () => {
    const box = skills({ lint: 'GLOBAL' }, 'mevedel');
    box.skill('project:agents:lint', {}, 'LOCAL');
    expect((await box.prepare('$global:lint')).bodies[0].text).toBe('GLOBAL');
    expect((await box.prepare('use $local:lint.')).bodies[0].text).toBe('LOCAL');
  });
});
