import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { CLI } from '../support/built.mjs';
import { HOSTS } from '../support/hosts.ts';
import { codeBlocks, PAGES } from '../support/manual.ts';
import { sandbox, skillText } from '../support/sandbox.ts';

const CONFIG = 'agents:\n  claude: { model: claude-sonnet-4-5 }\n  codex:\n  gemini:\nrequire: [release-notes, db-*]\n';
const NOTES = '.agents/skills/release-notes';

/** A committed repository whose skills lie in .agents, with a link to each for Claude Code. */
function team(config = CONFIG) {
  const box = sandbox();
  const env = { HOME: box.home, PATH: process.env.PATH, LANG: 'C.UTF-8' };
  const at = (file) => path.join(box.project, file);
  const put = (file, content) => box.write(at(file), content);
  const author = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com', '-c', 'protocol.file.allow=always'];
  const git = (...args) =>
    execFileSync('git', [...author, ...args], { cwd: box.project, env, stdio: 'pipe' }).toString();
  function link(file, target) {
    fs.mkdirSync(path.dirname(at(file)), { recursive: true });
    fs.rmSync(at(file), { force: true });
    fs.symlinkSync(target, at(file));
  }
  function skill(name, fields = {}, body = undefined) {
    put(`.agents/skills/${name}/SKILL.md`, skillText({ name, description: `About ${name}.`, ...fields }, body));
    link(`.claude/skills/${name}`, `../../.agents/skills/${name}`);
  }
  const commit = () => git('add', '-A') + git('commit', '-qm', 'Change');
  const run = (args, where = {}) =>
    spawnSync(process.execPath, [CLI, 'check', ...args], {
      cwd: box.project,
      encoding: 'utf8',
      ...where,
      env: { ...env, ...where.env },
    });
  const report = (...args) => JSON.parse(run(['--json', ...args]).stdout);
  for (const name of ['release-notes', 'db-migrate', 'db-seed']) skill(name);
  if (config) put('skilltop.yaml', config);
  git('init', '-qb', 'main');
  commit();
  git('checkout', '-qb', 'change');
  return { ...box, ...{ env, at, put, git, link, skill, commit, run, report } };
}

const brief = ({ failures }) => failures.map(({ host, id, code, verdict }) => `${host} ${id} ${verdict ?? code}`);
const places = ({ failures }) => failures.map(({ path, line }) => `${path}:${line}`);

describe('a pull request fails for the agents that it harms', () => {
  const moveDeeper = ({ at, link }) => {
    fs.mkdirSync(at('.agents/skills/docs'));
    fs.renameSync(at(NOTES), at('.agents/skills/docs/release-notes'));
    fs.rmSync(at('.claude/skills/release-notes'));
    link('.claude/skills/docs', '../../.agents/skills/docs');
  };
  const crowd = ({ skill }) => {
    for (let index = 0; index < 40; index++) skill(`big-${index}`, { description: 'Does much. '.repeat(10) });
    skill('release-notes', { description: 'Writes the notes. '.repeat(20) });
  };
  const remove = ({ at }) => {
    for (const file of [NOTES, '.claude/skills/release-notes']) fs.rmSync(at(file), { recursive: true });
  };
  const deep = '.agents/skills/docs/release-notes/SKILL.md:undefined';
  it.each([
    [
      'made manual',
      (box) => box.skill('release-notes', { 'disable-model-invocation': true }),
      { claude: 'manual' },
      `${NOTES}/SKILL.md:4`,
    ],
    [
      'made manual for Codex',
      (box) => box.put(`${NOTES}/agents/openai.yaml`, 'policy:\n  allow_implicit_invocation: false\n'),
      { codex: 'manual' },
      `${NOTES}/agents/openai.yaml:2`,
    ],
    [
      'switched off',
      (box) => box.put('.claude/settings.json', '{ "skillOverrides": {\n"release-notes": "off" } }'),
      { claude: 'disabled' },
      '.claude/settings.json:2',
    ],
    [
      'switched off for Gemini CLI',
      (box) => box.put('.gemini/settings.json', '{ "skills": { "disabled": ["release-notes"] } }'),
      { gemini: 'disabled' },
      '.gemini/settings.json:1',
    ],
    ['moved deeper', moveDeeper, { claude: 'unseen', gemini: 'unseen' }, deep],
    ['unlinked', (box) => fs.rmSync(box.at('.claude/skills/release-notes')), { claude: 'not_seen' }, 'skilltop.yaml:5'],
    ['crowded out', crowd, { claude: 'name_only' }, `${NOTES}/SKILL.md:3`],
    ['deleted', remove, { claude: 'not_seen', codex: 'not_seen', gemini: 'not_seen' }, 'skilltop.yaml:5'],
  ])('%s', (_, change, harmed, place) => {
    const box = team(CONFIG.replace(', db-*', ''));
    change(box);
    box.commit();
    const { status, stdout } = box.run(['--json', '--base', 'main']);
    const report = JSON.parse(stdout);
    const expected = Object.entries(harmed);
    expect(brief(report)).toEqual(expected.map(([host, verdict]) => `${host} release-notes ${verdict}`));
    expect(places(report)).toEqual(expected.map(() => place));
    const changes = report.changes.filter(({ id }) => id === 'release-notes');
    expect(changes.map(({ host, after }) => [host, after])).toEqual(expected);
    expect(status).toBe(1);
  });

  it('and a harmless one passes, with what it adds', () => {
    const box = team();
    box.skill('lint', {}, 'Today is !`date`.');
    const report = box.report('--base', 'main');
    expect(report).toMatchObject({ ok: true, failures: [], file: 'skilltop.yaml' });
    expect(report.changes.map(({ host, id, before, after }) => `${host} ${id} ${before} ${after}`)).toEqual([
      'claude lint not_seen whole',
      'codex lint not_seen name_only',
      'gemini lint not_seen whole',
    ]);
    for (const { tokens, tokensBefore } of report.agents) expect(tokens).toBeGreaterThan(tokensBefore);
    const path = '.agents/skills/lint/SKILL.md';
    expect(report.newPowers).toMatchObject([
      { id: 'lint', kind: 'command', text: 'date', path, line: 5, agents: ['claude'] },
    ]);
    box.commit();
    box.skill('lint', {}, 'Now a line lower.\n\nToday is !`date`.');
    expect(box.report('--base', 'HEAD')).toMatchObject({ changes: [], newPowers: [] });
  });
});

describe('check fails', () => {
  it.each(['db-*', 'scope:project'])('against a base where a match of %s is deleted', (item) => {
    const requiring = (text) => `agents: [claude, codex]\nrequire: "${text}"`;
    const box = team(requiring(item));
    for (const root of ['.claude', '.agents']) fs.rmSync(box.at(`${root}/skills/db-seed`), { recursive: true });
    expect(brief(box.report())).toEqual([]);
    const report = box.report('--base', 'main');
    expect(brief(report)).toEqual(['claude db-seed not_seen', 'codex db-seed not_seen']);
    box.put('skilltop.yaml', requiring(/to "(.*)"\.$/.exec(report.failures[0].message)[1]));
    expect(brief(box.report('--base', 'main'))).toEqual([]);
  });

  it('once for a match that one agent loses since the base, and not for one that only has a new name', () => {
    const box = team('agents: [claude, codex]\nrequire: db-*');
    box.skill('db-migrate', { name: 'db-migrations' });
    fs.rmSync(box.at('.claude/skills/db-seed'));
    expect(brief(box.report('--base', 'main'))).toEqual(['claude db-seed not_seen']);
  });

  it('for the agent that lacks one match of a glob, and for a glob with no match', () => {
    const box = team();
    fs.rmSync(box.at('.claude/skills/db-seed'));
    expect(brief(box.report())).toEqual(['claude db-seed not_seen']);
    box.put('skilltop.yaml', 'agents: codex\nrequire: [web-*, project:agents:db-seed]');
    expect(brief(box.report())).toEqual(['codex web-* not_seen']);
  });

  it('where only a bundled skill has the name, and where Codex could send descriptions and has no room', () => {
    const box = team('agents: [opencode]\nrequire: customize-opencode');
    expect(brief(box.report())).toEqual(['opencode customize-opencode not_seen']);
    box.put('skilltop.yaml', 'agents: codex\nrequire: db-seed');
    box.skill('db-seed', { description: 'Seeds. '.repeat(100) });
    box.put('.codex/config.toml', '[skills]\nmax_context_tokens = 150\n[features]\nomit_skill_descriptions = false\n');
    expect(brief(box.report())).toEqual(['codex db-seed shortened']);
  });

  it('for what a filter matches, on a filter that is wrong, and on a model that is unknown', () => {
    const box = team('agents: [claude, codex]\nrequire: "scope:project !db-seed"');
    for (const name of ['db-seed', 'db-migrate']) fs.rmSync(box.at(`.claude/skills/${name}`));
    expect(brief(box.report())).toEqual(['claude db-migrate not_seen']);
    box.put('skilltop.yaml', 'agents:\n  codex:\n  maka: { model: nonesuch }\nrequire: [is:nonsense, is:unused]');
    expect(box.report().failures.map(({ code, line }) => `${code} ${line}`)).toEqual([
      'invalid_config 3',
      'invalid_config 4',
      'invalid_config 4',
    ]);
  });

  it('past max-tokens, and not at it', () => {
    const box = team('agents: gemini');
    const [{ tokens }] = box.report().agents;
    box.put('skilltop.yaml', `agents: gemini\nmax-tokens: ${tokens}`);
    expect(box.report().ok).toBe(true);
    box.put('skilltop.yaml', `agents: gemini\nmax-tokens: ${tokens - 1}`);
    expect(box.report().failures).toMatchObject([
      { code: 'max_tokens', host: 'gemini', path: 'skilltop.yaml', line: 2 },
    ]);
  });

  it('on void settings', () => {
    const box = team('agents: [claude, codex, gemini]');
    box.put('.claude/settings.json', '{\n"model": "opus",,\n}');
    box.put('.codex/config.toml', '[skills');
    box.link('.gemini/settings.json', box.write('home/mine.json', '{}'));
    const report = box.report();
    expect(report.failures.map(({ code }) => code)).toEqual(Array(3).fill('void_settings'));
    expect(places(report)).toEqual([
      '.claude/settings.json:2',
      '.codex/config.toml:1',
      '.gemini/settings.json:undefined',
    ]);
    expect(JSON.stringify(report)).not.toMatch(/skilltop-check-|~/);
  });

  it("on the doctor's errors for a listed agent, unless the file excuses them", () => {
    const box = team('agents: claude');
    box.put('.codex/skills/bad/SKILL.md', 'No frontmatter.');
    expect(box.report().ok).toBe(true);
    const { failures } = box.report('--host', 'claude,codex');
    expect(failures).toMatchObject([{ host: 'codex', id: 'bad', path: '.codex/skills/bad/SKILL.md' }]);
    for (const excuse of [`ignore: ${failures[0].code}`, 'exclude: .codex/**']) {
      box.put('skilltop.yaml', `agents: codex\ndoctor:\n  ${excuse}`);
      expect(box.report().ok).toBe(true);
    }
  });

  it('with no file, on a dead link and on a root that is a text file, and says how to start one', () => {
    const box = team('');
    expect(box.report()).toMatchObject({
      ok: true,
      agents: [{ host: 'claude' }],
      notes: [expect.stringContaining('agents: [claude]')],
    });
    box.link('.codex/skills/old', '../../removed/old');
    fs.rmSync(box.at('.claude/skills'), { recursive: true });
    box.put('.claude/skills', '../.agents/skills');
    const { failures } = box.report();
    expect(failures.map(({ host, path }) => `${host} ${path}`).sort()).toEqual([
      'claude .claude/skills',
      'codex .codex/skills/old',
    ]);
    expect(failures.find(({ host }) => host === 'codex').message).toContain('link to ../../removed/old,');
  });

  it('on a fault in the file, at its line', () => {
    const box = team('version: 1\nrequires: x');
    const message = 'skilltop.yaml, line 2: There is no key "requires". Did you mean require?';
    expect(box.run([])).toMatchObject({ status: 1, stdout: '', stderr: `skilltop: ${message}\n` });
    expect(box.run(['--format', 'github']).stdout).toBe(`::error file=skilltop.yaml,line=2,title=Fails::${message}\n`);
  });
});

describe('check sees the project alone', () => {
  it('and gives every agent the same report in another folder, home and temporary folder', () => {
    const box = team(`agents: [${HOSTS.map(({ id }) => id)}]\nrequire: db-*`);
    box.put(
      'opencode.json',
      JSON.stringify({ skills: { paths: ['tools/skills', path.join(box.top, 'outside'), '../../../..'] } }),
    );
    box.put('tools/skills/extra/SKILL.md', skillText({ name: 'extra', description: 'More.' }));
    box.put('.gitignore', 'private\n');
    box.commit();
    const expected = box.report();
    expect(expected.agents.find(({ host }) => host === 'opencode').skillCount).toBe(4);

    const clone = path.join(box.top, 'a-much-longer-path/to/the/clone');
    box.git('worktree', 'add', '-q', clone, '-b', 'other');
    const off = '{ "skillOverrides": { "db-seed": "off" } }';
    for (const file of ['home/.claude/settings.json', `${clone}/.claude/settings.local.json`, '.claude/settings.json'])
      box.write(file, off);
    for (const root of ['home/.agents/skills', 'outside', '.agents/skills', `${clone}/.agents/skills/private`])
      box.write(`${root}/mine/SKILL.md`, skillText({ name: 'mine', description: 'Mine.' }));
    box.write('home/.config/skilltop/skilltop.yaml', 'require: absent');
    const TMPDIR = path.dirname(box.write(`${'t'.repeat(90)}/file`, ''));
    const env = {
      TMPDIR,
      SKILLTOP_HOST: 'codex',
      SLASH_COMMAND_TOOL_CHAR_BUDGET: '10',
      GEMINI_RESTRICTED_MODE: 'true',
    };
    expect(JSON.parse(box.run(['--json'], { cwd: path.join(clone, 'tools'), env }).stdout)).toEqual(expected);
    expect(fs.readdirSync(TMPDIR)).toEqual(['file']);
  });

  it('and costs a catalog as budget does, but for the path of the clone', () => {
    const box = team();
    const { used, catalog } = JSON.parse(
      execFileSync(process.execPath, [CLI, 'budget', '--json', '--host', 'opencode'], {
        cwd: box.project,
        env: box.env,
      }),
    );
    const shift = (catalog.split(box.project).length - 1) * ('/home/user/project'.length - box.project.length);
    expect(box.report('--host', 'opencode').agents[0].tokens).toBe(Math.ceil((used + shift) / 4));
  });

  it.each([
    ['an absolute link', (box) => box.at(NOTES)],
    ['a link that leaves and comes back', () => `../../../project/${NOTES}`],
    ['a link to itself', () => 'release-notes'],
  ])('so %s is dead', (_, target) => {
    const box = team();
    box.link('.claude/skills/release-notes', target(box));
    expect(new Set(box.report().failures.map(({ host, id }) => `${host} ${id}`))).toEqual(
      new Set(['claude release-notes']),
    );
  });

  it('with local settings that are committed, and without a skill that git ignores', () => {
    const box = team();
    box.put('.claude/settings.local.json', '{ "skillOverrides": { "db-seed": "off" } }');
    box.commit();
    expect(brief(box.report())).toEqual(['claude db-seed disabled']);
    box.put('.gitignore', 'secret\n');
    box.skill('secret');
    box.put('skilltop.yaml', 'agents: codex\nrequire: secret');
    expect(box.report().failures[0].message).toContain('.agents/skills/secret, since git does not track it');
  });

  it('also outside a repository, and in a folder of one that has its own file', () => {
    const box = team();
    box.put('app/skilltop.yaml', 'agents: codex\nrequire: [db-seed, inner]');
    box.put('app/.agents/skills/inner/SKILL.md', skillText({ name: 'inner', description: 'Inner.' }));
    expect(box.report('--project', 'app')).toMatchObject({
      ok: true,
      file: 'app/skilltop.yaml',
      agents: [{ skillCount: 4 }],
    });
    const expected = box.report();
    fs.rmSync(box.at('.git'), { recursive: true });
    expect(box.report()).toEqual(expected);
    expect(box.report('--base', 'main').reason).toBe('no_repository');
  });
});

describe('where nothing names the agents', () => {
  // The standard allows both fields. Copilot CLI refuses the first, and niwa the second.
  const STRICT = '---\nname: odd\ndescription: Odd.\nargument-hint: [file]\nallowed-tools: Read Write\n---\nBody.\n';
  function shared() {
    const box = team('');
    fs.rmSync(box.at('.claude'), { recursive: true });
    box.put('.agents/skills/odd/SKILL.md', STRICT);
    box.put('.github/workflows/test.yml', '');
    const doctor = () => spawnSync(process.execPath, [CLI, 'doctor', '.'], { cwd: box.project, env: box.env }).status;
    return { ...box, doctor };
  }

  it('a shared folder fails for no agent that the project shows no sign of', () => {
    const box = shared();
    expect(box.report()).toMatchObject({ ok: true });
    expect(box.report().agents.map(({ host }) => host)).toEqual(['maka', 'codex', 'gemini', 'opencode']);
    expect(box.doctor()).toBe(0);
  });

  it.each([
    ['copilot', '.github/skills'],
    ['mevedel', '.niwa/skills'],
  ])('%s counts once it has %s', (host, root) => {
    const box = shared();
    box.put(`${root}/own/SKILL.md`, skillText({ name: 'own', description: 'Own.' }));
    expect(brief(box.report())).toEqual([`${host} odd invalid_field`]);
    const above = spawnSync(process.execPath, [CLI, 'doctor', box.project], { cwd: box.home, env: box.env });
    expect(above.status).toBe(1);
  });
});

describe('--base', () => {
  it('writes nothing in the repository, runs no hook or filter, and leaves out what the base has gained since', () => {
    const box = team();
    box.put('.gitattributes', '* filter=spy\n');
    box.commit();
    box.git('checkout', '-q', 'main');
    box.skill('later');
    box.commit();
    box.git('checkout', '-q', 'change');
    const spy = `touch ${box.top}/ran; cat`;
    for (const key of ['filter.spy.smudge', 'filter.spy.clean', 'core.fsmonitor']) box.git('config', key, spy);
    box.skill('db-seed', {}, 'Edited.');
    const stamps = () =>
      fs.readdirSync(box.project, { recursive: true }).map((file) => `${file} ${fs.lstatSync(box.at(file)).ctimeMs}`);
    const before = stamps();
    expect(box.report('--base', 'main')).toMatchObject({ ok: true, changes: [] });
    expect(stamps()).toEqual(before);
    expect(fs.existsSync(path.join(box.top, 'ran'))).toBe(false);
  });

  it('finds a new power in an edited skill, in a new script, and where only the settings have changed', () => {
    const box = team();
    box.skill('db-seed', {}, 'Today is !`date`.');
    box.put('.claude/settings.json', '{ "disableSkillShellExecution": true }');
    box.commit();
    const powers = () => box.report('--base', 'HEAD').newPowers.map(({ id, text }) => `${id} ${text}`);
    box.skill('db-migrate', {}, 'In !`pwd`.');
    box.put(`${NOTES}/scripts/run.sh`, 'true');
    expect(powers().sort()).toEqual(['db-migrate pwd', 'release-notes scripts/run.sh']);
    box.commit();
    box.put('.claude/settings.json', '{}');
    expect(powers().sort()).toEqual(['db-migrate pwd', 'db-seed date']);
  });

  it('names an unknown ref, and a shallow clone', () => {
    const box = team();
    for (const ref of ['nowhere', '--all', ''])
      expect(box.run([`--base=${ref}`])).toMatchObject({
        status: 1,
        stderr: `skilltop: The repository has no branch, tag or commit "${ref}".\n`,
      });
    box.skill('more');
    box.commit();
    box.git('clone', '-q', '--depth=1', `file://${box.project}`, '../shallow');
    expect(box.run(['--base', 'origin/main'], { cwd: path.join(box.top, 'shallow') }).stderr).toContain(
      'This is a shallow clone.',
    );
  });

  it('reads a submodule at the commit that the base has', () => {
    const [box, vendor] = [team(), team()];
    box.git('submodule', 'add', '-q', vendor.project, 'vendor');
    box.link('.claude/skills/db-seed', '../../vendor/.agents/skills/db-seed');
    box.commit();
    vendor.skill('db-seed', {}, 'Run !`make seed`.');
    vendor.commit();
    box.git('-C', 'vendor', 'pull', '-q', 'origin', 'change');
    expect(box.report('--base', 'HEAD')).toMatchObject({
      ok: true,
      changes: [],
      newPowers: [{ path: 'vendor/.agents/skills/db-seed/SKILL.md' }],
    });
  });
});

it('keeps names as text in Markdown and in annotations', () => {
  const name = '@all <img src=x>`[a](b)`,:%\n::warning::#1';
  const box = team(`agents: claude\nrequire: ${JSON.stringify('*all*')}`);
  box.put(`.claude/skills/${name}/SKILL.md`, skillText({ description: 'Odd.', 'disable-model-invocation': true }));
  const annotations = box.run(['--base', 'main', '--format', 'github']).stdout.trimEnd().split('\n');
  expect(annotations.map((line) => /^::\w+/.exec(line)?.[0])).toEqual(['::error', '::notice']);
  expect(annotations[0]).toContain(
    'file=.claude/skills/@all <img src=x>`[a](b)`%2C%3A%25%0A%3A%3Awarning%3A%3A#1/SKILL.md,line=1,',
  );
  const markdown = box.run(['--base', 'main', '--format', 'markdown']).stdout;
  expect(markdown).toContain('@all');
  expect(markdown.replace(/(`+)[^`].*?(?<!`)\1(?!`)/g, '')).not.toMatch(/[@<[`]|#1|::/);
});

it('the workflow and the hook of docs/teams.md work', () => {
  const page = PAGES.find(({ name }) => name === 'docs/teams.md');
  const workflow = codeBlocks(page.text).find(({ file }) => file?.startsWith('.github/')).code;
  const box = team('agents: [claude, codex]\nrequire: [release-notes]\n');
  fs.chmodSync(box.write('bin/skilltop', `#!/bin/sh\nexec "${process.execPath}" "${CLI}" "$@"\n`), 0o755);
  box.env.PATH = `${box.top}/bin:${box.env.PATH}`;
  const env = { ...box.env, BASE: 'main' };
  const step = parse(workflow).jobs.check.steps.at(-1).run;
  expect(execFileSync('sh', ['-ec', step], { cwd: box.project, env, encoding: 'utf8' })).toContain(
    '::notice title=Codex::',
  );
  fs.chmodSync(box.write(box.at('.git/hooks/pre-commit'), '#!/bin/sh\nskilltop check\n'), 0o755);
  box.skill('lint');
  box.commit();
  fs.rmSync(box.at('.claude/skills/release-notes'));
  expect(box.commit).toThrow('release-notes is required');
});
