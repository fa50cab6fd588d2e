import type { Environment } from '../environment.ts';
import { readIfPresent } from '../files.ts';
import { hostById } from '../hosts/index.ts';
import { ok, type Result, refuse } from '../result.ts';
import { Scanner } from '../skills/scanner.ts';
import { rebuild } from './byte-ranges.ts';
import { digestOrNull } from './journal.ts';
import type { FileRecord, JournalEntry } from './journal-format.ts';
import { invertKeys } from './keys.ts';
import type { PlannedEdit } from './plan.ts';

/** Where the change was made, which need not be where the user is now. */
export const originOf = (env: Environment, { project, options }: JournalEntry) => ({ ...env, project, options });

/** The host whose settings file it is. */
export const ownerOf = (entry: JournalEntry, file: FileRecord) =>
  file.keys.length > 0 ? hostById(file.host ?? entry.host) : undefined;

/** The edit that brings back a file's earlier bytes, if the file is still as the record left it. */
export function exactReversal(file: FileRecord): PlannedEdit | undefined {
  const present = readIfPresent(file.path);
  if (digestOrNull(present) !== file.after) return undefined;
  const earlier = file.before === null ? undefined : rebuild(file.pieces, present ?? Buffer.alloc(0));
  if (digestOrNull(earlier) !== file.before) return undefined;
  const { path, mode, folderMode } = file;
  return { path, before: present, after: earlier, keys: invertKeys(file.keys), mode, folderMode };
}

/** The edit that puts back only the changed keys, if they are still as the record left them. */
export async function keyReversal(
  env: Environment,
  entry: JournalEntry,
  file: FileRecord,
): Promise<Result<PlannedEdit>> {
  const [origin, host] = [originOf(env, entry), ownerOf(entry, file)];
  if (!host?.settingsFiles(origin).includes(file.path))
    return refuse('conflict', `${file.path} has been changed since`);
  const discovery = await host.discover(origin, new Scanner(origin), 'head');
  return (await host.writer()).planRestore(origin, discovery, file.path, file.keys);
}

export async function anyReversal(
  env: Environment,
  entry: JournalEntry,
  file: FileRecord,
): Promise<Result<PlannedEdit>> {
  const exact = exactReversal(file);
  return exact ? ok(exact) : keyReversal(env, entry, file);
}
