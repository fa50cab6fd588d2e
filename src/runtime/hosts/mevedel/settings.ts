// mevedel's settings and switches: one state file, which lists the real paths of the disabled skills as a Lisp form.

import { isUtf8 } from 'node:buffer';
import fs from 'node:fs';
import { readIfPresent } from '../../disk/files.ts';
import { type Environment, shortPath } from '../../model/environment.ts';
import { errorMessage, ok, type Refusal, type Result, refuse, refuseAtLine, refuseFor } from '../../model/result.ts';
import { type FoundSkill, OFF, ON, realFileOf, type SettingsState } from '../../model/skill.ts';
import { lineAt } from '../../scan/frontmatter.ts';
import { pendingKeys } from '../../settings/keys.ts';
import {
  checkTextEdit,
  describeUtf16,
  type KeyEdit,
  type Settings,
  type SettingsFile,
  type SettingsStore,
  SIGNATURE,
} from '../../settings/store.ts';
import type { Switches } from '../description.ts';
import { stateFilePath } from './outline.ts';

interface MevedelSettings extends Settings {
  file: SettingsFile;
  disabled: ReadonlySet<string>;
}

/** How the state file names a skill. */
const stateKey = (skill: FoundSkill) => `file:${realFileOf(skill)}`;

const settingsFile = (env: Environment): SettingsFile => ({ layer: 'user', path: stateFilePath(env) });

/** Applies an edit to the list. An edit treats the list as a set, with one key for each disabled skill. */
function applyToList(disabled: ReadonlySet<string>, keys: KeyEdit['keys']): Set<string> {
  const next = new Set(disabled);
  for (const { path, after } of keys) next[after ? 'add' : 'delete'](path[1] as string);
  return next;
}

export const settings: SettingsStore<MevedelSettings> = {
  files: (env) => [settingsFile(env)],
  read(env) {
    const file = settingsFile(env);
    const read = readStateFile(file.path);
    return read.ok
      ? { file, disabled: read.value.state.keys, state: { ok: true } }
      : { file, disabled: new Set(), state: describeUnreadable(env, read) };
  },
  apply: (earlier, { keys }) => ({ ...earlier, disabled: applyToList(earlier.disabled, keys) }),
  planWrite(env, _settings, { file, keys: wanted }) {
    const read = readStateFile(file.path);
    if (!read.ok) return refuseFor(describeUnreadable(env, read));
    const { state, bytes } = read.value;
    const keys = pendingKeys(wanted, ([, key = '']) => state.keys.has(key) || undefined);
    if (!keys.ok) return keys;
    const after = serializeState({ ...state, keys: applyToList(state.keys, keys.value) });
    return checkTextEdit('The state file', { path: file.path, before: bytes, after, keys: keys.value });
  },
};

export const switches: Switches<MevedelSettings> = {
  covers: { what: 'the real file', keyOf: stateKey },
  stateOf:
    ({ disabled }) =>
    (skill) =>
      disabled.size > 0 && disabled.has(stateKey(skill)) ? OFF : ON,
  edit({ settings: { file, disabled } }, { action, targets }) {
    const disables = action === 'disable';
    const changed = [...new Set(targets.map(stateKey))].filter((key) => disabled.has(key) !== disables);
    const keys = changed.map((key) => ({ path: ['disabled-keys', key], [disables ? 'after' : 'before']: true }));
    return ok([{ file, keys, skillFiles: targets.map(realFileOf) }]);
  },
};

const NEW_STATE: State = {
  head: `;; ${SIGNATURE} mevedel leaves out the skills listed here.\n`,
  tail: '\n',
  keys: new Set(),
};

function readStateFile(file: string): Result<{ state: State; bytes: Buffer | undefined }> {
  try {
    const bytes = readIfPresent(file);
    if (bytes) {
      const state = parseState(bytes);
      if (state.ok) return ok({ state: state.value, bytes });
      const wide = describeUtf16(bytes);
      return wide ? refuse(state.reason, wide) : state;
    }
    // A broken link is refused, since a write would replace it with a file.
    if (fs.lstatSync(file, { throwIfNoEntry: false }))
      return refuse('blocked_path', `it is a link to ${fs.readlinkSync(file)}, which leads nowhere`);
    return ok({ state: NEW_STATE, bytes });
  } catch (error) {
    return refuse('read_failed', errorMessage(error));
  }
}

function describeUnreadable(env: Environment, { reason, message, line }: Refusal) {
  const path = stateFilePath(env);
  return {
    ok: false,
    path,
    reason,
    line,
    message: `Every skill is shown as enabled, because skilltop cannot read mevedel's state file: ${message}.`,
    remedy: `Mend or remove ${shortPath(env, path)}. skilltop does not overwrite it.`,
  } satisfies SettingsState;
}

/** The state file: comment lines, and then `(:disabled-keys ("KEY" ...))` or `(:disabled-keys nil)`. */
interface State {
  /** What stands before and after the form, kept as it is. */
  head: string;
  tail: string;
  keys: ReadonlySet<string>;
}

// The tokens of the form. No pattern repeats a group, since millions of repeats would overflow the stack.
const BOM = /\uFEFF/y;
const COMMENT = /;[^\n]*\n/y;
const OPENING = /\([ \t\r\n]*:disabled-keys(?=[ \t\r\n(])/y;
const NIL = /nil/y;
const LIST_START = /\(/y;
const CLOSING = /\)/y;
const SPACE = /[ \t\r\n]*/y;
const QUOTE = /"/y;
// Lisp has many more escapes. A file with one of those is refused, since a wrong guess would rewrite someone's key.
const STRING_PART = /[^"\\]+|\\["\\nrtf]/y;

const ESCAPED: Record<string, string> = { n: '\n', r: '\r', t: '\t', f: '\f' };
const ESCAPES: Record<string, string> = { '\n': 'n', '\r': 'r' };

const unquoted = (literal: string) => literal.slice(1, -1).replace(/\\(.)/g, (_, code) => ESCAPED[code] ?? code);
const quoted = (key: string) => `"${key.replace(/["\\\n\r]/g, (character) => `\\${ESCAPES[character] ?? character}`)}"`;

/** Parses the one form that a state file holds, and no other Lisp. A refusal names the line at fault. */
export function parseState(bytes: Buffer): Result<State, 'invalid_state'> {
  if (!isUtf8(bytes)) return refuse('invalid_state', 'it is not saved as UTF-8');
  const text = bytes.toString();
  if (text.trim() === '') return refuse('invalid_state', 'it is empty');
  if (text.startsWith(';') && text.includes('\r') && !text.includes('\n'))
    return refuse('invalid_state', 'its lines end in a bare CR');
  let at = 0;
  function take(pattern: RegExp): string | undefined {
    pattern.lastIndex = at;
    const match = pattern.exec(text)?.[0];
    at += match?.length ?? 0;
    return match;
  }
  function next(pattern: RegExp): string | undefined {
    take(SPACE);
    return take(pattern);
  }
  const expected = (what: string) =>
    refuseAtLine('invalid_state', `line ${lineAt(text, at)} should have ${what}`, lineAt(text, at));

  function nextString(): string | undefined {
    if (!next(QUOTE)) return undefined;
    const start = at - 1;
    while (take(STRING_PART));
    if (take(QUOTE)) return text.slice(start, at);
    at = start;
    return undefined;
  }

  take(BOM);
  while (next(COMMENT));
  const head = text.slice(0, at);
  if (!take(OPENING)) return expected('a comment or (:disabled-keys');
  const keys = new Set<string>();
  if (!next(NIL)) {
    if (!next(LIST_START)) return expected('nil or a list of keys');
    for (let literal = nextString(); literal; literal = nextString()) keys.add(unquoted(literal));
    if (!next(CLOSING)) return expected('a plain string or the end of the list');
  }
  if (!next(CLOSING)) return expected('the closing parenthesis after the keys');
  const tail = take(SPACE) ?? '';
  return at === text.length ? ok({ head, tail, keys }) : expected('nothing after the form');
}

export function serializeState({ head, tail, keys }: State): Buffer {
  // Emacs sorts by code point, as UTF-8 bytes do and JavaScript's strings do not.
  const sorted = [...keys].map((key) => Buffer.from(key)).sort(Buffer.compare);
  const list = sorted.length > 0 ? `(${sorted.map((key) => quoted(key.toString())).join(' ')})` : 'nil';
  return Buffer.from(`${head}(:disabled-keys ${list})${tail}`);
}
