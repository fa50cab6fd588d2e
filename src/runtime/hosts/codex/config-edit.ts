import { isDeepStrictEqual } from 'node:util';
import type { KeyChange, PlannedEdit, SettingValues } from '../../changes/plan.ts';
import type { Environment } from '../../environment.ts';
import { valueAt } from '../../key-path.ts';
import { type Result, refuse, refuseFor } from '../../result.ts';
import { diffKeys, pendingKeys } from '../../settings/keys.ts';
import { checkTextEdit, SIGNATURE } from '../../settings/store.ts';
import { isTable, parseToml, type Table } from '../../settings/toml.ts';
import { TomlEdit } from '../../settings/toml-edit.ts';
import { type ConfigFile, configFileOf } from './config-file.ts';
import { configState } from './config-state.ts';
import { type Layer, readConfig } from './layers.ts';
import { changesForKeys, RULES_KEY, type Rule, type RuleChanges, rulesAsKeys, rulesIn } from './rules.ts';
import { TUNING_KEYS, type TuningKey } from './settings.ts';

interface ConfigChanges {
  rules?: RuleChanges;
  values?: SettingValues;
}

/** All that the journal learns of a config. */
function toKeys(env: Environment, file: ConfigFile) {
  const values = Object.entries(TUNING_KEYS).map(([key, path]) => [key, valueAt(file.table, path)] as const);
  const present = values.filter(([, value]) => value !== undefined);
  return {
    settings: Object.fromEntries(
      present.map(([key, value]) => [key, typeof value === 'boolean' ? value : Number(value)]),
    ),
    ...rulesAsKeys(rulesIn(env, file, () => true)),
  };
}

/** Codex's own menu may leave a rule that enables. */
const meansOn = (rules: unknown) => Array.isArray(rules) && rules.at(-1) === true;

/** Nothing is written while Codex would refuse any of its config. */
export function writeConfig(env: Environment, path: string, wanted: readonly KeyChange[]): Result<PlannedEdit> {
  const config = readConfig(env);
  const state = configState(env, config);
  if (!state.ok && !state.ignored) return refuseFor(state);
  const layer = config.layers.find((each) => each.path === path) as Layer;
  if (layer.unreadable)
    return refuse(layer.unreadable.reason, `${path} cannot be edited: ${layer.unreadable.problem}.`);
  const present = toKeys(env, layer);
  const pending = pendingKeys(wanted, (key) => valueAt(present, key), meansOn);
  if (!pending.ok) return pending;
  const settings = pending.value.filter((key) => key.path[0] === 'settings');
  const values = Object.fromEntries(settings.map((key) => [key.path[1], key.after ?? null]));
  return editConfig(env, layer, { rules: changesForKeys(rulesIn(env, layer), pending.value), values });
}

const entryOf = ({ by = 'path', written, enabled }: Rule) => ({ [by]: written, enabled });

/** Makes the changes to the text and to its values alike, and refuses unless the two then agree. */
function editConfig(env: Environment, layer: Layer, { rules, values = {} }: ConfigChanges): Result<PlannedEdit> {
  const expected = parseToml(layer.text);
  let text: string;
  try {
    const toml = new TomlEdit(layer.bytes ? layer.text : `# ${SIGNATURE}\n`);
    for (const [key, value] of Object.entries(values)) changeValue(toml, expected, key as TuningKey, value);
    if (rules) changeRules(toml, expected, rules);
    text = toml.finish();
  } catch {
    // The library's message may quote the file.
    text = layer.text;
  }
  const after = Buffer.from(text);
  const file = configFileOf(layer.path, after);
  if (file.unreadable || !isDeepStrictEqual(essenceOf(file.table), essenceOf(expected)))
    return refuse(
      'unsafe_edit',
      `skilltop cannot make this change to ${layer.path} without changing more. Make it by hand.`,
    );
  const keys = diffKeys(toKeys(env, layer), toKeys(env, file));
  // The user's config is where tokens go later.
  const mode = layer.name === 'user' ? 0o600 : undefined;
  return checkTextEdit(layer.path, { path: layer.path, before: layer.bytes, after, keys, mode });
}

function changeValue(toml: TomlEdit, expected: Table, key: TuningKey, value: number | boolean | null): void {
  const path = TUNING_KEYS[key];
  const table = {
    ...(expected[path[0]] as Table),
    [path[1]]: typeof value === 'number' ? BigInt(value) : (value ?? undefined),
  };
  if (value !== null) toml.set(path, value);
  else if (valueAt(expected, path) !== undefined) toml.remove(path);
  expected[path[0]] = table;
}

function changeRules(toml: TomlEdit, expected: Table, { flipped, removed, added }: RuleChanges): void {
  const kept = ((valueAt(expected, RULES_KEY) ?? []) as Table[]).flatMap((entry, index) => {
    const path = [...RULES_KEY, index];
    // A rule that someone has explained is switched where it stands, so that the comment keeps its subject.
    if (removed.has(index) && !(flipped.has(index) && toml.hasComment(path))) {
      toml.remove(path);
      return [];
    }
    if (!flipped.has(index)) return [entry];
    toml.set([...path, 'enabled'], !entry.enabled);
    return [{ ...entry, enabled: !entry.enabled }];
  });
  toml.append(RULES_KEY, added.map(entryOf));
  expected.skills = { ...(expected.skills as Table), config: [...kept, ...added.map(entryOf)] };
}

/** Without empty tables and arrays, which come and go with their last key. */
function essenceOf(value: unknown): unknown {
  if (Array.isArray(value)) return value.length > 0 ? value.map(essenceOf) : undefined;
  if (!isTable(value)) return value;
  const entries = Object.entries(value)
    .map(([key, inner]) => [key, essenceOf(inner)] as const)
    .filter(([, inner]) => inner !== undefined);
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}
