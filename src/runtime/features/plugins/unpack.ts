// The way out where a host cannot switch one skill of a plugin: copy the skills that are wanted, and switch the plugin off.

import path from 'node:path';
import { copiesOf } from '../../catalog/rows.ts';
import { type LibraryView, readView } from '../../catalog/view.ts';
import { viewAfter } from '../../catalog/what-if.ts';
import { readIfPresent, tryLstat } from '../../disk/files.ts';
import { noteOnPlugins } from '../../hosts/switch-requests.ts';
import { isInside } from '../../model/environment.ts';
import { type FolderContent, type Plan, sameBytes } from '../../model/plan.ts';
import type { Plugin, PluginTies } from '../../model/plugin.ts';
import { errorMessage, ok, type Result, refuse } from '../../model/result.ts';
import { type Root, SKILL_FILE, type Skill } from '../../model/skill.ts';
import { counted, listed, listedInFull } from '../../model/wording.ts';
import { PlanScanner } from '../../scan/planned.ts';
import { findTextFiles, planFolderCopy } from '../lifecycle/folder-contents.ts';
import { chooseRoot, nameOfRoot } from '../lifecycle/locations.ts';

export interface Unpacking {
  plugins: readonly Plugin[];
  /** Their skills that are to be copied. */
  kept: readonly Skill[];
  /** The user named each of those, so one that cannot be copied is refused, and not left out. */
  areNamed: boolean;
  /** The refs of skills outside the plugins that are disabled in the same change. */
  disabled: readonly string[];
  layer?: string;
}

interface Copy {
  skill: Skill;
  plugin: Plugin;
  /** Of its new folder. */
  name: string;
  content: FolderContent;
  /** The variables of a plugin that its files mention. */
  variables: readonly string[];
  /** The plugin's files outside its folder, which its own name by a relative path. */
  outside: readonly string[];
}

/** A note has no more names than this. The plan's own lists have them all. */
const MOST_NAMES = 6;

const CLIMBING_PATH = /(?<![\w./-])(?:\.\.\/)+[\w./-]*\w/g;

/** A skill's id without its plugin's name in front. */
export const shortName = ({ id }: Pick<Skill, 'id'>) => id.slice(id.indexOf(':') + 1);

const namesOf = (items: readonly { skill: Skill }[]) => listedInFull(items.map(({ skill }) => shortName(skill)));

const textOf = (file: string) => String(readIfPresent(file) ?? '');

const isInPlugin = (plugin: Plugin, file: string) => isInside(plugin.path, file) && tryLstat(file) !== undefined;

/** A variable by which the skill names a file of its plugin. It may also merely tell of one, in an example that leads to no file. */
export const findNeededVariable = (skill: Skill, plugin: Plugin, ties: PluginTies) =>
  [...textOf(skill.path).matchAll(ties.variables)].find(
    ([, below]) => below && isInPlugin(plugin, path.join(plugin.path, below)),
  )?.[0];

/** What a copy of the skill would hold and lose. */
function readCopy(skill: Skill, plugin: Plugin, ties: PluginTies): Result<Omit<Copy, 'name'>> {
  const cannot = (cause: string) => refuse('not_copyable', `${shortName(skill)} ${cause}.`);
  if (skill.bodiless || !/\.md$/i.test(skill.path)) return cannot('has no Markdown file of its own');
  try {
    const needed = findNeededVariable(skill, plugin, ties);
    if (needed) return cannot(`uses ${needed}, which works only in its plugin`);

    const folder = path.dirname(skill.path);
    // A command is one file, and becomes a skill's folder.
    const content =
      path.basename(skill.path) === SKILL_FILE
        ? planFolderCopy(folder, ties.manifests)
        : ok({ files: new Map([[SKILL_FILE, { bytes: readIfPresent(skill.path) as Buffer }]]) });
    if (!content.ok) return content;

    const [variables, outside] = [new Set<string>(), new Set<string>()];
    for (const file of findTextFiles(skill.path)) {
      const text = textOf(file);
      for (const [written] of text.matchAll(ties.variables)) variables.add(/[\w.]+/.exec(written)?.[0] ?? written);
      for (const [written] of text.matchAll(CLIMBING_PATH)) {
        const target = path.resolve(path.dirname(file), written);
        if (isInPlugin(plugin, target) && !('copyOf' in content.value && isInside(folder, target))) outside.add(target);
      }
    }
    return ok({ skill, plugin, content: content.value, variables: [...variables], outside: [...outside] });
  } catch (error) {
    return cannot(`cannot be read (${errorMessage(error)})`);
  }
}

/** A copy that the user has made before, and that holds wherever the new one would. */
const findEarlierCopy = (view: LibraryView, root: Root, skill: Skill, names: readonly string[]) =>
  names
    .flatMap((name) => copiesOf(view, name))
    .find(
      ({ scope, skill: other }) =>
        (scope === 'user' || scope === root.scope) &&
        other.enabled &&
        sameBytes(readIfPresent(other.path), readIfPresent(skill.path)),
    );

/** Gives each skill the name that it has in its plugin. Where that is taken, the plugin's name goes in front. */
function planCopies(view: LibraryView, { plugins, kept }: Unpacking, root: Root, ties: PluginTies) {
  const copies: Copy[] = [];
  const present: { skill: Skill }[] = [];
  const failures: string[] = [];
  const taken = new Set<string>();
  const isFree = (name: string) =>
    !taken.has(name.toLowerCase()) &&
    !ties.isReserved(view.inventory, name) &&
    copiesOf(view, name).length === 0 &&
    !tryLstat(path.join(root.path, name));
  for (const skill of kept) {
    const copy = readCopy(skill, plugins.find(({ key }) => key === skill.plugin) as Plugin, ties);
    const names = [shortName(skill), skill.id].map((name) => name.replace(/[:/\\]|^\./g, '-'));
    const name = names.find(isFree);
    if (!copy.ok) failures.push(copy.message);
    else if (findEarlierCopy(view, root, skill, names)) present.push({ skill });
    else if (name === undefined) failures.push(`The names ${listed(names)} are both taken.`);
    else {
      taken.add(name.toLowerCase());
      copies.push({ ...copy.value, name });
    }
  }
  return { copies, present, failures };
}

/** How the copies differ from the skills in the plugin. */
function describeLosses(copies: readonly Copy[]): string[] {
  if (copies.length === 0) return [];
  const keepsName = ({ skill, name }: Copy) => name === path.basename(path.dirname(skill.path));
  // A path into a skill beside it still leads there, if that one is copied under the name of its folder.
  const stillLeadsTo = (from: Copy, file: string) =>
    copies.some((to) => {
      const folder = path.dirname(to.skill.path);
      return (
        keepsName(to) && isInside(folder, file) && path.dirname(folder) === path.dirname(path.dirname(from.skill.path))
      );
    });
  const note = (affected: readonly Copy[], words: (some: readonly Copy[]) => string) =>
    affected.length > 0 ? [words(affected)] : [];
  const lostFiles = (copy: Copy) =>
    copy.outside.filter((file) => !stillLeadsTo(copy, file)).map((file) => path.relative(copy.plugin.path, file));
  const unique = (items: readonly string[]) => listedInFull([...new Set(items)]);
  return [
    `A copy gets no updates, and has a new name: ${listed(
      copies.map(({ skill, name }) => `${skill.id} becomes ${name}`),
      MOST_NAMES,
    )}.`,
    ...note(
      copies.filter(({ skill, name }) => name !== shortName(skill).replaceAll(':', '-')),
      (some) => `Where a name is taken, the plugin's goes in front: ${unique(some.map(({ name }) => name))}.`,
    ),
    ...note(
      copies.filter(({ variables }) => variables.length > 0),
      (some) =>
        `Only a plugin gets ${unique(some.flatMap(({ variables }) => variables))}, which is mentioned in ${namesOf(some)}.`,
    ),
    ...note(
      copies.filter((copy) => lostFiles(copy).length > 0),
      (some) => `Paths in ${namesOf(some)} lead to files that are not copied: ${unique(some.flatMap(lostFiles))}.`,
    ),
    ...note(
      copies.filter(({ skill }) => skill.traits?.paths),
      (some) => `Outside a plugin, the field paths hides a skill until a file matches. It is set in ${namesOf(some)}.`,
    ),
  ];
}

/** The settings layer in which these plugins are switched now. */
export const layerOfPlugins = ({ host }: LibraryView, plugins: readonly Plugin[]) =>
  host.layers?.find((layer) => plugins.some(({ setIn }) => setIn?.layer === layer)) ?? 'user';

async function viewWithCopies(view: LibraryView, root: Root, copies: readonly Copy[]): Promise<LibraryView> {
  const folders = copies.map(({ name, skill, content }) => {
    const place = path.join(root.path, name);
    const skillFile = content.copyOf ? undefined : skill.path;
    return { path: place, entry: place, source: path.dirname(skill.path), isLink: false, skillFile };
  });
  return readView(view, await view.host.discover(view.env, new PlanScanner(view.env, folders), 'head'));
}

/**
 * Reads the skills once, and gives the view afterwards and a planner that reads the settings afresh.
 * The copies and the switch must reach equally far, or some projects would get a skill twice and others not at all.
 * So both go where the plugin is switched now.
 */
export async function prepareUnpacking(
  view: LibraryView,
  unpacking: Unpacking,
  ties: PluginTies,
): Promise<Result<{ plan(): Promise<Result<Plan>>; after: LibraryView }>> {
  const { host, env, discovery, inventory } = view;
  const { plugins, areNamed, disabled } = unpacking;
  const layer = unpacking.layer ?? layerOfPlugins(view, plugins);
  const obstacle = ties.whyNoCopies(inventory);
  if (obstacle) return refuse('no_effect', `${host.label} would load no copy: ${obstacle}`);
  const root = chooseRoot(view, { scope: layer === 'user' ? 'user' : 'project' });
  if (!root.ok) return root;

  const { copies, present, failures } = planCopies(view, unpacking, root.value, ties);
  if (failures.length > 0 && (areNamed || copies.length + present.length === 0))
    return refuse('not_copyable', `A copy would not work: ${failures.join(' ')}`);

  const keys = plugins.map(({ key }) => key);
  const staying = new Set([...copies, ...present].map(({ skill }) => skill));
  const leaving = inventory.skills.filter(
    (skill) => skill.enabled && keys.includes(skill.plugin ?? '') && !staying.has(skill),
  );
  const notes = [
    present.length > 0 && `You have a copy already of ${namesOf(present)}.`,
    failures.length > 0 && `${counted(failures.length, 'skill')} would not work as a copy: ${failures.join(' ')}`,
    `${listedInFull(keys)} ${keys.length > 1 ? 'are' : 'is'} off afterwards, with any agents, hooks and servers.`,
    disabled.length > 0 && `Also disabled: ${listedInFull(disabled)}.`,
    ...describeLosses(copies),
    leaving.length > 0 &&
      `Not kept: ${leaving.length > MOST_NAMES ? counted(leaving.length, 'skill') : listedInFull(leaving.map(shortName))}.`,
  ].filter((text) => text !== false);

  const intent = { action: 'disable', refs: disabled, plugins: keys, layer } as const;
  const plan = async (): Promise<Result<Plan>> => {
    const off = await host.plan(env, discovery, intent);
    if (!off.ok) return off;
    const isToldAbove = (text: string) => noteOnPlugins(keys, inventory).includes(text);
    return ok({
      action: 'unpack',
      subject: `${counted(staying.size, 'skill')} of ${listed(plugins.map(({ name }) => name))}`,
      refs: [...off.value.refs, ...copies.map(({ name }) => `${nameOfRoot(root.value)}:${name}`)],
      notes: [...notes, ...(off.value.edits.length > 0 ? off.value.notes.filter((text) => !isToldAbove(text)) : [])],
      edits: off.value.edits,
      moves: copies.map(({ name, content }) => ({ kind: 'create', path: path.join(root.value.path, name), content })),
    });
  };
  return ok({ plan, after: viewAfter(await viewWithCopies(view, root.value, copies), intent) });
}
