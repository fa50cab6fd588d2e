import { isUtf8 } from 'node:buffer';
import { encodingOf } from './encoding.ts';
import { lineAt } from './frontmatter.ts';
import type { Hint } from './types.ts';

// Joiners and the tag characters of a flag are left out: emoji, Persian and Indic text need them.
const HIDDEN =
  // biome-ignore lint/suspicious/noControlCharactersInRegex: finding them is the point
  /[\x00-\x08\x0B\x0E-\x1F\x7F-\x9F\u200B\u200E\u200F\u202A-\u202E\u2060-\u2064\u2066-\u2069]|(?<!^)\uFEFF|(?<=[ -~])[\u200C\u200D]|(?<!\u{1F3F4}[\u{E0020}-\u{E007E}]{0,6})[\u{E0000}-\u{E007F}]/u;

/** Findings that hold for every host, from the whole of a file. */
export function contentHints(bytes: Uint8Array, text: string): Hint[] {
  // Its host says what it makes of another encoding.
  if (encodingOf(bytes) !== 'utf-8') return [];
  if (!isUtf8(bytes)) {
    const message = 'The file is not UTF-8, so some of its characters are lost. Save it as UTF-8.';
    return [{ code: 'not_utf8', message, line: lineAt(text, text.indexOf('\uFFFD')) }];
  }
  const hidden = firstHidden(text);
  return hidden ? [{ code: 'hidden_characters', message: hidden.message, line: lineAt(text, hidden.offset) }] : [];
}

export function firstHidden(text: string): { message: string; offset: number; length: number } | undefined {
  const hidden = HIDDEN.exec(text);
  if (!hidden) return undefined;
  const codePoint = hidden[0].codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0');
  const message = `Holds the invisible character U+${codePoint}: the file has text here that a person cannot see, and a model may read.`;
  return { message, offset: hidden.index, length: hidden[0].length };
}
