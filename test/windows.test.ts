// What can be seen on Linux of the code for Windows. support/as-windows.cjs says what the stand-in covers.
import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, it, onTestFinished, vi } from 'vitest';
import { runEditor } from '../src/app/editor.ts';
import { isReservedName } from '../src/runtime/disk/windows.ts';
import { findCommand } from '../src/runtime/hosts/installed.ts';
import { connect } from './server/connect.ts';
import { sandbox, skillText } from './support/sandbox.ts';
import { opened } from './terminal/start.ts';
import { installed } from './update/helpers.ts';

const STAND_IN = fileURLToPath(new URL('support/as-windows.cjs', import.meta.url));

function asWindows(box, variables = {}) {
  Object.assign(box.launch.env, { NODE_OPTIONS: `--require "${STAND_IN}"`, TEMP: box.top, ...variables });
  return box;
}

it('lays out the demo without the right to make links', () => {
  function refs(box) {
    box.launch.args.splice(2);
    return box.json('--demo', 'list').skills.map(({ ref }) => ref);
  }
  const usual = refs(sandbox('claude'));
  expect(usual).toContain('user:claude:bundle-size');
  expect(refs(asWindows(sandbox('claude')))).toEqual(usual);
});

it('shares a skill by a junction, which goes to a trash on another drive and comes back', () => {
  const box = asWindows(sandbox('codex'), { SCANS_FILES: '1' });
  const source = path.dirname(
    box.write('project/.agents/skills/a/SKILL.md', skillText({ name: 'a', description: 'A.' })),
  );
  const link = path.join(box.project, '.claude/skills/a');
  expect(box.cli('share', 'a', '--to', 'claude')).toMatchObject({ code: 0 });
  expect(fs.readlinkSync(link)).toBe(source);
  expect(box.cli('undo')).toMatchObject({ code: 0 });
  expect(fs.lstatSync(link, { throwIfNoEntry: false })).toBeUndefined();
  expect(box.cli('redo')).toMatchObject({ code: 0 });
  expect(fs.realpathSync(link)).toBe(source);
});

it('removes a folder with a link and a read-only file to a trash on another drive, and brings it back', () => {
  const box = asWindows(sandbox('codex'));
  const at = (name) => path.join(box.project, '.agents/skills/a', name);
  box.write(at('SKILL.md'), skillText({ name: 'a', description: 'A.' }));
  fs.chmodSync(box.write(at('notes.md'), 'NOTES'), 0o444);
  fs.symlinkSync('notes.md', at('alias.md'));
  expect(box.cli('remove', 'a')).toMatchObject({ code: 0 });
  expect(fs.existsSync(at(''))).toBe(false);
  expect(box.cli('undo')).toMatchObject({ code: 0 });
  expect([fs.readFileSync(at('alias.md'), 'utf8'), fs.statSync(at('notes.md')).mode & 0o777]).toEqual(['NOTES', 0o444]);
});

it('installs links as copies, and takes neither those nor missing execute bits for an edit', () => {
  const box = installed(['a'], (box, { at, commit }) => {
    fs.chmodSync(box.write(at('a/scripts/run.sh'), 'one\n'), 0o755);
    fs.symlinkSync('scripts/run.sh', at('a/alias.sh'));
    fs.symlinkSync('scripts', at('a/bin'));
    commit();
    asWindows(box);
  });
  const copies = () => ['scripts/run.sh', 'alias.sh', 'bin/run.sh'].map((name) => box.read(`a/${name}`));
  expect(copies()).toEqual(['one\n', 'one\n', 'one\n']);
  fs.writeFileSync(box.upstream.at('a/scripts/run.sh'), 'two\n');
  box.upstream.commit();
  expect(box.states('--yes')).toEqual({ a: 'updated' });
  expect(copies()).toEqual(['two\n', 'two\n', 'two\n']);
});

it('checks a project that holds a link', () => {
  const box = asWindows(sandbox('claude'));
  box.write('project/shared/a/SKILL.md', skillText({ name: 'a', description: 'A.' }));
  fs.mkdirSync(path.join(box.project, '.claude/skills'), { recursive: true });
  fs.symlinkSync('../../shared/a', path.join(box.project, '.claude/skills/a'));
  const found = box.json('check');
  expect(found).toMatchObject({ ok: true });
  box.launch.env.NODE_OPTIONS = '';
  expect(found).toEqual(box.json('check'));
});

it('waits for a settings file that another program has open', () => {
  const box = asWindows(sandbox(), { SCANS_FILES: '1' });
  box.skill('user:agents:a');
  expect(box.cli('disable', 'a')).toMatchObject({ code: 0 });
  expect(box.readState().skills['user:agents:a'].enabled).toBe(false);
});

it("reads Codex's config in ProgramData, whatever the case of that variable", () => {
  const box = sandbox('codex');
  asWindows(box, { ProgramData: path.join(box.top, 'data') });
  box.launch.args.splice(box.launch.args.indexOf('--admin'), 2);
  box.write('data/OpenAI/Codex/skills/a/SKILL.md', skillText({ name: 'a', description: 'A.' }));
  box.write('data/OpenAI/Codex/config.toml', 'model_context_window = 50000\n');
  expect(box.json('list').skills.map(({ ref }) => ref)).toContain('admin:codex:a');
  expect(box.cli('budget').stdout).toContain('1,000');
});

it('follows the disk without a watch', async () => {
  const box = asWindows(sandbox());
  box.skill('user:agents:a');
  const onChanged = vi.fn();
  const { client } = await connect(box, [], { listChanged: { resources: { autoRefresh: false, onChanged } } });
  await client.listResources();
  box.skill('user:agents:a', { description: 'Other.' });
  await vi.waitFor(() => expect(onChanged).toHaveBeenCalled(), { timeout: 10_000 });
});

it('takes the terminal back from an editor without a signal', async () => {
  const box = asWindows(sandbox(), { EDITOR: 'no-such-editor' });
  box.skill('user:agents:first-skill');
  const app = await opened(box);
  app.press('e');
  await app.until('Nothing was changed');
  app.press('q');
  expect(await app.exited).toMatchObject({ exitCode: 0 });
});

it.each([
  ['"FOLDER/code.cmd" --new-window', ['--new-window', '--wait', 'a b&c.md']],
  ['FOLDER/nvim.exe', ['+3', 'a b&c.md']],
])('starts the editor %s without a shell', (editor, expected) => {
  const box = sandbox();
  const [folder, log] = [path.join(box.top, 'Program Files'), path.join(box.top, 'log')];
  for (const name of ['code.cmd', 'nvim.exe'])
    fs.chmodSync(box.write(path.join(folder, name), `#!/bin/sh\nprintf '%s\\n' "$@" > ${log}\n`), 0o755);
  const { platform } = process;
  onTestFinished(() => {
    Object.defineProperty(process, 'platform', { value: platform });
    vi.unstubAllEnvs();
  });
  Object.defineProperty(process, 'platform', { value: 'win32' });
  vi.stubEnv('VISUAL', editor.replace('FOLDER', folder));
  vi.stubEnv('HOME', box.home);
  expect(runEditor('a b&c.md', 3, 'ignore')).toBe(true);
  expect(fs.readFileSync(log, 'utf8').trimEnd().split('\n')).toEqual(expected);
});

it('finds a program by any ending that Windows runs', () => {
  const box = sandbox();
  const [batch, program] = [box.write('bin/a.bat', ''), box.write('bin/b.exe', '')];
  box.write('bin/c', '');
  const env = { ...box.env, platform: 'win32', variables: { PATH: path.dirname(batch) } };
  expect(['a', 'b', 'b.exe', 'c'].map((name) => findCommand(env, name, true))).toEqual([
    batch,
    program,
    program,
    undefined,
  ]);
});

it('refuses the names that Windows reserves, and only there', () => {
  const reserved = ['a:b', 'nul', 'CON.md', 'com1.txt', 'notes.', 'notes ', 'what?'];
  const names = [...reserved, 'console.md', 'null', 'a.b'];
  expect(names.filter((name) => isReservedName(name, '\\'))).toEqual(reserved);
  expect(names.filter((name) => isReservedName(name, '/'))).toEqual([]);
});
