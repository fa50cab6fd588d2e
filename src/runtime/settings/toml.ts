// Reads TOML, and says where in the text a key or a syntax error is.
import { parse, TomlError } from 'smol-toml';
import { isRecord } from '../model/collections.ts';
import { type KeyPath, valueAt } from '../model/json.ts';

export type Table = Record<string, unknown>;

/** Integers come as bigints, since Codex refuses `100.0` where it wants `100`. */
export const parseToml = (text: string): Table => parse(text, { integersAsBigInt: true });

export const isTable = (value: unknown): value is Table => isRecord(value) && !(value instanceof Date);

/** `skills.config[2].enabled`, with entries counted from 1. */
export const formatKeyPath = (path: KeyPath) =>
  path
    .map((key) => (typeof key === 'number' ? `[${key + 1}]` : `.${/^[\w-]+$/.test(key) ? key : JSON.stringify(key)}`))
    .join('')
    .slice(1);

const LONGEST_STATEMENT_LINES = 300;

/** The line of the statement that gives a key. The parser keeps no positions, so this bisects the file. */
export function lineOfKey(text: string, path: KeyPath): number {
  const lines = text.split(/(?<=\n)/);
  const isGivenBy = (line: number) => {
    for (let end = line; end < line + LONGEST_STATEMENT_LINES; end++) {
      try {
        return valueAt(parseToml(lines.slice(0, end).join('')), path) !== undefined;
      } catch {
        // The statement goes on.
      }
    }
    return true;
  };
  let [first, last] = [1, lines.length];
  while (first < last) {
    const middle = (first + last) >> 1;
    if (isGivenBy(middle)) last = middle;
    else first = middle + 1;
  }
  return first;
}

/** The parser's own message quotes the file, which may hold secrets. This quotes at most a key. */
export function describeTomlError(text: string, error: unknown): { cause: string; line?: number } {
  if (!(error instanceof TomlError)) return { cause: 'it is not valid TOML' };
  const { line, column } = error;
  const key = keyOnLine(text, line);
  return { cause: `line ${line} is not valid TOML, at column ${column}${key ? ` (in ${key})` : ''}`, line };
}

function keyOnLine(text: string, line: number): string | undefined {
  const lines = text.split(/(?<=\n)/);
  try {
    parseToml(lines.slice(0, line - 1).join(''));
  } catch {
    // The line lies within a value, so what looks like a key may be a secret.
    return undefined;
  }
  return /^\s*([\w.-]{1,40})\s+=\s/.exec(lines[line - 1] ?? '')?.[1];
}
