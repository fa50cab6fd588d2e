import type { Decision } from '../catalog/report.ts';
import type { Switch } from '../changes/plan.ts';
import type { Skill } from '../model/skill.ts';
import type { Usage } from '../usage/types.ts';
import { type Flip, flipsFor, intentOf } from './flips.ts';
import { type Bench, isEligible, isFull } from './trials.ts';

/** Under this window only a clamp or a setting still cuts anything. */
export const ENDLESS_WINDOW = 2 ** 32;

/**
 * Every flip that may make room, in a rung for each switch from the gentlest. Within one, the least used go first, then
 * the costliest. Lazy, since most plans need only the first rung.
 */
export function* ladderFor(bench: Bench, spared: ReadonlySet<number>, uses: Usage = {}): Generator<Flip[]> {
  const { host, inventory, context, targets } = bench;
  const { skills } = inventory;
  const roomy = { ...context, contextWindow: ENDLESS_WINDOW };
  const { decisions } = host.select(inventory, roomy);
  // A copy that a plugin shadows comes in when that plugin goes.
  const ofPlugins = new Set(skills.flatMap(({ ref, plugin }) => (plugin === undefined ? [] : ref)));
  const rivals = [...skills.keys()].filter(
    (index) => !spared.has(index) && (isEligible(decisions[index]) || ofPlugins.has(skills[index]?.shadowedBy ?? '')),
  );

  function rung(action: Switch, indexes: readonly number[], weighed = decisions): Flip[] {
    const ranked = flipsFor(bench, action, indexes)
      .filter(({ reach }) => !reach.some((index) => spared.has(index)))
      .map((flip) => {
        let [count, last, cost] = [0, 0, 0];
        for (const index of flip.reach) {
          const skill = skills[index] as Skill;
          count += uses[skill.ref]?.count ?? 0;
          last = Math.max(last, uses[skill.ref]?.last ?? 0);
          cost += weightOf(skill, weighed[index] as Decision, action);
        }
        return { flip, count, last, cost };
      });
    return ranked.sort((a, b) => a.count - b.count || a.last - b.last || b.cost - a.cost).map(({ flip }) => flip);
  }

  if (host.abilities.pins) {
    yield flipsFor(bench, 'pin', targets);
    yield rung('unpin', rivals);
  }
  let hidden = new Set<number>();
  if (host.abilities.modes) {
    const nameOnly = rung('name-only', rivals);
    yield nameOnly;
    const asNames = host.select(host.suppose(inventory, intentOf(bench, nameOnly)), roomy);
    const userOnly = rung('user-only', rivals, asNames.decisions);
    yield userOnly;
    hidden = new Set(userOnly.flatMap(({ reach }) => reach));
  }
  // Off frees nothing that user-only has not.
  const others = rivals.filter((index) => !hidden.has(index));
  yield rung('disable', others);
}

/** About what it takes of the budget. This only sets an order. */
function weightOf({ description }: Skill, decision: Decision, action: Switch): number {
  const isCutShort = decision.fit !== undefined && !isFull(decision) && action !== 'user-only';
  return (decision.cost ?? decision.needs ?? 0) + (isCutShort ? description.length : 0);
}
