// Where Maka keeps its workspace, its skills, its state and its sources of skills.
import path from 'node:path';
import { type Environment, xdgFolder } from '../../model/environment.ts';
import type { Root } from '../../model/skill.ts';

function dataPath(env: Environment): string {
  if (env.platform === 'darwin') return path.join(env.home, 'Library', 'Application Support');
  if (env.platform === 'win32') return env.variables.APPDATA ?? path.join(env.home, 'AppData', 'Roaming');
  return xdgFolder(env, 'XDG_CONFIG_HOME', '.config');
}

export const workspacePath = (env: Environment) =>
  env.options.workspace ?? path.join(dataPath(env), 'Maka', 'workspaces', 'default');

export interface MakaRoot extends Root {
  /** The folder that the root's real path must stay inside. */
  boundary: string;
}

/** The roots, in order of precedence. */
export function listRoots(env: Environment): MakaRoot[] {
  const root = (scope: string, source: string, boundary: string | undefined, below: string) =>
    boundary === undefined ? [] : [{ scope, source, boundary, path: path.join(boundary, below) }];
  return [
    root('project', 'maka', env.project, '.maka/skills'),
    root('project', 'agents', env.project, '.agents/skills'),
    root('workspace', 'legacy', workspacePath(env), 'skills'),
    root('user', 'maka', env.home, '.maka/skills'),
    root('user', 'agents', env.home, '.agents/skills'),
  ].flat();
}

export const stateFilePath = (env: Environment) => path.join(workspacePath(env), '.maka', 'skills-state.json');

export const databasePath = (env: Environment) => path.join(workspacePath(env), 'runtime.sqlite');

export const sourcesPath = (env: Environment) => path.join(env.home, '.maka', 'skill-sources');

export const sourceFilePath = (env: Environment, id: string) => path.join(sourcesPath(env), id, 'SKILL.md');

/** The ids that Maka accepts in `needsReview` and in a lock. */
export const SAFE_ID = /^[A-Za-z0-9][A-Za-z0-9._-]{0,80}$/;
