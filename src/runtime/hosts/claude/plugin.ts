// Reads one plugin's folder: what it declares, and whether the client accepts that.
import path from 'node:path';
import { isRecord } from '../../collections.ts';
import { type Environment, shortPath } from '../../environment.ts';
import { readIfPresent } from '../../files.ts';
import { errorMessage, ok, type Result, refuse } from '../../result.ts';
import { parseStrictJson } from '../../settings/json.ts';
import { describeUtf16 } from '../../settings/store.ts';
import type { Scanner } from '../../skills/scanner.ts';
import { conflictingKeyIn, faultInHooks, faultInHooksFile, faultInManifest } from './manifest.ts';
import { withoutBom } from './settings-file.ts';
import { fieldsOf, textOf } from './state-file.ts';

export type Fields = Record<string, unknown>;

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
  /** The versions that will do. */
  range?: string;
}

export interface Plugin {
  /** As in `enabledPlugins`. */
  key: string;
  /** The prefix of its ids. */
  name: string;
  folder: string;
  version?: string;
  /** Folders and files below `folder`. */
  skills: readonly string[];
  workflows: readonly string[];
  agents: readonly string[];
  commands: readonly CommandSource[];
  dependencies: readonly Dependency[];
  /** The agent that it asks each session to run as. */
  mainAgent?: string;
  isOffByDefault: boolean;
  /** Why the client loads nothing of it. */
  fault?: string;
}

export const MANIFEST = path.join('.claude-plugin', 'plugin.json');

const declared = (value: unknown) => [value].flat().flatMap((item) => textOf(item) ?? []);

/** The declared paths that stay inside a plugin's folder. A prefix test is enough, and this runs often for each plugin. */
const placesIn = (folder: string, paths: readonly string[]) =>
  [...new Set(paths.map((item) => path.resolve(folder, item)))].filter((place) =>
    (place + path.sep).startsWith(folder + path.sep),
  );

/** Nothing for an absent file. */
export function readObject(scanner: Scanner, file: string): Result<Fields | undefined> {
  if (!scanner.tryLstat(file)) return ok(undefined);
  const unusable = (cause: string) => refuse('plugin', `${path.basename(file)} cannot be used: ${cause}`);
  try {
    const bytes = readIfPresent(file);
    if (!bytes) return ok(undefined);
    const parsed = parseStrictJson(Buffer.from(withoutBom(bytes)));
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

function dependencyOf(item: unknown): Dependency {
  if (isRecord(item))
    return { name: String(item.name), marketplace: textOf(item.marketplace), range: textOf(item.version) };
  // The client ignores a range at the end of this form.
  const [name = '', marketplace] = String(item).replace(/@\^.*/, '').split('@');
  return { name, marketplace };
}

function findFault(env: Environment, scanner: Scanner, folder: string, manifest: Fields | undefined, entry: Fields) {
  const inFile = (file: string, fault: string | undefined) =>
    fault && `in ${shortPath(env, path.resolve(folder, file))}, ${fault}`;
  const conflict = manifest && conflictingKeyIn(entry);
  if (conflict) return `it has a plugin.json, and its marketplace entry has both "strict": false and "${conflict}"`;
  const hooks = [manifest?.hooks].flat();
  const hookFiles = placesIn(folder, ['hooks/hooks.json', ...declared(hooks)]);
  return [
    manifest && inFile(MANIFEST, faultInManifest(manifest) ?? hooks.map(faultInHooks).find(Boolean)),
    ...hookFiles.map((file) => inFile(file, faultInHooksFile(readOptionalFields(scanner, file)))),
  ].find(Boolean);
}

/**
 * `entry` is the marketplace's, and stands in for a missing manifest. A list of skills adds to the usual folder, and a
 * manifest's list of anything else replaces it. Without `key`, it is a plugin among the personal skills.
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
  const name = textOf(manifest.name) ?? textOf(entry.name) ?? path.basename(folder);
  const below = (paths: readonly string[]) => placesIn(folder, paths);

  function commandsIn(value: unknown, takesContent: boolean): CommandSource[] {
    if (!isRecord(value)) return below(declared(value)).map((path) => ({ path }));
    return Object.entries(value).flatMap(([name, command]): CommandSource[] => {
      const { source, content, description } = fieldsOf(command);
      const named = { name, description: textOf(description) };
      if (takesContent && textOf(content)) return [{ ...named, content: textOf(content) }];
      return below(declared(source)).map((path) => ({ ...named, path }));
    });
  }

  const sharesItsFolder = /^\.\/?$/.test(textOf(entry.source) ?? '') && declared(entry.skills).length > 0;
  const { dependencies, version } = found ?? entry;
  const settings = {
    ...fieldsOf(manifest.settings),
    ...readOptionalFields(scanner, path.join(folder, 'settings.json')),
  };
  return {
    key: key ?? `${name}@skills-dir`,
    name,
    folder,
    version: textOf(version),
    skills: below([...(sharesItsFolder ? [] : ['skills']), ...declared(manifest.skills), ...declared(entry.skills)]),
    workflows: below(declared(manifest.workflows ?? 'workflows')),
    agents: below([...declared(manifest.agents ?? 'agents'), ...declared(entry.agents)]),
    commands: [...commandsIn(manifest.commands ?? 'commands', true), ...commandsIn(entry.commands, false)],
    dependencies: Array.isArray(dependencies) ? dependencies.map(dependencyOf) : [],
    mainAgent: textOf(settings.agent),
    isOffByDefault: manifest.defaultEnabled === false,
    fault: read.ok ? findFault(env, scanner, folder, found, entry) : `in ${shortPath(env, folder)}, ${read.message}`,
  };
}
