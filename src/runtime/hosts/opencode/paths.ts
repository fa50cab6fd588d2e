// Where OpenCode keeps its files, and in which order it merges its config.
import fs from 'node:fs';
import path from 'node:path';
import { ancestorsOf, resolveLinks, resolveStartFolder, resolveVariablePath } from '../../disk/files.ts';
import { type Environment, isInside, programDataFolder, xdgFolder } from '../../model/environment.ts';

export const LABEL = 'OpenCode';
export const LAYERS = ['user', 'project'] as const;

export const configPath = (env: Environment) => path.join(xdgFolder(env, 'XDG_CONFIG_HOME', '.config'), 'opencode');

export const dataPath = (env: Environment) => path.join(xdgFolder(env, 'XDG_DATA_HOME', '.local/share'), 'opencode');

export const modelsFilePath = (env: Environment) =>
  path.join(xdgFolder(env, 'XDG_CACHE_HOME', '.cache'), 'opencode', 'models.json');

/** The machine-wide folder. A throwaway home, such as the demo's, has none. */
function managedPath(env: Environment): string | undefined {
  if (env.isThrowaway) return undefined;
  const usual: Partial<Record<NodeJS.Platform, string>> = {
    darwin: '/Library/Application Support/opencode',
    win32: path.join(programDataFolder(env), 'opencode'),
  };
  return resolveVariablePath(env, 'OPENCODE_TEST_MANAGED_CONFIG_DIR') ?? usual[env.platform] ?? '/etc/opencode';
}

const findGitRoot = (folders: readonly string[]) => folders.find((folder) => fs.existsSync(path.join(folder, '.git')));

/** From the start folder up to the git root. Outside a repository, all the way up. */
export function findProjectFolders(env: Environment): string[] {
  const all = ancestorsOf(resolveStartFolder(env));
  const folders = env.isThrowaway ? all.filter((folder) => isInside(resolveLinks(env.home), folder)) : all;
  const top = findGitRoot(folders);
  return top === undefined ? folders : folders.slice(0, folders.indexOf(top) + 1);
}

/** The repository's root. Without one, or in a repository of the whole home folder, it is the start folder. */
export function findProjectTop(env: Environment): string {
  const repository = findGitRoot(findProjectFolders(env));
  return repository && !isInside(repository, resolveLinks(env.home)) ? repository : resolveStartFolder(env);
}

export const readsProjectConfig = ({ variables }: Environment) =>
  !/^(1|true)$/i.test(variables.OPENCODE_DISABLE_PROJECT_CONFIG ?? '');

/** The `source` of a root that lies `up` folders above the start folder, such as `agents-up2`. */
export const sourceName = (name: string, up: number) => (up === 0 ? name : `${name}-up${up}`);

/** A folder that may hold skills, agents and config files. */
export interface ConfigFolder {
  path: string;
  scope: 'user' | 'project';
  source: string;
}

/** In the order in which they are merged. Among a project's, the farthest comes last, and so wins. */
export function findConfigFolders(env: Environment): ConfigFolder[] {
  const home = resolveLinks(env.home);
  const inHome: ConfigFolder = { path: path.join(env.home, '.opencode'), scope: 'user', source: 'opencode-home' };
  const inProject = (folder: string, up: number): ConfigFolder =>
    folder === home
      ? inHome
      : { path: path.join(folder, '.opencode'), scope: 'project', source: sourceName('opencode', up) };
  const named = resolveVariablePath(env, 'OPENCODE_CONFIG_DIR');
  return firstAtEachPath<ConfigFolder>([
    { path: configPath(env), scope: 'user', source: 'opencode' },
    ...(readsProjectConfig(env) ? findProjectFolders(env).map(inProject) : []),
    inHome,
    ...(named ? [{ path: named, scope: 'user', source: 'opencode-dir' } as const] : []),
  ]);
}

/** Keeps the first item with each path. */
export const firstAtEachPath = <Item extends { path: string }>(items: readonly Item[]) =>
  items.filter((item, index) => items.findIndex((other) => other.path === item.path) === index);

/** One step in the merge of OpenCode's config: a file, a variable, or a folder with agents in Markdown files. */
export interface ConfigLocation {
  path?: string;
  variable?: 'OPENCODE_CONFIG_CONTENT';
  agentsIn?: string;
  /** Only for a file that skilltop may write. */
  layer?: (typeof LAYERS)[number];
  /** The project that the file belongs to, and may not leave through a link. */
  project?: string;
}

export const CONFIG_FILE = 'opencode.json';

/** From the lowest to the one that wins. */
export function findConfigLocations(env: Environment): ConfigLocation[] {
  const filesIn = (folder: string | undefined, ownership?: ConfigLocation): ConfigLocation[] =>
    folder ? [CONFIG_FILE, `${CONFIG_FILE}c`].map((name) => ({ path: path.join(folder, name), ...ownership })) : [];
  const folders = readsProjectConfig(env) ? findProjectFolders(env) : [];
  const top = env.project === undefined ? undefined : findProjectTop(env);
  const ownershipAt = (folder: string): ConfigLocation =>
    top && isInside(top, folder) ? { layer: 'project', project: top } : {};
  const [named, namedFolder] = [
    resolveVariablePath(env, 'OPENCODE_CONFIG'),
    resolveVariablePath(env, 'OPENCODE_CONFIG_DIR'),
  ];
  const user = configPath(env);
  return [
    { path: path.join(user, 'config.json'), layer: 'user' },
    ...filesIn(user, { layer: 'user' }),
    ...(named ? [{ path: named }] : []),
    ...folders.toReversed().flatMap((folder) => filesIn(folder, ownershipAt(folder))),
    ...findConfigFolders(env).flatMap(({ path: folder, scope }) => [
      ...(folder !== user || folder === namedFolder
        ? filesIn(folder, scope === 'project' ? ownershipAt(path.dirname(folder)) : {})
        : []),
      { agentsIn: folder },
    ]),
    { variable: 'OPENCODE_CONFIG_CONTENT' },
    ...filesIn(managedPath(env)),
  ];
}
