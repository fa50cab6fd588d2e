import fs from 'node:fs';
import path from 'node:path';
import { expect, test, vi } from 'vitest';
import { checkPaths } from '../../src/runtime/features/doctor/checkup.ts';
import { openApp } from '../support/screen.tsx';
import { clinic } from './helpers.ts';

const COMMIT = [
  'description: Writes a commit message from the staged changes. Use when committing work.',
  'Read the staged diff. Write a short subject line, then a body that says why the change was made.',
];
const REWORDED = [
  'description: Drafts the message for a commit by looking at what is staged.',
  'Look at the diff of staged files, and compose a subject of fifty characters and a body with the reason.',
];
const GARDEN = ['description: Plans the beds of a vegetable garden by season.', 'Sow beans after the last frost.'];
const linter = (language) => [
  `description: Lints ${language} source files, and explains each warning with its rule.`,
  `Run the ${language} linter on the changed files. Group the warnings by rule, and explain the worst first.`,
];

const folderOf = (file) => path.basename(path.dirname(file));
const similar = (findings) => findings.filter(({ code }) => code === 'similar_skill');
const pairsOf = (findings) => similar(findings).map(({ path, other }) => `${folderOf(path)} > ${folderOf(other)}`);

function libraryWith(skills, host = 'claude') {
  const box = clinic(host);
  for (const [name, text] of Object.entries(skills)) box.add(name, ...text);
  return box;
}

test('two skills that do one job in other words are one finding, with their words, costs and uses', async () => {
  const box = libraryWith({ 'commit-writer': COMMIT, scribe: REWORDED, garden: GARDEN });
  const skillUsage = { 'commit-writer': { usageCount: 4, lastUsedAt: Date.now() } };
  box.write(path.join(box.env.home, '.claude.json'), JSON.stringify({ skillUsage }));
  const findings = await box.findings();
  expect(pairsOf(findings)).toEqual(['scribe > commit-writer']);
  expect(similar(findings)[0].message).toMatch(
    /\d\d% alike, and share the words .*staged.* scribe costs about \d+ tokens and has 0 uses; commit-writer .* 4 uses/,
  );
});

test('many equal copies give one finding each, and a link gives none', async () => {
  const box = libraryWith(
    Object.fromEntries(['a', ...Array.from({ length: 40 }, (_, at) => `a${at}`)].map((name) => [name, COMMIT])),
  );
  box.link(path.join(box.user, 'a1'), path.join(box.user, 'linked'));
  const pairs = pairsOf(await box.findings());
  expect(pairs).toHaveLength(40);
  expect(pairs.filter((pair) => !pair.endsWith('> a'))).toEqual([]);
});

test.each(['commit-old', 'commit.bak', 'commit copy', 'commit (1)', 'commit_backup_2026-01-05'])(
  '%s is a stale backup, though its words have drifted',
  async (name) => {
    const box = libraryWith({ commit: COMMIT, [name]: REWORDED, garden: GARDEN });
    const findings = await box.findings();
    expect(pairsOf(findings)).toEqual([`${name} > commit`]);
    expect(similar(findings)[0].message).toContain('stale backup');
  },
);

test.each([
  ['a family named for its languages', { 'python-lint': linter('Python'), 'ruby-lint': linter('Ruby') }],
  ['a family under short names', { py: linter('Python'), rb: linter('Ruby'), rs: linter('Rust') }],
  ['a name that only looks like a backup', { garden: GARDEN, 'garden-old': COMMIT }],
  [
    'a skill that points to the other',
    { 'commit-writer': COMMIT, scribe: [REWORDED[0], `${REWORDED[1]} See commit-writer.`] },
  ],
])('%s is no overlap', async (_, skills) => {
  expect(pairsOf(await libraryWith(skills).findings())).toEqual([]);
});

test("a plugin's copy is kept, and one name in the plugins of two vendors is no overlap", async () => {
  const box = libraryWith({ garden: GARDEN });
  const setup = (vendor, token) => [
    `description: Sets up the ${vendor} channel, saves its ${token} and reviews who has access.`,
    'Save the secret in the settings file, then list the people who may write to the channel.',
  ];
  for (const [name, skills] of Object.entries({
    slack: { configure: setup('Slack', 'token'), beds: GARDEN },
    matrix: { configure: setup('Matrix', 'password') },
  })) {
    box.write(path.join(box.user, name, '.claude-plugin/plugin.json'), JSON.stringify({ name }));
    for (const [id, text] of Object.entries(skills)) box.add(id, ...text, path.join(box.user, name, 'skills'));
  }
  const findings = await box.findings();
  expect(pairsOf(findings)).toEqual(['garden > beds']);
  expect(similar(findings)[0].message).toContain('garden has the same description and instructions as slack:beds');
});

test('a shadowed copy is left to the check of copies', async () => {
  const box = libraryWith({ commit: COMMIT });
  box.add('commit', ...COMMIT, box.local);
  expect((await box.findings()).map(({ code }) => code)).toEqual(['identical_copy']);
});

test('a cached result ends with an edit', async () => {
  const box = libraryWith({ 'commit-writer': COMMIT, scribe: REWORDED });
  // A file that has only just changed is not cached.
  await new Promise((resolve) => setTimeout(resolve, 50));
  for (const _ of ['cold', 'warm']) expect(pairsOf(await box.findings())).toHaveLength(1);
  box.add('scribe', ...GARDEN);
  expect(pairsOf(await box.findings())).toEqual([]);
});

test('in a collection, a mirrored tree adds no pair', async () => {
  const box = clinic('claude');
  const top = path.join(box.top, 'collection');
  for (const tree of ['skills', '.gemini/skills', 'docs/de/skills'])
    for (const [name, text] of Object.entries({ 'commit-writer': COMMIT, scribe: REWORDED, garden: GARDEN }))
      box.add(name, ...text, path.join(top, tree));
  box.add('acme-garden', ...GARDEN, path.join(top, '.cursor/skills'));
  const found = similar((await checkPaths(box.env, [top])).value.findings);
  expect(found.map((each) => [each.path, each.other].map((file) => path.relative(top, file)))).toEqual([
    ['skills/commit-writer/SKILL.md', 'skills/scribe/SKILL.md'],
  ]);
});

test('T sets a pair side by side, one key keeps one, and u brings the other back', async () => {
  const box = libraryWith({ 'commit-writer': COMMIT, scribe: REWORDED, garden: GARDEN });
  const app = await openApp(box);
  await app.press('T');
  expect(app.body()).toMatch(
    /They share .*scribe +commit-writer.*tokens.*tokens.*Drafts the message.*Writes a commit/s,
  );
  await app.press('>');
  await vi.waitFor(() => expect(app.body()).toContain('No two enabled skills'));
  const settings = path.join(box.env.project, '.claude/settings.local.json');
  expect(JSON.parse(fs.readFileSync(settings, 'utf8'))).toEqual({ skillOverrides: { scribe: 'off' } });
  expect(pairsOf(await box.findings())).toEqual([]);
  await app.press('u');
  await vi.waitFor(() => expect(app.cursor()).toMatch(/same job \d\d% scribe commit-writer/));
});

test("the detail lists a skill's nearest neighbours", async () => {
  const app = await openApp(libraryWith({ 'commit-writer': COMMIT, scribe: REWORDED, garden: GARDEN }));
  for (const keys of ['/scribe', '\r', 'z']) await app.press(keys);
  await vi.waitFor(() => expect(app.body()).toMatch(/Nearest skills · commit-writer \(\d\d% alike\)/), 10_000);
  expect(app.body()).not.toContain('garden');
});
