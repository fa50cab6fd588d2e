// What the place of a skill that is not installed tells: which agents it is for, and what they find there as a project.

import path from 'node:path';
import { type LibraryView, readView } from '../../catalog/view.ts';
import { ancestorsOf, tryLstat } from '../../disk/files.ts';
import { loadAllHosts, loadDefaultHosts } from '../../hosts/index.ts';
import { isPresent } from '../../hosts/presence.ts';
import { memoize } from '../../model/collections.ts';
import { type Environment, isInside, stateFolder } from '../../model/environment.ts';
import type { Host } from '../../model/host.ts';
import type { Discovery } from '../../model/skill.ts';
import { Scanner } from '../../scan/scanner.ts';
import { scanHosts } from '../agents/views.ts';
import type { HostVerdict } from './types.ts';

const SHARED_FOLDER = '.agents';

const liesIn = (file: string, folder: string) => file.includes(path.normalize(`/${folder}/`));
const manifestsOf = ({ id }: Host) => [`.${id}-plugin/plugin.json`, `${id}-extension.json`];
const holds = (folder: string, names: readonly string[]) => names.some((name) => tryLstat(path.join(folder, name)));

/** Makes a function that finds the nearest plugin at or above a folder, with the agents that it has a manifest for. */
export function pluginFinder(): (folder: string) => { folder: string; hosts: Host[] } | undefined {
  const find: ReturnType<typeof pluginFinder> = memoize((folder) => {
    const hosts = loadAllHosts().filter((host) => holds(folder, manifestsOf(host)));
    if (hosts.length > 0) return { folder, hosts };
    return folder === path.dirname(folder) || holds(folder, ['.git']) ? undefined : find(path.dirname(folder));
  });
  return find;
}

/** Makes a function that tells whether a skill's place shows that it is meant for a host. */
export function placeReader(): (host: Host, file: string) => HostVerdict['madeFor'] {
  const findPlugin = pluginFinder();
  return (host, file) => {
    const plugin = findPlugin(path.dirname(path.dirname(file)));
    if (plugin) return plugin.hosts.includes(host) ? (plugin.hosts.length > 1 ? 'several' : 'host') : undefined;
    if (host.signs.some((sign) => liesIn(file, sign))) return 'host';
    return liesIn(file, SHARED_FOLDER) ? 'several' : undefined;
  };
}

/** The agents that are present, and those that the paths have a folder or a plugin for. Without a sign, the default ones. */
export function findHostsFor(env: Environment, paths: readonly string[], files: readonly string[]): readonly Host[] {
  const madeFor = placeReader();
  const isMeant = (host: Host) =>
    paths.some((given) => holds(given, [...host.signs, `.${host.id}-plugin`])) ||
    files.some((file) => madeFor(host, file) === 'host');
  const findPlugin = pluginFinder();
  const packaged = new Set(files.flatMap((file) => findPlugin(path.dirname(path.dirname(file)))?.hosts ?? []));
  const hosts = loadAllHosts().filter((host) => packaged.has(host) || isPresent(host, env) || isMeant(host));
  return hosts.length > 0 ? hosts : loadDefaultHosts();
}

/** The folder that holds the agent's folder in which a path lies, or else the path. */
function projectOf(given: string): string {
  const names = new Set([
    SHARED_FOLDER,
    ...loadAllHosts().flatMap(({ signs }) => signs.map((sign) => sign.split('/')[0])),
  ]);
  const inside = ancestorsOf(given).find((folder) => names.has(path.basename(folder)));
  return inside ? path.dirname(inside) : given;
}

/** What each host would find at these paths as a project, for a user who has nothing else. */
export async function loadProjectViews(
  env: Environment,
  paths: readonly string[],
  hosts: readonly Host[],
): Promise<LibraryView[]> {
  const isGiven = (item: { path: string }) => item.path !== '' && paths.some((given) => isInside(given, item.path));
  const home = path.join(stateFolder(env), 'empty-home');
  const views: LibraryView[] = [];
  for (const project of new Set(paths.map(projectOf))) {
    const alone: Environment = { ...env, home, project, variables: {}, options: {}, trustsProject: true };
    const readers = hosts.filter(
      (host) =>
        !host.hasOwnWorkspace &&
        [...host.roots(alone).map((root) => root.path), ...host.settingsFiles(alone)].some(
          (place) => isInside(project, place) && tryLstat(place),
        ),
    );
    const discoveries = await scanHosts(readers, alone, 'full', new Scanner(env));
    for (const [index, host] of readers.entries()) {
      const found = discoveries[index] as Discovery;
      const discovery = {
        ...found,
        skills: found.skills.filter((skill) => skill.bodiless || isGiven(skill)),
        unseen: found.unseen.filter(isGiven),
        diagnostics: found.diagnostics.filter(isGiven),
      };
      views.push(readView({ host, env: alone, context: {} }, discovery));
    }
  }
  return views;
}
