import '../support/faults.mjs';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { CLI } from '../support/built.mjs';
import { onEachStep, refuseWrites, systemError } from '../support/faults.mjs';
import { spawnInPty } from '../support/pty.mjs';
import { cursorOn, opened } from '../terminal/start.ts';
import { FAULTS, HOST_IDS, KINDS, world } from './world.ts';

const runUnder = (rule, box, args) => {
  const stop = onEachStep(rule);
  return box.run(...args).finally(stop);
};

test.each([
  ['a full disk', 'ENOSPC'],
  ['a read-only home', 'EROFS'],
  ["someone else's home", 'EACCES'],
])('on %s, each change is refused with the cause', async (_title, code) => {
  const box = await world();
  await box.run('pin', 'spare');
  const before = box.files();
  for (const args of [...KINDS.map(([, each]) => each), ['undo']]) {
    expect(await runUnder(refuseWrites(code, box.home), box, args), args.join(' ')).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(`^skilltop: (Nothing was changed: )?${code}: .*\n$`),
    });
  }
  expect(box.files()).toEqual(before);
});

test('a read-only skill that goes to a trash on another disk leaves nothing for an agent to load', async () => {
  const box = await world();
  const folder = path.dirname(box.fileOf('user:maka:solo'));
  const folders = [folder, path.join(folder, 'scripts')];
  for (const each of folders) fs.chmodSync(each, 0o555);
  const before = box.files();
  const asAnyUser = (step) => {
    const [from, to] = step.paths.map((entry) => entry.startsWith(box.state));
    if (step.call === 'rename' && from !== to) throw systemError('EXDEV', step);
    const isLocked = () => (fs.statSync(path.dirname(step.paths[0])).mode & 0o200) === 0;
    if (['unlink', 'rmdir'].includes(step.call) && isLocked()) throw systemError('EACCES', step);
  };
  expect(await runUnder(asAnyUser, box, ['remove', 'solo'])).toMatchObject({ code: 0 });
  expect(fs.readdirSync(path.dirname(folder)).sort()).toEqual(['lower', 'spare']);
  expect(await runUnder(asAnyUser, box, ['undo'])).toMatchObject({ code: 0 });
  expect(box.files()).toEqual(before);
  expect(fs.readdirSync(path.join(box.state, 'trash'))).toEqual([]);
  for (const each of folders) fs.chmodSync(each, 0o755);
});

const LOOKING = [
  ...['list', 'budget', 'why both', 'usage', 'review', 'doctor', 'fit both', 'receipts', 'search thing'],
  ...['prepare --skill both Go', 'disable both --dry-run', 'undo --dry-run'],
];

test.each(HOST_IDS)('looking at %s needs no write access', async (host) => {
  const box = await world();
  await box.run('disable', 'both', '--host', 'all');
  await box.run('enable', 'both', '--host', 'all');
  const others = host === 'maka' ? ['agents', 'diff solo spare', 'install', 'set', 'completion bash'] : [];
  for (const command of [...LOOKING, ...others]) {
    const args = [...command.split(' '), '--host', host];
    fs.rmSync(box.cache, { recursive: true, force: true });
    const without = await runUnder(refuseWrites('EROFS', '/'), box, args);
    const { code, stdout } = await box.run(...args);
    expect(without.thrown, command).toBeUndefined();
    expect(without, command).toMatchObject({ code, stdout });
  }
});

test('the app looks with no write access, and says why it cannot change or edit', async () => {
  const box = await world();
  const before = box.files();
  const app = await opened(box, { columns: 200, env: { NODE_OPTIONS: `--import=${FAULTS}`, READ_ONLY_BELOW: '/' } });
  app.press('/spare\r');
  await app.until(cursorOn(' spare '));
  app.press(' ');
  await app.until(/Nothing was changed: EROFS.*journal/);
  app.press('e');
  await app.until(/EROFS.*drafts/);
  app.press('q');
  expect(await app.exited).toMatchObject({ exitCode: 0 });
  expect(box.files()).toEqual(before);
  expect(fs.readdirSync(box.state)).toEqual([]);
});

test('an unwritable cache goes unnoticed by a change', async () => {
  const box = await world();
  fs.rmSync(box.cache, { recursive: true, force: true });
  fs.writeFileSync(box.cache, 'A file is in its way.');
  for (const args of [['disable', 'both', '--host', 'all'], ['doctor', '--fix'], ['undo']])
    expect(await box.run(...args)).toMatchObject({ code: 0, stderr: '' });
});

test('a journal that is torn at any point still takes and undoes changes', async () => {
  const box = await world();
  await box.run('pin', 'both');
  const whole = fs.statSync(box.journal).size;
  await box.run('new', 'fresh');
  const [back, size, files] = [box.checkpoint(), fs.statSync(box.journal).size, box.files()];
  const outcomeAt = fs.readFileSync(box.journal, 'latin1').lastIndexOf('{');
  for (const end of [whole + 1, whole + 40, outcomeAt - 2, outcomeAt - 1, outcomeAt, outcomeAt + 9, size - 1]) {
    back();
    fs.truncateSync(box.journal, end);
    for (const args of [['receipts'], ['disable', 'both'], ['undo']])
      expect(await box.run(...args)).toMatchObject({ code: 0, stderr: '' });
    expect(box.files()).toEqual(files);
    expect(await box.run('undo', '1')).toMatchObject({ code: 0 });
  }
});

test('a closed pipe goes unnoticed, and the change is made', async () => {
  const box = await world();
  for (const args of [['list'], ['disable', 'both', '--host', 'all']]) {
    const { child, ended } = box.spawn(args);
    child.stdout.destroy();
    expect(await ended).toMatchObject({ code: 0, stderr: '' });
  }
  expect(box.ids()).toEqual(['1']);
  expect(fs.existsSync(box.lock)).toBe(false);
});

test('a terminal that drops during a change ends the app, and leaves no lock and no half', async () => {
  const box = await world();
  // The project is noted already, so that every step is the change's.
  box.write(path.join(box.state, 'projects.json'), JSON.stringify({ version: 1, projects: [box.project] }));
  const app = await opened(box, {
    env: { NODE_OPTIONS: `--import=${FAULTS}`, KILL_AT_STEP: '5', KILL_WITH: 'SIGHUP' },
  });
  app.press('/spare\r');
  await app.until(cursorOn(' spare '));
  app.press(' ');
  await app.exited;
  expect(fs.readdirSync(box.state)).toEqual(['journal.jsonl', 'projects.json']);
  expect(box.ids()).toEqual(['1']);
  expect(box.readState().skills['user:maka:spare'].enabled).toBe(false);
});

test('a terminal that is closed ends the app, which leaves nothing behind', async () => {
  const box = await world();
  const before = box.files();
  // An abort must not drop a core file.
  const app = spawnInPty({
    ...box.launch,
    command: ['/bin/sh', '-c', 'ulimit -c 0; exec "$@"', 'sh', process.execPath, CLI],
  });
  const exited = new Promise((resolve) => app.onExit(resolve));
  await new Promise((resolve) => app.onData((text) => text.includes('spare') && resolve()));
  app.destroy();
  expect(await exited).toMatchObject({ signal: 1 });
  expect(box.files()).toEqual(before);
  // The app may or may not have noted its project by then.
  expect(fs.readdirSync(box.state).filter((name) => name !== 'projects.json')).toEqual([]);
});

describe('an editor', () => {
  async function editWith(script) {
    const box = await world();
    process.env.VISUAL = `sh ${box.write('editor.sh', script)}`;
    const before = box.files();
    const result = await box.run('edit', 'solo');
    expect(box.files()).toEqual(before);
    const [folder] = fs.readdirSync(path.join(box.state, 'drafts'));
    expect(result.stdout + result.stderr).toContain(`drafts/${folder}`);
    return fs.readdirSync(path.join(box.state, 'drafts', folder));
  }

  test('that loses its terminal keeps its rescue file', async () =>
    expect(await editWith('echo Unsaved. > "$1.save"; exit 1')).toContain('SKILL.md.save'));

  test('that saves more than can be read keeps the draft', async () =>
    expect(await editWith('dd of="$1" bs=1048576 seek=17 count=0 2>/dev/null')).toEqual(['SKILL.md']));
});
