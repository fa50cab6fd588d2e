// Frontmatter as YAML, on the yaml library: strictly, or as loosely as the parsers that some agents use.
import {
  CST,
  type Document,
  isAlias,
  isCollection,
  isMap,
  isNode,
  isPair,
  isScalar,
  Lexer,
  type Pair,
  Parser,
  parseDocument,
  Scalar,
  Schema,
  type SchemaOptions,
  visit,
} from 'yaml';
import { LIMITS } from '../model/limits.ts';
import type { Problem } from '../model/problem.ts';
import { errorMessage } from '../model/result.ts';
import { excerpt } from '../model/wording.ts';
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

/** Something wrong at an offset in the YAML's text. */
interface OffsetFault {
  message: string;
  offset: number | undefined;
}

/** The block's first line is the file's second. */
export const FIRST_BLOCK_LINE = 2;

/** The library would otherwise build a schema for each document. */
export const coreSchema = (options: SchemaOptions = {}) =>
  new Schema({ schema: 'core', resolveKnownTags: true, ...options });

const [PLAIN, WITH_MERGE_KEYS] = [coreSchema(), coreSchema({ merge: true })];

/** The library's own check for repeated keys takes quadratic time, so `findForbidden` does that. */
const parse = (source: string, schema: Schema) =>
  parseDocument(source, { schema, prettyErrors: false, uniqueKeys: false, logLevel: 'error' });

/** Each alias starts with a star, and most frontmatter has none. */
const mayHaveAliases = (source: string) => source.includes('*');

const startOf = (node: unknown) => (isNode(node) ? node.range?.[0] : undefined);

/**
 * Reads frontmatter as strict YAML: a mapping with no repeated key and, unless allowed, no warning or alias.
 * `lenient` takes all three and merge keys, and the last of a repeated key wins.
 */
export function parseYamlBlock(
  source: string,
  { allowAliases = false, allowWarnings = false, lenient = false } = {},
): YamlBlock {
  const fail = (message: string, offset = 0): YamlBlock => ({
    ok: false,
    fault: { message, line: lineAt(source, offset) + FIRST_BLOCK_LINE - 1 },
  });
  const excess = checkYamlLimits(source);
  if (excess) return fail(excess.message, excess.offset);
  try {
    const document = parse(source, lenient ? WITH_MERGE_KEYS : PLAIN);
    const { contents } = document;
    const problem = document.errors[0] ?? (lenient || allowWarnings ? undefined : document.warnings[0]);
    if (problem) return fail(problem.message, problem.pos[0]);
    const mayReferTo = (anchor: string) => (allowAliases || lenient) && source.includes(`&${anchor}`);
    const forbidden = findForbidden(contents, mayReferTo, lenient);
    if (forbidden) return fail(forbidden.message, forbidden.offset);
    if (!isMap(contents)) return fail('It holds no "key: value" lines');
    const { lineOf, hints } = locateFields(contents.items, source);
    return { ok: true, fields: toPlainValue(document, source), lineOf, hints };
  } catch (error) {
    return fail(error instanceof RangeError ? 'It is nested too deeply' : errorMessage(error));
  }
}

function locateFields(pairs: readonly Pair[], source: string): Omit<YamlFields, 'fields'> {
  const lineOf = new Map<string, number>();
  const hints: Problem[] = [];
  // Offsets only grow, so each count of lines goes on from the last.
  let [line, counted] = [FIRST_BLOCK_LINE, 0];
  function advanceTo(offset = counted): number {
    line += lineAt(source.slice(counted, offset), offset) - 1;
    counted = offset;
    return line;
  }
  for (const pair of pairs) {
    lineOf.set(String(pair.key), advanceTo(startOf(pair.key)));
    const comment = findCommentInValue(pair, source);
    if (comment)
      hints.push({
        code: 'comment_in_value',
        severity: 'warning',
        message: comment.message,
        line: advanceTo(comment.offset),
      });
  }
  return { lineOf, hints };
}

/** A value that holds itself could never be written out, so there the alias becomes null. The library bounds all others. */
export function toPlainValue(document: Document, source: string) {
  if (mayHaveAliases(source)) {
    visit(document, {
      Alias: (_, alias, above) =>
        above.some((node) => isCollection(node) && node.anchor === alias.source) ? new Scalar(null) : undefined,
    });
  }
  return document.toJS();
}

/** The first alias or repeated key that is not allowed, at or below a node. */
export function findForbidden(
  node: unknown,
  mayReferTo: (anchor: string) => boolean,
  mayRepeat: boolean,
): OffsetFault | undefined {
  if (isAlias(node) && !mayReferTo(node.source))
    return { message: `*${excerpt(node.source)} is a YAML alias, which is not allowed`, offset: startOf(node) };
  if (!isCollection(node)) return undefined;
  if (isMap(node) && !mayRepeat) {
    const keys = new Set<unknown>();
    for (const { key } of node.items) {
      const name = isScalar(key) ? key.value : key;
      if (keys.has(name)) return { message: `The key "${excerpt(String(name))}" is given twice`, offset: startOf(key) };
      keys.add(name);
    }
  }
  for (const item of node.items) {
    const found = isPair(item)
      ? (findForbidden(item.key, mayReferTo, mayRepeat) ?? findForbidden(item.value, mayReferTo, mayRepeat))
      : findForbidden(item, mayReferTo, mayRepeat);
    if (found) return found;
  }
  return undefined;
}

/** In `description: Posts to #ops daily`, YAML takes all from the `#` for a comment. */
export function findCommentInValue({ key, value }: Pair, source: string): OffsetFault | undefined {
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

/** `line` counts from the start of the YAML. `source` is the text that was parsed in the end. */
export type LooseParse =
  { ok: true; document: Document; source: string } | { ok: false; message: string; line: number };

// biome-ignore lint/suspicious/noControlCharactersInRegex: finding them is the point
const CONTROL = /[\x00-\x08\x0B\x0C\x0E-\x1F\x7F-\x84\x86-\x9F\uFFFE\uFFFF]/;
const ENCLOSED_VALUE = /^( *)[\w-]+:[ \t]+(?:"(?:[^"\\]|\\[\s\S])*"|'(?:[^']|'')*'|\[[^\]]*\]|\{[^}]*\})/gm;

/** As js-yaml and libyaml read it. They take a little more than the standard does, and no control character. */
export function parseLoosely(source: string, schema = PLAIN): LooseParse {
  const control = source.search(CONTROL);
  if (control >= 0) return { ok: false, message: 'YAML allows no control character', line: lineAt(source, control) };
  const asWritten = tryToParse(source, schema);
  if (asWritten.ok) return asWritten;
  // Between quotes or brackets, they take a next line that is not indented.
  const indented = source.replace(ENCLOSED_VALUE, (value, indent) => value.replaceAll('\n', `\n ${indent}`));
  return indented === source ? asWritten : tryToParse(indented, schema);
}

function tryToParse(source: string, schema: Schema): LooseParse {
  const fail = (message: string, offset = 0): LooseParse => ({ ok: false, message, line: lineAt(source, offset) });
  const excess = checkYamlLimits(source);
  if (excess) return fail(excess.message, excess.offset);
  try {
    const document = parse(source, schema);
    const error = document.errors.find(({ message }) => !message.startsWith('Comments must be separated'));
    if (error)
      return fail(error.code === 'MULTIPLE_DOCS' ? 'A second YAML document starts here' : error.message, error.pos[0]);
    let dangling: LooseParse | undefined;
    if (mayHaveAliases(source)) {
      visit(document, {
        Alias(_, alias) {
          if (!alias.resolve(document)) dangling ??= fail('This YAML alias has no anchor', alias.range?.[0]);
        },
      });
    }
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
function checkYamlLimits(source: string): OffsetFault | undefined {
  const { yamlAliases, yamlDepth } = LIMITS;
  if (count(source, /\*/g) <= yamlAliases && count(source, /[[{?:-]/g) <= yamlDepth) return undefined;
  const parser = new Parser();
  const past = (message: string) => ({ message: `${message} that skilltop reads`, offset: parser.offset });
  let aliases = 0;
  let isScalarText = false;
  for (const lexeme of new Lexer().lex(source)) {
    if (!isScalarText && lexeme.startsWith('*') && ++aliases > yamlAliases)
      return past(`It has more than the ${yamlAliases} YAML aliases`);
    isScalarText = lexeme === CST.SCALAR;
    Array.from(parser.next(lexeme));
    // The document and the innermost value are on the stack too.
    if (parser.stack.length > yamlDepth + 2) return past(`It is nested more deeply than the ${yamlDepth} levels`);
  }
  return undefined;
}
