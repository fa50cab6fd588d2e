// The entries that switch one skill or a whole package. The user's file gets absolute paths, since a relative one would
// hit both of the user's roots. The project's may be committed, so it gets paths that hold in any clone.

import path from 'node:path';
import { groupBy, memoizeWeak } from '../../model/collections.ts';
import type { KeyChange } from '../../model/plan.ts';
import { ok, refuse } from '../../model/result.ts';
import { type FoundSkill, OFF, ON, realFileOf } from '../../model/skill.ts';
import { type KeyEdit, NO_PROJECT } from '../../settings/store.ts';
import type { Switches, SwitchRequest } from '../description.ts';
import { whyPluginBlocks } from '../plugin-switches.ts';
import { listedPaths } from './discovery.ts';
import {
  dataOf,
  entryAgainst,
  listPackages,
  type PiSettings,
  store,
  type Way,
  wayIn,
  wayOfPackage,
} from './loading.ts';
import { LABEL } from './outline.ts';
import {
  ALL_OFF,
  EMPTY_LIST,
  filterKey,
  filterOf,
  isRemote,
  loadsAny,
  type PackageEntry,
  packageEntries,
  portablePath,
} from './packages.ts';
import { relativeTo, withSlashes } from './patterns.ts';
import { baseOf, entriesIn, type PiLayer, RESOURCES } from './settings.ts';

type List = Pick<Way, 'file' | 'key'>;

const isOfPackage = ({ kind }: Way) => kind === 'package' || kind === 'partial';

/** Gathers the changes for one request. `chosen` is the file that the user picked, if any. */
class Editor {
  readonly #settings: PiSettings;
  readonly #chosen: PiLayer | undefined;
  readonly #targets: ReadonlySet<string>;
  readonly #changes = new Map<string, { file: PiLayer; key: KeyChange }>();

  constructor(settings: PiSettings, targets: readonly FoundSkill[], chosen?: PiLayer) {
    this.#settings = settings;
    this.#chosen = chosen;
    this.#targets = new Set(targets.map(realFileOf));
  }

  get edits(): (KeyEdit & { file: PiLayer })[] {
    return Array.from(
      groupBy(this.#changes.values(), ({ file }) => file),
      ([file, changes]) => ({ file, keys: changes.map(({ key }) => key) }),
    );
  }

  #set({ file, key }: List, entries: readonly string[], side: 'before' | 'after'): void {
    for (const entry of entries)
      this.#changes.set(`${file.layer} ${key} ${entry}`, { file, key: { path: [...key, entry], [side]: true } });
  }

  #add = (list: List, entry: string) => this.#set(list, [entry], 'after');
  #remove = (list: List, entries: readonly string[]) => this.#set(list, entries, 'before');

  #skillsByPath = memoizeWeak(
    ({ discovery }: PiSettings) => new Map(discovery.skills.map((skill) => [skill.path, skill])),
  );
  #listingsOf = memoizeWeak((file: PiLayer) => groupBy(listedPaths(file, this.#settings.home), ({ path }) => path));
  #listedWayIn = memoizeWeak((file: PiLayer) => wayIn('listed', file, baseOf(file), this.#settings.home));
  #packages = memoizeWeak(listPackages);

  /** The other skills that this relative path in the project's file would switch, since it counts from each root's base. */
  #alsoHitBy(relative: string): FoundSkill[] {
    return dataOf(this.#settings.discovery).folders.flatMap(({ layer, base }) => {
      const file = layer === 'project' && !relative.startsWith('../') && path.join(base, relative);
      const other = file && this.#skillsByPath(this.#settings).get(file);
      return other && !this.#targets.has(realFileOf(other)) ? other : [];
    });
  }

  #spell(way: Way, skill: FoundSkill): string {
    const relative = relativeTo(way.base, skill.path);
    if (isOfPackage(way)) return relative;
    if (way.file.layer === 'user') return withSlashes(skill.path);
    return skill.scope === 'project' ? relative : portablePath(skill.path, this.#settings.home);
  }

  /** Lists each other skill that a new entry would turn off too. Counted from `.pi`, its path is another. */
  #spareOthers({ file }: Way, written: string): void {
    for (const other of this.#alsoHitBy(written)) {
      const [way] = this.#settings.ways.get(other.path) ?? [];
      if (way?.kind === 'folder' && !this.#settings.offBy.has(other.path)) this.#reachFrom(file, other);
    }
  }

  /** Takes out what `#spareOthers` has listed, unless an entry switches the skill there. */
  #stopSparing({ file }: Way, written: string): void {
    const way = this.#listedWayIn(file);
    for (const other of this.#alsoHitBy(written)) {
      const listing = this.#spell(way, other);
      const isListed = this.#listingsOf(file)
        .get(other.path)
        ?.some(({ entry }) => entry === listing);
      if (isListed && way.filter.naming(other.path).length === 0) this.#remove(way, [listing]);
    }
  }

  /** A file switches only what it leads to. So to reach another file's skill it lists the path, or gets a partial entry. */
  #reachFrom(file: PiLayer, skill: FoundSkill): Way | undefined {
    const found = skill.scope === 'package' && this.#packages(this.#settings).find(({ key }) => key === skill.source);
    if (found) {
      const entry = entryIn(file, found);
      return entry && wayOfPackage(entry, 'skills', found, this.#settings.home);
    }
    const way = this.#listedWayIn(file);
    if (!this.#listingsOf(file).has(skill.path)) this.#add(way, this.#spell(way, skill));
    return way;
  }

  disable(skill: FoundSkill): void {
    const ways = this.#settings.ways.get(skill.path) ?? [];
    const [first] = ways;
    if (!first) return;
    const file = this.#chosen ?? first.file;
    const own = (file.layer === 'project' ? [first] : ways).find((way) => way.file === file);
    // The user's file cannot overrule a path that the project's lists.
    if (own ? entryAgainst(own, skill.path) !== undefined : file.layer === 'user' && first.kind !== 'folder') return;
    // Listed from `.pi`, a skill of `.agents` has a relative path that no other root shares.
    const isAmbiguous =
      own?.kind === 'folder' &&
      own.base !== baseOf(file) &&
      file.layer === 'project' &&
      this.#alsoHitBy(relativeTo(own.base, skill.path)).length > 0;
    const way = own && !isAmbiguous ? own : this.#reachFrom(file, skill);
    if (!way) return;
    const written = this.#spell(way, skill);
    const isException =
      way.kind !== 'partial' &&
      String(way.filter.naming(skill.path)) === `+${written}` &&
      way.filter.globAgainst(skill.path);
    if (isException) this.#remove(way, [`+${written}`]);
    else if (!way.filter.entries.includes(`-${written}`) || way.kind === 'partial') this.#add(way, `-${written}`);
    if (file.layer === 'project' && !isOfPackage(way) && !isException) this.#spareOthers(way, written);
  }

  enable(skill: FoundSkill): void {
    const ways = this.#settings.ways.get(skill.path) ?? [];
    const isOff = (way: Way) => entryAgainst(way, skill.path) !== undefined;
    const mayEdit = (way: Way) => (this.#chosen ?? way.file) === way.file;
    for (const [at, way] of ways.entries()) {
      if (!isOff(way)) return;
      if (!mayEdit(way)) break;
      // An override goes as a whole, where the way below it then has the skill on or may be edited too.
      const next = ways[at + 1];
      const leavesProject = way.file.layer === 'user' && skill.scope === 'project';
      const override = next && (mayEdit(next) || !isOff(next) || leavesProject) && this.#findOverride(way, skill);
      if (!override) return void this.#turnOn(way, skill);
      this.#remove(way, override);
    }
    // Listed in the user's file, a project's skill would load in every project.
    const file =
      this.#chosen ?? this.#packages(this.#settings).find(({ key }) => key === skill.source)?.entries[0]?.file;
    const way = file && (file.layer === 'project' || skill.scope === 'package') && this.#reachFrom(file, skill);
    if (way) this.#turnOn(way, skill);
  }

  /** The entries without which this way would not lead to the skill at all, if they only serve to turn it off. */
  #findOverride(way: Way, { path: file }: FoundSkill): string[] | undefined {
    const naming = way.filter.naming(file);
    if (!naming.some((entry) => entry.startsWith('-'))) return undefined;
    if (way.kind === 'partial') return way.filter.matching(file).length === naming.length ? naming : undefined;
    const listings = this.#listingsOf(way.file);
    const isInFolder = Object.entries(dataOf(this.#settings.discovery).listed).some(
      ([folder, files]) => listings.has(folder) && files.includes(file),
    );
    return way.kind === 'listed' && !isInFolder
      ? [...naming, ...(listings.get(file) ?? []).map(({ entry }) => entry)]
      : undefined;
  }

  #turnOn(way: Way, skill: FoundSkill): void {
    const signs = groupBy(way.filter.naming(skill.path), (entry) => entry[0]);
    this.#remove(way, signs.get('-') ?? []);
    if (way.file.layer === 'project' && !isOfPackage(way) && way.base === baseOf(way.file) && signs.has('-'))
      this.#stopSparing(way, this.#spell(way, skill));
    if (way.kind === 'partial' || (!signs.has('+') && way.filter.globAgainst(skill.path)))
      this.#add(way, `+${this.#spell(way, skill)}`);
  }

  switchPackage(key: string, isOn: boolean): void {
    const found = this.#packages(this.#settings).find((each) => each.key === key);
    if (!found) return;
    // A partial entry above the one that installs it needs no switch, unless it turns something on.
    const counts = (entry: PackageEntry) =>
      isOn || entry === found.entries.at(-1) || RESOURCES.some((type) => loadsAny([entry], type, found));
    const entries = this.#chosen ? [entryIn(this.#chosen, found) ?? []].flat() : found.entries.filter(counts);
    for (const entry of entries) {
      const lists = RESOURCES.map((type) => ({
        type,
        file: entry.file,
        key: filterKey(found.id, type),
        filter: filterOf(entry, type, found),
      }));
      // An empty filter is the user's own choice, and goes only where nothing else keeps the package off.
      const isEmptied = lists.every(({ filter }) => filter.includes(EMPTY_LIST));
      for (const { type, filter, ...list } of lists) {
        const mark = isEmptied && !found.enabled && !found.undeclared.includes(type) ? EMPTY_LIST : ALL_OFF;
        const isGone = (item: string) => (isOn ? item === mark : !entry.isPartial && item.startsWith('+'));
        this.#remove(list, filter.filter(isGone));
        const isOff = entry.isPartial
          ? filter.at(-1) === ALL_OFF
          : filter.includes(ALL_OFF) || filter.includes(EMPTY_LIST);
        if (!isOn && !isOff) this.#add(list, ALL_OFF);
      }
    }
  }
}

/** The package's entry in this file. For the project's file that may be a partial one, which a change then creates. */
const entryIn = (
  file: PiLayer,
  { id, entries }: { id: string; entries: readonly PackageEntry[] },
): PackageEntry | undefined =>
  entries.find((entry) => entry.file === file) ??
  (file.layer === 'project' ? { id, file, written: { source: id }, isPartial: true } : undefined);

/** Disables again each other skill that an entry covered, as a relative one covers both roots of its scope. */
function keepOthersOff(settings: PiSettings, edits: readonly KeyEdit[], { targets }: SwitchRequest) {
  const isRelative = ({ path: [list, entry = ''], before }: KeyChange) =>
    list === 'skills' && before && /^-[^/~]/.test(entry);
  if (!edits.some(({ keys }) => keys.some(isRelative))) return [];
  const after = edits.reduce(store.apply, settings);
  const meant = new Set(targets.map(realFileOf));
  const others = settings.discovery.skills.filter(
    (skill) => settings.offBy.has(skill.path) && !after.offBy.has(skill.path) && !meant.has(realFileOf(skill)),
  );
  const editor = new Editor(after, others);
  for (const skill of others) editor.disable(skill);
  return editor.edits;
}

/** What of a project's file holds only on some machines. */
function findUnportable(settings: PiSettings): string[] {
  const file = settings.layers.find(({ layer }) => layer === 'project');
  const partial = packageEntries(settings).filter((entry) => entry.file === file && entry.isPartial);
  return [
    ...(file ? entriesIn(file) : []).filter((entry) => /^[-+]?(~|\/|\w:)/.test(entry)),
    ...partial.map(({ id }) => id),
  ];
}

export const switches: Switches<PiSettings> = {
  staysInProject: true,
  stateOf:
    ({ offBy }) =>
    ({ path }) =>
      offBy.has(path) ? OFF : ON,

  edit({ settings }, request) {
    const { action, targets, plugins = [], layer } = request;
    const chosen = settings.layers.find((file) => file.layer === layer);
    if (layer && !chosen) return settings.ignoredLayers?.[layer] ?? NO_PROJECT;
    const editor = new Editor(settings, targets, chosen);
    for (const key of plugins) editor.switchPackage(key, action === 'enable');
    for (const skill of targets) editor[action === 'enable' ? 'enable' : 'disable'](skill);
    const edits = [...editor.edits, ...keepOthersOff(settings, editor.edits, request)];
    const skillFiles =
      plugins.length === 0 && targets.every(({ scope }) => scope === 'project')
        ? targets.map(({ path }) => path)
        : undefined;
    const old = edits.find(({ file }) => file.values.hasOldForm)?.file.shown;
    if (old)
      return refuse(
        'invalid_settings',
        `In ${old}, skills has its old form, which takes no switches.`,
        'Make it a list of paths.',
      );
    return ok(edits.map((edit) => (edit.file.layer === 'user' ? { ...edit, skillFiles } : edit)));
  },

  whyNoEffect(before, { settings }, request) {
    const { action, targets } = request;
    const blocked = whyPluginBlocks(listPackages(before.settings), request);
    if (blocked) return blocked;
    for (const { ref, path } of targets) {
      const file = settings.ways.get(path)?.[0]?.file;
      if (
        file?.layer === 'project' &&
        settings.offBy.has(path) === (action === 'enable') &&
        settings.layers[1] === before.settings.layers[1]
      )
        return refuse('no_effect', `${file.shown} decides on ${ref} here.`, { kind: 'use-layer', layer: 'project' });
    }
    return undefined;
  },

  describe(before, { settings }) {
    const earlier = new Set(findUnportable(before.settings));
    const added = findUnportable(settings).filter((entry) => !earlier.has(entry));
    const shown = settings.layers.at(-1)?.shown;
    return {
      notes: [
        ...(added.some(isRemote)
          ? [`If you commit ${shown}, ${LABEL} installs that package for anyone who lacks it, and loads none of it.`]
          : []),
        ...(added.every(isRemote)
          ? []
          : [
              `${shown} names it by its path on this machine. If you commit that file, the entry holds only where that path exists.`,
            ]),
      ],
    };
  },
};
