// niwa's settings and switches: a state file in each project, which lists the disabled skills as a Lisp form.

import { isUtf8 } from 'node:buffer';
import fs from 'node:fs';
import { readIfPresent } from '../../disk/files.ts';
import { briefPath, type Environment } from '../../model/environment.ts';
import { errorMessage, ok, type Refusal, type Result, refuse, refuseAtLine, refuseFor } from '../../model/result.ts';
import { type Discovery, type FoundSkill, OFF, ON, realFileOf, type SettingsState } from '../../model/skill.ts';
import { listed } from '../../model/wording.ts';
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
import { dataOf } from './discovery.ts';
import { FORMER_FOLDER, findWorkspace, formerStateFileIn, LABEL, OWN_FOLDER, stateFileIn } from './outline.ts';

interface NiwaSettings extends Settings {
  /** Absent outside a project. */
  file?: SettingsFile;
  disabled: ReadonlySet<string>;
}

/** The project's state file, and then mevedel's. niwa reads none of those, but the journal may hold changes to them. */
function findFiles(env: Environment): SettingsFile[] {
  const project = findWorkspace(env);
  const former = { layer: 'former', path: formerStateFileIn(env.home) };
  if (project === undefined) return [former];
  const own = { layer: 'project', path: stateFileIn(project), project };
  return project === env.home ? [own, former] : [own, former, { ...former, path: formerStateFileIn(project), project }];
}

/** Applies an edit to the list. An edit treats the list as a set, with one key for each disabled skill. */
function applyToList(disabled: ReadonlySet<string>, keys: KeyEdit['keys']): Set<string> {
  const next = new Set(disabled);
  for (const { path, after } of keys) next[after ? 'add' : 'delete'](path[1] as string);
  return next;
}

const isListed = (keys: ReadonlySet<string>, skill: FoundSkill) => keys.size > 0 && keys.has(dataOf(skill).key ?? '');

/** Names the skills that a state file of mevedel's has off and niwa does not, also once they have moved to `.niwa`. */
function noteOnFormerFile(
  env: Environment,
  file: string,
  { skills, unseen }: Discovery,
  disabled: ReadonlySet<string>,
) {
  const read = readStateFile(file);
  if (read.ok && read.value.state.keys.size === 0) return [];
  const ignored = `mevedel is now called ${LABEL}, and no longer reads ${briefPath(env, file)}`;
  const remedy = (what: string) => `Disable ${what} again in each project, and then delete that file.`;
  if (!read.ok) return `${ignored}. ${remedy('the skills that it lists')}`;
  const moved = (key: string) => key.replace(`${FORMER_FOLDER}/skills/`, `${OWN_FOLDER}/skills/`);
  const keys = new Set([...read.value.state.keys].flatMap((key) => [key, moved(key)]));
  const isLost = (skill: FoundSkill) =>
    skill.valid && !isListed(disabled, skill) && (isListed(keys, skill) || keys.has(`file:${realFileOf(skill)}`));
  const names = [...skills.filter(isLost), ...unseen.filter(({ path }) => keys.has(`file:${path}`))].map(
    ({ name }) => name,
  );
  if (names.length === 0) return [];
  return `${ignored}, which had ${listed(names, 20)} off. ${remedy(names.length > 1 ? 'them' : 'it')}`;
}

export const settings: SettingsStore<NiwaSettings> = {
  files: findFiles,
  read(env, discovery) {
    const files = findFiles(env);
    const file = files.find(({ layer }) => layer === 'project');
    const read = file && readStateFile(file.path);
    if (file && read?.ok === false) return { file, disabled: new Set(), state: describeUnreadable(env, file, read) };
    const disabled = read?.ok ? read.value.state.keys : NEW_STATE.keys;
    const notes = files.flatMap((each) => (each === file ? [] : noteOnFormerFile(env, each.path, discovery, disabled)));
    return { file, disabled, state: { ok: true }, notes: notes.length > 0 ? notes : undefined };
  },
  apply: (earlier, { keys }) => ({ ...earlier, disabled: applyToList(earlier.disabled, keys) }),
  planWrite(env, _settings, { file, keys: wanted }) {
    const read = readStateFile(file.path);
    if (!read.ok) return refuseFor(describeUnreadable(env, file, read));
    const { state, bytes } = read.value;
    const keys = pendingKeys(wanted, ([, key = '']) => state.keys.has(key) || undefined);
    if (!keys.ok) return keys;
    const after = serializeState({ ...state, keys: applyToList(state.keys, keys.value) });
    return checkTextEdit('The state file', { path: file.path, before: bytes, after, keys: keys.value });
  },
};

const ONLY_IN_PROJECTS = refuse(
  'no_project',
  `${LABEL} keeps its switches in each project, and there is no project here.`,
  "Do this in the project's folder.",
);

export const switches: Switches<NiwaSettings> = {
  covers: { what: 'the real file', keyOf: (skill) => dataOf(skill).key },
  stateOf:
    ({ disabled }) =>
    (skill) =>
      isListed(disabled, skill) ? OFF : ON,
  edit({ settings: { file, disabled } }, { action, targets }) {
    const disables = action === 'disable';
    const named = new Set(targets.flatMap((skill) => dataOf(skill).key ?? []));
    const changed = [...named].filter((key) => disabled.has(key) !== disables);
    if (changed.length === 0) return ok([]);
    const keys = changed.map((key) => ({ path: ['disabled-keys', key], [disables ? 'after' : 'before']: true }));
    return file ? ok([{ file, keys }]) : ONLY_IN_PROJECTS;
  },
  whyNoEffect(_before, _after, { action, targets }) {
    const unplaced = action === 'disable' && targets.find(({ bodiless }) => bodiless);
    if (!unplaced) return undefined;
    const cause = `${LABEL} switches ${unplaced.name} by the path of its file, and skilltop did not find where ${LABEL} is installed.`;
    return refuse('no_effect', cause, `Switch it in ${LABEL}, or add ${LABEL}'s folder to EMACSLOADPATH.`);
  },
};

const NEW_STATE: State = {
  head: `;; ${SIGNATURE} ${LABEL} leaves out the skills listed here.\n`,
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

function describeUnreadable(env: Environment, { path }: SettingsFile, { reason, message, line }: Refusal) {
  return {
    ok: false,
    path,
    reason,
    line,
    message: `Every skill is shown as enabled, because skilltop cannot read ${LABEL}'s state file: ${message}.`,
    remedy: `Mend or remove ${briefPath(env, path)}. skilltop does not overwrite it.`,
  } satisfies SettingsState;
}

/** The state file: `(:disabled-keys ("KEY" ...))` or `(:disabled-keys nil)`, between any comment lines. */
interface State {
  /** What stands before and after the form, kept as it is. */
  head: string;
  tail: string;
  keys: ReadonlySet<string>;
}

// The tokens of the form. No pattern repeats a group, since millions of repeats would overflow the stack.
const BOM = /\uFEFF/y;
const COMMENT = /;[^\n]*\n?/y;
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
  const tail = text.slice(at);
  while (next(COMMENT));
  return at === text.length ? ok({ head, tail, keys }) : expected('nothing after the form');
}

export function serializeState({ head, tail, keys }: State): Buffer {
  // Emacs sorts by code point, as UTF-8 bytes do and JavaScript's strings do not.
  const sorted = [...keys].map((key) => Buffer.from(key)).sort(Buffer.compare);
  const list = sorted.length > 0 ? `(${sorted.map((key) => quoted(key.toString())).join(' ')})` : 'nil';
  return Buffer.from(`${head}(:disabled-keys ${list})${tail}`);
}
