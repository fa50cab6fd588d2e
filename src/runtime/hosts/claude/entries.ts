import { oncePer } from '../../collections.ts';
import type { FoundSkill } from '../../model/skill.ts';
import { capped, DEFAULT_CAP, widthOf } from './measure.ts';
import { type InventoryOwn, ownOfSkill, type SkillOwn } from './own.ts';

/** A line of the listing. */
export interface Form {
  text: string;
  cost: number;
}

export interface Entry {
  /** For a bundled skill, the text lacks what follows the label. */
  whole: Form;
  /** What is left when the budget takes its description. */
  labelOnly: Form;
  /** What `name-only` sends, which has no alias. */
  idOnly: Form;
  isCapped: boolean;
}

const formOf = (text: string): Form => ({ text, cost: widthOf(text) });

function textWidth({ size, width }: SkillOwn, text: string, cap: number): number {
  if (size) return size.length <= cap ? width : cap - (size.breaks ?? []).filter((at) => at < cap - 1).length;
  return cap === DEFAULT_CAP || text.length <= Math.min(cap, DEFAULT_CAP) ? width : widthOf(capped(text, cap));
}

function entryOf(skill: FoundSkill, alias: string | undefined, cap: number): Entry {
  const own = ownOfSkill(skill);
  const text = own.text ?? skill.description;
  const idOnly = formOf(`- ${skill.id}`);
  const labelOnly = alias === undefined ? idOnly : formOf(`- ${skill.id} (${alias})`);
  if (own.size?.length === 0) return { whole: labelOnly, labelOnly, idOnly, isCapped: false };
  const cost = labelOnly.cost + ': '.length + textWidth(own, text, cap);
  const isCapped = (own.size ?? text).length > cap;
  return { whole: { text: `${labelOnly.text}: ${capped(text, cap)}`, cost }, labelOnly, idOnly, isCapped };
}

// A skill's `own` outlives each change of the settings, so its entry is seldom made twice.
const lastMade = oncePer<SkillOwn, { id?: string; alias?: string; cap?: number; entry?: Entry }>(() => ({}));

function knownEntry(skill: FoundSkill, alias: string | undefined, cap: number): Entry {
  const last = lastMade(ownOfSkill(skill));
  if (!last.entry || last.id !== skill.id || last.alias !== alias || last.cap !== cap)
    Object.assign(last, { id: skill.id, alias, cap, entry: entryOf(skill, alias, cap) });
  return last.entry as Entry;
}

const entriesByAliases = new WeakMap<InventoryOwn['aliases'], Entry[]>();

/** By index. A what-if that keeps the aliases keeps the entries. */
export function entriesOf({ discovery, aliases, settings }: InventoryOwn): readonly Entry[] {
  const entries =
    entriesByAliases.get(aliases) ??
    discovery.skills.map((skill, index) => knownEntry(skill, aliases[index], settings.cap ?? DEFAULT_CAP));
  entriesByAliases.set(aliases, entries);
  return entries;
}
