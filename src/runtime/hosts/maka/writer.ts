import fs from 'node:fs';
import { changesValue, diffKeys } from '../../changes/keys.ts';
import {
  type Intent,
  type KeyChange,
  type Plan,
  type PlannedEdit,
  type SwitchIntent,
  switchesIn,
} from '../../changes/plan.ts';
import { ALREADY_SO, editWithinLimit, refusalOf } from '../../changes/settings-edit.ts';
import { subjectOf, switchableCopies } from '../../changes/targets.ts';
import { type Environment, shortPath } from '../../environment.ts';
import type { Discovery, FoundSkill, Preference, Review } from '../../model/skill.ts';
import { ok, type Result, refuse } from '../../result.ts';
import { listed } from '../../wording.ts';
import { unreadableState } from './inventory.ts';
import { stateFileOf, workspaceOf } from './places.ts';
import { foldId, hasSameFlags, isLegacyKey, migrate, type Preferences, withoutLegacyId } from './preferences.ts';
import { restoreState } from './restore.ts';
import { dated, keysOf, serializeState } from './state-document.ts';
import { canBeKey, parseState, readStateFile, type State } from './state-file.ts';

const FLAGS: Partial<Record<Intent['action'], Partial<Preference>>> = {
  enable: { enabled: true },
  disable: { enabled: false },
  pin: { pinned: true },
  unpin: { pinned: false },
};

interface Present extends Preferences {
  bytes: Buffer | undefined;
  now: string;
}

function readPresent(env: Environment, discovery: Discovery): Result<Present> {
  const read = readStateFile(stateFileOf(env));
  if (!read.ok) {
    return refusalOf(unreadableState(env, read));
  }
  const now = new Date().toISOString();
  return ok({ ...migrate(dated(read.value.state, now), discovery.skills), bytes: read.value.bytes, now });
}

/** A file that Maka refused would disable every skill, so each new one is read back by Maka's rules first. */
function editTo(
  env: Environment,
  present: Present,
  state: State,
  relied: readonly KeyChange[] = [],
): Result<PlannedEdit> {
  const after = serializeState(dated(state, present.now), present.bytes);
  const check = parseState(after);
  if (!check.ok) return refuse('invalid_result', `Maka would refuse the new state file: ${check.message}.`);
  const keys = [...diffKeys(keysOf(present.state), keysOf(state)), ...relied];
  return editWithinLimit('The state file', {
    path: stateFileOf(env),
    before: present.bytes,
    after,
    keys,
    mode: 0o600,
    folderMode: 0o700,
  });
}

/** A state file that has become a link may still have the bytes that a change left. */
export function checkWritable(env: Environment): Result<unknown> {
  const read = readPresent(env, { skills: [], unseen: [], diagnostics: [] });
  return read.ok || read.reason !== 'blocked_path' ? ok(true) : read;
}

export function plan(env: Environment, discovery: Discovery, intent: Intent): Result<Plan> {
  const read = readPresent(env, discovery);
  if (!read.ok) return read;
  const present = read.value;

  const dismissed =
    intent.action === 'dismiss' ? present.reviews.find(({ id }) => foldId(id) === foldId(intent.id)) : undefined;
  if (intent.action === 'dismiss' && !dismissed) return refuse('not_under_review', `${intent.id} is not under review.`);
  const parts = dismissed
    ? [{ action: intent.action, refs: dismissed.copies.map(({ ref }) => ref) }]
    : switchesIn(intent as SwitchIntent);
  const flags = new Map<string, Partial<Preference>>();
  for (const { action, refs } of parts) for (const ref of refs) flags.set(ref, { ...flags.get(ref), ...FLAGS[action] });
  if (intent.action === 'keep' && intent.enable) flags.set(intent.enable, { enabled: true });
  const targets = writableCopies(discovery, [...flags.keys()]);
  if (!targets.ok) return targets;

  const entries = new Map(present.state.entries);
  for (const skill of targets.value) {
    const wanted = { ...present.of(skill), ...flags.get(skill.ref), updatedAt: present.now };
    if (!entries.has(skill.ref) || !hasSameFlags(wanted, present.of(skill))) entries.set(skill.ref, wanted);
  }
  const chosen = { ...present.state, entries };
  // Migrating again ends each review whose last copy was just decided.
  const next = migrate(dismissed ? withoutLegacyId(chosen, dismissed.id) : chosen, discovery.skills);

  const edit = editTo(env, present, next.state, defaultsReliedOn(present.state, next.state, targets.value));
  if (!edit.ok) return edit;
  const described = {
    action: intent.action,
    subject: dismissed?.id ?? subjectOf(targets.value, discovery),
    refs: targets.value.map(({ ref }) => ref),
  };
  if (!edit.value.keys.some(changesValue)) return ok({ ...described, notes: [ALREADY_SO], edits: [] });
  const pending = new Set(next.reviews.map(({ id }) => foldId(id)));
  return ok({
    ...described,
    endsReviews: present.reviews.flatMap(({ id }) => (pending.has(foldId(id)) ? [] : foldId(id))),
    notes: [
      ...notesOn(
        targets.value,
        present.reviews.filter((review) => review !== dismissed),
        next,
      ),
      ...newWorkspace(env),
    ],
    // One file serves all projects, and a project's ref does not say which project is meant.
    edits: [{ ...edit.value, byName: targets.value.some(({ scope }) => scope === 'project') }],
  });
}

function writableCopies(discovery: Discovery, refs: readonly string[]): Result<FoundSkill[]> {
  const copies = switchableCopies(discovery, refs);
  const unusable = copies.ok && copies.value.find(({ ref }) => !canBeKey(ref));
  return unusable ? refuse('unusable_ref', `Maka cannot store ${unusable.ref} as a key. Rename its folder.`) : copies;
}

/** Records the legacy default under each entry that comes or goes, which an undo needs once the review has dropped it. */
function defaultsReliedOn(present: State, next: State, skills: readonly FoundSkill[]): KeyChange[] {
  const inheriting = new Set(
    skills.filter(({ ref }) => present.entries.has(ref) !== next.entries.has(ref)).map(({ id }) => foldId(id)),
  );
  return [...next.entries]
    .filter(([key]) => isLegacyKey(key) && present.entries.has(key) && inheriting.has(foldId(key)))
    .flatMap(([key, { enabled, pinned }]) =>
      Object.entries({ enabled, pinned }).map(([flag, value]) => ({
        path: ['skills', key, flag],
        before: value,
        after: value,
      })),
    );
}

/** A mistyped --workspace would otherwise take a change that Maka never reads. */
const newWorkspace = (env: Environment) =>
  fs.existsSync(workspaceOf(env))
    ? []
    : [`Maka has no workspace at ${shortPath(env, workspaceOf(env))} yet, so this makes it.`];

function notesOn(targets: readonly FoundSkill[], before: readonly Review[], after: Preferences): string[] {
  const pending = new Set(after.reviews.map(({ id }) => id));
  const ended = before.filter(({ id }) => !pending.has(id)).map(({ id }) => id);
  const notes = ended.length > 0 ? [`That ends the review of ${listed(ended)}.`] : [];
  const stuck = after.reviews.filter(
    ({ needsDismissal, copies }) =>
      needsDismissal && copies.some(({ ref }) => targets.some((target) => target.ref === ref)),
  );
  if (stuck.length > 0)
    notes.push(
      `${listed(stuck.map(({ id }) => id))} stays under review until dismissed: another project may hold a copy.`,
    );
  return notes;
}

export function planRestore(
  env: Environment,
  discovery: Discovery,
  _file: string,
  keys: readonly KeyChange[],
): Result<PlannedEdit> {
  const read = readPresent(env, discovery);
  if (!read.ok) return read;
  const restored = restoreState(read.value.state, discovery.skills, keys);
  if (!restored.ok) return restored;
  return editTo(env, read.value, restored.value, defaultsReliedOn(read.value.state, restored.value, discovery.skills));
}
