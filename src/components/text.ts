import stringWidth from 'string-width';
import { NARROW_RANGES, WIDE_RANGES } from './ranges.ts';

// Controls, direction changes and characters with no glyph. Joiners and a flag's tags stay, since emoji need them.
const UNSAFE =
  // biome-ignore lint/suspicious/noControlCharactersInRegex: finding them is the point
  /[\x00-\x1F\x7F-\x9F\xAD\u061C\u180E\u200B\u200E\u200F\u2028-\u202E\u2060-\u206F\uFEFF\uFFF9-\uFFFB\uD800-\uDFFF]|[\u{E0000}-\u{E007F}](?<!\u{1F3F4}[\u{E0020}-\u{E007F}]{1,7})/gu;

const NAMED: Record<string, string> = { '\n': '\\n', '\r': '\\r', '\t': '\\t' };

function escaped(character: string): string {
  const code = character.codePointAt(0) ?? 0;
  const hex = code.toString(16);
  return NAMED[character] ?? (code <= 0xff ? `\\x${hex.padStart(2, '0')}` : `\\u{${hex}}`);
}

/** Text that is safe to send to a terminal: whatever would act on it, or hide in it, is spelled out. */
export const visible = (text: string) => text.replace(UNSAFE, escaped);

export const spelledOut = (text: string) => Array.from(text, escaped).join('');

const NARROW = new RegExp(`^[${NARROW_RANGES}]*$`);
const ONE_UNIT_EACH = new RegExp(`^[${NARROW_RANGES}${WIDE_RANGES}]*$`);

export const isNarrow = (text: string) => NARROW.test(text);

/** Whether every terminal agrees on its width. */
export const hasSureWidth = (text: string) => ONE_UNIT_EACH.test(text);

export const widthOf = (text: string) => (isNarrow(text) ? text.length : stringWidth(text));

// Made on first use: it costs more than the rest of the first frame.
let segmenter: Intl.Segmenter | undefined;

export function* graphemesOf(text: string): Generator<string> {
  if (hasSureWidth(text)) return yield* text;
  segmenter ??= new Intl.Segmenter();
  for (const { segment } of segmenter.segment(text)) yield segment;
}

/** The longest start of `text` that fits in `width` columns. */
export function startOf(text: string, width: number): string {
  if (isNarrow(text.slice(0, width + 1))) return text.slice(0, Math.max(width, 0));
  let kept = '';
  let room = width;
  for (const grapheme of graphemesOf(text)) {
    room -= widthOf(grapheme);
    if (room < 0) break;
    kept += grapheme;
  }
  return kept;
}

/** Shortens from the front, which suits a path. */
export function keepEnd(text: string, width: number): string {
  if (widthOf(text) <= width) return text;
  const characters = [...text].slice(-width);
  while (characters.length > 0 && widthOf(characters.join('')) >= width) characters.shift();
  return width > 0 ? `…${characters.join('')}` : '';
}

const STAND_INS: Record<string, string> = {
  '─': '-',
  '━': '#',
  '╸': '#',
  '╌': '.',
  '│': '|',
  '┃': '|',
  '•': '*',
  '┬': '+',
  '┴': '+',
  '╭': '+',
  '╮': '+',
  '╰': '+',
  '╯': '+',
  '▁': '_',
  '▂': '.',
  '▃': ':',
  '▄': '-',
  '▅': '=',
  '▆': '+',
  '▇': '*',
  '█': '#',
  '▌': '>',
  '▸': '+',
  '▾': '-',
  '★': '*',
  '●': 'x',
  '…': '~',
  '·': '|',
  '→': '>',
  '↑': '^',
  '↓': 'v',
  '–': '-',
  '—': '-',
  '‘': "'",
  '’': "'",
  '“': '"',
  '”': '"',
};

const standIn = (grapheme: string) =>
  STAND_INS[grapheme] ?? /^[ -~]/.exec(grapheme.normalize('NFD'))?.[0] ?? '?'.repeat(widthOf(grapheme));

/** The same columns in ASCII, for a terminal that is not UTF-8 and would take some bytes for controls. */
export const toAscii = (text: string) =>
  text.replace(/[^\0-\x7F]+/g, (run) => Array.from(graphemesOf(run), standIn).join(''));
