import { isUtf8 } from 'node:buffer';
import { ok, type Result, refuse, refuseAtLine } from '../../result.ts';
import { lineAt } from '../../skills/frontmatter.ts';

/** The state file: comment lines, and then `(:disabled-keys ("KEY" ...))` or `(:disabled-keys nil)`. */
export interface State {
  /** What stands before and after the form, kept as it is. */
  head: string;
  tail: string;
  keys: ReadonlySet<string>;
}

// No pattern repeats a group, since millions of rounds of one overflow the stack.
const BOM = /\uFEFF/y;
const COMMENT = /;[^\n]*\n/y;
const OPENING = /\([ \t\r\n]*:disabled-keys(?=[ \t\r\n(])/y;
const NIL = /nil/y;
const LIST_START = /\(/y;
const CLOSING = /\)/y;
const SPACE = /[ \t\r\n]*/y;
const QUOTE = /"/y;
// Lisp has many more escapes. A file with one of those is refused, since a wrong guess would rewrite someone's key.
const STRING_PART = /[^"\\]+|\\["\\nrtf]/y;

const ESCAPED: Record<string, string> = { n: '\n', r: '\r', t: '\t', f: '\f' };
const ESCAPES: Record<string, string> = { '\n': 'n', '\r': 'r' };

const unquoted = (literal: string) => literal.slice(1, -1).replace(/\\(.)/g, (_, code) => ESCAPED[code] ?? code);
const quoted = (key: string) => `"${key.replace(/["\\\n\r]/g, (character) => `\\${ESCAPES[character] ?? character}`)}"`;

/** Reads exactly that shape and nothing else of Lisp. A refusal names the line. */
export function parseState(bytes: Buffer): Result<State, 'invalid_state'> {
  if (!isUtf8(bytes)) return refuse('invalid_state', 'it is not saved as UTF-8');
  const text = bytes.toString();
  if (text.trim() === '') return refuse('invalid_state', 'it is empty');
  if (text.startsWith(';') && text.includes('\r') && !text.includes('\n'))
    return refuse('invalid_state', 'its lines end in a bare CR');
  let at = 0;
  function take(pattern: RegExp): string | undefined {
    pattern.lastIndex = at;
    const match = pattern.exec(text)?.[0];
    at += match?.length ?? 0;
    return match;
  }
  function next(pattern: RegExp): string | undefined {
    take(SPACE);
    return take(pattern);
  }
  const expected = (what: string) =>
    refuseAtLine('invalid_state', `line ${lineAt(text, at)} should have ${what}`, lineAt(text, at));

  function nextString(): string | undefined {
    if (!next(QUOTE)) return undefined;
    const start = at - 1;
    while (take(STRING_PART));
    if (take(QUOTE)) return text.slice(start, at);
    at = start;
    return undefined;
  }

  take(BOM);
  while (next(COMMENT));
  const head = text.slice(0, at);
  if (!take(OPENING)) return expected('a comment or (:disabled-keys');
  const keys = new Set<string>();
  if (!next(NIL)) {
    if (!next(LIST_START)) return expected('nil or a list of keys');
    for (let literal = nextString(); literal; literal = nextString()) keys.add(unquoted(literal));
    if (!next(CLOSING)) return expected('a plain string or the end of the list');
  }
  if (!next(CLOSING)) return expected('the closing parenthesis after the keys');
  const tail = take(SPACE) ?? '';
  return at === text.length ? ok({ head, tail, keys }) : expected('nothing after the form');
}

export function serializeState({ head, tail, keys }: State): Buffer {
  // Emacs sorts by code point, as UTF-8 bytes do and JavaScript's strings do not.
  const sorted = [...keys].map((key) => Buffer.from(key)).sort(Buffer.compare);
  const list = sorted.length > 0 ? `(${sorted.map((key) => quoted(key.toString())).join(' ')})` : 'nil';
  return Buffer.from(`${head}(:disabled-keys ${list})${tail}`);
}
