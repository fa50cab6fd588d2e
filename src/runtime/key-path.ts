export type KeyPath = readonly (string | number)[];

/** Follows only own keys, so that `constructor` is a name like any other. */
export const valueAt = (document: unknown, path: KeyPath): unknown =>
  path.reduce<unknown>(
    (parent, key) =>
      typeof parent === 'object' && parent && Object.hasOwn(parent, key) ? Reflect.get(parent, key) : undefined,
    document,
  );
