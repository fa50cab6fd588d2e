import type { ReadStart } from '../files.ts';
import { LIMITS } from '../limits.ts';

export type Split =
  { kind: 'block'; yaml: string; bodyStart: number } | { kind: 'missing' } | { kind: 'unclosed'; yaml: string };

const OPENING = /^\uFEFF?---[ \t]*(?:\r?\n|$)/;
const CLOSING = /(?:^|\n)---[ \t]*(?:\r?\n|$)/;

/** Finds the block between a first line `---` and the next such line. */
export function splitFrontmatter(text: string): Split {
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

const USUAL_HEAD_BYTES = 4096;

/** As much of a file as holds its frontmatter, up to the limit. */
export function readHead(file: string, read: ReadStart): { bytes: Buffer; whole: boolean } {
  const head = read(file, USUAL_HEAD_BYTES);
  if (head.whole) return head;
  const text = head.bytes.toString();
  const split = splitFrontmatter(text);
  // A closing line at the very end of the head may go on in the file.
  return split.kind === 'block' && split.bodyStart < text.length ? head : read(file, LIMITS.frontmatterBytes);
}

/** The line, from 1, that holds `offset`. */
export function lineAt(text: string, offset: number): number {
  let line = 1;
  for (let end = text.indexOf('\n'); end >= 0 && end < offset; end = text.indexOf('\n', end + 1)) line++;
  return line;
}
