import path from 'node:path';
import type { Environment } from '../../environment.ts';
import { realOrSame, resolveStartFolder } from '../../files.ts';
import type { HostRoot } from '../../skills/discovery.ts';
import type { Config } from './config.ts';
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

/** In the order of OpenCode's scan. */
export function findRoots(env: Environment, { skillPaths }: Config): HostRoot[] {
  const names = sharedRoots(env).flatMap(({ name, removedBy }) => (removedBy ? [] : name));
  const shared = (scope: string, folder: string, up: number) =>
    names.map((name) => ({
      path: path.join(folder, `.${name}`, 'skills'),
      scope,
      source: sourceAt(name, up),
      isRare: up > 0,
      // Only in these roots does it enter folders whose names start with a dot.
      walk: { rootFile: 'first' } as const,
    }));
  const home = realOrSame(env.home);
  return firstAtEachPath<HostRoot>([
    ...shared('user', env.home, 0),
    ...projectFolders(env).flatMap((folder, up) => (folder === home ? [] : shared('project', folder, up))),
    ...configFolders(env).flatMap(({ path: folder, scope, source }) => [
      { path: path.join(folder, 'skills'), scope, source, isRare: source !== 'opencode' },
      { path: path.join(folder, 'skill'), scope, source: `${source}-skill`, isRare: true },
    ]),
    ...skillPaths.map((given, index) => ({
      path: given.startsWith('~/')
        ? path.resolve(env.home, `.${given.slice(1)}`)
        : path.resolve(resolveStartFolder(env), given),
      scope: 'config',
      source: `path${index + 1}`,
    })),
  ]);
}
