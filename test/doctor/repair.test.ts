import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { repairBytes } from '../../src/runtime/features/doctor/repair.ts';
import { splitFrontmatter } from '../../src/runtime/scan/frontmatter.ts';

const fileWith = (lines) => `---\n${lines}\n---\nBody: text # here\n`;
const repaired = (content) => repairBytes(Buffer.from(content)).bytes.toString();
const fieldsOf = (text) => parse(splitFrontmatter(text).yaml);
const utf16 = (text) => Buffer.from(`\uFEFF${text}`, 'utf16le');
const CLEAN = fileWith('name: a\ndescription: Café 😀');

describe('a value', () => {
  it.each([
    ['description: Use when: the user asks', 'description: "Use when: the user asks"'],
    ['description: Use for:', 'description: "Use for:"'],
    ['argument-hint: [file] [line]', 'argument-hint: "[file] [line]"'],
    ['description: Posts to #ops daily', 'description: "Posts to #ops daily"'],
    ['description: #ops posts', 'description: "#ops posts"'],
    ['description: Posts to #ops daily # why', 'description: "Posts to #ops daily" # why'],
    ['description:   When: asked  # why', 'description:   "When: asked"  # why'],
    ['description: `git` helper', 'description: "`git` helper"'],
    ['description: @team reviews', 'description: "@team reviews"'],
    ['description: *Always* use it', 'description: "*Always* use it"'],
    ['description: &more to come', 'description: "&more to come"'],
    ['description: [beta] Ships it', 'description: "[beta] Ships it"'],
    ['description: [beta] #1 tool', 'description: "[beta] #1 tool"'],
    ['description: [beta]', 'description: "[beta]"'],
    ['description: "a" and b', `description: '"a" and b'`],
    ['description: "a" and "b"', `description: '"a" and "b"'`],
    ['description: "Say "hi" first"', `description: 'Say "hi" first'`],
    ["description: 'It's fine'", `description: "It's fine"`],
    [`description: Use: C:\\new, it's "so"`, `description: 'Use: C:\\new, it''s "so"'`],
    ['description: One\n  and when: two\n\n  three', 'description: "One\n  and when: two\n\n  three"'],
    ['description:\n  Use when: asked', 'description:\n  "Use when: asked"'],
    ['metadata:\n  note: a: b\n  other: 1', 'metadata:\n  note: "a: b"\n  other: 1'],
    ['paths: *.ts', 'paths: "*.ts"'],
    ['name: 2048', 'name: "2048"'],
  ])('%j is quoted', (written, meant) => {
    expect(repaired(fileWith(written))).toBe(fileWith(meant));
    const crlf = (lines) => fileWith(lines).replaceAll('\n', '\r\n');
    expect(repaired(crlf(written))).toBe(crlf(meant));
  });

  it.each([
    'description: Posts daily # to ops',
    'description: Knows C# and http://a.example/#b',
    'description: Fine\n  #not: this',
    'description: >\n  Use when: asked #1\n  key: a: b',
    'description: "Use when: asked" #why',
    'disable-model-invocation: true #why',
    'argument-hint: [file]',
    'description: &d Text\nsummary: *d',
    'description:\n  en: Text',
    'tags: [\n  a, b\n]',
    'hooks:\n  - run: |\n      a: b: c',
  ])('%j is sound, and stays', (written) => {
    const bytes = Buffer.from(fileWith(written));
    expect(repairBytes(bytes)).toEqual({ bytes, problems: [] });
  });

  it.each([
    ['description: "Never closed', 'quotes'],
    ['description: "C:\\Users"', 'quotes'],
    ['description: Text\n  allowed-tools: Read', 'field of its own'],
    ['name: a description: b', 'field of its own'],
    ['paths: [*.ts, *.js]', 'list'],
    ['description: > Text', 'block of text'],
    ['description: When: a # b\n  c', 'comment'],
    ['description: When: a\ndescription: b', 'do not mend'],
  ])('%j is not certain', (written, cause) => {
    const bytes = Buffer.from(fileWith(written));
    expect(repairBytes(bytes)).toMatchObject({ bytes, whyNotRepaired: expect.stringContaining(cause) });
  });
});

describe('the top of a file', () => {
  it.each([
    ['a BOM', `\uFEFF${CLEAN}`],
    ['UTF-16', utf16(CLEAN)],
    ['big-endian UTF-16', utf16(CLEAN).swap16()],
    ['UTF-16 without a BOM', utf16(CLEAN).subarray(2)],
    ['blank lines', `\n \n${CLEAN}`],
  ])('loses %s', (_, content) => expect(repaired(content)).toBe(CLEAN));

  it('gives its title to the body', () => {
    expect(repaired('# T\n\n---\nname: a\n---\nBody')).toBe('---\nname: a\n---\n# T\n\nBody');
    expect(repaired('# T\r\n---\r\nname: a\r\n---')).toBe('---\r\nname: a\r\n---\r\n# T\r\n');
  });

  it.each(['# T\n\n---\nSome prose\n---\n', `An example:\n\n${CLEAN}`, ''])('stays in %j', (text) =>
    expect(repaired(text)).toBe(text),
  );

  it('keeps bytes of the body that are not UTF-8, and leaves such frontmatter alone', () => {
    const latin1 = (lines, body) => Buffer.from(fileWith(lines) + body, 'latin1');
    expect(repairBytes(latin1('description: a: b', 'é')).bytes).toEqual(latin1('description: "a: b"', 'é'));
    expect(repairBytes(latin1('description: é: b', '')).whyNotRepaired).toContain('not UTF-8');
    expect(repairBytes(utf16(CLEAN).subarray(0, -1)).whyNotRepaired).toContain('UTF-16');
  });
});

describe('any repair', () => {
  const options = { seed: 20, numRuns: 400 };
  const joined = (...parts) => fc.array(fc.constantFrom(...parts), { minLength: 1, maxLength: 8 });
  const dressing = fc.record({
    top: fc.constantFrom('', '\n', '# Title\n'),
    lineEnd: fc.constantFrom('\n', '\r\n'),
    encode: fc.constantFrom(Buffer.from.bind(Buffer), (text) => Buffer.from(`\uFEFF${text}`), utf16),
    body: joined('a: b', '\n', '---\n', '# c', 'é😀', ' ').map((parts) => parts.join('')),
  });
  const dressed = (value, { top, lineEnd, encode, body }) =>
    encode(`${top}---\nname: a\ndescription: ${value}\nlicense: MIT\n---\n${body}`.replaceAll('\n', lineEnd));

  it('keeps the body and the other fields, and leaves nothing for a second repair', () => {
    const noise = joined(...'a:#"\'\\[]{}*&!|>@`-, é', ': ', ' #', '\n  ', '\n').map((parts) => parts.join(''));
    const property = fc.property(noise, dressing, (value, dress) => {
      const original = dressed(value, dress);
      const { bytes, whyNotRepaired } = repairBytes(original);
      if (whyNotRepaired) return bytes === original;
      const text = bytes.toString();
      const body = (dress.top.trim() ? dress.top : '') + dress.body;
      expect(text.slice(splitFrontmatter(text).bodyStart)).toBe(body.replaceAll('\n', dress.lineEnd));
      expect(fieldsOf(text)).toMatchObject({ name: 'a', license: 'MIT' });
      expect(repairBytes(bytes)).toEqual({ bytes, problems: [] });
    });
    fc.assert(property, options);
  });

  it('gives back the words that were written', () => {
    const words = joined('Use', 'when:', '#ops', '`x`', '@a', '*b*', '[beta]', '"c"', "it's", 'C:\\d', '{e}', '5%');
    const property = fc.property(words, dressing, (parts, dress) => {
      const value = `${parts.join(' ')} end`;
      const { bytes, whyNotRepaired } = repairBytes(dressed(value, dress));
      // YAML has it right that a comment follows a closed quote, and a backslash there could be an escape.
      fc.pre(!/^"c" (#|.*\\)/.test(value));
      expect([whyNotRepaired, fieldsOf(bytes.toString()).description]).toEqual([undefined, value]);
    });
    fc.assert(property, options);
  });
});
