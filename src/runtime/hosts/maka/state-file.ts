// Reads and writes Maka's skills-state.json, by Maka's own rules.
import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod/mini';
import { readIfPresent } from '../../disk/files.ts';
import { isRecord } from '../../model/collections.ts';
import { errorMessage, ok, type Result, refuse, refuseAtLine } from '../../model/result.ts';
import type { Preference } from '../../model/skill.ts';
import { excerpt } from '../../model/wording.ts';
import { lineOfKey, parseStrictJson } from '../../settings/json.ts';
import defer * as jsonEditor from '../../settings/json-edit.ts';
import { SAFE_ID } from './paths.ts';

/** One stored preference. Keys that skilltop does not know stay on the object, so that a write keeps them. */
export interface Entry extends Preference {
  updatedAt?: string;
}

export interface State {
  /** By ref, or by legacy id where the key has no colon. */
  entries: ReadonlyMap<string, Entry>;
  /** The legacy ids that are marked for review, from `migration.needsReview`. */
  markers: readonly string[];
  /** All other top-level keys, which a write keeps. */
  rest: Record<string, unknown>;
}

type StateFailure = 'invalid_json' | 'blocked_path' | 'read_failed';

const flag = z.boolean('must be true or false');
const updatedAt = z.optional(z.string('must be text'));
const entrySchemas = {
  1: z.object({ enabled: flag, updatedAt }, 'must be an object'),
  2: z.object({ enabled: flag, pinned: flag, updatedAt }, 'must be an object'),
};
const fileSchema = z.object(
  {
    schemaVersion: z.literal([1, 2], 'must be 1 or 2, without quotes'),
    // Not z.record, which hides a key named __proto__.
    skills: z.custom<Record<string, Entry>>(isRecord, 'must be an object'),
  },
  'must be an object',
);
const markersSchema = z.optional(
  z.array(z.string('must be an id').check(z.regex(SAFE_ID, 'is not an id that Maka accepts')), 'must be a list'),
);

// biome-ignore lint/suspicious/noControlCharactersInRegex: Maka refuses a key that holds one
const KEY = /^(?!(?:__proto__|constructor|prototype)$)[^\x00-\x1F\x7F]{1,512}$/;

export const canBeKey = (key: string) => KEY.test(key);

/** Parses as Maka does: one fault anywhere makes the whole file unreadable. */
export function parseState(bytes: Buffer | undefined): Result<State, 'invalid_json'> {
  if (!bytes) return ok({ entries: new Map(), markers: [], rest: {} });
  const json = parseStrictJson(bytes);
  if (!json.ok) return json;
  const fault = (at: readonly PropertyKey[], error?: z.core.$ZodError) => {
    const [issue] = error?.issues ?? [];
    const key = [...at, ...(issue?.path ?? [])];
    const name = key.length > 0 ? excerpt(key.join('.'), 100) : 'its content';
    const line = lineOfKey(bytes.toString(), key);
    return refuseAtLine(
      'invalid_json',
      `${name} (line ${line}) ${issue?.message ?? 'is not a key that Maka accepts'}`,
      line,
    );
  };

  const file = fileSchema.safeParse(json.value);
  if (!file.success) return fault([], file.error);
  const { schemaVersion, skills } = file.data;
  const entries = new Map<string, Entry>();
  for (const [key, entry] of Object.entries(skills)) {
    if (!canBeKey(key)) return fault(['skills', key]);
    const { error } = entrySchemas[schemaVersion].safeParse(entry);
    if (error) return fault(['skills', key], error);
    entries.set(key, schemaVersion === 1 ? { ...entry, pinned: false } : entry);
  }

  const { schemaVersion: _version, skills: _skills, ...rest } = json.value as Record<string, unknown>;
  const markers = markersSchema.safeParse(isRecord(rest.migration) ? rest.migration.needsReview : undefined);
  if (!markers.success) return fault(['migration', 'needsReview'], markers.error);
  return ok({ entries, markers: markers.data ?? [], rest });
}

type StateRead = Result<{ state: State; bytes: Buffer | undefined }, StateFailure> & { isOnlyBom?: true };

export function readStateFile(file: string): StateRead {
  let bytes: Buffer | undefined;
  try {
    const folder = fs.lstatSync(path.dirname(file), { throwIfNoEntry: false });
    if (folder && !folder.isDirectory()) {
      return refuse(
        'blocked_path',
        `.maka is ${folder.isSymbolicLink() ? 'a link' : 'a file'}, and must be a real folder`,
      );
    }
    const stats = fs.lstatSync(file, { throwIfNoEntry: false });
    if (stats && !stats.isFile()) {
      return refuse(
        'blocked_path',
        stats.isSymbolicLink() ? 'it is a link, and must be a real file' : 'it is not a regular file',
      );
    }
    bytes = readIfPresent(file);
  } catch (error) {
    return refuse('read_failed', errorMessage(error));
  }
  const state = parseState(bytes);
  if (state.ok) return ok({ state: state.value, bytes });
  const isOnlyBom = bytes?.toString('utf8', 0, 3) === '\uFEFF' && parseState(bytes.subarray(3)).ok;
  return isOnlyBom ? { ...state, isOnlyBom } : state;
}

/**
 * The part of the state that skilltop changes, in the shape in which the journal records it: each id under review is a
 * key of its own.
 */
type StateKeys = {
  skills: Record<string, Entry>;
  migration: { needsReview: Record<string, true> };
};

export const toStateKeys = (state: State): StateKeys => ({
  skills: Object.fromEntries(state.entries),
  migration: { needsReview: Object.fromEntries(state.markers.map((id) => [id, true])) },
});

/** Gives a time stamp to each entry that lacks one, as schema 2 requires. */
export const withTimestamps = (state: State, now: string): State => ({
  ...state,
  entries: new Map(
    [...state.entries].map(([key, entry]) => [
      key,
      entry.updatedAt === undefined ? { ...entry, updatedAt: now } : entry,
    ]),
  ),
});

const byName = (a: string, b: string) => a.localeCompare(b);

/** The value of the `migration` key, with the present marks for review and any keys that skilltop does not know. */
function buildMigration({ markers, rest: { migration } }: State): unknown {
  const { needsReview: _old, ...others } = isRecord(migration) ? migration : {};
  if (markers.length > 0) return { ...others, needsReview: [...new Set(markers)].sort(byName) };
  if (!isRecord(migration)) return migration;
  return Object.keys(others).length > 0 ? others : undefined;
}

/** Schema v2, laid out as Maka writes it. */
export function serializeState(state: State, previous: Buffer | undefined): Buffer {
  const { migration: _old, ...unknown } = state.rest;
  const skills = Object.fromEntries([...state.entries].sort(([a], [b]) => byName(a, b)));
  const text = JSON.stringify({ schemaVersion: 2, skills, migration: buildMigration(state), ...unknown }, null, 2);
  return Buffer.from(`${previous ? jsonEditor.keepSpelling(previous.toString(), text) : text}\n`);
}
