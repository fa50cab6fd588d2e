import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { library, libraryOf, tree } from '../runtime/helpers.ts';
import { HOSTS } from '../support/hosts.ts';
import { skillText } from '../support/sandbox.ts';

const files = (box) => Object.entries(tree(box.top)).filter(([name]) => !name.includes('.local'));
const skillOf = (box, id) => box.json('list').skills.find((skill) => skill.id === id);
const folderOf = (box, ref) => path.dirname(box.fileOf(ref));

describe('new', () => {
  test.each(HOSTS)('makes a skill that $label lists, and undo leaves no trace', ({ id }) => {
    const box = libraryOf(id);
    const before = files(box);
    const description = 'Use when: "asked" #1';
    expect(box.json('new', '123', '--description', description).entered).toHaveLength(1);
    expect(skillOf(box, '123')).toMatchObject({ description, valid: true, issues: [], hints: [] });
    box.cli('undo');
    expect(files(box)).toEqual(before);
  });

  test.each(['../out', 'a/b', '.', '', 'Two Words', 'x'.repeat(65)])('refuses the name "%s"', (name) => {
    expect(library().json('new', name)).toMatchObject({ reason: 'bad_name' });
  });

  test('writes dashes so that Claude Code reads past them, and says where it passes over a name', () => {
    const box = libraryOf('claude');
    box.cli('new', 'a', '--description', 'Before --- after');
    expect(box.json('budget').decisions.find(({ id }) => id === 'a').entry).toBe('- a: Before --- after');
    expect(box.json('new', 'synced').notes).toEqual([expect.stringContaining('reserved')]);
  });

  test('takes a root, but none that the agent would pass over', () => {
    const box = library();
    expect(box.json('new', 'a', '--root', 'project:agents').refs).toEqual(['project:agents:a']);
    expect(box.json('new', 'a', '--root', 'project:agents')).toMatchObject({ reason: 'exists' });
    expect(box.json('new', 'a', '--root', '../x')).toMatchObject({ reason: 'no_root' });
    expect(libraryOf('gemini').json('new', 'a', '--scope', 'project')).toMatchObject({ reason: 'ignored_root' });
  });
});

describe('install', () => {
  function withFolder() {
    const box = library();
    const folder = path.dirname(box.write('away/pdf/SKILL.md', skillText({ name: 'pdf', description: 'Reads.' })));
    return { ...box, folder };
  }

  test('copies a folder with its modes and inner links, and without .git', () => {
    const box = withFolder();
    fs.chmodSync(box.write('away/pdf/run.sh', '#!/bin/sh\n'), 0o750);
    box.link('run.sh', path.join(box.folder, 'go'));
    const expected = tree(box.folder);
    box.write('away/pdf/.git/config', '');
    box.cli('install', '../away/pdf', '--as', 'forms');
    expect(tree(folderOf(box, 'user:maka:forms'))).toEqual(expected);
    expect(fs.statSync(path.join(folderOf(box, 'user:maka:forms'), 'go')).mode & 0o777).toBe(0o750);
  });

  test.each(['../../home/.ssh/id', '/etc/passwd'])('refuses a link to %s', (target) => {
    const box = withFolder();
    box.link(target, path.join(box.folder, 'notes.md'));
    expect(box.json('install', box.folder)).toMatchObject({ reason: 'not_copyable' });
  });

  test('warns of a namesake by the name in the file', () => {
    const box = libraryOf('opencode', 'user:agents:pdf');
    const source = box.write('away/other/SKILL.md', skillText({ name: 'pdf', description: 'Reads.' }));
    expect(box.json('install', source, '--dry-run').notes).toContain(
      'OpenCode has that name already, as user:agents:pdf.',
    );
  });

  test('refuses a name that leaves the root, and a skill that the agent would skip', () => {
    const box = withFolder();
    expect(box.json('install', box.folder, '--as', '../out')).toMatchObject({ reason: 'bad_name' });
    box.write('away/pdf/SKILL.md', 'No frontmatter.');
    expect(box.json('install', box.folder)).toMatchObject({ reason: 'invalid' });
  });
});

describe('a managed skill', () => {
  const REF = 'workspace:legacy:pdf';

  function installed() {
    const box = library();
    const offer = (body) =>
      box.write('home/.maka/skill-sources/pdf/SKILL.md', skillText({ name: 'pdf', description: 'Reads.' }, body));
    offer('First.');
    expect(box.json('install').sources).toMatchObject([{ id: 'pdf', installedAs: [] }]);
    box.cli('install', 'pdf');
    return { ...box, offer, status: () => skillOf(box, 'pdf').provenance.updateStatus };
  }

  test('is renewed with its lock and baseline, keeps added files, and is undone', () => {
    const box = installed();
    expect(box.status()).toBe('up_to_date');
    const notes = box.write(path.join(folderOf(box, REF), 'notes.md'), 'mine');
    box.offer('Second.');
    const before = files(box);
    expect(box.cli('update').stdout).toContain('-First.\n+Second.');
    expect(box.status()).toBe('up_to_date');
    expect(tree(folderOf(box, REF))['.maka/baseline/SKILL.md']).toContain('Second.');
    expect(fs.readFileSync(notes, 'utf8')).toBe('mine');
    box.cli('undo');
    expect(files(box)).toEqual(before);
  });

  test('is not renewed over a local edit of the same place', () => {
    const box = installed();
    fs.appendFileSync(box.fileOf(REF), 'My step.\n');
    box.offer('Second.');
    const before = files(box);
    expect(box.json('update', 'pdf')).toMatchObject({ reason: 'conflict' });
    expect(files(box)).toEqual(before);
  });

  test('keeps a local edit that is in no conflict, against its baseline', () => {
    const box = installed();
    const file = box.fileOf(REF);
    fs.writeFileSync(file, fs.readFileSync(file, 'utf8').replace('Reads.', 'Mine.'));
    box.launch.env.PATH = process.env.PATH;
    for (const body of ['Second.', 'Third.']) {
      box.offer(body);
      expect(box.cli('update').code).toBe(0);
      expect(fs.readFileSync(file, 'utf8')).toBe(skillText({ name: 'pdf', description: 'Mine.' }, body));
    }
    expect(box.status()).toBe('local_modified');
  });
});

describe('remove', () => {
  test('names dependents and the copy that takes over, and is undone', () => {
    const box = library('user:maka:a', 'user:agents:a');
    box.skill('user:maka:b', {}, 'First !$a.');
    const before = files(box);
    const { notes, entered } = box.json('remove', 'user:maka:a');
    expect(notes.join(' ')).toMatch(/dependency of user:maka:b.*stops shadowing user:agents:a/);
    expect(entered).toEqual(['user:agents:a']);
    box.cli('undo');
    expect(files(box)).toEqual(before);
  });

  test('takes only the link where it is one', () => {
    const box = libraryOf('codex', 'user:agents:a');
    box.link(folderOf(box, 'user:agents:a'), folderOf(box, 'user:codex:a'));
    expect(box.json('remove', 'user:agents:a')).toMatchObject({ reason: 'same_file' });
    expect(box.json('remove', 'user:codex:a').ok).toBe(true);
    expect(tree(box.rootOf('user:codex'))).toEqual({});
    expect(skillOf(box, 'a').ref).toBe('user:agents:a');
  });

  test('never takes one name of a linked root for a duplicate', () => {
    const box = libraryOf('mevedel', 'user:agents:a');
    box.link(box.rootOf('user:agents'), box.rootOf('user:niwa'));
    for (const ref of ['user:agents:a', 'user:niwa:a'])
      expect(box.json('remove', ref)).toMatchObject({ reason: 'same_file' });
    expect(box.json('remove', 'user:agents:a', 'user:niwa:a').moves).toHaveLength(1);
  });

  test("takes a file alone where the folder is not the skill's", () => {
    const box = libraryOf('claude');
    for (const name of ['skills.md', 'deploy.md']) box.write(`home/.claude/commands/team/${name}`, 'Steps.');
    box.cli('remove', 'team:skills');
    expect(fs.readdirSync(path.join(box.home, '.claude/commands/team'))).toEqual(['deploy.md']);
  });

  test('takes a file in a root alone, and a broken link', () => {
    const box = libraryOf('gemini', 'user:gemini:stays');
    const root = box.rootOf('user:gemini');
    box.write(path.join(root, 'SKILL.md'), skillText({ name: 'loose', description: 'Loose.' }));
    box.link('nowhere', path.join(root, 'broken'));
    expect(box.json('remove', 'loose', 'broken').ok).toBe(true);
    expect(fs.readdirSync(root)).toEqual(['stays']);
    expect(box.json('remove', 'skill-creator')).toMatchObject({ reason: 'not_removable' });
  });
});

test('diff marks identical copies, and shows how the others differ', () => {
  const box = library('project:maka:a', 'user:maka:a');
  box.skill('user:agents:a', {}, 'Another way.');
  box.write(path.join(folderOf(box, 'user:maka:a'), 'extra.md'), '');
  expect(box.json('diff', 'a').comparisons).toMatchObject([
    {
      left: 'project:maka:a',
      right: 'user:maka:a',
      likeness: 'identical',
      otherFiles: [{ name: 'extra.md', only: 'right' }],
    },
    { right: 'user:agents:a', likeness: 'differs', diff: expect.stringContaining('+Another way.') },
  ]);
});

describe('edit', () => {
  const REF = 'user:maka:a $(touch run) b';

  function editedBy(script) {
    const box = library();
    box.skill(REF, { name: 'a' });
    box.launch.env.EDITOR = `sh ${box.write('editor.sh', script.replace('REAL', `'${box.fileOf(REF)}'`))}`;
    return box;
  }

  test('saves as one change, gives the new verdict, and is undone', () => {
    const box = editedBy('echo broken > "$1"');
    const before = files(box);
    expect(box.json('edit', REF, '--dry-run').diff).toContain('+broken');
    expect(box.json('edit', REF)).toMatchObject({ status: 'invalid', left: [REF] });
    box.cli('undo');
    expect(files(box)).toEqual(before);
  });

  test.each([
    ['the file changed meanwhile', 'echo mine > "$1"; echo theirs > REAL'],
    ['the editor failed', 'echo mine > "$1"; exit 1'],
  ])('keeps the text where %s', (_, script) => {
    const box = editedBy(script);
    const [, draft] = /Your text is in ~(.*)\./.exec(box.cli('edit', REF).stderr);
    expect(fs.readFileSync(box.home + draft, 'utf8')).toBe('mine\n');
    expect(fs.readFileSync(box.fileOf(REF), 'utf8')).not.toBe('mine\n');
  });
});
