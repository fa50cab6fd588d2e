// A plan says how far it reaches, what it does to files unasked, and which copy the model gets.
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { HOST_IDS, world } from '../durability/world.ts';
import { KEY, openApp } from '../support/screen.tsx';
import { underReview } from './libraries.ts';

const flat = (text) => text.replace(/\s+/g, ' ');

/** Two trusted projects that each have a skill called ours. */
async function twoProjects() {
  const box = await world();
  const other = path.join(box.top, 'other');
  for (const project of ['project', 'other'])
    for (const source of ['agents', 'claude']) box.add(`${project}/.${source}/skills/ours`);
  box.write('home/.gemini/trustedFolders.json', JSON.stringify({ [box.top]: 'TRUST_FOLDER' }));
  box.write('home/.copilot/config.json', JSON.stringify({ trustedFolders: [box.top] }));
  box.write('home/.pi/agent/trust.json', JSON.stringify({ [box.top]: true }));
  const json = async (...args) => JSON.parse((await box.run('--json', ...args)).stdout);
  const enabledIn = async (host, project, id) =>
    (await json('list', '--host', host, '--project', project)).skills.find((skill) => skill.id === id).enabled;
  return { ...box, other, json, enabledIn };
}

describe.each(HOST_IDS)('for %s', (host) => {
  const refOf = (scope, id) => `${scope}:${host === 'claude' ? 'claude' : 'agents'}:${id}`;

  // OpenClaw has a workspace of its own, and reads no project.
  test.each([...(host === 'openclaw' ? [] : [['project', 'ours']]), ['user', 'both']])(
    "the switch of a %s's skill reaches as far as it says",
    async (scope, id) => {
      const box = await twoProjects();
      const { reach } = await box.json('disable', refOf(scope, id), '--host', host);
      const { skills } = await box.json('list', '--host', host, '--project', box.other);
      expect(reach).toBe(skills.find(({ ref }) => ref === refOf(scope, id)).enabled ? 'project' : 'all');
      // Maka has one file for all projects, and no way to name one of them.
      if (scope === 'project') expect(reach).toBe(host === 'maka' ? 'all' : 'project');
    },
  );
});

test.each(['gemini', 'opencode'])("%s takes a project's skill and the user's in one change", async (host) => {
  const box = await twoProjects();
  const start = box.files();
  const { stdout } = await box.run('disable', 'project:agents:ours', 'user:agents:both', '--host', host);
  expect(flat(stdout)).toContain(
    'In part it holds in all your projects, for every skill of that name, and otherwise in this',
  );
  const states = [box.project, box.other].flatMap((at) => ['ours', 'both'].map((id) => [at, id]));
  const enabled = [];
  for (const [at, id] of states) enabled.push(await box.enabledIn(host, at, id));
  expect(enabled).toEqual([false, false, true, false]);
  await box.run('undo', '1');
  expect(box.files()).toEqual(start);
});

test("Codex lets a project's skill past a rule by name in that project only", async () => {
  const box = await twoProjects();
  box.write(box.settingsOf('codex'), '[[skills.config]]\nname = "ours"\nenabled = false\n');
  expect(await box.json('enable', 'ours', '--host', 'codex')).toMatchObject({ reach: 'project' });
  expect(await box.enabledIn('codex', box.other, 'ours')).toBe(false);
});

test.each([
  [['new', 'fresh'], 'It holds in all your projects.'],
  [['new', 'fresh', '--scope', 'project'], 'It holds in this project only.'],
  [['remove', 'spare'], 'It holds in all your projects.'],
  [
    ['disable', 'ours', '--host', 'all'],
    'For Maka it holds in all your projects, for every skill of that name, and otherwise in',
  ],
])('%j says how far it reaches', async (args, reach) => {
  const box = await twoProjects();
  fs.rmSync(path.join(box.project, '.claude'), { recursive: true });
  expect(flat((await box.run(...args, '--dry-run')).stdout)).toContain(reach);
});

describe('a plan warns of', () => {
  const notesOf = async (box, ...args) => JSON.parse((await box.run(...args, '--json', '--dry-run')).stdout).notes;

  test.each([
    ['a hard link', (file) => fs.linkSync(file, `${file}.dotfiles`), 'cuts the hard link of'],
    ['a read-only file', (file) => fs.chmodSync(file, 0o444), 'read-only'],
  ])('%s, and the app then asks', async (_title, prepare, words) => {
    const box = await world();
    expect(await notesOf(box, 'pin', 'both')).toEqual([]);
    for (const file of [box.stateFile, box.fileOf('user:maka:solo')]) prepare(file);
    for (const args of [
      ['pin', 'both'],
      ['edit', 'solo'],
    ])
      expect((await notesOf(box, ...args))[0]).toContain(words);

    const app = await openApp(box);
    await app.press('jj ');
    expect([app.body(), box.ids()]).toEqual([expect.stringContaining(words), []]);
    await app.press(KEY.enter);
    expect(box.ids()).toEqual(['1']);
  });

  test('private-looking files that it copies into a project', async () => {
    const box = await world();
    const secret = ['.env', 'config/.env.local', 'deploy.pem', 'id_ed25519', 'secrets.yaml'];
    for (const folder of ['home/offered', 'home/.maka/skills/solo'])
      for (const name of [...secret, '.env.example', 'id_ed25519.pub', 'secrets.md', 'auth/login.py'])
        box.write(`${folder}/${name}`, '');
    const warning = expect.stringContaining(': .env, config/.env.local, deploy.pem, id_ed25519 and secrets.yaml.');
    expect(await notesOf(box, 'install', '~/offered', '--scope', 'project')).toContainEqual(warning);
    expect(await notesOf(box, 'share', 'solo', '--to', 'claude', '--copy', '--scope', 'project')).toContainEqual(
      warning,
    );
    expect(await notesOf(box, 'install', '~/offered')).toEqual([]);
  });
});

describe('the copy that the model gets', () => {
  test.each([[[]], [['--dry-run']]])('is named when a shadowed one is enabled %j', async (options) => {
    const box = await world();
    for (const top of ['home', 'project']) box.add(`${top}/.claude/skills/api`);
    box.write('home/.claude/settings.json', '{"skillOverrides":{"api":"off"}}');
    const said = flat((await box.run('enable', 'project:claude:api', '--host', 'claude', ...options)).stdout);
    expect(said).toContain('user:claude:api enters whole. project:claude:api stays shadowed by user:claude:api');
  });

  test('is named in the what-if of the copy that it shadows', async () => {
    const box = await twoProjects();
    box.add('home/.agents/skills/ours');
    await box.run('disable', 'project:agents:ours', '--host', 'gemini');
    const { stdout } = await box.run('why', 'user:agents:ours', '--host', 'gemini');
    expect(flat(stdout)).toContain('If you enable it, project:agents:ours enters whole.');
  });

  test('is none, and a review says so as it closes', () => {
    const said = flat(underReview().cli('review', '--keep-all').stdout);
    expect(said).toContain('The model gets no copy of lint: all are disabled. To pick one: skilltop review --use REF');
  });

  test.each(['project:maka:lint', 'user:agents:lint'])('is %s after one review --use, which can be undone', (ref) => {
    const box = underReview();
    const before = box.json('list');
    expect(box.json('review', '--use', ref).entered).toEqual([ref]);
    expect(box.json('review').reviews.map(({ id }) => id)).toEqual(['notes']);
    box.cli('undo');
    expect(box.json('list')).toEqual(before);
  });
});
