import fs from 'node:fs';
import path from 'node:path';

/** Empty for a folder that cannot be read. Nothing watches it. */
export function pathsIn(folder: string): string[] {
  try {
    return fs.readdirSync(folder).map((name) => folder + path.sep + name);
  } catch {
    return [];
  }
}
