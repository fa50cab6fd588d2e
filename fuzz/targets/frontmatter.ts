import fc from 'fast-check';
import { expect } from 'vitest';
import { parse } from 'yaml';
import { repairBytes } from '../../src/runtime/features/doctor/repair.ts';
import { splitFrontmatter } from '../../src/runtime/scan/frontmatter.ts';
import { fuzz } from '../fuzz.ts';
import { growsLinearly } from '../growth.ts';
import { mutated, oneOf, runOf, sequence, soupOf } from '../texts.ts';

const TOKENS = [...'a1:#"\'\\[]{}*&!|>@`-,? \n', ': ', ' #', '\n  ', '\n---', '---\n', '\nname: ', '\nk:\n ', 'use it'];
const key = oneOf('description', 'when_to_use', 'argument-hint', 'license', 'allowed-tools', 'metadata:\n  title');
const block = runOf(sequence(key, ': ', soupOf(TOKENS, 6), '\n'), 2);
const sound = sequence(oneOf('', '\uFEFF', '\n', '# Title\n'), '---\nname: a\n', block, '---\n', soupOf(TOKENS, 5));
const files = fc.tuple(mutated(sound, TOKENS), oneOf('\n', '\r\n')).map(([text, end]) => text.replaceAll('\n', end));
const repair = (text) => repairBytes(Buffer.from(text));

function splitByLines(text) {
  const [first = '', ...lines] = text.split(/(?<=\n)/);
  const isRule = (line) => /^---[ \t]*(\r?\n)?$/.test(line);
  if (!isRule(first.replace(/^\uFEFF/, ''))) return { kind: 'missing' };
  const end = lines.findIndex(isRule);
  const yamlOf = (lines) => lines.join('').replaceAll('\r\n', '\n');
  if (end < 0) return { kind: 'unclosed', yaml: yamlOf(lines) };
  const bodyStart = first.length + lines.slice(0, end + 1).join('').length;
  return { kind: 'block', yaml: yamlOf(lines.slice(0, end)).slice(0, -1), bodyStart };
}

fuzz('frontmatter', {
  'splits as a reader of lines does': () =>
    fc.property(files, (text) => {
      expect(splitFrontmatter(text)).toEqual(splitByLines(text));
    }),
  'a repair keeps the body, adds only quotes, and is final': () =>
    fc.property(files, (text) => {
      const { bytes, problems, whyNotRepaired } = repair(text);
      const repaired = bytes.toString();
      if (whyNotRepaired || problems.length === 0) return repaired === text;
      const { bodyStart } = splitFrontmatter(text);
      if (bodyStart) expect(repaired.slice(splitFrontmatter(repaired).bodyStart)).toBe(text.slice(bodyStart));
      const inkOf = (text) => [...text.replace(/["'\s]/g, '')].sort().join('');
      expect(inkOf(repaired)).toBe(inkOf(text));
      expect(repairBytes(bytes)).toMatchObject({ bytes, problems: [] });
    }),
  'a repaired block parses, and CRLF makes no difference': () =>
    fc.property(sound, (soup) => {
      const text = soup.replaceAll('\r', '');
      const [plain, crlf] = [repair(text), repair(text.replaceAll('\n', '\r\n'))];
      expect(crlf.bytes.toString()).toBe(plain.bytes.toString().replaceAll('\n', '\r\n'));
      if (!plain.whyNotRepaired && plain.problems.length > 0)
        expect(parse(splitFrontmatter(plain.bytes.toString()).yaml, { logLevel: 'error' })).toHaveProperty('name');
    }),
  'any bytes are repaired or left': () =>
    fc.property(files, oneOf('utf8', 'utf16le', 'latin1'), fc.uint8Array({ maxLength: 3 }), (text, encoding, tail) => {
      const original = Buffer.concat([Buffer.from(text, encoding), tail]);
      const { bytes, whyNotRepaired } = repairBytes(original);
      return !whyNotRepaired || bytes.equals(original);
    }),
  'time is linear': () => growsLinearly(TOKENS, (text) => repair(`---\ndescription: ${text}\n---\n`)),
  'time is linear in the fields': () =>
    growsLinearly(['\na: *b', '\na: &b c', '\na: b: c', '\n', ' ', 'a:', '#'], (text) => repair(`---\n${text}\n---\n`)),
});
