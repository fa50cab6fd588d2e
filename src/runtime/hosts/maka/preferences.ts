import { groupBy } from '../../collections.ts';
import { type FoundSkill, ON, type Preference, type Review } from '../../model/skill.ts';
import { SAFE_ID } from './places.ts';
import { canBeKey, type Entry, type State } from './state-file.ts';

/** Maka compares ids without regard to case. */
export const foldId = (id: string) => id.toLowerCase();

/** Schema 1 went by ids, which have no colon. */
export const isLegacyKey = (key: string) => !key.includes(':');

export const hasSameFlags = (a: Preference, b: Preference) => a.enabled === b.enabled && a.pinned === b.pinned;

export interface Preferences {
  state: State;
  reviews: readonly Review[];
  /** A copy's own entry, else its legacy id's, else the default. */
  of(skill: FoundSkill): Entry;
}

const legacyKeysOf = (state: State) => groupBy([...state.entries.keys()].filter(isLegacyKey).sort(), foldId);

/**
 * Moves each legacy id to its copy where it has exactly one, and puts the ambiguous ones under review.
 * No copy's effective preference changes.
 */
export function migrate(stored: State, skills: readonly FoundSkill[]): Preferences {
  const legacyKeys = legacyKeysOf(stored);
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
      const decided = copies.map(({ ref }) => ({ ref, decided: entries.has(ref) }));
      reviews.push({ id: spelling, legacy: { enabled, pinned }, copies: decided, needsDismissal });
      if (SAFE_ID.test(spelling)) markers.push(...(marked.get(id) ?? [spelling]));
    } else if (copies.length > 0 && undecided.every(({ ref }) => canBeKey(ref))) {
      for (const copy of undecided) entries.set(copy.ref, legacyEntry(copy.id) ?? ON);
      for (const key of keys) entries.delete(key);
    }
  }

  const of = (skill: FoundSkill) =>
    entries.get(skill.ref) ?? (skill.valid && ids.size > 0 ? legacyEntry(skill.id) : undefined) ?? ON;
  return { state: { ...stored, entries, markers }, reviews, of };
}

/** Drops the legacy default and the marker of an id. */
export function withoutLegacyId(state: State, id: string): State {
  const entries = new Map(state.entries);
  for (const key of legacyKeysOf(state).get(foldId(id)) ?? []) entries.delete(key);
  return { ...state, entries, markers: state.markers.filter((marker) => foldId(marker) !== foldId(id)) };
}
