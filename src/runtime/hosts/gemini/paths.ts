// Where Gemini CLI keeps its files, and whether it trusts the folder that it starts in.
import path from 'node:path';
import { readJsonIfPresent, resolveLinks, resolveStartFolder, resolveVariablePath } from '../../disk/files.ts';
import { type Environment, isInside, shortPath } from '../../model/environment.ts';
import { valueAt } from '../../model/json.ts';
import { ok, type Result, refuse } from '../../model/result.ts';
import type { Root, UnseenProblem } from '../../model/skill.ts';
import { excerpt } from '../../model/wording.ts';
import { readJsonFile } from '../../settings/json-layers.ts';
import type { SettingsFile } from '../../settings/store.ts';

export const LABEL = 'Gemini CLI';
export const LAYERS = ['user', 'project'] as const;

const SYSTEM_FOLDERS: Partial<Record<NodeJS.Platform, string>> = {
  darwin: '/Library/Application Support/GeminiCli',
  win32: 'C:\\ProgramData\\gemini-cli',
};

/** A throwaway home has its own, so that the machine's settings do not bear on it. */
const systemFolder = ({ isThrowaway, home, platform }: Environment) =>
  isThrowaway ? path.join(home, '.gemini-system') : (SYSTEM_FOLDERS[platform] ?? '/etc/gemini-cli');

export const findHome = (env: Environment) => resolveVariablePath(env, 'GEMINI_CLI_HOME') ?? env.home;

export const geminiPath = (env: Environment) => path.join(findHome(env), '.gemini');

export const extensionsPath = (env: Environment) => path.join(geminiPath(env), 'extensions');

export const enablementFile = (env: Environment): SettingsFile => ({
  layer: 'extensions',
  path: path.join(extensionsPath(env), 'extension-enablement.json'),
});

export const trustFilePath = (env: Environment) =>
  resolveVariablePath(env, 'GEMINI_CLI_TRUSTED_FOLDERS_PATH') ?? path.join(geminiPath(env), 'trustedFolders.json');

/** The project is the start folder, unless that is the home folder. Gemini CLI never looks above it. */
function findProject(env: Environment): string | undefined {
  const start = resolveStartFolder(env);
  return env.project === undefined || start === resolveLinks(findHome(env)) ? undefined : start;
}

/** `.agents` comes first, since it wins. */
const rootsBelow = (scope: string, folder: string | undefined): Root[] =>
  folder === undefined
    ? []
    : ['agents', 'gemini'].map((source) => ({ scope, source, path: path.join(folder, `.${source}`, 'skills') }));

export const findProjectRoots = (env: Environment) => rootsBelow('project', findProject(env));

export const findUserRoots = (env: Environment) => rootsBelow('user', findHome(env));

/** From the lowest layer to the one that wins. */
export function findSettingsFiles(env: Environment): SettingsFile[] {
  const project = findProject(env);
  const system =
    resolveVariablePath(env, 'GEMINI_CLI_SYSTEM_SETTINGS_PATH') ?? path.join(systemFolder(env), 'settings.json');
  const defaults =
    resolveVariablePath(env, 'GEMINI_CLI_SYSTEM_DEFAULTS_PATH') ??
    path.join(path.dirname(system), 'system-defaults.json');
  const inProject: SettingsFile[] = project
    ? [{ layer: 'project', path: path.join(project, '.gemini', 'settings.json'), project }]
    : [];
  return [
    { layer: 'system', path: defaults },
    { layer: 'user', path: path.join(geminiPath(env), 'settings.json') },
    ...inProject,
    { layer: 'system', path: system },
  ];
}

const TRUST_LEVELS: unknown[] = ['TRUST_FOLDER', 'TRUST_PARENT', 'DO_NOT_TRUST'];
/** Each of these variables, with this value, makes every folder untrusted. */
const DISTRUSTING_VARIABLES = { GEMINI_RESTRICTED_MODE: 'true', GEMINI_CLI_TRUST_WORKSPACE: 'false' };

const untrusted = (cause: string, remedy: string): UnseenProblem => ({
  code: 'untrusted',
  severity: 'warning',
  message: `${LABEL} reads a project's skills and settings only in a trusted folder, and ${cause}.`,
  remedy,
});

export const NOT_YET_TRUSTED = untrusted(
  'this one has not been trusted',
  'Start gemini here, and trust the folder when it asks.',
);

/** Why Gemini CLI does not trust the start folder, if it does not. The matching rule with the longest path decides. */
export function readDistrust(env: Environment, checksTrust: boolean): Result<UnseenProblem | undefined> {
  const [variable, value] =
    Object.entries(DISTRUSTING_VARIABLES).find(([name, value]) => env.variables[name] === value) ?? [];
  if (variable) return ok(untrusted(`${variable} is ${value}`, 'Unset that variable.'));
  if (!checksTrust || env.trustsProject || env.variables.GEMINI_CLI_TRUST_WORKSPACE === 'true') return ok(undefined);

  const read = readJsonFile(trustFilePath(env), { comments: true });
  if (!read.ok) return read;
  const start = resolveStartFolder(env);
  const comparable = (folder: string) => (env.platform === 'darwin' ? folder.toLowerCase() : folder);
  let decisive = { folder: '', level: undefined as unknown };
  for (const [written, level] of Object.entries(read.value.document)) {
    if (!TRUST_LEVELS.includes(level))
      return refuse('invalid_settings', `the value for ${excerpt(written)} must be one of ${TRUST_LEVELS.join(', ')}`);
    const folder = path.resolve(start, written);
    const covered = resolveLinks(level === 'TRUST_PARENT' ? path.dirname(folder) : folder);
    if (folder.length > decisive.folder.length && isInside(comparable(covered), comparable(start)))
      decisive = { folder, level };
  }
  if (decisive.level !== 'DO_NOT_TRUST') return ok(decisive.level ? undefined : NOT_YET_TRUSTED);
  const cause = `${shortPath(env, trustFilePath(env))} marks ${shortPath(env, decisive.folder)} as untrusted`;
  return ok(untrusted(cause, 'Start gemini here, and run /permissions trust.'));
}

/** The short name that the client has given each project's folder. */
export const readProjects = (env: Environment) =>
  valueAt(readJsonIfPresent(path.join(geminiPath(env), 'projects.json')), ['projects']);
