import fs from 'node:fs';
import { expect, test } from 'vitest';
import { tree } from '../runtime/helpers.ts';
import { skillText } from '../support/sandbox.ts';
import { withPlugins } from './libraries.ts';

const withBody = (box, name, body) =>
  box.write(`cache/kit/skills/${name}/SKILL.md`, skillText({ description: 'Helps.' }, body));
const notesOf = (box, ...args) => box.json('unpack', 'kit', ...args).notes.join('\n');

test('the refusal to disable one skill names a command that does it, and one undo takes that back', async () => {
  const box = withPlugins();
  box.write('cache/kit/skills/a/scripts/run.sh', 'true');
  const before = tree(box.at('home/.claude'));
  const [, command] = /"skilltop (unpack .*?)"/.exec(box.cli('disable', 'kit:b').stderr);
  expect(box.json(...command.split(' '))).toMatchObject({ summary: 'kept 2 skills of kit', reach: 'all' });
  expect(await box.ids()).toEqual(['a', 'c', 'small:tiny']);
  expect(tree(box.at('home/.claude/skills/a'))).toEqual(tree(box.at('cache/kit/skills/a')));
  box.cli('undo');
  expect(tree(box.at('home/.claude'))).toEqual(before);
});

test('copies go where the switch goes, and by default where the plugin is switched now', async () => {
  const box = withPlugins();
  expect(box.json('unpack', 'kit', 'b', '--scope', 'local').reach).toBe('project');
  expect(await box.row('project:claude:b')).toMatchObject({ reason: 'advertised' });
  expect(JSON.parse(box.read('user')).enabledPlugins['kit@m']).toBe(true);

  box.settle('project', { enabledPlugins: { 'idle@m': true } });
  box.cli('unpack', 'idle', 'idle:x');
  expect(JSON.parse(box.read('project')).enabledPlugins).toEqual({ 'idle@m': false });
  expect(await box.ids()).toEqual(['b', 'x', 'small:tiny']);
});

test('takes more skills from a plugin that is off, and copies none twice', async () => {
  const box = withPlugins();
  box.cli('unpack', 'kit', 'a');
  expect(notesOf(box, 'a', 'b')).toContain('You have a copy already of a.');
  expect(await box.ids()).toEqual(['a', 'b', 'small:tiny']);
});

test("a command becomes a skill, and a name that is taken gets the plugin's in front", async () => {
  const box = withPlugins();
  box.add('project:claude:a', 'Another.');
  box.described('cache/kit/commands/compact.md', 'Named as a built-in command is.');
  box.described('cache/kit/commands/git/ship.md', 'Ships.');
  expect(notesOf(box, '--except', 'b', 'c')).toContain('in front: kit-compact and kit-a.');
  expect(await box.ids()).toEqual(['git-ship', 'kit-a', 'kit-compact', 'a', 'small:tiny']);
});

test('a skill that needs its plugin is refused if it is named, and otherwise left out', async () => {
  const box = withPlugins();
  box.write('cache/kit/bin/tool.py', '');
  withBody(box, 'a', `Run "\${CLAUDE_PLUGIN_ROOT}/bin/tool.py".`);
  fs.symlinkSync('../../bin', box.at('cache/kit/skills/b/bin'));
  const before = tree(box.at('home/.claude'));
  expect(box.cli('unpack', 'kit', 'a', 'c')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('/bin/tool.py'),
  });
  expect(box.cli('unpack', 'kit', 'd').stderr).toContain('kit@m has no skill "d"');
  expect(tree(box.at('home/.claude'))).toEqual(before);
  expect(notesOf(box)).toMatch(
    /2 skills would not work as a copy: a uses .*skills\/b is not copied: bin is a link out of the folder/,
  );
  expect(await box.ids()).toEqual(['c', 'small:tiny']);
});

test('the plan tells what the copies lose', () => {
  const box = withPlugins();
  box.write('cache/kit/shared/notes.md', '');
  withBody(
    box,
    'a',
    `In a plugin, write \${CLAUDE_PLUGIN_ROOT}/example.sh. See ../b/SKILL.md and ../../shared/notes.md.`,
  );
  box.described('cache/kit/skills/c/SKILL.md', 'For some files.', { paths: 'src/**' });
  const notes = notesOf(box, '--dry-run');
  expect(notes).toContain('kit:a becomes a');
  expect(notes).toContain('hooks');
  expect(notes).toContain('CLAUDE_PLUGIN_ROOT, which is mentioned in a.');
  expect(notes).toContain('not copied: shared/notes.md.');
  expect(notes).toMatch(/the field paths .* in c\./);
  expect(notesOf(box, 'a', '--dry-run')).toContain('not copied: skills/b/SKILL.md and shared/notes.md.');
});

test("the copy of a skill at a plugin's top is no plugin itself", async () => {
  const box = withPlugins();
  box.described('cache/bare/SKILL.md', 'The only one.');
  box.cli('unpack', 'bare');
  expect(fs.readdirSync(box.at('home/.claude/skills/bare'))).toEqual(['SKILL.md']);
  expect(await box.ids()).toContain('bare');
});

test('makes no copy that the settings would keep from the model', async () => {
  const box = withPlugins();
  box.settle('managed', { strictPluginOnlyCustomization: ['skills'] });
  expect(box.cli('unpack', 'kit')).toMatchObject({ code: 1, stderr: expect.stringContaining('would load no copy') });
  box.settle('managed', { skillOverrides: { a: 'off' } });
  box.cli('unpack', 'kit', 'a');
  expect(await box.ids()).toEqual(['kit-a', 'small:tiny']);
});
