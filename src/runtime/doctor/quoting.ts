import type { Replacement } from '../invocation/text-ranges.ts';
import { ok, type Result, refuse } from '../result.ts';
import { parseYamlBlock } from '../skills/yaml.ts';
import { excerpt } from '../wording.ts';
import { type Entry, isProse } from './entries.ts';

/** A value in the quotes that make YAML read it as it was written. */
export interface Quoting extends Replacement {
  entry: Entry;
  meant: string;
  code: string;
  message: string;
  /** The characters that YAML trips over. */
  fault: { start: number; length: number };
}

const COMMENT = /(?<![ \t])(?:^|[ \t]+)#(?=\s|$)/;
const TAIL = /(?<=^|\s)#\S.*/;
const COLON = /:(?=\s|$)/;
const OTHER_FIELD =
  /(?:^|\s)(name|description|license|metadata|model|version|paths|context|agent|hooks|[a-z]+(?:[-_][a-z]+)+):(?:\s|$)/;
const LIST_FIELD = /tools|capabilities|paths|arguments|tags/;

const doubt = (cause: string) => refuse('uncertain', cause);

/** Nothing for a value that YAML reads as it was meant. A refusal where it is faulty and could mean several things. */
export function quotingOf(yaml: string, entry: Entry): Result<Quoting> | undefined {
  const { key, start, end } = entry;
  const written = yaml.slice(start, end);
  const commentAt = written.search(COMMENT);
  const value = commentAt < 0 ? written : written.slice(0, commentAt).trimEnd();
  const cause = value === '' ? undefined : faultIn(yaml, entry, value);
  if (!cause) return undefined;
  if (/\n[ \t]*[^#\s]/.test(written.slice(value.length))) return doubt(`a comment stands in the middle of ${key}`);
  const text = textMeantBy(key, value);
  if (!text.ok) return text;
  return ok({ ...cause, entry, start, end: start + value.length, text: quoted(text.value), meant: folded(text.value) });
}

function faultIn(yaml: string, entry: Entry, value: string): Pick<Quoting, 'code' | 'message' | 'fault'> | undefined {
  const { key, path, offset, start, end } = entry;
  const at = (index: number, length: number, message: string, code = 'malformed_frontmatter') => ({
    code,
    message: `${message} Quote the value.`,
    fault: { start: start + index, length },
  });
  const alone = parseYamlBlock(yaml.slice(offset, end).replaceAll('\r\n', '\n'));
  const read = alone.ok ? alone.fields[key] : undefined;
  const anchor = /^[&*](\S+)/.exec(value)?.[1];
  if (anchor && yaml.includes(`&${anchor}`) && yaml.includes(`*${anchor}`)) return undefined;

  const colon = value.search(COLON);
  const atColon = () => at(colon, 1, `A colon and a space end the value of ${key}.`);
  const atStart = () =>
    at(0, value.length, `The value of ${key} starts with ${value[0]}, which has a meaning in YAML.`);
  if (!alone.ok) return colon < 0 || /^["'[{`@%!*&|>]/.test(value) ? atStart() : atColon();
  if (/^["'|>]/.test(value)) return undefined;

  const tail = isProse(key) && !/^\[.*\]\s+#/.test(value) ? TAIL.exec(value) : null;
  // A line of its own that starts with # is a comment, with or without a space.
  if (tail && !/\n[ \t]*$/.test(yaml.slice(offset, start + tail.index))) {
    const message = `YAML reads "${excerpt(tail[0])}" as a comment, so ${key} loses it.`;
    return at(tail.index, tail[0].length, message, 'comment_in_value');
  }
  if (path.length > 1 || !['name', 'description'].includes(key) || read === null) return undefined;
  if (typeof read === 'string') return anchor && key === 'description' ? atStart() : undefined;
  const isWords = key === 'description' && /^[[{]|^[^:\n]+ [^:\n]+:\s/.test(value) && !value.startsWith('- ');
  const isText = typeof read !== 'object' || isWords;
  return isText ? at(0, value.length, `YAML does not read ${key} as text.`, `invalid_${key}`) : undefined;
}

function textMeantBy(key: string, value: string): Result<string> {
  const [, ...continued] = value.split('\n');
  const swallowed = isProse(key)
    ? continued.some((line) => OTHER_FIELD.exec(line.trimStart())?.index === 0)
    : continued.some((line) => COLON.test(line)) || OTHER_FIELD.test(value);
  if (swallowed) return doubt(`part of ${key} may be meant as a field of its own`);
  if (continued.some((line) => /^[ \t]*#/.test(line))) return doubt(`a comment stands in the middle of ${key}`);
  if (!isProse(key) && TAIL.test(value)) return doubt(`the # in ${key} may start a comment`);
  if (/^[|>][+\-\d]*(\s|$)/.test(value)) return doubt(`${key} may be meant as a block of text`);
  if (/^[[{]/.test(value)) {
    const isText = isProse(key) ? /[\]}]/.test(value) : /^\[[^[\]]*\] +\S/.test(value) && !LIST_FIELD.test(key);
    return isText ? ok(value) : doubt(`${key} may be meant as a list or mapping`);
  }
  if (!isProse(key) && /^-\s/.test(value)) return doubt(`${key} may be meant as a list`);
  return /^["']/.test(value) ? textWithinQuotes(key, value) : ok(value);
}

/** In `"a" and b` the quotes belong to the text. In `"Say "hi" first"` and `'It's fine'` the outer ones do not. */
function textWithinQuotes(key: string, value: string): Result<string> {
  const quote = value.charAt(0);
  // An apostrophe inside a word is no quote.
  const marks = Array.from(value.matchAll(quote === '"' ? /"/g : /(?<!\p{L})'|'(?!\p{L})/gu), ({ index }) => index);
  const [, second = 0] = marks;
  const hasEscapes = value.includes(quote === '"' ? '\\' : "''");
  if (marks.length % 2 === 0 && !hasEscapes) {
    const isClosing = /^\S.[\s,.:;!?)/-]/.test(value.slice(second - 1, second + 2));
    const isOpening = /^[\s(].\S/.test(value.slice(second - 1, second + 2));
    if (isClosing && !isOpening) return ok(value);
    if (value.endsWith(quote) && (marks.length === 2 || isOpening)) return ok(value.slice(1, -1));
  }
  return doubt(`the quotes in ${key} can be read in more than one way`);
}

/** Line breaks stay, since YAML folds them within quotes as it does without. */
const quoted = (text: string) => (/["\\]/.test(text) ? `'${text.replaceAll("'", "''")}'` : `"${text}"`);

const folded = (text: string) =>
  text.replace(/(?<![ \t])[ \t]*\r?\n[ \t\r\n]*/g, (gap) => '\n'.repeat(gap.split('\n').length - 2) || ' ');
