// string-width builds a segmenter and a pattern of all emoji as it loads. This loads it only for text that needs them.
import { NARROW_RANGES, WIDE_RANGES } from '../../src/components/ranges.ts';

// biome-ignore lint/suspicious/noControlCharactersInRegex: it matches colour codes
const COLOUR_CODES = /\x1b\[[\d;]*m/g;
const NARROW_RUNS = new RegExp(`[${NARROW_RANGES}]+`, 'g');
const ONLY_WIDE = new RegExp(`^[${WIDE_RANGES}]*$`);
/** Greek, Cyrillic, signs and dingbats, which take one column unless they are emoji. */
const LETTER_OR_SIGN =
  /^[\u0391-\u0482\u2030-\u205E\u20A0-\u20BF\u2100-\u2328\u2330-\u262F\u2638-\u2689\u2690-\u2BFF]$/u;
const EMOJI = /^(?![\u{1F1E6}-\u{1F1FF}\u{1F3FB}-\u{1F3FF}])\p{Emoji_Presentation}$/u;

/** Not a number for a character whose width may depend on its neighbours. */
function widthAlone(character) {
  if (ONLY_WIDE.test(character) || EMOJI.test(character)) return 2;
  return LETTER_OR_SIGN.test(character) ? 1 : Number.NaN;
}

export default function stringWidth(text, options) {
  if (typeof text === 'string' && !options) {
    const plain = text.replace(COLOUR_CODES, '');
    const others = plain.replace(NARROW_RUNS, '');
    if (ONLY_WIDE.test(others)) return plain.length + others.length;
    let width = plain.length - others.length;
    for (const character of others) width += widthAlone(character);
    if (!Number.isNaN(width)) return width;
  }
  return require('string-width').default(text, options);
}
