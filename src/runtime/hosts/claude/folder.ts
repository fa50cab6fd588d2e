import fs from 'node:fs';
import path from 'node:path';

/** Empty for a folder that cannot be read. Nothing watches it. */
export function listPaths(folder: string): string[] {
  try {
    return fs.readdirSync(folder).map((name) => folder + path.sep + name);
  } catch {
    return [];
  }
}

/** Puts names from a folder in the file system's own order, which the client keeps wherever it does not sort. */
export function inStoredOrder<Item>(folder: string, items: readonly Item[], nameOf: (item: Item) => string): Item[] {
  if (items.length < 2) return [...items];
  const places = new Map<string, number>();
  // `readdirSync` sorts its result.
  const reader = fs.opendirSync(folder);
  try {
    for (let entry = reader.readSync(); entry; entry = reader.readSync()) places.set(entry.name, places.size);
  } finally {
    reader.closeSync();
  }
  return items.toSorted((a, b) => (places.get(nameOf(a)) ?? 0) - (places.get(nameOf(b)) ?? 0));
}
