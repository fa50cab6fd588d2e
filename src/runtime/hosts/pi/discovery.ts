// Where pi looks for skills: its own folders, `.agents`, the paths that its settings list, and its packages.
import path from 'node:path';
import { ancestorsUpTo, childPath, resolveStartFolder } from '../../disk/files.ts';
import { groupBy, memoizeWeak } from '../../model/collections.ts';
import { type Environment, isInside } from '../../model/environment.ts';
import type { Metadata } from '../../model/skill.ts';
import type { DiscoveryDescription, HostRoot, Scan } from '../../scan/discovery.ts';
import type { Folder } from '../../scan/listing.ts';
import { Scanner } from '../../scan/scanner.ts';
import type { Walker, WalkRules } from '../../scan/walk.ts';
import type { LoggedCatalog } from '../agreement.ts';
import { readNewestCatalog } from './logs.ts';
import defer * as matching from './matching.ts';
import { agentFolder, projectFolder, resolvePath } from './outline.ts';
import { findPackages, isRemote, type Package, packageEntries, portablePath } from './packages.ts';
import { Filter, isPattern, relativeTo } from './patterns.ts';
import {
  baseOf,
  entriesIn,
  findSettingsFiles,
  type PiLayer,
  type PiLayers,
  readLayers,
  trustFile,
} from './settings.ts';

export interface PiReading extends Metadata {
  /** Only a `disable-model-invocation` that YAML reads as true keeps a skill from the model. */
  isHidden?: true;
}

/** One path may be reached in several ways, and is one copy all the same. These are the files of each way. */
export interface PiDiscoveryData {
  /** The roots that pi searches unasked, in its order. */
  folders: { layer: string; base: string; files: string[] }[];
  /** By the folder that a settings file lists. */
  listed: Record<string, string[]>;
  packages: (Package & { files: string[] })[];
  logged?: LoggedCatalog;
}

interface PiRoot extends HostRoot {
  package?: Package;
}

const LISTED = 'listed';

const hasIgnoreFiles = ({ listing, parent }: Folder): boolean =>
  listing?.ignoreFiles !== undefined || (parent !== undefined && hasIgnoreFiles(parent));

/** The root's own rules. `pages` says where a Markdown file of any name is a skill if it has a description. */
function walkRules(scanner: Scanner, pages: WalkRules['pages']): WalkRules {
  const whyIgnored = (folder: Folder | undefined, name: string) =>
    folder && hasIgnoreFiles(folder) ? matching.whyIgnored(scanner, folder, name) : undefined;
  return {
    insideSkills: 'skip',
    dotFolders: 'skip',
    skippedNames: ['node_modules'],
    pages,
    ignoreFiles: ['.gitignore', '.ignore', '.fdignore'],
    compareNames: (a, b) => Buffer.compare(Buffer.from(a), Buffer.from(b)),
    whySkipped: ({ parent, name }) => whyIgnored(parent, `${name}/`),
    whyFileSkipped: whyIgnored,
  };
}

/** Walks files and folders that lie anywhere. `keyOf` names a file, or the folder of a SKILL.md, in its ref. */
const walkPlaces =
  (scanner: Scanner, places: readonly string[], keyOf: (place: string) => string) => (walker: Walker) =>
    places.flatMap((place) => {
      const stats = scanner.tryStat(place);
      const isPage = stats?.isFile() && place.endsWith('.md');
      const files = stats?.isDirectory()
        ? walker.walk(place, walkRules(scanner, 'top'))
        : isPage
          ? walker.takeFile(place, path.basename(path.dirname(place)), {})
          : [];
      return (files ?? []).map((file) => ({ ...file, key: keyOf(file.path.replace(/[\\/]SKILL\.md$/, '')) }));
    });

/** `.agents` counts in the start folder and each above it, up to the repository's top or without one up to `/`. */
function findUsualRoots(env: Environment, { distrust: problem }: PiLayers, scanner: Scanner): PiRoot[] {
  const [own, shared] = [walkRules(scanner, 'top'), walkRules(scanner, 'below')];
  const root = (scope: string, source: string, folder: string) => ({
    scope,
    source,
    path: path.join(folder, 'skills'),
    walk: source === 'pi' ? own : shared,
  });
  const usersAgents = path.join(env.home, '.agents');
  const users = [root('user', 'pi', agentFolder(env)), root('user', 'agents', usersAgents)];
  const inProject = projectFolder(env);
  if (!inProject) return users;
  const chain = ancestorsUpTo(resolveStartFolder(env), (folder) => scanner.tryStat(childPath(folder, '.git')));
  const agents = chain.flatMap((folder, up) =>
    path.join(folder, '.agents') === usersAgents
      ? []
      : { ...root('project', up > 0 ? `agents-up${up}` : 'agents', path.join(folder, '.agents')), isRare: up > 0 },
  );
  return [...[root('project', 'pi', inProject), ...agents].map((each) => ({ ...each, problem })), ...users];
}

export const listedPaths = (file: PiLayer, home: string) =>
  entriesIn(file).flatMap((entry) => (isPattern(entry) ? [] : { entry, path: resolvePath(entry, baseOf(file), home) }));

/** Each listed folder is a root. Single files may be hundreds, as a switch can list one, so a scan takes them together. */
function findListedRoots(file: PiLayer, env: Environment, usual: readonly PiRoot[], scan?: Scan): PiRoot[] {
  const { home } = env;
  const keyOf = (place: string) =>
    file.project && isInside(file.project, place)
      ? relativeTo(file.project, place) || '.'
      : portablePath(place, home).replace(/^\//, '');
  const own = { scope: file.layer, source: LISTED };
  const places = [...new Set(listedPaths(file, home).map(({ path }) => path))];
  if (!scan) return places.flatMap((path) => (usual.some((root) => isInside(root.path, path)) ? [] : { ...own, path }));
  const { scanner } = scan;
  const kinds = groupBy(places, (place) => scanner.tryStat(place)?.isDirectory() === true);
  const [folders = [], files] = [kinds.get(true), kinds.get(false)];
  return [
    ...folders.map((path) => ({ ...own, path, refPrefix: `${keyOf(path)}/`, walk: walkRules(scanner, 'top') })),
    ...(files ? [{ ...own, path: baseOf(file), walk: walkPlaces(scanner, files, keyOf) }] : []),
  ];
}

/** Named among the roots, since a check of the project copies only what lies in those. */
const findPackagesInProject = (settings: PiLayers): PiRoot[] =>
  packageEntries(settings).flatMap(({ id, file }) => {
    const folder = !isRemote(id) && resolvePath(id, baseOf(file), settings.home);
    return folder && file.project && isInside(file.project, folder)
      ? { scope: 'package', source: path.basename(folder), path: folder }
      : [];
  });

const settingsOf = memoizeWeak(({ env, scanner }: Scan) => {
  // These files decide which roots are read, so a change to one calls for a new scan.
  for (const file of [trustFile(env), ...findSettingsFiles(env).map(({ path }) => path)]) scanner.tryStat(file);
  return readLayers(env);
});

export const discovery: DiscoveryDescription<PiRoot, PiReading> = {
  roots(env, scan) {
    const settings = scan ? settingsOf(scan) : readLayers(env);
    const usual = findUsualRoots(env, settings, scan?.scanner ?? new Scanner(env));
    const listed = settings.layers.flatMap((file) => findListedRoots(file, env, usual, scan));
    if (!scan) return [...usual, ...listed, ...findPackagesInProject(settings)];
    // The first root that finds a file names it, so those that a switch can add to come last.
    return [...usual, ...listed.sort((a, b) => Number(!a.refPrefix) - Number(!b.refPrefix))];
  },
  async pluginRoots(scan) {
    const { env, scanner } = scan;
    return findPackages(settingsOf(scan), scan).map(({ found, places, picks }) => {
      const keyOf = (place: string) => relativeTo(found.path, place).replace(/^skills\//, '') || '.';
      const filter = new Filter(picks, found.path, env.home);
      const walk = (walker: Walker) =>
        walkPlaces(scanner, places, keyOf)(walker).filter(({ path }) => !filter.entryAgainst(path));
      if (found.problem) scan.notes.push(`The settings name the package ${found.id}. ${found.problem}`);
      return { scope: 'package', source: found.key, path: found.path, walk, package: found };
    });
  },
  frontmatter: () => import('./metadata.ts'),
  adjustSkills:
    () =>
    (skill, { isPage }, { isHidden }) => {
      // Any README is looked at, and only one with a description was meant as a skill.
      if (isPage && !skill.valid && !skill.description) return undefined;
      if (isHidden) skill.hostData = 'hidden';
      return skill;
    },
  finish(found, scan, scanned) {
    const data: PiDiscoveryData = {
      folders: [],
      listed: {},
      packages: [],
      logged: readNewestCatalog(scan, settingsOf(scan)),
    };
    for (const { root, skills } of scanned) {
      const files = skills.map(({ path }) => path);
      if (root.package) data.packages.push({ ...root.package, files });
      else if (root.source !== LISTED) data.folders.push({ layer: root.scope, base: path.dirname(root.path), files });
      else if (root.refPrefix) data.listed[root.path] = files;
    }
    // A copy keeps the ref from its usual root or its package, so that listing its path does not rename it.
    const [paths, refs] = [new Set<string>(), new Set<string>()];
    const isNew = ({ path }: { path: string }) => !paths.has(path) && paths.add(path);
    const groups = groupBy(found.skills, ({ source, scope }) => source === LISTED && scope !== 'package');
    const skills = [...(groups.get(false) ?? []), ...(groups.get(true) ?? [])].filter(isNew);
    for (const skill of skills) {
      skill.ref = skill.ref.replace(/\/\.$/, '');
      while (refs.has(skill.ref)) skill.ref += '+';
      refs.add(skill.ref);
    }
    return { skills, unseen: found.unseen.filter(isNew), hostData: data };
  },
};
