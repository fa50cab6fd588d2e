import type { Environment } from '../environment.ts';
import { readIfPresent } from '../files.ts';
import { hostById } from '../hosts/index.ts';
import { ok, type Result, refuse } from '../result.ts';
import { changesValue, invertKeys } from '../settings/keys.ts';
import { Scanner } from '../skills/scanner.ts';
import { projectAround } from '../write-target.ts';
import { rebuild } from './byte-ranges.ts';
import { digestOrNull } from './journal.ts';
import type { FileRecord, JournalEntry } from './journal-format.ts';
import type { PlannedEdit } from './plan.ts';

/** Where the change was made, which need not be where the user is now. */
export const originOf = (env: Environment, { project, options }: JournalEntry) => ({ ...env, project, options });

/** The host whose settings file it is. */
export const ownerOf = (entry: JournalEntry, file: FileRecord) =>
  file.keys.length > 0 ? hostById(file.host ?? entry.host) : undefined;

/** The edit that brings back a file's earlier bytes, if the file is still as the record left it. */
export function exactReversal(file: FileRecord): PlannedEdit | undefined {
  // Such a record stands for keys that someone else had put back, so only its keys can be reversed.
  if (file.before === file.after) return undefined;
  const present = readIfPresent(file.path);
  if (digestOrNull(present) !== file.after) return undefined;
  const earlier = file.before === null ? undefined : rebuild(file.pieces, present ?? Buffer.alloc(0));
  if (digestOrNull(earlier) !== file.before) return undefined;
  const { path, mode, folderMode } = file;
  return { path, before: present, after: earlier, keys: invertKeys(file.keys), mode, folderMode };
}

/**
 * Takes back what a record did to its file: byte for byte where it can, else by its keys. Where all of it is back
 * already, the edit leaves the bytes as they are.
 */
export async function planFileReversal(
  env: Environment,
  entry: JournalEntry,
  file: FileRecord,
): Promise<Result<{ edit: PlannedEdit; isExact: boolean }>> {
  const exact = exactReversal(file);
  const edit = exact ? ok(exact) : await planKeyReversal(env, entry, file);
  if (!edit.ok) return edit;
  const { host, byName, isSettings } = file;
  // Older entries do not say how far they reach.
  const onlyIn = file.onlyIn ?? projectAround(originOf(env, entry), file.path);
  return ok({ edit: { ...edit.value, host, onlyIn, byName, isSettings }, isExact: exact !== undefined });
}

async function planKeyReversal(env: Environment, entry: JournalEntry, file: FileRecord): Promise<Result<PlannedEdit>> {
  const present = readIfPresent(file.path);
  const unchanged = ok({ path: file.path, before: present, after: present, keys: invertKeys(file.keys) });
  if (file.before !== file.after && digestOrNull(present) === file.before) return unchanged;
  const [origin, host] = [originOf(env, entry), ownerOf(entry, file)];
  if (!host) return file.before === file.after ? unchanged : refuse('conflict', 'it has been changed since');
  const discovery = await host.discover(origin, new Scanner(origin), 'head');
  const edit = await host.planRestore(origin, discovery, file.path, file.keys);
  return edit.ok && !edit.value.keys.some(changesValue) ? unchanged : edit;
}
