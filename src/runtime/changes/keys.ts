import { isDeepStrictEqual } from 'node:util';
import { isRecord } from '../collections.ts';
import { valueAt } from '../key-path.ts';
import { ok, type Result, refuse } from '../result.ts';
import type { KeyChange } from './plan.ts';

/** The deepest keys at which two JSON values differ. */
export function diffKeys(before: unknown, after: unknown, path: readonly string[] = []): KeyChange[] {
  if (before === after) return [];
  if (!isRecord(before) || !isRecord(after)) return isDeepStrictEqual(before, after) ? [] : [{ path, before, after }];
  const keys = new Set([...Object.keys(before), ...Object.keys(after)]);
  return [...keys].flatMap((key) => diffKeys(valueAt(before, [key]), valueAt(after, [key]), [...path, key]));
}

export const invertKeys = (keys: readonly KeyChange[]): KeyChange[] =>
  keys.map(({ path, before, after }) => ({ path, before: after, after: before }));

/** Puts each key back to its `before`, unless any of them no longer has its `after`. */
export function restoreKeys<Document>(document: Document, keys: readonly KeyChange[]): Result<Document, 'conflict'> {
  const restored = structuredClone(document);
  for (const { path, before, after } of keys) {
    const parent = valueAt(restored, path.slice(0, -1));
    const key = path.at(-1) ?? '';
    if (!isRecord(parent) || !isDeepStrictEqual(valueAt(parent, [key]), after)) {
      return refuse('conflict', `${path.slice(0, 2).join('.')} has been changed since`);
    }
    if (before === undefined) delete parent[key];
    // Defined, not assigned, so that a key named __proto__ is only a key.
    else Object.defineProperty(parent, key, { value: before, enumerable: true, writable: true, configurable: true });
  }
  return ok(restored);
}
