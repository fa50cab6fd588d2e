// Which switches a plan may use, and which rows each one reaches.
import { SWITCHES, type Switch, type SwitchIntent } from '../changes/plan.ts';
import { groupBy, oncePer } from '../collections.ts';
import type { Host } from '../hosts/host.ts';
import { type Inventory, realFileOf, type Skill } from '../model/skill.ts';

/** One use of one of the host's switches. */
export interface Flip {
  action: Switch;
  /** Where its skill stands in the inventory. */
  index: number;
  ref: string;
  /** The plugin that it switches as a whole. */
  plugin?: string;
  /** Every row that it changes. */
  reach: readonly number[];
}

/** An inventory, and the settings file in which it would be changed. */
export interface Ground {
  host: Host;
  inventory: Inventory;
  layer?: string;
}

/** The flips of one kind make one switch, and the kinds keep their order. */
export function intentOf({ host, layer }: Omit<Ground, 'inventory'>, flips: readonly Flip[]): SwitchIntent {
  const [first = { action: 'enable' as const, refs: [] }, ...also] = Array.from(
    groupBy(flips, ({ action }) => action),
    ([action, same]) => ({
      action,
      refs: same.map(({ ref }) => ref),
      // A skill with a switch of its own may still need its plugin on.
      wholePlugins: host.abilities.plugins && (action === 'enable' || same.some(({ plugin }) => plugin !== undefined)),
    }),
  );
  return { ...first, layer, also };
}

const differs = (a: Skill, b: Skill) => a.enabled !== b.enabled || a.mode !== b.mode || a.pinned !== b.pinned;

const isSwitched = (skill: Skill, action: Switch) => !differs(skill, { ...skill, ...SWITCHES[action] });

/** For each row, those that one switch may cover with it: the copies of its id, and the rows that lead to its file. */
const kinIn = oncePer(({ skills }: Inventory) => {
  const ids = skills.map(({ id }) => id.toLowerCase());
  const files = skills.map((skill) => realFileOf(skill) || skill.ref);
  const byId = groupBy(skills.keys(), (index) => ids[index]);
  const byFile = groupBy(skills.keys(), (index) => files[index]);
  return (index: number) => [...new Set([...(byId.get(ids[index]) ?? []), ...(byFile.get(files[index]) ?? [])])];
});

/**
 * The flips that make this switch on these rows, without those that the host would ignore or that an earlier one covers.
 * Rows that are no kin are supposed together, so this takes few rounds.
 */
export function flipsFor(ground: Ground, action: Switch, indexes: readonly number[]): Flip[] {
  const { host, inventory } = ground;
  const { skills } = inventory;
  const switchesPlugins = host.abilities.plugins && (action === 'enable' || action === 'disable');
  const flips: Flip[] = [];
  const covered = new Set<number>();

  function tryTogether(round: readonly Flip[]): void {
    if (round.length === 0) return;
    const after = host.suppose(inventory, intentOf(ground, round)).skills;
    for (const flip of round) {
      if (!isSwitched(after[flip.index] as Skill, action)) continue;
      const reach = flip.reach.filter((index) => differs(skills[index] as Skill, after[index] as Skill));
      for (const index of reach) covered.add(index);
      flips.push({ ...flip, reach });
    }
  }

  const wanted = indexes.filter((index) => !isSwitched(skills[index] as Skill, action));
  const byPlugin = groupBy(wanted, (index) => skills[index]?.plugin);
  const flipOf = (index: number, reach: number[]) => ({ action, index, ref: (skills[index] as Skill).ref, reach });
  for (const [plugin, [index = 0]] of switchesPlugins ? byPlugin : [])
    if (plugin !== undefined) tryTogether([{ ...flipOf(index, [...skills.keys()]), plugin }]);

  let waiting = (byPlugin.get(undefined) ?? []).map((index) => flipOf(index, kinIn(inventory)(index)));
  while (waiting.length > 0) {
    const claimed = new Set<number>();
    const rounds = groupBy(waiting, ({ reach }) => {
      const isFree = !reach.some((index) => claimed.has(index));
      if (isFree) for (const index of reach) claimed.add(index);
      return isFree;
    });
    tryTogether(rounds.get(true) ?? []);
    waiting = (rounds.get(false) ?? []).filter(({ index }) => !covered.has(index));
  }
  return flips;
}
