// Reduces Codex's config to the settings that bear on skills, and shows how an edit would change them.

import { groupBy, memoizeWeak } from '../../model/collections.ts';
import { type Environment, shortPath } from '../../model/environment.ts';
import type { SettingValues } from '../../model/intent.ts';
import { type KeyPath, valueAt } from '../../model/json.ts';
import type { Problem } from '../../model/problem.ts';
import { ok, type Result, refuse } from '../../model/result.ts';
import { type Discovery, type FoundSkill, realFileOf } from '../../model/skill.ts';
import { asRecord } from '../../settings/json.ts';
import { applyKeys } from '../../settings/keys.ts';
import { NO_PROJECT, type SettingsStore } from '../../settings/store.ts';
import { ENABLE_PLUGIN } from '../strategies.ts';
import {
  asSettingsFile,
  BUDGET_KEYS,
  BUDGET_TABLE,
  type BudgetKey,
  CATALOG_KEYS,
  type Config,
  checkConfig,
  configNotes,
  howToTrust,
  type Layer,
  mergedValue,
  PLUGINS_TABLE,
  pluginTablesIn,
  readConfig,
} from './config.ts';
import { changesForKeys, resolveRules, ruleHintFinder, withChanges } from './rules.ts';
import { type CodexSettings, type ConfigLayer, discoveryDataOf, type Explanation } from './types.ts';

const NOT_YET_RUN =
  'Codex unpacks its bundled skills on its first run. They are not here yet, and will take some of the budget.';
const FROM_LOG =
  'Codex unpacks its bundled skills again on its next run. Until then they are taken from the catalog that it last logged.';
const INEFFECTIVE_RULE = 'has no effect: it needs either a name or a path, and not both.';

export const skillsByFile = memoizeWeak(({ skills }: Discovery) => groupBy(skills, realFileOf));

export const store: SettingsStore<CodexSettings> = {
  files: (env) => readConfig(env).layers.map(asSettingsFile).reverse(),
  read: readSettings,
  apply(settings, { file, keys }) {
    const { rules } = settings;
    if (keys[0]?.path[0] === PLUGINS_TABLE) {
      const configLayers = settings.configLayers.map((layer) =>
        layer.path === file.path ? applyKeys(layer, keys) : layer,
      );
      return { ...settings, configLayers, enabledPlugins: findEnabledPlugins(configLayers) };
    }
    if (keys[0]?.path[0] !== BUDGET_TABLE)
      return { ...settings, rules: withChanges(rules, changesForKeys(rules, keys)) };
    const values = Object.fromEntries(keys.map(({ path, after }) => [path[1], after]));
    return withBudgetValues(settings, values, ({ path }) => path === file.path);
  },
  // On demand, since editing TOML takes a large library.
  planWrite: async (env, _settings, { file, keys }) =>
    (await import('./config-edit.ts')).planConfigEdit(env, file.path, keys),
};

function readSettings(env: Environment, discovery: Discovery): CodexSettings {
  const config = readConfig(env);
  const state = checkConfig(env, config);
  const values = mergeValues(config);
  const found = discoveryDataOf(discovery);
  const rules = resolveRules(env, config.user, (file) => skillsByFile(discovery).has(file));
  const hintsFor = ruleHintFinder(env, config, rules);
  const ruleHints = new Map<string, Problem[]>();
  for (const skill of discovery.skills) {
    const hints = hintsFor(skill);
    if (hints.length > 0) ruleHints.set(skill.ref, hints);
  }
  const lacksBundled = values.loadsBundled && !found.hasBundledFolder;
  const configLayers = config.layers.map((layer) => toConfigLayer(env, config, layer));
  return {
    ...found,
    ...values,
    state,
    fatal: state.ok || state.ignored ? undefined : { cause: state.message, remedy: state.remedy },
    discovery,
    configLayers,
    enabledPlugins: findEnabledPlugins(configLayers),
    trustedHooks: Object.entries(asRecord(valueAt(config.user.table, ['hooks', 'state']))).flatMap(([key, state]) =>
      valueAt(state, ['trusted_hash']) && valueAt(state, ['enabled']) !== false ? key : [],
    ),
    userFile: asSettingsFile(config.user),
    rules,
    ruleHints,
    configuresWindow: values.model !== undefined || values.window !== undefined,
    notes: [
      ...(lacksBundled ? [found.logged?.bundled.length ? FROM_LOG : NOT_YET_RUN] : []),
      ...configNotes(env, config),
      ...rules.flatMap(({ by }, index) => (by ? [] : `Rule ${index + 1} of skills.config ${INEFFECTIVE_RULE}`)),
    ],
  };
}

const numberOf = (value: unknown) => (typeof value === 'bigint' ? Number(value) : undefined);

/** The file that a write to a layer goes to: for a project, its nearest config, or else one at its root. */
function writeTargetOf({ layers, user }: Config, name: string) {
  if (name === 'user') return user;
  const project = layers.filter((layer) => layer.name === name);
  return project.findLast(({ bytes, unreadable }) => bytes ?? unreadable) ?? project[0];
}

/** The values in effect, each from the highest layer that has it. */
function mergeValues({ layers }: Config) {
  const isOn = (key: KeyPath) => mergedValue(layers, key) !== false;
  const model = mergedValue(layers, CATALOG_KEYS.model);
  return {
    model: typeof model === 'string' ? model : undefined,
    window: numberOf(mergedValue(layers, CATALOG_KEYS.window)),
    sendsCatalog: isOn(CATALOG_KEYS.sendsCatalog),
    loadsBundled: isOn(CATALOG_KEYS.loadsBundled),
    loadsPlugins: isOn(CATALOG_KEYS.loadsPlugins),
    hasConfigTools: mergedValue(layers, CATALOG_KEYS.hasConfigTools) === true,
  };
}

/** A plugin is on if some config has a table for it, unless the highest `enabled` is false. */
function findEnabledPlugins(layers: readonly ConfigLayer[]): string[] {
  const switches = new Map<string, boolean>();
  for (const { plugins } of layers.filter(({ applies }) => applies))
    for (const [key, { enabled }] of Object.entries(plugins)) switches.set(key, enabled ?? switches.get(key) ?? true);
  return [...switches.keys()].filter((key) => switches.get(key));
}

/** The file that a write to this layer goes to, unless Codex would not read it. */
export function writableLayer({ configLayers }: CodexSettings, name = 'user'): Result<ConfigLayer> {
  const file = configLayers.find(({ layer, isWriteTarget }) => isWriteTarget && layer === name);
  if (!file) return NO_PROJECT;
  const cause = `Codex passes over ${file.shown}, because the project is not trusted. ${file.toTrust}`;
  return file.applies ? ok(file) : refuse('no_effect', cause, { kind: 'use-layer' });
}

function toConfigLayer(env: Environment, config: Config, layer: Layer): ConfigLayer {
  const tokens = numberOf(valueAt(layer.table, BUDGET_KEYS.max_context_tokens));
  const omit = valueAt(layer.table, BUDGET_KEYS.omit_skill_descriptions);
  const hooks = valueAt(layer.table, BUDGET_KEYS.hooks);
  return {
    ...asSettingsFile(layer),
    shown: shortPath(env, layer.path),
    toTrust: layer.applies ? undefined : howToTrust(env, config, layer),
    applies: layer.applies,
    isWriteTarget: layer === writeTargetOf(config, layer.name),
    values: {
      max_context_tokens: tokens && tokens > 0 ? tokens : undefined,
      omit_skill_descriptions: typeof omit === 'boolean' ? omit : undefined,
      hooks: typeof hooks === 'boolean' ? hooks : undefined,
    },
    plugins: pluginTablesIn(layer),
  };
}

/** The settings as they would be with these values in each layer that `isChanged` picks. */
export function withBudgetValues(
  settings: CodexSettings,
  values: SettingValues,
  isChanged: (layer: ConfigLayer) => boolean,
): CodexSettings {
  const given = Object.fromEntries(Object.entries(values).map(([key, value]) => [key, value ?? undefined]));
  const configLayers = settings.configLayers.map((layer) =>
    isChanged(layer) ? { ...layer, values: { ...layer.values, ...given } } : layer,
  );
  return { ...settings, configLayers };
}

/** The layer whose value for this key is in effect. */
export const layerInEffect = ({ configLayers }: CodexSettings, key: BudgetKey) =>
  configLayers.findLast(({ applies, values }) => applies && values[key] !== undefined);

export const maxTokensOf = (settings: CodexSettings) =>
  layerInEffect(settings, 'max_context_tokens')?.values.max_context_tokens as number | undefined;

export const sendsNamesOnly = (settings: CodexSettings) =>
  layerInEffect(settings, 'omit_skill_descriptions')?.values.omit_skill_descriptions !== false;

const setToTrue = (cause: string, key: string): Explanation => ({
  cause,
  remedy: `To use it, set ${key} = true in config.toml.`,
});

/** Why Codex does not search this skill's root at all. No rule for the skill can change that. */
export function whyNotSearched({ scope, source }: FoundSkill, settings: CodexSettings): Explanation | undefined {
  if (settings.fatal) return settings.fatal;
  if (scope === 'system' && !settings.loadsBundled)
    return setToTrue('All bundled skills are switched off.', 'skills.bundled.enabled');
  if (scope !== 'plugin') return undefined;
  if (!settings.loadsPlugins) return setToTrue('All plugins are switched off.', 'features.plugins');
  if (settings.enabledPlugins.includes(source)) return undefined;
  return { cause: `Its plugin, ${source}, is not enabled.`, remedy: ENABLE_PLUGIN };
}
