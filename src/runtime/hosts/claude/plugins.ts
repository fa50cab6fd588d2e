// Finds Claude Code's plugins, installed and personal, and reads what each declares.
import path from 'node:path';
import { readIfPresent, resolveStartFolder } from '../../disk/files.ts';
import { isRecord, memoize } from '../../model/collections.ts';
import { type Environment, isInside, shortPath } from '../../model/environment.ts';
import { errorMessage, ok, type Result, refuse } from '../../model/result.ts';
import type { Scanner } from '../../scan/scanner.ts';
import { asRecord, asText, decodeWithoutBom, parseStrictJson } from '../../settings/json.ts';
import { describeUtf16 } from '../../settings/store.ts';
import { readProjectState } from './account.ts';
import { type MergedSettings, needsNoInstall } from './merged-settings.ts';
import { configPath, findCheckout, inStoredOrder, LABEL, listPaths } from './paths.ts';
import { conflictingKeyIn, faultInHooks, faultInHooksFile, faultInManifest, isValidEntry } from './plugin-schema.ts';
import type { Fields } from './types.ts';

/** A file or folder of commands. An object of commands gives each a name, and may hold its text in place of a file. */
interface CommandSource {
  path?: string;
  name?: string;
  description?: string;
  content?: string;
}

export interface Dependency {
  name: string;
  marketplace?: string;
  /** The semver range of the versions that satisfy it. */
  range?: string;
}

export interface Plugin {
  /** As in `enabledPlugins`. */
  key: string;
  /** It lies in a project that the user has not trusted. */
  isUntrusted?: boolean;
  /** The prefix of its ids. */
  name: string;
  folder: string;
  version?: string;
  /** The paths of its skills, workflows and agents, all inside `folder`. */
  skills: readonly string[];
  workflows: readonly string[];
  agents: readonly string[];
  commands: readonly CommandSource[];
  /** The paths of skills and commands as its manifest and its marketplace write them. */
  declared: readonly string[];
  /** The copy in its marketplace's clone, where the client loads another, with the version that its entry gives. */
  offer?: { folder: string; version?: string };
  dependencies: readonly Dependency[];
  /** The agent that it asks each session to run as. */
  mainAgent?: string;
  isOffByDefault: boolean;
  /** Why the client loads nothing of it. */
  fault?: string;
}

export const MANIFEST = '.claude-plugin/plugin.json';
export const CATALOG = '.claude-plugin/marketplace.json';
export const HOOKS_FILE = 'hooks/hooks.json';

/** The paths in a field that holds one path or a list of them. */
export const declaredPaths = (value: unknown) => [value].flat().flatMap((item) => asText(item) ?? []);

/** Resolves declared paths, and drops those that leave the plugin's folder. */
const resolveInside = (folder: string, paths: readonly string[]) =>
  [...new Set(paths.map((item) => path.resolve(folder, item)))].filter((location) => isInside(folder, location));

/** Reads a JSON file that must hold an object. The value is undefined for an absent file. */
function readObject(scanner: Scanner, file: string): Result<Fields | undefined> {
  if (!scanner.tryLstat(file)) return ok(undefined);
  const unusable = (cause: string) => refuse('plugin', `${path.basename(file)} cannot be used: ${cause}`);
  try {
    const bytes = readIfPresent(file);
    if (!bytes) return ok(undefined);
    const parsed = parseStrictJson(Buffer.from(decodeWithoutBom(bytes)));
    if (!parsed.ok) return unusable(describeUtf16(bytes) ?? parsed.message);
    return isRecord(parsed.value) ? ok(parsed.value) : unusable('it is not a JSON object');
  } catch (error) {
    return unusable(errorMessage(error));
  }
}

/** A file that is optional, and that the client passes over if it cannot parse it. */
function readOptionalFields(scanner: Scanner, file: string): Fields {
  const read = scanner.tryStat(file) && readObject(scanner, file);
  return (read?.ok && read.value) || {};
}

function parseDependency(item: unknown): Dependency {
  if (isRecord(item))
    return { name: String(item.name), marketplace: asText(item.marketplace), range: asText(item.version) };
  // In the form name@marketplace@^1.0, the client ignores the range.
  const [name = '', marketplace] = String(item).replace(/@\^.*/, '').split('@');
  return { name, marketplace };
}

/** Why the client would refuse the whole plugin, as part of a sentence. */
function findFault(env: Environment, scanner: Scanner, folder: string, manifest: Fields | undefined, entry: Fields) {
  const inFile = (file: string, fault: string | undefined) =>
    fault && `in ${shortPath(env, path.resolve(folder, file))}, ${fault}`;
  const conflict = manifest && conflictingKeyIn(entry);
  if (conflict) return `it has a plugin.json, and its marketplace entry has both "strict": false and "${conflict}"`;
  const hooks = [manifest?.hooks].flat();
  const hookFiles = resolveInside(folder, [HOOKS_FILE, ...declaredPaths(hooks)]);
  return [
    manifest && inFile(MANIFEST, faultInManifest(manifest) ?? hooks.map(faultInHooks).find(Boolean)),
    ...hookFiles.map((file) => inFile(file, faultInHooksFile(readOptionalFields(scanner, file)))),
  ].find(Boolean);
}

/**
 * Reads what a plugin declares. `entry` is its entry in the marketplace, which stands in for a missing manifest.
 * Declared skills add to the default folder, while a manifest's commands, agents and workflows replace theirs. A
 * folder plugin has no `key`.
 */
export function readPlugin(
  env: Environment,
  scanner: Scanner,
  folder: string,
  key?: string,
  entry: Fields = {},
): Plugin {
  const read = readObject(scanner, path.join(folder, MANIFEST));
  const found = read.ok ? read.value : {};
  const manifest = found ?? {};
  const name = asText(manifest.name) ?? asText(entry.name) ?? path.basename(folder);
  const below = (paths: readonly string[]) => resolveInside(folder, paths);

  function commandSources(value: unknown, takesContent: boolean): CommandSource[] {
    if (!isRecord(value)) return below(declaredPaths(value)).map((path) => ({ path }));
    return Object.entries(value).flatMap(([name, command]): CommandSource[] => {
      const { source, content, description } = asRecord(command);
      const named = { name, description: asText(description) };
      if (takesContent && asText(content)) return [{ ...named, content: asText(content) }];
      return below(declaredPaths(source)).map((path) => ({ ...named, path }));
    });
  }

  // Plugins at the top of a marketplace share its skills folder, so each has only the skills that its entry names.
  const sharesItsFolder = /^\.\/?$/.test(asText(entry.source) ?? '') && declaredPaths(entry.skills).length > 0;
  const { dependencies, version } = found ?? entry;
  const settings = {
    ...asRecord(manifest.settings),
    ...readOptionalFields(scanner, path.join(folder, 'settings.json')),
  };
  return {
    key: key ?? `${name}@skills-dir`,
    name,
    folder,
    version: asText(version),
    skills: below([
      ...(sharesItsFolder ? [] : ['skills']),
      ...declaredPaths(manifest.skills),
      ...declaredPaths(entry.skills),
    ]),
    workflows: below(declaredPaths(manifest.workflows ?? 'workflows')),
    agents: below([...declaredPaths(manifest.agents ?? 'agents'), ...declaredPaths(entry.agents)]),
    commands: [...commandSources(manifest.commands ?? 'commands', true), ...commandSources(entry.commands, false)],
    declared: [manifest.skills, manifest.commands, entry.skills, entry.commands].flatMap(declaredPaths),
    dependencies: Array.isArray(dependencies) ? dependencies.map(parseDependency) : [],
    mainAgent: asText(settings.agent),
    isOffByDefault: manifest.defaultEnabled === false,
    fault: read.ok ? findFault(env, scanner, folder, found, entry) : `in ${shortPath(env, folder)}, ${read.message}`,
  };
}

export const splitKey = (key: string) => ({
  name: key.slice(0, key.lastIndexOf('@')),
  marketplace: key.slice(key.lastIndexOf('@') + 1),
});

export const cannotLoad = (key: string, cause: string) =>
  `The plugin ${key} is switched on, but ${LABEL} cannot load it: ${cause}.`;

/** A folder among the personal skills, or among those of the start folder, is a plugin too if it has a manifest. */
export function readFolderPlugins(env: Environment, scanner: Scanner): Plugin[] {
  const personal = readPluginsIn(env, scanner, path.join(configPath(env), 'skills'));
  const inProject = env.project
    ? readPluginsIn(env, scanner, path.join(resolveStartFolder(env), '.claude', 'skills'))
    : [];
  const added = inProject.filter(({ key }) => !personal.some((plugin) => plugin.key === key));
  const isUntrusted = added.length > 0 && !readProjectState(env).isTrusted;
  return [...personal, ...added.map((plugin) => ({ ...plugin, isUntrusted }))];
}

function readPluginsIn(env: Environment, scanner: Scanner, root: string): Plugin[] {
  const folders = listPaths(root).filter((folder) => scanner.tryStat(folder + path.sep + MANIFEST));
  const byKey = new Map<string, Plugin>();
  for (const folder of inStoredOrder(root, folders, (folder) => path.basename(folder))) {
    const plugin = readPlugin(env, scanner, folder);
    if (!byKey.has(plugin.key)) byKey.set(plugin.key, plugin);
  }
  return [...byKey.values()];
}

/** The path of a plugin inside its marketplace, if it lies there. A bare name is looked up in `metadata.pluginRoot`. */
export function relativeSource(entry: Fields, catalog: Fields): string | undefined {
  const source = asText(entry.source);
  if (source === undefined || /^\.(\/|$)/.test(source)) return source;
  const root = asText(asRecord(catalog.metadata).pluginRoot);
  const isUsable = root && !path.isAbsolute(root) && !root.split('/').includes('..') && /^\w[^/\\]*$/.test(source);
  return isUsable ? `./${path.posix.join(root, source)}` : undefined;
}

/**
 * The plugins that are installed for this project or named in its settings, whether on or off. `notes` tell of enabled
 * ones that cannot be found.
 */
export function readInstalledPlugins(env: Environment, scanner: Scanner, { plugins: switches }: MergedSettings) {
  const readRecords = (name: string) => readObject(scanner, path.join(configPath(env), 'plugins', name));
  const [installed, known] = [readRecords('installed_plugins.json'), readRecords('known_marketplaces.json')];
  const installs = new Map(Object.entries(installed.ok ? asRecord(installed.value?.plugins) : {}));
  const marketplaces = new Map(Object.entries((known.ok && known.value) || {}));

  // An install for one project holds in its whole repository, worktrees included.
  const findCheckoutOnce = memoize(findCheckout);
  const start = resolveStartFolder(env);
  const findInstall = (key: string) =>
    [installs.get(key)]
      .flat()
      .filter(isRecord)
      .find(
        ({ projectPath }) =>
          typeof projectPath !== 'string' || findCheckoutOnce(projectPath) === findCheckoutOnce(start),
      );

  const readMarketplace = memoize((folder) => readObject(scanner, path.join(folder, CATALOG)));

  function locate(key: string): Result<Plugin> {
    const { name, marketplace: marketplaceName } = splitKey(key);
    const marketplace = asRecord(marketplaces.get(marketplaceName));
    const location = asText(marketplace.installLocation);
    if (!location) return known.ok ? refuse('plugin', 'its marketplace is not known') : known;
    const catalog = readMarketplace(location);
    if (!catalog.ok) return catalog;
    const entry = [catalog.value?.plugins]
      .flat()
      .filter(isRecord)
      .find((each) => each.name === name);
    if (!entry) return refuse('plugin', 'its marketplace does not list it');
    const source = relativeSource(entry, asRecord(catalog.value));
    const isValid = isValidEntry(entry) && (source !== undefined || isRecord(entry.source));
    // A marketplace that is a local folder serves its plugins in place, and not from the installed copy.
    const runsInPlace = isValid && source && asRecord(marketplace.source).source === 'directory';
    const folder = runsInPlace ? path.resolve(location, source) : asText(findInstall(key)?.installPath);
    if (!folder || !scanner.tryStat(folder)?.isDirectory())
      return installed.ok ? refuse('plugin', 'it is not installed here') : installed;
    const plugin = readPlugin(env, scanner, path.resolve(folder), key, isValid ? entry : { name });
    if (source && !runsInPlace)
      plugin.offer = { folder: path.resolve(location, source), version: asText(entry.version) };
    // An install from a git tag records that tag's version.
    return ok({ ...plugin, version: asText(findInstall(key)?.resolvedVersion) ?? plugin.version });
  }

  const plugins: Plugin[] = [];
  const notes: string[] = [];
  for (const key of new Set([...[...installs.keys()].filter(findInstall), ...switches.keys()])) {
    if (needsNoInstall(key)) continue;
    const plugin = locate(key);
    if (plugin.ok) plugins.push(plugin.value);
    else if (switches.get(key)?.value === true) notes.push(cannotLoad(key, plugin.message));
  }
  return { plugins, notes };
}
