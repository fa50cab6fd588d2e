import fs from 'node:fs';
import path from 'node:path';
import { type Environment, isInside } from '../../environment.ts';
import { realOrSame } from '../../files.ts';
import type { Scanner } from '../../skills/scanner.ts';
import type { Root } from '../../skills/types.ts';
import { startFolderOf } from '../start-folder.ts';
import { readConfig } from './layers.ts';
import { manifestIn } from './manifest.ts';
import { adminFolderOf, agentsFolders, codexHomeOf } from './places.ts';

export interface CodexRoot extends Root {
  /** The folder of its plugin's marketplace. */
  market?: string;
  /** Keeps refs apart where one plugin has several roots. */
  refPrefix?: string;
}

const bundledRootOf = (env: Environment) => path.join(codexHomeOf(env), 'skills', '.system');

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

function pluginRoots(env: Environment, scanner: Scanner | undefined): CodexRoot[] {
  function foldersIn(folder: string): string[] {
    try {
      const entries = scanner?.list(folder) ?? fs.readdirSync(folder, { withFileTypes: true });
      return entries
        .filter((entry) => !entry.isFile() && !entry.name.startsWith('.'))
        .map(({ name }) => name)
        .sort();
    } catch {
      return [];
    }
  }
  const cache = path.join(codexHomeOf(env), 'plugins', 'cache');
  const plugins = foldersIn(cache).flatMap((name) => {
    const market = path.join(cache, name);
    return foldersIn(market).map((plugin) => ({
      source: `${plugin}@${name}`,
      market,
      folder: path.join(market, plugin),
    }));
  });
  return plugins.flatMap(({ source, market, folder }) => {
    const version = activeVersion(foldersIn(folder));
    if (version === undefined) return [];
    const top = path.join(folder, version);
    return skillFoldersOf(top, scanner).map((root) => {
      const below = path.relative(top, root).replaceAll(path.sep, '/');
      return { scope: 'plugin', source, path: root, market, refPrefix: below === 'skills' ? '' : `${below}/` };
    });
  });
}

/** Those that its manifest names replace `skills`. A plugin without a manifest has none. */
function skillFoldersOf(plugin: string, scanner: Scanner | undefined): string[] {
  const named = manifestIn(plugin, scanner)
    ?.skills.filter((place) => place.startsWith('./'))
    .map((place) => path.resolve(plugin, place))
    .filter((folder) => folder !== plugin && isInside(plugin, folder));
  if (!named) return [];
  return named.length > 0 ? [...new Set(named)].sort() : [path.join(plugin, 'skills')];
}

const SEMANTIC_VERSION = /^(\d+\.\d+\.\d+)(?:-([^+]+))?(?:\+.+)?$/;

/** Text that sorts as the version does: numbers by size, and a release after its previews. */
function sortable(version: string): string | undefined {
  const [, release, preview = '~'] = SEMANTIC_VERSION.exec(version) ?? [];
  return release && `${release}-${preview}`.replace(/\d+/g, (digits) => digits.padStart(20, '0'));
}

/** `local`, else the highest. */
function activeVersion(versions: string[]): string | undefined {
  const byVersion = (a: string, b: string) => {
    const [first, second] = [sortable(a), sortable(b)];
    return (first && second ? first < second : a < b) ? -1 : 1;
  };
  return versions.includes('local') ? 'local' : versions.sort(byVersion).at(-1);
}
