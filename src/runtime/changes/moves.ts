// The files, links and folders that a change creates, removes or renames. All but a rename go through the trash.
import fs from 'node:fs';
import path from 'node:path';
import { checkSkillPath, OWNER_WRITES, resolveWriteTarget } from '../disk/write-target.ts';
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
  moveEntry,
  removeEmptyFolders,
  syncTree,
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
  writeNew(trashPath(env, slot), { bytes: edit.before });
  return slot;
}

/** Builds a new entry in the trash, where no agent looks, so that one move makes it appear whole. */
async function stage(staged: string, content: Exclude<Content, { trashed: string }>): Promise<void> {
  if ('linkTo' in content) fs.symlinkSync(content.linkTo, staged, 'dir');
  else if ('bytes' in content) writeNew(staged, content);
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
  for (const [name, file] of [...files, ...links]) {
    const target = path.join(staged, name);
    if (!isInside(resolveWriteTarget(staged), resolveWriteTarget(path.dirname(target))))
      throw new Error(`${name} leaves its folder`);
    fs.mkdirSync(path.dirname(target), { recursive: true });
    // It may be a copied link, which must not be written through.
    fs.rmSync(target, { force: true });
    if (typeof file === 'string') fs.symlinkSync(file, target);
    else writeNew(target, file);
  }
  // Without a flush, a power cut after the move could leave a skill of empty files. Windows refuses this kind of flush.
  await syncTree(staged).catch((error) => {
    if (!isUnsupported(error)) throw error;
  });
}

function writeNew(file: string, { bytes, mode }: FileContent): void {
  fs.writeFileSync(file, bytes, { flag: 'wx', flush: true });
  if (mode !== undefined) fs.chmodSync(file, mode);
}

/** Whether each move, in its turn, finds its source, a free name, and folders that it may write. */
export function checkMoves(env: Environment, moves: readonly PlannedMove[]): Result<true> {
  const moved = new Map<string, boolean>();
  const isThere = (entry: string) => moved.get(entry) ?? isPresent(entry);
  for (const move of moves) {
    const from = move.kind === 'rename' ? move.from : move.kind === 'trash' ? move.path : undefined;
    const to = move.kind === 'trash' ? undefined : move.path;
    const source = move.kind === 'create' && 'trashed' in move.content ? trashPath(env, move.content.trashed) : from;
    if (source && !isThere(source)) return refuse('not_found', `${shortPath(env, source)} is no longer there.`);
    if (to && isThere(to)) return refuse('exists', `${shortPath(env, to)} exists, and skilltop overwrites nothing.`);
    for (const entry of [from ?? [], to ?? []].flat()) {
      const writable = checkSkillPath(env, path.dirname(entry));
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
  const newSlots: string[] = [];
  async function prepareOtherEnd(move: PlannedMove): Promise<string> {
    if (move.kind === 'rename') return move.from;
    const content = move.kind === 'create' ? move.content : undefined;
    if (content && 'trashed' in content) return content.trashed;
    const slot = createSlot(env, changeId, move.path);
    newSlots.push(slot);
    if (content) await stage(trashPath(env, slot), content);
    return slot;
  }
  const records: MoveRecord[] = [];
  try {
    for (const move of moves) {
      const createdFolders = move.kind === 'trash' ? [] : findMissingFolders(move.path);
      records.push({ kind: move.kind, path: move.path, other: await prepareOtherEnd(move), createdFolders });
    }
    return records;
  } catch (error) {
    for (const slot of newSlots) await eraseIfPossible(path.dirname(trashPath(env, slot)));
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

export async function makeMoves(env: Environment, entry: JournalEntry): Promise<void> {
  for (const move of movesOf(env, entry)) await moveEntry(move);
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
  for (const move of movesOf(env, entry).toReversed()) if (isMoved(move)) await moveEntry(backwards(move));
}

export function removeEmptySlots(env: Environment, { moves = [] }: JournalEntry): void {
  removeEmptyFolders(
    moves.flatMap(({ kind, other }) => (kind === 'rename' ? [] : path.dirname(trashPath(env, other)))),
  );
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
