import path from 'node:path';
import { isRecord } from '../../collections.ts';
import { type Environment, isInside, shortPath } from '../../environment.ts';
import { readIfPresent } from '../../files.ts';
import { jsonOrNothing } from '../../json-lines.ts';
import { errorMessage, ok, type Result, refuse } from '../../result.ts';
import type { Scanner } from '../../skills/scanner.ts';
import { startFolderOf } from '../start-folder.ts';
import { wideTextFault } from '../wide-text.ts';
import { pathsIn } from './folder.ts';
import { merge } from './merge.ts';
import { byName } from './names.ts';
import { configFolderOf, LABEL } from './places.ts';
import { readLayers } from './settings-file.ts';

export interface Plugin {
  /** As in `enabledPlugins`. */
  key: string;
  /** The prefix of its ids. */
  name: string;
  folder: string;
  /** Folders and files below `folder`. */
  skills: readonly string[];
  commands: readonly string[];
}

interface Plugins {
  plugins: Plugin[];
  /** On those that cannot be loaded. */
  notes: string[];
}

type Fields = Record<string, unknown>;

const MANIFEST = path.join('.claude-plugin', 'plugin.json');

const fieldsOf = (value: unknown): Fields => (isRecord(value) ? value : {});
const textOf = (value: unknown) => (typeof value === 'string' && value ? value : undefined);
const declared = (value: unknown) => [value].flat().flatMap((item) => textOf(item) ?? []);

/** Empty for an absent file. */
function readObject(scanner: Scanner, file: string): Result<Fields> {
  if (!scanner.tryLstat(file)) return ok({});
  const unusable = (cause: string) => refuse('plugin', `${path.basename(file)} cannot be used: ${cause}`);
  try {
    const bytes = readIfPresent(file);
    const value = jsonOrNothing(bytes?.toString() ?? '');
    return isRecord(value) ? ok(value) : unusable(wideTextFault(bytes) ?? 'it is not a JSON object');
  } catch (error) {
    return unusable(errorMessage(error));
  }
}

/** `entry` is the marketplace's. A list of skills adds to the usual folder, and a list of commands replaces it. */
function pluginAt(scanner: Scanner, key: string | undefined, folder: string, entry: Fields): Result<Plugin> {
  const read = readObject(scanner, path.join(folder, MANIFEST));
  if (!read.ok) return read;
  const manifest = read.value;
  const name = textOf(manifest.name) ?? textOf(entry.name) ?? path.basename(folder);
  const below = (paths: readonly string[]) =>
    [...new Set(paths.map((item) => path.resolve(folder, item)))].filter((item) => isInside(folder, item));
  const sharesItsFolder = /^\.\/?$/.test(textOf(entry.source) ?? '') && declared(entry.skills).length > 0;
  const skills = [...(sharesItsFolder ? [] : ['skills']), ...declared(manifest.skills), ...declared(entry.skills)];
  const commands = [...declared(manifest.commands ?? 'commands'), ...declared(entry.commands)];
  return ok({ key: key ?? `${name}@skills-dir`, name, folder, skills: below(skills), commands: below(commands) });
}

/** A folder among the personal skills is a plugin too, if it has a manifest. */
export function personalPlugins(env: Environment, scanner: Scanner): Plugins {
  const root = path.join(configFolderOf(env), 'skills');
  const byKey = new Map<string, Plugin>();
  const notes: string[] = [];
  for (const folder of pathsIn(root)) {
    if (!scanner.tryStat(folder + path.sep + MANIFEST)) continue;
    const plugin = pluginAt(scanner, undefined, folder, {});
    if (!plugin.ok) notes.push(`${LABEL} cannot load the plugin in ${shortPath(env, folder)}: ${plugin.message}.`);
    else if (!byKey.has(plugin.value.key)) byKey.set(plugin.value.key, plugin.value);
  }
  return { plugins: [...byKey.values()].sort((a, b) => byName(a.name, b.name)), notes };
}

/** Those that are installed for this project or named in its settings, on or off. */
export function installedPlugins(env: Environment, scanner: Scanner): Plugins {
  const recordsIn = (name: string) => readObject(scanner, path.join(configFolderOf(env), 'plugins', name));
  const [installed, known] = [recordsIn('installed_plugins.json'), recordsIn('known_marketplaces.json')];
  const installs = new Map(Object.entries(installed.ok ? fieldsOf(installed.value.plugins) : {}));
  const marketplaces = new Map(Object.entries(known.ok ? known.value : {}));
  const switches = merge(readLayers(env)).plugins;
  const start = startFolderOf(env);

  const installOf = (key: string) =>
    [installs.get(key)]
      .flat()
      .filter(isRecord)
      .find(({ projectPath }) => typeof projectPath !== 'string' || isInside(projectPath, start));

  const catalogs = new Map<string, Result<Fields>>();
  function catalogAt(folder: string): Result<Fields> {
    const catalog =
      catalogs.get(folder) ?? readObject(scanner, path.join(folder, '.claude-plugin', 'marketplace.json'));
    catalogs.set(folder, catalog);
    return catalog;
  }

  function locate(key: string): Result<Plugin> {
    const at = key.lastIndexOf('@');
    const marketplace = fieldsOf(marketplaces.get(key.slice(at + 1)));
    const location = textOf(marketplace.installLocation);
    if (!location) return known.ok ? refuse('plugin', 'its marketplace is not known') : known;
    const catalog = catalogAt(location);
    if (!catalog.ok) return catalog;
    const entry = [catalog.value.plugins]
      .flat()
      .filter(isRecord)
      .find(({ name }) => name === key.slice(0, at));
    if (!entry) return refuse('plugin', 'its marketplace does not list it');
    const source = textOf(entry.source);
    const isLive = source && fieldsOf(marketplace.source).source === 'directory';
    const folder = isLive ? path.resolve(location, source) : textOf(installOf(key)?.installPath);
    if (!folder || !scanner.tryStat(folder)?.isDirectory())
      return installed.ok ? refuse('plugin', 'it is not installed here') : installed;
    return pluginAt(scanner, key, path.resolve(folder), entry);
  }

  const plugins: Plugin[] = [];
  const notes: string[] = [];
  for (const key of new Set([...[...installs.keys()].filter(installOf), ...switches.keys()])) {
    if (/@(skills-dir|builtin)$/.test(key)) continue;
    const plugin = locate(key);
    if (plugin.ok) plugins.push(plugin.value);
    else if (switches.get(key)?.value === true)
      notes.push(`The plugin ${key} is switched on, but ${LABEL} cannot load it: ${plugin.message}.`);
  }
  return { plugins, notes };
}
