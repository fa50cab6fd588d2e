import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { layOutDemo } from '../../src/app/demo.ts';
import { codex, rule } from '../hosts/codex-helpers.ts';
import { withPlugins } from '../plugins/libraries.ts';
import { sandbox } from '../support/sandbox.ts';
import { upstream } from '../support/upstream.ts';

const config = (box, text) => box.write('project/skilltop.yaml', text);
const sent = (box, ...args) =>
  box
    .json('budget', ...args)
    .decisions.filter(({ reason, ref }) => reason === 'advertised' && !/^(bundled|system):/.test(ref))
    .map(({ id }) => id)
    .sort();

function library() {
  const box = withPlugins();
  for (const id of ['docx', 'copy-edit', 'tests']) box.add(`user:claude:${id}`, `About ${id}.`);
  box.add('project:claude:rules', 'Our rules.');
  return box;
}

describe('Claude Code', () => {
  test('switches members and required skills on and the rest off, in this project, with one undo', () => {
    const box = library();
    box.settle('user', { ...JSON.parse(box.read('user')), skillOverrides: { docx: 'off' } });
    box.described('managed/.claude/skills/policy/SKILL.md', 'The policy.');
    config(box, 'require: rules\nprofiles:\n  writing: [docx, copy*, idle, absent]\n');
    const [before, user] = [box.json('budget').decisions, box.read('user')];
    expect(box.json('profile', 'use', 'writing', '--dry-run')).toMatchObject({ dryRun: true, reach: 'project' });
    expect(box.json('budget').decisions).toEqual(before);

    const used = box.json('profile', 'use', 'writing');
    expect(used).toMatchObject({ summary: 'used the profile writing', missing: ['absent'] });
    expect(used.notes.join()).toContain('No profile has the set');
    expect(used.files.map((file) => path.basename(file.path))).toEqual(['settings.local.json']);
    expect(sent(box)).toEqual(['copy-edit', 'docx', 'idle:x', 'idle:y', 'idle:z', 'idle:zz', 'policy', 'rules']);
    expect(JSON.parse(box.read('local'))).toEqual({
      enabledPlugins: { 'idle@m': true, 'kit@m': false, 'small@m': false, 'bare@m': false },
      skillOverrides: { docx: 'on', tests: 'off' },
    });
    expect(box.read('user')).toBe(user);
    expect(box.json('profile').active).toBe('writing');
    box.cli('enable', 'tests');
    expect(box.json('profile')).toMatchObject({ active: null, profiles: [{ drifted: true, switches: 1 }] });
    box.cli('undo');
    box.cli('undo');
    expect(box.json('budget').decisions).toEqual(before);
  });

  test('save and use change nothing, and modes come back after another profile', () => {
    const box = library();
    box.add('project:claude:docx', 'A namesake.');
    box.add('user:claude:small', 'Named as a plugin is.');
    box.writeJson('cache/kit/.claude-plugin/plugin.json', { name: 'kit', dependencies: ['small'] });
    box.settle('local', { skillOverrides: { docx: 'name-only', tests: 'user-invocable-only', rules: 'off' } });
    const before = box.json('budget').decisions;
    box.cli('profile', 'save', 'mine');
    expect(box.json('profile').profiles[0]).toMatchObject({
      scope: 'user',
      items: ['copy-edit', 'docx (name-only)', 'small', 'tests (user-only)', 'bare', 'kit', 'small@m'],
    });
    expect(box.json('profile', 'use', 'mine')).toMatchObject({ summary: 'changed nothing', files: [] });

    box.cli('profile', 'save', 'other', 'kit');
    expect(box.json('profile', 'use', 'other').notes).toContain('kit@m needs small@m, which is on too, with 1 skill.');
    expect(sent(box)).toEqual(['kit:a', 'kit:b', 'kit:c', 'small:tiny']);
    box.cli('profile', 'use', 'mine');
    expect(box.json('budget').decisions).toEqual(before);
  });

  test('a plugin that is on but lacks its dependency is left as it is', () => {
    const box = library();
    box.writeJson('cache/kit/.claude-plugin/plugin.json', { name: 'kit', dependencies: ['idle'] });
    box.cli('profile', 'save', 'mine');
    expect(box.json('profile', 'use', 'mine').files).toEqual([]);
  });

  test('half a plugin is named, and the way out works', () => {
    const box = library();
    config(box, 'profiles: { half: ["kit:a"] }');
    expect(box.json('profile', 'use', 'half').notes[0]).toMatch(
      /kit:b and kit:c are on too.*"skilltop unpack kit@m a"/,
    );
    expect(box.json('profile').active).toBe('half');
    box.cli('unpack', 'kit@m', 'a');
    expect(box.json('profile', 'use', 'half').files).toEqual([]);
    expect(sent(box)).toEqual(['a']);
  });

  test('what an administrator has switched off is named, and blocks nothing else', () => {
    const box = library();
    box.settle('managed', { skillOverrides: { docx: 'off' }, enabledPlugins: { 'small@m': true } });
    config(box, 'profiles: { w: [docx, tests] }');
    expect(box.json('profile', 'use', 'w').notes[0]).toContain('Only an administrator');
    expect(sent(box)).toEqual(['small:tiny', 'tests']);
    expect(box.json('profile').active).toBe('w');
  });

  test('refuses an unknown profile, a wrong filter and a broken settings file', () => {
    const box = library();
    config(box, 'profiles:\n  writing: [docx]\n  odd:\n    - docx\n    - is:nonsense\n');
    const refusal = (text) => ({ code: 1, stderr: expect.stringContaining(text) });
    expect(box.cli('profile', 'use', 'writng')).toMatchObject(refusal('Did you mean writing'));
    expect(box.cli('profile', 'use', 'odd')).toMatchObject(refusal('skilltop.yaml, line 5: is: takes'));
    expect(box.cli('profile', 'use').code).toBe(2);
    const user = box.read('user');
    box.write('project/.claude/settings.local.json', '{');
    expect(box.cli('profile', 'use', 'writing').code).toBe(1);
    expect(box.read('user')).toBe(user);
  });

  test("the project's profile wins a name, and members come and go where a glob put them", () => {
    const box = library();
    box.cli('profile', 'save', 'w', 'tests');
    const file = config(box, 'profiles:\n  w: ["*o[cp]*", kit]\n');
    box.cli('profile', 'drop', 'w', 'docx', 'kit');
    box.cli('profile', 'add', 'w', 'rules', 'copy-edit');
    expect(fs.readFileSync(file, 'utf8')).toBe('profiles:\n  w: ["*o[cp]*", "!docx", rules]\n');
    box.cli('profile', 'use', 'w');
    expect(sent(box)).toEqual(['copy-edit', 'rules']);
    box.cli('profile', 'add', 'w', 'docx');
    expect(box.json('profile').profiles).toMatchObject([{ scope: 'project', items: ['*o[cp]*', 'rules'] }]);
    box.cli('undo');
    expect(fs.readFileSync(file, 'utf8')).toContain('"!docx"');
  });
});

test.each([
  ['gemini', 'project'],
  ['opencode', 'project'],
  ['pi', 'project'],
  ['codex', 'all'],
  ['maka', 'all'],
  ['mevedel', 'project'],
])('for %s a profile holds in: %s', (host, reach) => {
  const box = sandbox(host);
  box.write('home/.gemini/trustedFolders.json', JSON.stringify({ [box.project]: 'TRUST_FOLDER' }));
  box.write('home/.pi/agent/trust.json', JSON.stringify({ [box.project]: true }));
  for (const id of ['a', 'b', 'c']) box.skill(`user:agents:${id}`);
  box.cli('disable', 'a');
  box.cli('profile', 'save', 'was');
  expect(box.json('profile', 'use', 'was').files).toEqual([]);
  box.cli('profile', 'save', 'b', 'b');
  expect(box.json('profile', 'use', 'b').reach).toBe(reach);
  expect(sent(box)).toEqual(['b']);
  // Only OpenCode and pi can switch on in a project what the user's settings have off.
  box.cli('profile', 'save', 'a', 'a');
  expect(box.json('profile', 'use', 'a').reach).toBe(['opencode', 'pi', 'mevedel'].includes(host) ? 'project' : 'all');
  expect(sent(box)).toEqual(['a']);
});

test('for Codex, one of two namesakes and part of a plugin can be on', () => {
  const box = codex();
  const off = box.skill('user:agents:pdf');
  box.skill('project:agents:pdf');
  const [first] = box.plugin('m/kit/1.0.0', ['a', 'b']);
  box.writeState(`${box.trust}[plugins."kit@m"]\nenabled = true\n${rule('path', off)}${rule('path', first)}`);
  const before = box.json('budget').decisions;
  box.cli('profile', 'save', 'mine');
  expect(box.json('profile').profiles[0].items).toEqual(['project:agents:pdf', 'kit', '!kit:a']);
  expect(box.json('profile', 'use', 'mine').files).toEqual([]);
  box.cli('profile', 'save', 'plain', 'project:agents:pdf');
  expect(box.json('profile', 'use', 'plain').reach).toBe('project');
  expect(sent(box)).toEqual(['pdf']);
  box.cli('profile', 'use', 'mine');
  expect(box.json('budget').decisions).toEqual(before);
});

test('several agents are one change, and a save keeps what they disagree on', () => {
  const box = sandbox('claude');
  for (const id of ['a', 'b', 'c'])
    for (const root of ['claude', 'agents'])
      box.write(`home/.${root}/skills/${id}/SKILL.md`, `---\nname: ${id}\ndescription: About ${id}.\n---\n`);
  box.cli('disable', 'a', '--host', 'codex');
  config(box, 'agents: [claude, codex]\n');
  const both = ['--host', 'claude,codex'];
  box.cli('profile', 'save', 'was', ...both);
  expect(box.json('profile').profiles[0].items).toEqual(['a (claude)', 'b', 'c']);
  expect(box.json('profile', 'use', 'was', ...both).files).toEqual([]);

  box.cli('profile', 'save', 'b', 'b');
  box.write('home/.codex/auth.json', '{}');
  box.launch.args.splice(0, 2);
  const used = box.cli('profile', 'use', 'b').stdout;
  expect(used).toContain('for Claude Code and Codex');
  expect(used).toContain('For Codex it holds in all your projects');
  const now = () => ['claude', 'codex'].map((host) => sent(box, '--host', host).join(''));
  expect(now()).toEqual(['b', 'b']);
  box.cli('undo');
  expect(now()).toEqual(['abc', 'bc']);
});

describe('sync', () => {
  test('a fresh clone and sync give a second home the same catalog', () => {
    const first = sandbox('claude');
    const repo = upstream(first);
    const names = ['pdf', 'zip', 'log'];
    repo.commit(
      Object.fromEntries(names.map((id) => [`${id}/SKILL.md`, `---\nname: ${id}\ndescription: On ${id}.\n---\n`])),
    );
    first.cli('install', 'acme/skills', '--all', '--scope', 'project', '--host', 'claude,codex');
    config(first, 'agents: [claude]\ndefault-profile: ours\n');
    first.cli('disable', 'log');
    first.cli('name-only', 'zip');
    first.cli('profile', 'save', 'ours');

    const second = sandbox('claude');
    for (const file of ['skilltop.yaml', 'skills-lock.json'])
      fs.cpSync(path.join(first.project, file), path.join(second.project, file));
    Object.assign(second.launch.env, { ...first.launch.env, HOME: second.home });
    if (fs.existsSync(`${first.home}/.gitconfig`)) fs.cpSync(`${first.home}/.gitconfig`, `${second.home}/.gitconfig`);
    second.skill('user:claude:personal');
    second.launch.args.splice(0, 2);
    const catalog = (box) => box.cli('budget', '--catalog', '--host', 'claude').stdout;
    expect(second.json('sync')).toMatchObject({ ok: true, profile: 'ours', reach: 'project' });
    expect(catalog(second)).toContain('- pdf: On pdf.\n- zip\n');
    expect(catalog(second)).toBe(catalog(first));
    second.cli('undo');
    expect(sent(second, '--host', 'claude')).toEqual(['personal']);
  });

  test('with no lock it still uses the default profile, and needs --yes to leave the project', () => {
    const box = codex();
    for (const id of ['a', 'b']) box.skill(`user:agents:${id}`);
    config(box, 'profiles: { only: [a] }\ndefault-profile: only\n');
    expect(box.json('sync')).toMatchObject({ ok: false, skipped: [{ id: 'only', reason: 'needs_yes' }] });
    expect(fs.existsSync(box.stateFile)).toBe(false);
    expect(box.json('sync', '--yes').summary).toBe('used the profile only');
    expect(sent(box)).toEqual(['a']);
    expect(box.json('sync')).toMatchObject({ ok: true, files: [] });
  });
});

test.each(['claude', 'codex', 'gemini', 'opencode', 'maka', 'mevedel', 'all'])(
  "in the demo's library, a saved set switches nothing, and comes back after another, for %s",
  (host) => {
    const box = sandbox();
    const { project, options } = layOutDemo('fixtures/demo', box.home);
    const run = (...args) => box.json(...args, '--host', host, '--project', project, '--workspace', options.workspace);
    const cells = () =>
      run('agents').skills.map(({ id, cells }) => [id, Object.values(cells).map(({ verdict }) => verdict)]);
    const before = cells();
    run('profile', 'save', 'mine');
    expect(run('profile', 'use', 'mine')).toMatchObject({ files: [], missing: [] });
    expect(run('profile', 'use', 'writing').files).not.toEqual([]);
    expect(run('profile').active).toBe('writing');
    run('profile', 'use', 'mine');
    expect(cells()).toEqual(before);
  },
  60_000,
);
