import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import zlib from 'node:zlib';
import { describe, expect, it, onTestFinished } from 'vitest';

const CLI = path.resolve(import.meta.dirname, '../../dist/cli.js');
const skill = (name, body = 'Do it.') => `---\nname: ${name}\ndescription: Handles the ${name} chores.\n---\n${body}\n`;
const zipOf = (name) => Buffer.from(`PK\x03\x04${'\0'.repeat(26)}${name}`, 'latin1');
const APPLE_DOUBLE = Buffer.from('\0\x05\x16\x07\0\x02\0\0Mac OS X\xB0', 'latin1');
const ROOT = 'home/.claude/skills';

/** A home and a project. A value is a file's content, `{ link }`, or null for a folder. `@` in a text is the top. */
function machine(entries) {
  const top = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'skilltop-')));
  onTestFinished(() => fs.rmSync(top, { recursive: true, force: true }));
  const at = (below) => path.join(top, below);
  for (const [below, value] of Object.entries({ 'project/.git': null, 'home/.claude.json': '{}', ...entries })) {
    fs.mkdirSync(value === null ? at(below) : path.dirname(at(below)), { recursive: true });
    if (value?.link && typeof value !== 'string') fs.symlinkSync(value.link, at(below));
    else if (value !== null) fs.writeFileSync(at(below), value.replaceAll?.('@/', `${top}/`) ?? value);
  }
  const options = { cwd: at('project'), env: { PATH: process.env.PATH, HOME: at('home') }, encoding: 'utf8' };
  const run = (...args) => spawnSync(process.execPath, [CLI, ...args], options).stdout;
  const findings = (...args) => JSON.parse(run('doctor', '--json', ...args)).findings;
  const tree = (folder = '') =>
    fs.readdirSync(at(folder), { withFileTypes: true }).flatMap((entry) => {
      const below = path.join(folder, entry.name);
      if (/^\.(cache|local)$/.test(entry.name)) return [];
      if (entry.isDirectory()) return [below, ...tree(below)];
      return `${below} ${entry.isSymbolicLink() ? fs.readlinkSync(at(below)) : fs.readFileSync(at(below), 'hex')}`;
    });
  const codes = (...args) =>
    findings(...args)
      .map((each) => `${path.relative(top, each.path)} ${each.code}`)
      .sort();
  return { at, run, findings, codes, tree };
}

const under = (root, entries) =>
  Object.fromEntries(Object.entries(entries).map(([name, value]) => [`${root}/${name}`, value]));

const MEANT = [
  ['packed.skill', zipOf('packed/SKILL.md'), 'archive'],
  ['rolled.tar.gz', zlib.gzipSync('rolled/SKILL.md'), 'archive'],
  ['rich/SKILL.md', '{\\rtf1\\ansi ---}', 'wrong_format'],
  ['richer/SKILL.rtf', '{\\rtf1\\ansi ---}', 'wrong_format'],
  ['page/SKILL.md', '\n<!DOCTYPE html>\n<html>', 'wrong_format'],
  ['large/SKILL.md', 'version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n', 'not_downloaded'],
  ['cloud/.SKILL.md.icloud', 'bplist00', 'not_downloaded'],
  ['twice/SKILL (1).md', skill('twice'), 'wrong_file_name'],
  ['plain/SKILL.txt', 'Do it.', 'wrong_file_name'],
  ['own/own.md', skill('own'), 'wrong_file_name'],
  ['lost/SKILL (conflicted copy 2025-01-02).md', skill('lost'), 'wrong_file_name'],
  ['short - Shortcut.lnk', 'L', 'shortcut'],
  ['finder', 'book\0\0\0\0mark\0', 'shortcut'],
  ['flat', '../../.agents/skills/flat', 'link_as_text'],
  ['thin/SKILL.md', '../../../thin.md', 'link_as_text'],
  ['dead', { link: '../gone' }, 'broken_link'],
];

const NOT_MEANT = {
  'good/SKILL.md': skill('good'),
  'good.zip': zipOf('good/SKILL.md'),
  'photos.zip': zipOf('photos/a.png'),
  'README.md': skill('readme'),
  LICENSE: 'MIT',
  VERSION: '1.0\n',
  'notes.txt': 'a/b',
  '.DS_Store': '\0\0\0\x01Bud1',
  '._good.md': APPLE_DOUBLE,
  '__MACOSX/good/._SKILL.md': APPLE_DOUBLE,
  'shared/style.md': skill('style'),
  'paused/SKILL.md.disabled': skill('paused'),
  empty: null,
};

describe.skipIf(process.platform === 'win32')('what was meant as a skill', () => {
  it.each([
    ['project/.claude/skills', ['--host', 'claude']],
    ['project/.agents/skills', ['--host', 'codex']],
    ['project/.claude/skills', ['.', '--host', 'claude']],
    ['project/skills', ['.']],
  ])('is found with its cause, and nothing else is, in %s with %j', (root, args) => {
    const box = machine({
      ...under(root, {
        ...Object.fromEntries(MEANT),
        ...NOT_MEANT,
        module: null,
        'good/SKILL.sync-conflict-1.md': 'x',
      }),
      'project/.gitmodules': `[submodule "m"]\n\tpath = ${path.relative('project', root)}/module\n`,
    });
    const expected = [
      ...MEANT,
      ['module', '', 'empty_submodule'],
      ['good/SKILL.sync-conflict-1.md', '', 'conflicted_copy'],
    ];
    expect(box.codes(...args)).toEqual(expected.map(([name, , code]) => `${root}/${name} ${code}`).sort());
  });

  it('is found among the commands', () => {
    const commands = 'home/.claude/commands';
    const box = machine(under(commands, { 'go.md.txt': 'Go.', '.stop.md.icloud': 'bplist00', 'notes.txt': 'Notes.' }));
    expect(box.codes('--host', 'claude')).toEqual([
      `${commands}/.stop.md.icloud not_downloaded`,
      `${commands}/go.md.txt bad_name`,
    ]);
  });

  it('is found by its name', () => {
    const box = machine(under(ROOT, Object.fromEntries(MEANT)));
    for (const [name, words] of [
      ['packed', 'archive'],
      ['short', 'Windows shortcut'],
      ['cloud', 'placeholder'],
      ['rich', 'RTF'],
    ])
      expect(box.run('why', name, '--host', 'claude')).toContain(words);
  });
});

describe.skipIf(process.platform === 'win32')('a repair', () => {
  const shared = { 'home/.agents/skills/ship/SKILL.md': skill('ship') };
  it.each([
    ['moves a folder up', under(ROOT, { 'ship-main/ship/SKILL.md': skill('ship') }), 'ship'],
    [
      'unwraps a folder of the same name',
      under(ROOT, { 'ship/ship/SKILL.md': skill('ship'), 'ship/ship/a/b': 'c' }),
      'ship',
    ],
    ['renames a text file', under(ROOT, { 'ship/SKILL.txt': skill('ship') }), 'ship'],
    ['gives a loose file a folder', under(ROOT, { 'ship.md': skill('ship') }), 'ship'],
    ['mends a dead link', { ...shared, [`${ROOT}/ship`]: { link: '/Users/old/.agents/skills/ship' } }, 'ship'],
    ['restores a link', { ...shared, [`${ROOT}/ship`]: '../../.agents/skills/ship' }, 'ship'],
    ['restores a root', { ...shared, [ROOT]: '../.agents/skills' }, 'ship'],
    ['drops a dead link', { ...shared, [`${ROOT}/old`]: { link: '../../.agents/skills/old' } }],
    ['removes a ._ file', { 'home/.claude/commands/._go.md': APPLE_DOUBLE }],
    [
      'renames a shadowed copy',
      { [`${ROOT}/ship/SKILL.md`]: skill('ship'), 'project/.claude/skills/ship/SKILL.md': skill('ship', 'Sail.') },
      'ship-project',
    ],
  ])('%s, and is undone', (_, entries, id) => {
    const box = machine(entries);
    const before = box.tree();
    expect(box.findings('--host', 'claude').filter(({ repair }) => repair)).toHaveLength(1);
    const fixed = JSON.parse(box.run('doctor', '--fix', '--json', '--host', 'claude'));
    expect(fixed.findings.filter(({ code }) => code !== 'similar_skill')).toEqual([]);
    if (id) expect(JSON.parse(box.run('budget', '--json', '--host', 'claude')).catalog).toContain(`- ${id}: Handles`);
    box.run('undo', '--host', 'claude');
    expect(box.tree()).toEqual(before);
  });

  it.each(['pdf/pdf/SKILL.md', 'old', 'flat'])('is made for %s alone by the command that why suggests', (entry) => {
    const box = machine({
      ...shared,
      ...under(ROOT, { 'pdf/pdf/SKILL.md': skill('pdf'), old: { link: '../gone' }, flat: '../../.agents/skills/ship' }),
    });
    const [, target] = /doctor --fix (\S+)/.exec(box.run('why', entry.split('/')[0], '--host', 'claude'));
    box.run('doctor', '--fix', target, '--host', 'claude');
    const left = box.findings('--host', 'claude').map((finding) => path.relative(box.at(ROOT), finding.path));
    expect(left.sort()).toEqual(['flat', 'old', 'pdf/pdf/SKILL.md'].filter((each) => each !== entry));
  });

  it('leaves all that is not certain', () => {
    const box = machine({
      ...under(ROOT, {
        'clone/.git': null,
        'clone/a/SKILL.md': skill('a'),
        'archive/b/SKILL.md': skill('b'),
        'team/c/SKILL.md': skill('c', 'Read ../notes.'),
        'team/d/SKILL.md': skill('d'),
        'team/e/SKILL.md': skill('e'),
        'crew/e/SKILL.md': skill('e'),
        'team/f/SKILL.md': skill('f'),
        'f/SKILL.md': skill('f'),
        drive: { link: '/Volumes/stick/drive' },
      }),
      'home/.agents/skills/d': { link: '../../.claude/skills/team/d' },
      'home/private/SKILL.md': skill('private'),
      'project/.claude/skills/out': '../../../home/private',
    });
    const before = box.tree();
    const fixed = JSON.parse(box.run('doctor', '--fix', '--json', '--host', 'claude'));
    expect(fixed.findings.length).toBeGreaterThan(8);
    expect(box.tree()).toEqual(before);
  });
});

describe('a record that is out of step', () => {
  const [shop, kit] = ['home/.claude/plugins/marketplaces/shop', 'home/.claude/plugins/cache/shop/kit/1'];
  const plugin = (offered, fields = {}) => ({
    ...under('home/.claude', {
      'plugins/known_marketplaces.json': `{"shop":{"source":{"source":"github"},"installLocation":"@/${shop}"}}`,
      'plugins/installed_plugins.json': `{"plugins":{"kit@shop":[{"installPath":"@/${kit}"}]}}`,
      'settings.json': '{"enabledPlugins":{"kit@shop":true}}',
    }),
    [`${shop}/.claude-plugin/marketplace.json`]: '{"plugins":[{"name":"kit","source":"./kit"}]}',
    [`${shop}/kit/.claude-plugin/plugin.json`]: '{"name":"kit","version":"1"}',
    [`${shop}/kit/skills/lint/SKILL.md`]: skill('lint', offered),
    [`${kit}/.claude-plugin/plugin.json`]: JSON.stringify({ name: 'kit', version: '1', ...fields }),
    [`${kit}/skills/lint/SKILL.md`]: skill('lint'),
    [`${kit}/extra/fold/SKILL.md`]: skill('fold'),
  });

  it('is a plugin whose copy is stale, or whose manifest misses its skills', () => {
    expect(machine(plugin('Do it.')).codes('--host', 'claude')).toEqual([]);
    expect(machine(plugin('Do more.')).codes('--host', 'claude')).toEqual([`${kit} stale_plugin`]);
    const box = machine(plugin('Do it.', { skills: ['./extra/fold/SKILL.md', './absent'] }));
    const expected = [`${kit}/.claude-plugin/plugin.json`, `${kit}/extra/fold/SKILL.md`].map(
      (file) => `${file} wrong_plugin_path`,
    );
    expect(box.codes('--host', 'claude')).toEqual(expected);
    expect(box.codes(box.at(kit), '--host', 'claude')).toEqual(expected);
  });

  it.each([
    [
      'codex',
      'home/.codex/config.toml',
      '[[skills.config]]\npath = "@/gone/SKILL.md"\nenabled = false\n[[skills.config]]\nname = "ship"\nenabled = false\n',
    ],
    ['gemini', 'home/.gemini/settings.json', '{"skills":{"disabled":["gone","Ship"]}}'],
    [
      'opencode',
      'home/.config/opencode/opencode.json',
      '{"permission":{"skill":{"gone":"deny","ship":"deny","x-*":"deny"}}}',
    ],
  ])('is a rule of %s that names nothing', (host, file, text) => {
    const box = machine({ [file]: text, 'home/.agents/skills/ship/SKILL.md': skill('ship') });
    expect(box.findings('--host', host)).toMatchObject([
      { code: 'stale_rule', message: expect.stringContaining('gone') },
    ]);
  });

  it('is a lock or a rule for a skill that no agent and no project has', () => {
    const box = machine({
      'project/skills-lock.json': '{"skills":{"Other Agent":{},"vanished":{}}}',
      'project/.cursor/skills/other-agent/SKILL.md': skill('other-agent'),
      'project/web/.claude/skills/nested/SKILL.md': skill('nested'),
      'project/.claude/settings.json': '{"skillOverrides":{"shipp":"off","nested":"off","loop":"off"}}',
      [`${ROOT}/ship/SKILL.md`]: skill('ship'),
      'second/.claude/skills/there/SKILL.md': skill('there'),
      'home/.claude.json': '{"projects":{"@/second":{}}}',
      'home/.claude/settings.json': '{"skillOverrides":{"there":"off","nowhere":"off"}}',
    });
    expect(
      box
        .findings('--host', 'claude')
        .map(({ severity, message }) => `${severity} ${message}`)
        .sort(),
    ).toEqual([
      expect.stringMatching(/^note .*"nowhere"/),
      expect.stringMatching(/^warning .*vanished/),
      expect.stringMatching(/^warning .*"shipp".*Did you mean ship\?/),
    ]);
  });
});
