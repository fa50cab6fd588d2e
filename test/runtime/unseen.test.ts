import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, it } from 'vitest';
import { Scanner } from '../../src/runtime/skills/scanner.ts';
import { skillText } from '../support/sandbox.ts';
import { failOn, library, reasons } from './helpers.ts';

const TEXT = skillText({ name: 'Lost', description: 'Never read.' });

async function unseenAfter(arrange) {
  const box = library('user:maka:good');
  arrange(box, (below) => path.join(box.rootOf('user:maka'), below));
  const view = await box.view();
  expect(reasons(view)).toEqual({ 'user:maka:good': 'advertised' });
  return view.inventory.unseen;
}

it.each([
  ['lost/SKILL.md.txt', 'wrong_file_name', 'lost'],
  ['lost/SKILLS.md', 'wrong_file_name', 'lost'],
  ['team/lost/SKILL.md', 'too_deep', 'lost'],
  ['repo/plugins/x/skills/lost/SKILL.md', 'too_deep', 'lost'],
  ['lost.md', 'no_folder', 'lost.md'],
  ['SKILL.md', 'no_folder', 'SKILL.md'],
])('lists %s as %s, with its labels', async (file, code, id) => {
  const unseen = await unseenAfter((box, at) => box.write(at(file), TEXT));
  expect(unseen).toMatchObject([{ id, code, name: 'Lost', description: 'Never read.', scope: 'user', source: 'maka' }]);
});

it.runIf(process.platform === 'linux')('lists a lower-case skill.md, with the name that would work', async () => {
  const unseen = await unseenAfter((box, at) => box.write(at('lost/skill.md'), TEXT));
  expect(unseen).toMatchObject([{ code: 'wrong_file_name', remedy: 'Rename it to SKILL.md.' }]);
});

it.each([
  ['symlinked_folder', 'Lost', (box, at) => box.link(path.dirname(box.write('real/SKILL.md', TEXT)), at('lost'))],
  ['symlinked_file', 'Lost', (box, at) => box.link(box.write('real/SKILL.md', TEXT), at('lost/SKILL.md'))],
  ['broken_link', 'lost', (box, at) => box.link('gone', at('lost'))],
  ['broken_link', 'lost', (box, at) => box.link('lost', at('lost'))],
  ['not_a_file', 'lost', (_box, at) => fs.mkdirSync(at('lost/SKILL.md'), { recursive: true })],
  ['not_a_file', 'lost', (box, at) => box.write(at('lost/a'), '') && execFileSync('mkfifo', [at('lost/SKILL.md')])],
  ['unreadable', 'lost', (box, at) => failOn('openSync', box.write(at('lost/SKILL.md'), TEXT))],
  ['unreadable', 'lost', (box, at) => failOn('readdirSync', path.dirname(box.write(at('lost/a'), '')))],
])('lists a skill as %s (case %#)', async (code, name, arrange) => {
  expect(await unseenAfter(arrange)).toMatchObject([{ id: 'lost', code, name }]);
});

it.each([
  ['README.md', '# My skills'],
  ['.DS_Store', ''],
  ['notes/todo.txt', ''],
  ['good/examples/SKILL.md', TEXT],
  ['tool/node_modules/dep/SKILL.md', TEXT],
  ['node_modules/dep/SKILL.md', TEXT],
  ['.git/refs/heads/skill.md', ''],
])('does not take %s for a skill', async (file, content) => {
  expect(await unseenAfter((box, at) => box.write(at(file), content))).toEqual([]);
});

it("never looks at a skill's assets", async () => {
  const box = library('user:maka:a');
  const folder = path.dirname(box.fileOf('user:maka:a'));
  box.write(path.join(folder, 'assets/icon.svg'), '');
  const probed = [];
  await box.host.discover(box.env, new Scanner(box.env, { probed: (file) => probed.push(file), parsed() {} }), 'full');
  expect(probed.filter((file) => file.startsWith(folder))).toEqual([box.fileOf('user:maka:a')]);
});
