// Finds the frontmatter of a skill file, and reads the fields that mean the same in every host. It loads no YAML parser.
import type { ReadStart } from '../disk/files.ts';
import { LIMITS } from '../model/limits.ts';
import type { Traits } from '../model/skill.ts';

export type SplitFrontmatter =
  { kind: 'block'; yaml: string; bodyStart: number } | { kind: 'missing' } | { kind: 'unclosed'; yaml: string };

const OPENING = /^\uFEFF?---[ \t]*(?:\r?\n|$)/;
const CLOSING = /(?:^|\n)---[ \t]*(?:\r?\n|$)/;
/** For a file decoded as Latin-1, in which a byte order mark is three characters. */
const USUAL_BLOCK = /^(?:\xEF\xBB\xBF)?---\r?\n.*?\n---\r?\n/s;

/** Finds the block between a first line `---` and the next such line. */
export function splitFrontmatter(text: string): SplitFrontmatter {
  const opening = OPENING.exec(text)?.[0];
  if (opening === undefined) return { kind: 'missing' };
  const rest = text.slice(opening.length);
  const closing = CLOSING.exec(rest);
  if (!closing) return { kind: 'unclosed', yaml: withLineFeeds(rest) };
  return {
    kind: 'block',
    yaml: withLineFeeds(rest.slice(0, closing.index)).replace(/\r$/, ''),
    bodyStart: opening.length + closing.index + closing[0].length,
  };
}

const withLineFeeds = (text: string) => text.replaceAll('\r\n', '\n');

/** The instructions of a skill: what follows the frontmatter, or all of a file that has none. */
export function bodyOf(text: string): string {
  const split = splitFrontmatter(text);
  return withLineFeeds(split.kind === 'block' ? text.slice(split.bodyStart) : text).trim();
}

/** Enough for nearly all frontmatter, and little enough for Node to take the buffer from its pool. */
const USUAL_HEAD_BYTES = 2048;

/** The bytes up to the end of the frontmatter, where that is plain to see. Decoding no more than these saves time. */
export function cutAfterFrontmatter(bytes: Buffer): Buffer | undefined {
  // In Latin-1 an offset in the text is one in the bytes.
  const start = bytes.toString('latin1', 0, USUAL_HEAD_BYTES);
  const end = USUAL_BLOCK.exec(start)?.[0].length;
  return end === undefined ? undefined : bytes.subarray(0, end);
}

/** As much of a file as holds its frontmatter, up to the limit. `whole` says whether that is all of the file. */
export function readHead(file: string, read: ReadStart, most: number = LIMITS.frontmatterBytes): ReturnType<ReadStart> {
  const head = read(file, USUAL_HEAD_BYTES);
  const bytes = cutAfterFrontmatter(head.bytes);
  if (bytes) return { bytes, whole: head.whole && bytes.length === head.bytes.length };
  return head.whole ? head : read(file, most);
}

/** The line, from 1, that holds `offset`. */
export function lineAt(text: string, offset: number): number {
  let line = 1;
  for (let end = text.indexOf('\n'); end >= 0 && end < offset; end = text.indexOf('\n', end + 1)) line++;
  return line;
}

/** As `lineAt`, for many offsets of one text. It is quickest when they come in order. */
export function lineFinder(text: string): (offset: number) => number {
  let [line, start, end] = [1, 0, -1];
  const endFrom = (at: number) => (text.indexOf('\n', at) + 1 || Number.POSITIVE_INFINITY) - 1;
  return (offset) => {
    if (offset < start || end < 0) [line, start, end] = [1, 0, endFrom(0)];
    for (; end < offset; end = endFrom(start)) [line, start] = [line + 1, end + 1];
    return line;
  };
}

const POLICY_FIELDS = ['model', 'effort', 'context', 'agent', 'hooks'];
const TRAIT_FIELD = new RegExp(
  `^(disable-model-invocation|user-invocable|paths|arguments|argument-hint|${POLICY_FIELDS.join('|')})$`,
  'i',
);

// People write "true" in quotes, or yes and on as in YAML 1.1. A field that restricts invocation must hold all the
// same.
export const isYes = (value: unknown) => /^(true|yes|on|1)$/i.test(String(value).trim());
const isNo = (value: unknown) => /^(false|no|off|0)$/i.test(String(value).trim());

const isGiven = (value: unknown) => value !== undefined && value !== null && value !== '';

/** The strings of a YAML list, or the matches of `item` in a value that is one string. */
export function parseList(value: unknown, item: RegExp): string[] {
  const items = typeof value === 'string' ? (value.match(item) ?? []) : Array.isArray(value) ? value : [];
  return items.flatMap((text) => (typeof text === 'string' && text.trim() ? [text.trim()] : []));
}

// A comma between braces belongs to its glob.
const GLOB = /(?:\{[^{}\n]*\}|[^,\n])+/g;
const WORD = /[^\s,]+/g;

/** Nothing for frontmatter that has none of the fields, which keeps the cache small. */
export function traitsOf(frontmatter: Record<string, unknown>): Traits | undefined {
  if (!Object.keys(frontmatter).some((key) => TRAIT_FIELD.test(key))) return undefined;
  const fields = new Map(Object.entries(frontmatter).map(([key, value]) => [key.toLowerCase(), value]));
  const paths = parseList(fields.get('paths'), GLOB);
  const policy = POLICY_FIELDS.map((name) => [name, fields.get(name)]).filter(([, value]) => isGiven(value));

  const traits: Traits = {};
  if (isYes(fields.get('disable-model-invocation'))) traits.userOnly = true;
  if (isNo(fields.get('user-invocable'))) traits.modelOnly = true;
  if (paths.length > 0) traits.paths = paths;
  if (isGiven(fields.get('arguments')) || isGiven(fields.get('argument-hint')))
    traits.argumentNames = parseList(fields.get('arguments'), WORD);
  // Through JSON, so that it is the same from the file as from the cache.
  if (policy.length > 0) traits.policy = JSON.parse(JSON.stringify(Object.fromEntries(policy)));
  return Object.keys(traits).length > 0 ? traits : undefined;
}
