import { groupBy } from '../collections.ts';
import type { Flip } from './flips.ts';
import { type Bench, type Choice, Trials } from './trials.ts';

/** So many flips share one narrowed inventory while each is tried. */
const FLIPS_AT_ONCE = 32;
const PARTS_TRIED = 32;

/** A later flip for a skill replaces an earlier one. */
const choiceOf = (flips: readonly Flip[]): Choice => new Map(flips.map((flip) => [flip.index, flip]));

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

/**
 * Flips that get the targets in full, of which none can be dropped or made gentler. `rungs` has one for each switch, the
 * gentlest first, and each is in the order in which its flips are to be used. If they are not enough, it gives them all.
 */
export function search(bench: Bench, rungs: Iterator<Flip[]>): { flips: Flip[]; isEnough: boolean } {
  const trials = new Trials(bench);
  const holds = (flips: readonly Flip[]) => trials.holds(choiceOf(flips));
  let ladder: Flip[][] = [];
  while (!holds(ladder.flat())) {
    const { done, value: rung } = rungs.next();
    if (!done) {
      ladder.push(rung);
      trials.add(rung);
      continue;
    }
    // With all given up, a large skill that must stay may fit and take the targets' room. So a part may do.
    const all = ladder.flat();
    const counts = Array.from({ length: PARTS_TRIED }, (_, part) => Math.floor((all.length * part) / PARTS_TRIED));
    const count = [...new Set(counts)].find((first) => holds(all.slice(0, first)));
    if (count === undefined) return { flips: all, isEnough: false };
    const part = new Set(all.slice(0, count));
    ladder = ladder.map((flips) => flips.filter((flip) => part.has(flip)));
  }

  // As little of the harshest rung as will do, then of the one below it.
  let harsher: Flip[] = [];
  for (let at = ladder.length - 1; at >= 0; at--) {
    const [gentler, rung = []] = [ladder.slice(0, at).flat(), ladder[at]];
    const count = leastEnough(rung.length, (first) => holds([...gentler, ...rung.slice(0, first), ...harsher]));
    harsher = [...rung.slice(0, count), ...harsher];
  }
  const choice = choiceOf(harsher);
  relax(trials, choice, ladder);
  return { flips: ladder.flat().filter((flip) => choice.get(flip.index) === flip), isEnough: true };
}

/**
 * Drops or softens each flip that the targets can do without, the most regretted first. Less can be more in a selection,
 * so it goes round until every flip has been tried against the choice as it finally is.
 */
function relax(trials: Trials, choice: Choice, ladder: readonly Flip[][]): void {
  const bySkill = groupBy(ladder.flat(), ({ index }) => index);
  /** Since the choice last changed. */
  const needed = new Set<Flip>();

  function soften(flip: Flip, holds: (changed: Flip) => boolean): void {
    const own = bySkill.get(flip.index) ?? [];
    for (const gentler of [undefined, ...own.slice(0, own.indexOf(flip))]) {
      if (gentler) choice.set(flip.index, gentler);
      else choice.delete(flip.index);
      if (!holds(flip)) continue;
      needed.clear();
      return;
    }
    choice.set(flip.index, flip);
    needed.add(flip);
  }

  /** Whether any gave way. */
  function tryEach(open: readonly Flip[]): boolean {
    const narrowed = trials.varying(choice, open);
    const hasPlugins = open.some(({ plugin }) => plugin !== undefined);
    for (const flip of open) soften(flip, hasPlugins ? () => trials.holds(choice) : narrowed);
    return open.some((flip) => choice.get(flip.index) !== flip);
  }

  const harshestFirst = ladder.toReversed();
  const untriedIn = (rung: readonly Flip[]) =>
    rung.filter((flip) => choice.get(flip.index) === flip && !needed.has(flip)).reverse();

  // What gives way is mostly at a rung's ends: it fits in the room left, or is too large to take any. To find those first
  // spares a whole round.
  for (const rung of harshestFirst) {
    const untried = batchesOf(untriedIn(rung));
    while (untried.length > 0 && tryEach(untried.shift() as Flip[]));
    while (untried.length > 0 && tryEach(untried.pop() as Flip[]));
  }
  while (needed.size < choice.size) for (const rung of harshestFirst) batchesOf(untriedIn(rung)).forEach(tryEach);
}

const batchesOf = (flips: readonly Flip[]) =>
  Array.from({ length: Math.ceil(flips.length / FLIPS_AT_ONCE) }, (_, at) =>
    flips.slice(at * FLIPS_AT_ONCE, (at + 1) * FLIPS_AT_ONCE),
  );
