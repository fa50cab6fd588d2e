// The roots that installed plugins add.
import fs from 'node:fs';
import path from 'node:path';
import { type Environment, shortPath } from '../../environment.ts';
import { statOrNothing } from '../../files.ts';
import type { Root, UnseenProblem } from '../../model/skill.ts';
import type { Scanner } from '../../skills/scanner.ts';
import { type Manifest, readManifest } from './manifest.ts';
import { rejectedPlugin } from './passed-over.ts';
import { codexHomeOf } from './places.ts';

export interface CodexRoot extends Root {
  plugin?: Plugin;
  /** Keeps refs apart where one plugin has several roots. */
  refPrefix?: string;
  /** It holds the skills that Codex made of the plugin's commands. */
  holdsCommands?: boolean;
}

export interface Plugin extends Pick<Manifest, 'name' | 'isPortable'> {
  /** The folder of the version in use. */
  folder: string;
  /** The folder of its marketplace. */
  market: string;
  /** Why Codex loads none of its skills. */
  rejection?: UnseenProblem;
}

/** Codex writes this when it installs a plugin that has `commands`. */
const COMMAND_SKILLS = path.join('.codex-plugin', 'migrated-command-skills');

export function pluginRoots(env: Environment, scanner: Scanner | undefined): CodexRoot[] {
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

  function rootsOfPlugin(market: string, id: string): CodexRoot[] {
    const version = activeVersion(foldersIn(path.join(market, id)));
    const folder = path.join(market, id, version ?? '');
    const manifest = version && readManifest(folder, scanner);
    if (!manifest) return [];
    const { file, name, isPortable, fault } = manifest;
    const rejection = fault === undefined ? undefined : rejectedPlugin(shortPath(env, file), fault);
    const plugin = { name, isPortable, folder, market, rejection };
    const commands = path.join(folder, COMMAND_SKILLS);
    const hasCommands = !isPortable && (scanner ? scanner.tryStat(commands) : statOrNothing(commands));
    const places = new Set([...skillFoldersOf(folder, manifest), ...(hasCommands ? [commands] : [])]);
    return [...places].sort(byEachName).map((place) => {
      const holdsCommands = place === commands;
      const below = holdsCommands ? 'commands' : path.relative(folder, place).replaceAll(path.sep, '/') || '.';
      const refPrefix = below === 'skills' ? '' : `${below}/`;
      return {
        scope: 'plugin',
        source: `${id}@${path.basename(market)}`,
        path: place,
        plugin,
        refPrefix,
        holdsCommands,
      };
    });
  }

  const cache = path.join(codexHomeOf(env), 'plugins', 'cache');
  return foldersIn(cache)
    .map((name) => path.join(cache, name))
    .flatMap((market) => foldersIn(market).flatMap((id) => rootsOfPlugin(market, id)));
}

/** The folders that its manifest names replace `skills`. Codex takes only paths that start with `./` and never go up. */
function skillFoldersOf(plugin: string, { skills }: Manifest): string[] {
  const named = skills.filter((place) => /^\.\/[^/]/.test(place) && !place.split('/').includes('..'));
  return (named.length > 0 ? named : ['skills']).map((place) => path.resolve(plugin, place));
}

/** Compares paths folder by folder, so `a/b` comes before `a-b`. */
const byEachName = (a: string, b: string) => (a.replaceAll(path.sep, '\0') < b.replaceAll(path.sep, '\0') ? -1 : 1);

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
