// The files, links and folders that a change creates, removes or renames. All but a rename go through the trash.

import fs from 'node:fs';
import path from 'node:path';
import { createLink } from '../disk/windows.ts';
import { checkSkillPath, OWNER_WRITES, resolveWriteTarget } from '../disk/write-target.ts';
import { memoize } from '../model/collections.ts';
import { type Environment, isInside, shortPath, stateFolder } from '../model/environment.ts';
import {
  type Content,
  type FileContent,
  type FolderContent,
  type PlannedEdit,
  type PlannedMove,
  writesBytes,
} from '../model/plan.ts';
import { ok, type Result, refuse } from '../model/result.ts';
import {
  cleanUpMove,
  copyEntry,
  eraseIfPossible,
  findMissingFolders,
  isMoved,
  isPresent,
  isUnsupported,
  type Move,
  moveEntries,
  removeEmptyFolders,
  syncTrees,
} from './atomic.ts';
import type { JournalEntry, MoveRecord } from './journal-format.ts';

export const trashFolder = (env: Environment) => path.join(stateFolder(env), 'trash');

/** A slot is a path below the trash, which is how the journal names what is kept there. */
export const trashPath = (env: Environment, slot: string) => path.join(trashFolder(env), slot);

/** Creates a folder of its own for `entry`, so that it can keep its name. */
function createSlot(env: Environment, changeId: string, entry: string): string {
  fs.mkdirSync(trashFolder(env), { recursive: true, mode: 0o700 });
  const folder = fs.mkdtempSync(path.join(trashFolder(env), `${changeId}-`));
  return path.join(path.basename(folder), path.basename(entry));
}

/** Copies the skill file that an edit replaces into the trash, since the journal can rebuild it only until the next edit. */
export function keepEarlierFile(env: Environment, changeId: string, edit: PlannedEdit): string | undefined {
  if (!edit.before || edit.keys.length > 0 || edit.isSettings || !writesBytes(edit)) return undefined;
  const slot = createSlot(env, changeId, edit.path);
  writeNew(trashPath(env, slot), { bytes: edit.before }, true);
  return slot;
}

/** Builds a new entry in the trash, where no agent looks, so that one move makes it appear whole. */
async function stage(staged: string, place: string, content: Exclude<Content, { trashed: string }>): Promise<void> {
  if ('linkTo' in content) {
    const leadsTo = path.resolve(resolveWriteTarget(path.dirname(place)), content.linkTo);
    createLink(content.linkTo, staged, { leadsTo });
  } else if ('bytes' in content) writeNew(staged, content, true);
  else await stageFolder(staged, content);
}

async function stageFolder(staged: string, content: FolderContent): Promise<void> {
  const { copyOf, without = [], files = [], links = [] } = content;
  if (copyOf === undefined) fs.mkdirSync(staged);
  else {
    const source = fs.realpathSync.native(copyOf);
    const leftOut = new Set(without.map((name) => path.join(source, name)));
    await copyEntry(source, staged, (entry) => !leftOut.has(entry));
    // A folder that may not be written cannot be moved either.
    fs.chmodSync(staged, fs.statSync(staged).mode | OWNER_WRITES);
  }
  const [real, checked] = [resolveWriteTarget(staged), new Set([staged])];
  for (const [name, file] of [...files, ...links]) {
    const target = path.join(staged, name);
    const folder = path.dirname(target);
    if (!checked.has(folder)) {
      if (!isInside(real, resolveWriteTarget(folder))) throw new Error(`${name} leaves its folder`);
      fs.mkdirSync(folder, { recursive: true });
      checked.add(folder);
    }
    // It may be a copied link, which must not be written through.
    if (copyOf !== undefined) fs.rmSync(target, { force: true });
    if (typeof file === 'string') createLink(file, target, { isInner: true });
    else writeNew(target, file);
  }
}

function writeNew(file: string, { bytes, mode }: FileContent, flush = false): void {
  fs.writeFileSync(file, bytes, { flag: 'wx', flush });
  if (mode !== undefined) fs.chmodSync(file, mode);
}

/** Whether each move, in its turn, finds its source, a free name, and folders that it may write. */
export function checkMoves(env: Environment, moves: readonly PlannedMove[]): Result<true> {
  const moved = new Map<string, boolean>();
  const checkFolder = memoize((folder) => checkSkillPath(env, folder));
  const isThere = (entry: string) => moved.get(entry) ?? isPresent(entry);
  for (const move of moves) {
    const from = move.kind === 'rename' ? move.from : move.kind === 'trash' ? move.path : undefined;
    const to = move.kind === 'trash' ? undefined : move.path;
    const source = move.kind === 'create' && 'trashed' in move.content ? trashPath(env, move.content.trashed) : from;
    if (source && !isThere(source)) return refuse('not_found', `${shortPath(env, source)} is no longer there.`);
    if (to && isThere(to)) return refuse('exists', `${shortPath(env, to)} exists, and skilltop overwrites nothing.`);
    for (const entry of [from ?? [], to ?? []].flat()) {
      const writable = checkFolder(path.dirname(entry));
      if (!writable.ok) return writable;
      moved.set(entry, entry === to);
    }
  }
  return ok(true);
}

/** Gives each move its slot, and stages what is new. */
export async function prepareMoves(
  env: Environment,
  changeId: string,
  moves: readonly PlannedMove[],
): Promise<MoveRecord[]> {
  // Entries that come to one folder, or go from it, share a folder in the trash.
  const [slotFolders, slots, staged] = [new Map<string, string>(), new Set<string>(), [] as string[]];
  const newFolders = new Set<string>();
  function takeSlot({ kind, path: entry }: PlannedMove): string {
    const group = `${kind} ${path.dirname(entry)}`;
    const shared = slotFolders.has(group) && path.join(slotFolders.get(group) as string, path.basename(entry));
    const slot = shared && !slots.has(shared.toLowerCase()) ? shared : createSlot(env, changeId, entry);
    slotFolders.set(group, path.dirname(slot));
    newFolders.add(path.dirname(slot));
    slots.add(slot.toLowerCase());
    return slot;
  }
  async function prepareOtherEnd(move: PlannedMove): Promise<string> {
    if (move.kind === 'rename') return move.from;
    const content = move.kind === 'create' ? move.content : undefined;
    if (content && 'trashed' in content) return content.trashed;
    const slot = takeSlot(move);
    if (content) await stage(trashPath(env, slot), move.path, content);
    if (content && !('linkTo' in content || 'bytes' in content)) staged.push(trashPath(env, slot));
    return slot;
  }
  const records: MoveRecord[] = [];
  try {
    for (const move of moves) {
      const createdFolders = move.kind === 'trash' ? [] : findMissingFolders(move.path);
      records.push({ kind: move.kind, path: move.path, other: await prepareOtherEnd(move), createdFolders });
    }
    // Without a flush, a power cut after the move could leave a skill of empty files. Some file systems have no flush.
    await syncTrees(staged).catch((error) => {
      if (!isUnsupported(error)) throw error;
    });
    return records;
  } catch (error) {
    for (const folder of newFolders) await eraseIfPossible(trashPath(env, folder));
    throw error;
  }
}

function movesOf(env: Environment, { id, ts, moves = [] }: JournalEntry): Move[] {
  return moves.map(({ kind, path: entry, other }, index) => {
    const elsewhere = kind === 'rename' ? other : trashPath(env, other);
    const [from, to] = kind === 'trash' ? [entry, elsewhere] : [elsewhere, entry];
    return { from, to, token: `${ts}-${id}-${index}` };
  });
}

/** A run of moves of one kind is flushed once. The last move waits for all others, since recovery goes by it. */
export async function makeMoves(env: Environment, entry: JournalEntry): Promise<void> {
  const [moves, kinds] = [movesOf(env, entry), entry.moves?.map(({ kind }) => kind) ?? []];
  let start = 0;
  for (let end = 1; end <= moves.length; end++) {
    if (end < moves.length - 1 && kinds[end] === kinds[start] && kinds[end] !== 'rename') continue;
    await moveEntries(moves.slice(start, end));
    start = end;
  }
}

/** Moves are made in order, so all are made if the last one is. */
export const areMoved = (env: Environment, entry: JournalEntry) => movesOf(env, entry).slice(-1).every(isMoved);

export async function cleanUpMoves(env: Environment, entry: JournalEntry): Promise<void> {
  for (const move of movesOf(env, entry)) for (const way of [move, backwards(move)]) await cleanUpMove(way);
}

const backwards = ({ from, to, token }: Move): Move => ({ from: to, to: from, token: `${token}-back` });

/** Rolls back the moves that were made. What was staged for them stays in the trash. */
export async function rollBackMoves(env: Environment, entry: JournalEntry): Promise<void> {
  await cleanUpMoves(env, entry);
  for (const move of movesOf(env, entry).toReversed()) if (isMoved(move)) await moveEntries([backwards(move)]);
}

export function removeEmptySlots(env: Environment, { moves = [] }: JournalEntry): void {
  const slots = moves.flatMap(({ kind, other }) => (kind === 'rename' ? [] : path.dirname(other)));
  removeEmptyFolders(Array.from(new Set(slots), (slot) => trashPath(env, slot)));
}

/** What was created goes to the trash as it is now, so later edits in it are kept. A move that is back already is left out. */
export function planReverseMoves(env: Environment, moves: readonly MoveRecord[]): PlannedMove[] {
  const arrivals = new Set(moves.flatMap((move) => (move.kind === 'trash' ? [] : move.path)));
  return moves.toReversed().flatMap(({ kind, path: entry, other }): PlannedMove | [] => {
    if (kind === 'create') return isPresent(entry) ? { kind: 'trash', path: entry } : [];
    if (kind === 'rename') return isPresent(other) && !isPresent(entry) ? [] : { kind, from: entry, path: other };
    const isBack = !isPresent(trashPath(env, other)) && isPresent(entry) && !arrivals.has(entry);
    return isBack ? [] : { kind: 'create', path: entry, content: { trashed: other } };
  });
}
