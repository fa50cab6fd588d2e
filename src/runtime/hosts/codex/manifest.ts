import path from 'node:path';
import { isRecord } from '../../collections.ts';
import { readIfPresent, statOrNothing } from '../../files.ts';
import { parseStrictJson } from '../../json.ts';
import { errorMessage } from '../../result.ts';
import { inside } from '../../skills/listing.ts';
import type { Scanner } from '../../skills/scanner.ts';

export const MANIFEST_FOLDERS = ['.codex-plugin', '.claude-plugin', '.cursor-plugin'];

export interface Manifest {
  name: string;
  /** The folders of its skills, as written. */
  skills: readonly string[];
}

/** The manifest of the plugin in this very folder. One that cannot be read counts as none, and `onFault` hears why. */
export function manifestIn(
  folder: string,
  scanner?: Scanner,
  onFault?: (file: string, cause: string) => void,
): Manifest | undefined {
  const file = MANIFEST_FOLDERS.map((name) => inside(inside(folder, name), 'plugin.json')).find((file) =>
    scanner ? scanner.glance(file) : statOrNothing(file),
  );
  if (!file) return undefined;
  try {
    const parsed = parseStrictJson(readIfPresent(file) ?? Buffer.alloc(0));
    if (!parsed.ok) return void onFault?.(file, parsed.message);
    const fields = parsed.value;
    if (!isRecord(fields)) return undefined;
    const { name = '', skills } = fields;
    if (typeof name !== 'string') return undefined;
    return {
      name: name.trim() ? name : path.basename(folder),
      skills: [skills].flat().filter((place) => typeof place === 'string'),
    };
  } catch (error) {
    return void onFault?.(file, errorMessage(error));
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
