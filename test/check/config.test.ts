import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import picomatch from 'picomatch';
import { describe, expect, it } from 'vitest';
import { parseFilter } from '../../src/runtime/catalog/filter.ts';
import { resolveItem } from '../../src/runtime/catalog/targets.ts';
import { readConfigs, readProjectConfig } from '../../src/runtime/features/config/config.ts';
import { globTest, pathGlobTest } from '../../src/runtime/model/glob.ts';
import { sandbox } from '../support/sandbox.ts';

const WHOLE = `version: 1
agents:
  codex:
  claude: { model: claude-sonnet-4-5 }
require:
  - release-notes
  - 1.10
max-tokens: 5000
profiles:
  coding: [test-first, db-*]
  writing: docx
  none:
default-profile: coding
doctor: { ignore: not_executable, exclude: [fixtures/**] }
`;

function read(content, name = 'skilltop.yaml') {
  const box = sandbox();
  box.write(`project/${name}`, content);
  return readProjectConfig(box.env);
}

describe('skilltop.yaml', () => {
  it.each([
    ['plain', WHOLE],
    ['with a BOM and CRLF', `\uFEFF${WHOLE.replaceAll('\n', '\r\n')}`],
    ['in UTF-16', Buffer.from(`\uFEFF${WHOLE}`, 'utf16le')],
    ['in big-endian UTF-16', Buffer.from(`\uFEFF${WHOLE}`, 'utf16le').swap16()],
    ['as .yml', WHOLE, 'skilltop.yml'],
  ])('is read %s', async (_, content, name = undefined) => {
    const { value } = await read(content, name);
    expect({ ...value, profiles: Object.fromEntries(value.profiles) }).toMatchObject({
      agents: [{ id: 'codex' }, { id: 'claude', model: 'claude-sonnet-4-5', line: 4 }],
      require: [{ text: 'release-notes' }, { text: '1.10', line: 7 }],
      maxTokens: { value: 5000, line: 8 },
      profiles: { coding: [{ text: 'test-first' }, { text: 'db-*' }], writing: [{ text: 'docx', line: 11 }], none: [] },
      defaultProfile: { text: 'coding' },
      doctor: { ignore: ['not_executable'], exclude: ['fixtures/**'] },
    });
  });

  it.each(['', '# Nothing yet.\n', '---\n', 'require:\nagents:\n'])('may be empty: %j', async (content) => {
    expect((await read(content)).value).toMatchObject({ agents: [], require: [] });
  });

  it.each(['agents: codex', 'agents: [codex]'])('takes %s', async (content) => {
    expect((await read(content)).value.agents).toEqual([{ id: 'codex', line: 1 }]);
  });

  const bomb = Array.from({ length: 9 }, (_, at) => `a${at + 1}: &a${at + 1} [${`*a${at},`.repeat(9)}]`).join('\n');
  it.each([
    ['version: 1\nrequires: a', 'line 2: There is no key "requires". Did you mean require?'],
    ['\nmaxTokens: 5', 'line 2: There is no key "maxTokens". Did you mean max-tokens?'],
    ['agents:\n  codex:\n  claude-code: {}', 'line 3: There is no agent "claude-code". Did you mean claude?'],
    ['agents:\n - codex\n - cluade', 'line 3: There is no agent "cluade". Did you mean claude?'],
    ['agents: cluade', 'line 1: There is no agent "cluade". Did you mean claude?'],
    ['agents:\n  claude:\n    modle: x', 'line 3: There is no key "modle". Did you mean model?'],
    ['doctor:\n  zzz: 1', 'line 2: There is no key "zzz". The keys here are ignore, exclude.'],
    ['\nmax-tokens: lots', 'line 2: max-tokens takes a whole number'],
    ['require:\n - a\n - b: c', 'line 3: Each item of require takes a text'],
    ['require: a\nrequire: b', 'line 2: The key "require" is given twice'],
    ['\nrequire: [*-db]', 'line 2: This YAML alias has no anchor. Put quotes'],
    ['\nrequire:\n - !draft', 'line 3: YAML reads this as a tag. Put quotes'],
    ['- a', 'line 1: The file takes "key: value" lines'],
    ['fresh: 1\nversion: 2', 'line 2: The file is of version 2, and this skilltop reads version 1'],
    [`require: "${'{a,b}'.repeat(30)}"`, 'too many globs'],
    [`require:\n${` - "${'{a,b}'.repeat(6)}"\n`.repeat(200)}`, 'line 158: It has more than the 10,000 items'],
    [`a0: &a0 x\n${bomb}`, 'alias'],
    ['#'.repeat(300_000), 'larger than the 256 KiB'],
  ])('names the fault, case %#', async (content, message) => {
    expect((await read(content)).message).toContain(message);
  });

  it("is found from a subfolder but not above the repository, and comes before the user's", async () => {
    const box = sandbox();
    box.write('skilltop.yaml', 'require: outside');
    box.write('home/.config/skilltop/skilltop.yaml', 'require: mine');
    box.write('project/.git/HEAD', '');
    const env = { ...box.env, project: path.dirname(box.write('project/a/b/file', '')) };
    const required = async () => (await readConfigs(env)).value.map((file) => file.require[0].text);
    expect(await required()).toEqual(['mine']);
    box.write('project/skilltop.yaml', 'require: ours');
    expect(await required()).toEqual(['ours', 'mine']);
  });

  it('is not read through a link out of the project', async () => {
    const box = sandbox();
    fs.symlinkSync(box.write('home/secret', 'token: 1'), path.join(box.project, 'skilltop.yaml'));
    expect((await readProjectConfig(box.env)).message).toBe(
      'skilltop.yaml: It is a link that leads out of the project.',
    );
  });
});

it('resolves an item by name, and never by a word of a description', async () => {
  const box = sandbox('claude');
  for (const ref of ['project:claude:db-a', 'user:claude:db-a', 'user:claude:db-b']) box.skill(ref);
  box.skill('project:claude:notes', { description: 'About pdf and db-b.' });
  const view = await box.view();
  const resolve = (item) => resolveItem(view, item, (filter) => parseFilter(filter, () => false));
  const refs = (item) =>
    resolve(item)
      .value.rows.map(({ key }) => key)
      .sort();
  expect(refs('DB-A')).toEqual(['project:claude:db-a', 'user:claude:db-a']);
  expect(refs('user:claude:db-a')).toEqual(['user:claude:db-a']);
  expect(refs('db-*')).toEqual(['project:claude:db-a', 'user:claude:db-a', 'user:claude:db-b']);
  expect(refs('scope:project')).toEqual(['project:claude:db-a', 'project:claude:notes']);
  for (const item of ['pdf', 'db', 'user:claude:db', 'plugin:db']) expect(refs(item)).toEqual([]);
  expect(resolve('is:nonsense').reason).toBe('bad_filter');
});

describe('a glob', () => {
  it('matches what picomatch does', () => {
    const textOf = (...units) => fc.string({ unit: fc.constantFrom(...units), minLength: 1, maxLength: 7 });
    const globs = textOf('a', 'b', '-', '*', '?', '[ab]', '{a,b-}');
    fc.assert(
      fc.property(globs, textOf('a', 'B', '-'), (glob, text) => {
        expect(globTest(glob)(text)).toBe(picomatch(glob, { bash: true, nocase: true })(text));
      }),
      { numRuns: 2000 },
    );
  });

  it('ends on any number of stars', () => {
    expect(globTest(`${'*a'.repeat(100)}*b`)('a'.repeat(250))).toBe(false);
    expect(globTest(`${'*a'.repeat(100)}*b`)(`${'a'.repeat(250)}b`)).toBe(true);
    expect(pathGlobTest(`${'**/a/'.repeat(40)}b`)('a/'.repeat(100))).toBe(false);
  });

  it('of paths keeps a star within a name, and covers what is below a folder', () => {
    const matching = (glob) => ['a/x.md', 'a/b/x.md', 'ab/x.md'].filter(pathGlobTest(glob));
    expect(matching('a/*.md')).toEqual(['a/x.md']);
    expect(matching('**/b/*')).toEqual(['a/b/x.md']);
    for (const glob of ['a', './a/', 'a/**']) expect(matching(glob)).toEqual(['a/x.md', 'a/b/x.md']);
  });
});
