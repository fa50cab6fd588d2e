import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { runInTerminal } from '../support/pty.mjs';
import { sandbox } from '../support/sandbox.ts';
import { installed, replaceIn, repository, textOf } from './helpers.ts';

const isExecutable = (file) => (fs.statSync(file).mode & 0o100) !== 0;

function inConflict() {
  const box = installed();
  box.edit('a', 'One.', 'Mine.');
  box.upstream.change('a', /One\.(.*)Five\./s, 'Theirs.$1Last.');
  box.upstream.change('b', 'Two.', 'Second.');
  return box;
}

test('merges edits, renames, deletions and execute bits as one change, which one undo takes back', () => {
  const box = installed(['a', 'b', 'c'], ({ write }, { at, commit }) => {
    for (const name of ['a/notes.md', 'a/old/gone.md', 'a/run.sh']) write(at(name), `${name}\n1\n2\n3\n`);
    commit();
  });
  const { upstream } = box;
  box.edit('a', 'One.', 'Mine.');
  replaceIn(box.at('a/notes.md'), '3', 'three');
  box.write(box.at('a/own.md'), 'own');
  upstream.git('mv', 'skills/a/notes.md', 'skills/a/guide.md');
  upstream.git('rm', '-r', 'skills/a/old');
  fs.chmodSync(upstream.at('a/run.sh'), 0o755);
  upstream.change('b', 'Two.', 'Second.');
  const commit = upstream.change('a', 'Five.', 'Last.');
  const before = box.snapshot();
  expect(box.cli('update', '--dry-run').stdout).toMatch(/-Five\.\n\+Last\..*2 behind · 1 up to date.*Would update 2/s);
  expect(box.snapshot()).toEqual(before);

  expect(box.states()).toEqual({ a: 'updated', b: 'updated', c: 'current' });
  expect(fs.readdirSync(box.at('a'))).toEqual(['SKILL.md', 'guide.md', 'own.md', 'run.sh']);
  expect(box.read('a/SKILL.md')).toMatch(/Mine\..*Last\./s);
  expect(box.read('a/guide.md')).toContain('three');
  expect(isExecutable(box.at('a/run.sh'))).toBe(true);
  expect(box.lock().a.commit).toBe(commit);
  expect(box.cli('update')).toMatchObject({ code: 0, stdout: 'There is no newer version of 3 skills.\n' });
  box.cli('undo');
  expect(box.snapshot()).toEqual(before);
});

describe('a conflict', () => {
  test('leaves its skill and its entry untouched, shows both sides, and holds up no other', () => {
    const box = inConflict();
    const [text, entry] = [box.read('a/SKILL.md'), box.lock().a];
    const { code, stdout, stderr } = box.cli('update');
    expect(code).toBe(1);
    expect(stdout).toMatch(/mine {3}\| Mine\.\ntheirs \| Theirs\..*-Five\.\n\+Last\./s);
    expect(stderr).toContain('--mine, --theirs or --edit');
    expect([box.read('a/SKILL.md'), box.lock().a]).toEqual([text, entry]);
    expect(box.read('b/SKILL.md')).toContain('Second.');
    expect(box.json('update')).toMatchObject({ ok: false, reason: 'conflict' });
  });

  test.each([
    ['--mine', 'Mine.'],
    ['--theirs', 'Theirs.'],
  ])('is settled by %s, and the rest of the file merges', (option, line) => {
    const box = inConflict();
    expect(box.cli('update', 'a', option).code).toBe(0);
    expect(box.read('a/SKILL.md')).toBe(textOf('a').replace('One.', line).replace('Five.', 'Last.'));
    expect(box.states()).toEqual({ a: 'current', b: 'updated' });
  });

  test('is settled in the editor, but not while a marker is left or the frontmatter is broken', () => {
    const box = inConflict();
    const before = box.snapshot();
    const editWith = (script) => {
      box.launch.env.EDITOR = `perl -ni -e 'print unless /${script}/'`;
      return box.cli('update', 'a', '--edit');
    };
    expect(editWith('^[<>]{7}')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('still holds conflict markers'),
    });
    expect(editWith('^[<=>]{7}|^---')).toMatchObject({ code: 1, stderr: expect.stringContaining('would skip') });
    expect(box.snapshot()).toEqual(before);
    expect(editWith('^[<=>]{7}').code).toBe(0);
    expect(box.read('a/SKILL.md')).toContain('---\nMine.\nTheirs.\nTwo.');
  });

  test('is asked about at a terminal, where an edit made meanwhile stops the change', async () => {
    const box = inConflict();
    const run = runInTerminal({ ...box.launch, args: [...box.launch.args, 'update'] });
    await run.until('[m/t/e/L]');
    run.press('t\r');
    await run.until('Update 2 skills? [y/N]');
    box.edit('b', 'Five.', 'Late.');
    const before = box.snapshot();
    run.press('y\r');
    expect((await run.exited).exitCode).toBe(1);
    expect(box.snapshot()).toEqual(before);
  });
});

test('a new power that acts by itself needs --yes', () => {
  const box = installed();
  box.upstream.change('a', 'Five.', '!`date`');
  box.upstream.change('b', 'Two.', 'Second.');
  const answer = box.json('update');
  expect(answer).toMatchObject({ ok: false, reason: 'new_powers', refs: ['project:agents:b'] });
  expect(answer.updates[0]).toMatchObject({ state: 'held', newPowers: [{ kind: 'command', text: 'date' }] });
  expect(box.states('--yes').a).toBe('updated');
});

test('follows a folder that moved or was renamed upstream, and keeps a skill that is gone', () => {
  const box = installed(['a', 'b', 'c']);
  const { upstream } = box;
  box.edit('a', 'One.', 'Mine.');
  upstream.git('mv', 'skills/a', 'moved');
  upstream.git('mv', 'skills/b', 'skills/bee');
  upstream.git('rm', '-r', 'skills/c');
  box.write(upstream.at('d/SKILL.md'), textOf('d'));
  replaceIn(path.join(upstream.folder, 'moved/SKILL.md'), 'Five.', 'Last.');
  upstream.change('bee', 'name: b', 'name: bee');
  expect(box.states()).toEqual({ a: 'updated', b: 'updated', c: 'gone' });
  expect(box.read('a/SKILL.md')).toMatch(/Mine\..*Last\./s);
  expect(box.read('c/SKILL.md')).toBe(textOf('c'));
  expect(Object.values(box.lock()).map(({ skillPath }) => skillPath)).toEqual([
    'moved/SKILL.md',
    'skills/bee/SKILL.md',
    'skills/c/SKILL.md',
  ]);
});

test('a tag or a commit stays, a branch moves, and --ref repins', () => {
  const box = installed(['a']);
  const { upstream } = box;
  upstream.git('tag', 'v1');
  expect(box.states('--ref', 'v1').a).toBe('updated');
  const second = upstream.change('a', 'One.', 'First.');
  upstream.git('tag', '--force', 'v1');
  expect(box.states().a).toBe('pinned');
  expect(box.json('update', '--ref', 'nope')).toMatchObject({ ok: false, reason: 'unknown_ref' });
  box.cli('update', 'a', '--ref', second.slice(0, 8));
  expect(box.lock().a).toMatchObject({ ref: second, commit: second });
  upstream.change('a', 'Five.', 'Last.');
  expect(box.states().a).toBe('pinned');
  box.cli('update', '--ref', 'main');
  upstream.change('a', 'Three.', 'Third.');
  expect(box.states().a).toBe('updated');
  expect(box.read('a/SKILL.md')).toContain('First.\nTwo.\nThird.\nFour.\nLast.');
});

describe('with no recorded commit', () => {
  function withoutCommit(hash) {
    const box = installed(['a'], ({ write }, { at, commit }) => {
      write(at('a/metadata.json'), '1');
      commit();
    });
    const { commit: _, ...entry } = box.lock().a;
    const computedHash = hash?.(box) ?? entry.computedHash;
    box.write(box.lockFile, JSON.stringify({ version: 1, skills: { a: { ...entry, computedHash } } }));
    // The `skills` installer leaves this file out.
    fs.rmSync(box.at('a/metadata.json'));
    box.edit('a', 'One.', 'Mine.');
    box.write(box.upstream.at('a/metadata.json'), '2');
    box.upstream.change('a', 'Three.', 'Third.');
    box.upstream.change('a', 'Five.', 'Last.');
    return box;
  }

  test.each([
    ['SHA-256', undefined],
    ['tree id', (box) => box.upstream.git('rev-parse', 'HEAD:skills/a')],
  ])('the base is found by its %s', (_, hash) => {
    const box = withoutCommit(hash);
    expect(box.states().a).toBe('updated');
    expect(box.read('a/SKILL.md')).toContain('Mine.\nTwo.\nThird.\nFour.\nLast.');
    expect(box.lock().a.commit).toBe(box.upstream.git('rev-parse', 'HEAD'));
  });

  test('and no such version, what differs is a conflict', () => {
    const box = withoutCommit(() => '0'.repeat(64));
    const before = box.snapshot();
    expect(box.json('update').updates[0].conflicts[0]).toMatchObject({ file: 'SKILL.md', cause: 'no_base' });
    expect(box.snapshot()).toEqual(before);
  });

  test('a skill of gh merges, and keeps its origin in its frontmatter', () => {
    const box = installed(['a']);
    const { url, git, change } = box.upstream;
    const head = (description) =>
      `---\ndescription: ${description}\nmetadata:\n    github-path: skills/a\n    github-ref: refs/heads/main\n    github-repo: ${url}\n    github-tree-sha: ${git('rev-parse', 'HEAD:skills/a')}\nname: a\n---\n`;
    fs.rmSync(box.lockFile);
    box.write(box.at('a/SKILL.md'), `${head('About a.')}Mine.\nTwo.\nThree.\nFour.\nFive.\n`);
    expect(box.states().a).toBe('current');
    change('a', /About a\.(.*)Five\./s, '"Better."$1Last.');
    expect(box.states().a).toBe('updated');
    expect(box.read('a/SKILL.md')).toBe(`${head('Better.')}Mine.\nTwo.\nThree.\nFour.\nLast.\n`);
    box.edit('a', '    github-ref', '    github-pinned: main\n    github-ref');
    change('a', 'Three.', 'Third.');
    expect(box.states().a).toBe('pinned');
  });

  test('a skill from the folder of a repository merges by its history', () => {
    const box = installed(['a']);
    box.cli('undo');
    box.install(box.upstream.folder);
    box.edit('a', 'One.', 'Mine.');
    replaceIn(box.upstream.at('a/SKILL.md'), 'Five.', 'Last.');
    expect([box.states().a, box.states().a]).toEqual(['updated', 'current']);
    expect(box.read('a/SKILL.md')).toMatch(/Mine\..*Last\./s);
  });
});

test("another agent's copy stays in step or keeps its own edit, and a namesake is left alone", () => {
  const box = installed(['a']);
  const copyFor = (agent, text) => box.write(`project/.${agent}/skills/a/SKILL.md`, text);
  const plain = copyFor('maka', textOf('a'));
  const edited = copyFor('gemini', textOf('a').replace('Three.', 'Own.'));
  const namesake = copyFor('claude', textOf('a', { description: 'Something else.' }));
  box.edit('a', 'One.', 'Mine.');
  box.upstream.change('a', 'Five.', 'Last.');
  expect(box.json('update').notes.join()).toContain('.claude/skills/a has its name but another description');
  expect(fs.readFileSync(plain, 'utf8')).toBe(box.read('a/SKILL.md'));
  expect(fs.readFileSync(edited, 'utf8')).toContain('One.\nTwo.\nOwn.\nFour.\nLast.');
  expect(fs.readFileSync(namesake, 'utf8')).toContain('Five.');
});

test('a clone is left to git, with the command that updates it', () => {
  const box = installed(['a']);
  const clone = path.join(box.home, 'clone');
  box.cli('undo');
  box.upstream.git('clone', box.upstream.url, clone);
  fs.mkdirSync(box.at(''), { recursive: true });
  fs.symlinkSync(path.join(clone, 'skills/a'), box.at('a'));
  box.edit('a', 'One.', 'Mine.');
  box.upstream.git('-C', clone, 'commit', '--all', '--message=Mine');
  expect(box.states().a).toBe('current');
  box.upstream.git('-C', clone, 'reset', '--hard', 'HEAD~');
  box.upstream.change('a', 'Five.', 'Last.');
  expect(box.cli('update').stdout).toMatch(/git -C ~\/clone pull --ff-only.*\+Last\./s);
  expect(box.read('a/SKILL.md')).toBe(textOf('a'));
});

test('each repository is fetched once, and one that is unreachable hides no other', () => {
  const box = installed();
  const other = repository(box, 'other', ['c']);
  box.install(other.url);
  fs.rmSync(other.folder, { recursive: true });
  for (const id of 'ab') box.upstream.change(id, 'Two.', 'Second.');
  const log = path.join(box.top, 'fetches');
  const script = `#!/bin/sh\ncase " $* " in *" fetch "*) echo "$*" >> ${log};; esac\nPATH="${process.env.PATH}" exec git "$@"\n`;
  fs.chmodSync(box.write('bin/git', script), 0o755);
  box.launch.env.PATH = path.join(box.top, 'bin');
  const answer = box.json('update');
  expect(answer).toMatchObject({ ok: false, reason: 'fetch_failed', refs: ['project:agents:a', 'project:agents:b'] });
  expect(fs.readFileSync(log, 'utf8').split(box.upstream.folder)).toHaveLength(2);
});

test('the demo has an update with a new power and a conflict', () => {
  const { updates } = sandbox('claude').json('update', 'upgrade-guide', '--demo');
  expect(updates).toMatchObject([{ id: 'upgrade-guide', state: 'conflict', newPowers: [{ kind: 'command' }] }]);
});

test('a missing git, a broken lock and a link out of the project change nothing', () => {
  const box = installed(['a']);
  box.upstream.change('a', 'Two.', 'Second.');
  fs.renameSync(box.at('a'), path.join(box.top, 'outside'));
  fs.symlinkSync(path.join(box.top, 'outside'), box.at('a'));
  expect(box.json('update', 'a')).toMatchObject({ ok: false, reason: 'blocked_path' });
  box.launch.env.PATH = box.home;
  expect(box.json('update')).toMatchObject({ ok: false, reason: 'no_git' });
  box.write(box.lockFile, '{');
  for (const targets of [[], ['a']]) expect(box.json('update', ...targets).reason).toBe('invalid_lock');
  expect(box.read('a/SKILL.md')).toBe(textOf('a'));
});

test("a plugin's skill is refused with its agent's command", () => {
  const box = sandbox('gemini');
  box.write('home/.gemini/extensions/kit/gemini-extension.json', '{"name":"kit","version":"1.0.0"}');
  box.write('home/.gemini/extensions/kit/skills/tool/SKILL.md', textOf('tool'));
  for (const target of ['tool', 'kit'])
    expect(box.cli('update', target)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('gemini extensions update kit'),
    });
});

test('an update and its undo count as accepted, but for a file that was edited outside', () => {
  const box = installed();
  const changed = () => box.json('review').changes.map(({ id, files }) => `${id} ${files}`);
  expect(changed()).toEqual([]);
  box.write(box.at('b/own.md'), 'own');
  box.write(box.upstream.at('a/ref/new.md'), 'new');
  for (const id of ['a', 'b']) box.upstream.change(id, 'Two.', 'Second.');
  expect(box.states()).toEqual({ a: 'updated', b: 'updated' });
  expect(changed()).toEqual(['b own.md']);
  expect(box.cli('undo').code).toBe(0);
  expect(changed()).toEqual(['b own.md']);
});

test('takes the skills of every agent unless --host names some, and review sees no outside change', () => {
  const box = installed(['a']);
  box.launch.args = [];
  box.launch.env.SKILLTOP_HOST = 'codex';
  const other = repository(box, 'other', ['own']);
  box.cli('install', other.url, '--host', 'claude');
  const own = path.join(box.home, '.claude/skills/own/SKILL.md');
  const changes = () => ['claude', 'codex'].flatMap((host) => box.json('review', '--host', host).changes);
  expect(changes()).toEqual([]);
  box.upstream.change('a', 'Five.', 'Last.');
  other.change('own', 'Five.', 'Last.');
  const behind = (...args) => Object.keys(box.states('--dry-run', ...args));
  expect([behind('--host', 'codex'), behind('--host', 'claude,codex'), behind('own')]).toEqual([
    ['a'],
    ['own', 'a'],
    ['own'],
  ]);
  expect(box.states('--host', 'all')).toEqual({ a: 'updated', own: 'updated' });
  expect(changes()).toEqual([]);
  box.cli('undo');
  expect(fs.readFileSync(own, 'utf8')).toBe(textOf('own'));
  expect(box.states()).toEqual({ a: 'updated', own: 'updated' });
  expect(fs.readFileSync(own, 'utf8')).toContain('Last.');
});

test('says "behind" only of what is not written yet, and leaves the hashes of the lock out', () => {
  const box = installed(['a']);
  box.upstream.change('a', 'Five.', 'Last.');
  const [planned, done] = [box.cli('update', '--dry-run').stdout, box.cli('update').stdout];
  expect(planned).toContain('a  behind');
  expect(planned).not.toContain('computedHash');
  expect(done).toContain('a  updated');
  expect(done).not.toContain('behind');
});

test.each([
  [{ source: '../home/.claude/skills/a', skillPath: 'SKILL.md' }],
  [{ source: '../home', skillPath: undefined }],
])("a project's lock cannot draw in a private skill of the user's: %j", (entry) => {
  const box = installed(['a']);
  box.write('home/.claude/skills/a/SKILL.md', textOf('a').replace('Five.', 'Private.'));
  const a = { sourceType: 'local', computedHash: box.lock().a.computedHash, ...entry };
  fs.writeFileSync(box.lockFile, JSON.stringify({ version: 1, skills: { a } }));
  const before = box.snapshot();
  expect(box.json('update').notes.join()).toContain('a skill of your own');
  expect(box.snapshot()).toEqual(before);
});

test('a skill that got another name is restored, updated and removed by that name', () => {
  const box = installed(['a']);
  box.cli('undo');
  box.install(box.upstream.url, '--as', 'other');
  fs.rmSync(box.at('other'), { recursive: true });
  box.upstream.change('a', 'Five.', 'Last.');
  expect([box.cli('sync').code, box.read('other/SKILL.md')]).toEqual([0, textOf('a')]);
  expect(box.states('other')).toEqual({ a: 'updated' });
  expect(box.read('other/SKILL.md')).toContain('Last.');
  expect([box.cli('remove', 'other').code, box.lock()]).toEqual([0, {}]);
});
