// What pi loads under its settings. Each way that leads to a file marks it on or off, and the first mark holds. The marks
// also give the order, so a switch can move a skill, and a copy that is off lets the next of its name in.
import { isDeepStrictEqual } from 'node:util';
import { groupBy } from '../../model/collections.ts';
import type { KeyChange } from '../../model/plan.ts';
import type { Plugin } from '../../model/plugin.ts';
import { ok } from '../../model/result.ts';
import { type Discovery, type FoundSkill, realFileOf } from '../../model/skill.ts';
import { jsonLayers } from '../../settings/json-layers.ts';
import type { KeyEdit, SettingsStore } from '../../settings/store.ts';
import { listedPaths, type PiDiscoveryData } from './discovery.ts';
import {
  filterKey,
  filterOf,
  loadsAny,
  type Package,
  type PackageEntry,
  packageEntries,
  withFilterKeys,
} from './packages.ts';
import { Filter, isPattern, isSigned } from './patterns.ts';
import {
  baseOf,
  entriesIn,
  FORMAT,
  findSettingsFiles,
  type PiLayer,
  type PiLayers,
  RESOURCES,
  type Resource,
  readLayers,
  SKILLS,
} from './settings.ts';

/** A way in which pi comes to a file, with the entries that switch it there. */
export interface Way {
  kind: 'folder' | 'listed' | 'package' | 'partial';
  file: PiLayer;
  /** The path of the list that holds those entries. */
  key: readonly string[];
  base: string;
  filter: Filter;
}

export interface PiSettings extends PiLayers {
  discovery: Discovery;
  /** By a skill's path, the way whose mark holds and then the others. */
  ways: ReadonlyMap<string, readonly Way[]>;
  /** The indexes of the skills in pi's order. */
  order: readonly number[];
  /** By a skill's path, the entry that turns it off. */
  offBy: ReadonlyMap<string, string>;
  /** By a skill's path, the copy that it loses to. */
  winners: ReadonlyMap<string, FoundSkill>;
}

export const dataOf = (discovery: Discovery) => discovery.hostData as PiDiscoveryData;

/** The entry that turns a file off on this way, if one does. In a partial entry, the last that matches decides. */
export function entryAgainst({ kind, filter }: Way, file: string): string | undefined {
  if (kind !== 'partial') return filter.entryAgainst(file);
  const last = filter.matching(file).at(-1);
  return last && /^[-!]/.test(last) ? last : undefined;
}

/** An unsigned glob narrows the listed paths, and leaves the usual folders alone. */
export function wayIn(kind: 'folder' | 'listed', file: PiLayer, base: string, home: string): Way {
  const filter = new Filter(entriesIn(file).filter(kind === 'listed' ? isPattern : isSigned), base, home);
  return { kind, file, key: SKILLS, base, filter };
}

export const wayOfPackage = (entry: PackageEntry, type: Resource, found: Package, home: string): Way => ({
  kind: entry.isPartial ? 'partial' : 'package',
  file: entry.file,
  key: filterKey(entry.id, type),
  base: found.path,
  filter: new Filter(filterOf(entry, type, found), found.path, home),
});

/** Packages mark first, then listed paths, then the usual folders. Of each kind, the project's come before the user's. */
function findWays(settings: PiLayers, { folders, listed, packages }: PiDiscoveryData): Map<string, Way[]> {
  const { layers, home } = settings;
  const ways = new Map<string, Way[]>();
  function add(way: Way, files: readonly string[]): void {
    const alone = [way];
    for (const file of files) {
      const earlier = ways.get(file);
      if (!earlier?.includes(way)) ways.set(file, earlier ? [...earlier, way] : alone);
    }
  }
  for (const entry of packageEntries(settings)) {
    const found = packages.find(({ id }) => id === entry.id);
    if (!found) continue;
    const way = wayOfPackage(entry, 'skills', found, home);
    const byFirstMatch = entry.isPartial && groupBy(found.files, (file) => way.filter.matching(file)[0]);
    add(way, byFirstMatch ? way.filter.entries.flatMap((item) => byFirstMatch.get(item) ?? []) : found.files);
  }
  for (const file of layers.toReversed())
    add(
      wayIn('listed', file, baseOf(file), home),
      listedPaths(file, home).flatMap(({ path }) => listed[path] ?? path),
    );
  for (const { layer, base, files } of folders) {
    const file = layers.find((each) => each.layer === layer) ?? layers[0];
    if (file && files.length > 0) add(wayIn('folder', file, base, home), files);
  }
  return ways;
}

const rankOf = ({ kind, file }: Way) =>
  kind === 'package' || kind === 'partial' ? 4 : 2 * Number(file.layer === 'user') + Number(kind === 'folder');

function load(settings: PiLayers, discovery: Discovery): PiSettings {
  const { skills } = discovery;
  const ways = findWays(settings, dataOf(discovery));
  const indexOf = new Map(skills.map(({ path }, index) => [path, index]));
  const byRank = groupBy(ways.keys(), (file) => rankOf(ways.get(file)?.[0] as Way));
  const order = [0, 1, 2, 3, 4].flatMap((rank) => (byRank.get(rank) ?? []).flatMap((file) => indexOf.get(file) ?? []));
  const [offBy, winners] = [new Map<string, string>(), new Map<string, FoundSkill>()];
  const [byFile, byName] = [new Map<string, FoundSkill>(), new Map<string, FoundSkill>()];
  for (const index of order) {
    const skill = skills[index] as FoundSkill;
    const against = entryAgainst(ways.get(skill.path)?.[0] as Way, skill.path);
    if (against !== undefined) offBy.set(skill.path, against);
    // Of several paths to one file only the first counts, even while it is off.
    const sameFile = byFile.get(realFileOf(skill));
    if (!sameFile) byFile.set(realFileOf(skill), skill);
    if (!skill.valid || against !== undefined) continue;
    const winner = sameFile ?? byName.get(skill.name);
    if (winner) winners.set(skill.path, winner);
    else byName.set(skill.name, skill);
  }
  // No way leads to these: a partial entry does not name them, or their path has left the list since the scan.
  for (const [index, { path }] of skills.entries()) {
    if (ways.has(path)) continue;
    order.push(index);
    offBy.set(path, '');
  }
  return { ...settings, discovery, ways, order, offBy, winners };
}

const layered = jsonLayers(findSettingsFiles, FORMAT);

const isFilterKey = ({ path }: KeyChange) => path[0] === 'packages';

/** The same edit, in which one change to the whole list `packages` stands for those to filters. */
function withWholeList({ layers, home, discovery }: PiSettings, edit: KeyEdit): KeyEdit {
  const file = layers.find(({ path }) => path === edit.file.path);
  if (!file || !edit.keys.some(isFilterKey)) return edit;
  const before = file.values.packages;
  const after = withFilterKeys(file, edit.keys.filter(isFilterKey), home, dataOf(discovery).packages);
  const whole = isDeepStrictEqual(before, after) ? [] : [{ path: ['packages'], before, after }];
  return { ...edit, keys: [...edit.keys.filter((key) => !isFilterKey(key)), ...whole] };
}

export const store: SettingsStore<PiSettings> = {
  layers: ['user', 'project'],
  files: findSettingsFiles,
  read: (env, discovery) => load(readLayers(env), discovery),
  apply: (settings, edit) => load(layered.apply(settings, withWholeList(settings, edit)), settings.discovery),
  planWrite(env, settings, edit) {
    const ignored = settings.ignoredLayers?.[edit.file.layer];
    if (ignored && edit.keys.some(isFilterKey)) return ignored;
    const planned = layered.planWrite(env, settings, withWholeList(settings, edit));
    if (!planned.ok) return planned;
    const keys = planned.value.keys.flatMap((key) => (isFilterKey(key) ? edit.keys.filter(isFilterKey) : key));
    return ok({ ...planned.value, keys });
  },
};

/** Each package with its entries, the one that wins first. */
export function listPackages(settings: PiSettings): (Plugin & Package & { entries: PackageEntry[] })[] {
  const entriesById = groupBy(packageEntries(settings), ({ id }) => id);
  return dataOf(settings.discovery).packages.map(({ files: _, ...found }) => {
    const entries = entriesById.get(found.id) ?? [];
    const enabled = RESOURCES.some((type) => loadsAny(entries, type, found));
    const { layer = 'user', path = '', shown = '' } = entries[0]?.file ?? {};
    return { ...found, noun: 'package', entries, enabled, setIn: { layer, path, shown } };
  });
}
