import { realFileOf } from '../../skills/copy.ts';
import type { FoundSkill } from '../../skills/types.ts';
import { bundledRef, COMMAND_NAMES, isBundled, RESERVED_IDS } from './bundled.ts';
import { isPluginOn, type Merged } from './merge.ts';
import { ownOfSkill, pluginOf } from './own.ts';

export interface Precedence {
  /** Indexes, in the listing's order. */
  order: number[];
  shadowedBy: (string | undefined)[];
  aliases: (string | undefined)[];
}

/** Whether its plugin, or the switch for all bundled skills, lets the client load it. */
export function isLoaded(skill: FoundSkill, settings: Merged): boolean {
  const plugin = pluginOf(skill);
  return plugin === undefined ? !(settings.withoutBundled && isBundled(skill)) : isPluginOn(settings, plugin);
}

export const isReserved = ({ scope, id }: FoundSkill) => scope === 'project' && RESERVED_IDS.has(id);

export const PLUGIN_COMMANDS_SUFFIX = '/commands';

/** As discovered, but that plugins follow the order of their keys: first all their commands, then all their skills. */
function listingOrder(skills: readonly FoundSkill[], { plugins }: Merged): number[] {
  const places = new Map([...plugins.keys()].filter((key) => !key.endsWith('@skills-dir')).map((key, at) => [key, at]));
  const turns = skills.map((skill) => {
    if (skill.plugin === undefined) return isBundled(skill) ? Number.MAX_SAFE_INTEGER : -1;
    const round = skill.source.endsWith(PLUGIN_COMMANDS_SUFFIX) ? 0 : places.size + 1;
    return round + (places.get(skill.plugin) ?? places.size);
  });
  return [...skills.keys()].sort((a, b) => (turns[a] as number) - (turns[b] as number));
}

/** Who shadows whom, and who gets an alias. `skillOverrides` has no part in either. */
export function precedenceOf(skills: readonly FoundSkill[], settings: Merged): Precedence {
  const order = listingOrder(skills, settings);
  const shadowedBy: Precedence['shadowedBy'] = new Array(skills.length);
  const firstByFile = new Map<string, string>();
  const firstById = new Map<string, string>();
  const taken = new Set(COMMAND_NAMES);
  const wantingAlias: number[] = [];

  for (const index of order) {
    const skill = skills[index] as FoundSkill;
    if (!isLoaded(skill, settings)) continue;
    const { ref, id } = skill;
    const { hidden, alias } = ownOfSkill(skill);
    const file = realFileOf(skill);
    shadowedBy[index] = isReserved(skill) ? bundledRef(id) : firstByFile.get(file);
    if (shadowedBy[index] !== undefined) continue;
    if (file) firstByFile.set(file, ref);
    shadowedBy[index] = firstById.get(id);
    if (shadowedBy[index] === undefined && !hidden) firstById.set(id, ref);
    // A copy that is shadowed or kept from the model still holds its names. One that waits for a path does not.
    if (hidden === 'dormant') continue;
    taken.add(id);
    if (alias !== undefined) wantingAlias.push(index);
  }

  const aliases: Precedence['aliases'] = new Array(skills.length);
  for (const index of wantingAlias) {
    const alias = ownOfSkill(skills[index] as FoundSkill).alias as string;
    if (!taken.has(alias)) aliases[index] = alias;
    taken.add(alias);
  }
  return { order, shadowedBy, aliases };
}
