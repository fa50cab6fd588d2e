// Plans an undo or a redo: picks the change, reverses its files and moves, and says what stands in the way.
import path from 'node:path';
import { readFileDigest, tryLstat } from '../disk/files.ts';
import { checkProjectIsThere } from '../disk/write-target.ts';
import { type Environment, isInside, shortPath } from '../model/environment.ts';
import { describePlanned, type PlannedEdit, writesBytes } from '../model/plan.ts';
import { ok, type Refusal, type Result, refuse } from '../model/result.ts';
import { listed } from '../model/wording.ts';
import type { PlannedChange } from './commit.ts';
import { type ChangeFilter, changesConcerning, footprintOf, type HostFiles } from './footprint.ts';
import type { HistoryItem, Journal } from './journal.ts';
import type { FileRecord, JournalEntry } from './journal-format.ts';
import { checkMoves, planReverseMoves, trashPath } from './moves.ts';
import { foldersCreatedBy } from './recovery.ts';
import { environmentOf, type FindOwner, ownerOf, planFileReversal } from './reversal.ts';

export type Direction = 'undo' | 'redo';

interface Request {
  env: Environment;
  findOwner: FindOwner;
  direction: Direction;
  /** The change to undo or redo. By default it is the next in line among those that concern `hosts`. */
  id?: string;
  hosts: readonly HostFiles[];
}

export async function planRevert(request: Request, journal: Journal): Promise<Result<PlannedChange>> {
  const { env, direction, id, hosts } = request;
  const filter = changesConcerning(hosts, env);
  const isPlainUndo = id === undefined && direction === 'undo';
  // Whoever says undo after a crash means the change that crashed, and not the one before it.
  const crashed =
    isPlainUndo && journal.interrupted.findLast((entry) => entry.type === 'change' && filter(footprintOf(entry)));
  if (crashed) {
    // Once it is rolled back, the write path says so.
    const isHalfMade = journal.unsettled.includes(crashed);
    const notes = isHalfMade ? ['That change was cut off before its end, so only a part of it is left to undo.'] : [];
    return ok({ ...reversalHeader(crashed, direction), notes, edits: [] });
  }

  const beforeMove = isPlainUndo ? findChangeBeforeProjectMoved(env, journal) : undefined;
  const latest = beforeMove
    ? ok(beforeMove)
    : id === undefined
      ? findNext(journal, filter, direction)
      : findNamed(journal, id, direction);
  if (!latest.ok) return latest;
  const reversal = await planReversal(request, journal, latest.value);
  if (reversal.ok) return reversal;

  const change = journal.readEntry(latest.value.changeRow);
  const cause = [reversal.message, reversal.remedy].filter((part) => typeof part === 'string').join(' ');
  // A change that cannot be undone must not hide the ones before it.
  const next = isPlainUndo && (await findUndoable(request, journal, filter));
  const remedy = next ? ({ kind: 'undo', id: next.id, summary: describePlanned(next) } as const) : undefined;
  return refuse(
    reversal.reason,
    `Cannot ${direction} change ${change.id} (${describePlanned(change)}). ${cause}`,
    remedy,
  );
}

const isInEffect = ({ isLatest, isUndone }: HistoryItem) => isLatest && !isUndone;

function findIn(history: Iterable<HistoryItem>, isWanted: (item: HistoryItem) => boolean): HistoryItem | undefined {
  for (const item of history) if (isWanted(item)) return item;
  return undefined;
}

/**
 * The newest change of all, if this project has been moved here since it was made. The user means that one, so undo must
 * not pass over it in silence. The project counts as moved if its old folder is gone, and this one holds what the
 * change left there.
 */
function findChangeBeforeProjectMoved({ project }: Environment, journal: Journal): HistoryItem | undefined {
  const newest = findIn(journal.history(), isInEffect);
  const { project: earlier, files = [], moves = [] } = newest ? journal.readEntry(newest.row) : {};
  if (project === undefined || earlier === undefined || tryLstat(earlier)) return undefined;
  if (![...files, ...moves].every((each) => isInside(earlier, each.path))) return undefined;
  const here = (file: string) => path.join(project, path.relative(earlier, file));
  const isHere =
    files.every((file) => (readFileDigest(here(file.path)) ?? null) === file.after) &&
    moves.every((move) => tryLstat(here(move.kind === 'trash' ? path.dirname(move.path) : move.path)));
  return isHere && files.length + moves.length > 0 ? newest : undefined;
}

/** Each try reads the change's files, so a refusal does not search a long journal to its start. */
const MOST_TRIED = 20;

/** The newest change that can be undone as things are. */
async function findUndoable(request: Request, journal: Journal, filter: ChangeFilter) {
  let tried = 0;
  for (const item of journal.history(filter)) {
    if (!isInEffect(item)) continue;
    if ((await planReversal(request, journal, item)).ok) return journal.readEntry(item.changeRow);
    if (++tried === MOST_TRIED) break;
  }
  return undefined;
}

/** The latest entry of the change that is next in line. Reversing that entry undoes or redoes the change. */
function findNext(journal: Journal, filter: ChangeFilter, direction: Direction): Result<HistoryItem> {
  // As in an editor, a new change ends the run of undos that can be redone without naming them.
  const endsSearch = (item: HistoryItem) => item.type === 'change' || (item.isLatest && item.isUndone);
  const found = findIn(journal.history(filter), direction === 'undo' ? isInEffect : endsSearch);
  return found && (direction === 'undo' || found.type === 'undo')
    ? ok(found)
    : refuse(`nothing_to_${direction}`, `There is nothing to ${direction} in this project.`);
}

/** The latest entry of the change with this id. */
function findNamed(journal: Journal, id: string, direction: Direction): Result<HistoryItem> {
  const row = journal.findRow(id);
  const entry = row === undefined ? undefined : journal.readEntry(row);
  if (entry?.of) return refuse('not_a_change', `${id} is the ${entry.type} of change ${entry.of}. Name that change.`);
  const latest = row === undefined ? undefined : journal.findLatest(row);
  if (!latest) return refuse('not_found', `The journal has no change ${id}.`);
  if (latest.isUndone === (direction === 'redo')) return ok(latest);
  return refuse(`nothing_to_${direction}`, `Change ${id} is ${latest.isUndone ? 'already undone' : 'in effect'}.`);
}

function reversalHeader(entry: JournalEntry, type: Direction): Omit<PlannedChange, 'notes' | 'edits'> {
  const { id, host, across, project, options, action, subject, refs } = entry;
  return { type, of: id, host, across, project, options, action, subject, refs };
}

async function planReversal(
  request: Request,
  journal: Journal,
  { row, changeRow }: HistoryItem,
): Promise<Result<PlannedChange>> {
  const { env, findOwner, direction: type } = request;
  const [entry, latest] = [journal.readEntry(changeRow), journal.readEntry(row)];
  const origin = environmentOf(env, entry);
  const paths = [...latest.files, ...(latest.moves ?? [])].map((each) => each.path);
  // From a git worktree, a host may write in the main checkout, which can move without it.
  const gone = [entry.project, ...new Set(latest.files.map(({ onlyIn }) => onlyIn))]
    .map((project) => checkProjectIsThere({ ...origin, project }, paths))
    .find((check) => !check.ok);
  if (gone) {
    const removed = (latest.moves ?? []).flatMap(({ kind, other }) => (kind === 'trash' ? trashPath(env, other) : []));
    const kept = removed.length > 0 ? `, or fetch ${listed(removed.map((entry) => shortPath(env, entry)))}` : '';
    return refuse(gone.reason, `${gone.message} Move it back there to ${type} this${kept}.`);
  }

  const edits: PlannedEdit[] = [];
  let isExact = true;
  for (const file of latest.files) {
    const writable = ownerOf(findOwner, entry, file)?.checkWritable(origin, file.path) ?? ok(true);
    const reversal = writable.ok ? await planFileReversal(env, findOwner, entry, file) : writable;
    if (!reversal.ok) {
      if (reversal.reason !== 'conflict') return reversal;
      const blocker = journal.findOverwriter(row, file);
      return describeConflict(request, reversal, file, blocker && journal.readEntry(blocker.changeRow));
    }
    isExact &&= reversal.value.isExact;
    edits.push(reversal.value.edit);
  }
  const moves = latest.moves && planReverseMoves(env, latest.moves);
  const movable = checkMoves(origin, moves ?? []);
  if (!movable.ok)
    return movable.reason === 'exists' ? refuse(movable.reason, `${movable.message} Move that away first.`) : movable;

  const notes: string[] = [];
  if (!edits.some(writesBytes) && !moves?.length) notes.push('It was so already, so no file changes.');
  else if (!isExact) notes.push('The file has changed since, so only these keys were put back.');
  if (moves?.some(({ kind }) => kind === 'trash'))
    notes.push('What was added goes to the trash, with any later edits in it.');
  return ok({ ...reversalHeader(entry, type), notes, edits, moves, obsoleteFolders: foldersCreatedBy(latest) });
}

/** Says what stands in the way in one file, and what would clear it. */
function describeConflict(
  { env, direction }: Request,
  { reason, message }: Refusal,
  file: FileRecord,
  blocker?: JournalEntry,
) {
  const shown = shortPath(env, file.path);
  const state = tryLstat(file.path) ? 'has been edited since' : 'is no longer there';
  const cause = file.keys.length > 0 ? `In ${shown}, ${message.replace(/\.$/, '')}.` : `${shown} ${state}.`;
  const kept =
    file.kept &&
    `The ${direction === 'undo' ? 'earlier' : 'changed'} text is in ${shortPath(env, trashPath(env, file.kept))}.`;
  const advice = blocker
    ? `Undo change ${blocker.id} (${describePlanned(blocker)}) first.`
    : `Once you have put it back by hand, it counts as ${direction === 'undo' ? 'undone' : 'redone'}.`;
  return refuse(reason, [cause, kept, advice].filter(Boolean).join(' '));
}
