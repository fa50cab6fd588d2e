import path from 'node:path';
import { isRecord } from '../../collections.ts';
import { readIfPresent } from '../../files.ts';
import { inside } from '../../skills/listing.ts';
import { type Scanner, statOrNothing } from '../../skills/scanner.ts';

export const MANIFEST_FOLDERS = ['.codex-plugin', '.claude-plugin', '.cursor-plugin'];

export interface Manifest {
  name: string;
  /** The folders of its skills, as written. */
  skills: readonly string[];
}

/** The manifest of the plugin in this very folder. One that cannot be read counts as none. */
export function manifestIn(folder: string, scanner?: Scanner): Manifest | undefined {
  const file = MANIFEST_FOLDERS.map((name) => inside(inside(folder, name), 'plugin.json')).find((file) =>
    scanner ? scanner.glance(file) : statOrNothing(file),
  );
  try {
    const fields: unknown = file && JSON.parse(String(readIfPresent(file)));
    if (!isRecord(fields)) return undefined;
    const { name = '', skills } = fields;
    if (typeof name !== 'string') return undefined;
    return {
      name: name.trim() ? name : path.basename(folder),
      skills: [skills].flat().filter((place) => typeof place === 'string'),
    };
  } catch {
    return undefined;
  }
}

/** Gives the name in the nearest manifest at or above a real folder, which goes before the names of its skills. */
export function prefixFinder(scanner: Scanner): (folder: string) => string | undefined {
  const known = new Map<string, string | undefined>();
  return function prefixAt(folder) {
    if (!known.has(folder)) {
      const parent = path.dirname(folder);
      known.set(folder, manifestIn(folder, scanner)?.name ?? (parent === folder ? undefined : prefixAt(parent)));
    }
    return known.get(folder);
  };
}
