import { isDeepStrictEqual } from 'node:util';
import { diffKeys } from '../../changes/keys.ts';
import type { PlannedEdit, SettingValues } from '../../changes/plan.ts';
import { checkedEdit } from '../../changes/settings-edit.ts';
import { groupBy } from '../../collections.ts';
import type { Environment } from '../../environment.ts';
import { valueAt } from '../../key-path.ts';
import { ok, type Result, refuse } from '../../result.ts';
import { SIGNATURE } from '../signature.ts';
import { type ConfigFile, configFileOf } from './config-file.ts';
import type { Layer } from './layers.ts';
import type { RuleChanges } from './rule-changes.ts';
import { RULES_KEY, type Rule, rulesIn } from './rules.ts';
import { TUNING_KEYS, type TuningKey } from './settings.ts';
import { isTable, parseToml, type Table } from './toml.ts';
import { TomlEdit } from './toml-edit.ts';

export interface ConfigChanges {
  rules?: RuleChanges;
  values?: SettingValues;
}

/** All that the journal learns of a config. Rules go by what they select, since their places shift. */
export interface Journalled {
  settings: Record<string, number | boolean>;
  'skills.config': Record<string, boolean[]>;
}

export const selectorOf = ({ by, written }: Rule) => `${by} ${written}`;

export function journalledOf(env: Environment, file: ConfigFile): Journalled {
  const values = Object.entries(TUNING_KEYS).map(([key, path]) => [key, valueAt(file.table, path)] as const);
  const rules = groupBy(
    rulesIn(env, file, () => true),
    selectorOf,
  );
  return {
    settings: Object.fromEntries(
      values.flatMap(([key, value]) =>
        value === undefined ? [] : [[key, typeof value === 'boolean' ? value : Number(value)]],
      ),
    ),
    'skills.config': Object.fromEntries(
      [...rules].map(([selector, same]) => [selector, same.map(({ enabled }) => enabled)]),
    ),
  };
}

const entryOf = ({ by = 'path', written, enabled }: Rule) => ({ [by]: written, enabled });

/** Makes the changes to the text and to its values alike, and refuses unless the two then agree. */
export function editConfig(
  env: Environment,
  layer: Layer,
  { rules, values = {} }: ConfigChanges,
): Result<{ edit: PlannedEdit; file: ConfigFile }> {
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
  const keys = diffKeys(journalledOf(env, layer), journalledOf(env, file));
  // The user's config is where tokens go later.
  const mode = layer.name === 'user' ? 0o600 : undefined;
  const edit = checkedEdit(layer.path, { path: layer.path, before: layer.bytes, after, keys, mode });
  return edit.ok ? ok({ file, edit: edit.value }) : edit;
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
    if (removed.has(index) && !(flipped.has(index) && toml.isAnnotated(path))) {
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
