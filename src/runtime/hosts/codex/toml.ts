import { parse } from 'smol-toml';
import { isRecord } from '../../collections.ts';
import { type KeyPath, valueAt } from '../../key-path.ts';

export type Table = Record<string, unknown>;

/** Integers come as bigints, since Codex refuses `100.0` where it wants `100`. */
export const parseToml = (text: string): Table => parse(text, { integersAsBigInt: true });

export const isTable = (value: unknown): value is Table => isRecord(value) && !(value instanceof Date);

/** `skills.config[2].enabled`, with entries counted from 1. */
export const spellKey = (path: KeyPath) =>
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
