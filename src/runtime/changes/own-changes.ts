// What skilltop itself does to a skill counts as accepted. That never extends to what someone else had done to it before.
import path from 'node:path';
import { ancestorsOf, resolveLinks, tryLstat, tryStat } from '../disk/files.ts';
import { type Environment, isInside } from '../model/environment.ts';
import { type Plan, type PlannedMove, writesBytes } from '../model/plan.ts';
import { SKILL_FILE } from '../model/skill.ts';
import { type Accepted, amendAccepted, type Entry, placeOf, readAccepted, withoutVersion } from './accepted.ts';
import {
  differingNames,
  digestOfSnapshot,
  identityOf,
  listSubject,
  readSnapshot,
  type Snapshot,
  type Subject,
  snapshotKeeper,
  takeSnapshot,
} from './snapshots.ts';

/** A flush for each of hundreds of skills would take longer than the change itself. */
const MOST_FLUSHED = 20;

const subjectAt = (place: string, main?: string): Subject =>
  main === undefined
    ? { folder: path.dirname(place), main: path.basename(place), isLone: true }
    : { folder: place, main, isLone: false };

/** The skills at or below a path, with the name of the own file of each. */
function findSkills(entry: string): [place: string, main?: string][] {
  if (path.basename(entry) === SKILL_FILE) return tryStat(entry) ? [[path.dirname(entry), SKILL_FILE]] : [];
  if (tryStat(entry)?.isFile()) return entry.endsWith('.md') ? [[entry]] : [];
  return listSubject(subjectAt(entry, SKILL_FILE))
    .names.filter((name) => path.basename(name) === SKILL_FILE)
    .map((name) => [path.dirname(path.join(entry, name)), SKILL_FILE]);
}

/** Whether a skill that is copied or linked waits for review. One from outside the agents' folders does not. */
function isPending({ entries, looked }: Accepted, source: string, main?: string): boolean {
  const real = resolveLinks(source);
  const entry = entries.get(withoutVersion(real)) ?? entries.get(real);
  if (entry?.snapshot && !entry.removed)
    return entry.snapshot !== digestOfSnapshot(takeSnapshot(subjectAt(real, main)));
  return [source, real].flatMap(ancestorsOf).some((folder) => looked.has(folder));
}

/**
 * Call it under the lock before a change is written, and call its result afterwards. A failure here fails no change: the
 * skill then just comes up for review.
 */
export function watchOwnChange(env: Environment, plan: Plan): () => void {
  const quietly = <Value>(work: () => Value) => {
    try {
      return work();
    } catch {
      return undefined;
    }
  };
  const accept = quietly(() => prepare(env, plan));
  return () => quietly(() => accept?.());
}

function prepare(env: Environment, { edits, moves = [] }: Plan): (() => void) | undefined {
  const read = readAccepted(env);
  if (!read.ok) return undefined;
  const record = read.value;
  const { entries } = record;
  const written = edits.filter((edit) => edit.keys.length === 0 && !edit.isSettings && writesBytes(edit));
  const moved = moves.flatMap((move) => (move.kind === 'rename' ? [move.from, move.path] : move.path));
  const touched = [...written.map((edit) => edit.path), ...moved].flatMap((file) => [
    placeOf(file),
    resolveLinks(file),
  ]);

  // The accepted skills that the change reaches into or moves, each with its files as they are now.
  const [around, movedPlaces] = [new Set(touched.flatMap(ancestorsOf)), new Set(moved.map((file) => placeOf(file)))];
  const earlier = new Map<string, Snapshot | undefined>();
  for (const [place, entry] of entries) {
    const isMoved = () => movedPlaces.size > 0 && isBelowAny(movedPlaces, place);
    if ((entry.plugin && !entry.main) || !(around.has(place) || isMoved())) continue;
    const isLive = entry.snapshot && !entry.removed;
    earlier.set(place, isLive ? takeSnapshot(subjectAt(place, entry.main), false) : undefined);
  }
  const trashed = moves.flatMap((move) => (move.kind === 'trash' ? placeOf(move.path) : []));
  const unaccepted = trashed
    .flatMap((place) => (tryLstat(place)?.isSymbolicLink() ? [] : findSkills(place).map(([skill]) => skill)))
    .filter((place) => !entries.has(place));
  const wasThere = new Set(moved.flatMap((file) => findSkills(placeOf(file)).map(([place]) => place)));

  const keep = snapshotKeeper(env, moves.length <= MOST_FLUSHED);

  /** Takes over each file that the change altered, unless it differed from the accepted one already. */
  function follow(place: string, entry: Entry, before: Snapshot | undefined): void {
    const subject = subjectAt(place, entry.main);
    if (!tryLstat(entry.to ? place : path.join(subject.folder, subject.main))) {
      entries.set(place, { ...entry, removed: true });
      return;
    }
    if (!before || !entry.snapshot || tryLstat(place)?.isSymbolicLink()) return;
    const after = takeSnapshot(subject);
    const accepted = digestOfSnapshot(before) === entry.snapshot ? after : readSnapshot(env, entry.snapshot);
    if (!accepted) return;
    const merged = new Map(accepted);
    for (const name of accepted === after ? [] : differingNames(before, after)) {
      if (identityOf(accepted.get(name)) !== identityOf(before.get(name))) continue;
      const state = after.get(name);
      state ? merged.set(name, state) : merged.delete(name);
    }
    entries.set(place, { ...entry, snapshot: keep(merged) });
  }

  function arrive(move: PlannedMove): void {
    const top = placeOf(move.path);
    const content = move.kind === 'create' ? move.content : {};
    const isLink = tryLstat(top)?.isSymbolicLink() && path.basename(top) !== SKILL_FILE;
    const source = isLink ? resolveLinks(top) : top;
    if (isLink) entries.set(top, { id: path.basename(top, '.md'), to: source });
    for (const [place, main] of findSkills(source)) {
      const entry = entries.get(place);
      const isInAcceptedSkill = !main && ancestorsOf(path.dirname(place)).some((folder) => entries.get(folder)?.main);
      if (wasThere.has(place) || isInAcceptedSkill || (entry && !entry.removed && entry.snapshot && isLink)) continue;
      if (entry?.removed && ('trashed' in content || move.kind === 'rename')) {
        // It is back with the standing that it had.
        const { removed: _, ...rest } = entry;
        rest.snapshot ? entries.set(place, rest) : entries.delete(place);
        continue;
      }
      if (move.kind === 'rename' && (entry || wasThere.has(path.join(placeOf(move.from), path.relative(top, place)))))
        continue;
      const copyOf = 'copyOf' in content ? (content.copyOf as string | undefined) : undefined;
      const origin = isLink ? place : copyOf && path.join(copyOf, path.relative(top, place));
      if (origin && isPending(record, origin, main)) continue;
      // A repair can make a skill of files that no one has looked at.
      const unvetted = move.kind === 'rename' || place === path.dirname(top) || undefined;
      const snapshot = keep(takeSnapshot(subjectAt(place, main)));
      entries.set(place, { id: path.basename(place, '.md'), main, snapshot, unvetted });
    }
  }

  function carryOver(from: string, to: string): void {
    for (const [place, before] of [...earlier].filter(([place]) => isInside(from, place))) {
      const renamed = to + place.slice(from.length);
      entries.set(renamed, entries.get(place) as Entry);
      earlier.set(renamed, before);
      entries.delete(place);
      earlier.delete(place);
    }
  }

  function accept(): void {
    for (const move of moves) if (move.kind === 'rename') carryOver(placeOf(move.from), placeOf(move.path));
    for (const [place, before] of earlier) follow(place, entries.get(place) as Entry, before);
    for (const place of unaccepted) if (!tryLstat(place)) entries.set(place, { removed: true });
    for (const move of moves) if (move.kind !== 'trash') arrive(move);
  }
  if (earlier.size + moves.length === 0) return undefined;
  return () => amendAccepted(env, accept, read);
}

function isBelowAny(folders: ReadonlySet<string>, place: string): boolean {
  for (let end = place.length; end > 0; end = place.lastIndexOf(path.sep, end - 1))
    if (folders.has(place.slice(0, end))) return true;
  return false;
}
