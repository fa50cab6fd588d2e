// Maka's preferences as settings and switches: enabled, pinned, and the reviews of old preferences.
import fs from 'node:fs';
import type { KeyChange } from '../../changes/plan.ts';
import { type Environment, shortPath } from '../../environment.ts';
import { type FoundSkill, OFF, type Preference, type SettingsState } from '../../model/skill.ts';
import { ok, type Refusal, refuse, refuseFor } from '../../result.ts';
import { diffKeys } from '../../settings/keys.ts';
import { checkSize, type Settings, type SettingsFile, type SettingsStore } from '../../settings/store.ts';
import { listed } from '../../wording.ts';
import type { Switches, SwitchRequest } from '../description.ts';
import { stateFileOf, workspaceOf } from './places.ts';
import { foldId, hasSameFlags, isLegacyKey, migrate, type Preferences, withoutLegacyId } from './preferences.ts';
import { restoreState } from './restore.ts';
import {
  canBeKey,
  dated,
  type Entry,
  keysOf,
  parseState,
  readStateFile,
  type State,
  serializeState,
} from './state-file.ts';

export interface MakaSettings extends Settings {
  file: SettingsFile;
  /** Absent where Maka cannot read the file. */
  preferences?: Preferences;
  bytes?: Buffer;
  skills: readonly FoundSkill[];
  /** The time stamp of each entry that is written. */
  now: string;
  /** The workspace, where it does not exist. A mistyped one would take a change that Maka never reads. */
  missingWorkspace?: string;
}

const findStateFile = (env: Environment): SettingsFile => ({ layer: 'user', path: stateFileOf(env) });

function unreadableState(env: Environment, failure: Refusal & { isOnlyBom?: true }): SettingsState {
  const { reason, line, isOnlyBom } = failure;
  const path = stateFileOf(env);
  const message = `Maka disables every skill, because it cannot read its state file: ${failure.message}.`;
  const remedy = isOnlyBom
    ? `"skilltop doctor --fix" takes the BOM out of ${shortPath(env, path)}.`
    : `Mend or remove ${shortPath(env, path)}. skilltop does not overwrite it.`;
  return { ok: false, path, reason, line, message, remedy, isOnlyBom };
}

/** Migrating again ends each review whose last copy has just been decided. */
function withState(settings: MakaSettings, state: State): MakaSettings {
  const preferences = migrate(state, settings.skills);
  return { ...settings, preferences, reviews: preferences.reviews };
}

function applyToState(state: State, keys: readonly KeyChange[]): State {
  const [entries, markers] = [new Map(state.entries), new Set(state.markers)];
  for (const { path, after } of keys) {
    const [table, key = '', field] = path;
    if (table === 'migration') markers[after ? 'add' : 'delete'](field as string);
    else if (field !== undefined) entries.set(key, { ...(entries.get(key) as Entry), [field]: after });
    else if (after === undefined) entries.delete(key);
    else entries.set(key, after as Entry);
  }
  return { ...state, entries, markers: [...markers] };
}

const diffStates = (before: State, after: State) => diffKeys(keysOf(before), keysOf(after));

/** Records the legacy default under each entry that comes or goes, which an undo needs once the review has dropped it. */
function defaultsReliedOn(present: State, next: State, skills: readonly FoundSkill[]): KeyChange[] {
  const changed = skills.filter(({ ref }) => present.entries.has(ref) !== next.entries.has(ref));
  const ids = new Set(changed.map(({ id }) => foldId(id)));
  return [...next.entries]
    .filter(([key]) => isLegacyKey(key) && present.entries.has(key) && ids.has(foldId(key)))
    .flatMap(([key, { enabled, pinned }]) =>
      Object.entries({ enabled, pinned }).map(([flag, value]) => ({
        path: ['skills', key, flag],
        before: value,
        after: value,
      })),
    );
}

export const settings: SettingsStore<MakaSettings> = {
  files: (env) => [findStateFile(env)],
  read(env, { skills }) {
    const file = findStateFile(env);
    const read = readStateFile(file.path);
    const missingWorkspace = fs.existsSync(workspaceOf(env)) ? undefined : shortPath(env, workspaceOf(env));
    const common = { file, skills, now: new Date().toISOString(), missingWorkspace };
    if (!read.ok) return { ...common, state: unreadableState(env, read) };
    return withState({ ...common, state: { ok: true }, bytes: read.value.bytes }, read.value.state);
  },
  apply: (earlier, { keys }) =>
    earlier.preferences ? withState(earlier, applyToState(earlier.preferences.state, keys)) : earlier,
  write(_env, earlier, edit) {
    const { preferences, bytes, now, skills, state } = earlier;
    if (!state.ok) return refuseFor(state);
    const present = dated((preferences as Preferences).state, now);
    const next = dated(migrate(applyToState(present, edit.keys), skills).state, now);
    const after = serializeState(next, bytes);
    // A file that Maka refused would disable every skill, so each new one is read back by Maka's rules first.
    const check = parseState(after);
    if (!check.ok) return refuse('invalid_result', `Maka would refuse the new state file: ${check.message}.`);
    const keys = [...diffStates(present, next), ...defaultsReliedOn(present, next, skills)];
    return checkSize('The state file', {
      path: edit.file.path,
      before: bytes,
      after,
      keys,
      mode: 0o600,
      folderMode: 0o700,
    });
  },
  /** A state file that has become a link may still have the bytes that a change left. */
  checkWritable({ path }) {
    const read = readStateFile(path);
    return read.ok || read.reason !== 'blocked_path'
      ? ok(true)
      : refuse(read.reason, `Maka cannot read its state file: ${read.message}.`);
  },
};

const FLAGS: Partial<Record<SwitchRequest['action'], Partial<Preference>>> = {
  enable: { enabled: true },
  disable: { enabled: false },
  pin: { pinned: true },
  unpin: { pinned: false },
};

export const switches: Switches<MakaSettings> = {
  stateOf({ preferences }) {
    if (!preferences) return () => OFF;
    const underReview = new Set(preferences.reviews.flatMap(({ copies }) => copies.map(({ ref }) => ref)));
    return (skill) => {
      const preference = preferences.of(skill);
      const needsReview = underReview.size > 0 && underReview.has(skill.ref);
      // An entry may hold keys that skilltop does not know, and none of them is part of its state.
      return { enabled: preference.enabled, pinned: preference.pinned, needsReview };
    };
  },

  edit({ own: { file, preferences, now } }, { action, targets, reviewed }) {
    if (!preferences) return ok([]);
    const { state } = preferences;
    const keys = targets
      .filter(({ ref }) => canBeKey(ref))
      .flatMap((skill): KeyChange | [] => {
        const [before, present] = [state.entries.get(skill.ref), preferences.of(skill)];
        const after = { ...present, ...FLAGS[action], updatedAt: now };
        return before && hasSameFlags(before, after) ? [] : { path: ['skills', skill.ref], before, after };
      });
    if (reviewed !== undefined) keys.push(...diffStates(state, withoutLegacyId(state, reviewed)));
    // One file serves all projects, and a project's ref does not say which project is meant.
    return ok([{ file, keys, byName: targets.some(({ scope }) => scope === 'project') }]);
  },

  whyNoEffect(_before, _after, { targets }) {
    const unusable = targets.find(({ ref }) => !canBeKey(ref));
    return unusable && refuse('unusable_ref', `Maka cannot store ${unusable.ref} as a key.`, 'Rename its folder.');
  },

  describe(before, after, requests) {
    if (after === before) return {};
    const pending = new Set(after.reviews.map(({ id }) => foldId(id)));
    const ended = before.reviews.map(({ id }) => id).filter((id) => !pending.has(foldId(id)));
    const endedUnasked = ended.filter((id) => requests.every(({ reviewed }) => reviewed !== id));
    const named = new Set(requests.flatMap(({ targets }) => targets.map(({ ref }) => ref)));
    const stuck = after.reviews.filter(
      ({ needsDismissal, copies }) => needsDismissal && copies.some(({ ref }) => named.has(ref)),
    );
    const { missingWorkspace } = before.own;
    const notes = [
      endedUnasked.length > 0 && `That ends the review of ${listed(endedUnasked)}.`,
      stuck.length > 0 &&
        `${listed(stuck.map(({ id }) => id))} stays under review until dismissed: another project may hold a copy.`,
      missingWorkspace && `Maka has no workspace at ${missingWorkspace} yet, so this makes it.`,
    ];
    return { endsReviews: ended.map(foldId), notes: notes.filter((note) => typeof note === 'string') };
  },

  invert({ own: { preferences, skills, now } }, keys) {
    if (!preferences) return ok([]);
    const present = dated(preferences.state, now);
    const restored = restoreState(present, skills, keys);
    return restored.ok ? ok(diffStates(present, restored.value)) : restored;
  },
};
