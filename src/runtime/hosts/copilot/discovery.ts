// Where Copilot CLI looks for skills, in the order in which it loads them.
import path from 'node:path';
import { resolveLinks, resolveStartFolder } from '../../disk/files.ts';
import { memoizeWeak } from '../../model/collections.ts';
import { type Environment, isInside, shortPath, xdgFolder } from '../../model/environment.ts';
import { builtInSkill, type FoundSkill, type Metadata } from '../../model/skill.ts';
import { type DiscoveryDescription, type HostRoot, type Scan, skillsIn } from '../../scan/discovery.ts';
import { unseenProblem } from '../../scan/unseen.ts';
import { asPaths, type Walker, type WalkRules } from '../../scan/walk.ts';
import type { LoggedCatalog } from '../agreement.ts';
import { listFolder } from '../usage-logs.ts';
import { findSettingsFiles, readLayers } from './layers.ts';
import { readNewestCatalog } from './logs.ts';
import { copilotPath, findChain, LABEL } from './outline.ts';
import { findPlugins, type InstalledPlugin } from './plugins.ts';

/** The client's word for where a skill comes from. Neighbours with the same word are sorted together. */
export type Kind = 'project' | 'inherited' | 'personal-copilot' | 'personal-agents' | 'plugin' | 'custom' | 'builtin';

interface CopilotRoot extends HostRoot {
  kind: Kind;
  holdsCommands?: true;
}

export interface Reading extends Metadata {
  /** The length of the description once it is escaped. */
  size: number;
  isHidden?: true;
}

export type SkillData = Pick<Reading, 'size' | 'isHidden'> & Pick<CopilotRoot, 'kind' | 'holdsCommands'>;

export interface DiscoveryData {
  plugins: readonly InstalledPlugin[];
  logged?: LoggedCatalog;
}

export const dataOf = ({ hostData }: FoundSkill) => hostData as SkillData;

const maxFileBytes = 1024 * 1024;

const SKILLS: WalkRules = { dotFolders: 'skip', insideSkills: 'skip', maxFileBytes, compareNames: asPaths };

const COMMANDS: WalkRules = { extension: ['.md', '.MD'], depth: 0, maxFileBytes };

/** A plugin may name one file in place of a folder. The keys have no extension. */
function commandsAt(place: string) {
  const isFile = /\.md$/i.test(place);
  const walk = (walker: Walker) =>
    ((isFile ? walker.takeFile(place, path.basename(place), COMMANDS) : walker.walk(place, COMMANDS)) ?? []).map(
      (file) => ({ ...file, key: file.key.slice(0, -'.md'.length) }),
    );
  return { path: isFile ? path.dirname(place) : place, walk, holdsCommands: true } as const;
}

/** The built-in skills of the version that was checked, with the sizes of their escaped descriptions. */
const BUILT_IN = { 'customize-cloud-agent': 329, 'github-pr-media': 221 };
/** It is shipped, but listed only along with tools that an account must have switched on. */
const GATED_BUILT_IN = 'discover-resources';

/** The client unpacks each version into its cache, and runs the newest. */
function findBuiltInFolder({ env, scanner }: Scan): string | undefined {
  const { COPILOT_PKG_CACHE_HOME, COPILOT_CACHE_HOME, LOCALAPPDATA } = env.variables;
  const systemCaches = [
    path.join(env.home, 'Library/Caches'),
    LOCALAPPDATA,
    xdgFolder(env, 'XDG_CACHE_HOME', '.cache'),
  ];
  const caches = [
    COPILOT_PKG_CACHE_HOME,
    COPILOT_CACHE_HOME,
    ...systemCaches.map((at) => at && path.join(at, 'copilot')),
  ];
  const below = (folder: string) =>
    (scanner.tryStat(folder) ? listFolder(folder) : []).map(({ name }) => path.join(folder, name));
  // The tilde puts a release after its previews, such as 1.0.99-1.
  const ageOf = (folder: string) => `${path.basename(folder)}~`.replace(/\d+/g, (digits) => digits.padStart(9, '0'));
  return [...caches.flatMap((cache) => (cache ? path.join(cache, 'pkg') : [])), copilotPath(env, 'pkg')]
    .flatMap(below)
    .flatMap(below)
    .filter((folder) => /^\d+\.\d+/.test(path.basename(folder)))
    .sort((a, b) => (ageOf(a) < ageOf(b) ? 1 : -1))
    .map((folder) => path.join(folder, 'builtin'))
    .find((folder) => scanner.tryStat(folder));
}

/** A root of one kind in each folder of the chain. In the home folder it is the user's, whatever the client calls it. */
function alongChain(env: Environment, chain: readonly string[], name: string, below: string): CopilotRoot[] {
  const home = resolveLinks(env.home);
  return chain.flatMap((folder, up): CopilotRoot | [] => {
    const kind = up === 0 ? 'project' : 'inherited';
    const root = { path: path.join(folder === home ? env.home : folder, below), kind } as const;
    if (folder === home)
      return below.startsWith('.claude') ? [] : { ...root, scope: 'user', source: name, isRare: name === 'github' };
    const source = name === 'github' ? 'copilot' : name;
    return { ...root, scope: 'project', source: up > 0 ? `${source}-up${up}` : source, isRare: up > 0 };
  });
}

const pluginsOf = memoizeWeak((scan: Scan) => findPlugins(scan, readLayers(scan.env).layers));

function findRoots(env: Environment, scan?: Scan): CopilotRoot[] {
  // These files decide which roots are read, so a change to one calls for a new scan.
  for (const file of findSettingsFiles(env)) scan?.scanner.tryStat(file.path);
  const { layers } = readLayers(env);
  const { skillDirectories = [], ignoredSkillsLocations = [] } = layers[0]?.values ?? {};
  const chain = findChain(env).folders;
  const plugins = scan ? pluginsOf(scan) : [];
  const builtIn = scan && findBuiltInFolder(scan);
  // Unlike the ignored locations, these get no expansion of `~`.
  const custom = [...(env.variables.COPILOT_SKILLS_DIRS?.split(',') ?? []), ...skillDirectories]
    .flatMap((written) => written.trim() || [])
    .map((written) => path.resolve(resolveStartFolder(env), written));

  function inPlugin(plugin: InstalledPlugin, place: string): CopilotRoot {
    const below = path.relative(plugin.path, place).replaceAll(path.sep, '/');
    const refPrefix = below === 'skills' || below === '' ? '' : `${below}/`;
    return { scope: 'plugin', source: plugin.key, path: place, kind: 'plugin', refPrefix };
  }

  const shared = { scope: 'user', source: 'agents', path: path.join(env.home, '.agents/skills') };
  const skillRoots: CopilotRoot[] = [
    ...['github', 'agents', 'claude'].flatMap((source) => alongChain(env, chain, source, `.${source}/skills`)),
    { scope: 'user', source: 'copilot', path: copilotPath(env, 'skills'), kind: 'personal-copilot' },
    ...(env.variables.COPILOT_HOME ? [] : [{ ...shared, kind: 'personal-agents' } as const]),
    ...plugins.flatMap(({ plugin, skills }) => skills.map((place) => inPlugin(plugin, place))),
    ...custom.map((place, at) => ({ scope: 'config', source: `path${at + 1}`, path: place, kind: 'custom' }) as const),
  ];

  const ignored = ignoredSkillsLocations.map((written) => written.replace(/^~(?=$|[/\\])/, () => env.home));
  function whyIgnored(root: CopilotRoot) {
    const place = ignored.find(
      (each) => path.isAbsolute(each) && isInside(resolveLinks(each), resolveLinks(root.path)),
    );
    if (place === undefined) return undefined;
    const message = `ignoredSkillsLocations in ${layers[0]?.shown} has ${LABEL} skip ${shortPath(env, place)}.`;
    return unseenProblem('ignored_root', message, 'To use the skill, take that folder off the list.', 'note');
  }

  return [
    ...skillRoots
      .filter((root, at) => root.kind === 'plugin' || skillRoots.findIndex((other) => other.path === root.path) === at)
      .map((root) => ({ ...root, problem: whyIgnored(root) })),
    ...(builtIn ? [{ scope: 'bundled', source: 'copilot', path: builtIn, kind: 'builtin' } as const] : []),
    ...alongChain(env, chain, 'commands', '.claude/commands').map((root) => ({
      ...root,
      ...commandsAt(root.path),
      isRare: true,
    })),
    ...plugins.flatMap(({ plugin, commands }) =>
      commands.map((place) => ({ ...inPlugin(plugin, place), ...commandsAt(place) })),
    ),
  ];
}

const ESTIMATED = `The files of ${LABEL}'s built-in skills were not found, so their cost is an estimate.`;

export const discovery: DiscoveryDescription<CopilotRoot, Reading> = {
  roots: findRoots,
  walk: SKILLS,
  frontmatter: () => import('./metadata.ts'),
  adjustSkills:
    ({ kind, holdsCommands }) =>
    (skill, _file, { size, isHidden }) => {
      if (kind === 'builtin' && skill.name === GATED_BUILT_IN) return undefined;
      skill.hostData = { kind, size, holdsCommands, isHidden } satisfies SkillData;
      return skill;
    },
  finish(found, scan, scanned) {
    const plugins = pluginsOf(scan).map(({ plugin }) => plugin);
    const hostData: DiscoveryData = { plugins, logged: readNewestCatalog(scan) };
    if (scanned.some(({ root }) => root.kind === 'builtin')) return { hostData };
    scan.notes.push(ESTIMATED);
    const standIns = Object.entries(BUILT_IN).map(([name, size], index) =>
      builtInSkill('copilot', name, index, { kind: 'builtin', size } satisfies SkillData),
    );
    const beforeCommands = skillsIn(scanned.filter(({ root }) => !root.holdsCommands)).length;
    return { hostData, skills: found.skills.toSpliced(beforeCommands, 0, ...standIns) };
  },
};
