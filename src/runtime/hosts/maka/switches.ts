import { groupBy } from '../../model/collections.ts';
import type { KeyChange } from '../../model/plan.ts';
import { ok, type Result, refuse } from '../../model/result.ts';
import { type FoundSkill, OFF, ON, type Preference } from '../../model/skill.ts';
import { listedInFull } from '../../model/wording.ts';
import { changesValue, keyConflict } from '../../settings/keys.ts';
import type { Switches, SwitchRequest } from '../description.ts';
import { diffStates, foldId, hasSameFlags, isLegacyKey, type MakaSettings, withoutLegacyId } from './settings.ts';
import { canBeKey, type Entry, type State, withTimestamps } from './state-file.ts';

/** What each action sets. `keep` and `dismiss` store the present preference as it is. */
const FLAGS_BY_ACTION: Partial<Record<SwitchRequest['action'], Partial<Preference>>> = {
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
      const preference = preferences.entryFor(skill);
      const needsReview = underReview.size > 0 && underReview.has(skill.ref);
      // Only the two flags are taken, since a stored entry may hold any other key.
      return { enabled: preference.enabled, pinned: preference.pinned, needsReview };
    };
  },

  edit({ settings: { file, preferences, now } }, { action, targets, reviewed }) {
    if (!preferences) return ok([]);
    const { state } = preferences;
    const keys = targets
      .filter(({ ref }) => canBeKey(ref))
      .flatMap((skill): KeyChange | [] => {
        const [before, present] = [state.entries.get(skill.ref), preferences.entryFor(skill)];
        const after = { ...present, ...FLAGS_BY_ACTION[action], updatedAt: now };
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
    // Keeping seems to change nothing, but a copy out of sight loses the old value that it would have followed.
    const keeps = requests.some(({ action, targets }) => action === 'keep' && targets.length > 1);
    const forgotten = before.reviews.filter(
      ({ id, legacy }) => keeps && !pending.has(foldId(id)) && !hasSameFlags(legacy, ON),
    );
    const { missingWorkspace } = before.settings;
    const notes = [
      endedUnasked.length > 0 && `That ends the review of ${listedInFull(endedUnasked)}.`,
      forgotten.length > 0 &&
        `A copy of ${listedInFull(forgotten.map(({ id }) => id))} in any other root will start enabled and unpinned.`,
      stuck.length > 0 &&
        `${listedInFull(stuck.map(({ id }) => id))} stays under review until dismissed: another project may hold a copy.`,
      missingWorkspace && `Maka has no workspace at ${missingWorkspace} yet, so this makes it.`,
    ];
    return { endsReviews: ended.map(foldId), notes: notes.filter((note) => typeof note === 'string') };
  },

  invert({ settings: { preferences, skills, now } }, keys) {
    if (!preferences) return ok([]);
    const present = withTimestamps(preferences.state, now);
    const restored = restoreState(present, skills, keys);
    return restored.ok ? ok(diffStates(present, restored.value)) : restored;
  },
};

const FLAG_NAMES = ['enabled', 'pinned'] as const;

const idOfRef = (ref: string) => foldId(ref.split(':').slice(2).join(':'));

/** What one change did to one entry. `whole` is set if it added or removed the entry, and `fields` otherwise. */
interface EntryChange {
  key: string;
  whole?: KeyChange;
  fields: readonly KeyChange[];
}

/** The values that the entry had before the change, as far as the journal has them. */
const valuesBefore = ({ whole, fields }: EntryChange): Partial<Entry> =>
  (whole?.before as Entry | undefined) ?? Object.fromEntries(fields.map(({ path, before }) => [path[2], before]));

/**
 * Takes one change back from a state file that has been written since. It restores each copy's preference and not the
 * file's keys, since a time stamp or the end of a review changes keys without changing any preference.
 */
function restoreState(state: State, skills: readonly FoundSkill[], keys: readonly KeyChange[]): Result<State> {
  const byEntry = groupBy(
    keys.filter(({ path }) => path[0] === 'skills'),
    ({ path }) => path[1] as string,
  );
  const changes = Array.from(byEntry, ([key, all]): EntryChange => {
    return { key, whole: all.find(({ path }) => path.length === 2), fields: all.filter(({ path }) => path.length > 2) };
  });
  const legacyChanges = changes.filter(({ key }) => isLegacyKey(key));
  const markerChanges = keys.filter(({ path }) => path[0] === 'migration');
  const draft = new RestoredState(state, skills);

  for (const { key, whole } of legacyChanges) if (whole?.before) draft.addLegacy(key, whole.before as Entry);
  for (const { path, before } of markerChanges) if (before) draft.markers.add(path[2] as string);

  const legacyChangesById = new Map(legacyChanges.map((change) => [foldId(change.key), change]));
  for (const change of changes.filter(({ key }) => !isLegacyKey(key))) {
    const { key, whole } = change;
    const present = draft.entries.get(key);
    if (!whole) draft.restoreFlags(change);
    else if (whole.after) draft.withdrawEntry(key, whole.after as Entry, legacyChangesById.get(idOfRef(key)));
    else if (!present) draft.entries.set(key, whole.before as Entry);
    else if (!hasSameFlags(present, whole.before as Entry))
      return keyConflict({ path: whole.path }, { enabled: present.enabled, pinned: present.pinned });
  }

  // If the change reopened a review, end it again, unless some copy still relies on the legacy entry.
  for (const { key, whole } of legacyChanges) if (whole?.after && draft.isDecided(key)) draft.entries.delete(key);
  for (const { path, after } of markerChanges)
    if (after && draft.isDecided(path[2] as string)) draft.markers.delete(path[2] as string);
  return ok({ ...state, entries: draft.entries, markers: [...draft.markers] });
}

/** A state that is being restored, one entry at a time. */
class RestoredState {
  readonly entries: Map<string, Entry>;
  readonly markers: Set<string>;
  readonly #copies: Map<string, FoundSkill[]>;
  readonly #legacyKeys: Map<string, string>;

  constructor({ entries, markers }: State, skills: readonly FoundSkill[]) {
    this.entries = new Map(entries);
    this.markers = new Set(markers);
    this.#copies = groupBy(
      skills.filter(({ valid }) => valid),
      ({ id }) => foldId(id),
    );
    this.#legacyKeys = new Map([...entries.keys()].filter(isLegacyKey).map((key) => [foldId(key), key]));
  }

  addLegacy(key: string, entry: Entry): void {
    if (!this.entries.has(key)) this.entries.set(key, entry);
    this.#legacyKeys.set(foldId(key), key);
  }

  /** Whether every copy of an id has an entry of its own. */
  isDecided(id: string): boolean {
    return (this.#copies.get(foldId(id)) ?? []).every(({ ref }) => this.entries.has(ref));
  }

  #legacyEntry(ref: string): Entry | undefined {
    return this.entries.get(this.#legacyKeys.get(idOfRef(ref)) ?? '');
  }

  /** Puts back the flags that the change flipped. A flag has two values, so no later edit can conflict with this. */
  restoreFlags(change: EntryChange): void {
    const present = this.entries.get(change.key) ?? this.#legacyEntry(change.key) ?? ON;
    const restored = { ...present, ...valuesBefore({ ...change, fields: change.fields.filter(changesValue) }) };
    if (!hasSameFlags(restored, present)) this.entries.set(change.key, restored);
  }

  /** Takes back an entry that the change added. Before it, the copy followed its legacy entry, or else was enabled. */
  withdrawEntry(ref: string, decided: Entry, legacy: EntryChange | undefined): void {
    const present = this.entries.get(ref);
    if (!present) return;
    const earlier: Entry = { ...ON, ...(legacy && valuesBefore(legacy)) };
    const flipped = FLAG_NAMES.filter((flag) => decided[flag] !== earlier[flag]);
    const restored: Entry = { ...present };
    for (const flag of flipped) restored[flag] = earlier[flag];
    const isBackAlready = flipped.length > 0 && hasSameFlags(restored, present);
    if (isBackAlready) return;

    const wasEditedSince =
      !hasSameFlags(restored, earlier) || Object.keys(present).length > Object.keys(decided).length;
    const id = idOfRef(ref);
    // If this entry ended a review, the review comes back, together with the legacy entry that it dropped.
    const canReopen =
      legacy && !this.#legacyEntry(ref) && (this.#copies.get(id)?.length ?? 0) > 1 && this.isDecided(id);
    if (canReopen && !wasEditedSince) {
      this.addLegacy(legacy.key, earlier);
      this.markers.add(legacy.key);
    }
    if (wasEditedSince || !hasSameFlags(this.#legacyEntry(ref) ?? ON, earlier)) this.entries.set(ref, restored);
    else this.entries.delete(ref);
  }
}
