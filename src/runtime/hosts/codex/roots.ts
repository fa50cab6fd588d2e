import path from 'node:path';
import type { Environment } from '../../environment.ts';
import { realOrSame } from '../../files.ts';
import type { Root } from '../../model/skill.ts';
import type { Scanner } from '../../skills/scanner.ts';
import { startFolderOf } from '../start-folder.ts';
import { readConfig } from './layers.ts';
import { adminFolderOf, agentsFolders, bundledRootOf, codexHomeOf } from './places.ts';
import { type CodexRoot, pluginRoots } from './plugins.ts';

/** In the order in which Codex searches them, which also numbers their aliases. Disabled plugins are among them. */
export function rootsOf(env: Environment, scanner?: Scanner): CodexRoot[] {
  const { layers, markers } = readConfig(env);
  const admin = adminFolderOf(env);
  const userAgents = path.join(env.home, '.agents', 'skills');
  const inProject = (folder: string, kind: string): Root => {
    const levels = path.relative(folder, startFolderOf(env)).split(path.sep).filter(Boolean).length;
    const source = levels > 0 ? `${kind}-up${levels}` : kind;
    return { scope: 'project', source, path: path.join(folder, `.${kind}`, 'skills') };
  };
  const realHome = realOrSame(env.home);
  return [
    ...layers.toReversed().flatMap(({ folder }) => (folder ? inProject(folder, 'codex') : [])),
    { scope: 'user', source: 'codex', path: path.join(codexHomeOf(env), 'skills') },
    { scope: 'user', source: 'agents', path: userAgents },
    { scope: 'system', source: 'bundled', path: bundledRootOf(env) },
    ...(admin ? [{ scope: 'admin', source: 'codex', path: path.join(admin, 'skills') }] : []),
    ...pluginRoots(env, scanner),
    ...agentsFolders(env, markers)
      .reverse()
      .flatMap((folder) => (folder === realHome ? [] : inProject(folder, 'agents'))),
  ];
}
