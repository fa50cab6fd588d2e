import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { Scanner } from '../../src/runtime/scan/scanner.ts';
import { skillText } from '../support/sandbox.ts';
import { codex } from './codex-helpers.ts';

const PLAIN = skillText({ description: 'Helps.' });
const unseenIn = ({ inventory }) => Object.fromEntries(inventory.unseen.map(({ id, code }) => [id, code]));

describe('roots', () => {
  test('reach from the start folder up to the project root, and no further', async () => {
    const box = codex();
    box.write('project/.git/HEAD', '');
    for (const folder of ['.', 'project', 'project/app', 'project/app/below'])
      for (const kind of ['agents', 'codex']) box.write(`${folder}/.${kind}/skills/a/SKILL.md`, PLAIN);
    box.env.project = path.join(box.project, 'app');
    expect(Object.keys(await box.reasons()).sort()).toEqual([
      'project:agents-up1:a',
      'project:agents:a',
      'project:codex-up1:a',
      'project:codex:a',
    ]);
    fs.rmSync(path.join(box.project, '.git/HEAD'));
    expect(Object.keys(await box.reasons()).sort()).toEqual([
      'project:agents-up1:a',
      'project:agents:a',
      'project:codex:a',
    ]);
    box.writeState('project_root_markers = []');
    expect(Object.keys(await box.reasons()).sort()).toEqual(['project:agents:a', 'project:codex:a']);
  });

  test("in the home folder are only the user's, and CODEX_HOME moves Codex's own", async () => {
    const box = codex();
    for (const root of ['home/.agents', 'home/.codex', 'moved'])
      box.write(`${root}/skills/${root.slice(-5)}/SKILL.md`, PLAIN);
    box.env.project = undefined;
    expect(Object.keys(await box.reasons())).toEqual(['user:codex:codex', 'user:agents:gents']);
    Object.assign(box.env, { project: box.project, variables: { CODEX_HOME: path.join(box.top, 'moved') } });
    expect(Object.keys(await box.reasons())).toEqual(['user:agents:gents', 'user:codex:moved']);
  });

  test('say so while the bundled skills are not unpacked', async () => {
    const box = codex();
    expect((await box.view()).inventory.notes).toEqual([expect.stringContaining('first run')]);
    box.skill('system:bundled:a');
    expect((await box.view()).inventory).toMatchObject({
      notes: [],
      unseen: [],
      skills: [{ ref: 'system:bundled:a' }],
    });
  });

  test('do not show the bundled skills as unseen, even through a link', async () => {
    const box = codex();
    box.skill('system:bundled:a');
    box.link('home/.agents/skills', 'home/.codex/skills');
    expect((await box.view()).inventory).toMatchObject({ unseen: [], skills: [{ ref: 'system:bundled:a' }] });
  });

  test('that are files are reported', async () => {
    const box = codex();
    box.write('home/.agents/skills', '');
    expect((await box.view()).inventory.diagnostics).toMatchObject([{ source: 'agents', code: 'blocked_path' }]);
  });
});

describe('the walk', () => {
  test('goes six levels down and into skills, and names what it passes over', async () => {
    const box = codex();
    for (const key of ['a', 'a/in', '1/2/3/4/5/six', '1/2/3/4/5/6/seven', '.drafts/dot'])
      box.skill(`user:agents:${key}`);
    box.write('home/.agents/skills/lower/skill.md', PLAIN);
    const view = await box.view();
    expect(view.inventory.skills.map(({ ref }) => ref)).toEqual([
      'user:agents:a',
      'user:agents:a/in',
      'user:agents:1/2/3/4/5/six',
    ]);
    expect(view.inventory.skills[1].hints[0].message).toContain('inside the skill user:agents:a,');
    expect(unseenIn(view)).toEqual({ seven: 'too_deep', dot: 'hidden_folder', lower: 'wrong_file_name' });
  });

  test('follows links to folders but not to files, and lists one file once', async () => {
    const box = codex();
    const root = 'home/.agents/skills';
    box.write('store/real/SKILL.md', PLAIN);
    for (const link of [`${root}/first`, `${root}/second`, 'project/.agents/skills/later'])
      box.link(link, 'store/real');
    box.link(`${root}/file/SKILL.md`, 'store/real/SKILL.md');
    box.link(`${root}/loop`, root);
    box.link(`${root}/gone`, 'nowhere');
    const view = await box.view();
    expect(view.report.decisions).toMatchObject([
      { ref: 'project:agents:later', shadowedBy: 'user:agents:first' },
      { id: 'real', entry: expect.stringMatching(/\/first\/SKILL.md\)$/) },
    ]);
    expect(unseenIn(view)).toEqual({ second: 'same_folder', file: 'symlinked_file', gone: 'broken_link' });
  });

  test('ends at 2,000 folders, the root included', async () => {
    const box = codex();
    for (let n = 0; n < 1998; n++) fs.mkdirSync(path.join(box.rootOf('user:agents'), `a${n}`), { recursive: true });
    box.skill('user:agents:last');
    box.skill('user:agents:past');
    const view = await box.view();
    expect(view.inventory.skills.map(({ id }) => id)).toEqual(['last']);
    expect(unseenIn(view)).toEqual({ past: 'folder_limit' });
    expect(view.inventory.notes).toContainEqual(expect.stringContaining('more than the 2,000 folders'));
  });

  test("ends at 20,000 entries, which one skill's assets can use up", { timeout: 60_000 }, async () => {
    const box = codex();
    const [first] = ['a', 'b', 'c'].map((id) => box.skill(`user:agents:${id}`));
    for (let n = 0; n < 19_995; n++) fs.linkSync(first, `${first}.${n}`);
    const view = await box.view();
    expect(view.inventory.skills.map(({ id }) => id)).toEqual(['a', 'b']);
    expect(unseenIn(view)).toEqual({ c: 'entry_limit' });
  });

  test('parses nothing that it has seen', async () => {
    const box = codex();
    box.skill('user:agents:a');
    await new Promise((settled) => setTimeout(settled, 50));
    let parsed = 0;
    for (const _ of [1, 2])
      await box.host.discover(box.env, new Scanner(box.env, { watch() {}, poll() {}, parsed: () => parsed++ }), 'head');
    expect(parsed).toBe(1);
  });
});

describe('frontmatter', () => {
  async function read(content) {
    const box = codex();
    box.skill('user:agents:folder', content);
    return (await box.view()).inventory.skills[0];
  }
  const block = (yaml) => `---\n${yaml}\n---\n`;

  test.each([
    ['description: Use when: asked # why', 'folder', 'Use when: asked', ['repaired_yaml']],
    ['description: [draft] notes', 'folder', '[draft] notes', ['repaired_yaml']],
    ['description: Fine\nargument-hint: [file] [line]', 'folder', 'Fine', ['repaired_yaml']],
    ['name: 007\ndescription: 1.10', '007', '1.10', []],
    ['name: " Two   Words "\ndescription: |\n  One\n  two', 'Two Words', 'One two', []],
    ['description: "Not\nindented"', 'folder', 'Not indented', []],
    ['description: Posts to #ops', 'folder', 'Posts to', ['comment_in_value']],
    ['description: Fine\r\nother: 1\r\nother: 2\r', 'folder', 'Fine', []],
  ])('reads %j', async (yaml, id, description, hints) => {
    const skill = await read(block(yaml));
    expect(skill).toMatchObject({ valid: true, id, description });
    expect(skill.hints.map(({ code }) => code)).toEqual(hints);
  });

  test.each([
    [block('name: a'), 1, 'no description'],
    [block(`description: Fine\nname: ${'n'.repeat(65)}`), 3, '64 characters'],
    [block('description: [a, b]'), 2, 'description must be text'],
    [block('description: "a" and b'), 2, 'quotes in description'],
    [block('description: When: asked\n  twice'), 2, 'colon'],
    [block('description: a\ndescription: b'), 3, 'given twice'],
    [block('description: a\nmetadata: text'), 3, 'metadata must be a mapping'],
    [block('name: a\ndescription: \x1B[31m'), 3, 'control character'],
    [`\uFEFF${block('description: a')}`, 1, 'byte order mark'],
    [`\n${block('description: a')}`, 1, 'blank line'],
    ['---\ndescription: a\n', 1, 'never closed'],
    [Buffer.from(`${block('description: a')}caf\xE9`, 'latin1'), 4, 'not UTF-8'],
  ])('refuses %j', async (content, line, cause) => {
    expect(await read(content)).toMatchObject({
      valid: false,
      issues: [{ line, message: expect.stringContaining(cause) }],
    });
  });

  test('lists a skill with disable-model-invocation, and keeps the trait', async () => {
    const box = codex();
    box.skill('user:agents:a', { 'disable-model-invocation': true });
    const { inventory, report } = await box.view();
    expect(inventory.skills).toMatchObject([
      { traits: { userOnly: true }, hints: [{ code: 'foreign_field', line: 4 }] },
    ]);
    expect(report.advertisedCount).toBe(1);
  });
});

test('a sidecar hides a skill or excludes it, unless anything in it is wrong', async () => {
  const box = codex();
  const policies = {
    hidden: 'allow_implicit_invocation: false',
    quoted: 'allow_implicit_invocation: "false"',
    spoilt: 'allow_implicit_invocation: false\ninterface: text',
    theirs: 'products: [chatgpt]',
    ours: 'products: [chatgpt, codex]',
  };
  for (const [id, policy] of Object.entries(policies)) {
    box.skill(`user:agents:${id}`);
    box.write(`home/.agents/skills/${id}/agents/openai.yaml`, `policy:\n  ${policy}\n`);
  }
  const view = await box.view();
  expect(view.report.decisions.map(({ id, reason }) => `${id} ${reason}`)).toEqual([
    'hidden manual',
    'ours advertised',
    'quoted advertised',
    'spoilt advertised',
  ]);
  expect(view.inventory.skills[0]).toMatchObject({ mode: 'user-only', enabled: true });
  expect(view.inventory.skills[2].hints[0].message).toContain(
    'line 2, allow_implicit_invocation must be true or false',
  );
  expect(unseenIn(view)).toEqual({ theirs: 'other_product' });
});

describe('plugins', () => {
  test('count in their highest version, and only when enabled', async () => {
    const box = codex();
    for (const version of ['1.9.0', '1.10.0', '1.10.0-rc.1']) box.plugin(`m/kit/${version}`, ['a'], { name: 'tools' });
    box.plugin('m/off/1', ['b']);
    box.writeState('plugins."kit@m".enabled = true');
    expect((await box.view()).report.decisions).toMatchObject([
      { ref: 'plugin:off@m:b', reason: 'disabled', cause: 'Its plugin, off@m, is not enabled.' },
      { ref: 'plugin:kit@m:a', entry: '- tools:a: (file: r0/kit/1.10.0/skills/a/SKILL.md)' },
    ]);
  });

  test('lend their name to a skill that is linked out of a checkout', async () => {
    const box = codex();
    box.write('checkout/.claude-plugin/plugin.json', '{"name":"kit"}');
    box.write('checkout/skills/a/SKILL.md', PLAIN);
    box.link('home/.agents/skills/a', 'checkout/skills/a');
    expect((await box.view()).inventory.skills).toMatchObject([{ ref: 'user:agents:a', id: 'kit:a' }]);
  });
});

test('is set up by what Codex writes, and not by what skilltop does', async () => {
  const box = codex();
  box.skill('user:agents:a');
  await box.disable('user:agents:a');
  expect(box.host.isSetUp(box.env)).toBe(false);
  box.write('home/.codex/installation_id', '');
  expect(box.host.isSetUp(box.env)).toBe(true);
});
