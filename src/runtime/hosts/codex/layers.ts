import path from 'node:path';
import { type Environment, shortPath } from '../../environment.ts';
import { realOrSame } from '../../files.ts';
import { type KeyPath, valueAt } from '../../key-path.ts';
import type { SettingsFile } from '../../settings/store.ts';
import { type ConfigFile, readConfigFile } from './config-file.ts';
import {
  adminFolderOf,
  CONFIG_FILE,
  codexFolders,
  codexHomeOf,
  mainCheckoutOf,
  projectConfigIn,
  userConfigOf,
} from './places.ts';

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
  /** What marks a project's root. */
  markers: readonly string[];
}

/** The highest layer in effect that has this key. */
export const layerWith = (layers: readonly Layer[], key: KeyPath) =>
  layers.findLast(({ applies, table }) => applies && valueAt(table, key) !== undefined);

export const mergedValue = (layers: readonly Layer[], key: KeyPath) => valueAt(layerWith(layers, key)?.table, key);

export function readConfig(env: Environment): Config {
  const admin = adminFolderOf(env);
  const system: Layer[] = admin
    ? [{ ...readConfigFile(path.join(admin, CONFIG_FILE)), name: 'system', applies: true }]
    : [];
  const user: Layer = { ...readConfigFile(userConfigOf(env)), name: 'user', applies: true };
  const base = [...system, user];

  const given = mergedValue(base, ['project_root_markers']);
  const markers = Array.isArray(given) ? given.filter((marker) => typeof marker === 'string') : ['.git'];
  const folders = codexFolders(env, markers);
  const trustOf = (folder: string | undefined) => folder && mergedValue(base, ['projects', folder, 'trust_level']);
  const inherited = trustOf(folders.at(-1)) ?? trustOf(mainCheckoutOf(env));
  const codexHome = realOrSame(codexHomeOf(env));
  const project = folders
    .filter((folder) => realOrSame(path.join(folder, '.codex')) !== codexHome)
    .map((folder): Layer => {
      const applies = (trustOf(folder) ?? inherited) === 'trusted';
      return { ...readConfigFile(projectConfigIn(folder)), name: 'project', folder, applies };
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
