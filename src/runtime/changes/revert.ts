import type { Environment } from '../environment.ts';
import type { Host } from '../hosts/host.ts';
import { ok, type Result, refuse } from '../result.ts';
import { commit, type Outcome, type Step } from './commit.ts';
import { type Change, changesOf, concerning, isUndone, nextToRedo, nextToUndo } from './history.ts';
import type { JournalEntry } from './journal-format.ts';
import { reversedMoves } from './moves.ts';
import type { PlannedEdit } from './plan.ts';
import { foldersCreatedBy } from './recover.ts';
import { exactReversal, keyReversal, originOf, ownerOf } from './reversal.ts';

export type Direction = 'undo' | 'redo';

/** Undoes or redoes the change named, or else the next in line among those that concern these hosts. */
export function revert(
  hosts: readonly Host[],
  env: Environment,
  direction: Direction,
  id?: string,
  dryRun = false,
): Promise<Outcome> {
  return commit(
    env,
    async (journal) => {
      const { entries } = journal();
      const change =
        id === undefined ? nextInLine(concerning(entries, hosts, env), direction) : named(entries, id, direction);
      return change.ok ? planReversal(env, change.value, direction) : change;
    },
    dryRun,
  );
}

function nextInLine(entries: readonly JournalEntry[], direction: Direction): Result<Change> {
  const change = direction === 'undo' ? nextToUndo(entries) : nextToRedo(entries);
  return change ? ok(change) : refuse(`nothing_to_${direction}`, `There is nothing to ${direction}.`);
}

function named(entries: readonly JournalEntry[], id: string, direction: Direction): Result<Change> {
  const entry = entries.find((candidate) => candidate.id === id);
  if (entry?.of) return refuse('not_a_change', `${id} is the ${entry.type} of change ${entry.of}. Name that change.`);
  const change = changesOf(entries).get(id);
  if (!change) return refuse('not_found', `The journal has no change ${id}.`);
  if (isUndone(change) === (direction === 'redo')) return ok(change);
  return refuse(`nothing_to_${direction}`, `Change ${id} is ${isUndone(change) ? 'already undone' : 'in effect'}.`);
}

async function planReversal(env: Environment, { entry, latest }: Change, type: Direction): Promise<Result<Step>> {
  const { host, across, project, options, action, subject, refs } = entry;
  const edits: PlannedEdit[] = [];
  const notes = new Set<string>();
  for (const file of latest.files) {
    const writable =
      (await ownerOf(entry, file)?.writer())?.checkWritable?.(originOf(env, entry), file.path) ?? ok(true);
    const exact = writable.ok ? exactReversal(file) : undefined;
    const edit = !writable.ok ? writable : exact ? ok(exact) : await keyReversal(env, entry, file);
    if (!edit.ok) return refuse(edit.reason, `Cannot ${type} change ${entry.id}: ${edit.message.replace(/\.$/, '')}.`);
    if (!exact) notes.add('The file has changed since, so only these keys were put back.');
    edits.push({ ...edit.value, host: file.host });
  }
  if (latest.moves?.some(({ kind }) => kind === 'create'))
    notes.add('What was added goes to the trash, with any later edits in it.');
  return ok({
    type,
    of: entry.id,
    host,
    across,
    project,
    options,
    action,
    subject,
    refs,
    notes: [...notes],
    edits,
    moves: latest.moves && reversedMoves(latest.moves),
    obsoleteFolders: foldersCreatedBy(latest),
  });
}
