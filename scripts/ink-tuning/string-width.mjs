// string-width builds a segmenter and a pattern of all emoji as it loads. This loads it only for text that needs them.
import { NARROW_RANGES, WIDE_RANGES } from '../../src/components/ranges.ts';

// biome-ignore lint/suspicious/noControlCharactersInRegex: it matches colour codes
const COLOUR_CODES = /\x1b\[[\d;]*m/g;
const NARROW_RUNS = new RegExp(`[${NARROW_RANGES}]+`, 'g');
const ONLY_WIDE = new RegExp(`^[${WIDE_RANGES}]*$`);

export default function stringWidth(text, options) {
  if (typeof text === 'string' && !options) {
    const plain = text.replace(COLOUR_CODES, '');
    const others = plain.replace(NARROW_RUNS, '');
    if (ONLY_WIDE.test(others)) return plain.length + others.length;
  }
  return require('string-width').default(text, options);
}
