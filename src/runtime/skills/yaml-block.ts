import {
  type Document,
  isCollection,
  isMap,
  isNode,
  isScalar,
  LineCounter,
  type Pair,
  parseDocument,
  Scalar,
  visit,
} from 'yaml';
import { errorMessage } from '../result.ts';
import { excerpt } from '../wording.ts';
import { lineAt as lineIn } from './frontmatter.ts';
import type { Hint } from './types.ts';
import { pastYamlLimits } from './yaml-limits.ts';

export interface YamlFault {
  message: string;
  line: number;
}

export type YamlBlock =
  | { ok: true; fields: Record<string, unknown>; lineOf: ReadonlyMap<string, number>; hints: Hint[] }
  | { ok: false; fault: YamlFault };

/** The block's first line is the file's second. */
export const FIRST_BLOCK_LINE = 2;

/**
 * Reads frontmatter as strict YAML: a mapping with no warning, repeated key or, unless allowed, alias.
 * `lenient` takes all three and merge keys, and the last of a repeated key wins.
 */
export function parseYamlBlock(source: string, { allowAliases = false, lenient = false } = {}): YamlBlock {
  const lines = new LineCounter();
  const lineAt = (offset = 0) => Math.max(lines.linePos(offset).line, 1) + FIRST_BLOCK_LINE - 1;
  const fail = (message: string, offset?: number): YamlBlock => ({
    ok: false,
    fault: { message, line: lineAt(offset) },
  });
  const excess = pastYamlLimits(source);
  if (excess)
    return {
      ok: false,
      fault: { message: excess.message, line: lineIn(source, excess.offset) + FIRST_BLOCK_LINE - 1 },
    };
  try {
    // The library's own check for repeated keys takes quadratic time.
    const document = parseDocument(source, {
      lineCounter: lines,
      prettyErrors: false,
      uniqueKeys: false,
      merge: lenient,
      logLevel: 'error',
    });
    const problem = document.errors[0] ?? (lenient ? undefined : document.warnings[0]);
    if (problem) return fail(problem.message, problem.pos[0]);
    const forbidden = findForbidden(
      document,
      (anchor) => (allowAliases || lenient) && source.includes(`&${anchor}`),
      lenient,
    );
    if (forbidden) return fail(forbidden.message, forbidden.offset);
    if (!isMap(document.contents)) return fail('It holds no "key: value" lines');

    const lineOf = new Map<string, number>();
    const hints: Hint[] = [];
    for (const pair of document.contents.items) {
      lineOf.set(String(pair.key), lineAt(startOf(pair.key)));
      const lost = lostTail(pair, source);
      if (lost) hints.push({ code: 'comment_in_value', message: lost.message, line: lineAt(lost.offset) });
    }
    return { ok: true, fields: plainValueOf(document), lineOf, hints };
  } catch (error) {
    return fail(error instanceof RangeError ? 'It is nested too deeply' : errorMessage(error));
  }
}

/** A value that holds itself could never be written out, so there the alias is a null. The library bounds all others. */
export function plainValueOf(document: Document) {
  visit(document, {
    Alias: (_, { source }, above) =>
      above.some((node) => isCollection(node) && node.anchor === source) ? new Scalar(null) : undefined,
  });
  return document.toJS();
}

interface Spot {
  message: string;
  offset: number | undefined;
}

const startOf = (node: unknown) => (isNode(node) ? node.range?.[0] : undefined);

export function findForbidden(
  document: Document,
  mayReferTo: (anchor: string) => boolean,
  mayRepeat: boolean,
): Spot | undefined {
  let found: Spot | undefined;
  visit(document, {
    Alias(_, alias) {
      if (mayReferTo(alias.source)) return undefined;
      found = { message: `*${excerpt(alias.source)} is a YAML alias, which is not allowed`, offset: startOf(alias) };
      return visit.BREAK;
    },
    Map(_, map) {
      if (mayRepeat) return undefined;
      const keys = new Set<unknown>();
      for (const { key } of map.items) {
        const name = isScalar(key) ? key.value : key;
        if (keys.has(name)) {
          found = { message: `The key "${excerpt(String(name))}" is given twice`, offset: startOf(key) };
          return visit.BREAK;
        }
        keys.add(name);
      }
      return undefined;
    },
  });
  return found;
}

/** In `description: Posts to #ops daily`, YAML takes all from the `#` for a comment. */
export function lostTail({ key, value }: Pair, source: string): Spot | undefined {
  if (!isScalar(value) || value.type !== Scalar.PLAIN || !value.range || !value.comment) return undefined;
  const [, end, commentEnd] = value.range;
  const tail = /^[ \t]*(#.*)/.exec(source.slice(end, commentEnd))?.[1];
  if (!tail) return undefined;
  const meantAsComment = /^#(\s|$)/.test(tail);
  if (meantAsComment && !['name', 'description'].includes(String(key))) return undefined;
  return {
    message: `YAML reads "${excerpt(tail)}" as a comment, so ${key} loses it. Quote the value to keep it.`,
    offset: end,
  };
}
