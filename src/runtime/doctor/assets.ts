// Checks on the files beside a SKILL.md. None of them walks its folder, which may hold thousands.
import fs, { type Dirent } from 'node:fs';
import path from 'node:path';
import type { Environment } from '../environment.ts';
import { readStart, statOrNothing } from '../files.ts';
import type { CacheTable } from '../skills/cache.ts';
import { fingerprintOf } from '../skills/fingerprint.ts';
import { childPath } from '../skills/walk.ts';
import type { CheckedFile, Remark } from './types.ts';

export const SCRIPT_NAME = /^[^.]+$|\.(sh|bash|zsh|fish|py|rb|pl|php|lua|r|[cm]?[jt]s)$/i;

const MOST_ENTRIES = 256;
const SCRIPTS = 'scripts';

/** The first entries of a folder, and none of one that cannot be read. */
export function someEntriesOf(folder: string, most = MOST_ENTRIES): Dirent[] {
  const entries: Dirent[] = [];
  try {
    const listing = fs.opendirSync(folder);
    try {
      for (let entry = listing.readSync(); entry && entries.length < most; entry = listing.readSync())
        entries.push(entry);
    } finally {
      listing.closeSync();
    }
  } catch {
    // The skill itself was read, and that is what its hosts need.
  }
  return entries;
}

/** A link may also be meant from the project, where the agent works. */
export function missingFiles({ project }: Environment, file: CheckedFile): Remark[] {
  const folders = new Set([path.dirname(file.realPath), path.dirname(file.path), project ?? []].flat());
  return (file.examination?.links ?? [])
    .filter(({ target }) => ![...folders].some((folder) => fs.existsSync(path.join(folder, target))))
    .map(({ target, ...spot }) => ({
      ...spot,
      severity: 'warning',
      code: 'missing_file',
      message: `It links to ${target}, which is not there.`,
    }));
}

/** A folder's entry in the cache names what may be scripts in it, and a file's says whether it starts with `#!`. */
export type ScriptCache = CacheTable<string[] | boolean>;

/** Among the scripts that the body names, and those directly in the skill's folder or in scripts/. */
export function unrunnableScripts(cache: ScriptCache, file: CheckedFile): Remark[] {
  const folder = path.dirname(file.realPath);
  const beside = candidatesIn(cache, folder);
  const below = beside.includes(SCRIPTS) ? candidatesIn(cache, childPath(folder, SCRIPTS)) : [];
  const names = new Set([
    ...beside,
    ...below.map((name) => `${SCRIPTS}/${name}`),
    ...(file.examination?.scripts ?? []),
  ]);
  return [...names]
    .filter((name) => lacksExecuteBit(cache, childPath(folder, name)))
    .map((name) => ({
      path: path.join(fs.existsSync(path.join(file.path, '..', name)) ? path.dirname(file.path) : folder, name),
      line: 1,
      severity: 'warning',
      code: 'not_executable',
      message: 'The script has a #! line and no execute bit, so it cannot be run by its name.',
      remedy: 'Run chmod +x on it.',
    }));
}

function candidatesIn(cache: ScriptCache, folder: string): string[] {
  const stats = statOrNothing(folder);
  if (!stats?.isDirectory()) return [];
  const fingerprint = fingerprintOf(stats);
  const list = () =>
    someEntriesOf(folder)
      .filter((entry) => (entry.isFile() ? SCRIPT_NAME.test(entry.name) : entry.name === SCRIPTS))
      .map(({ name }) => name)
      .sort();
  return cache.through(folder, fingerprint, list) as string[];
}

function lacksExecuteBit(cache: ScriptCache, script: string): boolean {
  const stats = statOrNothing(script);
  if (!stats?.isFile() || stats.mode & 0o111) return false;
  const fingerprint = fingerprintOf(stats);
  try {
    const read = () => readStart(script, 2).bytes.toString() === '#!';
    return cache.through(script, fingerprint, read) === true;
  } catch {
    return false;
  }
}
