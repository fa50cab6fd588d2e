import fc from 'fast-check';
import { expect } from 'vitest';
import { folded, lineWidth, plainText, span } from '../../src/components/line.ts';
import { graphemesOf } from '../../src/components/text.ts';
import { fuzz } from '../fuzz.ts';
import { growsLinearly } from '../growth.ts';
import { oneOf, soupOf } from '../texts.ts';

const TOKENS = [...'a 中😀\u0301\u200D\uFE0F\x1b🇯🏴\u{E0067}', '👩‍👩‍👧‍👦', '🇯🇵', '❤️', '🏴󠁧󠁢󠁳󠁣󠁴󠁿', 'क्षि', '\u0301'.repeat(20)];
const lines = fc.array(fc.tuple(soupOf(TOKENS, 8), oneOf('plain', 'bad')), { maxLength: 3 });
const lineOf = (parts) => parts.map(([text, tone]) => span(text, tone));
const widths = fc.integer({ min: -1, max: 12 });
const tonesOf = (line) => line.map(({ text, tone }) => tone[0].repeat(text.length)).join('');

fuzz('folded', {
  'keeps every character in its tone': () =>
    fc.property(lines, widths, (parts, width) => {
      const line = lineOf(parts);
      const kept = folded(line, width).flat();
      expect([plainText(kept), tonesOf(kept)]).toEqual([plainText(line), tonesOf(line)]);
    }),
  'a row is too wide only for a single character, and is never empty': () =>
    fc.property(lines, widths, (parts, width) => {
      const rows = folded(lineOf(parts), width);
      for (const row of rows) {
        const characters = row.flatMap(({ text }) => [...graphemesOf(text)]);
        if (characters.length > 1) expect(lineWidth(row)).toBeLessThanOrEqual(Math.max(width, 1));
        if (rows.length > 1) expect(characters).not.toEqual([]);
      }
    }),
  'time is linear': () => growsLinearly(TOKENS, (text) => folded([span(text)], 40)),
});
