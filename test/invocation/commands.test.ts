import { describe, expect, it } from 'vitest';
import { order, skills } from './helpers.ts';

const texts = ({ bodies }) => bodies.map(({ text }) => text);

describe('arguments', () => {
  it.each([
    ['<$ARGUMENTS>', 'one  "two three"', '<one  "two three">'],
    ['<$0> <$ARGUMENTS[1]> <$2>', `one "two three"`, '<one> <two three> <$2>'],
    ['<$0> <$1>', "don't go", "<don't> <go>"],
    ['<$ARGUMENTS> <$ARGUMENTS[0]>', '', '<$ARGUMENTS> <$ARGUMENTS[0]>'],
    ['$0.10, $1,000, $1k, and $0. Then $1, ok', 'x y', '$0.10, $1,000, $1k, and x. Then y, ok'],
    ['\\$1 \\$ARGUMENTS \\$other $0', 'x', '$1 $ARGUMENTS \\$other x'],
    ["`awk '{print $1}'` `\\$1` `$ARGUMENTS`", 'x y', "`awk '{print $1}'` `\\$1` `x y`"],
    ['```\necho $0\n```', 'x', '```\necho $0\n```\n\nARGUMENTS: x'],
    ['Nothing here.', 'off', 'Nothing here.\n\nARGUMENTS: off'],
    ['Only $0.', 'x y "z z"', 'Only x.\n\nARGUMENTS: y "z z"'],
    ['Fix $0.', 'a.py\nif x:\n    y  =  1', 'Fix a.py.\n\nARGUMENTS: \nif x:\n    y  =  1'],
    ['Only $1.', 'x y\n  z', 'Only y.\n\nARGUMENTS: x\n  z'],
    [
      '$10/mo $10-100 $0/$1 $0-$1 $10 $ARGUMENTS[10]/',
      'a b c d e f g h i j k',
      '$10/mo $10-100 a/b a-b k k/\n\nARGUMENTS: c d e f g h i j',
    ],
    ['<$0> <$1>', "$1 $&$'", "<$1> <$&$'>"],
    ['<$ARGUMENTS>', '-- --force', '<--force>'],
    ['<$ARGUMENTS>', '--force', '<--force>'],
  ])('%j with %j', async (body, given, sent) => {
    expect(texts(await skills({ a: body }).prepare(`$a ${given}`))).toEqual([sent]);
  });

  it.each([[['env', 'env-name']], ['env env-name'], ['env, env-name']])('takes the names in %j', async (names) => {
    const box = skills({ a: [{ arguments: names }, '$env $env-name $env-file $envy `$1`'] });
    expect(texts(await box.prepare('$a x y'))).toEqual(['x y x-file $envy `y`']);
  });

  it('argument-hint makes $N in code a placeholder', async () => {
    expect(texts(await skills({ a: [{ 'argument-hint': '[file]' }, '`cat $0`'] }).prepare('$a x'))).toEqual([
      '`cat x`',
    ]);
  });

  it('a dependency that starts like a declared name takes none', async () => {
    const box = skills({ a: [{ arguments: 'env' }, '!$env-check'], 'env-check': 'E' });
    expect(texts(await box.prepare('$a prod'))).toEqual(['E', '[skill:env-check -- attached]\n\nARGUMENTS: prod']);
  });

  it('only a command takes them', async () => {
    const box = skills({ a: 'A $ARGUMENTS !$b', b: 'B $ARGUMENTS' });
    expect(texts(await box.prepare('$a x'))).toEqual(['B $ARGUMENTS', 'A x [skill:b -- attached]']);
    expect(texts(await box.prepare('/skill:b x'))).toEqual(['B $ARGUMENTS']);
    expect(texts(await box.prepare('$b x', ['b']))).toEqual(['B x']);
  });

  it('a mention among them attaches, and counts as one', async () => {
    expect(texts(await skills({ a: '<$0> <$1>', b: 'B' }).prepare('$a -- $b x'))).toEqual([
      '<[skill:b -- attached]> <x>',
      'B',
    ]);
  });

  it('refuses those that would swell the message past its limit', async () => {
    const prepared = await skills({ a: '$0 '.repeat(5000) }).prepare(`$a ${'x'.repeat(500_000)}`);
    expect(prepared).toMatchObject({ disposition: 'blocked', skillInvocation: { failed: [{ reason: 'too_large' }] } });
  });

  it('six commands stack and share them, and a seventh is a mention', async () => {
    const ids = [...'abcdefg'];
    const box = skills(Object.fromEntries(ids.map((id) => [id, '<$ARGUMENTS>'])));
    const prepared = await box.prepare(`${ids.map((id) => `$${id}`).join(' ')} x`);
    expect(order(prepared)).toEqual(ids);
    expect(texts(prepared)).toEqual([...Array(6).fill('<[skill:g -- attached] x>'), '<$ARGUMENTS>']);
  });

  it('the text is not lost when its command fails', async () => {
    expect((await skills({ off: '', a: 'A' }).prepare('$off fix it', ['a'])).sendText).toMatch(/fix it$/);
  });
});

describe('policy', () => {
  const policy = {
    model: 'large',
    effort: 'high',
    context: 'fork',
    agent: 'explorer',
    hooks: { Stop: [{ command: 'x' }] },
  };
  const box = () => skills({ a: [policy, 'A'], plain: 'P', uses: '!$a', off: '' });

  it.each(['$a x', '$a $A x', '$a with $plain'])('%j has a sole command', async (text) => {
    expect((await box().prepare(text)).policy).toEqual(policy);
  });

  it.each(['$a $plain', '$a $off', 'use $a', '/skill:a', '$uses', '$plain'])('%j has none', async (text) => {
    const prepared = await box().prepare(text);
    expect(prepared.disposition).toBe('ready');
    expect(prepared).not.toHaveProperty('policy');
  });

  it("the model's call is a sole command, and nothing in its arguments is a request", async () => {
    const prepared = await box().call('a', '$plain /skill:plain');
    expect([prepared.policy, texts(prepared)]).toEqual([policy, ['A\n\nARGUMENTS: $plain /skill:plain']]);
    expect(prepared.skillInvocation.receipts).toMatchObject([{ invocation: 'model_tool', success: true }]);
  });
});
