// Undo takes back what the user means, keeps what it replaces, and says why where it cannot.
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { HOST_IDS, switchFor, world } from './world.ts';

/** Runs a command as in a shell, with no --host. */
const plain = (box, ...args) => box.runWith(box.launch.args.slice(2), ...args);

const flat = (text) => text.replace(/\s+/g, ' ');

describe('a plain undo', () => {
  test('takes the newest change for any agent, and with --host that of one', async () => {
    const box = await world();
    const start = box.files();
    await box.run('new', 'mine', '--host', 'claude');
    const withMine = box.files();
    await box.run(...switchFor('codex'));
    expect((await box.run('undo', '--host', 'claude', '--dry-run')).stdout).toContain('create mine');
    await plain(box, 'undo');
    expect(box.files()).toEqual(withMine);
    await plain(box, 'undo');
    expect(box.files()).toEqual(start);
  });

  test.each(['codex', 'mevedel'])("passes over %s's rule for a skill of another project", async (host) => {
    const box = await world();
    box.add('other/.agents/skills/theirs');
    await box.run('pin', 'both');
    await box.run('disable', 'theirs', '--host', host, '--project', path.join(box.top, 'other'));
    expect((await plain(box, 'undo')).stdout).toContain('Undid "pin both"');
    expect(await plain(box, 'undo')).toMatchObject({ code: 1 });
  });

  test.each(['codex', 'mevedel'])('tells whose rule of %s it is where the journal does not say', async (host) => {
    const box = await world();
    box.add('other/.agents/skills/theirs');
    const there = ['--project', path.join(box.top, 'other')];
    await box.run('disable', 'theirs', '--host', host, ...there);
    fs.writeFileSync(box.journal, fs.readFileSync(box.journal, 'utf8').replace(/"onlyIn":"[^"]*",/, ''));
    expect(fs.readFileSync(box.journal, 'utf8')).not.toContain('onlyIn');
    expect(await plain(box, 'undo')).toMatchObject({ code: 1 });
    expect((await plain(box, 'undo', ...there)).stdout).toContain('in this project only');
  });

  test('takes a change made above or below in the repository, but not in another one inside it', async () => {
    const box = await world();
    for (const folder of ['.git', 'src', 'vendor/.git'])
      fs.mkdirSync(path.join(box.project, folder), { recursive: true });
    const from = (folder) => ['--project', path.join(box.project, folder)];
    for (const [madeIn, undoneIn, code] of [
      ['src', '.', 0],
      ['.', 'src', 0],
      ['vendor', '.', 1],
    ]) {
      await box.run('disable', 'both', '--host', 'claude', '--scope', 'project', ...from(madeIn));
      expect(await plain(box, 'undo', ...from(undoneIn))).toMatchObject({ code });
    }
  });

  test('after a crash takes back the change that crashed, and no earlier one', async () => {
    const box = await world();
    for (let n = 0; n < 20; n++) box.add(`home/.maka/skills/old${n}`);
    await box.run('pin', 'both');
    const before = box.files();
    await box.spawn(['remove', '--filter', 'old'], { KILL_AT_STEP: '20' }).ended;
    expect(box.files()).not.toEqual(before);
    expect((await box.run('list')).stderr).toContain('"remove 20 skills" is only half made');
    expect((await plain(box, 'undo', '--dry-run')).stdout).toContain('was cut off');
    expect(flat((await plain(box, 'undo')).stdout)).toContain('"remove 20 skills" was cut off before its end');
    expect(box.files()).toEqual(before);
  });
});

describe('what is back already counts as undone', () => {
  test.each(HOST_IDS)('in the settings of %s', async (host) => {
    const box = await world();
    await box.run('new', 'mine');
    await box.run(...switchFor(host));
    // As another program would, which leaves nothing in the journal.
    const journal = fs.readFileSync(box.journal);
    await box.run('enable', ...switchFor(host).slice(1));
    fs.writeFileSync(box.journal, journal);
    const before = box.files(true);
    expect(await plain(box, 'undo')).toMatchObject({ code: 0 });
    expect(box.files(true)).toEqual(before);
    expect((await plain(box, 'undo')).stdout).toContain('Undid "create mine"');
  });

  test('for a skill that was created and deleted, or removed and fetched from the trash', async () => {
    const box = await world();
    const start = box.files();
    await box.run('new', 'mine');
    await box.run('remove', 'spare');
    fs.rmSync(path.dirname(box.fileOf('user:maka:mine')), { recursive: true });
    const [slot] = fs.readdirSync(path.join(box.state, 'trash'));
    fs.renameSync(path.join(box.state, 'trash', slot, 'spare'), path.dirname(box.fileOf('user:maka:spare')));
    for (const code of [0, 0, 1]) expect(await plain(box, 'undo')).toMatchObject({ code });
    expect(box.files()).toEqual(start);
  });
});

describe('a refusal', () => {
  test('names the removal of an edited skill', async () => {
    const box = await world();
    await box.run('edit', 'solo');
    await box.run('remove', 'solo');
    expect((await box.run('undo', '1')).stderr).toMatch(/is no longer there\..* Undo change 2 \(remove solo\) first/);
  });

  test('offers no earlier change that is refused too', async () => {
    const box = await world();
    const file = box.fileOf('user:maka:solo');
    const text = fs.readFileSync(file, 'utf8');
    await box.run('pin', 'both');
    for (const line of ['One.', 'Two.']) {
      fs.writeFileSync(file, text + line);
      await box.run('edit', 'solo');
    }
    fs.writeFileSync(file, 'Written anew.');
    expect(box.ids()).toEqual(['1', '2', '3']);
    expect((await plain(box, 'undo')).stderr).toContain('"pin both": skilltop undo 1');
  });

  test('in a project that has gone names what is in the trash', async () => {
    const box = await world();
    box.add('other/.maka/skills/theirs');
    await box.run('remove', 'theirs', '--project', path.join(box.top, 'other'));
    fs.rmSync(path.join(box.top, 'other'), { recursive: true });
    const kept = /or fetch ~(\S+)\./.exec((await box.run('undo', '1')).stderr)[1];
    expect(fs.readdirSync(path.join(box.home, kept))).toEqual(['SKILL.md']);
  });

  test('names the later change that is in the way', async () => {
    const box = await world();
    await box.run('name-only', 'both', '--host', 'claude');
    await box.run('disable', 'both', '--host', 'claude');
    const { stderr } = await box.run('undo', '1');
    expect(stderr).toContain('skillOverrides.both is now "off", not "name-only". Undo change 2 (disable both) first.');
  });

  test.each([
    ['an edit', ['edit', 'solo'], 'solo'],
    ['a repair', ['doctor', '--fix', 'colon'], 'colon'],
  ])('after %s names the earlier file, kept whole, and the change before', async (_title, args, id) => {
    const box = await world();
    box.write('home/.maka/skills/colon/SKILL.md', '---\nname: colon\ndescription: Use when: asked\n---\nBody.\n');
    const file = box.fileOf(`user:maka:${id}`);
    const earlier = fs.readFileSync(file, 'utf8');
    await box.run('pin', 'both');
    await box.run(...args);
    fs.writeFileSync(file, 'Written anew.');
    const { code, stderr } = await plain(box, 'undo');
    expect([code, stderr]).toEqual([1, expect.stringContaining('To pass over it to "pin both": skilltop undo 1')]);
    const kept = path.join(box.home, /earlier text is in ~(\S+)\. /.exec(stderr)[1]);
    expect(fs.readFileSync(kept, 'utf8')).toBe(earlier);
    fs.copyFileSync(kept, file);
    expect(await plain(box, 'undo')).toMatchObject({ code: 0 });
  });
});

test('a repair keeps no copy of a settings file, nor does its undo', async () => {
  const box = await world();
  fs.rmSync(box.rootOf('user:maka'), { recursive: true });
  box.writeState('\uFEFF{"schemaVersion":2,"skills":{},"token":"SECRET"}');
  for (const args of [['doctor', '--fix'], ['undo']]) await box.run(...args);
  expect(box.ids()).toEqual(['1', '2']);
  expect(fs.readdirSync(box.state)).toEqual(['journal.jsonl']);
});

test.each([
  ['a removal', ['remove', 'ours']],
  ['a switch', ['disable', 'project:claude:ours', '--host', 'claude']],
  ['a new skill', ['new', 'fresh', '--scope', 'project']],
])('%s is neither undone nor redone into a project that has moved', async (_title, args) => {
  const box = await world();
  for (const source of ['maka', 'claude']) box.add(`project/.${source}/skills/ours`);
  const moved = path.join(box.top, 'moved');
  await box.run(...args);
  fs.renameSync(box.project, moved);
  expect((await plain(box, 'undo', '--project', moved)).stderr).toContain(`no longer at ${box.project}`);
  fs.renameSync(moved, box.project);
  for (const direction of ['undo', 'redo']) {
    fs.renameSync(box.project, moved);
    expect((await box.run(direction, '1', '--project', moved)).stderr).toContain(`no longer at ${box.project}`);
    expect(fs.existsSync(box.project)).toBe(false);
    fs.renameSync(moved, box.project);
    expect(await box.run(direction, '1')).toMatchObject({ code: 0 });
  }
});

test('a redo in a worktree does not make its main checkout again', async () => {
  const box = await world();
  box.write('main/.git/worktrees/one/commondir', '../..');
  box.write('main/.git/worktrees/one/gitdir', path.join(box.project, '.git'));
  fs.rmSync(path.join(box.project, '.git'), { recursive: true, force: true });
  box.write('project/.git', `gitdir: ${box.top}/main/.git/worktrees/one`);
  const main = path.join(box.top, 'main');
  expect((await box.run('disable', 'both', '--host', 'claude')).stdout).toContain(`${main}/.claude`);
  await plain(box, 'undo');
  fs.renameSync(main, path.join(box.top, 'moved'));
  expect((await box.run('redo', '1')).stderr).toContain(`no longer at ${main}`);
  expect(fs.existsSync(main)).toBe(false);
});

test("OpenCode's switch from a subfolder holds in the whole repository", async () => {
  const box = await world();
  box.add('project/.opencode/skills/ours');
  for (const folder of ['.git', 'src']) fs.mkdirSync(path.join(box.project, folder), { recursive: true });
  await box.run('disable', 'ours', '--host', 'opencode', '--project', path.join(box.project, 'src'));
  const { skills } = JSON.parse((await box.run('list', 'ours', '--host', 'opencode', '--json')).stdout);
  expect(skills).toMatchObject([{ enabled: false }]);
});
