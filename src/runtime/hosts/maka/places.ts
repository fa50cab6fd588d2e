import path from 'node:path';
import { type Environment, xdgFolder } from '../../environment.ts';

function dataFolder(env: Environment): string {
  if (env.platform === 'darwin') return path.join(env.home, 'Library', 'Application Support');
  if (env.platform === 'win32') return env.variables.APPDATA ?? path.join(env.home, 'AppData', 'Roaming');
  return xdgFolder(env, 'XDG_CONFIG_HOME', '.config');
}

export const workspaceOf = (env: Environment) =>
  env.options.workspace ?? path.join(dataFolder(env), 'Maka', 'workspaces', 'default');

export const stateFileOf = (env: Environment) => path.join(workspaceOf(env), '.maka', 'skills-state.json');

export const databaseOf = (env: Environment) => path.join(workspaceOf(env), 'runtime.sqlite');

export const sourcesFolderOf = (env: Environment) => path.join(env.home, '.maka', 'skill-sources');

export const sourceFileOf = (env: Environment, id: string) => path.join(sourcesFolderOf(env), id, 'SKILL.md');

/** The ids that Maka accepts in `needsReview` and in a lock. */
export const SAFE_ID = /^[A-Za-z0-9][A-Za-z0-9._-]{0,80}$/;
