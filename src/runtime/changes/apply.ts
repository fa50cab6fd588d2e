import type { Environment } from '../environment.ts';
import type { Host } from '../hosts/host.ts';
import { hostById } from '../hosts/index.ts';
import { ok, type Result, refuse } from '../result.ts';
import { Scanner } from '../skills/scanner.ts';
import type { Discovery } from '../skills/types.ts';
import { listed } from '../wording.ts';
import { commit, exactReversal, type Outcome, type Step } from './commit.ts';
import { type Change, changesOf, isUndone, nextToRedo, nextToUndo, touching } from './history.ts';
import type { FileRecord, JournalEntry } from './journal-format.ts';
import type { Intent, Plan, PlannedEdit } from './plan.ts';

export type Direction = 'undo' | 'redo';

/** Why this host has no such switch, layer or setting. Its writer never sees such an intent. */
export function unsupportedBy({ label, abilities, layers, tuning }: Host, intent: Intent): string | undefined {
  const { action } = intent;
  if ((action === 'pin' || action === 'unpin') && !abilities.pins)
    return `${label} has no pins. To make room in its catalog, disable other skills.`;
  if ((action === 'name-only' || action === 'user-only') && !abilities.modes) return `${label} has no ${action} state.`;
  if ((action === 'keep' || action === 'dismiss') && !abilities.review) return `${label} has no reviews.`;
  if (action === 'set' && !tuning) return `${label} has no budget settings.`;
  if ('wholePlugins' in intent && intent.wholePlugins && !abilities.plugins)
    return `${label} has no switch for plugins here.`;
  const layer = 'layer' in intent ? intent.layer : undefined;
  if (layer === undefined || layers?.includes(layer)) return undefined;
  return layers
    ? `${label} has no ${layer} settings. It has ${listed(layers)}.`
    : `${label} has one settings file, so it takes no scope.`;
}

/** Writes nothing. */
export async function planIntent(
  host: Host,
  env: Environment,
  discovery: Discovery,
  intent: Intent,
): Promise<Result<Plan>> {
  const cause = unsupportedBy(host, intent);
  return cause ? refuse('unsupported', cause) : (await host.writer()).plan(env, discovery, intent);
}

export function applyIntent(
  host: Host,
  env: Environment,
  discovery: Discovery,
  intent: Intent,
  dryRun = false,
): Promise<Outcome> {
  const planStep = async (): Promise<Result<Step>> => {
    const plan = await planIntent(host, env, discovery, intent);
    return plan.ok
      ? ok({ ...plan.value, type: 'change', host: host.id, project: env.project, options: env.options })
      : plan;
  };
  return commit(env, planStep, dryRun);
}

/** Undoes or redoes the change named, or else the next in line among those to this host's files. */
export function revert(
  host: Host,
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
        id === undefined
          ? nextInLine(touching(entries, host.settingsFiles(env)), direction)
          : named(entries, id, direction);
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
  const { host, project, options, action, subject, refs } = entry;
  const origin = { ...env, project, options };
  const edits: PlannedEdit[] = [];
  const notes = new Set<string>();
  for (const file of latest.files) {
    const writable = (await hostById(host)?.writer())?.checkWritable?.(origin, file.path) ?? ok(true);
    const exact = writable.ok ? exactReversal(file) : undefined;
    const edit = !writable.ok ? writable : exact ? ok(exact) : await keyReversal(origin, host, file);
    if (!edit.ok) return refuse(edit.reason, `Cannot ${type} change ${entry.id}: ${edit.message.replace(/\.$/, '')}.`);
    if (!exact) notes.add('The file has changed since, so only these keys were put back.');
    edits.push(edit.value);
  }
  const obsoleteFolders = latest.files.flatMap(({ createdFolders }) => createdFolders);
  return ok({
    type,
    of: entry.id,
    host,
    project,
    options,
    action,
    subject,
    refs,
    notes: [...notes],
    edits,
    obsoleteFolders,
  });
}

/** `env` is where the change was made, which need not be where the user is now. */
async function keyReversal(env: Environment, hostId: string, file: FileRecord): Promise<Result<PlannedEdit>> {
  const host = hostById(hostId);
  if (!host?.settingsFiles(env).includes(file.path)) return refuse('conflict', `${file.path} has been changed since`);
  const discovery = await host.discover(env, new Scanner(env), 'head');
  return (await host.writer()).planRestore(env, discovery, file.path, file.keys);
}
