import path from 'node:path';
import type { Environment } from '../../environment.ts';
import type { Root } from '../../model/skill.ts';

export const LABEL = 'mevedel';

export const stateFileOf = (env: Environment) => path.join(env.home, '.mevedel', 'skills-state.el');

/** In the catalog's order. */
export function rootsOf({ project, home }: Environment): Root[] {
  const below = (scope: string, folder: string | undefined) =>
    folder === undefined
      ? []
      : ['mevedel', 'agents'].map((source) => ({ scope, source, path: path.join(folder, `.${source}`, 'skills') }));
  return [...below('project', project), ...below('user', home)];
}
