import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { library, libraryOf, tree } from '../runtime/helpers.ts';
import { runInTerminal } from '../support/pty.mjs';
import { skillText } from '../support/sandbox.ts';

const text = (name, body) => skillText({ name, description: 'Reads.' }, body);
const folderOf = (box, ref) => path.dirname(box.fileOf(ref));
const notesOf = (answer) => answer.notes.join(' ');

describe('new', () => {
  test('says where the skill is shadowed, and what it shadows', () => {
    const box = library('project:maka:a', 'user:agents:b');
    expect(notesOf(box.json('new', 'a'))).toContain('shadowed by project:maka:a');
    expect(notesOf(box.json('new', 'b'))).toContain('shadows user:agents:b');
  });

  test('refuses a description that is too long for some agent', () => {
    expect(library().json('new', 'a', '--description', 'x'.repeat(1025))).toMatchObject({ reason: 'invalid' });
  });
});

describe('install', () => {
  test.each(['nowhere', '.git/config', 'here/../pdf/SKILL.md'])(
    'refuses a link to %s, which would dangle',
    (target) => {
      const box = library();
      const folder = path.dirname(box.write('away/pdf/SKILL.md', text('pdf')));
      box.write('away/pdf/.git/config', '');
      fs.symlinkSync('.', path.join(folder, 'here'));
      fs.symlinkSync(target, path.join(folder, 'notes.md'));
      expect(box.json('install', folder, '--as', 'forms')).toMatchObject({ reason: 'not_copyable' });
    },
  );

  test('leaves out a .git at any depth, and the lock of another skill', () => {
    const box = library();
    for (const name of ['lib/.git/config', 'lib/a.py', 'skill.lock.json']) box.write(`away/pdf/${name}`, '{}');
    box.cli('install', box.write('away/pdf/SKILL.md', text('pdf')), '--root', 'workspace');
    const names = fs.readdirSync(folderOf(box, 'workspace:legacy:pdf'), { recursive: true });
    expect(names.sort()).toEqual(['SKILL.md', 'lib', 'lib/a.py']);
  });
});

describe('a managed source', () => {
  function offered(...refs) {
    const box = library(...refs);
    const offer = (content) => box.write('home/.maka/skill-sources/pdf/SKILL.md', content);
    offer(text('pdf', 'First.'));
    return { ...box, offer };
  }

  test('is installed as the skills that follow it, and as no namesake', () => {
    const box = offered('user:maka:pdf');
    box.cli('install', 'pdf', '--as', 'forms');
    expect(box.json('install').sources[0].installedAs).toEqual(['workspace:legacy:forms']);
  });

  test('takes its own root by name and no other, and names the files that it does not give', () => {
    const box = offered();
    box.write('home/.maka/skill-sources/pdf/run.sh', '');
    expect(box.json('install', 'pdf', '--root', 'user:maka').ok).toBe(false);
    expect(notesOf(box.json('install', 'pdf', '--root', 'workspace:legacy'))).toContain('not run.sh');
  });

  test('does not go into a root that Maka passes over', () => {
    const box = offered('user:agents:a');
    box.link(box.rootOf('user:agents'), box.rootOf('workspace:legacy'));
    expect(box.json('install', 'pdf')).toMatchObject({ reason: 'ignored_root' });
  });

  test('does not replace a valid skill with one that Maka would skip', () => {
    const box = offered();
    box.cli('install', 'pdf');
    box.offer('No frontmatter.');
    expect(box.json('update', 'pdf')).toMatchObject({ reason: 'invalid' });
    expect(box.json('update').refs).toEqual([]);
  });

  test('is renewed after a yes, and the old text is in the trash', async () => {
    const box = offered();
    box.cli('install', 'pdf');
    box.offer(text('pdf', 'Second.'));
    const run = runInTerminal({ ...box.launch, args: [...box.launch.args, 'update'] });
    expect(await run.until('[y/N]')).toContain('+{+Second+}.');
    run.press('y\r');
    expect((await run.exited).exitCode).toBe(0);
    const trash = tree(path.join(box.home, '.local/state/skilltop/trash'));
    expect(Object.values(trash).join()).toContain('First.');
  });

  test('keeps an edit that is made while the question is open', async () => {
    const box = offered();
    box.cli('install', 'pdf');
    box.offer(text('pdf', 'Second.'));
    const run = runInTerminal({ ...box.launch, args: [...box.launch.args, 'update'] });
    await run.until('[y/N]');
    const file = box.skill('workspace:legacy:pdf', {}, 'Mine.');
    run.press('y\r');
    expect((await run.exited).exitCode).toBe(1);
    expect(fs.readFileSync(file, 'utf8')).toContain('Mine.');
  });
});

describe('remove', () => {
  test('takes invalid and unseen rows by a filter', () => {
    const box = library('user:maka:stays');
    box.skill('user:maka:bad', 'No frontmatter.');
    box.write(path.join(box.rootOf('user:maka'), 'small/skill.md'), text('small'));
    for (const filter of ['status:invalid', 'status:unseen']) box.cli('remove', '--filter', filter);
    expect(fs.readdirSync(box.rootOf('user:maka'))).toEqual(['stays']);
  });

  test('takes a filter on use, which passes over bundled skills', () => {
    const box = libraryOf('claude', 'user:claude:a', 'user:claude:b');
    const use = { type: 'tool_use', id: 't', name: 'Skill', input: { skill: 'a' } };
    const record = { type: 'assistant', timestamp: new Date().toISOString(), message: { content: [use] } };
    box.write('home/.claude/projects/p/s.jsonl', `${JSON.stringify(record)}\n`);
    expect(box.json('remove', '--filter', 'is:unused').refs).toEqual(['user:claude:b']);
  });

  test('does not pick the valid copy of an id for the invalid one', () => {
    const box = library('user:maka:a');
    box.skill('user:agents:a', 'No frontmatter.');
    expect(box.json('remove', 'a')).toMatchObject({ reason: 'ambiguous' });
  });

  test('takes a command that is called skills.md alone', () => {
    const box = libraryOf('claude');
    for (const name of ['skills', 'push']) box.write(`home/.claude/commands/git/${name}.md`, 'Do it.');
    box.cli('remove', path.join(box.home, '.claude/commands/git/skills.md'));
    expect(fs.readdirSync(path.join(box.home, '.claude/commands/git'))).toEqual(['push.md']);
  });

  test('takes nothing from behind a link to a group of skills', () => {
    const box = libraryOf('codex');
    for (const name of ['a', 'b']) box.write(`repo/${name}/SKILL.md`, text(name));
    box.link(path.join(box.top, 'repo'), path.join(box.rootOf('user:codex'), 'group'));
    const before = tree(path.join(box.top, 'repo'));
    expect(box.json('remove', 'a')).toMatchObject({ reason: 'shared_link' });
    expect(box.json('remove', 'a', 'b').moves).toHaveLength(1);
    expect(tree(path.join(box.top, 'repo'))).toEqual(before);
  });

  test('takes no folder that holds a root', () => {
    const box = library('user:maka:a');
    box.write(path.join(folderOf(box, 'user:maka:a'), 'skills/b/SKILL.md'), text('b'));
    box.link(path.join(folderOf(box, 'user:maka:a'), 'skills'), path.join(box.home, '.niwa/skills'));
    expect(box.json('remove', 'a')).toMatchObject({ reason: 'not_removable' });
  });

  test('takes a link that would lead nowhere, though the agent does not follow it', () => {
    const box = library('user:maka:a');
    box.link(folderOf(box, 'user:maka:a'), folderOf(box, 'user:agents:alias'));
    box.cli('remove', 'a');
    expect(fs.readdirSync(box.rootOf('user:agents'))).toEqual([]);
  });

  test('keeps a folder whose SKILL.md alone is a link, and names it', () => {
    const box = library('user:maka:a');
    box.link(box.fileOf('user:maka:a'), box.fileOf('user:agents:alias'));
    expect(notesOf(box.json('remove', 'user:maka:a'))).toContain('leading nowhere');
    expect(fs.readdirSync(box.rootOf('user:agents'))).toEqual(['alias']);
  });

  test('tells a dependent that breaks from one that gets the next copy', () => {
    const box = library('project:maka:a', 'user:maka:a', 'user:agents:a', 'user:maka:c');
    box.skill('user:maka:b', {}, 'First !$a.');
    box.skill('user:maka:d', {}, 'First !$c.');
    expect(box.json('remove', 'project:maka:a', 'c').notes).toEqual([
      'That breaks user:maka:d, by a !$ dependency.',
      'Another copy then serves the !$ dependency of user:maka:b.',
      'That stops shadowing user:maka:a.',
    ]);
  });
});

describe('diff', () => {
  test('tells of another encoding, and of a lost execute bit', () => {
    const box = library();
    box.skill('user:maka:a', text('a'));
    box.skill('user:agents:a', Buffer.from(`\uFEFF${text('a')}`, 'utf16le'));
    for (const [ref, mode] of Object.entries({ 'user:maka:a': 0o755, 'user:agents:a': 0o644 }))
      fs.chmodSync(box.write(path.join(folderOf(box, ref), 'run.sh'), ''), mode);
    const { stdout } = box.cli('diff', 'a');
    expect(stdout).toContain('utf-16le');
    expect(stdout).toContain('run.sh');
  });

  test.each([
    ['\uFEFFa\n', '\\u{feff}'],
    ['a\r\n', '\\r'],
  ])('shows how %j differs from plain text', (content, shown) => {
    const box = library();
    box.skill('user:maka:a', 'a\n');
    box.skill('user:agents:a', content);
    expect(box.cli('diff', 'a').stdout).toContain(shown);
  });
});

describe('edit', () => {
  function editedBy(script) {
    const box = library('user:maka:a');
    box.launch.env.EDITOR = `sh ${box.write('editor.sh', script)}`;
    return box;
  }

  test('keeps what the editor prints out of the JSON', () => {
    expect(editedBy('echo 42 bytes; echo more >> "$1"').json('edit', 'a').ok).toBe(true);
  });

  test('starts no vi where there is neither an editor nor a terminal', () => {
    const box = library('user:maka:a');
    fs.chmodSync(box.write('bin/vi', '#!/bin/sh\necho more >> "$1"'), 0o755);
    box.launch.env.PATH = `${box.top}/bin`;
    expect(box.cli('edit', 'a')).toMatchObject({ code: 1, stderr: expect.stringContaining('$EDITOR') });
  });

  test('leaves no draft and no warning where nothing was typed', () => {
    const box = editedBy('true');
    expect(box.cli('edit', 'a')).toEqual({ code: 0, stdout: 'Changed nothing.\n', stderr: '' });
    expect(fs.readdirSync(path.join(box.home, '.local/state/skilltop/drafts'))).toEqual([]);
  });

  test.each([
    ['code', '--wait'],
    ['code --wait', '--wait'],
    ['gvim', '--nofork'],
    ['ed', ''],
  ])('tells %s to wait if it opens a window', (editor, options) => {
    const box = library('user:maka:a');
    fs.chmodSync(box.write(`bin/${editor.split(' ')[0]}`, '#!/bin/sh\necho "$@" > given'), 0o755);
    box.launch.env.EDITOR = `${box.top}/bin/${editor}`;
    box.cli('edit', 'a');
    expect(fs.readFileSync(path.join(box.project, 'given'), 'utf8').replace(/ ?\/.*\n/, '')).toBe(options);
  });

  test('prints the findings that it caused, and none that the file had', () => {
    const box = editedBy('echo "See [the form](form.md)." >> "$1"');
    box.skill('user:maka:a', {}, 'See [the guide](guide.md).');
    const { stdout } = box.cli('edit', 'a');
    expect(stdout).toMatch(/SKILL\.md:6:\d+: warning: .*form\.md/);
    expect(stdout).not.toContain('guide.md');
  });

  test('leaves ctrl+c to the editor', async () => {
    const box = editedBy(`trap '' INT; echo mine >> "$1"; echo ready; read line`);
    const run = runInTerminal({ ...box.launch, args: [...box.launch.args, 'edit', 'a'] });
    await run.until('ready');
    run.press('\x03');
    await run.until('^C');
    run.press('\r');
    await run.exited;
    expect(fs.readFileSync(box.fileOf('user:maka:a'), 'utf8')).toContain('mine');
  });
});
