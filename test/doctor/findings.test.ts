import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, it } from 'vitest';
import { applyIntent } from '../../src/runtime/hosts/apply.ts';
import { HOSTS } from '../support/hosts.ts';
import { clinic, skillWith } from './helpers.ts';

const marked = ({ excerpt: { text, start, length } }) => text.slice(start, start + length);
const withCode = (findings, code) => findings.filter((finding) => finding.code === code);
const PLAIN = skillWith('a', 'description: Fine.');

describe.each(HOSTS.map(({ id }) => id))('for %s', (hostId) => {
  const holding = (content, name = 'SKILL.md') => {
    const box = clinic(hostId);
    box.write(path.join(box.user, 'a', name), content);
    return box;
  };

  it.each([
    ['a colon', skillWith('a', 'description: Use when: asked'), 3, ':', 'quote description'],
    ['two lists', skillWith('a', 'description: Fine.\nargument-hint: [a] [b]'), 4, '[a] [b]', 'quote argument-hint'],
    ['a lost tail', skillWith('a', 'description: Posts to #ops daily'), 3, '#ops daily', 'quote description'],
    ['a BOM', `\uFEFF${PLAIN}`, 1, '\uFEFF', 'remove the BOM'],
    ['UTF-16', Buffer.from(`\uFEFF${PLAIN}`, 'utf16le'), 1, '-', 'save as UTF-8'],
    ['a blank line', `\n${PLAIN}`, 1, '', 'remove what is above the ---'],
    ['a title', `# A\n${PLAIN}`, 1, '# A', 'move the title to the body'],
  ])('%s is one finding, and an error only where the host refuses the file', async (_, content, line, text, repair) => {
    const box = holding(content);
    const findings = (await box.findings()).filter(({ severity, repair }) => repair || severity !== 'note');
    const { valid } = (await box.view()).inventory.skills.find(({ bodiless }) => !bodiless);
    const ifTaken = findings[0].code === 'repaired_yaml' ? 'note' : 'warning';
    expect(findings).toMatchObject([{ line, repair, severity: valid ? ifTaken : 'error' }]);
    expect(marked(findings[0])).toBe(text);
  });

  it.each([
    PLAIN.replaceAll('\n', '\r\n'),
    '---\nname: a\ndescription: Fine.\n---',
    skillWith('a', 'description: >\n  Use when: asked'),
    skillWith('a', 'description: |\n  Posts to #ops'),
    skillWith('a', 'description: One\n  and two'),
  ])('%j is sound', async (content) => expect(await holding(content).findings()).toEqual([]));

  it('offers no repair for a comment', async () => {
    const findings = await holding(skillWith('a', 'description: Posts # daily')).findings();
    expect(findings).toMatchObject([{ code: 'comment_in_value', severity: 'warning', repair: undefined }]);
  });

  it.runIf(process.platform === 'linux' && hostId !== 'mevedel')('offers to rename skill.md', async () => {
    expect(await holding(PLAIN, 'skill.md').findings()).toMatchObject([
      { code: 'wrong_file_name', severity: 'error', repair: 'rename it to SKILL.md', effects: [{ status: 'unseen' }] },
    ]);
  });

  it('gives the verdict of the host on a skill in a group, in a skill, or behind a link', async () => {
    const box = clinic(hostId);
    for (const name of ['group/deep', 'outer', 'outer/inner']) box.add(name);
    box.link(path.dirname(box.add('folder', undefined, undefined, box.top)), path.join(box.user, 'folder'));
    box.link(box.add('file', undefined, undefined, box.top), path.join(box.user, 'file/SKILL.md'));
    const { skills, unseen } = (await box.view()).inventory;
    const findings = await box.findings();
    for (const { path, message, remedy } of unseen)
      expect(findings).toContainEqual(expect.objectContaining({ path, message, remedy, severity: 'warning' }));
    expect([...skills, ...unseen].map(({ id }) => id)).toEqual(expect.arrayContaining(['deep', 'folder', 'file']));
    const parents = withCode(findings, 'nested_skill').map(({ message }) => /:(\w+),/.exec(message)[1]);
    expect(parents).toEqual(skills.some(({ id }) => id === 'inner') ? ['outer'] : []);
  });

  it('takes two roots linked to one folder for no duplicates', async () => {
    const box = clinic(hostId);
    box.add('a', undefined, undefined, box.local);
    box.link(box.local, box.user);
    const findings = await box.findings();
    expect(withCode(findings, 'same_root')).toMatchObject([{ severity: 'note' }]);
    expect(findings.filter(({ code }) => /^(duplicate_id|identical_copy|same_file)$/.test(code))).toEqual([]);
  });

  it('tells copies that differ from those that do not, and which one the model gets', async () => {
    const box = clinic(hostId);
    for (const root of [box.user, box.local]) {
      box.add('same', undefined, 'One text.', root);
      box.add('other', undefined, root, root);
    }
    const copies = async () => (await box.view()).inventory.skills.filter(({ id }) => id === 'other');
    const findings = await box.findings();
    const winner = (await copies()).find(({ shadowedBy }) => !shadowedBy);
    const loser = (await box.view()).report.decisions.find(({ id, shadowedBy }) => id === 'other' && shadowedBy);
    expect(withCode(findings, 'identical_copy')).toMatchObject([{ severity: 'note' }]);
    expect(withCode(findings, 'duplicate_id').map(({ message }) => message)).toEqual([
      `${winner.ref} has the same name and a different text. ${loser ? (loser.cause ?? 'That copy wins.') : 'Neither shadows the other.'}`,
    ]);

    await applyIntent(box.host, box.env, (await box.view()).discovery, { action: 'disable', refs: [winner.ref] });
    const takesOver = (await box.view()).report.decisions.some(
      ({ id, reason }) => id === 'other' && reason === 'advertised',
    );
    const [{ message }] = withCode(await box.findings(), 'duplicate_id');
    expect(message).toMatch(takesOver ? /takes over/ : /gets neither|Both are disabled/);
  });

  it("makes a note at most of another host's field", async () => {
    const findings = await holding(
      skillWith('a', 'description: Fine.\nuser-invocable: false\nrequired-tools: [x]'),
    ).findings();
    expect(new Set(findings.map(({ severity }) => severity))).toEqual(new Set(['note']));
  });

  it('gives the line of each invisible character, also of one that is written as an escape', async () => {
    const findings = await holding(
      skillWith('a', 'description: "\\e[31m"', 'a\u200Bb\nfine\n\u202Ec\u{E0041}'),
    ).findings();
    expect(withCode(findings, 'hidden_characters').map(({ line, column }) => [line, column])).toEqual([
      [3, 1],
      [5, 2],
      [7, 1],
    ]);
  });

  it('finds a script that the body runs by name and that cannot run, and no other', async () => {
    const box = holding(
      skillWith('a', 'description: Fine.', 'Run `$SKILL_DIR/tools/named.py --all`, and `scripts/ok.sh -v`.'),
    );
    const script = (name) => box.write(path.join(box.user, 'a', name), '#!/bin/sh\n');
    for (const name of ['run', 'scripts/go.sh', 'tools/named.py']) script(name);
    fs.chmodSync(script('scripts/ok.sh'), 0o755);
    expect(await box.findings()).toMatchObject([{ skill: 'a', path: path.join(box.user, 'a/tools/named.py') }]);
    fs.chmodSync(script('tools/named.py'), 0o755);
    expect(await box.findings()).toEqual([]);
  });

  it('finds dependencies that are missing, broken further down or circular', async () => {
    const box = clinic(hostId);
    const bodies = { a: '!$b and `!$code`', b: 'Use !$gone.', c: '!$d', d: '!$c', e: '!$f !$ARGUMENTS', f: 'Fine.' };
    for (const [name, body] of Object.entries(bodies)) box.add(name, undefined, body);
    expect((await box.findings()).map((finding) => `${marked(finding)} ${finding.message}`)).toEqual([
      '!$b It requires b > gone, which cannot load. There is no skill "gone".',
      '!$gone It requires gone, which cannot load. There is no skill "gone".',
      '!$d It requires d > c, which cannot load. That is a cycle.',
      expect.stringMatching(/^!\$c .* That is a cycle\.$/),
    ]);
  });
});

it('finds links to files that are not there, and takes nothing else for one', async () => {
  const box = clinic();
  const body = [
    '[a](gone.md#part) ![b](img/gone.png "Title") [c](<no such.md>) [d](here%20it.md) [`e`](./refs/)',
    '[f](https://a.example/x.md) [g](#top) [h](url) [i](docs/{name}.md) [j](/abs.md) [k](mailto:a@b.example)',
    '`[l](code.md)` <!-- [m](comment.md) --> calls[0](x.y) [n](wiki/page)\n```\n[o](fenced.md)\n```\n',
    '[p]: defined.md',
  ];
  const folder = path.dirname(box.add('a', undefined, body.join('\n')));
  box.write(path.join(folder, 'here it.md'), '');
  box.write(path.join(folder, 'refs/x.md'), '');
  expect((await box.findings()).map(marked)).toEqual(['gone.md#part', 'img/gone.png', 'no such.md', 'defined.md']);
  box.write(path.join(folder, 'gone.md'), '');
  expect(await box.findings()).toHaveLength(3);
});

it('says that dependencies go too deep only of the skills that start too high', async () => {
  const box = clinic();
  for (let at = 0; at <= 33; at++) box.add(`s${at}`, undefined, at < 33 ? `!$s${at + 1}` : 'The end.');
  expect((await box.findings()).map(({ path }) => path)).toEqual([path.join(box.user, 's0/SKILL.md')]);
});

it('quotes nothing of a file that a SKILL.md links to, unless that is Markdown', async () => {
  const box = clinic('mevedel');
  box.link(box.write('secret.txt', 'token\u200B'), path.join(box.local, 'a/SKILL.md'));
  const findings = await box.findings();
  expect(findings.length).toBeGreaterThan(0);
  expect(findings.flatMap(({ excerpt }) => excerpt ?? [])).toEqual([]);
});

describe('settings', () => {
  it('that a link leads out of the project are named with their target, and those of the user are not', async () => {
    const box = clinic('claude');
    const target = box.write('dotfiles/settings.json', '{}');
    for (const folder of [box.home, box.project]) box.link(target, path.join(folder, '.claude/settings.json'));
    expect(await box.findings()).toMatchObject([
      { path: path.join(box.project, '.claude/settings.json'), message: expect.stringContaining(target) },
    ]);
  });

  it('that Claude Code ignores for a plugin are a finding', async () => {
    const box = clinic('claude');
    box.write(path.join(box.user, 'kit/.claude-plugin/plugin.json'), '{"name":"kit"}');
    box.add('kit/skills/a');
    box.write(path.join(box.home, '.claude/settings.json'), '{"skillOverrides":{"kit:a":"off"}}');
    expect(await box.findings()).toMatchObject([{ code: 'ignored_override', severity: 'warning' }]);
  });

  it('that Codex ignores, or that will lapse, are findings', async () => {
    const box = clinic('codex');
    const rule = (file) => `[[skills.config]]\npath = ${JSON.stringify(file)}\nenabled = false\n`;
    const plugin = path.join(box.home, '.codex/plugins/cache/shop/kit/1.0.0');
    box.write(path.join(plugin, '.codex-plugin/plugin.json'), '{"name":"kit"}');
    const versioned = box.add('b', undefined, undefined, path.join(plugin, 'skills'));
    box.write(path.join(box.home, '.codex/config.toml'), `[plugins."kit@shop"]\nenabled = true\n${rule(versioned)}`);
    box.write(path.join(box.project, '.codex/config.toml'), rule(box.add('a')));
    expect((await box.findings()).map(({ code }) => code).sort()).toEqual(['ignored_rule', 'versioned_rule']);
  });
});
