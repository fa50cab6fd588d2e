// From the items of a profile to the skills and plugins that it has on, and from skills back to items.

import path from 'node:path';
import { type Row, type SkillRow, skillRows } from '../../catalog/rows.ts';
import { pluginsOf, resolveItem, rowsByRef } from '../../catalog/targets.ts';
import { indexesOfId, type LibraryView } from '../../catalog/view.ts';
import { findHost } from '../../hosts/index.ts';
import { groupBy, memoizeWeak } from '../../model/collections.ts';
import type { Test } from '../../model/filter.ts';
import { type Plugin, pluginOf } from '../../model/plugin.ts';
import { ok, type Result, refuse } from '../../model/result.ts';
import { describeOwner, type Mode, type Skill } from '../../model/skill.ts';
import { foldText } from '../../model/wording.ts';

export type FilterParser = (filter: string, view: LibraryView) => Result<Test<Row>>;

/** What an agent is to have on. */
export interface Members {
  /** By ref, each with its mode if it has one. */
  skills: Map<string, Mode | undefined>;
  /** The keys of the plugins that are named themselves. */
  plugins: Set<string>;
  /** The items that match nothing here. */
  missing: string[];
  /** The members that the agent cannot load. */
  broken: Row[];
}

const isMode = (word: string): word is Mode => word === 'name-only' || word === 'user-only';

/** An item may end in the agents that it is for and in a mode, as `pdf (claude, name-only)` does. */
export function splitItem(item: string): { text: string; hosts: string[]; mode?: Mode } {
  const [, text = '', inside] = /^(.+) \(([a-z, -]+)\)$/s.exec(item) ?? [];
  const words = inside?.split(/[, ]+/) ?? [];
  if (words.length === 0 || !words.every((word) => isMode(word) || findHost(word))) return { text: item, hosts: [] };
  return { text, hosts: words.flatMap((word) => findHost(word)?.id ?? []), mode: words.find(isMode) };
}

const joinItem = (text: string, words: readonly string[]) =>
  words.length > 0 ? `${text} (${words.join(', ')})` : text;

/** It is neither bundled with the agent nor an administrator's. */
export const isUsers = (skill: Skill) => pluginOf(skill) !== undefined || describeOwner(skill) === undefined;

/** Codex also reports a mode, which is the skill's own and no switch. */
export const modeOf = ({ host }: LibraryView, { mode }: Skill) => (host.abilities.modes ? mode : undefined);

/** Two refs may differ only in letter case, so an exact one comes first. */
export function resolve(view: LibraryView, text: string, parse?: FilterParser): ReturnType<typeof resolveItem> {
  const exact = rowsByRef(view).get(text);
  if (exact) return ok({ rows: [exact], plugins: [] });
  return resolveItem(view, text, (filter) => parse?.(filter, view) ?? refuse('bad_filter', 'It is a filter.'));
}

/** What follows the `!` of an item that takes members out. One of several terms is a filter, as anywhere else. */
export function excludedBy(view: LibraryView, text: string): string | undefined {
  if (!text.startsWith('!') || indexesOfId(view, text).length > 0) return undefined;
  const rest = text.slice(1);
  return !/[\s|]/.test(rest) || rowsByRef(view).has(rest) || indexesOfId(view, rest).length > 0 ? rest : undefined;
}

/**
 * Items count in their order, and a profile that begins by taking something out starts from everything. A refusal's
 * `line` is the index of the item at fault.
 */
export function findMembers(view: LibraryView, items: readonly string[], parse: FilterParser): Result<Members> {
  const members: Members = { skills: new Map(), plugins: new Set(), missing: [], broken: [] };
  const { skills, plugins } = members;
  for (const [index, item] of items.entries()) {
    const { text, hosts, mode } = splitItem(item);
    const excluded = excludedBy(view, text);
    if (index === 0 && excluded !== undefined) {
      for (const { skill } of skillRows(view)) if (skill.valid && isUsers(skill)) skills.set(skill.ref, undefined);
      for (const { key } of pluginsOf(view)) plugins.add(key);
    }
    if (hosts.length > 0 && !hosts.includes(view.host.id)) continue;
    const found = resolve(view, excluded ?? text, parse);
    if (!found.ok) return { ...found, line: index };
    const { rows } = found.value;
    // Where the agent has no such mode, only off keeps a skill from the model.
    const isOut = excluded !== undefined || (mode === 'user-only' && !view.host.abilities.modes);
    for (const { key } of found.value.plugins) isOut ? plugins.delete(key) : plugins.add(key);
    const isNamed = ({ id, key }: Row) => [id, key].map(foldText).includes(foldText(text));
    for (const row of rows) {
      if (isOut) skills.delete(row.key);
      else if (row.skill?.valid && (isUsers(row.skill) || isNamed(row)))
        skills.set(row.key, view.host.abilities.modes ? mode : undefined);
    }
    if (isOut || found.value.plugins.length > 0) continue;
    if (rows.length === 0) members.missing.push(text);
    else if (!rows.some(({ skill }) => skill?.valid)) members.broken.push(rows[0] as Row);
  }
  return ok(members);
}

const validRowsByPlugin = memoizeWeak((view: LibraryView) =>
  groupBy(
    skillRows(view).filter(({ skill }) => skill.valid),
    pluginOf,
  ),
);

export const skillsOfPlugin = (view: LibraryView, key: string) => validRowsByPlugin(view).get(key) ?? [];

/** A skill's folder may be a plugin too, and the two then come and go together. */
export const isFolderOf = (plugin: Plugin, skill: Skill) => path.dirname(skill.path) === plugin.path;

/** The id, which holds for every agent, unless that would be misread or would also name a copy that is not `isAlike`. */
function itemForSkill(view: LibraryView, { id, key }: SkillRow, isAlike: Test<Skill>): string {
  const found = id.startsWith('!') || splitItem(id).text !== id ? undefined : resolve(view, id);
  const item = found?.ok && found.value.rows.every(({ skill }) => !skill?.valid || isAlike(skill)) ? id : key;
  return splitItem(item).text === item ? item : joinItem(item, [view.host.id]);
}

function itemForPlugin(view: LibraryView, { name, key }: Plugin): string {
  const isExact = (text: string) => {
    const found = resolve(view, text);
    return found.ok && found.value.plugins.length === 1 && found.value.plugins[0]?.key === key;
  };
  return [name, key].find((text) => !text.startsWith('!') && isExact(text)) ?? `plugin:${key}`;
}

/** Items for just these skills and for those that share their switches. A whole plugin goes by its name. */
export function itemsForSkills(view: LibraryView, refs: readonly string[]): string[] {
  const rows = refs.flatMap((ref) => rowsByRef(view).get(ref) ?? []) as SkillRow[];
  const chosen = new Set(refs);
  const switches = new Set(rows.map(({ skill }) => view.host.switchKeyOf(skill)));
  const whole = pluginsOf(view).filter(({ key }) => {
    const skills = skillsOfPlugin(view, key);
    return skills.length > 0 && skills.every((row) => chosen.has(row.key));
  });
  const rest = rows.filter((row) => !whole.some(({ key }) => key === pluginOf(row)));
  const isAlike = (skill: Skill) => switches.has(view.host.switchKeyOf(skill));
  return [
    ...new Set([
      ...whole.map((plugin) => itemForPlugin(view, plugin)),
      ...rest.map((row) => itemForSkill(view, row, isAlike)),
    ]),
  ];
}

/** A plugin that loads nothing counts as off, and no profile has to switch it. */
export const isLoaded = ({ enabled, problem }: Plugin) => enabled && problem === undefined;

/** The items, for one agent, of a profile that would switch nothing. */
function presentItems(view: LibraryView): string[] {
  const stateOf = (skill: Skill) => skill.enabled && (modeOf(view, skill) ?? true);
  const item = (row: SkillRow) => itemForSkill(view, row, (other) => stateOf(other) === stateOf(row.skill));
  const plugins = pluginsOf(view).filter(isLoaded);
  // An agent whose plugins cannot be switched has their skills one by one.
  const standsAlone = (skill: Skill) => (view.host.plugins ? !describeOwner(skill) : isUsers(skill));
  const own = skillRows(view).filter(({ skill }) => skill.valid && skill.enabled && standsAlone(skill));
  const leftOut = plugins.flatMap(({ key }) => skillsOfPlugin(view, key)).filter(({ skill }) => !skill.enabled);
  return [
    ...own.map((row) => joinItem(item(row), [modeOf(view, row.skill) ?? []].flat())).sort(),
    ...plugins.map((plugin) => itemForPlugin(view, plugin)).sort(),
    ...leftOut.map((row) => `!${item(row)}`).sort(),
  ];
}

/** What is on for these agents. An item names its agents only where it would switch something for another. */
export function itemsInEffect(views: readonly LibraryView[]): string[] {
  const all = views.flatMap((view) => [...new Set(presentItems(view))].map((item) => ({ view, item })));
  return Array.from(
    groupBy(all, ({ item }) => item),
    ([item, same]) => {
      const { text, mode } = splitItem(item);
      const holders = same.map(({ view }) => view);
      const touches = (view: LibraryView) => {
        const found = resolve(view, excludedBy(view, text) ?? text);
        return !found.ok || found.value.plugins.length > 0 || found.value.rows.some(({ skill }) => skill?.valid);
      };
      const isShared = !views.some((view) => !holders.includes(view) && touches(view));
      return isShared ? item : joinItem(text, [...holders.map(({ host }) => host.shortName), ...(mode ? [mode] : [])]);
    },
  );
}
