// Codex's roots, those of installed plugins among them, and how it searches each.

import fs from 'node:fs';
import path from 'node:path';
import { resolveLinks, resolveStartFolder, tryLstat } from '../../disk/files.ts';
import { type Environment, isInside, shortPath } from '../../model/environment.ts';
import type { HostRoot } from '../../scan/discovery.ts';
import type { Scanner } from '../../scan/scanner.ts';
import { unseenProblem } from '../../scan/unseen.ts';
import type { WalkRules } from '../../scan/walk.ts';
import { readConfig } from './config.ts';
import { type Manifest, readManifest } from './manifest.ts';
import { adminPath, bundledRootPath, codexHomePath, findAgentsFolders } from './paths.ts';
import type { InstalledPlugin } from './types.ts';

export interface CodexRoot extends HostRoot {
  plugin?: Plugin;
  /** It holds the skills that Codex made of the plugin's commands. */
  holdsCommands?: boolean;
}

interface Plugin extends Pick<Manifest, 'name' | 'isPortable'> {
  /** The folder of its marketplace. */
  market: string;
  installed: InstalledPlugin;
}

export const WALK: WalkRules = {
  depth: 6,
  links: 'folders',
  dotFolders: 'skip',
  rootFile: 'first',
  order: 'breadth-first',
  eachFolderOnce: true,
  limits: { folders: 2000, entries: 20_000 },
};

const IN_PORTABLE = 'In a plugin with plugin.json at its top, Codex';
const TOO_DEEP = unseenProblem(
  'too_deep',
  `${IN_PORTABLE} takes only the folders that lie directly in skills.`,
  'Move it to such a folder.',
);
const OUTSIDE_PLUGIN = unseenProblem(
  'symlinked_folder',
  `${IN_PORTABLE} follows no link that leads out of the plugin.`,
  'Put the link in another root.',
);

/** The stricter search in a plugin of the Agent Plugins format. */
const portableWalk = (plugin: string): WalkRules => ({
  ...WALK,
  rootFile: 'skip',
  whySkipped({ depth, isLink, real }) {
    if (isLink && !isInside(resolveLinks(plugin), real)) return OUTSIDE_PLUGIN;
    return depth > 1 ? TOO_DEEP : undefined;
  },
});

const rejectedPlugin = (manifest: string, fault: string) =>
  unseenProblem(
    'invalid_manifest',
    `Codex loads nothing of this plugin, because of ${manifest}: ${fault}.`,
    'Install a version with a valid manifest.',
  );

/** In the order in which Codex searches them, which also numbers their aliases. Disabled plugins are among them. */
export function findRoots(env: Environment, scanner?: Scanner): CodexRoot[] {
  const { layers, markers } = readConfig(env);
  const admin = adminPath(env);
  const userAgents = path.join(env.home, '.agents', 'skills');
  const inProject = (folder: string, kind: string): CodexRoot => {
    const levels = path.relative(folder, resolveStartFolder(env)).split(path.sep).filter(Boolean).length;
    const source = levels > 0 ? `${kind}-up${levels}` : kind;
    return { scope: 'project', source, path: path.join(folder, `.${kind}`, 'skills') };
  };
  const realHome = resolveLinks(env.home);
  return [
    ...layers.toReversed().flatMap(({ folder }) => (folder ? inProject(folder, 'codex') : [])),
    { scope: 'user', source: 'codex', path: path.join(codexHomePath(env), 'skills') },
    { scope: 'user', source: 'agents', path: userAgents },
    { scope: 'system', source: 'bundled', path: bundledRootPath(env), walk: { ...WALK, links: 'skip' } },
    ...(admin ? [{ scope: 'admin', source: 'codex', path: path.join(admin, 'skills') }] : []),
    ...findPluginRoots(env, scanner),
    ...findAgentsFolders(env, markers)
      .reverse()
      .flatMap((folder) => (folder === realHome ? [] : inProject(folder, 'agents'))),
  ];
}

/** Codex writes this when it installs a plugin that has `commands`. */
const COMMAND_SKILLS = path.join('.codex-plugin', 'migrated-command-skills');

function findPluginRoots(env: Environment, scanner: Scanner | undefined): CodexRoot[] {
  function listFolders(folder: string): string[] {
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

  function readPluginRoots(market: string, id: string): CodexRoot[] {
    const version = activeVersion(listFolders(path.join(market, id)));
    const folder = path.join(market, id, version ?? '');
    const manifest = version && readManifest(folder, scanner);
    if (!manifest) return [];
    const { file, name, isPortable, fault } = manifest;
    const problem = fault === undefined ? undefined : rejectedPlugin(shortPath(env, file), fault);
    const marketplace = path.basename(market);
    const key = `${id}@${marketplace}`;
    const installed = { key, name: name || id, marketplace, version, path: folder, problem: problem?.message };
    const plugin = { name, isPortable, market, installed };
    const commands = path.join(folder, COMMAND_SKILLS);
    const hasCommands = !isPortable && (scanner ? scanner.tryStat(commands) : tryLstat(commands));
    const rootPaths = new Set([...skillFoldersOf(folder, manifest), ...(hasCommands ? [commands] : [])]);
    return [...rootPaths].sort(byPathSegments).map((rootPath) => {
      const holdsCommands = rootPath === commands;
      const below = holdsCommands ? 'commands' : path.relative(folder, rootPath).replaceAll(path.sep, '/') || '.';
      const refPrefix = below === 'skills' ? '' : `${below}/`;
      return {
        scope: 'plugin',
        source: key,
        path: rootPath,
        problem,
        walk: isPortable ? portableWalk(folder) : undefined,
        plugin,
        refPrefix,
        holdsCommands,
      };
    });
  }

  const cache = path.join(codexHomePath(env), 'plugins', 'cache');
  return listFolders(cache)
    .map((name) => path.join(cache, name))
    .flatMap((market) => listFolders(market).flatMap((id) => readPluginRoots(market, id)));
}

/** In a manifest, Codex takes only paths that start with `./` and never go up. */
export const isUsablePath = (given: string) => /^\.\/[^/]/.test(given) && !given.split('/').includes('..');

/** The folders that its manifest names replace `skills`. */
export function skillFoldersOf(plugin: string, { skills }: Manifest): string[] {
  const named = skills.filter(isUsablePath);
  return (named.length > 0 ? named : ['skills']).map((rootPath) => path.resolve(plugin, rootPath));
}

/** Compares paths folder by folder, so `a/b` comes before `a-b`. */
const byPathSegments = (a: string, b: string) => (a.replaceAll(path.sep, '\0') < b.replaceAll(path.sep, '\0') ? -1 : 1);

const SEMANTIC_VERSION = /^(\d+\.\d+\.\d+)(?:-([^+]+))?(?:\+.+)?$/;

/** Text that sorts as the version does: numbers by size, and a release after its previews. */
function sortable(version: string): string | undefined {
  const [, release, preview = '~'] = SEMANTIC_VERSION.exec(version) ?? [];
  return release && `${release}-${preview}`.replace(/\d+/g, (digits) => digits.padStart(20, '0'));
}

/** Of a plugin's installed versions, Codex loads `local`, or else the highest. */
function activeVersion(versions: string[]): string | undefined {
  const byVersion = (a: string, b: string) => {
    const [first, second] = [sortable(a), sortable(b)];
    return (first && second ? first < second : a < b) ? -1 : 1;
  };
  return versions.includes('local') ? 'local' : versions.sort(byVersion).at(-1);
}
