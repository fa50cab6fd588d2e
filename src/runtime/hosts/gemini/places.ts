import path from 'node:path';
import type { Environment } from '../../environment.ts';
import { realOrSame, resolveStartFolder } from '../../files.ts';
import type { Root } from '../../model/skill.ts';
import type { SettingsFile } from '../../settings/store.ts';

export const LABEL = 'Gemini CLI';
export const LAYERS = ['user', 'project'] as const;

const SYSTEM_FOLDERS: Partial<Record<NodeJS.Platform, string>> = {
  darwin: '/Library/Application Support/GeminiCli',
  win32: 'C:\\ProgramData\\gemini-cli',
};

/** A path that a variable gives, which may be relative to where the agent starts. */
function named(env: Environment, variable: string): string | undefined {
  const value = env.variables[variable];
  return value ? path.resolve(resolveStartFolder(env), value) : undefined;
}

const homeOf = (env: Environment) => named(env, 'GEMINI_CLI_HOME') ?? env.home;

export const folderOf = (env: Environment) => path.join(homeOf(env), '.gemini');

export const extensionsFolderOf = (env: Environment) => path.join(folderOf(env), 'extensions');

export const trustFileOf = (env: Environment) =>
  named(env, 'GEMINI_CLI_TRUSTED_FOLDERS_PATH') ?? path.join(folderOf(env), 'trustedFolders.json');

/** The start folder, unless what lies there is the user's own. Folders above it do not count. */
function projectOf(env: Environment): string | undefined {
  const start = resolveStartFolder(env);
  return env.project === undefined || start === realOrSame(homeOf(env)) ? undefined : start;
}

/** The one that wins comes first. */
const rootsBelow = (scope: string, folder: string | undefined): Root[] =>
  folder === undefined
    ? []
    : ['agents', 'gemini'].map((source) => ({ scope, source, path: path.join(folder, `.${source}`, 'skills') }));

export const projectRoots = (env: Environment) => rootsBelow('project', projectOf(env));

export const userRoots = (env: Environment) => rootsBelow('user', homeOf(env));

/** Lowest first. */
export function settingsPlaces(env: Environment): SettingsFile[] {
  const project = projectOf(env);
  const system =
    named(env, 'GEMINI_CLI_SYSTEM_SETTINGS_PATH') ??
    path.join(SYSTEM_FOLDERS[env.platform] ?? '/etc/gemini-cli', 'settings.json');
  const defaults =
    named(env, 'GEMINI_CLI_SYSTEM_DEFAULTS_PATH') ?? path.join(path.dirname(system), 'system-defaults.json');
  const inProject: SettingsFile[] = project
    ? [{ layer: 'project', path: path.join(project, '.gemini', 'settings.json'), project }]
    : [];
  return [
    { layer: 'system', path: defaults },
    { layer: 'user', path: path.join(folderOf(env), 'settings.json') },
    ...inProject,
    { layer: 'system', path: system },
  ];
}
