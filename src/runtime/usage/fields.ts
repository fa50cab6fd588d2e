import { valueAt } from '../key-path.ts';

/** Longer than any name, key or path, so that no stray text is kept as one. */
export const LONGEST_FIELD = 1024;

/** A short text in another program's record, which may have any shape. */
export function fieldAt(record: unknown, ...path: string[]): string | undefined {
  const value = valueAt(record, path);
  return typeof value === 'string' && value !== '' && value.length <= LONGEST_FIELD ? value : undefined;
}

export function listAt(record: unknown, ...path: string[]): readonly unknown[] {
  const value = valueAt(record, path);
  return Array.isArray(value) ? value : [];
}

/** NaN where the record has none. */
export const timeOf = (record: unknown) => Date.parse(fieldAt(record, 'timestamp') ?? '');

/** For a text of any length, of which only a match is kept. */
export function matchAt(pattern: RegExp, record: unknown, ...path: string[]): readonly (string | undefined)[] {
  const value = valueAt(record, path);
  return (typeof value === 'string' && pattern.exec(value)?.slice(1)) || [];
}
