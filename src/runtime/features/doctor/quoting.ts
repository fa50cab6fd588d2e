import { ok, type Result, refuse } from '../../model/result.ts';
import { excerpt } from '../../model/wording.ts';
import { parseYamlBlock } from '../../scan/yaml.ts';
import type { Replacement } from '../invocation/text-ranges.ts';

/** A key and the text after it, as its author sees them. A YAML parser cannot give this for a faulty block. */
export interface YamlEntry {
  /** The keys that it is nested in, and its own. */
  path: readonly string[];
  key: string;
  /** Where its line starts in the block. */
  offset: number;
  /** Where its value starts and ends in the block. */
  start: number;
  end: number;
}

/** Replaces a value by its quoted form. */
export interface Quoting extends Replacement {
  entry: YamlEntry;
  /** What YAML must read once the quotes are in. */
  meant: string;
  code: string;
  message: string;
  /** The characters that YAML misreads. */
  fault: { start: number; length: number };
}

const KEY = /^( *)([\w.-]+) *:(?=[ \t\r]|$)/;
const BLANK_OR_COMMENT = /^[ \t]*(#.*)?\r?$/;
/** A # that stands alone is taken for a real comment. One that starts a word, as in "post in #ops", may be text. */
const SPACED_COMMENT = /(?<![ \t])(?:^|[ \t]+)#(?=\s|$)/;
const UNSPACED_COMMENT = /(?<=^|\s)#\S.*/;
const COLON = /:(?=\s|$)/;
/** What looks like the key of a further field, which wrong indentation has made part of this value. */
const OTHER_FIELD =
  /(?:^|\s)(name|description|license|metadata|model|version|paths|context|agent|hooks|[a-z]+(?:[-_][a-z]+)+):(?:\s|$)/;
const LIST_FIELD = /tools|capabilities|paths|arguments|tags/;

/** The fields that hold a person's words, in which no character is meant as syntax. */
const isProse = (key: string) =>
  /^((short[-_])?description|when[-_]to[-_]use|argument[-_]hint|compatibility|summary|title)$/i.test(key);

const indentOf = (line: string) => line.search(/[^ \t]/);

const uncertain = (cause: string) => refuse('uncertain', cause);

/** Each key whose value is not a block of further keys or items, at any depth outside lists. */
export function parseEntries(yaml: string): YamlEntry[] {
  const lines = Array.from(yaml.matchAll(/[^\n]+/g), ({ 0: text, index }) => ({ text, index })).filter(
    ({ text }) => text.trim() !== '',
  );
  const entries: YamlEntry[] = [];
  const parents: { key: string; indent: number }[] = [];
  let nextUnread = 0;
  for (const [position, { text, index: offset }] of lines.entries()) {
    if (position < nextUnread || BLANK_OR_COMMENT.test(text)) continue;
    const indent = indentOf(text);
    const [head = '', , key] = KEY.exec(text) ?? [];
    while ((parents.at(-1)?.indent ?? -1) >= indent) parents.pop();
    if (key && !isProse(key) && BLANK_OR_COMMENT.test(text.slice(head.length))) {
      parents.push({ key, indent });
      continue;
    }

    for (nextUnread = position + 1; indentOf(lines[nextUnread]?.text ?? '') > indent; ) nextUnread++;
    const last = lines[nextUnread - 1] ?? { text, index: offset };
    const rest = yaml.slice(offset + head.length, last.index + last.text.length);
    const start = offset + head.length + rest.search(/[^ \t\r\n]|$/);
    const end = offset + head.length + rest.search(/(?<![ \t\r])[ \t\r]*$/);
    if (key && start < end)
      entries.push({ path: [...parents.map((parent) => parent.key), key], key, offset, start, end });
  }
  return entries;
}

/** Returns nothing if YAML reads the value as it was meant, and refuses a faulty one that could mean several things. */
export function proposeQuoting(yaml: string, entry: YamlEntry): Result<Quoting> | undefined {
  const { key, start, end } = entry;
  const written = yaml.slice(start, end);
  const commentAt = written.search(SPACED_COMMENT);
  const value = commentAt < 0 ? written : written.slice(0, commentAt).trimEnd();
  const cause = value === '' ? undefined : findFault(yaml, entry, value);
  if (!cause) return undefined;
  if (/\n[ \t]*[^#\s]/.test(written.slice(value.length))) return uncertain(`a comment stands in the middle of ${key}`);
  const text = intendedText(key, value);
  if (!text.ok) return text;
  return ok({
    ...cause,
    entry,
    start,
    end: start + value.length,
    text: quote(text.value),
    meant: foldLines(text.value),
  });
}

/** Why YAML does not read the value as it is written, if it does not. */
function findFault(
  yaml: string,
  entry: YamlEntry,
  value: string,
): Pick<Quoting, 'code' | 'message' | 'fault'> | undefined {
  const { key, path, offset, start, end } = entry;
  const at = (index: number, length: number, message: string, code = 'malformed_frontmatter') => ({
    code,
    message: `${message} Quote the value.`,
    fault: { start: start + index, length },
  });
  // The entry is parsed on its own, so that a fault elsewhere in the block does not hide this one.
  const alone = parseYamlBlock(yaml.slice(offset, end).replaceAll('\r\n', '\n'));
  const read = alone.ok ? alone.fields[key] : undefined;
  // A value that starts with & or * is real YAML if the block has both the anchor and its alias.
  const anchor = /^[&*](\S+)/.exec(value)?.[1];
  if (anchor && yaml.includes(`&${anchor}`) && yaml.includes(`*${anchor}`)) return undefined;

  const colon = value.search(COLON);
  const atColon = () => at(colon, 1, `A colon and a space end the value of ${key}.`);
  const atStart = () =>
    at(0, value.length, `The value of ${key} starts with ${value[0]}, which has a meaning in YAML.`);
  if (!alone.ok) return colon < 0 || /^["'[{`@%!*&|>]/.test(value) ? atStart() : atColon();
  if (/^["'|>]/.test(value)) return undefined;

  const comment = isProse(key) && !/^\[.*\]\s+#/.test(value) ? UNSPACED_COMMENT.exec(value) : null;
  // A line of its own that starts with # is a comment, with or without a space.
  if (comment && !/\n[ \t]*$/.test(yaml.slice(offset, start + comment.index))) {
    const message = `YAML reads "${excerpt(comment[0])}" as a comment, so ${key} loses it.`;
    return at(comment.index, comment[0].length, message, 'comment_in_value');
  }
  // What is left to find is a name or description that YAML reads as a number, a list or a mapping.
  if (path.length > 1 || !['name', 'description'].includes(key) || read === null) return undefined;
  if (typeof read === 'string') return anchor && key === 'description' ? atStart() : undefined;
  const isWords = key === 'description' && /^[[{]|^[^:\n]+ [^:\n]+:\s/.test(value) && !value.startsWith('- ');
  const isText = typeof read !== 'object' || isWords;
  return isText ? at(0, value.length, `YAML does not read ${key} as text.`, `invalid_${key}`) : undefined;
}

/** The text to put in quotes. It refuses wherever the author may have meant YAML syntax. */
function intendedText(key: string, value: string): Result<string> {
  const [, ...continued] = value.split('\n');
  const mayHoldField = isProse(key)
    ? continued.some((line) => OTHER_FIELD.exec(line.trimStart())?.index === 0)
    : continued.some((line) => COLON.test(line)) || OTHER_FIELD.test(value);
  if (mayHoldField) return uncertain(`part of ${key} may be meant as a field of its own`);
  if (continued.some((line) => /^[ \t]*#/.test(line))) return uncertain(`a comment stands in the middle of ${key}`);
  if (!isProse(key) && UNSPACED_COMMENT.test(value)) return uncertain(`the # in ${key} may start a comment`);
  if (/^[|>][+\-\d]*(\s|$)/.test(value)) return uncertain(`${key} may be meant as a block of text`);
  if (/^[[{]/.test(value)) {
    const isText = isProse(key) ? /[\]}]/.test(value) : /^\[[^[\]]*\] +\S/.test(value) && !LIST_FIELD.test(key);
    return isText ? ok(value) : uncertain(`${key} may be meant as a list or mapping`);
  }
  if (!isProse(key) && /^-\s/.test(value)) return uncertain(`${key} may be meant as a list`);
  return /^["']/.test(value) ? textWithinQuotes(key, value) : ok(value);
}

/** In `"a" and b` the quotes belong to the text. In `"Say "hi" first"` and `'It's fine'` the outer ones do not. */
function textWithinQuotes(key: string, value: string): Result<string> {
  const mark = value.charAt(0);
  // An apostrophe inside a word is no quotation mark.
  const positions = Array.from(value.matchAll(mark === '"' ? /"/g : /(?<!\p{L})'|'(?!\p{L})/gu), ({ index }) => index);
  const [, second = 0] = positions;
  const hasEscapes = value.includes(mark === '"' ? '\\' : "''");
  if (positions.length % 2 === 0 && !hasEscapes) {
    const isClosing = /^\S.[\s,.:;!?)/-]/.test(value.slice(second - 1, second + 2));
    const isOpening = /^[\s(].\S/.test(value.slice(second - 1, second + 2));
    if (isClosing && !isOpening) return ok(value);
    if (value.endsWith(mark) && (positions.length === 2 || isOpening)) return ok(value.slice(1, -1));
  }
  return uncertain(`the quotes in ${key} can be read in more than one way`);
}

/** Line breaks stay, since YAML folds them within quotes as it does without. */
const quote = (text: string) => (/["\\]/.test(text) ? `'${text.replaceAll("'", "''")}'` : `"${text}"`);

/** What YAML reads for text on several lines: a line break becomes a space, and each blank line a line break. */
const foldLines = (text: string) =>
  text.replace(/(?<![ \t])[ \t]*\r?\n[ \t\r\n]*/g, (gap) => '\n'.repeat(gap.split('\n').length - 2) || ' ');
