import fs from 'node:fs';
import { describe, expect, it } from 'vitest';
import { readForDisplay } from '../../src/runtime/scan/content.ts';
import { codes, library } from './helpers.ts';

async function read(content, body) {
  const box = library();
  box.skill('user:maka:folder', content, body);
  const { skills } = (await box.view()).inventory;
  expect(skills).toHaveLength(1);
  return skills[0];
}

const PLAIN = '---\nname: tidy\ndescription: Tidies up.\n---\nBody.\n';
const withLines = (lines) => `---\nname: tidy\n${lines}\n---\nBody.\n`;
const utf16 = (text) => Buffer.from(text, 'utf16le');

describe('files as people save them', () => {
  it.each([
    ['a BOM', `\uFEFF${PLAIN}`, 'Tidies up.'],
    ['CRLF', PLAIN.replaceAll('\n', '\r\n'), 'Tidies up.'],
    ['blanks after the dashes', PLAIN.replaceAll('---', '--- \t'), 'Tidies up.'],
    ['nothing after the closing dashes', '---\nname: tidy\ndescription: Tidies up.\n---', 'Tidies up.'],
    ['a rule in the body', `${PLAIN}---\nname: other\n---\n`, 'Tidies up.'],
    ['a folded description', withLines('description: >\n  One\n  two.'), 'One two.'],
    [
      'a literal description and CRLF',
      withLines('description: |\n  One\n  ---\n  two.').replaceAll('\n', '\r\n'),
      'One\n---\ntwo.',
    ],
    ['a continued description', withLines('description: One\n  two.'), 'One two.'],
    ['a quoted colon', withLines('description: "Note: see #4"'), 'Note: see #4'],
    ['escaped controls', withLines('description: " \\e[1mBold\\0 "'), '[1mBold'],
    ['a long head', withLines(`# ${'é'.repeat(5000)}\ndescription: Late.`), 'Late.'],
  ])('reads %s', async (_title, content, description) => {
    expect(await read(content)).toMatchObject({ valid: true, name: 'tidy', description, issues: [], hints: [] });
  });

  it('does not take dashes at the end of the first 4 KiB for the closing line', async () => {
    const head = `${'---\nname: tidy\n#'.padEnd(4092, 'x')}\n---`;
    expect(await read(`${head}x: 1\ndescription: Late.\n---\n`)).toMatchObject({ valid: true, description: 'Late.' });
  });

  it.each([
    ['UTF-16', utf16(`\uFEFF${PLAIN}`), /UTF-16/],
    ['big-endian UTF-16', utf16(`\uFEFF${PLAIN}`).swap16(), /UTF-16/],
    ['UTF-16 without a BOM', utf16(PLAIN), /UTF-16/],
    ['big-endian UTF-16 without a BOM', utf16(PLAIN).swap16(), /UTF-16/],
    ['a blank first line', `\n${PLAIN}`, /blank line .* line 2/],
    ['a title on top', `# Tidy\n\n${PLAIN}`, /title "# Tidy" .* line 3/],
    ['bare CRs', PLAIN.replaceAll('\n', '\r'), /bare CR/],
    ['four dashes', `-${PLAIN}`, /"----"/],
    ['typographic dashes', PLAIN.replaceAll('---', '—-'), /"—-"/],
    ['no dashes', 'name: tidy\ndescription: Tidies up.\n\nBody.', /no frontmatter/],
  ])('names %s as the cause, and makes out the labels', async (_title, content, cause) => {
    expect(await read(content)).toMatchObject({
      valid: false,
      name: 'tidy',
      description: 'Tidies up.',
      issues: [{ code: 'missing_frontmatter', line: 1, message: expect.stringMatching(cause) }],
    });
  });

  it.each([
    ['', 'missing_frontmatter', /empty/],
    ['\0\0\0\x01\x02', 'missing_frontmatter', /no frontmatter/],
    ['---\n---\n', 'malformed_frontmatter', /no "key: value"/],
    ['---\n- a\n---\n', 'malformed_frontmatter', /no "key: value"/],
  ])('lists %j under its folder name', async (content, code, cause) => {
    expect(await read(content)).toMatchObject({
      name: 'folder',
      issues: [{ code, message: expect.stringMatching(cause) }],
    });
  });

  it.each([
    ['a blank line', '\nPrivate steps.\n'],
    ['a title', '# Steps\nPrivate steps.\n'],
    ['prose', 'Private steps.\n'],
  ])('does not take the body for the description where %s follows an unclosed block', async (_title, body) => {
    expect(await read(`---\nname: tidy\ndescription: Tidies\n  up.\n${body}`)).toMatchObject({
      description: 'Tidies up.',
      issues: [{ code: 'malformed_frontmatter', line: 1, message: expect.stringContaining('never closed') }],
    });
  });
});

describe('slips in YAML', () => {
  it.each([
    ['description: Run it: then wait', 3, /colon in "Run it:" ends the value of description/],
    ['description: Run it\n  like so: slowly', 4, /colon in "like so:"/],
    ['description: Fine.\nargument-hint: [from] [to]', 4, /argument-hint starts with \[/],
    ['description: `tidy` runs', 3, /description starts with `/],
    ['description: *Bold* claim', 3, /description starts with \*/],
    ['description: "Quoted" in part', 3, /quotes in description/],
    ["description: 'It's here'", 3, /quotes in description/],
    ['description: "Unclosed\nlicense: MIT\ncategory: a\nextra: b', 3, /quotes in description/],
    ['description: "Reads C:\\Work\\docs"', 3, /backslash in description/],
    ['description: "Finds\n  \\d+ in logs"', 4, /backslash in description/],
    ['description:\u00A0Pasted\nlicense: MIT', 3, /description has a no-break/],
    ['description:Tight', 3, /colon after description needs a space/],
    ['description: Fine.\nmetadata:\n\towner: me', 5, /metadata is indented with a tab/],
    ['description: Fine.\nname: again', 4, /"name" is given twice/],
    ['description: Fine.\nmetadata:\n  a: x\n  a: y', 6, /"a" is given twice/],
    ['description: &text Fine.\nlicense: *text', 4, /license starts with \*/],
    ['description: !mine Fine.', 3, /description starts with !/],
  ])('blames %j on line %i', async (lines, line, cause) => {
    expect(await read(withLines(lines))).toMatchObject({
      valid: false,
      name: 'tidy',
      issues: [{ code: 'malformed_frontmatter', severity: 'error', line, message: expect.stringMatching(cause) }],
    });
  });

  it('shows the description that was meant', async () => {
    expect((await read(withLines('description: Run it: then\n  wait'))).description).toBe('Run it: then wait');
  });
});

describe('fields', () => {
  it.each([
    [{ name: undefined }, 'missing_name', 'name', false],
    [{ name: 7 }, 'invalid_name', 'name', false],
    [{ description: ' ' }, 'missing_description', 'description', false],
    [{ description: ['a'] }, 'invalid_description', 'description', false],
    [{ 'required-tools': ['two words'] }, 'invalid_required_tools', 'required-tools', false],
    [{ 'required-capabilities': { a: 1 } }, 'invalid_required_capabilities', 'required-capabilities', false],
    [{ 'allowed-tools': [1] }, 'invalid_allowed_tools', 'allowed-tools', true],
    [{ name: 'x'.repeat(65) }, 'name_too_long', 'name', true],
    [{ description: 'x'.repeat(1025) }, 'description_too_long', 'description', true],
    [{ compatibility: 'x'.repeat(501) }, 'compatibility_too_long', 'compatibility', true],
    [{ license: '' }, 'invalid_license', 'license', true],
    [{ category: 3 }, 'invalid_category', 'category', true],
    [{ metadata: ['a'] }, 'invalid_metadata', 'metadata', true],
    [{ metadata: null }, 'invalid_metadata', 'metadata', true],
    [{ metadata: { owner: 'me', version: 2 } }, 'invalid_metadata', 'metadata.version', true],
    [{ 'user-invocable': false }, 'unsupported_field', 'user-invocable', true],
    [{ constructor: 'x' }, 'unsupported_field', 'constructor', true],
  ])('raises the right code and field in case %#', async (fields, code, field, valid) => {
    expect(await read(fields)).toMatchObject({
      valid,
      issues: [{ code, field, severity: valid ? 'warning' : 'error' }],
    });
  });

  it('counts lengths in code points, and allows each limit itself', async () => {
    const fields = { name: '😀'.repeat(64), description: '😀'.repeat(1024), compatibility: '😀'.repeat(500) };
    expect((await read(fields, '😀'.repeat(24_000))).issues).toEqual([]);
    expect(await read({}, 'x'.repeat(24_001))).toMatchObject({
      valid: true,
      issues: [{ code: 'body_too_large', line: 5 }],
    });
  });

  it.each([['Read, Edit\tRead'], [['Read', 'Edit', 'Read']], [['Read', 'Shell(git add)', '', 'Edit']]])(
    'reads the list %j',
    async (tools) => {
      expect((await read({ 'allowed-tools': tools })).declaredTools).toEqual(['Read', 'Edit']);
    },
  );

  it('points at a key in the wrong case', async () => {
    const { description, issues } = await read(withLines('Description: Tidies up.'));
    expect(description).toBe('Tidies up.');
    expect(issues[0]).toMatchObject({
      code: 'missing_description',
      line: 3,
      message: expect.stringContaining('lower case'),
    });
  });
});

describe('hints', () => {
  it.each([
    [withLines('description: Closes #12 and more'), 'comment_in_value', 3, '"#12 and more"'],
    [withLines('description: Fine.\ndisable-model-invocation: true'), 'not_portable', 4, 'Disable the skill'],
    [withLines('description: Ti\u200Bdy'), 'hidden_characters', 3, 'U+200B'],
    [`${PLAIN}a\u202Eb`, 'hidden_characters', 6, 'U+202E'],
    [`${PLAIN}\na\u{E0041}`, 'hidden_characters', 7, 'U+E0041'],
    [`${PLAIN}\x1B[2J`, 'hidden_characters', 6, 'U+001B'],
    [Buffer.from(`${PLAIN}café`, 'latin1'), 'not_utf8', 6, 'UTF-8'],
  ])('case %#: leaves the skill valid and gives the line', async (content, code, line, words) => {
    expect(await read(content)).toMatchObject({
      valid: true,
      hints: [{ code, line, message: expect.stringContaining(words) }],
    });
  });

  it.each([
    ['a comment on another field', withLines('description: Fine.\nlicense: MIT # for now')],
    ['a joined emoji', `${PLAIN}👩\u200D💻`],
    ['a flag made of tags', `${PLAIN}🏴\u{E0067}\u{E0062}\u{E0077}\u{E006C}\u{E0073}\u{E007F}`],
    ['a Persian half space', `${PLAIN}می\u200Cرود`],
  ])('has none for %s', async (_title, content) => {
    expect((await read(content)).hints).toEqual([]);
  });
});

describe('limits', () => {
  it('names the limit that frontmatter passes', async () => {
    const { name, issues } = await read({ description: 'x'.repeat(300_000) });
    expect(name).toBe('folder');
    expect(issues).toMatchObject([{ code: 'malformed_frontmatter', message: expect.stringContaining('256 KiB') }]);
  });

  it('survives deep nesting', async () => {
    const skill = await read(withLines(`description: Fine.\nmetadata: ${'['.repeat(10_000)}${']'.repeat(10_000)}`));
    expect(skill).toMatchObject({ description: 'Fine.', issues: [{ code: 'malformed_frontmatter' }] });
  });

  it('advertises a huge file, and says how much of it was checked and shown', async () => {
    const box = library('user:maka:a');
    fs.truncateSync(box.fileOf('user:maka:a'), 17 * 1024 * 1024);
    const { inventory, report } = await box.view();
    expect(report.advertisedCount).toBe(1);
    expect(codes(inventory.skills[0].hints)).toEqual(['body_not_checked']);
    expect(readForDisplay(inventory.skills[0]).slice(-36)).toBe('\n(Only the first 256 KiB are shown.)');
  });
});
