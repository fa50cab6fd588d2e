import path from 'node:path';
import { type Environment, shortPath } from '../environment.ts';
import { ok, type Result, refuse } from '../result.ts';
import { checkSkillPath } from '../write-target.ts';
import type { JournalEntry, MoveRecord } from './journal-format.ts';
import { eraseIfPossible, isMoved, isPresent, type Move, moveEntry, tidyAfter } from './move.ts';
import type { PlannedMove } from './plan.ts';
import { missingFolders, removeEmptyFolders } from './replace.ts';
import { inTrash, newSlot, stage } from './trash.ts';

/** Whether each move, in its turn, finds its source, a free name, and folders that it may write. */
export function checkMoves(env: Environment, moves: readonly PlannedMove[]): Result<true> {
  const moved = new Map<string, boolean>();
  const isThere = (entry: string) => moved.get(entry) ?? isPresent(entry);
  for (const move of moves) {
    const from = move.kind === 'rename' ? move.from : move.kind === 'trash' ? move.path : undefined;
    const to = move.kind === 'trash' ? undefined : move.path;
    const source = move.kind === 'create' && 'trashed' in move.content ? inTrash(env, move.content.trashed) : from;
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

/** Gives each move its place in the trash, and builds there what is new. */
export async function prepareMoves(
  env: Environment,
  changeId: string,
  moves: readonly PlannedMove[],
): Promise<MoveRecord[]> {
  const made: string[] = [];
  async function otherEndOf(move: PlannedMove): Promise<string> {
    if (move.kind === 'rename') return move.from;
    const content = move.kind === 'create' ? move.content : undefined;
    if (content && 'trashed' in content) return content.trashed;
    const slot = newSlot(env, changeId, move.path);
    made.push(slot);
    if (content) await stage(inTrash(env, slot), content);
    return slot;
  }
  const records: MoveRecord[] = [];
  try {
    for (const move of moves) {
      const createdFolders = move.kind === 'trash' ? [] : missingFolders(move.path);
      records.push({ kind: move.kind, path: move.path, other: await otherEndOf(move), createdFolders });
    }
    return records;
  } catch (error) {
    for (const slot of made) await eraseIfPossible(path.dirname(inTrash(env, slot)));
    throw error;
  }
}

function movesOf(env: Environment, { id, ts, moves = [] }: JournalEntry): Move[] {
  return moves.map(({ kind, path: entry, other }, index) => {
    const elsewhere = kind === 'rename' ? other : inTrash(env, other);
    const [from, to] = kind === 'trash' ? [entry, elsewhere] : [elsewhere, entry];
    return { from, to, token: `${ts}-${id}-${index}` };
  });
}

export async function makeMoves(env: Environment, entry: JournalEntry): Promise<void> {
  for (const move of movesOf(env, entry)) await moveEntry(move);
}

/** They are made in order, so the last one tells. */
export const areMoved = (env: Environment, entry: JournalEntry) => movesOf(env, entry).slice(-1).every(isMoved);

export async function tidyMoves(env: Environment, entry: JournalEntry): Promise<void> {
  for (const move of movesOf(env, entry)) for (const way of [move, backwards(move)]) await tidyAfter(way);
}

const backwards = ({ from, to, token }: Move): Move => ({ from: to, to: from, token: `${token}-back` });

/** Takes back those that were made. What was built for them stays in the trash. */
export async function unmakeMoves(env: Environment, entry: JournalEntry): Promise<void> {
  await tidyMoves(env, entry);
  for (const move of movesOf(env, entry).toReversed()) if (isMoved(move)) await moveEntry(backwards(move));
}

export function removeEmptySlots(env: Environment, { moves = [] }: JournalEntry): void {
  removeEmptyFolders(moves.flatMap(({ kind, other }) => (kind === 'rename' ? [] : path.dirname(inTrash(env, other)))));
}

/** What was created goes to the trash as it is now, so later edits in it are kept. A move that is back already is left out. */
export function reversedMoves(env: Environment, moves: readonly MoveRecord[]): PlannedMove[] {
  const arrivals = new Set(moves.flatMap((move) => (move.kind === 'trash' ? [] : move.path)));
  return moves.toReversed().flatMap(({ kind, path: entry, other }): PlannedMove | [] => {
    if (kind === 'create') return isPresent(entry) ? { kind: 'trash', path: entry } : [];
    if (kind === 'rename') return isPresent(other) && !isPresent(entry) ? [] : { kind, from: entry, path: other };
    const isBack = !isPresent(inTrash(env, other)) && isPresent(entry) && !arrivals.has(entry);
    return isBack ? [] : { kind: 'create', path: entry, content: { trashed: other } };
  });
}
