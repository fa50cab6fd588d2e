// Where Gemini CLI keeps its files, and whether it trusts the folder that it starts in.
import path from 'node:path';
import { readJsonIfPresent, resolveVariablePath } from '../../disk/files.ts';
import { type Environment, shortPath } from '../../model/environment.ts';
import { valueAt } from '../../model/json.ts';
import { ok, type Result, refuse } from '../../model/result.ts';
import type { Root, UnseenProblem } from '../../model/skill.ts';
import { excerpt } from '../../model/wording.ts';
import { readJsonFile } from '../../settings/json-layers.ts';
import type { ExtensionRules } from '../extensions.ts';
import { findLayerFiles, findProjectBesides, findTrustRules, TRUST_LEVELS } from '../trusted-layers.ts';

export const LABEL = 'Gemini CLI';

const SYSTEM_FOLDERS = {
  linux: '/etc/gemini-cli',
  darwin: '/Library/Application Support/GeminiCli',
  win32: 'C:\\ProgramData\\gemini-cli',
};

const findHome = (env: Environment) => resolveVariablePath(env, 'GEMINI_CLI_HOME') ?? env.home;

export const geminiPath = (env: Environment) => path.join(findHome(env), '.gemini');

export const extensionsPath = (env: Environment) => path.join(geminiPath(env), 'extensions');

export const EXTENSIONS: ExtensionRules = {
  label: LABEL,
  folder: extensionsPath,
  home: findHome,
  installRecord: '.gemini-extension-install.json',
};

export const trustFilePath = (env: Environment) =>
  resolveVariablePath(env, 'GEMINI_CLI_TRUSTED_FOLDERS_PATH') ?? path.join(geminiPath(env), 'trustedFolders.json');

const findProject = (env: Environment) => findProjectBesides(env, findHome(env));

/** `.agents` comes first, since it wins. */
const rootsBelow = (scope: string, folder: string | undefined): Root[] =>
  folder === undefined
    ? []
    : ['agents', 'gemini'].map((source) => ({ scope, source, path: path.join(folder, `.${source}`, 'skills') }));

export const findProjectRoots = (env: Environment) => rootsBelow('project', findProject(env));

export const findUserRoots = (env: Environment) => rootsBelow('user', findHome(env));

export const findSettingsFiles = (env: Environment) =>
  findLayerFiles(env, {
    name: '.gemini',
    prefix: 'GEMINI_CLI',
    system: SYSTEM_FOLDERS,
    user: geminiPath(env),
    project: findProject(env),
  });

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
  const { document } = read.value;
  const odd = Object.keys(document).find((written) => !TRUST_LEVELS.includes(document[written]));
  if (odd !== undefined)
    return refuse('invalid_settings', `the value for ${excerpt(odd)} must be one of ${TRUST_LEVELS.join(', ')}`);
  const [decisive] = findTrustRules(env, document).sort((a, b) => b.folder.length - a.folder.length);
  if (!decisive || decisive.trusts) return ok(decisive ? undefined : NOT_YET_TRUSTED);
  const cause = `${shortPath(env, trustFilePath(env))} marks ${shortPath(env, decisive.folder)} as untrusted`;
  return ok(untrusted(cause, 'Start gemini here, and run /permissions trust.'));
}

/** The short name that the client has given each project's folder. */
export const readProjects = (env: Environment) =>
  valueAt(readJsonIfPresent(path.join(geminiPath(env), 'projects.json')), ['projects']);
