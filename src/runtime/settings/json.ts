// Reads strict JSON and the values in it, and says where in the text a key or a syntax error is.
import { type ParseError, parse, printParseErrorCode, visit } from 'jsonc-parser';
import { isRecord } from '../model/collections.ts';
import { ok, type Refusal, type Result, refuse, refuseAtLine } from '../model/result.ts';
import { describeUtf16 } from './store.ts';

/** Reads JSON as `JSON.parse` does. A refusal names the cause and line, and quotes nothing: settings hold secrets. */
export function parseStrictJson(bytes: Buffer): Result<unknown, 'invalid_json'> {
  const text = bytes.toString();
  try {
    return ok(JSON.parse(text));
  } catch {
    return whyNotJson(text, bytes);
  }
}

/** With comments, trailing commas and a byte order mark. A refusal quotes nothing, since settings hold secrets. */
export function parseJsonc(given: string): Result<unknown> {
  const text = given.replace(/^\uFEFF/, '');
  if (text === '') return ok({});
  const errors: ParseError[] = [];
  const value = parse(text, errors, { allowTrailingComma: true });
  const [first] = errors;
  if (!first) return ok(value);
  const utf16 = describeUtf16(Buffer.from(text.replaceAll('\uFFFD', '').slice(0, 4)));
  if (utf16) return refuse('invalid_json', utf16);
  const line = text.slice(0, first.offset).split('\n').length;
  return refuseAtLine('invalid_json', `line ${line} is not valid JSON`, line);
}

function whyNotJson(text: string, bytes: Buffer): Refusal<'invalid_json'> {
  const because = (cause: string, line?: number) => refuseAtLine('invalid_json', cause, line);
  if (text.startsWith('\uFEFF'))
    return because('line 1 starts with a byte order mark (BOM); save it as plain UTF-8', 1);
  const utf16 = describeUtf16(bytes);
  if (utf16) return because(utf16);
  if (text.trim() === '') return because('it is empty');
  let first: Refusal<'invalid_json'> | undefined;
  const onError = (code: ParseError['error'], offset: number, _length: number, linesBefore: number) => {
    if (first) return;
    const before = text.slice(0, offset).trimEnd();
    if (before.endsWith(',') && /[\]}]/.test(text.charAt(offset))) {
      const line = before.split('\n').length;
      first = because(`line ${line} has a comma after the last item, which JSON does not allow`, line);
      return;
    }
    const line = linesBefore + 1;
    const words = printParseErrorCode(code)
      .replace(/\B[A-Z]/g, ' $&')
      .toLowerCase();
    first = /\/[/*]/.test(text.slice(offset, offset + 2))
      ? because(`line ${line} has a comment, which JSON does not allow`, line)
      : because(`it is not valid JSON at line ${line} (${words})`, line);
  };
  try {
    visit(text, { onError }, { disallowComments: true });
  } catch {
    // Nested too deeply for the visitor, which recurses.
  }
  return first ?? because('it is not valid JSON');
}

/** The line of a key or list item, or of the nearest key above it that is there. */
export function lineOfKey(text: string, path: readonly PropertyKey[]): number {
  let best = { depth: 0, line: 1 };
  const open: (string | number)[] = [];
  const enter = (first: string | number) => {
    open.push(first);
    // Returning false skips what lies deeper than the key.
    return open.length <= path.length;
  };
  const leave = () => void open.pop();
  const recordIfOnPath = (line: number) => {
    if (open.length >= best.depth && open.every((part, at) => part === path[at]))
      best = { depth: open.length, line: line + 1 };
  };
  visit(text, {
    onObjectBegin: () => enter(''),
    onArrayBegin: () => enter(0),
    onObjectEnd: leave,
    onArrayEnd: leave,
    onObjectProperty(key, _offset, _length, line) {
      open[open.length - 1] = key;
      recordIfOnPath(line);
    },
    onSeparator() {
      const index = open.at(-1);
      if (typeof index === 'number') open[open.length - 1] = index + 1;
    },
    onLiteralValue(_value, _offset, _length, line) {
      if (typeof open.at(-1) === 'number') recordIfOnPath(line);
    },
  });
  return best.line;
}

/** A parsed value as an object, which is empty if the value is of another type. */
export const asRecord = (value: unknown): Record<string, unknown> => (isRecord(value) ? value : {});

/** A parsed value as text. Empty text counts as none. */
export const asText = (value: unknown) => (typeof value === 'string' && value ? value : undefined);

/** The items of a parsed list that are text. A value that is no list has none. */
export const textsIn = (value: unknown): string[] =>
  Array.isArray(value) ? value.filter((item) => typeof item === 'string') : [];

export const decodeWithoutBom = (bytes: Buffer) => bytes.toString().replace(/^\uFEFF/, '');

export const isTextList = (value: unknown): value is string[] =>
  Array.isArray(value) && value.every((item) => typeof item === 'string');
