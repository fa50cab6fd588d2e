// The switches that give one agent a profile's members and nothing else of the user's, and what no switch can do.

import { type SkillRow, skillRows } from '../../catalog/rows.ts';
import { pluginsOf, rowsByRef } from '../../catalog/targets.ts';
import { indexesOfId, type LibraryView } from '../../catalog/view.ts';
import { groupBy } from '../../model/collections.ts';
import { SWITCHES, type SwitchIntent } from '../../model/intent.ts';
import { type Plugin, pluginOf } from '../../model/plugin.ts';
import type { Remedy } from '../../model/problem.ts';
import { ok, type Refusal, type Result } from '../../model/result.ts';
import { VERDICT_WORDS } from '../../model/row.ts';
import type { Inventory, Skill } from '../../model/skill.ts';
import { counted, listed, listedInFull } from '../../model/wording.ts';
import { shortName } from '../plugins/unpack.ts';
import { isFolderOf, isLoaded, isUsers, type Members, modeOf, skillsOfPlugin } from './members.ts';

/** A part of a profile that no switch brings about. */
export interface Unmet {
  message: string;
  remedy?: Remedy;
}

/** One kind of switch, and the refs or the plugins' keys that need it in an inventory. */
interface Stage {
  action: 'enable' | 'disable' | 'name-only' | 'user-only';
  of: 'refs' | 'plugins';
  pending(inventory: Inventory): string[];
}

/** A profile as one agent can have it. */
export interface Goal {
  view: LibraryView;
  /** In order, since a plugin's switch changes which skills need theirs. */
  stages: readonly Stage[];
  unmet: readonly Unmet[];
}

/** A copy that was unpacked from a plugin keeps the skill's short name and its description. */
function unpackedCopy(view: LibraryView, { skill }: SkillRow): Skill | undefined {
  const namesakes = indexesOfId(view, shortName(skill)).map((index) => view.inventory.skills[index] as Skill);
  return namesakes.find((other) => other.valid && !pluginOf(other) && other.description === skill.description);
}

export function goalOf(view: LibraryView, members: Members): Goal {
  const { host } = view;
  const skills = new Map(members.skills);
  const wanted = new Set(members.plugins);
  const unmet: Unmet[] = members.broken.map(({ id, verdict }) => ({
    message: `${id} is ${VERDICT_WORDS[verdict]}, so no switch brings it in.`,
  }));
  const all = pluginsOf(view);
  const noun = host.plugins?.noun;
  const ownSkills = [...skills.keys()].flatMap((ref) => rowsByRef(view).get(ref)?.skill ?? []);
  const folders = new Set(all.filter((plugin) => ownSkills.some((skill) => isFolderOf(plugin, skill))));
  for (const plugin of all) {
    const { key } = plugin;
    const rows = skillsOfPlugin(view, key);
    const inside = rows.filter((row) => skills.has(row.key));
    const isHalf = host.abilities.plugins && inside.length < rows.length && (inside.length > 0 || wanted.has(key));
    const copies = isHalf && !folders.has(plugin) ? inside.flatMap((row) => unpackedCopy(view, row) ?? []) : [];
    if (copies.length > 0 && copies.length === inside.length) {
      for (const row of inside) skills.delete(row.key);
      for (const { ref } of copies) skills.set(ref, skills.get(ref));
      wanted.delete(key);
      continue;
    }
    if (inside.length > 0 || folders.has(plugin)) wanted.add(key);
    if (!isHalf) continue;
    const extra = rows.filter((row) => !skills.has(row.key)).map(({ id }) => id);
    unmet.push({
      message: `${host.label} can switch only all of the ${noun} ${key}, so ${listed(extra)} ${extra.length > 1 ? 'are' : 'is'} on too.`,
      remedy: { kind: 'unpack', plugin: key, skills: inside.map(({ skill }) => shortName(skill)) },
    });
  }

  const isAdministered = ({ setIn }: Plugin) => setIn !== undefined && !host.layers?.includes(setIn.layer);
  const kept = new Set([
    ...wanted,
    ...all.filter((each) => isAdministered(each) && isLoaded(each)).map(({ key }) => key),
  ]);
  // The loop also visits the keys that it adds.
  for (const key of kept) {
    for (const needed of all.find((plugin) => plugin.key === key)?.needs ?? []) {
      const count = kept.has(needed) ? 0 : skillsOfPlugin(view, needed).length;
      if (count > 0)
        unmet.push({ message: `${key} needs ${needed}, which is on too, with ${counted(count, 'skill')}.` });
      kept.add(needed);
    }
  }

  const keptPlugins = all.filter(({ key }) => kept.has(key));
  const stays = ({ skill }: SkillRow) =>
    skills.has(skill.ref) ||
    (isUsers(skill)
      ? keptPlugins.some((plugin) => isFolderOf(plugin, skill))
      : skill.enabled && skill.shadowedBy === undefined);
  // One switch may cover several copies, and must then not take a member or a bundled skill along.
  const spared = new Set(skillRows(view).flatMap((row) => (stays(row) ? host.switchKeyOf(row.skill) : [])));
  const pluginsWhere = (action: Stage['action'], test: (plugin: Plugin) => boolean): Stage => ({
    ...{ action, of: 'plugins' },
    pending: (inventory) => (host.plugins?.list(inventory) ?? []).filter(test).map(({ key }) => key),
  });
  const skillsWhere = (action: Stage['action'], test: (skill: Skill) => boolean): Stage => ({
    ...{ action, of: 'refs' },
    pending: (inventory) =>
      inventory.skills
        .filter((skill) => skill.valid && skill.plugin === undefined && test(skill))
        .map(({ ref }) => ref),
  });
  const modes = new Map(ownSkills.map((skill) => [host.switchKeyOf(skill), skills.get(skill.ref)]));
  const stages = [
    pluginsWhere('enable', ({ key, enabled }) => kept.has(key) && !enabled),
    pluginsWhere('disable', (plugin) => !kept.has(plugin.key) && isLoaded(plugin) && !isAdministered(plugin)),
    ...(['enable', 'name-only', 'user-only'] as const).map((action) => {
      const { mode } = SWITCHES[action];
      const isMeant = (skill: Skill) => skills.has(skill.ref) && modes.get(host.switchKeyOf(skill)) === mode;
      return skillsWhere(action, (skill) => isMeant(skill) && !(skill.enabled && modeOf(view, skill) === mode));
    }),
    skillsWhere('disable', (skill) => skill.enabled && isUsers(skill) && !spared.has(host.switchKeyOf(skill))),
  ];
  return { view, stages, unmet };
}

/** About how many switches stand otherwise than the goal has them. It is quick, and exact where it finds none. */
export const distanceTo = ({ view, stages }: Goal) =>
  stages.reduce((sum, { pending }) => sum + pending(view.inventory).length, 0);

/** Any other refusal, as for a settings file that is broken, is no reason to write to a file that reaches further. */
const isOutOfReach = ({ reason }: Refusal) => ['no_effect', 'no_project', 'untrusted', 'unusable_ref'].includes(reason);

const MOST_CAUSES = 5;

export interface Route {
  /** Absent where there is nothing to switch. */
  intent?: SwitchIntent;
  switchCount: number;
  after: Inventory;
  unmet: readonly Unmet[];
}

/**
 * Each switch goes to the agent's first settings file that belongs to the project, which is the personal one if it has
 * such a file. What has no effect there goes where the agent's own menu would write it.
 */
export function findRoute({ view, stages, unmet: known }: Goal, picked?: string): Result<Route> {
  const { host, env } = view;
  const here = env.project === undefined ? undefined : host.layers?.find((layer) => layer !== 'user');
  const layers = picked === undefined ? [...new Set([here, undefined])] : [picked];
  const steps: SwitchIntent[] = [];
  const unmet = [...known];
  let after = view.inventory;
  for (const { action, of, pending } of stages) {
    const stepFor = (keys: string[], layer?: string): SwitchIntent => ({ action, refs: [], [of]: keys, layer });
    let left = pending(after);
    for (const layer of layers) {
      if (left.length === 0) break;
      let step = stepFor(left, layer);
      let tried = host.preview(after, step);
      if (!tried.ok && isOutOfReach(tried)) {
        const unmoved = new Set(pending(host.simulate(after, step)));
        const moved = left.filter((key) => !unmoved.has(key));
        if (moved.length === 0) continue;
        step = stepFor(moved, layer);
        tried = host.preview(after, step);
      }
      // What a refusal of the rest leaves open is tried one by one, as for a plugin that is switched but cannot load.
      const parts = tried.ok || !isOutOfReach(tried) ? [step] : (step[of] ?? []).map((key) => stepFor([key], layer));
      for (const part of parts) {
        const made = part === step ? tried : host.preview(after, part);
        if (!made.ok && !isOutOfReach(made)) return made;
        if (!made.ok) continue;
        steps.push(part);
        after = made.value;
      }
      left = pending(after);
    }
    unmet.push(...explainLeft(left, (key) => host.preview(after, stepFor([key], layers.at(-1)))));
  }
  const [first, ...also] = steps;
  const switchCount = steps.reduce((sum, { refs, plugins = [] }) => sum + refs.length + plugins.length, 0);
  return ok({ intent: first && { ...first, also }, switchCount, after, unmet });
}

/** Why these skills or plugins were not switched. A cause that several share is told once. */
function explainLeft(left: readonly string[], attempt: (key: string) => Result<unknown>): Unmet[] {
  const causes = left.slice(0, MOST_CAUSES).map((key) => {
    const tried = attempt(key);
    return { key, refusal: tried.ok ? undefined : tried };
  });
  const unmet = Array.from(groupBy(causes, ({ refusal }) => refusal?.message).values(), (same): Unmet => {
    const refusal = same[0]?.refusal;
    const outcome = `${listedInFull(same.map(({ key }) => key))} ${same.length > 1 ? 'stay as they are' : 'stays as it is'}.`;
    return { message: refusal ? `${outcome} ${refusal.message}` : outcome, remedy: refusal?.remedy };
  });
  const rest = left.slice(MOST_CAUSES);
  return rest.length > 0 ? [...unmet, { message: `Nor can it switch ${listed(rest, 8)}.` }] : unmet;
}
