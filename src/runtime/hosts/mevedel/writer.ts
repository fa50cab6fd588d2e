import { diffKeys, restoreKeys } from '../../changes/keys.ts';
import {
  type Intent,
  type KeyChange,
  type Plan,
  type PlannedEdit,
  refsIn,
  type SwitchIntent,
  switchesIn,
} from '../../changes/plan.ts';
import { ALREADY_SO, alsoCovers, checkedEdit, refusalOf } from '../../changes/settings-edit.ts';
import { subjectOf, switchableCopies } from '../../changes/targets.ts';
import type { Environment } from '../../environment.ts';
import { type Discovery, realFileOf } from '../../model/skill.ts';
import { ok, type Result } from '../../result.ts';
import { projectHolding } from '../../write-target.ts';
import { stateFileOf } from './places.ts';
import { keyOf, readStateFile, unreadableState } from './state-file.ts';
import { serializeState } from './state-text.ts';

/** The list as a set, so that the journal has a key of its own for each skill. */
type Switches = { 'disabled-keys': Record<string, true> };

const switchesOf = (keys: Iterable<string>): Switches => ({
  'disabled-keys': Object.fromEntries([...keys].map((key) => [key, true])),
});

function editState(env: Environment, change: (present: Switches) => Result<Switches>): Result<PlannedEdit> {
  const path = stateFileOf(env);
  const read = readStateFile(path);
  if (!read.ok) return refusalOf(unreadableState(env, read));
  const { state, bytes } = read.value;
  const present = switchesOf(state.keys);
  const next = change(present);
  if (!next.ok) return next;
  const after = serializeState({ ...state, keys: new Set(Object.keys(next.value['disabled-keys'])) });
  return checkedEdit('The state file', { path, before: bytes, after, keys: diffKeys(present, next.value) });
}

export function plan(env: Environment, discovery: Discovery, intent: Intent): Result<Plan> {
  const { action } = intent;
  const refs = refsIn(intent as SwitchIntent);
  const targets = switchableCopies(discovery, refs);
  if (!targets.ok) return targets;

  const keyByRef = new Map(targets.value.map((skill) => [skill.ref, keyOf(skill)]));
  const keys = new Set(keyByRef.values());
  const edit = editState(env, (present) => {
    const disabled = new Set(Object.keys(present['disabled-keys']));
    for (const one of switchesIn(intent as SwitchIntent))
      for (const ref of one.refs) disabled[one.action === 'disable' ? 'add' : 'delete'](keyByRef.get(ref) as string);
    return ok(switchesOf(disabled));
  });
  if (!edit.ok) return edit;
  const covered = discovery.skills.filter((skill) => keys.has(keyOf(skill)));
  const changes = edit.value.keys.length > 0;
  return ok({
    action,
    subject: subjectOf(targets.value, discovery),
    refs: covered.map(({ ref }) => ref),
    notes: changes ? alsoCovers('the real file', covered, refs) : [ALREADY_SO],
    edits: changes ? [{ ...edit.value, onlyIn: projectHolding(env, targets.value.map(realFileOf)) }] : [],
  });
}

export const planRestore = (env: Environment, _discovery: Discovery, _file: string, keys: readonly KeyChange[]) =>
  editState(env, (present) => restoreKeys(present, keys));
