import { createRequire } from 'node:module';
import realWidth from 'string-width';
import { expect, test, vi } from 'vitest';
import quickWidth from '../../scripts/ink-tuning/string-width.mjs';
import { NARROW_RANGES, WIDE_RANGES } from '../../src/components/ranges.ts';

// The bundler supplies this in the build.
vi.stubGlobal('require', createRequire(import.meta.url));

function charactersIn(ranges) {
  const pattern = new RegExp(`[${ranges}]`);
  return Array.from({ length: 0x10000 }, (_, code) => String.fromCharCode(code)).filter((text) => pattern.test(text));
}

test.each([
  ['narrow', NARROW_RANGES, 1],
  ['wide', WIDE_RANGES, 2],
])('every %s character has the width that string-width gives it', (_name, ranges, width) => {
  const characters = charactersIn(ranges);
  expect(characters.length).toBeGreaterThan(500);
  // Doubled, to find any that joins its neighbour.
  const differs = (text) => quickWidth(text) !== width || realWidth(text + text) !== 2 * width;
  expect(characters.filter(differs)).toEqual([]);
});

test('every letter, sign and emoji has the width that string-width gives it, also beside itself', () => {
  const between = (first, last) => Array.from({ length: last - first }, (_, at) => String.fromCodePoint(first + at));
  const characters = [...between(0x370, 0x500), ...between(0x2000, 0x2c00), ...between(0x1f000, 0x1fb00)];
  const texts = characters.map((character) => `a${character}${character}`);
  expect(texts.filter((text) => quickWidth(text) !== realWidth(text))).toEqual([]);
});

test.each([
  '',
  '👍🏽',
  '🇩🇪',
  '\x1b[1;36m中a\x1b[m',
  '🚀 go',
  '👩‍💻',
  'e\u0301',
  '↔\ufe0f',
  '1\ufe0f\u20e3',
  'か\u3099',
  'a\tb',
  '각\u11a8',
])('%j has the width that string-width gives it', (text) => expect(quickWidth(text)).toBe(realWidth(text)));
