import path from 'node:path';
import { describe, expect, it } from 'vitest';
import { codes, reasons } from '../runtime/helpers.ts';
import { skillText } from '../support/sandbox.ts';
import { gemini, off } from './gemini-helpers.ts';

const A = 'user:gemini:a';
const P = 'project:agents:p';
const block = (yaml) => `---\n${yaml}\n---\nSteps.\n`;
const PLAIN = block('name: a\ndescription: Plain é');

async function reading(content) {
  const box = gemini();
  box.skill(A, content);
  return (await box.view()).inventory.skills[0];
}

describe('frontmatter', () => {
  it.each([
    ['description: ""', '', ['empty_description']],
    ['description: |\n  One\n   two', 'One\n two\n', []],
    ['description: Posts to #ops', 'Posts to', ['comment_in_value']],
    ['description: Use when: asked\n  twice\nother: 1', 'Use when: asked twice', ['repaired_yaml']],
    ['description: >-\n  One\n\n  lost\nother: a: b', 'One', ['repaired_yaml']],
    ['description: "a" and "b"', 'a" and "b', ['repaired_yaml']],
    ['description: [a, b]', '[a, b]', ['repaired_yaml']],
    ['description: 1.50', '1.50', ['repaired_yaml']],
    ['description: First\nDescription : Last\ndescription: Very last', 'Very last', ['repaired_yaml']],
    ['description: Plain\nhooks: &a [*a]', 'Plain', []],
    ['description: a: b\ndisable-model-invocation: true', 'a: b', ['repaired_yaml', 'foreign_field']],
  ])('reads %j', async (yaml, description, hints) => {
    const skill = await reading(block(`name: a\n${yaml}`));
    expect([skill.valid, skill.description, codes(skill.hints)]).toEqual([true, description, hints]);
  });

  const utf16 = () => Buffer.from(`\uFEFF${PLAIN}`, 'utf16le');
  it.each([
    ['a BOM and CRLF', `\uFEFF${PLAIN.replaceAll('\n', '\r\n')}`, []],
    ['UTF-16', utf16(), ['wide_encoding']],
    ['big-endian UTF-16', utf16().swap16(), ['wide_encoding']],
    ['UTF-32', Buffer.from(Uint32Array.from(`\uFEFF${PLAIN}`, (c) => c.codePointAt(0)).buffer), ['wide_encoding']],
  ])('takes %s', async (_, content, hints) => {
    const skill = await reading(content);
    expect([skill.valid, skill.description, codes(skill.hints)]).toEqual([true, 'Plain é', hints]);
  });

  it.each([
    [block('description: Plain'), 'no name'],
    [block('name: a'), 'no description'],
    [`\n${PLAIN}`, 'A blank line'],
    [Buffer.from(`\uFEFF# Title\n${PLAIN}`, 'utf16le'), 'The title'],
    [Buffer.from(PLAIN, 'utf16le'), 'UTF-16'],
    ['---\nname: a\ndescription: Plain\n', 'never closed'],
  ])('skips file %#, and says why', async (content, cause) => {
    expect(await reading(content)).toMatchObject({
      valid: false,
      issues: [{ message: expect.stringContaining(cause) }],
    });
  });

  it('changes the signs that a file name may not have', async () => {
    expect(await reading({ name: 'a:b/c*' })).toMatchObject({ id: 'a-b-c-', hints: [{ code: 'changed_name' }] });
  });
});

describe('roots', () => {
  it("let the later skill of a name win, in the earlier one's place", async () => {
    const box = gemini(
      A,
      'user:gemini:A',
      'user:agents:a',
      'user:agents:b',
      'project:gemini:a',
      'project:gemini:skill-creator',
    );
    expect(await box.listed()).toEqual([
      'project:gemini:skill-creator',
      'project:gemini:a',
      'user:gemini:A',
      'user:agents:b',
    ]);
    expect(reasons(await box.view())).toMatchObject({ [A]: 'shadowed', 'bundled:gemini:skill-creator': 'shadowed' });
  });

  it('say that the winner within one root is unpredictable', async () => {
    const box = gemini(A);
    box.skill('user:gemini:b', { name: 'a' });
    expect((await box.rows())[1].skill.issues[0].message).toContain('unpredictable');
  });

  it('are searched one level deep, and show what that misses', async () => {
    const box = gemini(A, ...['a/inner', 'group/deep', '.hidden', 'node_modules'].map((id) => `user:gemini:${id}`));
    const root = box.rootOf('user:gemini');
    box.write(path.join(root, 'SKILL.md'), skillText({ name: 'top', description: 'Top.' }));
    box.write(path.join(root, 'lower/skill.md'), PLAIN);
    box.link('nowhere', path.join(root, 'broken'));
    box.link(box.write('away.md', skillText({ name: 'far', description: 'Far.' })), path.join(root, 'far/SKILL.md'));
    expect(await box.listed()).toEqual(['user:gemini:.', 'user:gemini:far', A]);
    expect((await box.view()).inventory.unseen.map(({ id, code }) => `${id} ${code}`)).toEqual([
      '.hidden hidden_folder',
      'broken broken_link',
      'deep too_deep',
      'lower wrong_file_name',
      'node_modules hidden_folder',
    ]);
  });

  it('move with GEMINI_CLI_HOME, and count the home only once', async () => {
    const box = gemini(A, P);
    box.env.variables.GEMINI_CLI_HOME = box.project;
    expect(await box.listed()).toEqual(['user:agents:p']);
  });

  it('include each active extension', async () => {
    const box = gemini();
    const at = (file) => `home/.gemini/extensions/${file}`;
    for (const name of ['on', 'off', 'bad name', 'linked']) {
      const folder = name === 'linked' ? 'away' : at(name);
      box.write(`${folder}/gemini-extension.json`, JSON.stringify({ name, version: '1' }));
      box.write(`${folder}/skills/s/SKILL.md`, skillText({ name, description: `In \${extensionPath}` }));
    }
    box.write(at('linked/.gemini-extension-install.json'), JSON.stringify({ type: 'link', source: `${box.top}/away` }));
    const rules = { on: { overrides: ['!/*', `${box.project}/`] }, off: { overrides: [`!${box.top}/*`] } };
    box.write(at('extension-enablement.json'), JSON.stringify(rules));
    expect(await box.rows()).toMatchObject([
      { status: 'unseen', message: expect.stringContaining('gemini-extension.json') },
      { key: 'extension:linked:s', description: `In ${box.top}/away` },
      { key: 'extension:on:s' },
      { key: 'extension:off:s', status: 'disabled' },
    ]);
    box.settle('user', { security: { allowedExtensions: ['(', 'away$'] } });
    expect(await box.listed()).toEqual(['extension:linked:s']);
  });
});

describe('trust', () => {
  it.each([
    [() => ({}), {}, 'has not been trusted'],
    [({ home }) => ({ [home]: 'TRUST_PARENT' }), {}, undefined],
    [({ top, project }) => ({ [project]: 'DO_NOT_TRUST', [top]: 'TRUST_FOLDER' }), {}, 'as untrusted'],
    [() => ({}), { GEMINI_CLI_TRUST_WORKSPACE: 'true' }, undefined],
    [({ top }) => ({ [top]: 'TRUST_FOLDER' }), { GEMINI_RESTRICTED_MODE: 'true' }, 'GEMINI_RESTRICTED_MODE'],
  ])("decides on a project's skills and settings: case %#", async (rules, variables, cause) => {
    const box = gemini(A, P);
    box.settle('trust', rules(box));
    box.settle('project', { ...off('a'), security: { folderTrust: { enabled: false } } });
    Object.assign(box.env.variables, variables);
    expect(await box.listed()).toEqual([cause ? A : P]);
    const unseen = cause ? [{ description: 'About p.', message: expect.stringContaining(cause) }] : [];
    expect((await box.view()).inventory.unseen).toMatchObject(unseen);
  });

  it('is not asked for where the user turned that off', async () => {
    const box = gemini(P);
    box.settle('trust', {});
    box.settle('user', { security: { folderTrust: { enabled: false } } });
    expect(await box.listed()).toEqual([P]);
  });
});

describe('the catalog', () => {
  it('costs its entries, its heading and the names in the tool', async () => {
    const box = gemini();
    const file = box.skill(A, { description: '<One>\n\n\n\ntwo' });
    box.settle('user', off('skill-creator', 'antigravity-support'));
    const { report } = await box.view();
    expect(report.decisions[0].entry).toContain('<description><One>\n\ntwo</description>');
    const used = 193 + 38 + (97 + 1 + 10 + file.length) + 330 + `'a'"a"`.length;
    expect(report).toMatchObject({ budget: null, used, model: 'auto', contextWindow: 1_048_576 });
    expect((await box.view({ model: 'gemini-2.5-flash' })).report.used).toBe(used + 8);
  });

  it('charges a built-in skill for the path of the installed agent', async () => {
    const box = gemini();
    const builtIn = async () => (await box.view()).report.decisions.find(({ id }) => id === 'skill-creator');
    expect((await builtIn()).cause).toContain('estimate');
    const file = box.write('bundle/builtin/skill-creator/SKILL.md', '');
    box.write('package.json', '{ "name": "@google/gemini-cli" }');
    box.link(box.write('bundle/gemini.js', ''), path.join(box.top, 'bin/gemini'));
    box.env.variables.PATH = path.join(box.top, 'bin');
    expect(await builtIn()).toMatchObject({ cost: 97 + 230 + file.length + 3 * 13 + 7, cause: undefined });
  });

  it('follows the configured model before a remembered one', async () => {
    const box = gemini();
    box.settle('project', { model: { name: 'gemma-4-31b-it' } });
    expect((await box.view({ model: 'gemini-2.5-pro', remembered: true })).report.contextWindow).toBe(256_000);
    box.env.variables.GEMINI_MODEL = 'flash';
    expect((await box.view()).report).toMatchObject({ model: 'flash', contextWindow: 1_048_576 });
  });
});

it('is set up once the agent has run', () => {
  const box = gemini();
  box.write('home/.gemini/projects.json', '{}');
  expect(box.host.isSetUp(box.env)).toBe(true);
});
