// Takes one change back from a state file that has been written since. It goes by what each copy's preference was, and
// not by the file's keys, since a time stamp or the end of a review moves those without changing any preference.

import type { KeyChange } from '../../changes/plan.ts';
import { groupBy } from '../../collections.ts';
import { type FoundSkill, ON, type Preference } from '../../model/skill.ts';
import { ok, type Result } from '../../result.ts';
import { changesValue, keyConflict } from '../../settings/keys.ts';
import { foldId, hasSameFlags, isLegacyKey } from './preferences.ts';
import type { Entry, State } from './state-file.ts';

const FLAGS = ['enabled', 'pinned'] as const;

const idOfRef = (ref: string) => foldId(ref.split(':').slice(2).join(':'));

/** What one change did to one entry: `whole` where it made or dropped it, else its `fields`. */
interface EntryChange {
  key: string;
  whole?: KeyChange;
  fields: readonly KeyChange[];
}

/** The values that the entry had before the change, as far as the journal has them. */
const earlierValuesOf = ({ whole, fields }: EntryChange): Partial<Entry> =>
  (whole?.before as Entry | undefined) ?? Object.fromEntries(fields.map(({ path, before }) => [path[2], before]));

export function restoreState(state: State, skills: readonly FoundSkill[], keys: readonly KeyChange[]): Result<State> {
  const byEntry = groupBy(
    keys.filter(({ path }) => path[0] === 'skills'),
    ({ path }) => path[1] as string,
  );
  const changes = Array.from(byEntry, ([key, all]): EntryChange => {
    return { key, whole: all.find(({ path }) => path.length === 2), fields: all.filter(({ path }) => path.length > 2) };
  });
  const legacyChanges = changes.filter(({ key }) => isLegacyKey(key));
  const markerChanges = keys.filter(({ path }) => path[0] === 'migration');
  const draft = new Draft(state, skills);

  for (const { key, whole } of legacyChanges) if (whole?.before) draft.addLegacy(key, whole.before as Entry);
  for (const { path, before } of markerChanges) if (before) draft.markers.add(path[2] as string);

  const earlierDefaults = new Map(legacyChanges.map((change) => [foldId(change.key), change]));
  for (const change of changes.filter(({ key }) => !isLegacyKey(key))) {
    const { key, whole } = change;
    const present = draft.entries.get(key);
    if (!whole) draft.restoreFlags(change);
    else if (whole.after) draft.withdrawDecision(key, whole.after as Entry, earlierDefaults.get(idOfRef(key)));
    else if (!present) draft.entries.set(key, whole.before as Entry);
    else if (!hasSameFlags(present, whole.before as Entry))
      return keyConflict({ path: whole.path }, { enabled: present.enabled, pinned: present.pinned });
  }

  // A review that the change reopened ends again only if no copy would lose its default by that.
  for (const { key, whole } of legacyChanges) if (whole?.after && draft.isDecided(key)) draft.entries.delete(key);
  for (const { path, after } of markerChanges)
    if (after && draft.isDecided(path[2] as string)) draft.markers.delete(path[2] as string);
  return ok({ ...state, entries: draft.entries, markers: [...draft.markers] });
}

class Draft {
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

  isDecided(id: string): boolean {
    return (this.#copies.get(foldId(id)) ?? []).every(({ ref }) => this.entries.has(ref));
  }

  #legacyOf(ref: string): Entry | undefined {
    return this.entries.get(this.#legacyKeys.get(idOfRef(ref)) ?? '');
  }

  /** A flag has two values, so it is either as the change left it or back already. */
  restoreFlags(change: EntryChange): void {
    const present = this.entries.get(change.key) ?? this.#legacyOf(change.key) ?? ON;
    const restored = { ...present, ...earlierValuesOf({ ...change, fields: change.fields.filter(changesValue) }) };
    if (!hasSameFlags(restored, present)) this.entries.set(change.key, restored);
  }

  /** Takes back the first entry of a copy, which had a legacy default before it, or else was on. */
  withdrawDecision(ref: string, decided: Entry, legacy: EntryChange | undefined): void {
    const present = this.entries.get(ref);
    if (!present) return;
    const earlier: Entry = { ...ON, ...(legacy && earlierValuesOf(legacy)) };
    const flipped = FLAGS.filter((flag) => decided[flag] !== earlier[flag]);
    const restored: Entry & Preference = { ...present };
    for (const flag of flipped) restored[flag] = earlier[flag];
    const isBackAlready = flipped.length > 0 && hasSameFlags(restored, present);
    if (isBackAlready) return;

    const hasMoreToSay = !hasSameFlags(restored, earlier) || Object.keys(present).length > Object.keys(decided).length;
    const id = idOfRef(ref);
    const canReopen = legacy && !this.#legacyOf(ref) && (this.#copies.get(id)?.length ?? 0) > 1 && this.isDecided(id);
    if (canReopen && !hasMoreToSay) {
      this.addLegacy(legacy.key, earlier);
      this.markers.add(legacy.key);
    }
    if (hasMoreToSay || !hasSameFlags(this.#legacyOf(ref) ?? ON, earlier)) this.entries.set(ref, restored);
    else this.entries.delete(ref);
  }
}
