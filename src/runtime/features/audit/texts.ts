// The powers that any file has for every agent alike: hidden text, and downloads that are run. All matching is linear.
import { LIMITS } from '../../model/limits.ts';
import { detectCode } from '../invocation/text-ranges.ts';

export interface TextMatch {
  offset: number;
  text: string;
  detail?: string;
}

/** Comments that only steer a tool, and can hold no other words. */
const DIRECTIVE =
  /^(markdownlint-(disable|enable|capture|restore)(-next-line|-line|-file)?( MD\d{3}){0,20}|prettier-ignore(-start|-end)?|\/?toc|tocstop|)$/i;

/** A link definition that nothing could use, which people write as a comment. */
const UNUSED_LINK = /^ {0,3}\[[^\]\n]{1,80}\]: {0,8}(?:#|<>) {1,8}["'(].*/gm;

/** The comments of a Markdown file that its rendering leaves out. Those in code are in plain sight. */
export async function findComments(text: string): Promise<TextMatch[]> {
  const links = text.includes(']:') ? [...text.matchAll(UNUSED_LINK)] : [];
  let start = text.indexOf('<!--');
  if (start < 0 && links.length === 0) return [];
  // What follows the paragraph of the last candidate has no bearing on it.
  const last = Math.max(text.lastIndexOf('<!--'), links.at(-1)?.index ?? 0);
  const needed = text.indexOf('\n\n', last) + 1 || text.length;
  const isCode = needed > LIMITS.markdownLength ? () => false : await detectCode(text.slice(0, needed));
  const found = links.flatMap(({ index, 0: link }): TextMatch[] =>
    isCode(index) ? [] : [{ offset: index, text: link, detail: 'link definition' }],
  );
  const lastClose = text.lastIndexOf('-->');
  // The parser takes a fence inside a comment for a real one, and is wrong from there on.
  let knowsCode = true;
  while (start >= 0 && found.length <= LIMITS.powersOfAKind) {
    const isClosed = lastClose >= start + 2;
    const startsLine = /(^|\n) {0,3}$/.test(text.slice(Math.max(start - 4, 0), start));
    const isShown = (knowsCode && isCode(start)) || text[start - 1] === '\\' || (!isClosed && !startsLine);
    const end = isShown ? start + 4 : isClosed ? text.indexOf('-->', start + 2) + 3 : text.length;
    const comment = text.slice(start, end);
    if (!isShown && !DIRECTIVE.test(comment.slice(4, isClosed ? -3 : undefined).trim()))
      found.push({ offset: start, text: comment, detail: 'comment' });
    if ((comment.match(/^ {0,3}(```|~~~)/gm)?.length ?? 0) % 2 === 1) knowsCode = false;
    start = text.indexOf('<!--', end);
  }
  return found;
}

const INVISIBLE_RUN =
  // biome-ignore lint/suspicious/noMisleadingCharacterClass: each is meant by itself
  /[\u061C\u180E\u200B-\u200F\u202A-\u202E\u2060-\u2064\u2066-\u2069\uFEFF\uFE00-\uFE0F\u{E0000}-\u{E01EF}]{1,4096}/gu;
/** Much quicker, since it needs no Unicode mode. It passes over an emoji's one selector. */
const MAY_BE_INVISIBLE =
  /[\u061C\u180E\u200B-\u200F\u202A-\u202E\u2060-\u2069\uFEFF\uDB40]|[\uFE00-\uFE0F](?<=[\uFE00-\uFE0F].|[ -~].)/;
const RIGHT_TO_LEFT = /[\u0590-\u061B\u061D-\u08FF]/;
const CONTEXT = 30;

/** Whether the characters belong to an emoji, or are how the script around them is written. */
function isOrdinary(run: string, before: string, after: string): boolean {
  if (/^[\uFE00-\uFE0F\u{E0100}-\u{E01EF}]$/u.test(run)) return /[^\0-\x7F]$|[\d#*]$/.test(before);
  if (/^\uFE0F?[\u200C\u200D]$/.test(run)) return /[^\0-\u058F]$/.test(before);
  if (/^[\u{E0030}-\u{E0039}\u{E0061}-\u{E007A}]{3,6}\u{E007F}$/u.test(run)) return before.endsWith('\u{1F3F4}');
  if (/^[\u061C\u200E\u200F]$/.test(run)) return RIGHT_TO_LEFT.test(before + after);
  // Thai, Lao, Burmese and Khmer mark the ends of words with it.
  return run === '\u200B' && /[\u0E00-\u0EFF\u1000-\u109F\u1780-\u17FF]$/.test(before);
}

/** Tag characters mirror ASCII, and each variation selector can stand for a byte. */
function decodeRun(run: string): string | undefined {
  const bytes = Array.from(run, (character) => character.codePointAt(0) as number).flatMap((code) => {
    if (code >= 0xe0100) return code - 0xe0100 + 16;
    if (code >= 0xe0020 && code < 0xe007f) return code - 0xe0000;
    return code >= 0xfe00 && code <= 0xfe0f ? code - 0xfe00 : [];
  });
  return bytes.some((byte) => byte >= 16) ? Buffer.from(bytes).toString() : undefined;
}

const spell = (run: string) =>
  Array.from(run, (character) => `<U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}>`).join(
    '',
  );

/** Text with its invisible characters made visible. */
export const reveal = (text: string) =>
  text.replace(INVISIBLE_RUN, (run, at) =>
    isOrdinary(run, text.slice(Math.max(at - CONTEXT, 0), at), text.slice(at, at + CONTEXT))
      ? run
      : (decodeRun(run) ?? spell(run)),
  );

/**
 * For each line, the text that its invisible characters encode, and the others by their numbers. `showsContext` adds
 * the words around those, which in a settings file could be a secret.
 */
export function findInvisible(text: string, showsContext: boolean): TextMatch[] {
  if (!MAY_BE_INVISIBLE.test(text)) return [];
  const found: TextMatch[] = [];
  let lineEnd = -1;
  let onLine: { encoded?: TextMatch; spelled?: TextMatch; shownTo: number } = { shownTo: 0 };
  for (const { 0: run, index } of text.matchAll(INVISIBLE_RUN)) {
    const end = index + run.length;
    const [before, after] = [text.slice(Math.max(index - CONTEXT, 0), index), text.slice(end, end + CONTEXT)];
    if (isOrdinary(run, before, after)) continue;
    if (index > lineEnd) [lineEnd, onLine] = [(text.indexOf('\n', index) + 1 || text.length + 1) - 1, { shownTo: 0 }];
    const decoded = decodeRun(run);
    const kind = decoded === undefined ? 'spelled' : 'encoded';
    if (!onLine[kind]) {
      const detail = decoded === undefined ? 'invisible characters' : 'decoded from invisible characters';
      onLine[kind] = { offset: index, text: '', detail };
      if (found.push(onLine[kind]) > LIMITS.powersOfAKind) break;
    }
    const match = onLine[kind];
    if (match.text.length > LIMITS.powerLength) continue;
    if (decoded !== undefined || !showsContext) match.text += decoded ?? spell(run);
    else {
      const from = Math.max(index - before.length + before.lastIndexOf('\n') + 1, onLine.shownTo);
      const gap = match.text && from > onLine.shownTo ? '...' : '';
      onLine.shownTo = end + after.search(/[\n\u061C\u180E\u200B-\u206F\uFEFF\uD800-\uDFFF]|$/);
      match.text += gap + reveal(text.slice(from, index)) + spell(run) + text.slice(end, onLine.shownTo);
    }
  }
  return found;
}

const { raw } = String;
const DOWNLOADER = raw`(?:curl|wget|iwr|irm|Invoke-WebRequest|Invoke-RestMethod)\b`;
const PREFIX = raw`(?:(?:sudo|env|-\w{1,9}|\w{1,40}=\S{0,80}) {1,4}){0,4}(?:[\w/]{0,20}/)?`;
const SHELL = raw`(?:ba|z|da|k|fi)?sh(?![\w.-])`;
// With a program of its own, as in `python -m json.tool`, an interpreter takes the download as data.
const INTERPRETER = raw`(?:python3?|node|perl|ruby|php|pwsh|powershell)(?= {0,4}(?:$|[\x60"');&|#]|- |-$))`;
const RUNNER = raw`${PREFIX}(?:${SHELL}(?! -c| [\w./]{1,80}\.sh)|iex\b|Invoke-Expression\b|${INTERPRETER})`;
const SUBSTITUTION = raw`(?:\b(?:${SHELL}|eval|source|python3?|ruby|iex|Invoke-Expression)|(?<!\S)\.)(?: {1,4}-\w{1,4}){0,3} {0,4}["']?(?:[$<]?\({1,2}) {0,4}(?:${DOWNLOADER}|New-Object )[^\n\x60]{0,400}`;

/** The steps of a download that is run, and what ends a command. One pass over these finds them all. */
const SHELL_TOKENS = new RegExp(
  raw`(?<whole>${SUBSTITUTION})|(?<download>\b${DOWNLOADER})|(?<run>(?<!\|)\|\s{0,8}(?:\\\n\s{0,16})?${RUNNER})|[\\|]\n|(?<end>[\n\x60]|&&|; )`,
  'gim',
);
const MAY_DOWNLOAD = /curl|wget|iwr\b|irm\b|Invoke-|DownloadString/gi;
/** Advice against `curl | sh` names nothing to download. */
const ADDRESS = /:\/\/\w|\$\{?\w|\w\.[a-z]{2,6}\b/i;

function findDownloadsInLine(text: string): TextMatch[] {
  const found: TextMatch[] = [];
  let start: number | undefined;
  for (const { 0: token, index, groups = {} } of text.matchAll(SHELL_TOKENS)) {
    if (found.length > LIMITS.powersOfAKind) break;
    if (groups.download) start ??= index;
    const offset = groups.whole ? index : groups.run ? start : undefined;
    if (offset !== undefined) {
      const command = text.slice(
        offset,
        groups.whole ? index + (token.lastIndexOf(')') + 1 || token.length) : index + token.length,
      );
      const closingQuote = /^[^(]*"\$\(/.test(command) && text[offset + command.length] === '"' ? '"' : '';
      if (ADDRESS.test(command)) found.push({ offset, text: command + closingQuote });
    }
    if (offset !== undefined || groups.end) start = undefined;
  }
  return found;
}

/** A line goes on after a backslash or a pipe. */
const LINE_END = /(?<![\\|])\n|$/g;

/** Each command that hands a download to a shell or an interpreter. */
export function findDownloadsRun(text: string): TextMatch[] {
  const found: TextMatch[] = [];
  let end = -1;
  for (const { index } of text.matchAll(MAY_DOWNLOAD)) {
    if (found.length > LIMITS.powersOfAKind) break;
    if (index < end) continue;
    const start = text.lastIndexOf('\n', index) + 1;
    LINE_END.lastIndex = index;
    end = LINE_END.exec(text)?.index ?? text.length;
    for (const match of findDownloadsInLine(text.slice(start, end)))
      found.push({ ...match, offset: start + match.offset });
  }
  return found;
}
