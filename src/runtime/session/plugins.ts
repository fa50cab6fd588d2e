// Plugins as plain data, and the change that copies skills out of one.

import { rowsByPlugin } from '../catalog/rows.ts';
import { findPlugin, pluginsOf, rowsByRef } from '../catalog/targets.ts';
import type { LibraryView } from '../catalog/view.ts';
import { costOf } from '../features/plugins/costs.ts';
import { layerOfPlugins, prepareUnpacking, shortName } from '../features/plugins/unpack.ts';
import { compileFilter, type Test } from '../model/filter.ts';
import { globTest, isGlob } from '../model/glob.ts';
import { didYouMean, nearest } from '../model/nearest.ts';
import type { Plugin } from '../model/plugin.ts';
import { ok, type Result, refuse } from '../model/result.ts';
import { type Tally, tallyOf, VERDICT_TERMS } from '../model/row.ts';
import { realFileOf, type Skill } from '../model/skill.ts';
import { foldText } from '../model/wording.ts';
import type { Library } from './library.ts';
import { fromPlanner, type PreparedChange } from './plans.ts';

export interface PluginItem extends Plugin {
  /** What to call it: its name, or its key where another plugin has that name too. */
  label: string;
  skillCount: number;
  tally: Tally;
  /** In the host's unit. For one that is off, what it would cost. */
  cost: number;
}

function toItem({ answerWaiting }: Library, view: LibraryView, plugin: Plugin): PluginItem {
  // The cost of each plugin that is off takes a selection of the whole library.
  answerWaiting();
  const all = pluginsOf(view);
  const rows = rowsByPlugin(view).get(plugin.key) ?? [];
  const label = all.some(({ key, name }) => name === plugin.name && key !== plugin.key) ? plugin.key : plugin.name;
  return { ...plugin, label, skillCount: rows.length, tally: tallyOf(rows), cost: costOf(view, plugin) };
}

/** `on` and `off` mean its switch, and a verdict means that one of its skills has it. Other words are sought in its name. */
function termTest(view: LibraryView, term: string): Result<Test<Plugin>> {
  const word = term.replace(/^(is|status|plugin):/, '');
  if (word === 'on' || word === 'enabled') return ok(({ enabled }) => enabled);
  if (word === 'off' || word === 'disabled') return ok(({ enabled }) => !enabled);
  const verdicts = VERDICT_TERMS.get(word) ?? [];
  const hasVerdict = ({ key }: Plugin) =>
    rowsByPlugin(view)
      .get(key)
      ?.some(({ verdict }) => verdicts.includes(verdict));
  const matches = isGlob(word) ? globTest(word) : (text: string) => foldText(text).includes(word);
  return ok((plugin) => matches(plugin.key) || matches(plugin.name) || hasVerdict(plugin) === true);
}

/** Those that are on come first, and among equals the costliest. With `target`, only the one that it names. */
export function listPlugins(
  library: Library,
  { filter = '', target }: { filter?: string; target?: string },
): Result<PluginItem[]> {
  const { view } = library;
  const named = target === undefined ? undefined : findPlugin(view, target);
  if (named?.ok === false) return named;
  const test = compileFilter(filter, (term) => termTest(view, term));
  if (!test.ok) return test;
  const items = (named ? [named.value] : pluginsOf(view))
    .filter(test.value)
    .map((plugin) => toItem(library, view, plugin));
  return ok(items.sort((a, b) => Number(b.enabled) - Number(a.enabled) || b.cost - a.cost || (a.key < b.key ? -1 : 1)));
}

const skillsAt = (view: LibraryView, refs: readonly string[]) =>
  refs.flatMap((ref) => rowsByRef(view).get(ref)?.skill ?? []);

const pluginsHolding = (view: LibraryView, skills: readonly Skill[]) => {
  const keys = new Set(skills.map(({ plugin }) => plugin));
  return pluginsOf(view).filter(({ key }) => keys.has(key));
};

function skillsIn({ inventory }: LibraryView, plugins: readonly Plugin[]): Skill[] {
  const keys = new Set<string | undefined>(plugins.map(({ key }) => key));
  return inventory.skills.filter(({ plugin, shadowedBy }) => keys.has(plugin) && shadowedBy === undefined);
}

/** How some skills lie in plugins whose skills have no switch of their own. */
export interface PluginShare {
  /** The names of those plugins, and of those of the skills that lie in them. */
  plugins: readonly string[];
  chosen: readonly string[];
  /** How many more skills the plugins have. */
  otherCount: number;
  /** Some of the skills lie in no plugin. */
  isMixed: boolean;
  /** The refs of all the skills, and the settings layer in which their plugins are switched now. */
  refs: readonly string[];
  layer: string;
}

const viewOf = (library: Library, hostId: string | undefined) =>
  library.agentViews?.find(({ host }) => host.id === hostId) ?? library.view;

/** `keys` are refs, or with `host` the real files by which the grid of agents knows its rows. */
export function findPluginShare(
  library: Library,
  { keys, host }: { keys: readonly string[]; host?: string },
): PluginShare {
  const view = viewOf(library, host);
  const files = new Set(keys);
  const skills = host
    ? view.inventory.skills.filter((skill) => skill.valid && !skill.shadowedBy && files.has(realFileOf(skill)))
    : skillsAt(view, keys);
  const chosen = new Set(skills.filter(({ plugin }) => plugin !== undefined));
  const plugins = pluginsHolding(view, skills);
  return {
    plugins: plugins.map(({ name }) => name),
    chosen: Array.from(chosen, shortName),
    otherCount: skillsIn(view, plugins).filter((skill) => !chosen.has(skill)).length,
    isMixed: chosen.size < skills.length,
    refs: skills.map(({ ref }) => ref),
    layer: layerOfPlugins(view, plugins),
  };
}

export interface UnpackRequest {
  kind: 'unpack';
  /** Its name. Without one, `skills` are refs, and the plugins are those that hold them. */
  plugin?: string;
  /** The skills to copy. None means all. */
  skills: readonly string[];
  /** Copy all but those, and disable any of them that lies in no plugin. */
  except?: boolean;
  /** For an agent of the grid that is not the session's own. */
  host?: string;
  layer?: string;
}

/** Within its plugin, a skill also goes by its short name. */
function findInPlugin(view: LibraryView, plugin: Plugin, targets: readonly string[]): Result<Skill[]> {
  const skills = skillsIn(view, [plugin]);
  const found: Skill[] = [];
  for (const target of targets) {
    const named = skills.filter((skill) =>
      [skill.ref, skill.id, shortName(skill)].map(foldText).includes(foldText(target)),
    );
    if (named.length === 0) {
      const close = nearest(target, skills, (skill) => [shortName(skill), skill.id]).map(shortName);
      return refuse('not_found', `${plugin.key} has no skill "${target}".${didYouMean(close)}`);
    }
    found.push(...named);
  }
  return ok(found);
}

export async function prepareUnpack(library: Library, request: UnpackRequest): Promise<Result<PreparedChange>> {
  const view = viewOf(library, request.host);
  const { host } = view;
  const { except, layer } = request;
  const ties = host.plugins?.ties;
  if (!ties) return refuse('unsupported', `${host.label} has a switch for each skill, so there is nothing to unpack.`);
  const plugin = request.plugin === undefined ? undefined : findPlugin(view, request.plugin);
  if (plugin?.ok === false) return plugin;
  const named = plugin ? findInPlugin(view, plugin.value, request.skills) : ok(skillsAt(view, request.skills));
  if (!named.ok) return named;

  const plugins = plugin ? [plugin.value] : pluginsHolding(view, named.value);
  const chosen = new Set(named.value);
  const areNamed = chosen.size > 0 && !except;
  const kept = skillsIn(view, plugins).filter((skill) => chosen.has(skill) === areNamed);
  const [first] = plugins;
  if (!first) return refuse('not_found', 'Those skills are no longer there.');
  if (kept.length === 0)
    return refuse('no_effect', 'There is no skill to copy.', {
      kind: 'switch-plugin',
      action: 'disable',
      plugin: first.key,
    });
  const disabled = except ? named.value.flatMap(({ ref, plugin }) => (plugin === undefined ? ref : [])) : [];
  const prepared = await prepareUnpacking(view, { plugins, kept, areNamed, disabled, layer }, ties);
  if (!prepared.ok) return prepared;
  const { plan, after } = prepared.value;
  return ok({ ...fromPlanner(view, plan), simulate: (other) => (other.host === host ? after : undefined) });
}
