import fs from 'node:fs';
import path from 'node:path';
import { gunzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { hostById } from '../../src/runtime/hosts/index.ts';
import { hostInfo } from '../../src/runtime/session/hosts.ts';
import { Session } from '../../src/runtime/session/session.ts';
import { sandbox, skillText } from '../support/sandbox.ts';
import { KEY, openApp } from '../support/screen.tsx';

const stateOf = (box, name = '') => path.join(box.home, '.local/state/skilltop/accepted', name);
const beside = (box, ref, name) => path.join(path.dirname(box.fileOf(ref)), name);

async function open(box, { host = box.host.id, project = box.project } = {}) {
  const session = new Session({ host: hostInfo(hostById(host)), env: { ...box.env, project }, context: {} });
  await session.scan();
  await session.run({ kind: 'look' });
  return session;
}

/** What a new process would list. */
const changes = async (box, where) => (await (await open(box, where)).run({ kind: 'show changes' })).value;
const brief = async (box, where) => (await changes(box, where)).map(({ kind, id, files }) => `${kind} ${id} ${files}`);
const kinds = async (box, where) => (await changes(box, where)).map(({ kind, id }) => `${kind} ${id}`);

async function make(box, request) {
  const made = await (await open(box)).apply(request);
  expect(made).toMatchObject({ ok: true });
  return made.value;
}
const undo = (box, id) => make(box, { kind: 'revert', id });
const redo = (box) => make(box, { kind: 'revert', direction: 'redo' });

async function lookedAt(...ids) {
  const box = sandbox('claude');
  for (const id of ids) box.skill(`user:claude:${id}`);
  expect(await changes(box)).toEqual([]);
  return box;
}

function installPlugin(box, version, files, install = {}) {
  const [plugins, folder] = ['', `cache/m/kit/${version}`].map((name) => path.join(box.home, '.claude/plugins', name));
  const json = (file, value) => box.write(file, JSON.stringify(value));
  json(`${folder}/.claude-plugin/plugin.json`, { name: 'kit', version });
  for (const [name, text] of Object.entries(files)) box.write(`${folder}/${name}`, text);
  const market = `${plugins}/marketplaces/m`;
  json(`${market}/.claude-plugin/marketplace.json`, { name: 'm', plugins: [{ name: 'kit', source: './kit' }] });
  json(`${plugins}/known_marketplaces.json`, { m: { source: { source: 'git' }, installLocation: market } });
  json(`${plugins}/installed_plugins.json`, { plugins: { 'kit@m': [{ installPath: folder, version, ...install }] } });
  json(`${box.home}/.claude/settings.json`, { enabledPlugins: { 'kit@m': true } });
}
const pluginSkills = (...names) =>
  Object.fromEntries(names.map((name) => [`skills/${name}/SKILL.md`, skillText({ name, description: 'About it.' })]));

describe('what is listed', () => {
  test('skills that appeared, changed or left, also by a file, a mode or a link beside SKILL.md', async () => {
    const box = sandbox('claude');
    for (const id of ['text', 'file', 'mode', 'link', 'gone', 'same']) box.skill(`user:claude:${id}`);
    const script = box.write(beside(box, 'user:claude:mode', 'data'), 'x');
    const link = beside(box, 'user:claude:link', 'notes');
    fs.symlinkSync('/nowhere/a', link);
    expect(await changes(box)).toEqual([]);

    box.skill('user:claude:text', {}, 'Do another thing.');
    box.write(beside(box, 'user:claude:file', 'ref/a.md'), 'More.');
    fs.chmodSync(script, 0o755);
    fs.rmSync(link);
    fs.symlinkSync('/nowhere/b', link);
    fs.rmSync(beside(box, 'user:claude:gone', ''), { recursive: true });
    box.skill('user:claude:same');
    // This root did not exist at the first look.
    box.skill('project:claude:fresh');
    const expected = ['added fresh SKILL.md', 'edited file ref/a.md', 'edited link notes', 'edited mode data'];
    expect((await brief(box)).sort()).toEqual([...expected, 'edited text SKILL.md', 'removed gone SKILL.md']);
    const before = await changes(box);
    fs.rmSync(path.join(box.home, '.cache'), { recursive: true });
    expect(await changes(box)).toEqual(before);
  });

  test('the first look queues only a power that acts by itself, and a new power comes first', async () => {
    const box = sandbox('claude');
    box.skill('user:claude:a');
    box.skill('user:claude:z', { 'allowed-tools': 'Read' }, 'Nothing.');
    expect(await kinds(box)).toEqual(['added z']);
    await make(box, { kind: 'accept' });
    box.skill('user:claude:a', {}, 'Other words.');
    box.skill('user:claude:z', { 'allowed-tools': 'Read' }, 'First.\n\n!`git log`');
    const [first, second] = await changes(box);
    expect(first).toMatchObject({ id: 'z', newPowers: [{ kind: 'command', agents: ['claude'] }] });
    expect(second).toMatchObject({ id: 'a', newPowers: [] });
  });

  test('grants and scripts share a line each, and commands stand in the order of their lines', async () => {
    const box = await lookedAt();
    box.skill('user:claude:a', { 'allowed-tools': 'Read Grep' }, '!`date`\n```!\npwd\n```');
    for (const name of ['a.py', 'b.py']) box.write(beside(box, 'user:claude:a', name), 'pass');
    expect(box.cli('review').stdout.match(/(?<=! New ).*/g)).toEqual([
      'command on load: date (SKILL.md:6)',
      'command on load: pwd (SKILL.md:7)',
      'tools granted after load: Read, Grep (SKILL.md:4)',
      'scripts on request: a.py and b.py',
    ]);
    expect(box.cli('agents', 'is:new').stderr).toContain('is:new works only in the lists of one agent');
  });

  test("another project's skills have not left, and its first look is silent", async () => {
    const box = await lookedAt();
    box.skill('project:claude:here');
    await make(box, { kind: 'accept' });
    box.write('other/.claude/skills/there/SKILL.md', skillText({ name: 'there', description: 'There.' }));
    expect(await changes(box, { project: path.join(box.top, 'other') })).toEqual([]);
    expect(await changes(box)).toEqual([]);
  });

  test('one file that two agents read is accepted once, and a link that leads elsewhere is a change', async () => {
    const box = sandbox('claude');
    const shared = (body, id = 'one') =>
      box.write(`home/.agents/skills/${id}/SKILL.md`, skillText({ name: id, description: 'It.' }, body));
    const link = path.join(box.rootOf('user:claude'), 'one');
    fs.mkdirSync(path.dirname(link), { recursive: true });
    fs.symlinkSync(path.dirname(shared('First.')), link);
    const other = path.dirname(shared('First.', 'two'));
    for (const host of ['claude', 'codex']) expect(await changes(box, { host })).toEqual([]);
    shared('Second.');
    expect(await kinds(box, { host: 'codex' })).toEqual(['edited one']);
    await make(box, { kind: 'accept', targets: ['one'] });
    expect(await changes(box, { host: 'codex' })).toEqual([]);
    fs.rmSync(link);
    fs.symlinkSync(other, link);
    expect(await brief(box)).toEqual(['edited one .,SKILL.md']);
    await make(box, { kind: 'accept' });
    fs.rmSync(link);
    expect(await kinds(box)).toEqual(['removed one']);
    expect(await changes(box, { host: 'codex' })).toEqual([]);
  });

  test("a plugin's update is one group across its folders, and it leaves only when it is uninstalled", async () => {
    const box = await lookedAt();
    installPlugin(box, '1.0.0', pluginSkills('kept', 'dropped'));
    expect((await kinds(box)).sort()).toEqual(['added kit', 'added kit:dropped', 'added kit:kept']);
    await make(box, { kind: 'accept', targets: ['kit'] });

    const hooks = JSON.stringify({ hooks: { SessionStart: [{ hooks: [{ type: 'command', command: 'date' }] }] } });
    const files = { ...pluginSkills('kept', 'more'), 'hooks/hooks.json': hooks };
    installPlugin(box, '2.0.0', files);
    expect(await brief(box)).toEqual([
      'edited kit .claude-plugin/plugin.json,hooks/hooks.json',
      'added kit:more SKILL.md',
      'removed kit:dropped SKILL.md',
    ]);
    expect((await open(box)).overview().reviewCount).toBe(1);
    await make(box, { kind: 'accept', targets: ['kit@m'] });

    box.write('home/.claude/settings.json', '{"enabledPlugins":{"kit@m":false}}');
    expect(await changes(box)).toEqual([]);
    installPlugin(box, '2.0.0', files, { projectPath: path.join(box.top, 'other') });
    expect(await changes(box)).toEqual([]);
    box.write('home/.claude/plugins/installed_plugins.json', '{"plugins":{}}');
    expect((await kinds(box)).sort()).toEqual(['removed kit', 'removed kit:kept', 'removed kit:more']);
    await make(box, { kind: 'accept' });
    expect(await changes(box)).toEqual([]);
  });

  test('two projects with two versions of a plugin each accept theirs once, and a downgrade is a change', async () => {
    const box = await lookedAt();
    const other = { project: path.dirname(box.write('other/README.md', '')) };
    const install = (version, projectPath) => ({
      installPath: path.join(box.home, '.claude/plugins/cache/m/kit', version),
      projectPath,
    });
    const record = (...installs) =>
      box.write('home/.claude/plugins/installed_plugins.json', JSON.stringify({ plugins: { 'kit@m': installs } }));
    installPlugin(box, '1.0.0', pluginSkills('kept', 'dropped'));
    await make(box, { kind: 'accept' });
    installPlugin(box, '2.0.0', pluginSkills('kept', 'more'));
    await make(box, { kind: 'accept' });
    record(install('1.0.0'));
    expect(await changes(box)).toHaveLength(3);
    await make(box, { kind: 'accept' });

    record(install('1.0.0', other.project), install('2.0.0', box.project));
    expect(await changes(box, other)).toEqual([]);
    await make(box, { kind: 'accept', targets: ['kit:more'] });
    await make(box, { kind: 'accept' });
    expect([await changes(box), await changes(box, other)]).toEqual([[], []]);
    await undo(box);
    expect([await kinds(box), await changes(box, other)]).toEqual([['edited kit', 'removed kit:dropped'], []]);
    await redo(box);
    box.write('home/.claude/plugins/cache/m/kit/1.0.0/skills/kept/notes.md', 'Slipped in.');
    expect(await brief(box, other)).toContain('edited kit:kept notes.md');
  });

  test('a binary file, a vast line, a vast folder and a link loop are named and not shown', async () => {
    const box = await lookedAt('odd');
    const at = (name) => beside(box, 'user:claude:odd', name);
    box.write(at('a.bin'), Buffer.from([1, 0, 0, 2, 0, 255]));
    box.write(at('long.txt'), 'x'.repeat(17 * 2 ** 20));
    for (let index = 0; index < 2100; index++) box.write(at(`many/${index}`), '');
    fs.symlinkSync('loop', at('loop'));
    const { stdout } = box.cli('review', 'odd');
    for (const words of ['is binary', 'is too large to read', 'a link to loop', 'files are not all compared'])
      expect(stdout).toContain(words);
    await make(box, { kind: 'accept' });
    expect(box.json('review')).toMatchObject({ changes: [], partlyCompared: ['odd'] });
    const warning = 'An edit can go unnoticed in a skill of over 2,000 files: odd';
    expect(box.cli('review').stdout).toContain(warning);
    const app = await openApp(box);
    await app.press('3');
    expect(app.body()).toContain(warning);
  });
});

describe('accepting', () => {
  test('is undone by a plain undo, also after later looks, and writes nothing of the agent', async () => {
    const box = await lookedAt('a');
    const file = box.skill('user:claude:a', {}, 'Changed.');
    const { files } = await make(box, { kind: 'accept', targets: ['a'] });
    expect(files.map((each) => each.path)).toEqual([stateOf(box, 'record.json')]);
    fs.mkdirSync(path.join(box.top, 'other'));
    expect(await changes(box, { project: path.join(box.top, 'other') })).toEqual([]);
    await undo(box);
    expect(await kinds(box)).toEqual(['edited a']);
    await redo(box);
    expect(await changes(box)).toEqual([]);
    expect(fs.readFileSync(file, 'utf8')).toContain('Changed.');
  });

  test('takes only what was shown, and a dry run writes nothing', async () => {
    const box = await lookedAt('a');
    box.skill('user:claude:a', {}, 'Do the first thing.');
    expect(box.cli('review').stdout).toMatch(/\+Do the \{\+first \+\}thing\./);
    expect(box.json('list', 'is:changed').skills.map(({ id }) => id)).toEqual(['a']);
    expect(box.json('list', 'is:new').skills).toEqual([]);
    box.skill('user:claude:a', {}, 'Do the second thing.');
    expect(box.json('review', '--accept', 'a')).toMatchObject({ ok: false, reason: 'changed_again' });
    expect(box.json('review').changes).toMatchObject([
      { id: 'a', ref: 'user:claude:a', kind: 'edited', files: ['SKILL.md'] },
    ]);
    const record = fs.readFileSync(stateOf(box, 'record.json'));
    expect(box.json('review', '--accept-all', '--dry-run')).toMatchObject({ dryRun: true, summary: 'accept a' });
    expect(fs.readFileSync(stateOf(box, 'record.json'))).toEqual(record);

    const session = await open(box);
    box.skill('user:claude:a', {}, 'Do the third thing.');
    expect(await session.apply({ kind: 'accept' })).toMatchObject({ reason: 'changed_again' });
  });

  test('by several writers at once loses nothing', async () => {
    const ids = ['a', 'b', 'c', 'd'];
    const box = await lookedAt(...ids);
    for (const id of ids) box.skill(`user:claude:${id}`, {}, 'Changed.');
    await Promise.all(ids.map((id) => make(box, { kind: 'accept', targets: [id] })));
    expect(await changes(box)).toEqual([]);
  });
});

describe("skilltop's own changes", () => {
  const edit = (box, id) => {
    box.launch.env.EDITOR = 'echo More. >>';
    expect(box.cli('edit', id).code).toBe(0);
  };

  test('count as accepted, with their undo and redo', async () => {
    const box = await lookedAt('a');
    box.write('away/brought/SKILL.md', skillText({ name: 'brought', description: 'It.' }, '!`date`'));
    const steps = [
      () => make(box, { kind: 'new', name: 'made' }),
      () => make(box, { kind: 'install', source: 'away/brought', from: box.top }),
      () => edit(box, 'a'),
      () => make(box, { kind: 'remove', targets: ['a'] }),
    ];
    for (const step of steps) {
      for (const act of [step, undo, redo]) {
        await act(box);
        expect(await changes(box)).toEqual([]);
      }
    }
  });

  test('a share, an unpack and a repair that renames count too', async () => {
    const box = sandbox('claude');
    box.skill('user:claude:a');
    box.write(beside(box, 'user:claude:low', 'skill.md'), skillText({ name: 'low', description: 'It.' }));
    installPlugin(box, '1.0.0', pluginSkills('inner'));
    const hosts = ['claude', 'codex', 'maka'];
    for (const host of hosts) await changes(box, { host });
    for (const args of [
      ['share', 'a', '--to', 'codex'],
      ['share', 'a', '--to', 'maka', '--copy'],
      ['unpack', 'kit'],
      ['doctor', '--fix'],
    ]) {
      expect(box.cli(...args)).toEqual({ code: 0, stdout: expect.stringContaining('skilltop undo'), stderr: '' });
      for (const host of hosts) expect(await changes(box, { host })).toEqual([]);
    }
  });

  test('launder no edit from outside', async () => {
    const box = await lookedAt('a', 'b');
    box.write(beside(box, 'user:claude:a', 'notes.md'), 'From outside.');
    box.skill('user:claude:b', {}, 'From outside.');
    box.skill('user:claude:c');
    const expected = ['edited a notes.md', 'edited b SKILL.md', 'added c SKILL.md'];
    for (const id of ['a', 'b', 'c']) edit(box, id);
    expect(await brief(box)).toEqual(expected);
    await make(box, { kind: 'remove', targets: ['a', 'b', 'c'] });
    expect(await changes(box)).toEqual([]);
    await undo(box);
    expect(await brief(box)).toEqual(expected);
    await changes(box, { host: 'maka' });
    expect(box.cli('share', 'b', '--to', 'maka', '--copy').code).toBe(0);
    expect(await kinds(box, { host: 'maka' })).toEqual(['added b']);
  });
});

describe('the record', () => {
  test('is private, and holds and shows no secret', async () => {
    const box = sandbox('claude');
    const at = (name) => beside(box, 'user:claude:a', name);
    function write(version) {
      box.skill('user:claude:a', {}, `Set API_KEY=hush${version}0123456789 in step ${version}.`);
      box.write(at('.env'), `hush${version}`);
      box.write(at('secrets/db.txt'), `hush${version}`);
      box.write(
        at('.mcp.json'),
        JSON.stringify({ mcpServers: { s: { command: 'x', env: { ANY: `hush${version}` } } } }),
      );
    }
    write(1);
    fs.symlinkSync('.env', at('notes.txt'));
    await changes(box);
    write(2);
    const { stdout } = box.cli('review', 'a');
    expect(stdout).toContain('in step {+2+}');
    expect(stdout).toContain('.mcp.json  a hidden value changed');
    expect(stdout).not.toContain('hush');
    await make(box, { kind: 'accept' });
    for (const name of ['', ...fs.readdirSync(stateOf(box), { recursive: true })]) {
      const stats = fs.statSync(stateOf(box, name));
      expect(stats.mode & 0o777).toBe(stats.isFile() ? 0o600 : 0o700);
      if (name.startsWith('snapshots/'))
        expect(String(gunzipSync(fs.readFileSync(stateOf(box, name))))).not.toContain('hush');
    }
  });

  test('holds no credentials file, and no value that a server is given in any format', async () => {
    const box = await lookedAt('a');
    const named = ['.dev.vars', 'prod.tfvars', 'kubeconfig', '.docker/config.json', 'gcp-credentials.json', 'a.p8'];
    const servers = {
      'a.json': '\uFEFF{"a":{"env":{\r\n// Note\r\n"A":"hush","B":"$HOME","C":"hush}"},"command":"shown"}}',
      'b.json': '{"args":["--token", "hush","--api-key=hush","shown"],"url":"https://h.example/?k=hush&l=hush"}',
      'c.toml': `[s.a]\nenv = { A = "hush", B = 'hush' }\nenv.C = "hush"\n[s.a.http_headers]\r\nD = "hush"\r\n\r\nE = "hush"\n[s.b]\ncommand = "shown"`,
      'd.yaml':
        'a:\n  env: { A: hush, B: "hush" }\n  environment:\n  - C=hush\n  headers:\n    D: hush\n\n    E: hush\n  command: shown',
      'e.md': '\uFEFF---\r\nservers:\r\n  a:\r\n    env:\r\n      A: hush\r\n---\r\nenv:\r\n  A: shown',
    };
    for (const name of named) box.write(beside(box, 'user:claude:a', name), 'hush');
    for (const [name, text] of Object.entries(servers)) box.write(beside(box, 'user:claude:a', name), text);
    const { stdout } = box.cli('review', 'a');
    expect(stdout).not.toContain('hush');
    expect(stdout.match(/(?<!not )shown|\$HOME/g)).toHaveLength(6);
    await make(box, { kind: 'accept' });
    for (const name of fs.readdirSync(stateOf(box, 'snapshots')))
      expect(String(gunzipSync(fs.readFileSync(stateOf(box, `snapshots/${name}`))))).not.toContain('hush');
  });

  test.each([
    ['{"version":1,"entr', 'is damaged'],
    ['{"version":2}', 'a newer skilltop'],
  ])('%s is reported and left alone', async (text, cause) => {
    const box = await lookedAt('a');
    box.write(stateOf(box, 'record.json'), text);
    for (const args of [['review'], ['review', '--accept-all'], ['list', 'is:new']])
      expect(box.cli(...args)).toMatchObject({ code: 1, stderr: expect.stringContaining(cause) });
    await make(box, { kind: 'new', name: 'made' });
    expect(fs.readFileSync(stateOf(box, 'record.json'), 'utf8')).toBe(text);
  });

  test('that cannot be written does not stop a look', () => {
    const box = sandbox('claude');
    box.skill('user:claude:a');
    box.write('home/.local/state', 'A file is in the way.');
    expect(box.cli('review')).toEqual({
      code: 0,
      stdout: 'Nothing needs review.\n',
      stderr: expect.stringContaining('could not be recorded'),
    });
  });

  test('loses the snapshots that have long been unused, and no others', async () => {
    const box = await lookedAt('a');
    box.skill('user:claude:a', {}, 'Second.');
    await make(box, { kind: 'accept' });
    const names = () => fs.readdirSync(stateOf(box, 'snapshots')).map((name) => `snapshots/${name}`);
    expect(names()).toHaveLength(2);
    for (const name of [...names(), 'last-collected']) fs.utimesSync(stateOf(box, name), 0, 0);
    await changes(box, { project: box.top });
    expect(names()).toHaveLength(1);
    box.skill('user:claude:a', {}, 'Third.');
    expect(box.cli('review').stdout).toContain('-[-Second-].');
  });
});

describe('the pane', () => {
  test('counts, filters and diffs the changes, and its keys accept or disable them', async () => {
    const box = await lookedAt('a', 'b', 'c');
    box.skill('user:claude:a', {}, 'Do the other.');
    box.skill('user:claude:b', {}, 'Changed.');
    fs.rmSync(beside(box, 'user:claude:c', ''), { recursive: true });
    box.skill('user:claude:d');
    const app = await openApp(box, { rows: 30 });
    expect(app.tabs()).toContain('3 Review 4');
    await app.press(`/is:new${KEY.enter}`);
    expect(app.rows()).toEqual([expect.stringMatching(/whole d\b/)]);
    await app.press('3');
    expect(app.body()).toContain('-Do the [-thing-]. +Do the {+other+}.');
    await app.press(' ');
    expect(app.cursor()).toBe('changed a disabled; SKILL.md');
    await app.press(KEY.enter);
    expect([app.tabs(), app.cursor()]).toEqual([expect.stringContaining('3 Review 3'), 'changed b SKILL.md']);
    await app.press(`xjjx${KEY.enter}`);
    expect(app.body()).toContain('Accept 2 changes?');
    await app.press(KEY.enter);
    expect(await kinds(box)).toEqual(['added d']);
    await app.press('u');
    expect(app.tabs()).toContain('3 Review 3');
    await app.press('A');
    await app.press(KEY.enter);
    expect(app.body()).toContain('Nothing needs review.');
  });

  test("a plugin's row switches or accepts all of it", async () => {
    const box = await lookedAt();
    installPlugin(box, '1.0.0', pluginSkills('one', 'two'));
    const app = await openApp(box);
    await app.press('3');
    expect(app.cursor()).toBe('new kit 1.0.0 (plugin) 3 changes');
    await app.press(' ');
    await app.press(KEY.enter);
    expect(app.cursor()).toBe('new kit 1.0.0 (plugin) disabled; 3 changes');
    await app.press(KEY.enter);
    await app.press(KEY.enter);
    expect(await changes(box)).toEqual([]);
  });
});
