import { lineAt } from '../../skills/frontmatter.ts';

export interface Paragraph {
  text: string;
  line: number;
}

/** It is cached as the description, and this keeps the rest of the body out of the cache. */
const MOST_CHARACTERS = 500;

/** The first run of lines that are not blank, from `start` on. */
export function firstParagraph(file: string, start: number): Paragraph | undefined {
  const offset = file.slice(start).search(/\S/);
  if (offset < 0) return undefined;
  const from = start + offset;
  const [lines = ''] = file.slice(from, from + MOST_CHARACTERS).split(/\n[ \t\r]*\n/, 1);
  return {
    text: lines
      .replaceAll('\r\n', '\n')
      .replace(/[\uD800-\uDBFF]$/, '')
      .trim(),
    line: lineAt(file, from),
  };
}
