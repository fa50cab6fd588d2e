import { keepSpelling } from '../../changes/json-spelling.ts';
import { isRecord } from '../../collections.ts';
import type { Entry, State } from './state-file.ts';

/** The part of the state that skilltop changes, as keys. Markers are a set, so that each id is a key of its own. */
type StateKeys = {
  skills: Record<string, Entry>;
  migration: { needsReview: Record<string, true> };
};

export const keysOf = (state: State): StateKeys => ({
  skills: Object.fromEntries(state.entries),
  migration: { needsReview: Object.fromEntries(state.markers.map((id) => [id, true])) },
});

/** Schema v2 wants a time on every entry. */
export const dated = (state: State, now: string): State => ({
  ...state,
  entries: new Map(
    [...state.entries].map(([key, entry]) => [
      key,
      entry.updatedAt === undefined ? { ...entry, updatedAt: now } : entry,
    ]),
  ),
});

const byName = (a: string, b: string) => a.localeCompare(b);

function migrationOf({ markers, rest: { migration } }: State): unknown {
  const { needsReview: _old, ...others } = isRecord(migration) ? migration : {};
  if (markers.length > 0) return { ...others, needsReview: [...new Set(markers)].sort(byName) };
  if (!isRecord(migration)) return migration;
  return Object.keys(others).length > 0 ? others : undefined;
}

/** Schema v2, laid out as Maka writes it. */
export function serializeState(state: State, previous: Buffer | undefined): Buffer {
  const { migration: _old, ...unknown } = state.rest;
  const skills = Object.fromEntries([...state.entries].sort(([a], [b]) => byName(a, b)));
  const text = JSON.stringify({ schemaVersion: 2, skills, migration: migrationOf(state), ...unknown }, null, 2);
  return Buffer.from(`${previous ? keepSpelling(previous.toString(), text) : text}\n`);
}
