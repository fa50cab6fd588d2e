// Reads the layers of Codex's config.toml, and finds the faults for which Codex would refuse or ignore one.

import { isUtf8 } from 'node:buffer';
import fs from 'node:fs';
import path from 'node:path';
import { readIfPresent, resolveLinks } from '../../disk/files.ts';
import { type Environment, shortPath } from '../../model/environment.ts';
import { type KeyPath, valueAt } from '../../model/json.ts';
import { errorMessage } from '../../model/result.ts';
import type { SettingsState } from '../../model/skill.ts';
import { lineAt } from '../../scan/frontmatter.ts';
import { describeUtf16, type SettingsFile } from '../../settings/store.ts';
import { describeTomlError, formatKeyPath, isTable, lineOfKey, parseToml, type Table } from '../../settings/toml.ts';
import {
  adminPath,
  CONFIG_FILE,
  codexHomePath,
  findCodexFolders,
  findMainCheckout,
  projectConfigPath,
  userConfigPath,
} from './paths.ts';
import type { PluginTables } from './types.ts';

export const RULES_KEY = ['skills', 'config'] as const;

/** The keys that skilltop may write to change the budget, and to stop all hooks. */
export const BUDGET_KEYS = {
  max_context_tokens: ['skills', 'max_context_tokens'],
  omit_skill_descriptions: ['features', 'omit_skill_descriptions'],
  hooks: ['features', 'hooks'],
} as const;

export type BudgetKey = keyof typeof BUDGET_KEYS;

export const isBudgetKey = (key: string): key is BudgetKey => Object.hasOwn(BUDGET_KEYS, key);

/** The journal records a budget key under this name, and not under the key's table in the file. */
export const BUDGET_TABLE = 'settings';

export const PLUGINS_TABLE = 'plugins';

export const pluginTablesIn = ({ table }: ConfigFile): PluginTables =>
  Object.fromEntries(
    Object.entries(isTable(table.plugins) ? table.plugins : {}).map(([key, plugin]) => {
      const enabled = valueAt(plugin, ['enabled']);
      return [key, typeof enabled === 'boolean' ? { enabled } : {}];
    }),
  );

/** The other keys that decide what the catalog holds. */
export const CATALOG_KEYS = {
  model: ['model'],
  window: ['model_context_window'],
  sendsCatalog: ['skills', 'include_instructions'],
  loadsBundled: ['skills', 'bundled', 'enabled'],
  loadsPlugins: ['features', 'plugins'],
  hasConfigTools: ['features', 'config_tools'],
} as const;

interface ConfigFault {
  reason: string;
  /** It quotes nothing but keys, since the file may hold secrets. */
  problem: string;
  line?: number;
}

export interface ConfigFile {
  path: string;
  /** Absent for an absent file. */
  bytes?: Buffer;
  text: string;
  /** Empty where it cannot be read. */
  table: Table;
  unreadable?: ConfigFault;
}

function readConfigFile(path: string): ConfigFile {
  try {
    // Most config files are absent, and asking first is quicker than catching the error.
    if (!fs.statSync(path, { throwIfNoEntry: false })) return { path, text: '', table: {} };
    return parseConfigFile(path, readIfPresent(path));
  } catch (error) {
    const unreadable = { reason: 'read_failed', problem: `it cannot be read: ${errorMessage(error)}` };
    return { path, text: '', table: {}, unreadable };
  }
}

export function parseConfigFile(path: string, bytes: Buffer | undefined): ConfigFile {
  const text = bytes?.toString() ?? '';
  const broken = (problem: string, line?: number) => ({
    path,
    bytes,
    text,
    table: {},
    unreadable: { reason: 'invalid_toml', problem, line },
  });
  const utf16 = describeUtf16(bytes);
  if (utf16) return broken(utf16);
  if (bytes && !isUtf8(bytes)) {
    const line = lineAt(text, text.indexOf('\uFFFD'));
    return broken(`line ${line} is not UTF-8`, line);
  }
  try {
    return { path, bytes, text, table: parseToml(text) };
  } catch (error) {
    const { cause, line } = describeTomlError(text, error);
    return broken(cause, line);
  }
}

export interface Layer extends ConfigFile {
  name: 'system' | 'user' | 'project';
  /** For a project's config, the folder that holds its `.codex`. */
  folder?: string;
  /** False in a project that is not trusted. */
  applies: boolean;
}

export interface Config {
  /** From the lowest to the highest, absent files included. */
  layers: readonly Layer[];
  user: Layer;
  /** The names of the files or folders that mark a project's root. */
  markers: readonly string[];
}

/** The highest layer in effect that has this key. */
const layerWith = (layers: readonly Layer[], key: KeyPath) =>
  layers.findLast(({ applies, table }) => applies && valueAt(table, key) !== undefined);

export const mergedValue = (layers: readonly Layer[], key: KeyPath) => valueAt(layerWith(layers, key)?.table, key);

export function readConfig(env: Environment): Config {
  const admin = adminPath(env);
  const system: Layer[] = admin
    ? [{ ...readConfigFile(path.join(admin, CONFIG_FILE)), name: 'system', applies: true }]
    : [];
  const user: Layer = { ...readConfigFile(userConfigPath(env)), name: 'user', applies: true };
  const base = [...system, user];

  const given = mergedValue(base, ['project_root_markers']);
  const markers = Array.isArray(given) ? given.filter((marker) => typeof marker === 'string') : ['.git'];
  const folders = findCodexFolders(env, markers);
  const trustLevelOf = (folder: string | undefined) => folder && mergedValue(base, ['projects', folder, 'trust_level']);
  const inherited = trustLevelOf(folders.at(-1)) ?? trustLevelOf(findMainCheckout(env));
  const codexHome = resolveLinks(codexHomePath(env));
  const project = folders
    .filter((folder) => resolveLinks(path.join(folder, '.codex')) !== codexHome)
    .map((folder): Layer => {
      const applies = env.trustsProject || (trustLevelOf(folder) ?? inherited) === 'trusted';
      return { ...readConfigFile(projectConfigPath(folder)), name: 'project', folder, applies };
    });
  return { layers: [...base, ...project.reverse()], user, markers };
}

export const asSettingsFile = ({ name, path: file, folder }: Layer): SettingsFile => ({
  layer: name,
  path: file,
  project: folder,
});

export const howToTrust = (env: Environment, { user }: Config, { folder }: Layer) =>
  `Trust the project when Codex asks, or set trust_level = "trusted" under [projects.${JSON.stringify(folder)}] in ${shortPath(env, user.path)}.`;

interface TypeFault {
  path: KeyPath;
  /** Completes a sentence that starts with the key. It never quotes the value. */
  problem: string;
}

/** A type of value: its name in a message, and its test. */
type Kind = readonly [wanted: string, accepts: (value: unknown) => boolean];

const TABLE: Kind = ['a table', isTable];
/** Where a table has fixed keys, Codex takes an empty array for one that sets none. */
const SECTION: Kind = ['a table', (value) => isTable(value) || (Array.isArray(value) && value.length === 0)];
const ARRAY: Kind = ['an array', Array.isArray];
const TEXT: Kind = ['a string', (value) => typeof value === 'string'];
const BOOLEAN: Kind = ['true or false', (value) => typeof value === 'boolean'];

/** What Codex demands of the keys that bear on skills. A star is any key or entry. */
const KINDS: Record<string, Kind> = {
  model: TEXT,
  model_context_window: ['a whole number', (value) => typeof value === 'bigint'],
  profile: ['removed, since a profile is now a file of its own', () => false],
  project_root_markers: ARRAY,
  'project_root_markers.*': TEXT,
  projects: TABLE,
  'projects.*': TABLE,
  'projects.*.trust_level': ['"trusted" or "untrusted"', (value) => value === 'trusted' || value === 'untrusted'],
  features: TABLE,
  'features.omit_skill_descriptions': BOOLEAN,
  'features.compress_skill_paths': BOOLEAN,
  'features.plugins': BOOLEAN,
  'features.config_tools': BOOLEAN,
  plugins: TABLE,
  'plugins.*': SECTION,
  'plugins.*.enabled': BOOLEAN,
  skills: SECTION,
  'skills.max_context_tokens': ['a whole number above 0', (value) => typeof value === 'bigint' && value > 0],
  'skills.include_instructions': BOOLEAN,
  'skills.bundled': SECTION,
  'skills.bundled.enabled': BOOLEAN,
  'skills.config': ARRAY,
  'skills.config.*': TABLE,
  'skills.config.*.name': TEXT,
  'skills.config.*.path': TEXT,
  'skills.config.*.enabled': BOOLEAN,
};

function pathsMatching(value: unknown, [step, ...rest]: readonly string[], path: KeyPath = []): KeyPath[] {
  if (value === undefined) return [];
  if (step === undefined) return [path];
  const keys =
    step !== '*' ? [step] : Array.isArray(value) ? [...value.keys()] : isTable(value) ? Object.keys(value) : [];
  return keys.flatMap((key) => pathsMatching(valueAt(value, [key]), rest, [...path, key]));
}

function findTypeFaults(table: Table): TypeFault[] {
  const mistyped = Object.entries(KINDS).flatMap(([pattern, [wanted, accepts]]) =>
    pathsMatching(table, pattern.split('.'))
      .filter((path) => !accepts(valueAt(table, path)))
      .map((path) => ({ path, problem: `must be ${wanted}` })),
  );
  const incomplete = pathsMatching(table, ['skills', 'config', '*'])
    .filter((path) => valueAt(table, [...path, 'enabled']) === undefined)
    .map((path) => ({ path, problem: 'lacks the key enabled' }));
  return [...mistyped, ...incomplete];
}

const keyOnLine = ({ text }: Layer, key: KeyPath) => `${formatKeyPath(key)} on line ${lineOfKey(text, key)}`;

/** Codex checks the merged settings, so a wrong value that a higher layer replaces does no harm. */
function faultIn(layer: Layer, { layers }: Config): ConfigFault | undefined {
  const isInEffect = ({ path }: TypeFault) =>
    path[0] === 'profile' ? layer.name !== 'project' : path[1] === 'config' || layerWith(layers, path) === layer;
  const fault = findTypeFaults(layer.table).find(isInEffect);
  return (
    layer.unreadable ??
    (fault && {
      reason: 'invalid_setting',
      problem: `${keyOnLine(layer, fault.path)} ${fault.problem}`,
      line: lineOfKey(layer.text, fault.path),
    })
  );
}

/**
 * The first fault that keeps Codex from starting, or else the first file that it ignores although it bears on skills.
 */
export function checkConfig(env: Environment, config: Config): SettingsState {
  const present = config.layers.filter(({ bytes, unreadable }) => bytes ?? unreadable);
  for (const layer of present.filter(({ applies }) => applies)) {
    const fault = faultIn(layer, config);
    if (!fault) continue;
    return {
      ok: false,
      path: layer.path,
      reason: fault.reason,
      line: fault.line,
      message: `Codex does not start with ${shortPath(env, layer.path)}: ${fault.problem}.`,
      remedy: 'Mend the file. skilltop does not overwrite it.',
    };
  }
  for (const layer of present.filter(({ applies }) => !applies)) {
    const keys = [...Object.values(BUDGET_KEYS), ...Object.values(CATALOG_KEYS), ['plugins']];
    const key = keys.find((key) => valueAt(layer.table, key) !== undefined);
    const loss = layer.unreadable
      ? `Also, ${layer.unreadable.problem}`
      : key && `${keyOnLine(layer, key)} has no effect`;
    if (!loss) continue;
    return {
      ok: false,
      ignored: true,
      path: layer.path,
      reason: 'untrusted_project',
      line: layer.unreadable ? layer.unreadable.line : key && lineOfKey(layer.text, key),
      message: `Codex passes over ${shortPath(env, layer.path)}, because the project is not trusted. ${loss}.`,
      remedy: howToTrust(env, config, layer),
    };
  }
  return { ok: true };
}

/** Notes on settings that do less than they seem to, or that skilltop does not follow. */
export function configNotes(env: Environment, { layers, user }: Config): string[] {
  const notes = layers
    .filter((layer) => layer !== user && valueAt(layer.table, RULES_KEY) !== undefined)
    .map(
      (layer) =>
        `${keyOnLine(layer, RULES_KEY)} of ${shortPath(env, layer.path)} has no effect: Codex takes these rules only from ${shortPath(env, user.path)}.`,
    );
  if (mergedValue(layers, ['features', 'compress_skill_paths']) === true)
    notes.push('features.compress_skill_paths is on, which skilltop does not follow. The real entries are shorter.');
  if (mergedValue(layers, ['model_catalog_json']) !== undefined)
    notes.push('skilltop does not read model_catalog_json. If it gives your model another window, name that window.');
  return notes;
}
