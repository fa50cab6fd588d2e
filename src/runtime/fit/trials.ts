// Runs the host's selection on a choice of flips. A trial leaves out the skills that no longer compete for room,
// so its cost follows the budget and not the library.
import type { Decision, Selection, SelectionContext } from '../catalog/report.ts';
import { SWITCHES } from '../changes/plan.ts';
import { rememberLast } from '../collections.ts';
import type { HostWriter } from '../hosts/host.ts';
import type { Skill } from '../model/skill.ts';
import { type Flip, type Ground, intentOf } from './flips.ts';

export interface Bench extends Ground, Pick<HostWriter, 'narrow'> {
  context: SelectionContext;
  /** Indexes. */
  targets: readonly number[];
}

/** At most one flip for a skill, by its index. */
export type Choice = Map<number, Flip>;

export const isFull = (decision: Decision | undefined) => decision?.fit === 'full';

/** Whether it competes for the budget. */
export const isEligible = (decision: Decision | undefined) =>
  decision?.reason === 'advertised' || decision?.reason === 'budget';

const plainly: NonNullable<HostWriter['narrow']> = (inventory, indexes, nameOnly) => ({
  ...inventory,
  skills: [
    ...indexes.map((index) => inventory.skills[index] as Skill),
    ...nameOnly.map((index): Skill => ({ ...(inventory.skills[index] as Skill), mode: 'name-only' })),
  ],
});

export class Trials {
  readonly #bench: Bench;
  /** By row, each flip that reaches it, the gentlest first. */
  readonly #reaching: Flip[][];
  readonly #plugins: Flip[] = [];

  constructor(bench: Bench) {
    this.#bench = bench;
    this.#reaching = bench.inventory.skills.map(() => []);
  }

  /** Makes flips known, so that a choice may hold them. */
  add(flips: readonly Flip[]): void {
    for (const flip of flips) {
      if (flip.plugin !== undefined) this.#plugins.push(flip);
      else for (const index of flip.reach) this.#reaching[index]?.push(flip);
    }
  }

  /** A plugin that goes may let in a copy that it shadowed, so only the host can tell what is left. */
  readonly #withoutPlugins = rememberLast((_count: number, ...off: Flip[]): Selection => {
    const { host, context } = this.#bench;
    const inventory =
      off.length > 0 ? host.suppose(this.#bench.inventory, intentOf(this.#bench, off)) : this.#bench.inventory;
    return { inventory, report: host.select(inventory, context) };
  });

  holds = (choice: Choice) => this.varying(choice, [])();

  /** A cheap test of `choice` as it is at each call, for as long as it changes only in `open`, which holds no plugin. */
  varying(choice: Choice, open: readonly Flip[]): (changed?: Flip) => boolean {
    const { host, context, targets, narrow = plainly } = this.#bench;
    const isChosen = (flip: Flip) => choice.get(flip.index) === flip;
    const off = this.#plugins.filter(isChosen);
    const { inventory, report } = this.#withoutPlugins(off.length, ...off);
    const mayReturn = new Set(open.flatMap(({ reach }) => reach));
    const [indexes, nameOnly]: [number[], number[]] = [[], []];
    const places = new Int32Array(inventory.skills.length).fill(-1);
    for (let index = 0; index < places.length; index++) {
      if (!isEligible(report.decisions[index])) continue;
      const chosen = this.#reaching[index]?.findLast(isChosen)?.action;
      const fixed = mayReturn.has(index) ? undefined : (chosen ?? inventory.skills[index]?.mode);
      if (fixed === 'name-only') nameOnly.push(index);
      else if (fixed !== 'user-only' && fixed !== 'disable') places[index] = indexes.push(index) - 1;
    }

    const rowAt = (index: number) => {
      let row = inventory.skills[index] as Skill;
      for (const flip of this.#reaching[index] ?? []) if (isChosen(flip)) row = { ...row, ...SWITCHES[flip.action] };
      return row;
    };
    const narrowed = narrow(inventory, indexes, nameOnly);
    const rows = [...indexes.map(rowAt), ...narrowed.skills.slice(indexes.length)];
    let stale: readonly number[] = [];
    return (changed) => {
      // The last call's change may have been taken back since.
      for (const index of [...stale, ...(changed?.reach ?? [])])
        if ((places[index] as number) >= 0) rows[places[index] as number] = rowAt(index);
      stale = changed?.reach ?? [];
      const { decisions } = host.select({ ...narrowed, skills: rows.slice() }, context);
      return targets.every((index) => isFull(decisions[places[index] as number]));
    };
  }
}
