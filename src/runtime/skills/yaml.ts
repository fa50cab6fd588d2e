import {
  CST,
  type Document,
  isCollection,
  isMap,
  isNode,
  isScalar,
  Lexer,
  LineCounter,
  type Pair,
  Parser,
  parseDocument,
  Scalar,
  type SchemaOptions,
  visit,
} from 'yaml';
import { LIMITS } from '../limits.ts';
import type { Problem } from '../model/problem.ts';
import { errorMessage } from '../result.ts';
import { excerpt } from '../wording.ts';
import { lineAt } from './frontmatter.ts';

export interface YamlFault {
  message: string;
  line: number;
}

export interface YamlFields {
  fields: Record<string, unknown>;
  /** The file's line of each top-level key. */
  lineOf: ReadonlyMap<string, number>;
  hints: Problem[];
}

export type YamlBlock = ({ ok: true } & YamlFields) | { ok: false; fault: YamlFault };

/** The block's first line is the file's second. */
export const FIRST_BLOCK_LINE = 2;

/**
 * Reads frontmatter as strict YAML: a mapping with no warning, repeated key or, unless allowed, alias.
 * `lenient` takes all three and merge keys, and the last of a repeated key wins.
 */
export function parseYamlBlock(source: string, { allowAliases = false, lenient = false } = {}): YamlBlock {
  const lines = new LineCounter();
  const fileLine = (offset = 0) => Math.max(lines.linePos(offset).line, 1) + FIRST_BLOCK_LINE - 1;
  const fail = (message: string, offset?: number): YamlBlock => ({
    ok: false,
    fault: { message, line: fileLine(offset) },
  });
  const excess = pastYamlLimits(source);
  if (excess)
    return {
      ok: false,
      fault: { message: excess.message, line: lineAt(source, excess.offset) + FIRST_BLOCK_LINE - 1 },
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
    const hints: Problem[] = [];
    for (const pair of document.contents.items) {
      lineOf.set(String(pair.key), fileLine(startOf(pair.key)));
      const lost = lostTail(pair, source);
      if (lost)
        hints.push({
          code: 'comment_in_value',
          severity: 'warning',
          message: lost.message,
          line: fileLine(lost.offset),
        });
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

// The agents' own YAML readers take a little more than the standard does, and no control character.

export type Parsed = { ok: true; document: Document; source: string } | { ok: false; message: string; line: number };

// biome-ignore lint/suspicious/noControlCharactersInRegex: finding them is the point
const FORBIDDEN = /[\x00-\x08\x0B\x0C\x0E-\x1F\x7F-\x84\x86-\x9F\uFFFE\uFFFF]/;
const ENCLOSED_VALUE = /^( *)[\w-]+:[ \t]+(?:"(?:[^"\\]|\\[\s\S])*"|'(?:[^']|'')*'|\[[^\]]*\]|\{[^}]*\})/gm;

export function parseLoosely(source: string, schema: SchemaOptions = {}): Parsed {
  const forbidden = source.search(FORBIDDEN);
  if (forbidden >= 0)
    return { ok: false, message: 'YAML allows no control character', line: lineAt(source, forbidden) };
  const strict = parseStrictly(source, schema);
  if (strict.ok) return strict;
  // Between quotes or brackets, they take a next line that is not indented.
  const indented = source.replace(ENCLOSED_VALUE, (value, indent) => value.replaceAll('\n', `\n ${indent}`));
  return indented === source ? strict : parseStrictly(indented, schema);
}

function parseStrictly(source: string, schema: SchemaOptions): Parsed {
  const fail = (message: string, offset = 0): Parsed => ({ ok: false, message, line: lineAt(source, offset) });
  const excess = pastYamlLimits(source);
  if (excess) return fail(excess.message, excess.offset);
  try {
    const document = parseDocument(source, { ...schema, prettyErrors: false, uniqueKeys: false, logLevel: 'error' });
    const error = document.errors.find(({ message }) => !message.startsWith('Comments must be separated'));
    if (error)
      return fail(error.code === 'MULTIPLE_DOCS' ? 'A second YAML document starts here' : error.message, error.pos[0]);
    let dangling: Parsed | undefined;
    visit(document, {
      Alias(_, alias) {
        if (!alias.resolve(document)) dangling ??= fail('This YAML alias has no anchor', alias.range?.[0]);
      },
    });
    return dangling ?? { ok: true, document, source };
  } catch {
    return fail('It is nested too deeply');
  }
}

const count = (source: string, marks: RegExp) => source.match(marks)?.length ?? 0;

/**
 * Why some YAML must not be parsed, if so. The library bounds what aliases expand to, but it searches the whole
 * document for each one, and spends a kilobyte or more on each level.
 */
export function pastYamlLimits(source: string): { message: string; offset: number } | undefined {
  const { yamlAliases, yamlDepth } = LIMITS;
  if (count(source, /\*/g) <= yamlAliases && count(source, /[[{?:-]/g) <= yamlDepth) return undefined;
  const parser = new Parser();
  const past = (message: string) => ({ message: `${message} that skilltop reads`, offset: parser.offset });
  let aliases = 0;
  let isText = false;
  for (const lexeme of new Lexer().lex(source)) {
    if (!isText && lexeme.startsWith('*') && ++aliases > yamlAliases)
      return past(`It has more than the ${yamlAliases} YAML aliases`);
    isText = lexeme === CST.SCALAR;
    Array.from(parser.next(lexeme));
    // The document and the innermost value are on the stack too.
    if (parser.stack.length > yamlDepth + 2) return past(`It is nested more deeply than the ${yamlDepth} levels`);
  }
  return undefined;
}
