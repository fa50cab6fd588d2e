// Skills that are listed and cannot work. What Claude Code does with each input was seen in its client.
// biome-ignore-all lint/suspicious/noTemplateCurlyInString: bodies name the agents' variables
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, it } from 'vitest';
import { checkPaths } from '../../src/runtime/features/doctor/checkup.ts';
import { clinic } from './helpers.ts';

const brief = (findings) => findings.map(({ code, line }) => `${code} ${line}`);
const folderOf = ({ path: file }) => path.basename(path.dirname(file));
const settle = (box, values) => box.write(path.join(box.home, '.claude/settings.json'), JSON.stringify(values));
const fenced = (code, language = 'sh') => `\`\`\`${language}\n${code}\n\`\`\``;

/** The findings of one skill, `a`, with these files beside it. Its body starts on line 5. */
async function check(body, { host = 'claude', fields = '', files = {} } = {}) {
  const box = clinic(host);
  const folder = path.dirname(box.add('a', `description: Fine.${fields}`, body));
  for (const [name, text] of Object.entries(files)) fs.chmodSync(box.write(path.join(folder, name), text), 0o755);
  return box.findings();
}

describe('a call by name', () => {
  it.each([
    ['Skill(audit)', ['audit']],
    ['Skill(/audit)', ['audit']],
    ['Skill(audit *)', ['audit', 'auditor']],
    ['Skill(au:*)', ['audit', 'auditor']],
    ['Skill(audit*)', []],
    ['Skill(Audit)', []],
    ['Skill(manual)', []],
  ])('is refused under %s for %j', async (rule, denied) => {
    const box = clinic('claude');
    for (const name of ['audit', 'auditor']) box.add(name);
    box.add('manual', 'description: Fine.\ndisable-model-invocation: true');
    settle(box, { permissions: { deny: [rule] } });
    const findings = (await box.findings()).filter(({ code }) => code === 'denied_skill');
    expect(findings.map(folderOf).sort()).toEqual(denied);
    for (const { message } of findings) expect(message).toContain(rule);
  });

  it('takes over a built-in command, unless a plugin puts its name in front', async () => {
    const box = clinic('claude');
    for (const name of ['compact', 'compact-notes', 'kit/skills/mcp']) box.add(name);
    box.write(path.join(box.user, 'kit/.claude-plugin/plugin.json'), '{"name":"kit"}');
    for (const findings of [await box.findings(), (await checkPaths(box.env, [box.user])).value.findings])
      expect(findings.filter(({ code }) => code === 'captures_command').map(folderOf)).toEqual(['compact']);
  });

  it('goes astray where name and folder differ, and only then is that a finding', async () => {
    const mismatches = async (box) => (await box.findings()).filter(({ code }) => code === 'name_mismatch');
    const add = (box, folder, name, body = '') =>
      box.write(path.join(box.user, folder, 'SKILL.md'), `---\nname: ${name}\ndescription: Fine.\n---\n${body}\n`);
    const [claude, codex] = [clinic('claude'), clinic('codex')];
    add(claude, 'deploy', 'ship');
    add(claude, 'deploy-old', 'deploy');
    expect((await mismatches(claude)).map(folderOf)).toEqual(['deploy-old']);
    add(codex, 'deploy', 'ship', 'Start it with `$deploy`.');
    add(codex, 'quiet', 'other', 'See docs/quiet for more.');
    codex.write(path.join(codex.user, 'kit/.codex-plugin/plugin.json'), '{"name":"kit"}');
    add(codex, 'kit/skills/lint', 'lint', 'Start it with `$lint`.');
    expect((await mismatches(codex)).map(folderOf)).toEqual(['deploy']);
  });
});

describe('a body', () => {
  it.each([
    ['A lookup costs $1 each.', 5],
    ['From $5/mo.', 5],
    ['It was $3 yesterday.', 5],
    [fenced('echo "hello $1"'), 6],
    [fenced("awk 'NR>1 {print $2}'"), 6],
    [`Do $ARGUMENTS.\n${fenced('SELECT 1 WHERE id = $1', 'sql')}`, 7],
  ])('loses the $N in %j', async (body, line) => {
    expect(brief(await check(body))).toEqual([`replaced_text ${line}`]);
    expect(await check(body, { host: 'codex' })).toEqual([]);
  });

  it.each([
    'It costs $0.10, $1,000, $2M, $50 or US$1 each, and \\$1 each.',
    fenced("awk -F, '{print $1}'"),
    'Review the pull request $1 with `gh pr view $1`.',
    `Fix $ARGUMENTS.\n${fenced('gh issue view $0')}`,
  ])('keeps or means the $N in %j', async (body) => expect(await check(body)).toEqual([]));

  it('fails to load for a command that nothing allows', async () => {
    const example = fenced('Status: !`frobnicate --status`', 'md');
    expect(brief(await check(example))).toEqual(['load_fails 6']);
    expect(brief(await check('Today: !`echo $(date)`'))).toEqual(['load_fails 5']);
    expect(await check(example, { fields: '\nallowed-tools: Bash(frobnicate *)' })).toEqual([]);
    expect(await check('!`git status` !`node --version`, `format!` and `//!`')).toEqual([]);
    for (const [values, codes] of [
      [{ permissions: { allow: ['Bash(frobnicate:*)'] } }, []],
      [{ disableSkillShellExecution: true }, []],
      [{ permissions: { allow: ['Bash'], deny: ['Bash(frobnicate *)'] } }, ['load_fails 6']],
    ]) {
      const box = clinic('claude');
      box.add('a', undefined, example);
      settle(box, values);
      expect(brief(await box.findings())).toEqual(codes);
    }
  });

  it.each([
    ['claude', '${CLAUDE_SKILL_DIR}', []],
    ['claude', '$CLAUDE_SKILL_DIR', ['unset_variable 5']],
    ['claude', '${CLAUDE_PLUGIN_ROOT}', ['unset_variable 5']],
    ['codex', '${CLAUDE_SKILL_DIR}', ['unset_variable 5']],
  ])('in %s, with a path from %s', async (host, variable, expected) =>
    expect(brief(await check(`Run \`sh ${variable}/go.sh\`.`, { host, files: { 'go.sh': '' } }))).toEqual(expected),
  );
});

it.each([
  ['allowed_tools: Read', 'allowed-tools'],
  ['allowedTools: Read', 'allowed-tools'],
  ['disable_model_invocation: true', 'the model can invoke the skill'],
  ['disable-model-invokation: true', 'disable-model-invocation'],
  ['user-invokable: false', 'user-invocable'],
  ['disallowed-tools: Read\ncontent: a\nagents: b\nmode: c', undefined],
  ['allowed-tools: Read\nallowed_tools: Read', undefined],
])('judges the field %j', async (field, words) => {
  const findings = (await check('Go.', { fields: `\n${field}` })).filter(({ code }) => code === 'miswritten_field');
  expect(findings.map(({ message }) => message)).toEqual(words ? [expect.stringContaining(words)] : []);
});

it('finds a description that only repeats the name', async () => {
  const box = clinic('codex');
  box.add('api-design', 'description: The API Design skill.');
  box.add('pdf', 'description: Splits a PDF.');
  expect((await box.findings()).map((each) => [folderOf(each), each.code, each.line])).toEqual([
    ['api-design', 'description_repeats_name', 3],
  ]);
});

describe('a file that the body names', () => {
  const files = { 'scripts/here.py': '', 'forms.md': '' };

  it.each([
    'Read `references/gone.md`, and then `references/gone.md` or [it](./references/gone.md).',
    'To create a chart, see resources/gone.md.',
    'Use `scripts/gone.py`.',
    'Run `python ${CLAUDE_SKILL_DIR}/tools/gone.py`.',
    'Read `gone.md` in this folder.',
    'Read ~/.claude/skills/b/notes.md first.',
    'Follow `/Users/kim/notes/style.md`.',
    'Read FORMS.md.',
    'Output format: `references/format.json`',
    'Run `python scripts\\here.py`.',
    'Read `../shared/rules.md`.',
  ])('is missing in %j', async (body) => expect(brief(await check(body, { files }))).toEqual(['missing_file 5']));

  it.each([
    'Edit `src/index.ts`, read `package.json` and see `docs/guide.md`.',
    'Write your notes to `references/notes.md`. Later, read `references/notes.md`.',
    'Read `references/local.md` if it exists.',
    'Keep details apart, e.g. in `references/api.md`.',
    'Read `references/<topic>.md`, `references/*.md` or `references/{name}.md`.',
    'Read `references/api.md` in the deploy skill.',
    fenced('See references/api.md', 'md'),
    'See https://a.example/references/api.md, and use Node.js in this skill.',
  ])('is none of its own in %j', async (body) => expect(await check(body, { files })).toEqual([]));

  it('is pointed to in another case, or in a neighbour that the text does not name', async () => {
    const box = clinic('claude');
    box.write(path.join(box.add('b-c'), '../references/x.md'), '');
    box.write(path.join(box.add('a', undefined, 'Read `references/x.md`, [y](Docs/Y.md).'), '../docs/y.md'), '');
    box.add('d', undefined, 'Use b-c and read its\n`references/x.md`.');
    expect((await box.findings()).map(({ remedy }) => remedy)).toEqual([
      expect.stringContaining('../b-c/references/x.md'),
      expect.stringContaining('docs/y.md'),
    ]);
  });

  it.each([
    ['bash scripts/go.sh', '#!/bin/sh\r\nls\r\n', 'CRLF'],
    ['./scripts/go.py', '#!/usr/bin/env python3\r\n', 'CRLF'],
    ['scripts/go.py --all', '\uFEFF#!/usr/bin/env python3\n', 'byte order mark'],
    ['scripts/go.py', 'print(1)\n', '#! line'],
    ['python3 scripts/go.py', '#!/usr/bin/env python3\r\n', undefined],
    ['python3 scripts/go.py', 'print(1)\n', undefined],
    ['scripts/go.sh', 'ls\n', undefined],
  ])('is run as %j, and holds %j', async (command, text, words) => {
    const findings = await check(fenced(command), { files: { [/scripts\S+/.exec(command)[0]]: text } });
    expect(findings).toMatchObject(
      words ? [{ code: 'script_cannot_start', message: expect.stringContaining(words) }] : [],
    );
  });
});

describe('a plan that brings a skill in', () => {
  it.each([[['--dry-run']], [[]]])('tells what install would cause, with %j', (options) => {
    const box = clinic('claude');
    const source = path.join(box.project, 'source');
    box.add('compact', undefined, 'Read `references/here.md` and `../shared/rules.md`.\n!`frobnicate`', source);
    for (const name of ['compact/references/here.md', 'shared/rules.md']) box.write(path.join(source, name), '');
    settle(box, { permissions: { deny: ['Skill(compact)'] } });
    const { stdout } = box.cli('install', path.join(source, 'compact'), '--yes', '--json', ...options);
    expect(JSON.parse(stdout).notes.filter((note) => note.startsWith('compact'))).toEqual(
      ['fails to load', 'Skill(compact)', '/compact runs', '../shared/rules.md'].map((words) =>
        expect.stringContaining(words),
      ),
    );
  });

  it.each([[['--dry-run']], [[]]])('tells what only the agent that share adds would get wrong, with %j', (options) => {
    const box = clinic('claude');
    box.write(
      path.join(box.add('a', undefined, 'Run `sh ${CLAUDE_SKILL_DIR}/go.sh`. It costs $1 each.'), '../go.sh'),
      '',
    );
    const { stdout } = box.cli('share', 'a', '--to', 'codex', '--json', ...options);
    expect(JSON.parse(stdout).notes.filter((note) => note.startsWith('a, '))).toEqual([
      expect.stringContaining('Codex does not replace ${CLAUDE_SKILL_DIR}'),
    ]);
  });
});

it("tells of Codex's cut in a plugin that is checked by its path", async () => {
  const box = clinic('codex');
  const manifest = { $schema: 'https://agent-plugins.org/schemas/1.0.0/plugin.schema.json', name: 'kit' };
  box.write(path.join(box.project, 'kit/plugin.json'), JSON.stringify(manifest));
  for (const name of ['kit/skills/long', 'loose/skills/free'])
    box.add(name, undefined, 'Go on.\n'.repeat(1200), box.project);
  const { findings } = (await checkPaths(box.env, [box.project], [box.host])).value;
  expect(findings.filter(({ code }) => code === 'body_cut').map(folderOf)).toEqual(['long']);
});
