// Where Maka keeps its workspace, its state and its sources of skills.
import path from 'node:path';
import { type Environment, xdgFolder } from '../../model/environment.ts';

function dataPath(env: Environment): string {
  if (env.platform === 'darwin') return path.join(env.home, 'Library', 'Application Support');
  if (env.platform === 'win32') return env.variables.APPDATA ?? path.join(env.home, 'AppData', 'Roaming');
  return xdgFolder(env, 'XDG_CONFIG_HOME', '.config');
}

export const workspacePath = (env: Environment) =>
  env.options.workspace ?? path.join(dataPath(env), 'Maka', 'workspaces', 'default');

export const stateFilePath = (env: Environment) => path.join(workspacePath(env), '.maka', 'skills-state.json');

export const databasePath = (env: Environment) => path.join(workspacePath(env), 'runtime.sqlite');

export const sourcesPath = (env: Environment) => path.join(env.home, '.maka', 'skill-sources');

export const sourceFilePath = (env: Environment, id: string) => path.join(sourcesPath(env), id, 'SKILL.md');

/** The ids that Maka accepts in `needsReview` and in a lock. */
export const SAFE_ID = /^[A-Za-z0-9][A-Za-z0-9._-]{0,80}$/;
