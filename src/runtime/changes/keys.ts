import { isDeepStrictEqual } from 'node:util';
import { isRecord } from '../collections.ts';
import { valueAt } from '../key-path.ts';
import { ok, type Result, refuse } from '../result.ts';
import { excerpt } from '../wording.ts';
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

export const changesValue = ({ before, after }: KeyChange) => !isDeepStrictEqual(before, after);

/** The refusal for a key to which someone has given a third value. */
export function keyConflict({ path, before }: KeyChange, present: unknown) {
  const shown = (value: unknown) => (value === undefined ? 'unset' : excerpt(JSON.stringify(value)));
  return refuse('conflict', `${path.join('.')} is now ${shown(present)}, not ${shown(before)}`);
}

/**
 * The changes that are still to be made: a key that has its new value already is left out. An agent's own menu may write
 * "on" where skilltop would remove the key, so `meansOn` names the values that are as good as no key.
 */
export function pendingKeys(
  keys: readonly KeyChange[],
  presentValueOf: (path: readonly string[]) => unknown,
  meansOn: (value: unknown) => boolean = () => false,
): Result<KeyChange[], 'conflict'> {
  const pending: KeyChange[] = [];
  for (const key of keys) {
    const present = presentValueOf(key.path);
    const isThere = isDeepStrictEqual(present, key.after) || (key.after === undefined && meansOn(present));
    if (isDeepStrictEqual(present, key.before)) pending.push(key);
    else if (!isThere) return keyConflict(key, present);
  }
  return ok(pending);
}

/** Puts each key back to its `before`. The objects that hold the keys must be there. */
export function restoreKeys<Document>(
  document: Document,
  keys: readonly KeyChange[],
  meansOn?: (value: unknown) => boolean,
): Result<Document, 'conflict'> {
  const pending = pendingKeys(invertKeys(keys), (path) => valueAt(document, path), meansOn);
  if (!pending.ok) return pending;
  const restored = structuredClone(document);
  for (const { path, after } of pending.value) {
    const parent = valueAt(restored, path.slice(0, -1)) as Record<string, unknown>;
    const key = path.at(-1) ?? '';
    if (after === undefined) delete parent[key];
    // Defined, not assigned, so that a key named __proto__ is only a key.
    else Object.defineProperty(parent, key, { value: after, enumerable: true, writable: true, configurable: true });
  }
  return ok(restored);
}
