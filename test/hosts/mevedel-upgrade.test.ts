// What mevedel and earlier releases of skilltop left behind.
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, it } from 'vitest';
import { reasons } from '../runtime/helpers.ts';
import { skillText } from '../support/sandbox.ts';
import { library } from './mevedel-library.ts';

const OLD_STATE = 'home/.mevedel/skills-state.el';
const put = (box, folder) =>
  box.write(`${folder}/SKILL.md`, skillText({ name: path.basename(folder), description: 'Does it.' }));

it('takes either name for the agent, and stores the old one', () => {
  const box = library('user:agents:a');
  expect(box.json('disable', 'a', '--host', 'niwa')).toMatchObject({ host: 'mevedel', refs: ['user:agents:a'] });
  expect(box.json('list', '--host', 'mevedel').skills).toMatchObject([{ status: 'disabled' }]);
});

it.each(['niwa', 'mevedel'])('takes %s in skilltop.yaml', (name) => {
  const box = library('project:agents:a', 'project:agents:b');
  box.write('project/skilltop.yaml', `agents:\n  ${name}:\nprofiles:\n  one: ["a (${name})"]\n`);
  expect(box.json('check').agents).toMatchObject([{ host: 'mevedel' }]);
  box.cli('profile', 'use', 'one');
  expect(box.json('list', 'is:disabled').skills).toMatchObject([{ id: 'b' }]);
});

it('says niwa wherever the user reads or pastes its name', () => {
  const box = library('project:agents:a', 'project:niwa:a');
  put(box, 'home/.claude/skills/far');
  const commands = [['why', 'far'], ['check'], ['doctor'], ['profile', 'save', 'all'], ['list', '--host', 'none']];
  for (const words of [...commands, ['agents', 'only:none']]) {
    const { stdout, stderr } = box.cli(...words);
    expect(stdout + stderr).toContain('niwa');
    expect(stdout + stderr).not.toContain('mevedel');
  }
  for (const filter of ['only:niwa', 'only:mevedel', 'niwa:whole'])
    expect(box.cli('agents', filter).stdout).toMatch(/^a .*whole/m);
});

it('shows the skills in .mevedel as unseen, and says where they belong', async () => {
  const box = library();
  for (const folder of ['project/.mevedel/skills/p', 'home/.mevedel/skills/m']) put(box, folder);
  expect((await box.view()).inventory).toMatchObject({
    skills: [],
    unseen: [
      { id: 'p', code: 'former_root', remedy: 'Move its skills to .niwa/skills.' },
      { id: 'm', code: 'former_root', remedy: 'Move its skills to ~/.niwa/skills.' },
    ],
  });
  box.link('.mevedel', path.join(box.home, '.niwa'));
  expect((await box.view()).inventory).toMatchObject({ skills: [{ ref: 'user:niwa:m' }], unseen: [{ id: 'p' }] });
});

it('names the skills that an old state file had off, until they are off again', async () => {
  const box = library('user:agents:a', 'user:agents:b', 'user:niwa:moved', 'project:niwa:p');
  const files = [box.fileOf('user:agents:a'), path.join(box.home, '.mevedel/skills/moved/SKILL.md')];
  box.write(OLD_STATE, `(:disabled-keys (${files.map((file) => `"file:${file}"`).join(' ')}))`);
  box.write('project/.mevedel/skills-state.el', '(:disabled-keys ("workspace:.mevedel/skills/p/SKILL.md"))');
  const view = await box.view();
  expect(new Set(Object.values(reasons(view)))).toEqual(new Set(['advertised']));
  expect(view.inventory.notes).toEqual([
    expect.stringContaining(
      'no longer reads ~/.mevedel/skills-state.el, which had moved and a off. Disable them again',
    ),
    expect.stringContaining('no longer reads .mevedel/skills-state.el, which had p off.'),
  ]);
  expect(box.cli('list').stdout).toContain('no longer reads ~/.mevedel/skills-state.el');
  await box.change('disable', 'user:agents:a', 'user:niwa:moved', 'project:niwa:p');
  expect((await box.view()).inventory.notes).toBeUndefined();
});

/** What 0.2.0 wrote for two disables in /tmp/then. The fields that 0.3.0 and 0.4.0 add are given apart. */
function recordedJournal(box, first, second) {
  const digests = [
    'sha256:1fd84aa4cb34fede7c42a4c742635443ecdf51c593a5fd4f240520bfc600e06c',
    'sha256:73d6b90fb4b582f026d45ffe04dfa3840f6fd4f5f94daf322f11e833845e9427',
  ];
  const change = (id, ref, key, file) => [
    {
      ...{ version: 2, type: 'change', id, ts: 1798913134996, host: 'mevedel', project: box.project, options: {} },
      ...{ action: 'disable', subject: ref.at(-1), refs: [ref] },
      files: [
        {
          path: path.join(box.top, OLD_STATE),
          keys: [{ path: ['disabled-keys', key], after: true }],
          createdFolders: [],
          ...file,
        },
      ],
    },
    { version: 2, type: 'applied', of: id },
  ];
  return [
    ...change('1', 'user:agents:a', KEYS[0], { before: null, after: digests[0], pieces: [], ...first }),
    ...change('2', 'project:mevedel:p', KEYS[1], {
      before: digests[0],
      after: digests[1],
      pieces: [[0, 131], '))\n'],
      ...second,
    }),
  ];
}

const KEYS = ['file:/tmp/then/home/.agents/skills/a/SKILL.md', 'file:/tmp/then/project/.mevedel/skills/p/SKILL.md'];
const stateOf = (...keys) =>
  `;; Created by skilltop. mevedel leaves out the skills listed here.\n(:disabled-keys (${keys.map((key) => `"${key}"`).join(' ')}))\n`;

describe.each([
  ['0.2.0', () => [{}, {}]],
  ['0.3.0 and 0.4.0', ({ project }) => [{ byName: false }, { byName: false, onlyIn: project }]],
])('the journal of %s', (_, addedFields) => {
  function upgraded() {
    const box = library();
    const entries = recordedJournal(box, ...addedFields(box));
    box.write(box.journal, entries.map((entry) => `${JSON.stringify(entry)}\n`).join(''));
    return { ...box, old: box.write(OLD_STATE, stateOf(...KEYS)) };
  }

  it('is listed, undone and redone', () => {
    const box = upgraded();
    expect(box.cli('receipts').stdout).toMatch(/disabled p.*disabled a/s);
    expect(box.cli('undo').stdout).toContain('Undid "disable p"');
    expect(fs.readFileSync(box.old, 'utf8')).toBe(stateOf(KEYS[0]));
    box.cli('undo');
    expect(fs.existsSync(box.old)).toBe(false);
    box.cli('redo');
    expect(fs.readFileSync(box.old, 'utf8')).toBe(stateOf(KEYS[0]));
    expect(fs.existsSync(box.stateFile)).toBe(false);
  });

  it('is undone by its keys in a file that was edited since', async () => {
    const box = upgraded();
    box.write(box.old, stateOf(...KEYS, 'file:/z'));
    expect(await box.undo('1')).toMatchObject({ ok: true });
    expect(fs.readFileSync(box.old, 'utf8')).toBe(stateOf(KEYS[1], 'file:/z'));
  });
});
