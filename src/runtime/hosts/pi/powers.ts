// What pi runs because of a package: its extensions, at each start. It takes a skill's body as plain text, and nothing in
// the frontmatter grants or runs anything.

import path from 'node:path';
import { jsonOrNothing } from '../../model/json.ts';
import type { FoundPower } from '../../model/power.ts';
import { type PowerRules, type PowerSource, whyPluginIsOff } from '../../model/power-rules.ts';
import { entryAgainst, listPackages, type PiSettings, wayOfPackage } from './loading.ts';
import { parseManifest } from './packages.ts';
import { Filter, isSigned } from './patterns.ts';

const CODE = /\.[jt]s$/;

/** A folder's `index` stands for all of it. Otherwise each file in it is an extension, and so is each subfolder's `index`. */
function findInFolder(folder: string, names: readonly string[]): string[] {
  const indexOf = (parent: string) =>
    ['index.ts', 'index.js'].map((name) => path.posix.join(parent, name)).find((name) => names.includes(name));
  const index = indexOf(folder);
  const isEntry = (name: string, parent = path.posix.dirname(name)) =>
    parent === folder || (path.posix.dirname(parent) === folder && name === indexOf(parent));
  return index ? [index] : names.filter((name) => CODE.test(name) && isEntry(name));
}

function findExtensions({ folder, names, read, isPlugin }: PowerSource): FoundPower[] {
  const hasManifest = isPlugin !== false && (isPlugin || names.includes('package.json'));
  const { lists } = parseManifest(jsonOrNothing(String((hasManifest && read('package.json')) || '')));
  // Where it is not installed, only its manifest shows that a folder is meant for pi.
  if (!isPlugin && Object.keys(lists).length === 0) return [];
  const entries = (lists.extensions ?? ['extensions']).map((entry) => entry.replace(/^\.\/(?=.)|\/$/g, ''));
  const all = [...new Set(names.flatMap((name) => [name, path.posix.dirname(name)]))];
  const named = entries.flatMap((entry) => {
    if (isSigned(entry)) return [];
    const glob = new Filter([entry], folder, folder);
    const places = /[*?]/.test(entry) ? all.filter((name) => !glob.globAgainst(path.join(folder, name))) : [entry];
    return places.flatMap((place) => (CODE.test(place) ? place : findInFolder(place, names)));
  });
  const picks = new Filter(entries.filter(isSigned), folder, folder);
  return [...new Set(named)]
    .filter((file) => !picks.entryAgainst(path.join(folder, file)))
    .map((file) => ({ kind: 'hook', when: 'start', file, text: file, detail: 'extension' }));
}

export const powers: PowerRules = {
  unknown: 'Extensions outside packages are not covered, nor what an extension does once it runs.',
  find: findExtensions,
  whyNot({ file }, { inventory, plugin, skill }) {
    if (!plugin) return skill && 'it is not installed as a package';
    const settings = inventory.settings as PiSettings;
    const found = listPackages(settings).find(({ key }) => key === plugin.key);
    const place = path.join(plugin.path, file);
    const ways = found?.entries.map((entry) => wayOfPackage(entry, 'extensions', found, settings.home));
    const way = ways?.find(({ kind, filter }) => kind !== 'partial' || filter.matching(place).length > 0);
    return (
      whyPluginIsOff(plugin) ??
      (way && !entryAgainst(way, place) ? undefined : "the package's entry in the settings leaves it out")
    );
  },
};
