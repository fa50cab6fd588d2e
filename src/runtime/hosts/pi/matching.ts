// Globs and ignore files, on the libraries that pi itself uses. Most users have neither, so this loads on demand.
import path from 'node:path';
import ignore, { type Ignore } from 'ignore';
import { Minimatch } from 'minimatch';
import { childPath } from '../../disk/files.ts';
import { LIMITS } from '../../model/limits.ts';
import type { UnseenProblem } from '../../model/skill.ts';
import { excerpt } from '../../model/wording.ts';
import { type Folder, keyBelow } from '../../scan/listing.ts';
import type { Scanner } from '../../scan/scanner.ts';
import { unseenProblem } from '../../scan/unseen.ts';
import { listFolder } from '../usage-logs.ts';
import { LABEL } from './outline.ts';

export const compileGlob = (glob: string) => new Minimatch(glob);

/** The paths below a folder that match a glob. As in pi, that takes in no dot folder and goes through no link. */
export function expandGlob(scanner: Scanner, top: string, written: string): string[] {
  const glob = compileGlob(path.posix.normalize(written).replace(/\/$/, ''));
  const found: string[] = [];
  const folders = [''];
  for (const below of folders) {
    scanner.tryStat(path.join(top, below));
    for (const entry of listFolder(path.join(top, below)).filter(({ name }) => !name.startsWith('.'))) {
      const file = below + entry.name;
      if (glob.match(file)) found.push(path.join(top, file));
      if (entry.isDirectory() && glob.match(file, true) && folders.length < LIMITS.foldersPerRoot)
        folders.push(`${file}/`);
    }
  }
  return found.sort();
}

/** pi puts a subfolder's path before each of its patterns, and drops a leading slash. Letter case does not count. */
function toIgnorePatterns(text: string, { depth, key }: Folder): string[] {
  const lines = text.split(/\r?\n/).filter((line) => !/^\s*(#|$)/.test(line));
  return lines.map((line) =>
    line.replace(/^(!|\\(?=!))?\/?/, (_, sign) => (sign === '!' ? sign : '') + (depth > 0 ? `${key}/` : '')),
  );
}

const rulesByFolder = new WeakMap<Folder, Ignore>();

/** The patterns of the folder's ignore files, after those of the folders above it in its root. */
function rulesIn(scanner: Scanner, folder: Folder): Ignore {
  const known = rulesByFolder.get(folder);
  if (known) return known;
  const above = folder.parent ? rulesIn(scanner, folder.parent) : ignore();
  const texts = folder.listing?.ignoreFiles?.map((name) => scanner.readText(childPath(folder.real, name)));
  if (!texts) return above;
  const rules = ignore()
    .add(above)
    .add(toIgnorePatterns(texts.join('\n'), folder));
  rulesByFolder.set(folder, rules);
  return rules;
}

/** The name of a folder ends in a slash. */
export function whyIgnored(scanner: Scanner, folder: Folder, name: string): UnseenProblem | undefined {
  const { ignored, rule } = rulesIn(scanner, folder).test(keyBelow(folder, name));
  if (!ignored) return undefined;
  const message = `${LABEL} obeys the .gitignore, .ignore and .fdignore files in a root, and their pattern "${excerpt(String(rule?.pattern))}" matches it.`;
  return unseenProblem('ignored', message, 'Take that line out, or move it to a .gitignore above the root.');
}
