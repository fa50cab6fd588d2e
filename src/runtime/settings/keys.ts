// Changes to settings as keys with their values before and after, whatever the file's syntax.
import { isDeepStrictEqual } from 'node:util';
import { groupBy, isRecord } from '../model/collections.ts';
import { valueAt } from '../model/json.ts';
import type { KeyChange } from '../model/plan.ts';
import { ok, type Result, refuse } from '../model/result.ts';
import { excerpt } from '../model/wording.ts';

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

/** The refusal for a key whose value is now neither the old one nor the new one. */
export function keyConflict({ path, before }: KeyChange, present: unknown) {
  const shown = (value: unknown) => (value === undefined ? 'unset' : excerpt(JSON.stringify(value)));
  return refuse('conflict', `${path.join('.')} is now ${shown(present)}, not ${shown(before)}`);
}

/**
 * The changes that are still to be made: a key that has its new value already is left out. An agent's own menu may write
 * "on" where skilltop would remove the key, so `meansOn` names the values that mean the same as an absent key.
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

/** A copy of a JSON value with each key set to its `after`. Objects that no key changes are shared with the original. */
export function applyKeys<Document>(document: Document, keys: readonly KeyChange[]): Document {
  const copies = new Set<unknown>();
  function writable(value: unknown): Record<string, unknown> {
    const copy = copies.has(value) ? (value as Record<string, unknown>) : { ...(isRecord(value) ? value : {}) };
    copies.add(copy);
    return copy;
  }
  // Defined, not assigned, so that a key named __proto__ is only a key.
  const put = <Value>(parent: object, key: string, value: Value) => {
    Object.defineProperty(parent, key, { value, enumerable: true, writable: true, configurable: true });
    return value;
  };
  const root = writable(document);
  for (const { path, after } of keys) {
    const parent = path.slice(0, -1).reduce((outer, key) => put(outer, key, writable(valueAt(outer, [key]))), root);
    if (after === undefined) delete parent[path.at(-1) ?? ''];
    else put(parent, path.at(-1) ?? '', after);
  }
  return root as Document;
}

/** Combines several changes to the same key into one. */
export function collapseKeys(keys: readonly KeyChange[]): KeyChange[] {
  const byPath = groupBy(keys, ({ path }) => JSON.stringify(path));
  return Array.from(byPath.values(), (same) => ({ ...(same.at(-1) as KeyChange), before: same[0]?.before }));
}
