import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { sandbox } from '../support/sandbox.ts';

/** Equal copies of one skill, each with a script. */
function copies(hostId, ...roots) {
  const box = sandbox(hostId);
  box.launch.env.PATH = process.env.PATH;
  const folder = (root) => path.dirname(box.fileOf(`${root}:a`));
  for (const root of roots) {
    box.skill(`${root}:a`);
    box.write(`${folder(root)}/scripts/run.sh`, 'echo');
  }
  const git = (...args) => execFileSync('git', args, { ...box.launch, stdio: 'ignore' });
  return {
    ...box,
    folder,
    spare: () => box.json('list', 'is:duplicate').skills.map(({ ref }) => ref),
    link(target, place) {
      fs.mkdirSync(path.dirname(place), { recursive: true });
      fs.symlinkSync(target, place);
    },
    commit(...paths) {
      git('init');
      git('add', '--', ...paths);
    },
  };
}

const [MAKA, AGENTS] = ['user:maka', 'user:agents'];
const script = (box, root) => `${box.folder(root)}/scripts/run.sh`;

test.each([
  ['has a file of its own', (box) => box.write(`${box.folder(AGENTS)}/notes.md`, ''), 'differ in notes.md'],
  ['has other content', (box) => box.write(script(box, AGENTS), 'exit'), 'differ in scripts/run.sh'],
  ['has other permissions', (box) => fs.chmodSync(script(box, AGENTS), 0o755), 'differ in scripts/run.sh'],
  ['has its own history', (box) => box.write(`${box.folder(AGENTS)}/.git/HEAD`, ''), 'differ in .git'],
  [
    'has a link that leads elsewhere',
    (box) => [MAKA, AGENTS].map((root) => box.link('../data', `${box.folder(root)}/data`)),
    'differ in data',
  ],
  ['is read by another agent', (box) => box.write('home/.codex/installation_id', ''), 'Codex reads it too'],
  [
    "is linked from another agent's root",
    (box) => box.link(box.folder(AGENTS), `${box.home}/.claude/skills/a`),
    'the link ~/.claude/skills/a leads to it',
  ],
  [
    "lies in a root that is another agent's by a link",
    (box) => box.link(box.rootOf(AGENTS), `${box.home}/.claude/skills`),
    'Claude Code reads it too',
  ],
  [
    'holds a script that another skill links to',
    (box) => box.link(script(box, AGENTS), `${path.dirname(box.skill('user:maka:b'))}/bin/run`),
    'the link ~/.maka/skills/b/bin/run leads to it',
  ],
  [
    'a script of both calls by its path',
    (box) => [MAKA, AGENTS].map((root) => box.write(script(box, root), 'cat ~/.agents/skills/a/data')),
    '~/.maka/skills/a/scripts/run.sh refers to it by its path',
  ],
  ['is the only one that is on', (box) => box.cli('disable', `${MAKA}:a`), 'user:maka:a is switched off'],
  ['is the only one that is pinned', (box) => box.cli('pin', `${AGENTS}:a`), 'it is pinned'],
])('a copy stays that %s, and diff and the doctor say why', (_, change, reason) => {
  const box = copies('maka', MAKA, AGENTS);
  change(box);
  expect(box.spare()).toEqual([]);
  expect(box.cli('diff', 'a').stdout).toContain(reason);
  const finding = box.json('doctor').findings.find(({ code }) => code === 'identical_copy');
  expect(finding.message).toContain(reason);
  expect(finding.remedy).toBeUndefined();
});

test.each([
  ['.claude/skills/a/scripts/run.sh', []],
  ['~/.claude/skills/a/scripts/run.sh', ['project:claude:a']],
  ['.claude/skills/another/run.sh', ['project:claude:a']],
])('with a hook that runs %s, the spare copies are %j', (command, spare) => {
  const box = copies('claude', 'user:claude', 'project:claude');
  const hooks = { Stop: [{ hooks: [{ type: 'command', command }] }] };
  box.write('project/.claude/settings.json', JSON.stringify({ hooks }));
  expect(box.spare()).toEqual(spare);
});

test('the filter, diff and the doctor name the same spare copy', () => {
  const box = copies('maka', MAKA, AGENTS);
  for (const root of [MAKA, AGENTS]) box.link('scripts/run.sh', `${box.folder(root)}/run`);
  expect(box.spare()).toEqual(['user:agents:a']);
  expect(box.json('diff', 'a').comparisons[0].spare).toBe('user:agents:a');
  expect(box.cli('doctor', 'user:agents:a').stdout).toContain('skilltop remove user:agents:a');
});

test('removing a copy by name warns if its folder differs from the one that stays', () => {
  const box = copies('maka', MAKA, AGENTS);
  const notes = () => box.json('remove', 'user:agents:a', '--dry-run').notes;
  expect(notes()).toEqual([]);
  box.write(script(box, AGENTS), 'exit');
  expect(notes()).toEqual(['This is the only copy with these files.']);
});

test('removing every match leaves a copy for this project and one for all others', () => {
  const box = copies('maka', 'project:maka', 'project:agents', MAKA, AGENTS);
  expect(box.json('remove', '--filter', 'is:duplicate').refs).toEqual(['project:agents:a', 'user:agents:a']);
  expect(box.spare()).toEqual([]);
});

test('of two copies that Codex lists, one is spare, and never the only one that is on', () => {
  const box = copies('codex', 'user:codex', AGENTS);
  expect(box.spare()).toHaveLength(1);
  box.cli('disable', 'user:codex:a');
  expect(box.spare()).toEqual(['user:codex:a']);
});

test("a project's copy is spare beside the user's only until it is committed", () => {
  const box = copies('claude', 'user:claude', 'project:claude');
  box.commit(box.write('project/README.md', ''));
  expect(box.spare()).toEqual(['project:claude:a']);
  box.commit('.claude');
  expect(box.cli('diff', 'a').stdout).toContain('it is committed, and other checkouts may lack user:claude:a');
  box.launch.env.PATH = box.top;
  expect(box.spare()).toEqual([]);
});

test('a committed copy is spare only where the repository has all of the other, and no other agent reads it', () => {
  const box = copies('codex', 'project:codex', 'project:agents');
  box.commit('.codex', '.agents/skills/a/SKILL.md');
  expect(box.spare()).toEqual([]);
  box.commit('.agents');
  expect(box.spare()).toEqual(['project:codex:a']);
});

test('two roots that are one folder give no duplicate, even beside a third copy', () => {
  const box = copies('codex', 'user:codex', 'project:agents');
  box.link(box.rootOf('user:codex'), box.rootOf(AGENTS));
  expect(box.spare()).toEqual(['project:agents:a']);
});

test("a copy that comes with the agent replaces none of the user's", () => {
  const box = copies('codex', 'system:bundled', 'user:codex');
  expect(box.spare()).toEqual([]);
  expect(box.cli('diff', 'a').stdout).toContain('is bundled with its agent');
});
