import { type ParseError, printParseErrorCode, visit } from 'jsonc-parser';
import { ok, type Result, refuse } from './result.ts';

/** Reads JSON as `JSON.parse` does. A refusal names the cause and line, and quotes nothing: settings hold secrets. */
export function parseStrictJson(bytes: Buffer): Result<unknown, 'invalid_json'> {
  const text = bytes.toString();
  try {
    return ok(JSON.parse(text));
  } catch {
    return refuse('invalid_json', whyNotJson(text));
  }
}

function whyNotJson(text: string): string {
  if (text.startsWith('\uFEFF')) return 'line 1 starts with a byte order mark (BOM); save it as plain UTF-8';
  if (text.slice(0, 4).includes('\0')) return 'it is saved as UTF-16; save it as plain UTF-8';
  if (text.trim() === '') return 'it is empty';
  let cause: string | undefined;
  const onError = (code: ParseError['error'], offset: number, _length: number, line: number) => {
    if (cause) return;
    const before = text.slice(0, offset).trimEnd();
    if (before.endsWith(',') && /[\]}]/.test(text.charAt(offset))) {
      cause = `line ${before.split('\n').length} has a comma after the last item, which JSON does not allow`;
      return;
    }
    const words = printParseErrorCode(code)
      .replace(/\B[A-Z]/g, ' $&')
      .toLowerCase();
    cause = /\/[/*]/.test(text.slice(offset, offset + 2))
      ? `line ${line + 1} has a comment, which JSON does not allow`
      : `it is not valid JSON at line ${line + 1} (${words})`;
  };
  try {
    visit(text, { onError }, { disallowComments: true });
  } catch {
    // Nested too deeply for the visitor, which recurses.
  }
  return cause ?? 'it is not valid JSON';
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
  const reach = (line: number) => {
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
      reach(line);
    },
    onSeparator() {
      const index = open.at(-1);
      if (typeof index === 'number') open[open.length - 1] = index + 1;
    },
    onLiteralValue(_value, _offset, _length, line) {
      if (typeof open.at(-1) === 'number') reach(line);
    },
  });
  return best.line;
}
