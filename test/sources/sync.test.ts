import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { filesIn } from '../app/libraries.ts';
import { sandbox, skillText } from '../support/sandbox.ts';
import { KEY, openApp } from '../support/screen.tsx';
import { upstream } from '../support/upstream.ts';

const text = (name, body = 'First.') => skillText({ name, description: `About ${name}.` }, body);

/** Installs skills, and leaves only the lock, as a teammate would find it. Upstream has moved on since. */
function teammate(names = ['pdf', 'zip'], scope = 'project') {
  const box = sandbox('claude');
  const repo = upstream(box);
  const first = repo.commit({
    'tools/pdf/SKILL.md': text('pdf'),
    'tools/pdf/run.sh': { script: 'true\r\n' },
    'tools/zip/SKILL.md': text('zip'),
    'tools/log/SKILL.md': text('log', 'Now: !`git log`'),
    'tools/表格/SKILL.md': text('表格'),
    'tools/文档/SKILL.md': text('文档'),
  });
  expect(box.cli('install', 'acme/skills', ...names, '--scope', scope, '--host', 'claude,codex', '--yes').code).toBe(0);
  const base = scope === 'project' ? box.project : box.home;
  const shared = path.join(base, '.agents/skills');
  const installed = filesIn(shared);
  for (const folder of [shared, path.join(base, '.claude/skills'), path.join(box.home, '.cache')])
    fs.rmSync(folder, { recursive: true });
  repo.commit({ 'tools/pdf/SKILL.md': text('pdf', 'Second.') });
  const lock = path.join(base, scope === 'project' ? 'skills-lock.json' : '.agents/.skill-lock.json');
  function editLock(change) {
    const document = JSON.parse(fs.readFileSync(lock, 'utf8'));
    change(document.skills);
    fs.writeFileSync(lock, JSON.stringify(document));
  }
  return { ...box, repo, first, shared, installed, lock, editLock };
}

test('it brings back the locked bytes with their links, as one change that leaves the lock alone', () => {
  const box = teammate(['pdf', 'zip', '表格', '文档']);
  const lock = fs.readFileSync(box.lock, 'utf8');
  expect(box.cli('sync', '--dry-run').stdout).toContain('Would install 4 skills');
  expect(fs.existsSync(box.shared)).toBe(false);
  expect(box.cli('sync').code).toBe(0);
  expect(filesIn(box.shared)).toEqual(box.installed);
  expect(fs.statSync(path.join(box.shared, 'pdf/run.sh')).mode & 0o100).toBe(0o100);
  expect(fs.readlinkSync(path.join(box.project, '.claude/skills/pdf'))).toBe('../../.agents/skills/pdf');
  expect(box.cli('sync')).toMatchObject({ code: 0, stdout: expect.stringContaining('Nothing is missing') });
  box.cli('undo');
  expect(filesIn(box.project)).toEqual({ 'skills-lock.json': lock });
});

test("where the shared root is a link to an agent's own, that folder gets one copy", () => {
  const box = teammate(['zip']);
  const own = path.join(box.project, '.maka/skills');
  fs.mkdirSync(own, { recursive: true });
  fs.symlinkSync('../.maka/skills', box.shared);
  expect(box.cli('sync', '--host', 'maka,codex')).toMatchObject({ code: 0, stderr: '' });
  expect(filesIn(own)).toEqual(box.installed);
});

test.each([
  ['project', 'computedHash'],
  ['user', 'skillFolderHash'],
])('with no commit in the %s lock, it finds the version that has the %s', (scope) => {
  const box = teammate(undefined, scope);
  box.editLock((skills) => Object.values(skills).map((entry) => delete entry.commit));
  expect(box.cli('sync', '--yes').code).toBe(0);
  expect(filesIn(box.shared)).toEqual(box.installed);
});

test('a commit that was rewritten away is found again by its hash, and an entry with no path by its name', () => {
  const box = teammate();
  box.editLock(({ pdf, zip }) => {
    pdf.commit = 'f'.repeat(40);
    delete zip.skillPath;
  });
  expect(box.cli('sync').code).toBe(0);
  expect(filesIn(box.shared)).toEqual(box.installed);
});

test('each entry that fails says why, and the others are installed', () => {
  const box = teammate();
  const marker = path.join(box.top, 'ran');
  box.editLock((skills) => {
    const { pdf } = skills;
    Object.assign(skills, {
      pdf: { ...pdf, commit: undefined, computedHash: '0'.repeat(64) },
      gone: { ...pdf, source: 'acme/gone' },
      command: { ...pdf, sourceType: 'git', sourceUrl: `ext::touch ${marker}` },
      outside: { ...pdf, skillPath: '../../SKILL.md' },
      moved: { ...pdf, skillPath: 'elsewhere/SKILL.md' },
      packaged: { source: 'some-package', sourceType: 'node_modules' },
      '../../escape': pdf,
      empty: null,
    });
  });
  const { code, stdout, stderr } = box.cli('sync', '--json');
  const { ok, skipped } = JSON.parse(stdout);
  expect([code, ok]).toEqual([1, false]);
  expect(Object.fromEntries(skipped.map(({ id, reason }) => [id, reason]))).toEqual({
    pdf: 'hash_not_found',
    gone: 'fetch_failed',
    command: 'bad_entry',
    outside: 'bad_entry',
    moved: 'not_found',
    packaged: 'bad_entry',
    empty: 'bad_entry',
  });
  expect(stderr).toContain('has no commit in which its files have the recorded hash');
  expect(fs.readdirSync(box.shared).sort()).toEqual(['escape', 'zip']);
  expect(fs.existsSync(marker)).toBe(false);
});

test('it fetches a repository once, whatever commits its skills are locked at', () => {
  const box = teammate();
  const second = box.repo.git('rev-parse', 'HEAD');
  box.editLock(({ pdf }) => Object.assign(pdf, { commit: second }));
  const log = path.join(box.top, 'fetches');
  fs.appendFileSync(path.join(box.home, '.gitconfig'), `[uploadpack]\npackObjectsHook = "echo >>${log};"\n`);
  expect(box.cli('sync').code).toBe(0);
  expect(fs.readFileSync(log, 'utf8')).toBe('\n');
  expect(filesIn(box.shared)['pdf/SKILL.md']).toContain('Second.');
});

test.each([
  ['a power that acts by itself', ['log', 'zip'], 'project', ['zip']],
  ['a write outside the project', ['zip'], 'user', false],
])('%s needs --yes', (_, names, scope, without) => {
  const box = teammate(names, scope);
  expect(box.cli('sync')).toMatchObject({ code: 1, stderr: expect.stringContaining('--yes') });
  expect(fs.existsSync(box.shared) && fs.readdirSync(box.shared)).toEqual(without);
  expect(box.cli('sync', '--yes').code).toBe(0);
  expect(filesIn(box.shared)).toEqual(box.installed);
});

test('an edited copy stays and gets its link with no fetch, and a link that was committed is kept', () => {
  const box = teammate();
  box.write('project/.agents/skills/pdf/SKILL.md', text('pdf', 'Mine.'));
  fs.mkdirSync(path.join(box.project, '.claude/skills'));
  fs.symlinkSync('../../.agents/skills/zip', path.join(box.project, '.claude/skills/zip'));
  box.editLock(({ pdf }) => Object.assign(pdf, { source: 'acme/gone' }));
  expect(box.cli('sync').code).toBe(0);
  const read = (name) => fs.readFileSync(box.fileOf(`project:claude:${name}`), 'utf8');
  expect([read('pdf'), read('zip')]).toEqual([text('pdf', 'Mine.'), text('zip')]);
});

test('from a folder of the repository, it fills the roots beside the lock', () => {
  const box = teammate();
  box.write('project/.git/HEAD', '');
  const below = path.dirname(box.write('project/web/index.html', ''));
  expect(box.cli('sync', '--project', below).code).toBe(0);
  expect(filesIn(box.shared)).toEqual(box.installed);
});

test('a local folder is copied only while it has the recorded hash', () => {
  const box = sandbox('codex');
  const file = box.write('project/vendor/pdf/SKILL.md', text('pdf'));
  box.cli('install', './vendor/pdf', '--root', 'project:agents');
  const copy = path.join(box.project, '.agents');
  fs.rmSync(copy, { recursive: true });
  expect([box.cli('sync').code, filesIn(copy)]).toEqual([0, { 'skills/pdf/SKILL.md': text('pdf') }]);
  fs.rmSync(copy, { recursive: true });
  fs.appendFileSync(file, 'More.');
  expect(box.cli('sync')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('not those that the lock records'),
  });
});

test('a lock that cannot be parsed changes nothing, and no lock is no failure', () => {
  const box = teammate();
  box.write(box.lock, '{"skills": {},}');
  expect(box.cli('sync')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('skills-lock.json cannot be used'),
  });
  fs.rmSync(box.lock);
  expect(box.cli('sync')).toMatchObject({ code: 0, stdout: expect.stringContaining('There is no lock file') });
});

test('the palette runs it, and its dialog names what fails', async () => {
  const box = teammate();
  box.write('home/.claude/settings.json', '{}');
  box.editLock((skills) => Object.assign(skills, { odd: {} }));
  box.env.variables.PATH = process.env.PATH;
  const app = await openApp(box);
  await app.press(`:sync${KEY.enter}`);
  expect(app.body()).toMatch(/Install 2 skills from the lock\?.*Not installed: odd\./);
  await app.press(KEY.enter);
  expect(filesIn(box.shared)).toEqual(box.installed);
  expect(app.cursor()).toContain('whole pdf');
});

test('what it installs counts as accepted', () => {
  const box = teammate(['pdf', 'log']);
  fs.rmSync(path.join(box.home, '.local/state'), { recursive: true });
  const changes = () => ['claude', 'codex'].flatMap((host) => box.json('review', '--host', host).changes);
  expect(changes()).toEqual([]);
  expect(box.cli('sync', '--yes').code).toBe(0);
  expect(fs.readdirSync(box.shared)).toEqual(['log', 'pdf']);
  expect(changes()).toEqual([]);
});

test("a folder that only the installer has is said at the install, and fails no teammate's sync", () => {
  const box = sandbox('codex');
  const file = box.write('home/drafts/pdf/SKILL.md', text('pdf'));
  const { notes } = box.json('install', path.dirname(file), '--root', 'project:agents');
  expect(notes.join()).toContain('others who get this project may lack');
  fs.rmSync(path.join(box.project, '.agents'), { recursive: true });
  for (const change of [
    () => fs.writeFileSync(file, text('pdf', 'Private.')),
    () => fs.rmSync(path.dirname(file), { recursive: true }),
  ]) {
    change();
    expect(box.cli('sync')).toMatchObject({ code: 0, stdout: expect.stringContaining('Passed over: pdf.') });
    expect(Object.keys(filesIn(box.project))).toEqual(['skills-lock.json']);
  }
});

/** Installs from a tag of a clone, which has moved on since, and leaves only the lock. */
function fromClone(place, asUrl = false) {
  const box = sandbox('codex');
  const repo = upstream(box);
  repo.commit({ 'pdf/SKILL.md': text('pdf') });
  repo.git('tag', 'v1');
  repo.commit({ 'pdf/SKILL.md': text('pdf', 'Second.') });
  const clone = path.join(box.project, place);
  repo.git('clone', '.', clone);
  const source = asUrl ? pathToFileURL(clone).href : clone;
  const { notes } = box.json('install', source, '--ref', 'v1', '--root', 'project:agents', '--yes');
  const installed = filesIn(path.join(box.project, '.agents'));
  fs.rmSync(path.join(box.project, '.agents'), { recursive: true });
  const lock = path.join(box.project, 'skills-lock.json');
  return { ...box, clone, notes, installed, lock, document: JSON.parse(fs.readFileSync(lock, 'utf8')) };
}

test.each([false, true])('a clone in the project is locked by a relative path (given as a URL: %s)', (asUrl) => {
  const box = fromClone('vendor/our skills', asUrl);
  expect(box.document.skills.pdf).toMatchObject({ source: './vendor/our skills', sourceType: 'git', ref: 'v1' });
  expect(JSON.stringify(box.document)).not.toContain(box.top);
  const again = ['install', pathToFileURL(box.clone).href, '--ref', 'v1', '--root', 'project:agents', '--dry-run'];
  box.write(path.join(box.project, '.codex/skills/pdf/SKILL.md'), text('pdf'));
  expect(box.cli(...again)).toMatchObject({ code: 0, stderr: '' });
  fs.rmSync(path.join(box.project, '.codex'), { recursive: true });
  const elsewhere = path.join(box.top, 'elsewhere');
  fs.renameSync(box.project, elsewhere);
  fs.mkdirSync(box.project);
  expect(box.cli('sync', '--project', elsewhere).code).toBe(0);
  expect(filesIn(path.join(elsewhere, '.agents'))).toEqual(box.installed);
  expect(box.cli('update', '--ref', 'main', '--project', elsewhere).code).toBe(0);
  expect(filesIn(elsewhere)['.agents/skills/pdf/SKILL.md']).toContain('Second.');
  expect(filesIn(elsewhere)['skills-lock.json']).not.toContain(box.top);
});

test.each([false, true])("a clone that only the installer has fails no teammate's sync (as a URL: %s)", (asUrl) => {
  const box = fromClone('../clone');
  expect(box.notes.join()).toContain('others who get this project may lack');
  // Earlier releases locked it so.
  const url = pathToFileURL(box.clone).href;
  if (asUrl) Object.assign(box.document.skills.pdf, { source: url, sourceUrl: url });
  fs.writeFileSync(box.lock, JSON.stringify(box.document));
  expect(box.cli('sync').code).toBe(0);
  expect(filesIn(path.join(box.project, '.agents'))).toEqual(box.installed);
  for (const folder of [box.clone, path.join(box.project, '.agents'), path.join(box.home, '.cache')])
    fs.rmSync(folder, { recursive: true });
  expect(box.cli('sync')).toMatchObject({ code: 0, stdout: expect.stringContaining('Passed over: pdf.') });
});

test('a relative path to a repository is not followed without a commit or a hash', () => {
  const box = fromClone('../clone');
  Object.assign(box.document.skills.pdf, { commit: undefined, computedHash: undefined });
  fs.writeFileSync(box.lock, JSON.stringify(box.document));
  expect(JSON.parse(box.cli('sync', '--json').stdout).skipped).toMatchObject([{ reason: 'bad_entry' }]);
});
