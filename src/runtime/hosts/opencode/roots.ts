import fs from 'node:fs';
import path from 'node:path';
import type { Environment } from '../../environment.ts';
import { realOrSame } from '../../files.ts';
import type { Root } from '../../model/skill.ts';
import { startFolderOf } from '../start-folder.ts';
import { type Config, readConfig } from './config.ts';
import { configFolders, firstAtEachPath, projectFolders, sourceAt } from './places.ts';

/** The roots that other agents read too, with the variables that take each away. */
const SHARED = {
  claude: ['OPENCODE_DISABLE_EXTERNAL_SKILLS', 'OPENCODE_DISABLE_CLAUDE_CODE', 'OPENCODE_DISABLE_CLAUDE_CODE_SKILLS'],
  agents: ['OPENCODE_DISABLE_EXTERNAL_SKILLS'],
};

export const sharedRoots = ({ variables }: Environment) =>
  Object.entries(SHARED).map(([name, switches]) => ({
    name,
    removedBy: switches.find((variable) => /^(1|true|yes|y|on)$/.test(variables[variable] ?? '')),
  }));

export const isShared = ({ source }: Root) => /^(claude|agents)\b/.test(source);

/** In the order of OpenCode's scan. One that is not usual is worth naming only where it exists. */
export function rootsOf(env: Environment, { skillPaths }: Config): (Root & { isUsual: boolean })[] {
  const names = sharedRoots(env).flatMap(({ name, removedBy }) => (removedBy ? [] : name));
  const shared = (scope: string, folder: string, up: number) =>
    names.map((name) => ({
      path: path.join(folder, `.${name}`, 'skills'),
      scope,
      source: sourceAt(name, up),
      isUsual: up === 0,
    }));
  const home = realOrSame(env.home);
  return firstAtEachPath([
    ...shared('user', env.home, 0),
    ...projectFolders(env).flatMap((folder, up) => (folder === home ? [] : shared('project', folder, up))),
    ...configFolders(env).flatMap(({ path: folder, scope, source }) => [
      { path: path.join(folder, 'skills'), scope, source, isUsual: source === 'opencode' },
      { path: path.join(folder, 'skill'), scope, source: `${source}-skill`, isUsual: false },
    ]),
    ...skillPaths.map((given, index) => ({
      path: given.startsWith('~/')
        ? path.resolve(env.home, `.${given.slice(1)}`)
        : path.resolve(startFolderOf(env), given),
      scope: 'config',
      source: `path${index + 1}`,
      isUsual: true,
    })),
  ]);
}

/** Of the many places that it tries, the usual ones and those that exist. */
export const shownRoots = (env: Environment) =>
  rootsOf(env, readConfig(env)).flatMap(({ isUsual, ...root }) => (isUsual || fs.existsSync(root.path) ? root : []));
