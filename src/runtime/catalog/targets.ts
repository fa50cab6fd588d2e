import path from 'node:path';
import { groupBy, memoizeWeak } from '../model/collections.ts';
import type { Test } from '../model/filter.ts';
import { globTest, isGlob } from '../model/glob.ts';
import type { Switch } from '../model/intent.ts';
import { didYouMean, nearest } from '../model/nearest.ts';
import { type Plugin, pluginOf } from '../model/plugin.ts';
import { ok, type Result, refuse } from '../model/result.ts';
import { describeOwner, SKILL_FILE } from '../model/skill.ts';
import { foldText } from '../model/wording.ts';
import { isFilterSyntax, namesMatch } from './filter.ts';
import { copiesOf, type Row, rowsOf, type SkillRow, skillRows } from './rows.ts';
import type { LibraryView } from './view.ts';

export const rowsByRef = memoizeWeak((view: LibraryView) => new Map(skillRows(view).map((row) => [row.key, row])));

/** Some agents know a skill by the name in its file, which `install --as` leaves as it is. A plugin of that name comes first. */
function inFolderNamed(view: LibraryView, name: string): Row[] {
  if (pluginsNamed(view, name).length > 0) return [];
  return skillRows(view).filter(
    ({ skill }) =>
      !describeOwner(skill) &&
      path.basename(skill.path) === SKILL_FILE &&
      path.basename(path.dirname(skill.path)) === name,
  );
}

/** The row that a ref or a canonical name gives, or an id with one copy. It never picks among several. */
export function resolveTarget(view: LibraryView, target: string): Result<Row, 'ambiguous' | 'not_found'> {
  const named = candidatesFor(view, target);
  const matches = named.length > 0 ? named : inFolderNamed(view, target);
  const [only] = matches;
  if (only && matches.length === 1) return ok(only);
  if (only)
    return refuse(
      'ambiguous',
      `"${target}" has ${matches.length} copies. Name one: ${matches.map(({ key }) => key).join(', ')}`,
    );
  const close = nearest(target, rowsOf(view), (row) => (target.includes(':') ? [row.key] : [row.id, row.name]));
  const names = close.map((row) => (row.skill ? row.key : row.id));
  return refuse('not_found', `${view.host.label} has no skill "${target}".${didYouMean(names)}`);
}

export function candidatesFor(view: LibraryView, target: string): readonly Row[] {
  const exact = rowsByRef(view).get(target);
  if (exact) return [exact];
  const copies = copiesOf(view, target);
  const valid = copies.filter(({ skill }) => skill.valid);
  if (copies.length > 0) return valid.length > 0 ? valid : copies;
  const byKey = rowsOf(view).find(({ key }) => key === target);
  if (byKey) return [byKey];
  const wanted = foldText(target);
  const isCanonicalName = ({ id, name }: Row) => name === target && name.endsWith(`:${id}`);
  return rowsOf(view).filter(
    (row) => row.path === target || foldText(row.key) === wanted || foldText(row.id) === wanted || isCanonicalName(row),
  );
}

/** What a change may act on by a filter. `noun` names one of them in a refusal, as in "valid skill". */
interface Candidates<Item> {
  noun: string;
  parse(filter: string): Result<Test<Item>>;
  list(): readonly Item[];
}

/** The named items, then those that the filter matches, if there is one. Each comes once. */
export function withMatches<Item>(
  named: readonly Item[],
  filter: string | undefined,
  { noun, parse, list }: Candidates<Item>,
): Result<Item[]> {
  if (filter === undefined) return ok([...new Set(named)]);
  // An empty filter, as from an unset shell variable, would match every skill.
  if (filter.trim() === '') return refuse('empty_filter', 'The filter is empty.');
  const test = parse(filter);
  if (!test.ok) return test;
  const matches = list().filter(test.value);
  if (matches.length === 0) return refuse('not_found', `No ${noun} matches "${filter}".`);
  return ok([...new Set([...named, ...matches])]);
}

/** The rows that the targets name. Each comes once. */
export function rowsFor(view: LibraryView, targets: readonly string[]): Result<Row[]> {
  const rows = new Set<Row>();
  for (const target of targets) {
    const row = resolveTarget(view, target);
    if (!row.ok) return row;
    rows.add(row.value);
  }
  return ok([...rows]);
}

/** As `rowsFor`, for a command that needs skills which the agent sees. */
export function skillsFor(view: LibraryView, targets: readonly string[]): Result<SkillRow[]> {
  const rows = rowsFor(view, targets);
  if (!rows.ok) return rows;
  const unseen = rows.value.find((row) => !row.skill);
  return unseen
    ? refuse('unseen', `${view.host.label} does not see ${unseen.id}. ${unseen.message} ${unseen.remedy}`)
    : ok(rows.value as SkillRow[]);
}

export const pluginsOf = memoizeWeak(({ host, inventory }: LibraryView) => host.plugins?.list(inventory) ?? []);

const PLUGIN_PREFIX = 'plugin:';

/** A plugin goes by its key, with or without its marketplace, and by the name in its manifest. */
const namesOfPlugin = ({ key, name }: Plugin) => [key, key.replace(/(?<=.)@[^@]*$/, ''), name];

function pluginsNamed(view: LibraryView, target: string): Plugin[] {
  const wanted = foldText(target).replace(/^(plugin|extension):/, '');
  const exact = pluginsOf(view).filter(({ key }) => foldText(key) === wanted);
  return exact.length > 0
    ? exact
    : pluginsOf(view).filter((plugin) => namesOfPlugin(plugin).map(foldText).includes(wanted));
}

const nearestPlugins = (view: LibraryView, target: string) =>
  nearest(target.replace(PLUGIN_PREFIX, ''), pluginsOf(view), namesOfPlugin).map(({ key }) => key);

/** The plugin that `science`, `science@market` or `plugin:science` names. It never picks among several. */
export function findPlugin(view: LibraryView, target: string): Result<Plugin, 'ambiguous' | 'not_found'> {
  const { label, plugins: { noun = 'plugin' } = {} } = view.host;
  const matches = pluginsNamed(view, target);
  const [only] = matches;
  if (!only)
    return refuse('not_found', `${label} has no ${noun} "${target}".${didYouMean(nearestPlugins(view, target))}`);
  const keys = matches.map(({ key }) => key).join(', ');
  return matches.length === 1
    ? ok(only)
    : refuse('ambiguous', `"${target}" fits ${matches.length} ${noun}s. Name one: ${keys}`);
}

/** Made once, since a profile may have a thousand items. */
const rowsByName = memoizeWeak((view: LibraryView) => {
  const named = rowsOf(view).flatMap((row) => {
    const names = [row.key, row.id, ...(row.name.endsWith(`:${row.id}`) ? [row.name] : [])];
    return [...new Set(names.map(foldText))].map((name) => ({ name, row }));
  });
  return groupBy(named, ({ name }) => name);
});

/**
 * What an item of skilltop.yaml stands for: a ref, every copy of an id, a plugin with its skills, a glob of ids or a
 * filter. Unlike in a filter, a plain word is never looked for in descriptions. The rows include unseen skills. It
 * refuses only a filter that is wrong: an item that matches nothing gives empty lists.
 */
export function resolveItem(
  view: LibraryView,
  item: string,
  parseFilter: (filter: string) => Result<Test<Row>>,
): Result<{ rows: readonly Row[]; plugins: readonly Plugin[] }> {
  const named = rowsByName(view).get(foldText(item));
  if (named) return ok({ rows: named.map(({ row }) => row), plugins: [] });
  const where = (test: Test<Row>, plugins: Plugin[] = []) => ok({ rows: rowsOf(view).filter(test), plugins });
  const plugins = pluginsNamed(view, item);
  if (plugins.length > 0) return where((row) => plugins.some(({ key }) => key === pluginOf(row)), plugins);
  // As a filter, this would also match a plugin whose name only starts so.
  const namesPlugin = /^plugin:[^\s|*?]+$/i.test(item);
  if (isFilterSyntax(item) && !namesPlugin && !/^plugin:\S*:\S*$/i.test(item)) {
    const test = parseFilter(item);
    return test.ok ? where(test.value) : test;
  }
  if (!isGlob(item) && !/\{.*,.*\}/.test(item)) return ok({ rows: [], plugins: [] });
  const matches = globTest(item.normalize());
  return where((row) => namesMatch(row, matches));
}

/** The refusal for an unknown name that is nearer to a plugin's than to any skill's. */
function whyMisspelt(views: readonly LibraryView[], target: string) {
  const known = views.flatMap((view) => [
    ...rowsOf(view).map(({ id, key }) => ({ names: [id, key], view: undefined })),
    ...pluginsOf(view).map((plugin) => ({ names: namesOfPlugin(plugin), view })),
  ]);
  const [closest] = nearest(target.replace(/^plugin:(?!.*:)/, ''), known, ({ names }) => names);
  const found = closest?.view && findPlugin(closest.view, target);
  return found?.ok === false ? found : undefined;
}

/** The targets of a switch: the keys of the plugins that they name in each view, and the rest, which must name skills. */
export interface SwitchTargets {
  plugins: ReadonlyMap<LibraryView, readonly string[]>;
  skills: readonly string[];
}

/** A name that fits both is refused, unless the switch is one that only skills have, or the two are one folder. */
export function splitTargets(
  views: readonly LibraryView[],
  targets: readonly string[],
  action: Switch,
): Result<SwitchTargets> {
  const prefersSkills = action !== 'enable' && action !== 'disable';
  const plugins = new Map<LibraryView, string[]>();
  const skills: string[] = [];
  for (const target of targets) {
    const rows = views.flatMap((view) => candidatesFor(view, target));
    const refs = new Set(rows.flatMap(({ skill }) => skill?.ref ?? []));
    const folders = new Set(rows.flatMap(({ skill }) => (skill && !pluginOf(skill) ? path.dirname(skill.path) : [])));
    const hasPlugin = (view: LibraryView) => pluginsNamed(view, target).some((plugin) => !folders.has(plugin.path));
    const owners = prefersSkills && refs.size > 0 ? [] : views.filter(hasPlugin);
    for (const view of owners) {
      const plugin = findPlugin(view, target);
      if (!plugin.ok) return plugin;
      const { key } = plugin.value;
      if (refs.size > 0)
        return refuse(
          'ambiguous',
          `"${target}" is both a skill and ${plugin.value.noun === 'extension' ? 'an' : 'a'} ${plugin.value.noun ?? 'plugin'}. Name one: ${[...refs, PLUGIN_PREFIX + key].join(', ')}`,
        );
      plugins.set(view, [...new Set([...(plugins.get(view) ?? []), key])]);
    }
    if (owners.length > 0) continue;
    const misspelt = rows.length === 0 ? whyMisspelt(views, target) : undefined;
    if (misspelt) return misspelt;
    skills.push(target);
  }
  return ok({ plugins, skills });
}
