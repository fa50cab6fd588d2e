import { editJson } from '../../changes/json-edit.ts';
import { invertKeys, pendingKeys } from '../../changes/keys.ts';
import type { Intent, KeyChange, Plan, PlannedEdit, SwitchIntent } from '../../changes/plan.ts';
import { ALREADY_SO, alsoCovers, checkedEdit, refusalOf } from '../../changes/settings-edit.ts';
import { subjectOf, switchableCopies } from '../../changes/targets.ts';
import { isRecord } from '../../collections.ts';
import { briefPath, type Environment } from '../../environment.ts';
import { valueAt } from '../../key-path.ts';
import type { Discovery } from '../../model/skill.ts';
import { ok, type Refusal, type Result, refuse } from '../../result.ts';
import { checkSettingsFile } from '../../write-target.ts';
import { LABEL, settingsPlaces } from './places.ts';
import { allOffIn, DISABLED, listersOf, readSettings, type Settings, switchName } from './settings.ts';
import { expanded, faultOf, readSettingsFile } from './settings-file.ts';
import { afterSwitch, changedIn, type Names, namesOf } from './switches.ts';

export const checkWritable = (env: Environment, file: string) =>
  checkSettingsFile(file, settingsPlaces(env).find(({ path }) => path === file)?.container);

/** The journal has the list as a set, with a key of its own for each name. */
const keyOf = (name: string, change: Pick<KeyChange, 'before' | 'after'>): KeyChange => ({
  path: [...DISABLED, name],
  ...change,
});

function editOf(
  env: Environment,
  file: string,
  keysFor: (list: readonly string[]) => KeyChange[],
): Result<PlannedEdit> {
  const writable = checkWritable(env, file);
  if (!writable.ok) return writable;
  const read = readSettingsFile(file);
  if (!read.ok) return refusalOf(faultOf(env, file, read));
  const { bytes, document } = read.value;
  const shown = briefPath(env, file);
  const list = valueAt(document, DISABLED) ?? [];
  if (!isRecord(document.skills ?? {}) || !Array.isArray(list))
    return refuse(
      'invalid_settings',
      `In ${shown}, skills must be an object and skills.disabled a list. Correct that by hand.`,
    );

  const present = new Set(list);
  const pending = pendingKeys(keysFor(list), (path) => present.has(path.at(-1)) || undefined);
  if (!pending.ok) return pending;
  const keys = pending.value;
  const edits = keys.map((key) => ({ ...key, inList: true }));
  return checkedEdit(shown, {
    path: file,
    before: bytes,
    after: Buffer.from(editJson(bytes?.toString() ?? '', edits)),
    keys,
  });
}

function refusalOfScope(
  { layers, distrust }: Settings,
  env: Environment,
  { layer }: SwitchIntent,
): Refusal | undefined {
  if (layer !== 'project' || layers.some((file) => file.layer === layer)) return undefined;
  return distrust && settingsPlaces(env).some((place) => place.layer === layer)
    ? refusalOf({ ...distrust, reason: distrust.code, remedy: `${distrust.remedy} Or use --scope user.` })
    : refuse('no_project', 'There is no project here. Use --scope user, or name one with --project.');
}

function refusalToDisable(env: Environment, names: Names): Refusal | undefined {
  const name = Array.from(names.values(), ({ written }) => written).find((text) => expanded(env, text) !== text);
  if (name === undefined) return undefined;
  return refuse('no_effect', `In its settings, ${LABEL} would read part of ${name} as a variable. Rename the skill.`);
}

function refusalToEnable(after: Settings, names: Names): Refusal | undefined {
  const stays = (cause: string, layer: string, remedy: string) =>
    refuse('no_effect', `${cause}. ${layer === 'system' ? 'Only an administrator can change that.' : remedy}`);
  const allOff = allOffIn(after);
  if (allOff) return stays(`skills.enabled is false in ${allOff.shown}`, allOff.layer, 'Set it to true there.');
  for (const { written: name } of names.values()) {
    const files = listersOf(after, name);
    const file = files.find(({ layer }) => layer === 'system') ?? files[0];
    if (file)
      return stays(
        `${file.shown} disables ${name}, and no other file can undo that`,
        file.layer,
        `Use --scope ${file.layer}.`,
      );
  }
  return undefined;
}

function editsOf(env: Environment, settings: Settings, names: Names, intent: SwitchIntent): Result<PlannedEdit[]> {
  const edits: PlannedEdit[] = [];
  for (const file of settings.layers) {
    const changed = new Set(changedIn(settings, file, names, intent));
    if (changed.size === 0) continue;
    const isChanged = (written: string) => changed.has(switchName(expanded(env, written)));
    const edit = editOf(env, file.path, (list) =>
      intent.action === 'disable'
        ? [...changed].map((name) => keyOf(names.get(name)?.written as string, { after: true }))
        : [...new Set(list)].filter(isChanged).map((written) => keyOf(written, { before: true })),
    );
    if (!edit.ok) return edit;
    edits.push({ ...edit.value, onlyIn: file.container, byName: true });
  }
  return ok(edits);
}

export function plan(env: Environment, discovery: Discovery, intent: Intent): Result<Plan> {
  if (intent.action !== 'enable' && intent.action !== 'disable')
    return refuse('unsupported', `${LABEL} can only enable and disable a skill.`);
  const { action, refs } = intent;
  const targets = switchableCopies(discovery, refs);
  if (!targets.ok) return targets;
  const settings = readSettings(env);
  if (settings.fault) return refusalOf(settings.fault);
  const names = namesOf(targets.value);
  const refusal =
    refusalOfScope(settings, env, intent) ??
    (action === 'disable'
      ? refusalToDisable(env, names)
      : refusalToEnable(afterSwitch(settings, names, intent), names));
  if (refusal) return refusal;
  const edits = editsOf(env, settings, names, intent);
  if (!edits.ok) return edits;

  const covered = discovery.skills.filter(({ valid, name }) => valid && names.has(switchName(name)));
  const notes = [
    ...(action === 'enable' && edits.value.length > 1
      ? ["This changes the project's list as well as yours, since the two add up."]
      : []),
    ...(edits.value.length > 0 ? alsoCovers('every copy of a name', covered, refs) : [ALREADY_SO]),
  ];
  const subject = subjectOf(targets.value, discovery);
  return ok({ action, subject, refs: covered.map(({ ref }) => ref), notes, edits: edits.value });
}

export const planRestore = (env: Environment, _discovery: Discovery, file: string, keys: readonly KeyChange[]) =>
  editOf(env, file, () => invertKeys(keys));
