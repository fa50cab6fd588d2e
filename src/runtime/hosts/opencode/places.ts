import fs from 'node:fs';
import path from 'node:path';
import { type Environment, isInside, xdgFolder } from '../../environment.ts';
import { ancestorsOf, realOrSame, resolveStartFolder } from '../../files.ts';

export const LABEL = 'OpenCode';
export const LAYERS = ['user', 'project'] as const;

export const configFolderOf = (env: Environment) => path.join(xdgFolder(env, 'XDG_CONFIG_HOME', '.config'), 'opencode');

export const dataFolderOf = (env: Environment) =>
  path.join(xdgFolder(env, 'XDG_DATA_HOME', '.local/share'), 'opencode');

export const modelsFileOf = (env: Environment) =>
  path.join(xdgFolder(env, 'XDG_CACHE_HOME', '.cache'), 'opencode', 'models.json');

function pathIn(env: Environment, variable: string): string | undefined {
  const value = env.variables[variable];
  return value ? path.resolve(resolveStartFolder(env), value) : undefined;
}

/** The demo never reads the machine's own. */
function managedFolderOf(env: Environment): string | undefined {
  if (env.isThrowaway) return undefined;
  const usual: Partial<Record<NodeJS.Platform, string>> = {
    darwin: '/Library/Application Support/opencode',
    win32: path.join(env.variables.ProgramData || 'C:\\ProgramData', 'opencode'),
  };
  return pathIn(env, 'OPENCODE_TEST_MANAGED_CONFIG_DIR') ?? usual[env.platform] ?? '/etc/opencode';
}

const gitRootAmong = (folders: readonly string[]) => folders.find((folder) => fs.existsSync(path.join(folder, '.git')));

/** From the start folder up to the git root. Outside a repository, all the way up. */
export function projectFolders(env: Environment): string[] {
  const all = ancestorsOf(resolveStartFolder(env));
  const folders = env.isThrowaway ? all.filter((folder) => isInside(realOrSame(env.home), folder)) : all;
  const top = gitRootAmong(folders);
  return top === undefined ? folders : folders.slice(0, folders.indexOf(top) + 1);
}

/** The repository's root. Without one, or in a repository of the whole home folder, it is the start folder. */
export function findProjectTop(env: Environment): string {
  const repository = gitRootAmong(projectFolders(env));
  return repository && !isInside(repository, realOrSame(env.home)) ? repository : resolveStartFolder(env);
}

export const readsProjectConfig = ({ variables }: Environment) =>
  !/^(1|true)$/i.test(variables.OPENCODE_DISABLE_PROJECT_CONFIG ?? '');

/** The second part of a ref, for a root that lies `up` folders above the start. */
export const sourceAt = (name: string, up: number) => (up === 0 ? name : `${name}-up${up}`);

/** A folder that may hold skills, agents and config files. */
export interface ConfigFolder {
  path: string;
  scope: 'user' | 'project';
  source: string;
}

/** In the order in which they are merged. Among a project's, the farthest comes last, and so wins. */
export function configFolders(env: Environment): ConfigFolder[] {
  const home = realOrSame(env.home);
  const inHome: ConfigFolder = { path: path.join(env.home, '.opencode'), scope: 'user', source: 'opencode-home' };
  const inProject = (folder: string, up: number): ConfigFolder =>
    folder === home
      ? inHome
      : { path: path.join(folder, '.opencode'), scope: 'project', source: sourceAt('opencode', up) };
  const named = pathIn(env, 'OPENCODE_CONFIG_DIR');
  return firstAtEachPath<ConfigFolder>([
    { path: configFolderOf(env), scope: 'user', source: 'opencode' },
    ...(readsProjectConfig(env) ? projectFolders(env).map(inProject) : []),
    inHome,
    ...(named ? [{ path: named, scope: 'user', source: 'opencode-dir' } as const] : []),
  ]);
}

export const firstAtEachPath = <Item extends { path: string }>(places: readonly Item[]) =>
  places.filter((place, index) => places.findIndex((other) => other.path === place.path) === index);

/** A config file, a variable that holds config, or the folder whose Markdown agents are merged at this point. */
export interface ConfigPlace {
  path?: string;
  variable?: 'OPENCODE_CONFIG_CONTENT';
  agentsIn?: string;
  /** Only for a file that skilltop may write. */
  layer?: (typeof LAYERS)[number];
  /** The folder that a project's file must really lie in. */
  container?: string;
}

export const FILE_NAME = 'opencode.json';

/** From the lowest to the highest. */
export function configPlaces(env: Environment): ConfigPlace[] {
  const filesIn = (folder: string | undefined, traits?: ConfigPlace): ConfigPlace[] =>
    folder ? [FILE_NAME, `${FILE_NAME}c`].map((name) => ({ path: path.join(folder, name), ...traits })) : [];
  const folders = readsProjectConfig(env) ? projectFolders(env) : [];
  const top = env.project === undefined ? undefined : findProjectTop(env);
  const traitsAt = (folder: string): ConfigPlace =>
    top && isInside(top, folder) ? { layer: 'project', container: top } : {};
  const [named, namedFolder] = [pathIn(env, 'OPENCODE_CONFIG'), pathIn(env, 'OPENCODE_CONFIG_DIR')];
  const user = configFolderOf(env);
  return [
    { path: path.join(user, 'config.json'), layer: 'user' },
    ...filesIn(user, { layer: 'user' }),
    ...(named ? [{ path: named }] : []),
    ...folders.toReversed().flatMap((folder) => filesIn(folder, traitsAt(folder))),
    ...configFolders(env).flatMap(({ path: folder, scope }) => [
      ...(folder !== user || folder === namedFolder
        ? filesIn(folder, scope === 'project' ? traitsAt(path.dirname(folder)) : {})
        : []),
      { agentsIn: folder },
    ]),
    { variable: 'OPENCODE_CONFIG_CONTENT' },
    ...filesIn(managedFolderOf(env)),
  ];
}
