import { type Environment, shortPath } from '../environment.ts';
import type { Host } from '../hosts/host.ts';
import { ok, type Refusal, type Result, refuse } from '../result.ts';
import { checkProjectIsThere } from '../write-target.ts';
import { commit, type Outcome, type Step } from './commit.ts';
import { type Change, changesOf, concerning, isUndone, nextToRedo, nextToUndo } from './history.ts';
import type { Journal } from './journal.ts';
import type { FileRecord, JournalEntry } from './journal-format.ts';
import { checkMoves, reversedMoves } from './moves.ts';
import { describePlanned, type PlannedEdit, writesBytes } from './plan.ts';
import { foldersCreatedBy } from './recover.ts';
import { originOf, ownerOf, planFileReversal } from './reversal.ts';
import { inTrash } from './trash.ts';

export type Direction = 'undo' | 'redo';

/** Undoes or redoes the change named, or else the next in line among those that bear on these hosts in this project. */
export function revert(
  hosts: readonly Host[],
  env: Environment,
  direction: Direction,
  id?: string,
  dryRun = false,
): Promise<Outcome> {
  async function planStep({ entries, cutOff }: Journal): Promise<Result<Step>> {
    // Whoever says undo after a crash means the change that crashed, and not the one before it.
    const crashed = id === undefined && direction === 'undo' ? concerning(cutOff, hosts, env).at(-1) : undefined;
    if (crashed) return ok({ ...stepFor(crashed, direction), notes: [], edits: [] });

    const here = concerning(entries, hosts, env);
    const change = id === undefined ? nextInLine(here, direction) : named(entries, id, direction);
    if (!change.ok) return change;
    const step = await planReversal(env, change.value, direction);
    return step.ok ? step : withWayPast(step, change.value, direction, id === undefined ? here : []);
  }
  return commit(env, (journal) => planStep(journal()), dryRun);
}

function nextInLine(entries: readonly JournalEntry[], direction: Direction): Result<Change> {
  const change = direction === 'undo' ? nextToUndo(entries) : nextToRedo(entries);
  return change ? ok(change) : refuse(`nothing_to_${direction}`, `There is nothing to ${direction} in this project.`);
}

function named(entries: readonly JournalEntry[], id: string, direction: Direction): Result<Change> {
  const entry = entries.find((candidate) => candidate.id === id);
  if (entry?.of) return refuse('not_a_change', `${id} is the ${entry.type} of change ${entry.of}. Name that change.`);
  const change = changesOf(entries).get(id);
  if (!change) return refuse('not_found', `The journal has no change ${id}.`);
  if (isUndone(change) === (direction === 'redo')) return ok(change);
  return refuse(`nothing_to_${direction}`, `Change ${id} is ${isUndone(change) ? 'already undone' : 'in effect'}.`);
}

function stepFor(entry: JournalEntry, type: Direction): Omit<Step, 'notes' | 'edits'> {
  const { id, host, across, project, options, action, subject, refs } = entry;
  return { type, of: id, host, across, project, options, action, subject, refs };
}

async function planReversal(env: Environment, change: Change, type: Direction): Promise<Result<Step>> {
  const { entry, latest } = change;
  const origin = originOf(env, entry);
  const paths = [...latest.files, ...(latest.moves ?? [])].map(({ path }) => path);
  const project = checkProjectIsThere(origin, paths);
  if (!project.ok) return refuse(project.reason, `${project.message} Move it back there to ${type} this.`);

  const edits: PlannedEdit[] = [];
  let isExact = true;
  for (const file of latest.files) {
    const writable = ownerOf(entry, file)?.checkWritable(origin, file.path) ?? ok(true);
    const reversal = writable.ok ? await planFileReversal(env, entry, file) : writable;
    if (!reversal.ok) return reversal.reason === 'conflict' ? describeConflict(env, reversal, change, file) : reversal;
    isExact &&= reversal.value.isExact;
    edits.push(reversal.value.edit);
  }
  const moves = latest.moves && reversedMoves(env, latest.moves);
  const movable = checkMoves(origin, moves ?? []);
  if (!movable.ok)
    return movable.reason === 'exists' ? refuse(movable.reason, `${movable.message} Move that away first.`) : movable;

  const notes: string[] = [];
  if (!edits.some(writesBytes) && !moves?.length) notes.push('It was so already, so no file changes.');
  else if (!isExact) notes.push('The file has changed since, so only these keys were put back.');
  if (moves?.some(({ kind }) => kind === 'trash'))
    notes.push('What was added goes to the trash, with any later edits in it.');
  return ok({ ...stepFor(entry, type), notes, edits, moves, obsoleteFolders: foldersCreatedBy(latest) });
}

/** Says what stands in the way in one file, and what would clear it. */
function describeConflict(env: Environment, { reason, message }: Refusal, { later }: Change, file: FileRecord) {
  const sameKey = (other: FileRecord) =>
    other.keys.some((theirs) => file.keys.some((ours) => String(ours.path) === String(theirs.path)));
  const touches = (other: FileRecord) => other.path === file.path && (file.keys.length === 0 || sameKey(other));
  const blocker = later().findLast(({ latest }) => latest.files.some(touches))?.entry;
  const shown = shortPath(env, file.path);
  const cause =
    file.keys.length > 0 ? `In ${shown}, ${message.replace(/\.$/, '')}.` : `${shown} has been edited since.`;
  const kept = file.kept && `The earlier text is in ${shortPath(env, inTrash(env, file.kept))}.`;
  const way = blocker
    ? `Undo change ${blocker.id} (${describePlanned(blocker)}) first.`
    : 'Once you have put it back by hand, it counts as undone.';
  return refuse(reason, [cause, kept, way].filter(Boolean).join(' '));
}

/** A change that cannot be undone must not hide the ones before it. */
function withWayPast(refusal: Refusal, { entry }: Change, direction: Direction, inLine: readonly JournalEntry[]) {
  const next = direction === 'undo' && nextToUndo(inLine.filter(({ id, of }) => (of ?? id) !== entry.id))?.entry;
  const remedy = next ? ({ kind: 'undo', id: next.id, summary: describePlanned(next) } as const) : undefined;
  const message = `Cannot ${direction} change ${entry.id} (${describePlanned(entry)}). ${[refusal.message, refusal.remedy].filter((part) => typeof part === 'string').join(' ')}`;
  return refuse(refusal.reason, message, remedy);
}
