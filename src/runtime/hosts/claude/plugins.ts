// Finds the plugins: those that the client's records name, and those among the personal skills.
import path from 'node:path';
import { isRecord, oncePerText } from '../../collections.ts';
import type { Environment } from '../../environment.ts';
import { resolveStartFolder } from '../../files.ts';
import { ok, type Result, refuse } from '../../result.ts';
import type { Scanner } from '../../skills/scanner.ts';
import { excerpt } from '../../wording.ts';
import { inStoredOrder, listPaths } from './folder.ts';
import { isValidEntry } from './manifest.ts';
import { isPluginOn, type Merged } from './merge.ts';
import type { PluginFacts } from './own.ts';
import { configFolderOf, findCheckout, LABEL } from './places.ts';
import { type Dependency, type Fields, MANIFEST, type Plugin, readObject, readPlugin } from './plugin.ts';
import { fieldsOf, textOf } from './state-file.ts';

export const isPersonal = (key: string) => key.endsWith('@skills-dir');

const partsOf = (key: string) => ({
  name: key.slice(0, key.lastIndexOf('@')),
  marketplace: key.slice(key.lastIndexOf('@') + 1),
});

export const cannotLoad = (key: string, cause: string) =>
  `The plugin ${key} is switched on, but ${LABEL} cannot load it: ${cause}.`;

/** A folder among the personal skills is a plugin too, if it has a manifest. */
export function readPersonalPlugins(env: Environment, scanner: Scanner): Plugin[] {
  const root = path.join(configFolderOf(env), 'skills');
  const folders = listPaths(root).filter((folder) => scanner.tryStat(folder + path.sep + MANIFEST));
  const byKey = new Map<string, Plugin>();
  for (const folder of inStoredOrder(root, folders, (folder) => path.basename(folder))) {
    const plugin = readPlugin(env, scanner, folder);
    if (!byKey.has(plugin.key)) byKey.set(plugin.key, plugin);
  }
  return [...byKey.values()];
}

/** A plugin's place below its marketplace, if it has one. A bare name lies in `metadata.pluginRoot`. */
function relativeSourceOf(entry: Fields, catalog: Fields): string | undefined {
  const source = textOf(entry.source);
  if (source === undefined || /^\.(\/|$)/.test(source)) return source;
  const root = textOf(fieldsOf(catalog.metadata).pluginRoot);
  const isUsable = root && !path.isAbsolute(root) && !root.split('/').includes('..') && /^\w[^/\\]*$/.test(source);
  return isUsable ? `./${path.posix.join(root, source)}` : undefined;
}

/** Those that are installed for this project or named in its settings, on or off. `notes` are on those not found. */
export function readInstalledPlugins(env: Environment, scanner: Scanner, { plugins: switches }: Merged) {
  const recordsIn = (name: string) => readObject(scanner, path.join(configFolderOf(env), 'plugins', name));
  const [installed, known] = [recordsIn('installed_plugins.json'), recordsIn('known_marketplaces.json')];
  const installs = new Map(Object.entries(installed.ok ? fieldsOf(installed.value?.plugins) : {}));
  const marketplaces = new Map(Object.entries((known.ok && known.value) || {}));

  // An install for one project holds in its whole repository, worktrees included.
  const checkoutAt = oncePerText(findCheckout);
  const start = resolveStartFolder(env);
  const installOf = (key: string) =>
    [installs.get(key)]
      .flat()
      .filter(isRecord)
      .find(({ projectPath }) => typeof projectPath !== 'string' || checkoutAt(projectPath) === checkoutAt(start));

  const catalogAt = oncePerText((folder) =>
    readObject(scanner, path.join(folder, '.claude-plugin', 'marketplace.json')),
  );

  function locate(key: string): Result<Plugin> {
    const { name, marketplace: marketplaceName } = partsOf(key);
    const marketplace = fieldsOf(marketplaces.get(marketplaceName));
    const location = textOf(marketplace.installLocation);
    if (!location) return known.ok ? refuse('plugin', 'its marketplace is not known') : known;
    const catalog = catalogAt(location);
    if (!catalog.ok) return catalog;
    const listed = [catalog.value?.plugins]
      .flat()
      .filter(isRecord)
      .find((entry) => entry.name === name);
    if (!listed) return refuse('plugin', 'its marketplace does not list it');
    const source = relativeSourceOf(listed, fieldsOf(catalog.value));
    const isValid = isValidEntry(listed) && (source !== undefined || isRecord(listed.source));
    const isLive = isValid && source && fieldsOf(marketplace.source).source === 'directory';
    const folder = isLive ? path.resolve(location, source) : textOf(installOf(key)?.installPath);
    if (!folder || !scanner.tryStat(folder)?.isDirectory())
      return installed.ok ? refuse('plugin', 'it is not installed here') : installed;
    const plugin = readPlugin(env, scanner, path.resolve(folder), key, isValid ? listed : { name });
    // An install from a git tag records that tag's version.
    return ok({ ...plugin, version: textOf(installOf(key)?.resolvedVersion) ?? plugin.version });
  }

  const plugins: Plugin[] = [];
  const notes: string[] = [];
  for (const key of new Set([...[...installs.keys()].filter(installOf), ...switches.keys()])) {
    if (/@(skills-dir|builtin)$/.test(key)) continue;
    const plugin = locate(key);
    if (plugin.ok) plugins.push(plugin.value);
    else if (switches.get(key)?.value === true) notes.push(cannotLoad(key, plugin.message));
  }
  return { plugins, notes };
}

/** What decides, together with the switches, whether each plugin loads. */
export async function gatherPluginFacts(plugins: readonly Plugin[], settings: Merged): Promise<PluginFacts[]> {
  const hasRanges = plugins.some(({ dependencies }) => dependencies.some(({ range }) => range));
  const semver = hasRanges ? (await import('semver')).default : undefined;

  /** A bare name means the same marketplace. A personal plugin has none, so any plugin of that name will do. */
  function keyOf({ name, marketplace }: Dependency, dependent: string): string {
    if (marketplace || !isPersonal(dependent)) return `${name}@${marketplace ?? partsOf(dependent).marketplace}`;
    const namesakes = plugins.map(({ key }) => key).filter((key) => partsOf(key).name === name);
    return namesakes.find((key) => isPluginOn(settings, key)) ?? namesakes[0] ?? name;
  }
  function faultInVersion(key: string, range: string | undefined): string | undefined {
    const needed = range && plugins.find((plugin) => plugin.key === key);
    if (!semver || !needed) return undefined;
    const version = semver.valid(needed.version) ?? semver.coerce(needed.version);
    if (version && semver.satisfies(version, range)) return undefined;
    return `it needs ${key} at ${excerpt(range)}, and the installed one ${version ? `is ${version}` : 'gives no version'}`;
  }
  return plugins.map(({ key, dependencies, fault, mainAgent, isOffByDefault }) => {
    const needs = dependencies.map((dependency) => keyOf(dependency, key));
    const mismatches = needs.map((needed, at) => faultInVersion(needed, dependencies[at]?.range));
    return { key, needs, fault: fault ?? mismatches.find(Boolean), mainAgent, isOffByDefault };
  });
}
