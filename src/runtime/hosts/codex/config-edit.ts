// Turns changes to Codex's rules, plugins and budget keys into new bytes for a config.toml. It is loaded on demand.

import { isDeepStrictEqual } from 'node:util';
import type { Environment } from '../../model/environment.ts';
import type { SettingValues } from '../../model/intent.ts';
import { valueAt } from '../../model/json.ts';
import type { KeyChange, PlannedEdit } from '../../model/plan.ts';
import { type Result, refuse, refuseFor } from '../../model/result.ts';
import { diffKeys, pendingKeys } from '../../settings/keys.ts';
import { checkTextEdit, SIGNATURE } from '../../settings/store.ts';
import { isTable, parseToml, type Table } from '../../settings/toml.ts';
import { TomlEdit } from '../../settings/toml-edit.ts';
import {
  BUDGET_KEYS,
  BUDGET_TABLE,
  type BudgetKey,
  type ConfigFile,
  checkConfig,
  type Layer,
  PLUGINS_TABLE,
  parseConfigFile,
  pluginTablesIn,
  RULES_KEY,
  readConfig,
} from './config.ts';
import { changesForKeys, type Rule, type RuleChanges, resolveRules, rulesAsKeys } from './rules.ts';

interface ConfigChanges {
  rules?: RuleChanges;
  values?: SettingValues;
  plugins: readonly KeyChange[];
}

/** A config's budget values, plugins and rules, in the form that the journal records. Nothing else of the file is recorded. */
function toKeys(env: Environment, file: ConfigFile) {
  const values = Object.entries(BUDGET_KEYS).map(([key, path]) => [key, valueAt(file.table, path)] as const);
  const present = values.filter(([, value]) => value !== undefined);
  return {
    [BUDGET_TABLE]: Object.fromEntries(
      present.map(([key, value]) => [key, typeof value === 'boolean' ? value : Number(value)]),
    ),
    [PLUGINS_TABLE]: pluginTablesIn(file),
    ...rulesAsKeys(resolveRules(env, file, () => true)),
  };
}

/** Codex's own menu may enable a skill with a rule that says so, which means the same as no rule. */
const meansOn = (rules: unknown) => Array.isArray(rules) && rules.at(-1) === true;

/** Refuses every edit while one of the config files has a fault that keeps Codex from starting. */
export function planConfigEdit(env: Environment, path: string, wanted: readonly KeyChange[]): Result<PlannedEdit> {
  const config = readConfig(env);
  const state = checkConfig(env, config);
  if (!state.ok && !state.ignored) return refuseFor(state);
  const layer = config.layers.find((each) => each.path === path) as Layer;
  if (layer.unreadable)
    return refuse(layer.unreadable.reason, `${path} cannot be edited: ${layer.unreadable.problem}.`);
  const present = toKeys(env, layer);
  const pending = pendingKeys(wanted, (key) => valueAt(present, key), meansOn);
  if (!pending.ok) return pending;
  const settings = pending.value.filter((key) => key.path[0] === BUDGET_TABLE);
  const values = Object.fromEntries(settings.map((key) => [key.path[1], key.after ?? null]));
  const plugins = pending.value.filter((key) => key.path[0] === PLUGINS_TABLE);
  return editConfig(env, layer, { rules: changesForKeys(resolveRules(env, layer), pending.value), values, plugins });
}

const entryOf = ({ by = 'path', written, enabled }: Rule) => ({ [by]: written, enabled });

/** Edits the text and the parsed values separately, and refuses unless the new text parses to the new values. */
function editConfig(
  env: Environment,
  layer: Layer,
  { rules, values = {}, plugins }: ConfigChanges,
): Result<PlannedEdit> {
  const expected = parseToml(layer.text);
  let text: string;
  try {
    const toml = new TomlEdit(layer.bytes ? layer.text : `# ${SIGNATURE}\n`);
    for (const [key, value] of Object.entries(values)) changeValue(toml, expected, key as BudgetKey, value);
    for (const key of plugins) changePlugin(toml, expected, key);
    if (rules) changeRules(toml, expected, rules);
    text = toml.finish();
  } catch {
    // The library's message may quote the file, so it is dropped. The check below then refuses the edit.
    text = layer.text;
  }
  const after = Buffer.from(text);
  const file = parseConfigFile(layer.path, after);
  if (file.unreadable || !isDeepStrictEqual(withoutEmpty(file.table), withoutEmpty(expected)))
    return refuse(
      'unsafe_edit',
      `skilltop cannot make this change to ${layer.path} without changing more. Make it by hand.`,
    );
  const keys = diffKeys(toKeys(env, layer), toKeys(env, file));
  // A new user config is private, since access tokens may be added to it later.
  const mode = layer.name === 'user' ? 0o600 : undefined;
  return checkTextEdit(layer.path, { path: layer.path, before: layer.bytes, after, keys, mode });
}

function changeValue(toml: TomlEdit, expected: Table, key: BudgetKey, value: number | boolean | null): void {
  const path = BUDGET_KEYS[key];
  const table = {
    ...(expected[path[0]] as Table),
    [path[1]]: typeof value === 'number' ? BigInt(value) : (value ?? undefined),
  };
  if (value !== null) toml.set(path, value);
  else if (valueAt(expected, path) !== undefined) toml.remove(path);
  expected[path[0]] = table;
}

/** The key is a plugin's `enabled`, or its whole table where that comes or goes. A table with other keys has to stay. */
function changePlugin(toml: TomlEdit, expected: Table, { path: [, name = '', field], after }: KeyChange): void {
  const path = [PLUGINS_TABLE, name];
  const { enabled: _, ...others } = (valueAt(expected, path) ?? {}) as Table;
  const whenGone = Object.keys(others).length > 0 ? false : undefined;
  const enabled = (field ? after : (valueAt(after, ['enabled']) ?? whenGone)) as boolean | undefined;
  if (enabled !== undefined) toml.set([...path, 'enabled'], enabled);
  else toml.remove(field ? [...path, field] : path);
  expected.plugins = { ...(expected.plugins as Table), [name]: { ...others, enabled } };
}

function changeRules(toml: TomlEdit, expected: Table, { flipped, removed, added }: RuleChanges): void {
  const kept = ((valueAt(expected, RULES_KEY) ?? []) as Table[]).flatMap((entry, index) => {
    const path = [...RULES_KEY, index];
    // A rule with a comment is flipped and not removed, so that the comment still has its rule.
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

/** Drops empty tables and arrays, since an edit may or may not leave one behind when it removes the last key. */
function withoutEmpty(value: unknown): unknown {
  if (Array.isArray(value)) return value.length > 0 ? value.map(withoutEmpty) : undefined;
  if (!isTable(value)) return value;
  const entries = Object.entries(value)
    .map(([key, inner]) => [key, withoutEmpty(inner)] as const)
    .filter(([, inner]) => inner !== undefined);
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}
