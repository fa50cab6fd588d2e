import { isUtf8 } from 'node:buffer';
import { isDeepStrictEqual } from 'node:util';
import { editJson } from '../../changes/json-edit.ts';
import { valueAt } from '../../changes/key-path.ts';
import { invertKeys } from '../../changes/keys.ts';
import { checkSettingsFile } from '../../changes/landing.ts';
import {
  describeValues,
  type Intent,
  type KeyChange,
  type Plan,
  type PlannedEdit,
  refsIn,
  type SetIntent,
  type SwitchIntent,
  switchesIn,
} from '../../changes/plan.ts';
import { subjectOf, switchableCopies } from '../../changes/targets.ts';
import { type Environment, shortPath } from '../../environment.ts';
import { describeBytes, LIMITS } from '../../limits.ts';
import { ok, type Result, refuse } from '../../result.ts';
import type { Discovery, FoundSkill, Inventory } from '../../skills/types.ts';
import { counted, listed } from '../../wording.ts';
import { resolve, withChanges } from './inventory.ts';
import { ownOfInventory, pluginOf } from './own.ts';
import { LABEL, settingsPlaces } from './places.ts';
import { refusalOfSwitch, refusalOfValues } from './refusals.ts';
import { faultOf, type Layer, readSettings } from './settings-file.ts';
import { keysToSwitch, layerFor } from './switches.ts';
import { keysToSet } from './tuning.ts';

export { narrow } from './inventory.ts';

interface Draft extends Omit<Plan, 'action' | 'edits'> {
  keys: readonly KeyChange[];
}

export function checkWritable(env: Environment, file: string): Result<true> {
  return checkSettingsFile(file, settingsPlaces(env).find(({ path }) => path === file)?.container);
}

/** Refuses unless each key still has its `before`. */
function editOf(env: Environment, file: string, keys: readonly KeyChange[]): Result<PlannedEdit> {
  const read = readSettings(file);
  if (!read.ok) {
    const { reason, message, remedy } = faultOf(env, file, read);
    return refuse(reason, `${message} ${remedy}`);
  }
  const { bytes, document } = read.value;
  if (bytes && !isUtf8(bytes))
    return refuse('not_utf8', `${shortPath(env, file)} is not UTF-8, so an edit would damage it. Save it as UTF-8.`);
  const changed = keys.find(({ path, before }) => !isDeepStrictEqual(valueAt(document, path), before));
  if (changed) return refuse('conflict', `${changed.path.join('.')} has been changed since`);
  const after = Buffer.from(editJson(bytes?.toString() ?? '', keys));
  if (after.length > LIMITS.fileBytes)
    return refuse('too_large', `The settings file would pass the limit of ${describeBytes(LIMITS.fileBytes)}.`);
  return ok({ path: file, before: bytes, after, keys });
}

function draftSwitch(inventory: Inventory, intent: SwitchIntent, target: Layer): Result<Draft> {
  const { discovery, layers } = ownOfInventory(inventory);
  const found = switchableCopies(discovery, refsIn(intent));
  if (!found.ok) return found;
  const targets = found.value;
  const switches = switchesIn(intent);
  const wanted = switches.flatMap((one) => {
    const refs = new Set(one.refs);
    const skills = targets.filter(({ ref }) => refs.has(ref));
    return keysToSwitch(layers, target, skills, one);
  });
  const keys = [...new Map(wanted.map((key) => [key.path.join('.'), key])).values()];
  const after = withChanges(inventory, target, keys);
  const refusal = switches.map((one) => refusalOfSwitch(inventory, after, one, target)).find(Boolean);
  if (refusal) return refusal;

  const ids = new Set(targets.flatMap(({ id, plugin }) => (plugin ? [] : id)));
  const plugins = new Set(targets.flatMap(({ plugin }) => plugin ?? []));
  for (const { path } of keys) if (path[0] === 'enabledPlugins') plugins.add(path[1] as string);
  const sharesId = ({ id, plugin }: FoundSkill) => !plugin && ids.has(id);
  const covered = discovery.skills.filter((skill) => sharesId(skill) || plugins.has(pluginOf(skill) ?? ''));
  const named = new Set(refsIn(intent));
  const otherCopies = covered.filter((skill) => sharesId(skill) && !named.has(skill.ref)).map(({ ref }) => ref);
  const notes = [...plugins].map((key) => {
    const count = counted(covered.filter((skill) => pluginOf(skill) === key).length, 'skill');
    return `This switches all of ${key}: ${count}, and any agents, hooks and servers that it has.`;
  });
  if (otherCopies.length > 0)
    notes.push(`One key covers every copy of an id, so it also covers ${listed(otherCopies)}.`);
  const subject =
    ids.size === 0 && plugins.size > 0
      ? `the plugin${plugins.size > 1 ? 's' : ''} ${listed([...plugins])}`
      : subjectOf(targets, discovery);
  return ok({ subject, refs: covered.map(({ ref }) => ref), notes, keys });
}

function draftValues(inventory: Inventory, intent: SetIntent, target: Layer): Result<Draft> {
  const keys = keysToSet(target, intent);
  const refusal = refusalOfValues(withChanges(inventory, target, keys), intent, target);
  return refusal ?? ok({ subject: describeValues(intent.values), refs: [], notes: [], keys });
}

export function plan(env: Environment, discovery: Discovery, intent: Intent): Result<Plan> {
  const { action } = intent;
  if (intent.action === 'keep' || intent.action === 'dismiss') return refuse('unsupported', `${LABEL} has no reviews.`);
  const inventory = resolve(env, discovery);
  const target = layerFor(ownOfInventory(inventory).layers, intent.layer);
  if (!target) return refuse('no_project', 'There is no project here. Use --scope user, or name one with --project.');
  const writable = checkSettingsFile(target.path, target.container);
  if (!writable.ok) return writable;
  if (target.fault) return refuse(target.fault.reason, `${target.fault.message} Correct that, or use another --scope.`);

  const draft =
    intent.action === 'set' ? draftValues(inventory, intent, target) : draftSwitch(inventory, intent, target);
  if (!draft.ok) return draft;
  const { keys, ...described } = draft.value;
  if (keys.length === 0)
    return ok({ ...described, action, notes: [`It was so already, and ${target.shown} stays as it is.`], edits: [] });
  const edit = editOf(env, target.path, keys);
  return edit.ok ? ok({ ...described, action, edits: [edit.value] }) : edit;
}

export const planRestore = (env: Environment, _discovery: Discovery, file: string, keys: readonly KeyChange[]) =>
  editOf(env, file, invertKeys(keys));
