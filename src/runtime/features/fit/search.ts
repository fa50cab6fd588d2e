// Finds the fewest and gentlest switches that get the targets to the model in full. Only the host's own selection says
// whether a choice works, since giving up more can also do harm: it may let a large skill in, which takes a target's room.

import { groupBy, memoizeLast } from '../../model/collections.ts';
import type { Host } from '../../model/host.ts';
import { SWITCHES } from '../../model/intent.ts';
import type { Selection } from '../../model/report.ts';
import type { Skill } from '../../model/skill.ts';
import { competesForRoom, intentOf, isFull, type SearchScope, type SwitchCandidate } from './candidates.ts';

/** This many candidates share one narrowed inventory while each is tried. */
const BATCH_SIZE = 32;
const PREFIXES_TRIED = 32;
/** Of the switches in one tier that take skills out of the catalog, at most this many are tried one by one in a pass. */
const MOST_REMOVALS_TRIED = 64;

/** At most one candidate for a skill, by its index. */
type Choice = Map<number, SwitchCandidate>;

/** A later candidate for a skill replaces an earlier one. */
function choiceOf(candidates: readonly SwitchCandidate[]): Choice {
  const choice: Choice = new Map();
  for (const candidate of candidates) choice.set(candidate.index, candidate);
  return choice;
}

/** The least count that is enough, given that `most` is. If more is not always better, some count that is enough. */
export function leastEnough(most: number, isEnough: (count: number) => boolean): number {
  let [tooFew, enough] = [-1, most];
  while (enough - tooFew > 1) {
    const middle = Math.floor((tooFew + enough) / 2);
    if (isEnough(middle)) enough = middle;
    else tooFew = middle;
  }
  return enough;
}

/** For a host whose selection reads nothing of an inventory but its skills. */
const narrowSkills: NonNullable<Host['narrow']> = (inventory, indexes, nameOnly) => ({
  ...inventory,
  skills: [
    ...indexes.map((index) => inventory.skills[index] as Skill),
    ...nameOnly.map((index): Skill => ({ ...(inventory.skills[index] as Skill), mode: 'name-only' })),
  ],
});

/**
 * Runs the host's selection on a choice of candidates. It leaves out the skills that the choice takes out of the catalog,
 * so the cost of a run follows the budget and not the size of the library.
 */
class Simulator {
  readonly #scope: SearchScope;
  /** By index, each candidate that affects the skill, the gentlest first. */
  readonly #affecting: SwitchCandidate[][];
  readonly #plugins: SwitchCandidate[] = [];

  constructor(scope: SearchScope) {
    this.#scope = scope;
    this.#affecting = scope.inventory.skills.map(() => []);
  }

  /** A choice may hold only candidates that were added. */
  add(candidates: readonly SwitchCandidate[]): void {
    for (const candidate of candidates) {
      if (candidate.plugin !== undefined) this.#plugins.push(candidate);
      else for (const index of candidate.affected) this.#affecting[index]?.push(candidate);
    }
  }

  /** A plugin that goes may let in a copy that it shadowed, so only the host can tell what is left. */
  readonly #withoutPlugins = memoizeLast((_count: number, ...off: SwitchCandidate[]): Selection => {
    const { host, context, inventory: whole, unlimited } = this.#scope;
    if (off.length === 0) return { inventory: whole, report: unlimited };
    const inventory = host.simulate(whole, intentOf(this.#scope, off));
    return { inventory, report: host.select(inventory, context) };
  });

  /** Whether every target is whole. */
  works = (choice: Choice) => this.testFor(choice, [])();

  /**
   * A faster `works` for many calls. Between them, `choice` may change only in the skills of `variable`, which must hold
   * no plugin. Each call is told which candidate's skill has changed.
   */
  testFor(choice: Choice, variable: readonly SwitchCandidate[]): (changed?: SwitchCandidate) => boolean {
    const { host, context, targets, narrow = narrowSkills } = this.#scope;
    const isChosen = (candidate: SwitchCandidate) => choice.get(candidate.index) === candidate;
    const off = this.#plugins.filter(isChosen);
    const { inventory, report } = this.#withoutPlugins(off.length, ...off);
    const mayChange = new Set(variable.flatMap(({ affected }) => affected));
    const [indexes, nameOnly]: [number[], number[]] = [[], []];
    /** By index, where a skill stands in the narrowed inventory. */
    const positions = new Int32Array(inventory.skills.length).fill(-1);
    for (let index = 0; index < positions.length; index++) {
      if (!competesForRoom(report.decisions[index])) continue;
      const chosen = this.#affecting[index]?.findLast(isChosen)?.action;
      const fixed = mayChange.has(index) ? undefined : (chosen ?? inventory.skills[index]?.mode);
      if (fixed === 'name-only') nameOnly.push(index);
      else if (fixed !== 'user-only' && fixed !== 'disable') positions[index] = indexes.push(index) - 1;
    }

    const switchedSkill = (index: number) => {
      let skill = inventory.skills[index] as Skill;
      for (const one of this.#affecting[index] ?? []) if (isChosen(one)) skill = { ...skill, ...SWITCHES[one.action] };
      return skill;
    };
    const narrowed = narrow(inventory, indexes, nameOnly);
    const skills = [...indexes.map(switchedSkill), ...narrowed.skills.slice(indexes.length)];
    let changedBefore: readonly number[] = [];
    return (changed) => {
      // The caller may have taken back the last call's change.
      for (const index of [...changedBefore, ...(changed?.affected ?? [])])
        if ((positions[index] as number) >= 0) skills[positions[index] as number] = switchedSkill(index);
      changedBefore = changed?.affected ?? [];
      const { decisions } = host.select({ ...narrowed, skills: skills.slice() }, context);
      return targets.every((index) => isFull(decisions[positions[index] as number]));
    };
  }
}

/**
 * Switches that get the targets in full, of which none can be dropped or made gentler. `allTiers` are as
 * `candidateTiers` gives them. If they are not enough, it gives every candidate.
 */
export function searchSwitches(
  scope: SearchScope,
  allTiers: Iterator<SwitchCandidate[]>,
): { switches: SwitchCandidate[]; isEnough: boolean } {
  const simulator = new Simulator(scope);
  const works = (candidates: readonly SwitchCandidate[]) => simulator.works(choiceOf(candidates));
  let tiers: SwitchCandidate[][] = [];
  while (!works(tiers.flat())) {
    const { done, value: tier } = allTiers.next();
    if (!done) {
      tiers.push(tier);
      simulator.add(tier);
      continue;
    }
    // With all given up, a large skill that must stay may fit and take the targets' room. So fewer switches may work.
    const all = tiers.flat();
    const counts = Array.from({ length: PREFIXES_TRIED }, (_, at) => Math.floor((all.length * at) / PREFIXES_TRIED));
    const count = [...new Set(counts)].find((first) => works(all.slice(0, first)));
    if (count === undefined) return { switches: all, isEnough: false };
    const prefix = new Set(all.slice(0, count));
    tiers = tiers.map((candidates) => candidates.filter((candidate) => prefix.has(candidate)));
  }

  // Take as little of the last tier as will do, then as little of the one before it.
  let later: SwitchCandidate[] = [];
  for (let at = tiers.length - 1; at >= 0; at--) {
    const [earlier, tier = []] = [tiers.slice(0, at).flat(), tiers[at]];
    const count = leastEnough(tier.length, (first) => works(earlier.concat(tier.slice(0, first), later)));
    later = tier.slice(0, count).concat(later);
  }
  const choice = choiceOf(later);
  dropNeedless(simulator, choice, tiers);
  return { switches: tiers.flat().filter((candidate) => choice.get(candidate.index) === candidate), isEnough: true };
}

/**
 * Drops or softens each switch that the targets can do without, starting with those that the user would miss most. One
 * change can make another switch needless, so it repeats until all that are worth trying fail against the final choice.
 */
function dropNeedless(simulator: Simulator, choice: Choice, tiers: readonly SwitchCandidate[][]): void {
  const bySkill = groupBy(tiers.flat(), ({ index }) => index);
  const isChosen = (candidate: SwitchCandidate) => choice.get(candidate.index) === candidate;
  /** Those that have proved necessary since the choice last changed. */
  const needed = new Set<SwitchCandidate>();

  function soften(candidate: SwitchCandidate, works: (changed: SwitchCandidate) => boolean): void {
    const own = bySkill.get(candidate.index) ?? [];
    for (const gentler of [undefined, ...own.slice(0, own.indexOf(candidate))]) {
      if (gentler) choice.set(candidate.index, gentler);
      else choice.delete(candidate.index);
      if (!works(candidate)) continue;
      needed.clear();
      return;
    }
    choice.set(candidate.index, candidate);
    needed.add(candidate);
  }

  /** Gives whether any of them was dropped or softened. */
  function softenBatch(batch: readonly SwitchCandidate[]): boolean {
    const hasPlugins = batch.some(({ plugin }) => plugin !== undefined);
    const works = hasPlugins ? () => simulator.works(choice) : simulator.testFor(choice, batch);
    for (const candidate of batch) soften(candidate, works);
    return !batch.every(isChosen);
  }

  const lastFirst = tiers.toReversed();
  const untriedIn = (tier: readonly SwitchCandidate[]) =>
    worthTrying(tier.filter(isChosen)).filter((candidate) => !needed.has(candidate));

  // Needless switches are mostly at the ends of a tier: the skill is small enough for the room that is left, or too large
  // to take any. Finding those first usually saves a second pass over all the others.
  for (const tier of lastFirst) {
    const batches = batchesOf(untriedIn(tier));
    while (batches.length > 0 && softenBatch(batches.shift() as SwitchCandidate[]));
    while (batches.length > 0 && softenBatch(batches.pop() as SwitchCandidate[]));
  }
  while (lastFirst.some((tier) => untriedIn(tier).length > 0))
    for (const tier of lastFirst) batchesOf(untriedIn(tier)).forEach(softenBatch);
}

/**
 * The chosen switches of a tier that may be needless, the last first. A skill that returns to the catalog always takes
 * room, so where hundreds were taken out, it is enough to try those that take the least.
 */
function worthTrying(chosen: readonly SwitchCandidate[]): SwitchCandidate[] {
  const isRemoval = chosen[0]?.action === 'disable' || chosen[0]?.action === 'user-only';
  if (!isRemoval || chosen.length <= MOST_REMOVALS_TRIED) return chosen.toReversed();
  const smallest = new Set(chosen.toSorted((a, b) => a.frees - b.frees).slice(0, MOST_REMOVALS_TRIED));
  return chosen.filter((candidate) => smallest.has(candidate)).reverse();
}

const batchesOf = (candidates: readonly SwitchCandidate[]) =>
  Array.from({ length: Math.ceil(candidates.length / BATCH_SIZE) }, (_, at) =>
    candidates.slice(at * BATCH_SIZE, (at + 1) * BATCH_SIZE),
  );
