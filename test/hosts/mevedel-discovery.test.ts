import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { readView } from '../../src/runtime/catalog/view.ts';
import { followHost } from '../../src/runtime/features/agents/views.ts';
import { Scanner } from '../../src/runtime/scan/scanner.ts';
import { codes, failOn, intercept, reasons, setClock } from '../runtime/helpers.ts';
import { skillText } from '../support/sandbox.ts';
import { library } from './mevedel-library.ts';

const skillsOf = async (box) => (await box.view()).inventory.skills;
const refsOf = async (box) => (await skillsOf(box)).map(({ ref }) => ref);
const inRoot = (box, below) => path.join(box.rootOf('user:agents'), below);

async function read(content, folder = 'a') {
  const box = library();
  box.skill(`user:agents:${folder}`, content);
  return (await skillsOf(box))[0];
}

describe('the search', () => {
  it('covers the four roots to any depth in the order of Emacs, and names the skill that holds another', async () => {
    const refs = [
      'project:niwa:z',
      'project:agents:y',
      'user:niwa:x/x/w',
      'user:agents:a-b',
      'user:agents:a/b/c',
      'user:agents:a',
    ];
    const skills = await skillsOf(library(...refs.toReversed()));
    expect(skills.map(({ ref }) => ref)).toEqual(refs);
    expect(skills.map(({ id }) => id)).toEqual(['z', 'y', 'w', 'a-b', 'c', 'a']);
    expect(skills[4].hints).toMatchObject([
      { code: 'nested_skill', message: expect.stringContaining('user:agents:a,') },
    ]);
  });

  it('follows a linked root and file, but no linked folder', async () => {
    const box = library('user:agents:plain');
    const [one, two, three] = ['r/one', 'two', 'three'].map((name) =>
      box.write(`else/${name}/SKILL.md`, skillText({ description: 'Text.' })),
    );
    box.link(path.join(box.top, 'else/r'), box.rootOf('user:niwa'));
    box.link(path.dirname(two), inRoot(box, 'by-folder'));
    box.link(three, inRoot(box, 'by-file/SKILL.md'));
    expect((await skillsOf(box)).map(({ id, realPath }) => [id, realPath])).toEqual([
      ['one', one],
      ['by-file', three],
      ['plain', undefined],
    ]);
    expect((await box.view()).inventory.unseen).toMatchObject([{ id: 'by-folder', code: 'symlinked_folder' }]);
  });

  it("refuses a project's root that leads out of the project", async () => {
    const box = library('user:agents:a');
    box.link(box.rootOf('user:agents'), box.rootOf('project:niwa'));
    expect((await box.view()).inventory).toMatchObject({
      skills: [{ name: 'a' }],
      diagnostics: [{ code: 'blocked_path' }],
    });
  });

  it('takes the file under any letter case', async () => {
    const box = library();
    box.write(inRoot(box, 'a/skill.md'), skillText({ description: 'Found.' }));
    expect(await refsOf(box)).toEqual(['user:agents:a']);
  });

  it.each([
    ['.git/HEAD', '', 'top'],
    ['.niwa/workspace-id', '', 'top'],
    ['sub/.git', 'gitdir: ../.git/modules/sub', 'top'],
    ['sub/.git', 'gitdir: /other/.git/worktrees/sub', 'below'],
  ])('from a subfolder with %s %j finds the skill at the %s', async (marker, text, id) => {
    const box = library('project:niwa:top');
    box.write('project/sub/.niwa/skills/below/SKILL.md', skillText({ description: 'Below.' }));
    for (const file of text ? [marker, '.git/HEAD'] : [marker]) box.write(`project/${file}`, text);
    box.env.project = path.join(box.project, 'sub');
    expect(await refsOf(box)).toEqual([`project:niwa:${id}`]);
  });

  it('shows what it passes over, and finds the rest', async () => {
    const box = library('user:agents:ok', 'user:agents:shut/x');
    box.write(inRoot(box, 'lower/skills.md'), skillText({ name: 'lower', description: 'Meant.' }));
    box.write(inRoot(box, 'loose.md'), skillText({ name: 'loose', description: 'Also meant.' }));
    box.write(inRoot(box, 'README.md'), 'No skill.');
    box.write(inRoot(box, 'ok/notes/skills.md'), 'An asset.');
    box.link('nowhere', inRoot(box, 'dangling'));
    box.link('circle', inRoot(box, 'circle'));
    fs.mkdirSync(inRoot(box, 'pipe'));
    execFileSync('mkfifo', [inRoot(box, 'pipe/SKILL.md')]);
    failOn('readdirSync', inRoot(box, 'shut'));
    const { skills, unseen } = (await box.view()).inventory;
    expect(skills).toMatchObject([{ id: 'ok' }]);
    expect(unseen.map(({ name, code, description }) => [name, code, description])).toEqual([
      ['circle', 'broken_link', ''],
      ['dangling', 'broken_link', ''],
      ['loose', 'no_folder', 'Also meant.'],
      ['lower', 'wrong_file_name', 'Meant.'],
      ['pipe', 'not_a_file', ''],
      ['shut', 'unreadable', ''],
    ]);
  });

  it('reports a root that is a file, leads nowhere or cannot be read', async () => {
    const box = library('user:niwa:a', 'user:agents:b');
    box.write(box.rootOf('project:niwa'), '');
    box.link('nowhere', box.rootOf('project:agents'));
    failOn('readdirSync', box.rootOf('user:niwa'));
    expect((await box.view()).inventory).toMatchObject({
      skills: [{ id: 'b' }],
      diagnostics: [{ code: 'blocked_path' }, { code: 'blocked_path' }, { code: 'read_failed' }],
    });
  });

  it('goes 32 levels deep, and says so past them', async () => {
    const box = library(`user:agents:${'d/'.repeat(31)}in`, `user:agents:${'d/'.repeat(32)}out`);
    expect((await box.view()).inventory).toMatchObject({
      skills: [{ id: 'in' }],
      unseen: [{ id: 'out', code: 'too_deep', message: expect.stringContaining('32 levels') }],
    });
  });
});

describe('names', () => {
  it.each([
    ['project:niwa user:agents', 'niwa:r agents:r'],
    ['project:agents user:agents', 'local:r global:r'],
    ['project:niwa project:agents user:agents', 'niwa:r local-agents:r global:r'],
    ['project:niwa project:agents user:niwa user:agents', 'local-niwa:r local-agents:r global-niwa:r global-agents:r'],
  ])('in %s are %s', async (roots, names) => {
    const { report } = await library(...roots.split(' ').map((root) => `${root}:r`)).view();
    expect(report.decisions.map(({ name }) => name).join(' ')).toBe(names);
    expect(report.advertisedCount).toBe(report.totalCount);
  });

  it('go to the first valid copy in a root, even a disabled one', async () => {
    const box = library('user:agents:b/r', 'user:agents:c/r');
    box.skill('user:agents:a/r', '---\nname: r\nx: [\n---\n');
    box.skill('project:agents:r', '---\nname: r\nx: [\n---\n');
    await box.change('disable', 'user:agents:b/r');
    expect((await box.view()).report.decisions).toMatchObject([
      { reason: 'invalid' },
      { reason: 'invalid' },
      { name: 'r', reason: 'disabled' },
      { reason: 'shadowed', shadowedBy: 'user:agents:b/r' },
    ]);
  });

  it.each([
    [{ name: 'other', 'display-name': 'Shown' }, 'a', 'other', true],
    [{ name: undefined }, 'a-1', 'a-1', true],
    [{ name: '2024' }, 'a', 'a', true],
    [{ name: 'x'.repeat(64) }, 'a', 'x'.repeat(64), true],
    [{ name: 'x'.repeat(65) }, 'a', 'x'.repeat(65), false],
    [{ name: 'Upper' }, 'a', 'Upper', false],
    [{ name: undefined }, 'a_b', 'a_b', false],
    [{ name: ['b'] }, 'a', 'a', true],
  ])('%j in %s is %s, valid: %s', async (fields, folder, id, valid) => {
    expect(await read(fields, folder)).toMatchObject({ ref: `user:agents:${folder}`, id, valid });
  });
});

describe('a file', () => {
  const PLAIN = '---\nname: b\ndescription: Meant.\n---\nBody.\n';

  it.each([
    ['a BOM', `\uFEFF${PLAIN}`],
    ['CRLF', PLAIN.replaceAll('\n', '\r\n')],
    ['bare CR', PLAIN.replaceAll('\n', '\r')],
    ['UTF-16', Buffer.from(`\uFEFF${PLAIN}`, 'utf16le')],
    ['a repeated key', '---\nname: b\ndescription: Meant.\ndescription: Lost.\n---\n'],
    ['an alias', '---\nname: b\nx: &text Meant.\ndescription: *text\n---\n'],
  ])('with %s is read in full', async (_, content) => {
    expect(await read(content)).toMatchObject({ id: 'b', description: 'Meant.', valid: true, issues: [] });
  });

  it.each([
    ['a title on top', `# Title\n\n${PLAIN}`, 1, 'The title "# Title" stands above'],
    ['no --- lines', 'name: b\ndescription: Meant.\n', 1, 'between two --- lines'],
    ['mixed line ends', PLAIN.replace('\n', '\r\n'), 1, 'both CRLF and LF'],
    ['a stray colon', '---\nname: b\ndescription: Use when: asked\n---\n', 3, 'The colon'],
    ['a star', '---\nname: b\ndescription: *bold* start\n---\n', 3, 'starts with *'],
    ['no closing line', '---\nname: b\n', 1, 'never closed'],
  ])('with %s is invalid, and keeps its name', async (_, content, line, cause) => {
    expect(await read(content)).toMatchObject({
      id: 'b',
      valid: false,
      issues: [{ severity: 'error', line, message: expect.stringContaining(cause) }],
    });
  });

  it.each([
    ['---\r\nname: a\r\n---\r\n\r\nOne\r\ntwo.\r\n \r\nThree.', 'One\ntwo.', 5],
    ['---\n# nothing\n---\nOne.', 'One.', 4],
    ['---\nname: a\n---\n## One\n\nTwo.', 'One', 4],
    [`---\nname: a\n---\n${'\n'.repeat(5000)}Late.`, 'Late.', 5004],
  ])('without a description gets its first paragraph (%#)', async (content, description, line) => {
    expect(await read(content)).toMatchObject({ description, hints: [{ code: 'description_from_body', line }] });
  });

  it('is checked for hidden characters', async () => {
    expect(codes((await read(`${PLAIN}a\u200Bb`)).hints)).toEqual(['hidden_characters']);
  });

  it.each([
    [['Read', 'Bash(git add:*)'], undefined],
    ['Read', undefined],
    ['Read, Grep', 'It takes a YAML list'],
    [['Read', 'Write'], 'no such tool'],
    ['Ask(me)', 'nothing in parentheses'],
    [null, 'is empty'],
  ])('with allowed-tools %j has the fault: %s', async (tools, fault) => {
    const issues = fault ? [{ field: 'allowed-tools', line: 4, message: expect.stringContaining(fault) }] : [];
    expect(await read({ 'allowed-tools': tools })).toMatchObject({ valid: !fault, issues });
  });
});

describe('a warm scan', () => {
  const later = () => setClock(Date.now() + 5000);

  it('opens no file or folder, and offers no asset to the watcher', async () => {
    const box = library();
    box.skill('user:agents:a', { description: '審査 é 🚀' });
    box.write(inRoot(box, 'a/icons/x/1.svg'), '');
    later();
    await box.view();
    const touched = [];
    const probed = new Set();
    intercept('readdirSync', (folder) => touched.push(folder));
    intercept('openSync', (file) => file.endsWith('SKILL.md') && touched.push(file));
    const observer = { watch: (file) => probed.add(file), poll() {}, parsed: () => touched.push('parsed') };
    const { skills } = await box.host.discover(box.env, new Scanner(box.env, observer), 'full');
    expect(skills).toMatchObject([{ description: '審査 é 🚀' }]);
    expect(touched).toEqual([]);
    expect([...probed].filter((file) => file.startsWith(inRoot(box, 'a')))).toEqual([box.fileOf('user:agents:a')]);
  });

  it('finds a skill that is added among the assets', async () => {
    const box = library('user:agents:a');
    box.write(inRoot(box, 'a/x/y/1.svg'), '');
    fs.utimesSync(inRoot(box, 'a/x/y'), 1, 1);
    later();
    await box.view();
    box.skill('user:agents:a/x/y');
    expect(await refsOf(box)).toEqual(['user:agents:a/x/y', 'user:agents:a']);
  });

  it('has at most 500 characters of a body in its cache', async () => {
    const box = library();
    box.skill('user:agents:a', `---\nname: a\n---\n${'x'.repeat(500)}SECRET\n\nSECRET`);
    later();
    await box.view();
    const folder = path.join(box.home, '.cache/skilltop');
    const cached = fs.readdirSync(folder).map((name) => fs.readFileSync(path.join(folder, name), 'latin1'));
    expect(cached.join()).toContain(`"${'x'.repeat(500)}"`);
    expect(cached.join()).not.toContain('SECRET');
  });
});

it('follows edits behind links, and a skill that appears inside another', { timeout: 30_000 }, async () => {
  const box = library();
  const real = box.write('dotfiles/a.md', skillText({ description: 'One.' }));
  const state = box.write('dotfiles/state.el', '(:disabled-keys nil)');
  box.link(real, box.fileOf('user:agents:a'));
  box.link(state, box.stateFile);
  const views = [];
  const update = (discovery) => views.push(readView({ ...box, context: {} }, discovery));
  const follower = followHost(box.host, box.env, { progress() {}, failure: expect.unreachable, update });
  onTestFinished(() => follower.close());
  const eventually = (check) => vi.waitFor(() => check(views.at(-1)), { timeout: 10_000, interval: 10 });
  await eventually(() => expect(views.length).toBeGreaterThan(1));

  box.write(real, skillText({ description: 'Two.' }));
  await eventually(({ inventory }) => expect(inventory.skills[0].description).toBe('Two.'));
  box.write(state, `(:disabled-keys ("file:${real}"))`);
  await eventually((view) => expect(reasons(view)).toEqual({ 'user:agents:a': 'disabled' }));
  box.skill('user:agents:a/b');
  await eventually((view) => expect(reasons(view)['user:agents:a/b']).toBe('advertised'));
});
