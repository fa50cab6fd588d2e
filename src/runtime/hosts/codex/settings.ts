import { type Environment, shortPath } from '../../environment.ts';
import { type KeyPath, valueAt } from '../../key-path.ts';
import type { SettingsFile } from '../../settings/store.ts';
import { isTable } from '../../settings/toml.ts';
import { asSettingsFile, type Config, howToTrust, mergedValue } from './layers.ts';

export const TUNING_KEYS = {
  max_context_tokens: ['skills', 'max_context_tokens'],
  omit_skill_descriptions: ['features', 'omit_skill_descriptions'],
} as const;

export type TuningKey = keyof typeof TUNING_KEYS;

export const isTuningKey = (key: string): key is TuningKey => Object.hasOwn(TUNING_KEYS, key);

export const KEYS = {
  model: ['model'],
  window: ['model_context_window'],
  sendsCatalog: ['skills', 'include_instructions'],
  bundled: ['skills', 'bundled', 'enabled'],
  loadsPlugins: ['features', 'plugins'],
  hasConfigTools: ['features', 'config_tools'],
} as const;

/** A layer's budget settings. */
export interface Tuned extends SettingsFile {
  shown: string;
  applies: boolean;
  /** What would make Codex read it, where it does not. */
  toTrust?: string;
  /** A write to its layer lands in this file. */
  written: boolean;
  values: Partial<Record<TuningKey, number | boolean>>;
}

/** All that the catalog takes from the config, apart from the rules. */
export interface Settings {
  model?: string;
  window?: number;
  sendsCatalog: boolean;
  bundled: boolean;
  loadsPlugins: boolean;
  hasConfigTools: boolean;
  /** Why Codex does not start, and so offers no skill. */
  fatal?: { cause: string; remedy: string };
  /** The enabled ones, as `NAME@MARKET`. */
  plugins: readonly string[];
  /** From the lowest layer to the highest. */
  tuned: readonly Tuned[];
}

const numberOf = (value: unknown) => (typeof value === 'bigint' ? Number(value) : undefined);

/** The file that a write to a layer goes to: for a project, its nearest config, or else one at its root. */
function writtenLayer({ layers, user }: Config, name = 'user') {
  if (name === 'user') return user;
  const project = layers.filter((layer) => layer.name === name);
  return project.findLast(({ bytes, unreadable }) => bytes ?? unreadable) ?? project[0];
}

export function settingsOf(env: Environment, config: Config): Settings {
  const { layers } = config;
  const isOn = (key: KeyPath) => mergedValue(layers, key) !== false;
  const model = mergedValue(layers, KEYS.model);
  const named = layers.flatMap(({ applies, table }) =>
    applies && isTable(table.plugins) ? Object.keys(table.plugins) : [],
  );
  return {
    model: typeof model === 'string' ? model : undefined,
    window: numberOf(mergedValue(layers, KEYS.window)),
    sendsCatalog: isOn(KEYS.sendsCatalog),
    bundled: isOn(KEYS.bundled),
    loadsPlugins: isOn(KEYS.loadsPlugins),
    hasConfigTools: mergedValue(layers, KEYS.hasConfigTools) === true,
    plugins: named.filter((plugin) => isOn(['plugins', plugin, 'enabled'])),
    tuned: layers.map((layer) => {
      const tokens = numberOf(valueAt(layer.table, TUNING_KEYS.max_context_tokens));
      const omit = valueAt(layer.table, TUNING_KEYS.omit_skill_descriptions);
      return {
        ...asSettingsFile(layer),
        shown: shortPath(env, layer.path),
        toTrust: layer.applies ? undefined : howToTrust(env, config, layer),
        applies: layer.applies,
        written: layer === writtenLayer(config, layer.name),
        values: {
          max_context_tokens: tokens && tokens > 0 ? tokens : undefined,
          omit_skill_descriptions: typeof omit === 'boolean' ? omit : undefined,
        },
      };
    }),
  };
}

export const tunedBy = ({ tuned }: Settings, key: TuningKey) =>
  tuned.findLast(({ applies, values }) => applies && values[key] !== undefined);

export const maxTokensOf = (settings: Settings) =>
  tunedBy(settings, 'max_context_tokens')?.values.max_context_tokens as number | undefined;

export const sendsNamesOnly = (settings: Settings) =>
  tunedBy(settings, 'omit_skill_descriptions')?.values.omit_skill_descriptions !== false;
