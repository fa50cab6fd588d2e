// Works out the edit that takes back one file's part of a change: byte for byte where it can, and else by its keys.
// The journal holds no whole settings file, so the earlier bytes are rebuilt from the later ones and a few `Piece`s.

import { readIfPresent } from '../disk/files.ts';
import { findOwningProject } from '../disk/write-target.ts';
import { memoizeWeak } from '../model/collections.ts';
import type { Environment } from '../model/environment.ts';
import { ACCEPTED_OWNER, type KeyChange, type PlannedEdit } from '../model/plan.ts';
import { ok, type Result, refuse } from '../model/result.ts';
import { changesValue, invertKeys } from '../settings/keys.ts';
import { isLockFile, lockOwner } from '../settings/skill-lock.ts';
import { acceptedOwner } from './accepted.ts';
import { projectOfKeys } from './footprint.ts';
import { digestOrNull } from './journal.ts';
import type { FileRecord, JournalEntry } from './journal-format.ts';

/**
 * A recipe for a file's earlier bytes: ranges to copy from its later bytes, and the replaced bytes between them
 * (one character each). A line diff would not do, since it stores lines that only moved or were indented anew,
 * and with them any secret that they hold.
 */
type Piece = string | [start: number, length: number];

const LINES = /[^\n]+\n?|\n/g;
/** Strings and comments go whole, or the punctuation of a secret on a changed line would be stored. */
const PHRASES = /"[^"\\\n]*(?:\\.[^"\\\n]*)*"|'[^'\n]*'|#.*|[\w\x80-\xFF]+|[^\w\x80-\xFF]/g;
const WORDS = /[\w\x80-\xFF]+|[^\w\x80-\xFF]/g;

/** A line that the later text lacks is looked for phrase by phrase, and such a phrase word by word. */
const GRAINS = [LINES, PHRASES, WORDS];

function firstOffsets(text: string, parts: RegExp): Map<string, number> {
  const offsets = new Map<string, number>();
  for (const { 0: part, index } of text.matchAll(parts)) if (!offsets.has(part)) offsets.set(part, index);
  return offsets;
}

export function piecesToRebuild(earlier: Buffer, later: Buffer): Piece[] {
  const source = later.toString('latin1');
  const offsetsOf = memoizeWeak((grain: RegExp) => firstOffsets(source, grain));
  const pieces: Piece[] = [];
  let cursor = 0;

  /** Copies from where the last copy ended if it can, which keeps unchanged stretches in one piece. */
  function copy(part: string, grain: RegExp): boolean {
    const elsewhere = () => (/^[^\w\x80-\xFF]$/.test(part) ? undefined : offsetsOf(grain).get(part));
    const start = source.startsWith(part, cursor) ? cursor : elsewhere();
    if (start === undefined) return false;
    const last = pieces.at(-1);
    if (Array.isArray(last) && last[0] + last[1] === start) last[1] += part.length;
    else pieces.push([start, part.length]);
    cursor = start + part.length;
    return true;
  }

  function add(text: string, level: number): void {
    const grain = GRAINS[level];
    if (grain) {
      for (const part of text.match(grain) ?? []) if (!copy(part, grain)) add(part, level + 1);
    } else if (typeof pieces.at(-1) === 'string') pieces[pieces.length - 1] += text;
    else pieces.push(text);
  }

  add(earlier.toString('latin1'), 0);
  return pieces;
}

export const rebuildFromPieces = (pieces: readonly Piece[], later: Buffer): Buffer =>
  Buffer.concat(
    pieces.map((piece) =>
      typeof piece === 'string' ? Buffer.from(piece, 'latin1') : later.subarray(piece[0], piece[0] + piece[1]),
    ),
  );

/** The environment in which a change was made, which need not be the user's present project. */
export const environmentOf = (env: Environment, { project, options }: JournalEntry) => ({ ...env, project, options });

/** What the write path needs from the host that owns a settings file. */
interface SettingsOwner {
  /** Refuses a file that may no longer be written. */
  checkWritable(env: Environment, file: string): Result<unknown>;
  /** Puts keys back in a file that others have edited since. The edit's keys are those that were not back yet. */
  planRestore(env: Environment, file: string, keys: readonly KeyChange[]): Promise<Result<PlannedEdit>>;
}

/** Any write may first have to roll back a dead writer's change, which can be another host's. */
export type FindOwner = (hostId: string) => SettingsOwner | undefined;

/** A file without keys is a skill's, and has no owner. */
export function ownerOf(findOwner: FindOwner, entry: JournalEntry, file: FileRecord): SettingsOwner | undefined {
  if (file.host === ACCEPTED_OWNER) return acceptedOwner;
  if (file.keys.length === 0) return undefined;
  return isLockFile(file.path) ? lockOwner : findOwner(file.host ?? entry.host);
}

/** The edit that brings back a file's earlier bytes, if the file is still as the record left it. */
export function planExactReversal(file: FileRecord): PlannedEdit | undefined {
  // An undo that found its keys already put back wrote no bytes, so only its keys can be reversed.
  if (file.before === file.after) return undefined;
  const present = readIfPresent(file.path);
  if (digestOrNull(present) !== file.after) return undefined;
  const earlier = file.before === null ? undefined : rebuildFromPieces(file.pieces, present ?? Buffer.alloc(0));
  if (digestOrNull(earlier) !== file.before) return undefined;
  const { path, mode, folderMode } = file;
  return { path, before: present, after: earlier, keys: invertKeys(file.keys), mode, folderMode };
}

/** If someone has put all of it back already, the edit leaves the bytes as they are. */
export async function planFileReversal(
  env: Environment,
  findOwner: FindOwner,
  entry: JournalEntry,
  file: FileRecord,
): Promise<Result<{ edit: PlannedEdit; isExact: boolean }>> {
  const exact = planExactReversal(file);
  const edit = exact
    ? ok(exact)
    : await planKeyReversal(environmentOf(env, entry), ownerOf(findOwner, entry, file), file);
  if (!edit.ok) return edit;
  const { host, byName, isSettings } = file;
  // Older entries do not say how far they reach.
  const onlyIn = projectOfKeys(entry, file) ?? findOwningProject(environmentOf(env, entry), file.path);
  return ok({ edit: { ...edit.value, host, onlyIn, byName, isSettings }, isExact: exact !== undefined });
}

async function planKeyReversal(
  origin: Environment,
  owner: SettingsOwner | undefined,
  file: FileRecord,
): Promise<Result<PlannedEdit>> {
  const present = readIfPresent(file.path);
  const unchanged = ok({ path: file.path, before: present, after: present, keys: invertKeys(file.keys) });
  if (file.before !== file.after && digestOrNull(present) === file.before) return unchanged;
  if (!owner) return file.before === file.after ? unchanged : refuse('conflict', 'it has been changed since');
  const edit = await owner.planRestore(origin, file.path, file.keys);
  return edit.ok && !edit.value.keys.some(changesValue) ? unchanged : edit;
}
