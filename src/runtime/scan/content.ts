// The text of a whole skill file: how to decode and show it, and the problems that only its body reveals.

import { isUtf8 } from 'node:buffer';
import { getBOMEncoding, legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { type ReadStart, readStart } from '../disk/files.ts';
import { describeBytes, LIMITS } from '../model/limits.ts';
import type { Problem } from '../model/problem.ts';
import { errorMessage } from '../model/result.ts';
import type { FoundSkill } from '../model/skill.ts';
import { bodyOf, lineAt } from './frontmatter.ts';

/** Without a BOM, UTF-16 shows in the zero byte beside each ASCII character. */
export function detectEncoding(bytes: Uint8Array): string {
  const [a, b, c, d] = bytes;
  if (a && b === 0 && c && d === 0) return 'utf-16le';
  if (a === 0 && b && c === 0 && d) return 'utf-16be';
  return getBOMEncoding(bytes) ?? 'utf-8';
}

/** A file's text as an editor would decode it. A UTF-8 byte order mark is kept. */
export function decodeText(bytes: Buffer): string {
  const encoding = detectEncoding(bytes);
  return encoding === 'utf-8' ? bytes.toString() : legacyHookDecode(bytes, encoding);
}

export const MARKDOWN_FILE = /\.(md|mdx|markdown)$/i;
const SAMPLE_LENGTH = 64 * 1024;

/** One stray zero byte must not keep instructions from being read, so Markdown is binary only if much of it is. */
export function isBinary(text: string, isMarkdown: boolean): boolean {
  const sample = text.slice(0, SAMPLE_LENGTH);
  const undecoded = sample.length - sample.replaceAll('\0', '').replaceAll('\uFFFD', '').length;
  return undecoded > Math.max(sample.length / 5, 8) || (!isMarkdown && sample.includes('\0'));
}

export const withoutUtf8Bom = (bytes: Buffer) => bytes.subarray(getBOMEncoding(bytes) === 'utf-8' ? 3 : 0);

// Joiners and the tag characters of a flag are left out: emoji, Persian and Indic text need them.
const HIDDEN =
  // biome-ignore lint/suspicious/noControlCharactersInRegex: finding them is the point
  /[\x00-\x08\x0B\x0E-\x1F\x7F-\x9F\u200B\u200E\u200F\u202A-\u202E\u2060-\u2064\u2066-\u2069]|(?<!^)\uFEFF|(?<=[ -~])[\u200C\u200D]|(?<!\u{1F3F4}[\u{E0020}-\u{E007E}]{0,6})[\u{E0000}-\u{E007F}]/u;

/** Each of those starts with one of these. Without lookbehinds, a search passes over clean text many times faster. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: finding them is the point
const MAYBE_HIDDEN = /[\x00-\x08\x0B\x0E-\x1F\x7F-\x9F\u200B-\u200F\u202A-\u202E\u2060-\u2069\uFEFF\uDB40]/;

/** Findings that hold for every host, from the whole of a file. */
export function contentHints(bytes: Uint8Array, text: string): Problem[] {
  // Each host's reader reports another encoding itself.
  if (detectEncoding(bytes) !== 'utf-8') return [];
  if (!isUtf8(bytes)) {
    const message = 'The file is not UTF-8, so some of its characters are lost. Save it as UTF-8.';
    return [{ code: 'not_utf8', severity: 'warning', message, line: lineAt(text, text.indexOf('\uFFFD')) }];
  }
  const hidden = findHiddenCharacter(text);
  return hidden
    ? [{ code: 'hidden_characters', severity: 'warning', message: hidden.message, line: lineAt(text, hidden.offset) }]
    : [];
}

export function findHiddenCharacter(text: string): { message: string; offset: number; length: number } | undefined {
  const hidden = MAYBE_HIDDEN.test(text) && HIDDEN.exec(text);
  if (!hidden) return undefined;
  const codePoint = hidden[0].codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0');
  const message = `Holds the invisible character U+${codePoint}: the file has text here that a person cannot see, and a model may read.`;
  return { message, offset: hidden.index, length: hidden[0].length };
}

/** The problems that are found by reading all of a skill's file, and not only its frontmatter. */
export interface TextFindings {
  /** From the host's own `checkText`. */
  issue?: Problem;
  hint?: Problem;
  /** Why the body was not checked. */
  unchecked?: string;
}

/** Reads a whole file, and applies the checks that hold for every host and the host's own `checkText`. */
export const textChecker =
  (checkText?: (text: string) => Problem | undefined) =>
  (file: string, read: ReadStart): TextFindings => {
    const { bytes, whole } = read(file, LIMITS.fileBytes);
    const text = decodeText(bytes);
    const issue = checkText?.(text);
    if (whole) return { issue, hint: contentHints(bytes, text)[0] };
    return { issue, unchecked: `the file is over the limit of ${describeBytes(LIMITS.fileBytes)}` };
  };

/** What to show of a skill's file: its body, or all of it where the fault is in the frontmatter. Never cached. */
export function readForDisplay({ path, valid, bodiless }: FoundSkill): string {
  if (bodiless) return '';
  try {
    const { bytes, whole } = readStart(path, LIMITS.displayBytes);
    const text = valid ? bodyOf(decodeText(bytes)) : decodeText(bytes).replaceAll('\r\n', '\n');
    return whole ? text : `${text}\n(Only the first ${describeBytes(LIMITS.displayBytes)} are shown.)`;
  } catch (error) {
    return `(It cannot be read: ${errorMessage(error)}.)`;
  }
}
