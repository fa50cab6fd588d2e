// Pure helpers on JSON values and text.

export type KeyPath = readonly (string | number)[];

/** Follows only own keys, so that `constructor` is a name like any other. */
export const valueAt = (document: unknown, path: KeyPath): unknown =>
  path.reduce<unknown>(
    (parent, key) =>
      typeof parent === 'object' && parent && Object.hasOwn(parent, key) ? Reflect.get(parent, key) : undefined,
    document,
  );

export const isOptionalText = (value: unknown) => value === undefined || typeof value === 'string';

export function jsonOrNothing(text: string): unknown {
  try {
    return text ? JSON.parse(text.trim()) : undefined;
  } catch {
    return undefined;
  }
}

export const jsonEscape = (unit: string) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;

/** One character outside Latin-1 doubles a whole text in memory, and makes it several times slower to decode. */
export const asciiJson = (value: unknown) => JSON.stringify(value).replace(/[\x80-\uFFFF]/g, jsonEscape);
