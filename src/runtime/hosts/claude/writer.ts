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
import { ALREADY_SO, alsoCovers, checkedEdit, refusalOf } from '../../changes/settings-edit.ts';
import { subjectOf, switchableCopies } from '../../changes/targets.ts';
import { type Environment, shortPath } from '../../environment.ts';
import { valueAt } from '../../key-path.ts';
import type { Discovery, FoundSkill, Inventory } from '../../model/skill.ts';
import { ok, type Result, refuse } from '../../result.ts';
import { editJson } from '../../settings/json-edit.ts';
import { invertKeys, pendingKeys } from '../../settings/keys.ts';
import { counted, listed } from '../../wording.ts';
import { checkSettingsFile } from '../../write-target.ts';
import { pluginsThatDiffer, resolve, withChanges } from './inventory.ts';
import { ownOfInventory, pluginOf } from './own.ts';
import { LABEL, settingsPlaces } from './places.ts';
import { refusalOfSwitch, refusalOfValues } from './refusals.ts';
import { noteOnDependent } from './session.ts';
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

const meansOn = (value: unknown) => value === 'on' || value === true;

function editOf(env: Environment, file: string, wanted: readonly KeyChange[]): Result<PlannedEdit> {
  const read = readSettings(file);
  if (!read.ok) return refusalOf(faultOf(env, file, read));
  const { bytes, document } = read.value;
  const pending = pendingKeys(wanted, (path) => valueAt(document, path), meansOn);
  if (!pending.ok) return pending;
  const keys = pending.value;
  const after = Buffer.from(editJson(bytes?.toString() ?? '', keys));
  return checkedEdit(shortPath(env, file), { path: file, before: bytes, after, keys });
}

function draftSwitch(inventory: Inventory, intent: SwitchIntent, target: Layer): Result<Draft> {
  const own = ownOfInventory(inventory);
  const { discovery } = own;
  const found = switchableCopies(discovery, refsIn(intent));
  if (!found.ok) return found;
  const targets = found.value;
  const switches = switchesIn(intent);
  const wanted = switches.flatMap((one) => {
    const refs = new Set(one.refs);
    const skills = targets.filter(({ ref }) => refs.has(ref));
    return keysToSwitch(own, target, skills, one);
  });
  const keys = [...new Map(wanted.map((key) => [key.path.join('.'), key])).values()];
  const after = withChanges(inventory, target, keys);
  const refusal = switches.map((one) => refusalOfSwitch(inventory, after, one, target)).find(Boolean);
  if (refusal) return refusal;

  const ids = new Set(targets.flatMap(({ id, plugin }) => (plugin ? [] : id)));
  const plugins = new Set(targets.flatMap(({ plugin }) => plugin ?? []));
  for (const { path } of keys) if (path[0] === 'enabledPlugins') plugins.add(path[1] as string);
  const sharesId = ({ id, plugin }: FoundSkill) => !plugin && ids.has(id);
  const { settings } = ownOfInventory(after);
  const dependents = pluginsThatDiffer(own.settings, settings).filter((key) => !plugins.has(key));
  const reached = new Set([...plugins, ...dependents]);
  const covered = discovery.skills.filter((skill) => sharesId(skill) || reached.has(pluginOf(skill) ?? ''));
  const notes = [...plugins].map((key) => {
    const count = counted(covered.filter((skill) => pluginOf(skill) === key).length, 'skill');
    return `This switches all of ${key}: ${count}, and any agents, hooks and servers that it has.`;
  });
  notes.push(...dependents.map((key) => noteOnDependent(key, settings)));
  notes.push(...alsoCovers('every copy of an id', covered.filter(sharesId), refsIn(intent)));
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
  if (target.fault) return refuse(target.fault.reason, `${target.fault.message} Correct that.`, { kind: 'use-layer' });

  const draft =
    intent.action === 'set' ? draftValues(inventory, intent, target) : draftSwitch(inventory, intent, target);
  if (!draft.ok) return draft;
  const { keys, ...described } = draft.value;
  if (keys.length === 0) return ok({ ...described, action, notes: [ALREADY_SO], edits: [] });
  const edit = editOf(env, target.path, keys);
  const reach = { onlyIn: target.container, byName: keys.some(({ path }) => path[0] === 'skillOverrides') };
  return edit.ok ? ok({ ...described, action, edits: [{ ...edit.value, ...reach }] }) : edit;
}

export const planRestore = (env: Environment, _discovery: Discovery, file: string, keys: readonly KeyChange[]) =>
  editOf(env, file, invertKeys(keys));
