// pi's packages: where each lies, what its manifest offers, and the filters that the settings put on it.

import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { groupBy } from '../../model/collections.ts';
import { isInside } from '../../model/environment.ts';
import { isGlob } from '../../model/glob.ts';
import { valueAt } from '../../model/json.ts';
import type { KeyChange } from '../../model/plan.ts';
import type { Plugin } from '../../model/plugin.ts';
import type { Scan } from '../../scan/discovery.ts';
import { asText, isTextList } from '../../settings/json.ts';
import { readOrPassOver } from '../installed.ts';
import defer * as matching from './matching.ts';
import { LABEL, resolvePath } from './outline.ts';
import { isSigned, withSlashes } from './patterns.ts';
import { baseOf, type PiLayer, type PiLayers, RESOURCES, type Resource, type WrittenPackage } from './settings.ts';

export interface Package extends Omit<Plugin, 'enabled' | 'setIn'> {
  /** Its source without a version or credentials, which is how pi tells packages apart. */
  id: string;
  /** Those that it has a folder for and its manifest leaves out. An entry that is an object would start to load them. */
  undeclared: readonly Resource[];
}

export interface PackageEntry {
  id: string;
  file: PiLayer;
  written: WrittenPackage;
  /** With `"autoload": false`, it decides only on the files that it names, and leaves the rest to the user's entry. */
  isPartial: boolean;
}

/** A path with `~` for the home folder, which tells no user name and holds on other machines too. */
export const portablePath = (file: string, home: string) =>
  withSlashes(isInside(home, file) ? path.join('~', path.relative(home, file)) : file);

const FORGES: Record<string, string> = { github: 'github.com', gitlab: 'gitlab.com', bitbucket: 'bitbucket.org' };
const GIT_ADDRESS =
  /^(?:[\w+]+:\/\/)?(?:[^@/]+@)?(?:www\.(?=git))?([^:/]+)(?::\d+(?=\/))?[:/]([^@#]+?)(?:\.git)?\/?(?:[@#].*)?$/;

function identify(written: WrittenPackage, file: PiLayer, home: string): string {
  const source = (typeof written === 'string' ? written : written.source).trim();
  if (source.startsWith('npm:'))
    return `npm:${source
      .slice('npm:'.length)
      .trim()
      .replace(/(?<=.)@.*/, '')}`;
  const address = /^(git:|(https?|ssh):\/\/)/.test(source) ? source.replace(/^git:(?!\/\/)\s*/, '') : '';
  const [, host, repository] = GIT_ADDRESS.exec(address) ?? [];
  if (!host || !repository || repository.split('/').includes('..'))
    return portablePath(resolvePath(source, baseOf(file), home), home);
  return repository.includes('/')
    ? `git:${valueAt(FORGES, [host]) ?? host}/${repository}`
    : `git:github.com/${host}/${repository}`;
}

export const isRemote = (id: string) => /^(npm|git):/.test(id);

const entriesOfFile = (file: PiLayer, home: string): PackageEntry[] =>
  (file.values.packages ?? []).map((written) => ({
    id: identify(written, file, home),
    file,
    written,
    isPartial: typeof written !== 'string' && written.autoload === false,
  }));

/** Of several entries for one package in one file, the project's last counts and the user's first. */
const entryThatCounts = (same: readonly PackageEntry[]) => (same[0]?.file.layer === 'project' ? same.at(-1) : same[0]);

/** The entries that count, the project's first. One of those replaces the user's, unless it is partial. */
export function packageEntries({ layers, home }: PiLayers): PackageEntry[] {
  const all = layers
    .toReversed()
    .flatMap((file) => [...groupBy(entriesOfFile(file, home), ({ id }) => id).values()])
    .flatMap((same) => entryThatCounts(same) ?? []);
  return all.filter((entry, at) => !all.slice(0, at).some(({ id, isPartial }) => id === entry.id && !isPartial));
}

/** The lists of a manifest, by resource. Empty where the package has none, and pi goes by the names of its folders. */
export function parseManifest(manifest: unknown): { version?: string; lists: Partial<Record<Resource, string[]>> } {
  const lists = RESOURCES.map((type) => [type, valueAt(manifest, ['pi', type])]).filter(([, list]) => isTextList(list));
  return { version: asText(valueAt(manifest, ['version'])), lists: Object.fromEntries(lists) };
}

/** Each package with the files and folders that hold its skills, and its manifest's entries that pick among them. */
export function findPackages(settings: PiLayers, scan: Scan) {
  const { scanner } = scan;
  const keys = new Set<string>();
  // A partial entry of the project's uses the user's copy, which comes later.
  const byId = new Map(packageEntries(settings).map((entry) => [entry.id, entry]));
  return [...byId.values()].flatMap(({ id, file }) => {
    const [, kind, name = path.basename(id)] = /^(npm|git):(.+)/.exec(id) ?? [];
    const folder = kind
      ? path.join(baseOf(file), kind === 'npm' ? 'npm/node_modules' : 'git', name)
      : resolvePath(id, baseOf(file), settings.home);
    const stats = scanner.tryStat(folder);
    // A source that is a file is one extension, and has no skills.
    if (stats && !stats.isDirectory()) return [];
    let key = (kind === 'git' ? path.basename(name) : name).replaceAll(':', '-');
    while (keys.has(key)) key += '+';
    keys.add(key);
    const { version, lists } = parseManifest(
      readOrPassOver(LABEL, path.join(folder, 'package.json'), scan, { bom: true }),
    );
    const isUndeclared = (type: Resource) => !lists[type] && scanner.tryStat(path.join(folder, type));
    const undeclared = Object.keys(lists).length > 0 ? RESOURCES.filter(isUndeclared) : [];
    const missing = kind
      ? `It is not in ${LABEL}'s own folder of packages, so its skills are not counted.`
      : 'Its folder is not there.';
    const found: Package = {
      id,
      key,
      name: key,
      version,
      path: folder,
      undeclared,
      problem: stats ? undefined : missing,
    };
    const places = (lists.skills ?? ['skills'])
      .filter((entry) => !isSigned(entry))
      .flatMap((entry) => (isGlob(entry) ? matching.expandGlob(scanner, folder, entry) : path.resolve(folder, entry)));
    return { found, places, picks: lists.skills?.filter(isSigned) ?? [] };
  });
}

/** skilltop turns a whole package off with this in each of its filters, which keeps what else they say. */
export const ALL_OFF = '!**';
/** Means the same, and stands for a filter that is the empty list. */
export const EMPTY_LIST = '!**/*';

export function filterOf({ written, isPartial }: PackageEntry, type: Resource, found: Package | undefined): string[] {
  if (typeof written === 'string') return found?.undeclared.includes(type) ? [EMPTY_LIST] : [];
  return written[type]?.length === 0 && !isPartial ? [EMPTY_LIST] : (written[type] ?? []);
}

/** The path of a key that is an entry of a package's filter. The list `packages` has no keys of its own. */
export const filterKey = (id: string, type: Resource) => ['packages', id, type];

/** The file's list of packages with those keys changed. A package that the project's file lacks gets a partial entry. */
export function withFilterKeys(file: PiLayer, keys: readonly KeyChange[], home: string, packages: readonly Package[]) {
  const entries = entriesOfFile(file, home);
  const list: (WrittenPackage | undefined)[] = entries.map(({ written }) => written);
  for (const [id = '', changes] of groupBy(keys, ({ path }) => path[1])) {
    const present = entryThatCounts(entries.filter((entry) => entry.id === id));
    if (!present && file.layer !== 'project') continue;
    const entry = present ?? { id, file, written: { source: id, autoload: false }, isPartial: true };
    const found = packages.find((each) => each.id === id);
    const edited = typeof entry.written === 'string' ? { source: entry.written } : { ...entry.written };
    for (const type of RESOURCES) {
      const own = changes.filter(({ path }) => path[2] === type);
      const kept = filterOf(entry, type, found).filter((item) => !own.some(({ path }) => path[3] === item));
      const filter = [...kept, ...own.flatMap(({ path, after }) => (after ? path.slice(3) : []))];
      if (filter.length === 0) delete edited[type];
      else edited[type] = String(filter) === EMPTY_LIST && !entry.isPartial ? [] : filter;
    }
    // An entry that says no more than its source goes back to that, and a partial one that says nothing goes.
    const { source, ...rest } = edited;
    const isPlain = isDeepStrictEqual(rest, Object.fromEntries((found?.undeclared ?? []).map((type) => [type, []])));
    const isIdle = file.layer === 'project' && isDeepStrictEqual(edited, { source: id, autoload: false });
    list[present ? entries.indexOf(present) : list.length] = isIdle ? undefined : isPlain ? source : edited;
  }
  const kept = list.filter((written) => written !== undefined);
  return kept.length > 0 ? kept : undefined;
}

/** Whether these entries of one package let it load any file of this resource. */
export function loadsAny(entries: readonly PackageEntry[], type: Resource, found: Package): boolean {
  for (const entry of entries) {
    const filter = filterOf(entry, type, found);
    const offAt = filter.findLastIndex((item) => item === ALL_OFF || item === EMPTY_LIST);
    const turnsOn = entry.isPartial ? /^[^-!]/ : /^\+/;
    if (filter.slice(entry.isPartial ? offAt + 1 : 0).some((item) => turnsOn.test(item))) return true;
    if (offAt >= 0 || !entry.isPartial) return offAt < 0;
  }
  return false;
}
