// Maka's state file as settings. Older files hold preferences by id, so each reading migrates those to refs, and puts
// an id that has several copies under review.
import fs from 'node:fs';
import { groupBy } from '../../model/collections.ts';
import { type Environment, shortPath } from '../../model/environment.ts';
import type { KeyChange } from '../../model/plan.ts';
import { ok, type Refusal, refuse, refuseFor } from '../../model/result.ts';
import { type FoundSkill, ON, type Preference, type Review, type SettingsState } from '../../model/skill.ts';
import { diffKeys } from '../../settings/keys.ts';
import { checkSize, type Settings, type SettingsFile, type SettingsStore } from '../../settings/store.ts';
import { SAFE_ID, stateFilePath, workspacePath } from './paths.ts';
import {
  canBeKey,
  type Entry,
  parseState,
  readStateFile,
  type State,
  serializeState,
  toStateKeys,
  withTimestamps,
} from './state-file.ts';

/** Maka compares ids without regard to case. */
export const foldId = (id: string) => id.toLowerCase();

/** Schema 1 stored a preference under an id, and schema 2 under a ref. Only a ref has a colon. */
export const isLegacyKey = (key: string) => !key.includes(':');

export const hasSameFlags = (a: Preference, b: Preference) => a.enabled === b.enabled && a.pinned === b.pinned;

/** The state after migration, and the legacy ids that the user must still review. */
interface Preferences {
  state: State;
  reviews: readonly Review[];
  /** A copy's own entry, else its legacy id's, else the default. */
  entryFor(skill: FoundSkill): Entry;
}

/** The spellings of each legacy id in the state, by lower-case id. */
const groupLegacyKeys = (state: State) => groupBy([...state.entries.keys()].filter(isLegacyKey).sort(), foldId);

/**
 * Moves each legacy id to its copy where it has exactly one, and puts the ambiguous ones under review.
 * No copy's effective preference changes.
 */
export function migrate(stored: State, skills: readonly FoundSkill[]): Preferences {
  const legacyKeys = groupLegacyKeys(stored);
  const marked = groupBy(stored.markers, foldId);
  const ids = new Set([...legacyKeys.keys(), ...marked.keys()]);
  const concerned = ids.size > 0 ? skills.filter((skill) => skill.valid && ids.has(foldId(skill.id))) : [];
  const copiesById = groupBy(concerned, (skill) => foldId(skill.id));

  const legacyEntry = (id: string) => {
    const spellings = legacyKeys.get(foldId(id));
    return spellings && stored.entries.get(spellings.includes(id) ? id : (spellings[0] as string));
  };
  const entries = new Map(stored.entries);
  const markers: string[] = [];
  const reviews: Review[] = [];

  for (const id of [...ids].sort()) {
    const keys = legacyKeys.get(id) ?? [];
    const copies = copiesById.get(id) ?? [];
    const spelling = marked.get(id)?.[0] ?? keys[0] ?? id;
    const needsDismissal = marked.has(id) && copies.length < 2;
    const undecided = copies.filter(({ ref }) => !entries.has(ref));

    if (needsDismissal || (copies.length > 1 && undecided.length > 0)) {
      const { enabled, pinned } = legacyEntry(spelling) ?? ON;
      const progress = copies.map(({ ref }) => ({ ref, decided: entries.has(ref) }));
      reviews.push({ id: spelling, legacy: { enabled, pinned }, copies: progress, needsDismissal });
      if (SAFE_ID.test(spelling)) markers.push(...(marked.get(id) ?? [spelling]));
    } else if (copies.length > 0 && undecided.every(({ ref }) => canBeKey(ref))) {
      for (const copy of undecided) entries.set(copy.ref, legacyEntry(copy.id) ?? ON);
      for (const key of keys) entries.delete(key);
    }
  }

  const entryFor = (skill: FoundSkill) =>
    entries.get(skill.ref) ?? (skill.valid && ids.size > 0 ? legacyEntry(skill.id) : undefined) ?? ON;
  return { state: { ...stored, entries, markers }, reviews, entryFor };
}

/** Drops an id's legacy entry and its mark for review. */
export function withoutLegacyId(state: State, id: string): State {
  const entries = new Map(state.entries);
  for (const key of groupLegacyKeys(state).get(foldId(id)) ?? []) entries.delete(key);
  return { ...state, entries, markers: state.markers.filter((marker) => foldId(marker) !== foldId(id)) };
}

export interface MakaSettings extends Settings {
  file: SettingsFile;
  /** Absent where Maka cannot read the file. */
  preferences?: Preferences;
  bytes?: Buffer;
  skills: readonly FoundSkill[];
  /** The time stamp of each entry that is written. */
  now: string;
  /** The path of the workspace if it does not exist. It may be mistyped, so a plan says that it will be created. */
  missingWorkspace?: string;
}

const settingsFile = (env: Environment): SettingsFile => ({ layer: 'user', path: stateFilePath(env) });

function describeUnreadable(env: Environment, failure: Refusal & { isOnlyBom?: true }): SettingsState {
  const { reason, line, isOnlyBom } = failure;
  const path = stateFilePath(env);
  const message = `Maka disables every skill, because it cannot read its state file: ${failure.message}.`;
  const remedy = isOnlyBom
    ? `Save ${shortPath(env, path)} without its BOM, or let skilltop's doctor repair it.`
    : `Mend or remove ${shortPath(env, path)}. skilltop does not overwrite it.`;
  return { ok: false, path, reason, line, message, remedy, isOnlyBom };
}

/**
 * The settings with a new state. It is migrated again, which ends each review whose last copy has just been decided.
 */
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

export const diffStates = (before: State, after: State) => diffKeys(toStateKeys(before), toStateKeys(after));

/**
 * A copy without an entry falls back to the legacy entry of its id. Where a copy gains or loses its entry, these
 * unchanged keys put that fallback in the journal, since an undo needs it after the review has dropped it.
 */
function legacyFallbackKeys(present: State, next: State, skills: readonly FoundSkill[]): KeyChange[] {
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
  files: (env) => [settingsFile(env)],
  read(env, { skills }) {
    const file = settingsFile(env);
    const read = readStateFile(file.path);
    const missingWorkspace = fs.existsSync(workspacePath(env)) ? undefined : shortPath(env, workspacePath(env));
    const common = { file, skills, now: new Date().toISOString(), missingWorkspace };
    if (!read.ok) return { ...common, state: describeUnreadable(env, read) };
    return withState({ ...common, state: { ok: true }, bytes: read.value.bytes }, read.value.state);
  },
  apply: (earlier, { keys }) =>
    earlier.preferences ? withState(earlier, applyToState(earlier.preferences.state, keys)) : earlier,
  planWrite(_env, earlier, edit) {
    const { preferences, bytes, now, skills, state } = earlier;
    if (!state.ok) return refuseFor(state);
    const present = withTimestamps((preferences as Preferences).state, now);
    const next = withTimestamps(migrate(applyToState(present, edit.keys), skills).state, now);
    const after = serializeState(next, bytes);
    // A file that Maka refused would disable every skill, so each new one is read back by Maka's rules first.
    const check = parseState(after);
    if (!check.ok) return refuse('invalid_result', `Maka would refuse the new state file: ${check.message}.`);
    const keys = [...diffStates(present, next), ...legacyFallbackKeys(present, next, skills)];
    return checkSize('The state file', {
      path: edit.file.path,
      before: bytes,
      after,
      keys,
      mode: 0o600,
      folderMode: 0o700,
    });
  },
  /** An undo compares bytes only, and so would miss that the state file has become a link, which Maka refuses. */
  checkWritable({ path }) {
    const read = readStateFile(path);
    return read.ok || read.reason !== 'blocked_path'
      ? ok(true)
      : refuse(read.reason, `Maka cannot read its state file: ${read.message}.`);
  },
};
