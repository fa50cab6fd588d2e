import { oncePer } from '../../collections.ts';
import { type Discovery, type FoundSkill, realFileOf } from '../../model/skill.ts';
import { bundledRef, COMMAND_NAMES, isBundled, RESERVED_IDS } from './bundled.ts';
import type { Merged } from './merge.ts';
import { ownOfSkill, pluginOf } from './own.ts';
import { isLoaded, type Session } from './session.ts';

export interface Precedence {
  /** Indexes, in the listing's order. */
  order: number[];
  shadowedBy: (string | undefined)[];
  aliases: (string | undefined)[];
}

export const isReserved = ({ scope, id }: FoundSkill) => scope === 'project' && RESERVED_IDS.has(id);

export const PLUGIN_COMMANDS_SUFFIX = '/commands';

/** The listing's sections: skills and commands, plugins' workflows, other workflows, plugins' commands, their skills. */
function sectionOf(skill: FoundSkill): number {
  const isInPlugin = skill.plugin !== undefined;
  if (ownOfSkill(skill).isWorkflow) return isInPlugin ? 1 : 2;
  if (isInPlugin) return skill.source.endsWith(PLUGIN_COMMANDS_SUFFIX) ? 3 : 4;
  return isBundled(skill) ? 5 : 0;
}

/** As discovered, but that in each section the plugins follow the order of their keys. */
export function listingOrder(skills: readonly FoundSkill[], { plugins }: Merged): number[] {
  const places = new Map([...plugins.keys()].filter((key) => !key.endsWith('@skills-dir')).map((key, at) => [key, at]));
  const turns = skills.map((skill) => {
    const place = skill.plugin === undefined ? 0 : (places.get(skill.plugin) ?? places.size);
    return sectionOf(skill) * (places.size + 1) + place;
  });
  return [...skills.keys()].sort((a, b) => (turns[a] as number) - (turns[b] as number));
}

/** Who shadows whom, and who gets an alias. `skillOverrides` has no part in either. */
export function precedenceOf(skills: readonly FoundSkill[], settings: Session): Precedence {
  const order = listingOrder(skills, settings);
  const shadowedBy: Precedence['shadowedBy'] = new Array(skills.length);
  const aliases: Precedence['aliases'] = new Array(skills.length);
  const firstByFile = new Map<string, string>();
  const firstById = new Map<string, string>();
  const taken = new Set(COMMAND_NAMES);
  const wantingAlias: number[] = [];

  for (const index of order) {
    const skill = skills[index] as FoundSkill;
    const { ref, id } = skill;
    const { hidden, alias } = ownOfSkill(skill);
    if (!isLoaded(skill, settings)) {
      // What it would have with no rival, so that such a plugin can be switched without a second look.
      if (alias !== id) aliases[index] = alias;
      continue;
    }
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

  for (const index of wantingAlias) {
    const alias = ownOfSkill(skills[index] as FoundSkill).alias as string;
    if (!taken.has(alias)) aliases[index] = alias;
    taken.add(alias);
  }
  return { order, shadowedBy, aliases };
}

/** The plugins that share an id, an alias or a file with any other skill. Switching another leaves precedence as it is. */
export const pluginsWithRivals = oncePer(({ skills }: Discovery): ReadonlySet<string | undefined> => {
  const plugins = new Set<string | undefined>();
  const holders = new Map<string, FoundSkill | undefined>(COMMAND_NAMES.map((name) => [name, undefined]));
  for (const skill of skills) {
    for (const claim of new Set([skill.id, ownOfSkill(skill).alias, realFileOf(skill)])) {
      if (!claim) continue;
      const holder = holders.get(claim);
      if (holders.has(claim)) plugins.add(pluginOf(skill)).add(holder && pluginOf(holder));
      holders.set(claim, skill);
    }
  }
  return plugins;
});
