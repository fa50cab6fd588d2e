import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { advertisedInOrder } from '../../src/runtime/model/report.ts';
import { skillText } from '../support/sandbox.ts';
import { OWN, opencode, PROJECT, rules, USER } from './opencode-helpers.ts';

const refsIn = async (box) => (await box.decisions()).map(({ ref }) => ref);

describe('roots', () => {
  test('are searched up to the git root, and dot folders only in the shared ones', async () => {
    const box = opencode([], { [USER]: { skills: { paths: ['~/more'], urls: ['https://example.test/'] } } });
    const folders = [
      'home/.claude/skills/.a',
      'project/.agents/skills/x/b',
      `${OWN}/.c`,
      'project/sub/.opencode/skill/d',
    ];
    for (const folder of [...folders, 'home/more/e', '.claude/skills/above', 'home/.codex/skills/f']) box.add(folder);
    box.env.project = path.join(box.project, 'sub');
    expect(await refsIn(box)).toEqual([
      'user:claude:.a',
      'project:agents-up1:x/b',
      'project:opencode-skill:d',
      'config:path1:e',
    ]);
    const { inventory } = await box.view();
    expect(inventory.unseen).toMatchObject([{ name: '.c', code: 'hidden_folder' }]);
    expect(inventory.notes).toEqual([expect.stringContaining('skills.urls')]);

    fs.rmSync(path.join(box.project, '.git'), { recursive: true });
    expect(await refsIn(box)).toContain('project:claude-up2:above');
  });

  test.each([
    ['OPENCODE_DISABLE_CLAUDE_CODE_SKILLS', ['b', 'c']],
    ['OPENCODE_DISABLE_EXTERNAL_SKILLS', ['c']],
    ['OPENCODE_DISABLE_PROJECT_CONFIG', ['a', 'b']],
  ])('%s takes some away, and a note says so', async (variable, left) => {
    const box = opencode();
    for (const folder of ['.claude/skills/a', '.agents/skills/b', '.opencode/skills/c']) box.add(`project/${folder}`);
    box.env.variables[variable] = '1';
    expect((await box.decisions()).map(({ name }) => name)).toEqual(left);
    expect((await box.view()).inventory.notes[0]).toContain(variable);
  });

  test('only its own data shows that it is set up', async () => {
    const box = opencode(['foo']);
    await box.disable('foo');
    expect(box.host.isSetUp(box.env)).toBe(false);
    box.write('home/.local/share/opencode/opencode.db', '');
    expect(box.host.isSetUp(box.env)).toBe(true);
  });
});

describe('frontmatter', () => {
  const block = (yaml) => `---\nname: foo\n${yaml}\n---\nSteps.\n`;
  const read = async (content) => {
    const { inventory, report } = await opencode([], { [`${OWN}/foo/SKILL.md`]: content }).view();
    return { ...inventory.skills[1], ...report.decisions[1] };
  };

  test.each([
    [block('description: ""'), ''],
    [block('description: Use when: asked\n  twice'), 'Use when: asked\ntwice'],
    [block('description: |\n  One\n  two'), 'One\ntwo\n'],
    [block('description: Listed\ndisable-model-invocation: true'), 'Listed'],
    [`\uFEFF${block('description: Plain').replaceAll('\n', '\r\n')}`, 'Plain'],
    ['---\nname: foo\ndescription: Never closed\n', 'Never closed'],
  ])('%j is listed', async (content, description) => {
    expect(await read(content)).toMatchObject({ reason: 'advertised', description });
  });

  test.each([
    ['---\ndescription: Lost\n---\n', 'no name'],
    [`\n${block('description: Lost')}`, 'A blank line'],
    [block('description: [a, b]'), 'a list'],
    [block('description: 2024-01-01'), 'a date'],
    [block('description:'), 'no value'],
    [block('description: [beta] does x'), 'starts with ['],
    [block('description: One\ndescription: Two'), 'given twice'],
    ['---\nname: __proto__\ndescription: Lost\n---\n', '__proto__'],
  ])('%j is invalid', async (content, cause) => {
    expect(await read(content)).toMatchObject({
      reason: 'invalid',
      issues: [{ message: expect.stringContaining(cause) }],
    });
  });

  test('a skill without a description is loaded and not listed', async () => {
    expect(await read(block('other: 1'))).toMatchObject({
      valid: true,
      reason: 'manual',
      cause: expect.stringContaining('no description'),
    });
  });

  test('an alias that holds itself is harmless', async () => {
    expect(await read(block('description: Fine\nhooks: &a [*a]'))).toMatchObject({ reason: 'advertised' });
  });
});

describe('the catalog', () => {
  test('is sorted by name, escapes only the path, and has no budget', async () => {
    const box = opencode(['Zed']);
    const file = box.add(`${OWN}/a&b`, 'apple', '<b>');
    const { report } = await box.view({ contextWindow: 10 });
    const [apple, builtIn, zed] = advertisedInOrder(report);
    expect([apple.name, builtIn.name, zed.name]).toEqual(['apple', 'customize-opencode', 'Zed']);
    expect(apple.entry).toContain(`<description><b></description>\n    <location>${file.replace('&', '&amp;')}<`);
    expect([apple.cost, builtIn.cost]).toEqual([97 + 'apple<b>amp;'.length + file.length, 517]);
    expect(report).toMatchObject({ budget: null, used: 146 + 38 + apple.cost + builtIn.cost + zed.cost });
  });

  test('says of every rival that the winner is unpredictable, and counts the longest', async () => {
    const box = opencode(['foo']);
    box.add('project/.agents/skills/foo', 'foo', 'Helps. '.repeat(20));
    const cause = expect.stringContaining('unpredictable');
    expect(await box.decisions()).toMatchObject([
      { reason: 'advertised', cause },
      { reason: 'shadowed', cause },
    ]);
  });

  test('takes one file under two paths as harmless, and a file before the built-in', async () => {
    const box = opencode(['customize-opencode']);
    fs.mkdirSync(path.join(box.home, '.agents'));
    fs.symlinkSync(path.join(box.top, OWN), path.join(box.home, '.agents/skills'));
    const { report, inventory } = await box.view();
    expect(report.decisions.map(({ reason }) => reason)).toEqual(['shadowed', 'shadowed', 'advertised']);
    expect(JSON.stringify([report, inventory.skills])).not.toContain('unpredictable');
  });

  test("has the window of the config, else that of OpenCode's list of models", async () => {
    const providers = (context) => ({ p: { models: { 'a/m': { limit: { context } } } } });
    const box = opencode([], { [USER]: { model: 'p/a/m' }, 'home/.cache/opencode/models.json': providers(5000) });
    expect((await box.view()).report).toMatchObject({ model: 'p/a/m', contextWindow: 5000 });
    box.write(PROJECT, JSON.stringify({ provider: providers(7000) }));
    expect((await box.view()).report.contextWindow).toBe(7000);
  });
});

describe('permissions', () => {
  test.each([
    ['the last key wins', { [USER]: rules({ foo: 'deny', '*': 'ask', 'b?r': 'deny', FOO: 'deny' }) }, ['bar']],
    [
      'a key keeps its lowest position',
      { [USER]: rules({ foo: 'allow', '*': 'allow' }), [PROJECT]: rules({ foo: 'deny' }) },
      [],
    ],
    ['a later * for all tools wins', { [USER]: rules({ foo: 'deny' }), [PROJECT]: { permission: 'allow' } }, []],
    ['a table replaces a word', { [USER]: rules('deny'), [PROJECT]: rules({ bar: 'deny' }) }, ['bar']],
    ['many stars match quickly', { [USER]: rules({ [`${'*o'.repeat(30)}*x`]: 'deny', '*a*r': 'deny' }) }, ['bar']],
    [
      'only the default agent counts',
      { [USER]: { agent: { build: rules({ foo: 'deny' }), plan: rules('deny') } } },
      ['foo'],
    ],
    [
      'an agent in Markdown counts',
      { [USER]: { default_agent: 'a' }, 'project/.opencode/agents/a.md': skillText(rules({ bar: 'deny' })) },
      ['bar'],
    ],
  ])('%s', async (_, files, off) => {
    expect(await opencode(['foo', 'bar', 'o'.repeat(60)], files).off()).toEqual(off);
  });

  test('a disabled skill names its rule and file', async () => {
    const [{ cause }] = await opencode(['foo'], { [PROJECT]: rules({ 'f*': 'deny' }) }).decisions();
    expect(cause).toContain('"f*": "deny" in opencode.json');
  });
});
